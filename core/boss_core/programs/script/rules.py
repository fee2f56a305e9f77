"""The rules of a manifest that has a script."""

import itertools
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from boss_core.api.distillation import DistillationLoss
from boss_core.api.known_parameters import bounds_rule
from boss_core.documents import Rule
from boss_core.programs.recipe.training import Training
from boss_core.programs.script.config_files import has_several_settings
from boss_core.programs.script.placeholders import BRACES, placeholders_in
from boss_core.tasks import DEFAULT_TASK

_PATHS = ["dir", "student", "teacher"]
_OF_THE_NODES = ["nodes", "nodeRank", "masterAddr", "masterPort"]
_PLACEHOLDERS = ["epochs", "steps", "seed", "trial", "alpha", *_PATHS, *_OF_THE_NODES]
_MAX_PLACEHOLDERS = 64
# By index, as the API server cannot bound the cost of a walk over what findAll finds.
_PLACEHOLDERS_ARE_KNOWN = (
    f"[self.script.command.join(' ').findAll('{BRACES}')].all(found,"
    f" size(found) <= {_MAX_PLACEHOLDERS} && {list(range(_MAX_PLACEHOLDERS))}.all(i,"
    " i >= size(found) || found[i].startsWith('$') || found[i].startsWith('{{')"
    f" || found[i] in {[f'{{{name}}}' for name in _PLACEHOLDERS]}"
    " || self.parameters.exists(name, found[i] == '{' + name + '}')))"
)


def _unknown_placeholders(field: str, spec: Any) -> Iterator[str]:
    known = [*spec.parameters, *_PLACEHOLDERS]
    for name in spec.script.placeholders_of(field):
        if name not in known:
            yield f"{{{name}}} does not. For the text itself, write {{{{{name}}}}}"
    found = re.findall(BRACES, " ".join(spec.script.templates[field]))
    if field == "command" and len(found) > _MAX_PLACEHOLDERS:
        yield "it has more"


def _arguments_at_risk(field: str, spec: Any) -> Iterator[str]:
    """Yield the arguments or lines that would take more than was meant with them, if left out."""
    optional = {"student", "teacher", *(name for name, p in spec.parameters.items() if p.when)}
    optional |= {"alpha"} if spec.program.traits.takes_teacher else set()
    optional -= {"student"} if field == "warmStart.args" else set()
    for before, word in itertools.pairwise(["", *spec.script.templates[field]]):
        names = set(placeholders_in(word))
        has_more = (
            has_several_settings(word) if field == "files" else before == "-c" and " " in word
        )
        if names & optional and (names - optional or has_more):
            yield f"{{{min(names & optional)}}} in {word[:60]!r}"


def _switches_inside_arguments(field: str, spec: Any) -> Iterator[str]:
    for word in spec.script.templates[field]:
        for name in placeholders_in(word):
            if name in spec.parameters and spec.parameters[name].switch and word != f"{{{name}}}":
                yield f"{{{name}}} in {word[:60]!r}"


def _seeds_that_vary(field: str, spec: Any) -> Iterator[str]:
    """Yield the seeds that differ between a warm start and its student, and so may its split."""
    if spec.script.takes_a_student or "teacher" in spec.script.placeholders:
        space = spec.parameters.items()
        varying = {"trial", *(n for n, p in space if p.value is None and not p.shapes_network)}
        for before, word in itertools.pairwise(["", *spec.script.templates[field]]):
            for name in varying.intersection(placeholders_in(word)):
                flag = (word.partition(f"{{{name}}}")[0] or before).strip("=:\"' ")
                if re.search(r"(?i)(seed|random.state|fold)$", flag):
                    yield f"{flag} is {{{name}}}"


def _placeholder_rules(field: str) -> Iterator[Rule]:
    """Yield the rules that hold wherever there are placeholders."""
    is_command = field == "command"
    if field != "files":  # where a switch is true or false
        yield Rule.naming(
            f"script.{field}",
            "a switch stands for a whole argument. For a word inside one, use choices",
            None,
            partial(_switches_inside_arguments, field),
        )
    yield Rule.naming(
        f"script.{field}",
        (f"each of at most {_MAX_PLACEHOLDERS} placeholders" if is_command else "each placeholder")
        + f" must name a parameter, or one of {', '.join(_PLACEHOLDERS)}",
        _PLACEHOLDERS_ARE_KNOWN if is_command else None,
        partial(_unknown_placeholders, field),
    )
    yield Rule.naming(
        f"script.{field}",
        "a placeholder that some trials lack takes its whole "
        f"{'line' if field == 'files' else 'argument'} with it, so give it its own",
        None,
        partial(_arguments_at_risk, field),
    )
    yield Rule.naming(
        f"script.{field}",
        "with another seed or fold, a warm start may be scored on rows that its student trained "
        "on, so use {seed} or mark the parameter with shapesNetwork",
        None,
        partial(_seeds_that_vary, field),
    )


