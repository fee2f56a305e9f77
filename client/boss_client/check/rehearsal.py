"""Runs a short version of a study for real: its preparation, a few trials and its export.

The reconciler chooses the work, so a warm start is the one that the study would make. A timer
then shortens each trial.
"""

import math
from collections.abc import Callable, Sequence

from boss_client.check.attempts import AttemptError, Attempts, Run
from boss_client.check.driver import CheckError, Driver
from boss_client.check.timers import Timer
from boss_client.check.warm_starts import WarmStartProbe
from boss_core.api.bossstudy import MAX_GP_TRIALS, BossStudySpec
from boss_core.api.spec import StudySpec
from boss_core.formatting import few_digits
from boss_operator.ledger.records import Preparation, Trial, Work
from boss_operator.methods.shared.parents import is_plain
from boss_operator.samplers.space import middle

_MAX_SCORELESS_ROUNDS = 3
_BUDGET_RUNGS = 3  # after the first. With as few trials left, a budget gives one to each


def side_by_side(spec: StudySpec) -> int:
    """Return how many trials run at once. They slow each other down, so as many are timed."""
    return min(spec.trials.parallel, spec.planned_trials or spec.trials.parallel)


def without_goals(spec: StudySpec) -> StudySpec:
    """Return the spec without the settings that would end it on a meaningless score."""
    trials = spec.trials.replace(target_score=None, patience=None, parallel=side_by_side(spec))
    return spec.replace(trials=trials, suspend=False)


def shortened(spec: StudySpec) -> StudySpec:
    """Return the spec with warm starts as early as can be, and no copy of the export."""
    spec = without_goals(spec)
    if not isinstance(spec, BossStudySpec):
        return spec
    warmup = max(2, spec.trials.parallel)
    trials = spec.trials.replace(
        total=warmup + _BUDGET_RUNGS if spec.budget else min(5 * warmup, MAX_GP_TRIALS),
        warmup=None if spec.budget else warmup,
        first=spec.trials.first and spec.trials.first[:warmup],
    )
    return spec.replace(trials=trials, export=spec.export.replace(uri=None))


