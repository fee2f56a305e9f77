"""The rules of a manifest that has a script."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from boss_core.api.distillation import DistillationLoss
from boss_core.api.known_parameters import bounds_rule
from boss_core.documents import Rule
from boss_core.programs.recipe.training import Training
from boss_core.programs.script.spec import BRACES, placeholders_in
from boss_core.tasks import DEFAULT_TASK

_PATHS = ["dir", "student", "teacher"]
_PLACEHOLDERS = ["epochs", "seed", "trial", "alpha", *_PATHS]
_MAX_PLACEHOLDERS = 64


def _unknown_placeholders(spec: Any) -> Iterator[str]:
    known = [*spec.parameters, *_PLACEHOLDERS]
    for name in spec.script.placeholders:
        if name not in known:
            yield f"{{{name}}} does not. For the text itself, write {{{{{name}}}}}"
    if len(re.findall(BRACES, " ".join(spec.script.command))) > _MAX_PLACEHOLDERS:
        yield "it has more"


def _arguments_at_risk(spec: Any) -> Iterator[str]:
    """Yield the arguments that would take more than was meant with them, if left out."""
    optional = {"student", "teacher", *(name for name, p in spec.parameters.items() if p.when)}
    optional |= {"alpha"} if spec.program.takes_teacher else set()
    for before, word in itertools.pairwise(spec.script.command):
        names = set(placeholders_in(word))
        is_a_program = before == "-c" and " " in word
        if names & optional and (names - optional or is_a_program):
            yield f"{{{min(names & optional)}}} in {word[:60]!r}"


def _seeds_that_vary(spec: Any) -> Iterator[str]:
    """Yield the seeds that differ between a warm start and its student, and so may its split."""
    if {"student", "teacher"} & {*spec.script.placeholders}:
        space = spec.parameters.items()
        varying = {"trial", *(n for n, p in space if p.value is None and not p.shapes_network)}
        for before, word in itertools.pairwise(spec.script.command):
            for name in varying.intersection(placeholders_in(word)):
                flag = word.partition(f"{{{name}}}")[0] or before
                if re.search(r"(?i)(seed|random.state|fold)=?$", flag):
                    yield f"{flag.rstrip('=')} is {{{name}}}"


def _names(placeholder: str) -> str:
    """Return CEL for whether the command has that placeholder."""
    return f"self.script.command.exists(word, word.matches('(^|[^${{])[{{]{placeholder}[}}]'))"


def _left_to_the_script(field: str, cel: str, holds: Any) -> Rule:
    return Rule(field, "a script takes care of this itself: leave it out", cel, holds)


_WITH_A_SCRIPT = (
    Rule.naming(
        "script.command",
        f"each of at most {_MAX_PLACEHOLDERS} placeholders must name a parameter, or one of "
        + ", ".join(_PLACEHOLDERS),
        # By index, as the API server cannot bound the cost of a walk over what findAll finds.
        f"[self.script.command.join(' ').findAll('{BRACES}')].all(found,"
        f" size(found) <= {_MAX_PLACEHOLDERS} && {list(range(_MAX_PLACEHOLDERS))}.all(i,"
        " i >= size(found) || found[i].startsWith('$') || found[i].startsWith('{{')"
        f" || found[i] in {[f'{{{name}}}' for name in _PLACEHOLDERS]}"
        " || self.parameters.exists(name, found[i] == '{' + name + '}')))",
        _unknown_placeholders,
    ),
    Rule.naming(
        "script.command",
        "a placeholder that some trials lack takes its whole argument with it, so give it its own",
        None,
        _arguments_at_risk,
    ),
    Rule.naming(
        "script.command",
        "with another seed or fold, a warm start may be scored on rows that its student trained "
        "on, so use {seed} or mark the parameter with shapesNetwork",
        None,
        _seeds_that_vary,
    ),
    Rule(
        "parameters",
        "dir, student and teacher are paths that the study gives: choose other names",
        f"self.parameters.all(name, !(name in {_PATHS}))",
        lambda spec: spec.parameters.keys().isdisjoint(_PATHS),
    ),
    Rule(
        "script.checkpoint",
        "name the model's file or folder, which later trials get as {student} or {teacher}",
        f"has(self.script.checkpoint) || !{_names('(student|teacher)')}",
        lambda spec: bool(
            spec.script.checkpoint or {"student", "teacher"}.isdisjoint(spec.script.placeholders)
        ),
    ),
    Rule(
        "distillation",
        "a Fresh student, and the teachers Previous and Student, need {teacher} in the command",
        "self.distillation.student == 'Pool' && self.distillation.teacher in ['Pool', 'None']"
        f" || {_names('teacher')}",
        lambda spec: (
            (spec.distillation.student == "Pool" and spec.distillation.teacher in ("Pool", "None"))
            or "teacher" in spec.script.placeholders
        ),
    ),
    bounds_rule("alpha").unless(
        f"!{_names('teacher')}", lambda spec: "teacher" not in spec.script.placeholders
    ),
    Rule(
        "training",
        "a script takes only epochs and selectEpoch",
        "[self.training].all(t,"
        " (!has(t.optimizer) || t.optimizer.name == 'sgd' && !t.optimizer.nesterov)"
        " && (!has(t.schedule) || t.schedule.name == 'cosine' && t.schedule.interval == 'Epoch'"
        " && !has(t.schedule.rampUp)) && !has(t.fineTuning)"
        " && !(has(t.maxGradientNorm) || has(t.microBatchSize) || has(t.precision)"
        " || has(t.compilation) || has(t.balanceClasses) || has(t.labeledShare) || has(t.loss))"
        " && [t.augmentation].all(a, a.cropPadding == 0 && a.cutout == 0 && !a.flip"
        " && !has(a.policy)))",
        lambda spec: (
            spec.training
            == Training(epochs=spec.training.epochs, select_epoch=spec.training.select_epoch)
        ),
    ),
    _left_to_the_script("dataset", "!has(self.dataset)", lambda spec: not spec.dataset),
    _left_to_the_script("model", "!has(self.model)", lambda spec: not spec.model),
    _left_to_the_script(
        "task", f"self.task == '{DEFAULT_TASK}'", lambda spec: spec.task == DEFAULT_TASK
    ),
    _left_to_the_script(
        "trainer",
        "!has(self.trainer.image) && !has(self.trainer.command)",
        lambda spec: not (spec.trainer.image or spec.trainer.command),
    ),
    _left_to_the_script(
        "distillation.loss",
        "!has(self.distillation.loss) || self.distillation.loss.name == 'mse'",
        lambda spec: spec.distillation.loss == DistillationLoss(),
    ),
    _left_to_the_script(
        "export.formats",
        "!('onnx' in self.export.formats)",
        lambda spec: "onnx" not in spec.export.formats,
    ),
    Rule(
        "script.command",
        "a budget sets each trial's length through {epochs}, so the command needs it, and no "
        "parameter may have that name",
        f"!has(self.budget) || {_names('epochs')} && !('epochs' in self.parameters)",
        lambda spec: not spec.budget or spec.program.takes_epochs,
    ),
)

SCRIPT_RULES = (
    *(
        Rule(
            field,
            "is required, unless the study runs a script",
            f"has(self.script) || has(self.{field})",
            lambda spec, field=field: bool(spec.script or getattr(spec, field)),  # type: ignore[misc]
        )
        for field in ("dataset", "model")
    ),
    Rule(
        "training.selectEpoch",
        "Auto is for a script: the built-in trainer keeps the Best or the Last",
        "has(self.script) || !has(self.training.selectEpoch)"
        " || self.training.selectEpoch != 'Auto'",
        lambda spec: bool(spec.script) or spec.training.select_epoch != "Auto",
    ),
    *(rule.unless("!has(self.script)", lambda spec: not spec.script) for rule in _WITH_A_SCRIPT),
)
