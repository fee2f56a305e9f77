"""The assignment and the result of a baseline: the built-in trainer's trial of linear probes."""

from typing import Any, ClassVar

from pydantic import Field

from boss_core.contract import Baseline, Result
from boss_core.documents import Document
from boss_core.programs.recipe import Model
from boss_core.programs.recipe.assignments import ProbeBudget, Train

MAX_PROBES = 64
_FEWEST_EPOCHS = 3  # of fine-tuning a chosen network. A named one gets any that are left


class ProbeScore(Document):
    model: str
    """The `title` of the model."""
    side: int
    """The longer side of the network's input, in pixels."""
    images: int
    score: float | None = None
    """The cross-validated score on that many training and validation images."""
    seconds: float


class Probes(Document):
    """What the probes have found."""

    chosen: Model
    """The network that later trials train, with the head that they start from."""
    tried: list[ProbeScore] = Field(max_length=MAX_PROBES)
    margin: float = Field(ge=0)
    epochs: int = Field(ge=1)
    epoch_seconds: float = Field(gt=0)


class ProbeResult(Result):
    probes: Probes | None = None

    @property
    def extras(self) -> dict[str, Any]:
        if not (found := self.probes):
            return {}
        costs = found.model_dump(include={"margin", "epochs", "epoch_seconds"})
        choice = found.chosen.replace(args=None, weights=None).to_dict()  # those are the spec's
        fewest = _FEWEST_EPOCHS if found.chosen.input_size else 1
        return {"baseline": Baseline(choice=choice, fewest_epochs=fewest, **costs)}


class Probe(Train):
    """Fit heads on frozen networks, and keep the best. Only the built-in trainer is asked to."""

    result_type: ClassVar[type[Result]] = ProbeResult
    is_baseline: ClassVar[bool] = True

    probe: ProbeBudget