class Rehearsal:
    timer: Timer

    def __init__(
        self,
        driver: Driver,
        attempts: Attempts,
        timer_type: type[Timer],
        limit: float,
        say: Callable[[str], None],
    ) -> None:
        self.driver = driver
        self.limit = limit
        self.preparation: Run[Work] | None = None
        self.baseline: Run[Work] | None = None
        self.trials: list[Run[Trial]] = []
        self.export: Run[Work] | None = None
        self.facts: list[str] = []
        self.notes: list[str] = []
        self.device: str | None = None
        self._attempts = attempts
        self._timer_type = timer_type
        self._say = say
        self._scoreless_rounds = 0

    def run(self) -> None:
        """Raise CheckError if the study would not work."""
        works = self.driver.reconcile()
        if works and isinstance(works[0], Preparation):
            # Half an audit would prove nothing, so it has no time limit.
            self.preparation = self._run_job(works[0], "checking and decoding the data", math.inf)
            works = self.driver.reconcile()
        if works and isinstance(works[0], Trial) and works[0].assignment.is_baseline:
            self.baseline = self._run_job(works[0], "probing a few images", math.inf)
            assert self.baseline.work.outcome
            self.device = self.baseline.work.outcome.device
            works = self.driver.reconcile()
        self.timer = self._timer_type(self.driver.spec, self.limit)
        while (trials := [w for w in works if isinstance(w, Trial)]) and self._is_useful(trials):
            for trial, run in zip(trials, self._run_round(trials), strict=True):
                if run.work.outcome:
                    self.driver.end(trial, run.result())
            works = self.driver.reconcile()
        is_only_a_baseline = self.baseline and self.baseline.work.succeeded and not self.trials
        if not (self.timer.rounds or is_only_a_baseline):
            self._explain_the_lack_of_a_score()
            return
        while self.trials and self._can_go_on() and self.timer.needs_another_round():
            suffix = f"-again-{len(self.trials)}"
            first = (run.work.replace(outcome=None) for run in self.timer.rounds[0])
            self._run_round([w.with_attempt(key=w.attempt.key + suffix) for w in first])
        if self.trials:
            self._probe_a_warm_start()
        self.driver.stop_trials()
        for export in self.driver.reconcile():
            self.export = self._run_job(export, "exporting a model", self.limit)
            if not self.export.work.outcome:
                self.notes.append(
                    f"Not tried: the export, which takes more than {self.limit:g} s."
                )

    def _probe_a_warm_start(self) -> None:
        spec = self.driver.spec
        if not isinstance(spec, BossStudySpec) or is_plain(spec, self.driver.ledger.trials):
            return
        if not any(run.work.assignment.own_inputs for run in self.trials):
            self.notes.append("Not tried: a warm start. The budget or the check ended before one.")
        warm = [r for r in self.trials if r.work.succeeded and r.work.assignment.own_student]
        if warm and spec.program.traits.may_restore_settings:
            probe = WarmStartProbe(spec, self._attempts, warm[0], self.limit, self._say)
            self.notes += probe.run()

    def _can_go_on(self) -> bool:
        in_time = all(run.work.outcome for run in self.trials)
        return in_time and self._scoreless_rounds < _MAX_SCORELESS_ROUNDS

    def _is_useful(self, trials: Sequence[Trial]) -> bool:
        """Whether these trials could show a first score, or lead to a first warm start."""
        spec, scored = self.driver.spec, [run.work for run in self.trials if run.work.succeeded]
        if not self._can_go_on() or any(trial.assignment.own_inputs for trial in scored):
            return False
        wanted = 1
        if isinstance(spec, BossStudySpec) and spec.distillation.enabled:
            wanted = spec.trials.warmup or spec.trials.total - 1
        return len(scored) < wanted or any(trial.assignment.own_inputs for trial in trials)

    def _run_job(self, work: Work, activity: str, limit: float) -> Run[Work]:
        self._say(activity)
        [run] = self._attempts.run(self.driver.spec, [work], limit)
        if run.work.outcome:
            self.driver.end(work, run.result())
        return run

    def _run_round(self, trials: Sequence[Trial]) -> list[Run[Trial]]:
        spec = self.driver.spec
        trials = self.timer.shorten([_with_a_teacher(spec, trial) for trial in trials])
        for description in dict.fromkeys(map(self._describe, trials)):
            self._say(f"running a trial {description}")
        try:
            runs = self._attempts.run(spec, trials, self.limit)
        except AttemptError as error:
            failed = next(trial for trial in trials if trial.attempt.key == error.key)
            raise CheckError(f"A trial {self._describe(failed)} failed. {error}") from error
        self.trials += runs
        if succeeded := [run for run in runs if run.work.succeeded]:
            self.timer.rounds.append(succeeded)
        self._scoreless_rounds += not succeeded
        for trial in (run.work for run in runs):
            if not trial.outcome:
                late = f"A trial {self._describe(trial)} takes more than {self.limit:g} s."
                self.notes.append(f"{late} {self.timer.advice(trial)}")
            elif trial.succeeded:
                self.device = trial.outcome.device
            else:
                self.notes.append(
                    f"A trial{_traits(trial)} would be pruned. {trial.outcome.message}"
                )
        return runs

    def _describe(self, trial: Trial) -> str:
        warm_start = " that builds on another" if trial.assignment.own_inputs else ""
        return self.timer.describe(trial) + warm_start

    def _explain_the_lack_of_a_score(self) -> None:
        """Record what a trial did before the time limit, or raise if all were pruned."""
        if not (stopped := next((run for run in self.trials if not run.work.outcome), None)):
            outcomes = [run.work.outcome.message for run in self.trials if run.work.outcome]
            if self.baseline and self.baseline.work.outcome and not outcomes:
                raise CheckError(
                    f"The baseline gave no score. {self.baseline.work.outcome.message}"
                )
            raise CheckError(
                f"None of the first {len(outcomes)} trials gave a score. {outcomes[-1]}"
            )
        scores, has_checkpoint, self.device = self._attempts.progress_of(stopped)
        within = f"{self.limit:g} s"
        self.facts.append("The command starts.")
        if scores:
            self.facts.append(f"It gives scores: {scores:,} in {within}.")
        else:
            self.notes.append(
                f"Not verified: that it reports a score. It reported none in {within}."
            )
        if has_checkpoint:
            self.facts.append("It writes its checkpoint.")
        elif stopped.work.assignment.needs_a_checkpoint:
            self.notes.append(
                f"Not verified: that it writes its checkpoint. It wrote none in {within}."
            )


def _with_a_teacher(spec: StudySpec, trial: Trial) -> Trial:
    """Let a student teach itself under a budget, which adds teachers only once scores stall."""
    assignment = trial.assignment
    if not (isinstance(spec, BossStudySpec) and spec.budget and assignment.own_student):
        return trial
    if assignment.teacher or spec.distillation.teacher == "None":
        return trial
    student, loss = assignment.own_student, spec.distillation.loss
    taught = spec.program.assign_parents(assignment, student, [student], loss)
    alpha = middle({"alpha": spec.parameters["alpha"]})
    return trial.replace(assignment=taught.replace(parameters=taught.parameters | alpha))


def _traits(trial: Trial) -> str:
    traits = [
        f"{name}={few_digits(value) if isinstance(value, float) else value}"
        for name, value in trial.assignment.parameters.items()
    ]
    if trial.assignment.teacher:
        traits.append("a teacher")
    return f" with {', '.join(traits)}" if traits else ""
