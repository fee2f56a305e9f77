"""The part of a spec that starts a study from an earlier one."""

from typing import Any

from pydantic.json_schema import SkipJsonSchema

from boss_core.api.parameters import ParameterValues
from boss_core.api.spec import StudyId
from boss_core.contract import Checkpoint
from boss_core.documents import Document, Rule


class Inherited(Document):
    """What a study has inherited from the one that it continues."""

    pool: list[Checkpoint]
    """Copies of the earlier study's best checkpoints in this study's folder, best first."""
    parameters: ParameterValues
    """The parameters of the best trial."""
    has_same_splits: bool
    seed: int | None = None
    """The seed that the pool was trained with, as the user's program may split its data by it."""
    choice: dict[str, Any] | None = None
    """The earlier study's network, if this study leaves its own open."""


class ContinueFrom(Document):
    study: StudyId
    """The name of the earlier BossStudy. It must be in the same namespace or, with `boss run`, in
    the same folder."""
    inherited: SkipJsonSchema[Inherited | None] = None
    """What was copied from the earlier study. The operator sets it when it freezes the spec."""

    rules = (Rule("inherited", "unknown field", None, lambda given: given.inherited is None),)
