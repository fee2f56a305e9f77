"""Finds out whether a script's warm start trains, and whether it takes the trial's parameters.

It repeats one warm start with one parameter changed at a time. If the scores stay the same,
although that change moves them from scratch, the script has restored the student's value. A
script that does not seed itself never repeats a score, so this shows nothing about it.
"""

import time
from collections.abc import Callable, Iterator
from decimal import Decimal

from boss_client.check.attempts import AttemptError, Attempts, Run
from boss_client.check.driver import CheckError
from boss_client.check.timers import with_length
from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.parameters import ParameterValues
from boss_core.contract import Epoch
from boss_operator.ledger.records import Trial
from boss_operator.methods.shared.parents import shaping
from boss_operator.samplers.space import applicable, axes_of, middle

_CLEAR_DIFFERENCE = 10  # in units of a score's last digit


class WarmStartProbe:
    def __init__(
        self,
        spec: BossStudySpec,
        attempts: Attempts,
        warm: Run[Trial],
        limit: float,
        say: Callable[[str], None],
    ) -> None:
        self._spec = spec
        self._attempts = attempts
        self._limit = limit
        self._say = say
        self._trial = with_length(warm.work, 1).replace(outcome=None)
        self._values = self._trial.assignment.parameters
        self._runs = {warm.work.assignment.to_bytes(): warm}

    def run(self) -> Iterator[str]:
        """Yield a note for each doubt, and raise CheckError where there is none."""
        student, deadline = self._trial.assignment.student, time.monotonic() + 2 * self._limit
        if not (student and (curve := self._curve(self._values))):
            return
        is_unmoved = all(epoch.score == student.score for epoch in curve)
        # An accuracy has few values, so two networks may well have the same.
        is_a_loss = "loss" in self._spec.metric.name.lower()
        if is_unmoved:
            problem = (
                f"trained nothing: it has its student's very score, {student.score:g}. A script "
                "that restores a finished schedule resumes at a learning rate of 0. Have it load "
                "the weights alone, or take script.warmStart and {student} out. A budget then "
                "gives the best settings longer runs from scratch."
            )
            if is_a_loss:
                raise CheckError(f"A warm start {problem}")
            yield f"A warm start may have {problem}"
        ignored, changes = [], self._changes()
        for index, (name, changed) in enumerate(changes.items()):
            if time.monotonic() > deadline:
                left = ", ".join([*changes][index:])
                yield f"Not tried: whether a warm start takes {left}. Raise --seconds."
                break
            self._say(f"trying whether a warm start takes {name}")
            if self._curve(changed) != curve or not (effect := self._effect_from_scratch(changed)):
                continue
            is_sure = is_unmoved or (is_a_loss and effect >= _CLEAR_DIFFERENCE)
            if is_sure or self._run(changed).work.weights == self._run(self._values).work.weights:
                ignored.append(name)
            else:
                yield f"A warm start may ignore {_about([name])}"
        if ignored:
            raise CheckError(
                f"A warm start {problem if is_unmoved else 'ignores ' + _about(ignored)}"
            )

    def _changes(self) -> dict[str, ParameterValues]:
        """Return, for each parameter that is to apply, the values with it at its far end."""
        spec, changes = self._spec, {}
        space = {n: p for n, p in spec.parameters.items() if n in self._values or p.when}
        for name, axis in axes_of(space).items():
            is_fixed = name in shaping(spec) or name in spec.program.traits.kept_parameters
            if name in self._values and name != "epochs" and not is_fixed:
                other = axis.from_unit(float(axis.to_unit(self._values[name]) < 0.5))
                if other != self._values[name]:
                    changes[name] = applicable(space, middle(space) | self._values | {name: other})
        return changes

    def _effect_from_scratch(self, changed: ParameterValues) -> Decimal:
        """Return by how many units of its last digit the change moves a score from scratch."""
        curves = [self._curve(values, is_warm=False) for values in (self._values, changed)]
        if not all(curves):
            return Decimal(any(curves))
        first, second = (Decimal(repr(curve[-1].score)) for curve in curves)
        last_digit = min(int(score.as_tuple().exponent) for score in (first, second))
        return abs(first - second).scaleb(-last_digit)

    def _curve(self, values: ParameterValues, *, is_warm: bool = True) -> list[Epoch]:
        """Return the scores, or none if the trial diverged or took too long."""
        run = self._run(values, is_warm=is_warm)
        epochs = run.result().get("epochs", []) if run.work.succeeded else []
        return [*map(Epoch.model_validate, epochs)]

    def _run(self, values: ParameterValues, *, is_warm: bool = True) -> Run[Trial]:
        assignment = self._trial.assignment.replace(parameters=values)
        assignment = assignment if is_warm else assignment.replace(student=None)
        if (known := assignment.to_bytes()) not in self._runs:
            key = f"{self._trial.attempt.key}-probe-{len(self._runs)}"
            trial = self._trial.replace(assignment=assignment).with_attempt(key=key)
            try:
                [self._runs[known]] = self._attempts.run(self._spec, [trial], self._limit)
            except AttemptError as error:
                if values == self._values and is_warm:
                    raise CheckError(f"A warm start of 1 epoch failed. {error}") from error
                # The far end of a range may fail, as by running out of memory. A study goes on.
                self._runs[known] = Run(trial, 0, next(iter(self._runs.values())).folder, 0)
        return self._runs[known]


def _about(names: list[str]) -> str:
    return (
        f"{', '.join(names)}: another value gave the same scores, which from scratch it does not. "
        f"If the script restores its student's, add [{', '.join(names)}] to "
        "script.warmStart.keeps, or have it load the weights alone."
    )
