"""Checks for optional libraries, and says which to install."""

from collections.abc import Sequence
from importlib.metadata import distributions
from importlib.util import find_spec

from boss_client.errors import BadInputError


def require_trainer(needed_by: str) -> None:
    _require("torch", needed_by, "PyTorch")


def require_gp_sampler() -> None:
    _require("emcee", "The sampler gp", "SciPy, emcee and cmaes")


def require_extra(extra: str, needed_by: str, modules: Sequence[str] = ()) -> None:
    """Raise unless an extra is installed. `modules` defaults to the one of its name."""
    if not all(map(find_spec, modules or [extra])):
        project = "./light" if _is_light() and extra != "smac" else "."
        raise BadInputError(f'{needed_by} needs pip install "{project}[{extra}]"')


def _require(module: str, needed_by: str, libraries: str) -> None:
    if not find_spec(module):
        raise BadInputError(
            f"{needed_by} needs {libraries}, which the light install leaves out. "
            "For the full install, run `pip install .` in the repository."
        )


def _is_light() -> bool:
    return not any(distributions(name="boss-operator"))