def _step_problems(spec: Any) -> Iterator[str]:
    is_used = "steps" in spec.script.placeholders
    if "steps" in spec.parameters:
        yield from ["a parameter has that name"] * bool(spec.script.steps)
    elif is_used != bool(spec.script.steps):
        yield "give it, as in {perEpoch: 500}" if is_used else "nothing has {steps}"
    if spec.script.steps and _has_odd_epochs(spec):
        yield "the parameter epochs must be a whole number in every trial"


def _has_odd_epochs(spec: Any) -> bool:
    epochs = spec.parameters.get("epochs")
    return bool(epochs and (epochs.when or not epochs.is_whole))


def _warm_start_problems(spec: Any) -> Iterator[str]:
    script = spec.script
    if script.warm_start and not script.takes_a_student:
        yield "give copyTo, or put {student} in args"
    if script.counts_a_total and (not script.takes_a_length or _has_odd_epochs(spec)):
        yield "length: Total needs a whole {epochs} or {steps} in the command or a file"


def _kept_problems(spec: Any) -> Iterator[str]:
    kept = spec.program.traits.kept_parameters
    for name in kept:
        if name not in spec.parameters:
            yield f"{name} is none of {', '.join(spec.parameters) or 'them'}"
        elif name == "alpha" and spec.program.traits.takes_teacher:
            yield "a student may have had no teacher, and so no alpha"
        else:
            for other in spec.parameters[name].when or {}:
                decider = spec.parameters.get(other)
                if decider and not (other in kept or decider.shapes_network):
                    yield f"{name} depends on {other}, so list that too"


def _single_node_options(spec: Any) -> Iterator[str]:
    """Yield the option with which each pod's torchrun would wait in vain, or train alone."""
    option = r"(?:torchrun|torch\.distributed\.run)\b.*?\s(--standalone|--nnodes[= ]1)(?!\S)"
    if spec.nodes > 1 and (found := re.search(option, " ".join(spec.script.command))):
        yield f"leave out {found[1]}"


def _names(placeholder: str, *, in_every_trial: bool = False) -> str:
    """Return CEL for whether the script has that placeholder."""
    has_it = f"matches('(^|[^${{])[{{]{placeholder}[}}]')"
    files, warm_start, resume = (f"self.script.{n}" for n in ("files", "warmStart", "resume"))
    places = [
        f"self.script.command.exists(word, word.{has_it})",
        f"has({files}) && {files}.exists(name, {files}[name].{has_it})",
        f"has({warm_start}) && has({warm_start}.args) && {warm_start}.args.exists(w, w.{has_it})",
        f"has({resume}) && {resume}.args.exists(word, word.{has_it})",
    ]
    return f"({' || '.join(places[:2] if in_every_trial else places)})"


def _left_to_the_script(field: str, cel: str, holds: Any) -> Rule:
    return Rule(field, "a script takes care of this itself: leave it out", cel, holds)


_WITH_A_SCRIPT = (
    *(
        rule
        for field in ("command", "files", "warmStart.args", "resume.args")
        for rule in _placeholder_rules(field)
    ),
    Rule.naming(
        "script.command", "must let torchrun join all of trials.nodes", None, _single_node_options
    ),
    Rule.naming("script.steps", "defines {steps}", None, _step_problems),
    Rule.naming("script.warmStart", "cannot work", None, _warm_start_problems),
    Rule.naming("script.warmStart.keeps", "must name parameters", None, _kept_problems),
    Rule(
        "parameters",
        "dir, student and teacher are paths that the study gives: choose other names",
        f"self.parameters.all(name, !(name in {_PATHS}))",
        lambda spec: spec.parameters.keys().isdisjoint(_PATHS),
    ),
    Rule(
        "script.checkpoint",
        "name the model's file or folder, which later trials get as {student} or {teacher}",
        f"has(self.script.checkpoint) || !has(self.script.warmStart) && "
        f"!{_names('(student|teacher)')}",
        lambda spec: bool(
            spec.script.checkpoint
            or not (spec.script.warm_start or {"student", "teacher"} & {*spec.script.placeholders})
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
        "a budget sets each trial's length through {epochs} or {steps}, so the command or a file "
        "needs one, and no parameter may have that name",
        "!has(self.budget) || !('epochs' in self.parameters) && ("
        f"{_names('epochs', in_every_trial=True)}"
        f" || has(self.script.steps) && {_names('steps', in_every_trial=True)})",
        lambda spec: not spec.budget or spec.program.traits.takes_epochs,
    ),
)

SCRIPT_RULES = (
    Rule(
        "dataset",
        "is required, unless the study runs a script",
        "has(self.script) || has(self.dataset)",
        lambda spec: bool(spec.script or spec.dataset),
    ),
    Rule(
        "parameters",
        "a switch is an argument of a script: without one, use values: [0, 1]",
        "has(self.script) || self.parameters.all(name, !has(self.parameters[name].switch))",
        lambda spec: bool(spec.script) or not any(p.switch for p in spec.parameters.values()),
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
