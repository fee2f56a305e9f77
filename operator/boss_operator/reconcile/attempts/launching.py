"""Fills a study's free slots with attempts."""

from datetime import timedelta

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_core.contract import ASSIGNMENT_FILE
from boss_core.store import Store
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Fault, Work
from boss_operator.reconcile.attempts import failures, results, scheduling, width
from boss_operator.reconcile.context import Context
from boss_operator.reconcile.study import Clock
from boss_operator.runners import Observation, Runner, StartRefusedError
from boss_operator.samplers.background import Background

Seen = dict[str, Observation]

QUOTA_HANDOVER = timedelta(minutes=2)  # the Job controller backs off for up to a minute
_QUOTA_REASONS = (reasons.JOB_REFUSED, reasons.POD_REFUSED)


class Launcher:
    def __init__(
        self,
        ledger: Ledger,
        store: Store,
        runner: Runner,
        background: Background,
        clock: Clock,
    ) -> None:
        self._ledger = ledger
        self._store = store
        self._runner = runner
        self._background = background
        self._clock = clock
        self._assigned: str | None = None

    def fill_slots(self, ctx: Context) -> Fault | None:
        """Start attempts and add them to `ctx.seen`. Return the blocking fault, if any."""
        spec, revision, seen = ctx.spec, ctx.revision, ctx.seen
        block = self._find_block(spec, revision)
        active = self._ledger.active()
        now = self._clock.now()
        # They keep their slots, or new trials would be sent to the same node.
        backing_off = [
            w for w in self._ledger.unfinished() if failures.is_backing_off(w, revision, now)
        ]
        free_slots = spec.trials.parallel - len(active) - len(backing_off)
        # Their successors are proposed now, so that no worker waits for the operator.
        ending = sum(own.is_ending for own in seen.values())
        if block:
            ending = 0
            may_probe = now >= block.probe_at and not block.probes(active)
            free_slots = min(free_slots, 1 if may_probe else 0)

        refusal = None
        try:
            for work in active:
                if not work.attempt.launched:
                    self._launch(work, spec, seen)
            for slot in range(free_slots + ending):
                if slot >= free_slots and ctx.method.needs_every_result(ctx.state):
                    break
                chosen = scheduling.next_work(ctx, self._ledger, self._background, backing_off)
                if chosen is None or _is_still_saving(chosen, ctx):
                    break
                nodes = width.of_next_attempt(chosen, spec)
                attempted = chosen.with_new_attempt(revision, self._clock.now())
                attempted = attempted.with_attempt(
                    resumes=self._latest_snapshot(attempted),
                    nodes=nodes if nodes > 1 else None,
                    gpus=ctx.gpus or None,
                    share=1 / spec.trials_per_gpu
                    if spec.trials_per_gpu > 1 and nodes == 1
                    else None,
                )
                self._ledger.save(attempted)
                self._launch(attempted, spec, seen)
        except StartRefusedError as error:
            refusal = error.fault
        return self._obstacle(refusal, seen) or (block.fault if block else None)

    def _latest_snapshot(self, work: Work) -> str | None:
        *earlier, new = work.attempts
        if not earlier or earlier[-1].assignment != new.assignment:
            return None
        last = earlier[-1]
        if self._store.has(last.snapshot_key):
            return last.snapshot_key
        # A script that was stopped while it saved has left a broken file, on which it crashes.
        crashes = [a for a in earlier if a.fault and a.fault.cause == "Unexplained"]
        is_broken = sum(attempt.resumes == last.resumes for attempt in crashes) >= 2
        return None if is_broken and not work.assignment.resumes_reliably else last.resumes

    def _find_block(self, spec: StudySpec, revision: str) -> failures.Block | None:
        block = failures.find_block(self._ledger, spec, revision)
        if block and block.fault.reason == reasons.MISCONFIGURED:
            # A trainer reads all its inputs first, so one epoch shows that they are now right.
            for probe in block.probes(self._ledger.unfinished()):
                progress = results.read_progress(self._store, probe.attempt.key)
                if progress and progress.epoch:
                    return None
        return block

    def _launch(self, work: Work, spec: StudySpec, seen: Seen) -> None:
        key = work.attempt.key
        if key not in seen:
            if key != self._assigned:  # a Job that is refused comes here at every pass
                self._store.write(f"{key}/{ASSIGNMENT_FILE}", work.assignment.to_bytes())
                self._assigned = key
            try:
                self._runner.start(work, spec)
            except StartRefusedError as error:
                if error.fault.cause == "Infrastructure":  # it has only to wait for its turn
                    seen[key] = Observation("Waiting", error.fault)
                elif width.has_spare_nodes(work.attempt, spec):
                    fault = width.no_room(work.attempt, error.fault)
                    self._ledger.save(work.with_attempt(ended_at=self._clock.now(), fault=fault))
                    return
                raise
            seen[key] = Observation("Waiting")
        self._ledger.save(work.with_attempt(launched=True))

    def _obstacle(self, refusal: Fault | None, seen: Seen) -> Fault | None:
        """Return the fault that keeps all attempts from starting, if any.

        A full quota is none, as long as the trials take turns within it.
        """
        if any(own.state in ("Running", "Stopping") for own in seen.values()):
            return None
        faults = [own.fault for own in seen.values() if own.fault] + [refusal]
        obstacles = [fault for fault in faults if fault and fault.cause == "Configuration"]
        if obstacles and self._has_just_had_a_result():
            obstacles = [fault for fault in obstacles if fault.reason not in _QUOTA_REASONS]
        return obstacles[0] if obstacles else None

    def _has_just_had_a_result(self) -> bool:
        since = self._clock.now() - QUOTA_HANDOVER
        return failures.last_result_at(self._ledger.trials) > since


def _is_still_saving(work: Work, ctx: Context) -> bool:
    """Whether the last attempt may yet write a checkpoint, or left one that is being hashed."""
    return any(
        last.key in ctx.verifying or (last.running_since and last.key in ctx.seen)
        for last in work.attempts[-1:]
    )
