"""A script of the user's own, which the launcher runs as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from boss_core.api.distillation import Distillation, DistillationLoss
from boss_core.api.export import ExportSettings
from boss_core.api.parameters import ParameterValues
from boss_core.contract import Artifact, Assignment, Checkpoint, TrainingAssignment
from boss_core.programs import (
    AssignmentT,
    Container,
    ExportFiles,
    Fields,
    Program,
    References,
    Traits,
)
from boss_core.programs.recipe.training import Training
from boss_core.programs.script.assignments import ExportScript, TrainScript
from boss_core.programs.script.rules import SCRIPT_RULES
from boss_core.programs.script.spec import CARD_FILE, Script

_NAME_OF_A_SPLIT = re.compile(r"(?i:seed|folds?|random[-_.]?state)(?![a-z])")
_PATH = re.compile(r"[\w~{}*./-]+")


@dataclass(frozen=True)
class ScriptProgram(Program):
    script: Script

    noun = "script"
    revision_fields = frozenset({"metric", "script"})
    rules = SCRIPT_RULES
    runs_in_a_copy = True

    @classmethod
    def parse(cls, spec: Any) -> Self | None:
        script = getattr(spec, "script", None)
        return cls(spec, spec.training, script) if script else None

    @property
    def network(self) -> str:
        return f"a script with the checkpoint {self.script.checkpoint_name}"

    @property
    def description(self) -> str:
        return f"a script in {self.script.image}" if self.script.image else "a script"

    def relevant_settings(self, settings: dict[str, Any]) -> dict[str, Any]:
        def without(fields: dict[str, Any], *names: str) -> dict[str, Any]:
            return {name: value for name, value in fields.items() if name not in names}

        distillation = without(settings["distillation"], "loss")
        if distillation["teacher"] == "None":  # then only the user's own choices are news
            usual = Distillation(teacher="None", startup=distillation["startup"]).to_dict()
            distillation = {n: v for n, v in distillation.items() if v != usual[n]}
        return without(settings, "task", "trainer", "export") | {
            "training": self.training.model_dump(include={"epochs", "select_epoch"}),
            "script": without(settings["script"], "command", "files", "resume", "warmStart"),
            "distillation": distillation if distillation.get("enabled", True) else {},
        }

    def without_private_fields(self) -> Fields:
        script, hidden = self.script, ["..."]
        warm_start, resume = script.warm_start, script.resume
        return {
            "script": script.replace(
                command=hidden,
                files=script.files and dict.fromkeys(script.files, "..."),
                warm_start=warm_start and warm_start.replace(args=warm_start.args and hidden),
                resume=resume and resume.replace(args=hidden),
            )
        }

    def default_training(self) -> Training:
        return self.training.unless_given(select_epoch="Auto")

    def assign_trial(self, trial: int, seed: int, parameters: ParameterValues) -> TrainScript:
        switches = {name: p.switch for name, p in self.spec.parameters.items() if p.switch}
        return TrainScript(
            trial=trial,
            seed=seed,
            parameters=parameters,
            switches=switches or None,
            script=self.script,
            metric=self.spec.metric,
            training=self.training,
        )

    def assign_parents(
        self,
        assignment: AssignmentT,
        student: Checkpoint | None,
        teachers: Sequence[Checkpoint],
        loss: DistillationLoss,
    ) -> AssignmentT:
        return assignment.replace(student=student, teacher=teachers[0] if teachers else None)

    def assign_export(
        self, trained: TrainingAssignment, winner: Checkpoint, settings: ExportSettings | None
    ) -> ExportScript:
        return ExportScript.of(trained, winner, settings)

    def update(self, assignment: AssignmentT, data: Artifact | None) -> AssignmentT:
        return assignment.replace(script=self.script, metric=self.spec.metric)

    def outdates(self, assignment: Any) -> bool:
        return (assignment.script, assignment.metric) != (self.script, self.spec.metric)

    @property
    def export_files(self) -> ExportFiles:
        return ExportFiles(self.script.checkpoint_name, CARD_FILE)

    def container(self, assignment: Assignment) -> Container:
        if isinstance(assignment, TrainScript):
            image = assignment.script.image or self.spec.trainer.image
            return Container(image, launcher="Injected")
        return Container(None, launcher="InOperatorImage")  # an export only copies files

    @property
    def worker(self) -> list[str]:
        return ["boss_trial.worker"]

    @property
    def user_command(self) -> list[str]:
        return self.script.command

    @property
    def references(self) -> References:
        texts = (
            t for field, own in self.script.templates.items() if field != "command" for t in own
        )
        return References(arguments=[word for text in texts for word in _PATH.findall(text)])

    @property
    def traits(self) -> Traits:
        script, parameters, names = self.script, self.spec.parameters, self.script.placeholders
        return Traits(
            takes_epochs=script.takes_a_length and "epochs" not in parameters,
            takes_parents="student" in names or "teacher" in names or bool(script.checkpoint),
            takes_teacher="teacher" in names,
            parents_must_match=True,  # it has one set of arguments for both
            may_restore_settings=True,
            kept_parameters=(script.warm_start and script.warm_start.keeps) or [],
            split_parameters=[*filter(_NAME_OF_A_SPLIT.search, parameters)],
            is_told_seed="seed" in names and "seed" not in parameters,
        )

    def unused_parameter_advice(self, parameter: str) -> tuple[str, str]:
        return "CheckScript", f"Put {{{parameter}}} in script.command"
