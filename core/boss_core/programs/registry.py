"""The programs, with the fields of a manifest and the assignments that each of them brings."""

from typing import Any

from pydantic import TypeAdapter

from boss_core.contract import Assignment
from boss_core.documents import Document, Rule
from boss_core.programs import Program
from boss_core.programs.builtin import BuiltInTrainer
from boss_core.programs.own_trainer import OwnTrainer
from boss_core.programs.recipe import Model, TaskName
from boss_core.programs.recipe.assignments import Export, Prepare, Train
from boss_core.programs.recipe.dataset import Dataset
from boss_core.programs.recipe.probing import Probe
from boss_core.programs.recipe.training import Training
from boss_core.programs.script import ScriptProgram
from boss_core.programs.script.assignments import ExportScript, TrainScript
from boss_core.programs.script.spec import Script
from boss_core.tasks import DEFAULT_TASK

# A spec has the first program that can parse it.
PROGRAMS: tuple[type[Program], ...] = (ScriptProgram, OwnTrainer, BuiltInTrainer)

AnyPreparation = Prepare
AnyTraining = Probe | Train | TrainScript
AnyExport = Export | ExportScript


class ProgramFields(Document):
    """The fields of a BossStudy that its program is parsed from."""

    task: TaskName = DEFAULT_TASK
    dataset: Dataset | None = None
    """The data set, and how it is split. It is required, unless the study runs a script."""
    model: Model | None = None
    """The network to train. A study with a budget may leave it out, and then chooses a pretrained
    one. A script takes none."""
    script: Script | None = None
    """Your own training script, which runs unchanged. It replaces dataset and model."""
    training: Training = Training()
    """How each trial trains."""


PROGRAM_RULES: tuple[Rule, ...] = tuple(rule for program in PROGRAMS for rule in program.rules)
REVISION_FIELDS = frozenset(name for program in PROGRAMS for name in program.revision_fields)

_JSON_OBJECT = TypeAdapter(dict[str, Any])


def parse_program(spec: Document) -> Program:
    for kind in PROGRAMS:
        if program := kind.parse(spec):
            return program
    raise ValueError("The spec has neither a script nor a dataset.")


def read_assignment(text: bytes) -> Assignment:
    """Parse assignment.json, which has no tag: its fields tell the classes apart.

    An unknown field is refused, since ignoring one would change the result.
    """
    fields = _JSON_OBJECT.validate_json(text)
    kind: type[Assignment]
    if "script" in fields:
        kind = ExportScript if "winner" in fields else TrainScript
    else:
        tagged: dict[str, type[Assignment]] = {
            "winner": Export,
            "prepare": Prepare,
            "probe": Probe,
        }
        kind = next((own for tag, own in tagged.items() if tag in fields), Train)
    return kind.model_validate_json(text, extra="forbid")
