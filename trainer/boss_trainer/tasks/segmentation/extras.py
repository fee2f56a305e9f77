"""Checks for the optional libraries, so that a missing one gives advice and no ImportError."""

from importlib.util import find_spec

from boss_trial.errors import MisconfiguredError


def require_monai() -> None:
    if not (find_spec("monai") and find_spec("skimage")):
        raise MisconfiguredError(
            'InstanceSegmentation needs MONAI and scikit-image. Run pip install ".[monai]".'
        )
