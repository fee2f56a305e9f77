"""The workers of one study, and the attempts that have been given to them or wait for one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from boss_core.api.spec import StudySpec
from boss_core.contract.workers import Order
from boss_operator.ledger.records import Fault, Work
from boss_operator.runners import Observation, StartRefusedError, places_for
from boss_operator.runners.gpu_quota import GpuQuota
from boss_operator.runners.workers import placement
from boss_operator.runners.workers.mailbox import Mailbox
from boss_operator.runners.workers.worker import Worker, WorkerJob

_EAGER_SECONDS, _CALM_SECONDS = 0.1, 0.5


class WorkerPool:
    def __init__(
        self,
        mailbox: Mailbox,
        create: Callable[[Work, StudySpec], None],
        delete: Callable[[str], None],
        quota: GpuQuota,
    ) -> None:
        self.mailbox = mailbox
        self.seconds_to_next_look: float | None = None
        """At the reports, as no event tells of a change. None if there are no workers."""
        self._create = create
        self._delete = delete
        self._quota = quota
        self._orders: list[Order] = []
        self._is_loaded = False
        self._workers: dict[str, Worker] = {}
        self._up_since: dict[str, datetime] = {}
        self._refusal: Fault | None = None

    def observe(self, jobs: Mapping[str, WorkerJob]) -> dict[str, Observation]:
        """Give it the Jobs as they were just before, so one that has ended has its last report."""
        if not self._is_loaded:
            self._orders, self._is_loaded = self.mailbox.last_orders(), True
        if jobs:
            self.mailbox.collect()
        self._workers = {n: Worker(job, self.mailbox.reports.get(n)) for n, job in jobs.items()}
        self._make_way()
        seen = {
            key: Observation("Stopping")
            for worker in self._workers.values()
            if worker.is_up or worker.job.seen.state == "Stopping"
            for key, run in worker.runs.items()
            if run.state != "Ended"
        }
        for order in self._orders:
            if worker := self._workers.get(order.worker or ""):
                seen[order.attempt] = worker.observe(order)
        return seen | self._observe_the_waiting()

    def start(self, work: Work, spec: StudySpec, deadline_seconds: int | None = None) -> None:
        attempt = work.attempt
        order = Order(
            attempt=attempt.key,
            snapshot=attempt.resumes,
            revision=attempt.revision,
            epochs=getattr(work, "epochs", 1),
            places=places_for(work, spec),
            deadline_seconds=deadline_seconds,
        )
        if all(other.attempt != attempt.key for other in self._still_valid()):
            self._orders = [*self._still_valid(), order]
        self._send(spec)

    def stop(self, attempt_key: str) -> None:
        """The worker hears of it with the next orders, at the latest when the pass is settled."""
        self._orders = [order for order in self._orders if order.attempt != attempt_key]

    def settle(
        self, spec: StudySpec, revision: str, under_way: Sequence[Work], *, expects_more: bool
    ) -> None:
        self._orders = self._still_valid()
        self._send(spec)
        missing = placement.workers_missing(self._orders, self._workers, spec.trials.parallel)
        busy = {order.worker for order in self._orders}  # with None, if an order waits
        # Those that have a node first, so that it is the others that are given up.
        for name, worker in sorted(self._workers.items(), key=lambda w: not w[1].job.seen.node):
            is_usable = worker.job.revision == revision and (worker.is_up or worker.is_starting)
            is_usable &= not worker.is_leaving
            is_needed = is_usable and worker.is_starting and missing > 0
            missing -= is_needed
            has_prospects = expects_more or (worker.is_up and None in busy)
            is_wanted = name in busy or is_needed or (is_usable and has_prospects)
            is_hung = worker.job.seen.state == "Running" and self.mailbox.is_silent(name)
            if worker.job.revision and (is_hung or not is_wanted):
                self._delete(name)
        self._hire(missing, spec, under_way)
        self.mailbox.keep_only({*self._workers})
        self.seconds_to_next_look = self._pace()

    def _make_way(self) -> None:
        """One at a time. The one that has least to do only gets emptier, so the choice lasts."""
        up = {name: worker for name, worker in self._workers.items() if worker.is_up}
        load = [order.worker for order in self._orders].count
        now = datetime.now(UTC)
        # Its turn begins only now, as a pod may take longer than a turn to start.
        self._up_since = {name: self._up_since.get(name, now) for name in up}
        if name := min(up, key=load, default=None):
            gpus = up[name].job.gpus
            if gpus and self._quota.should_release(gpus, now - self._up_since[name]):
                self._workers[name] = replace(up[name], is_leaving=True)

    def _still_valid(self) -> list[Order]:
        """An attempt whose worker has vanished has gone with it."""
        return [order for order in self._orders if order.worker in (None, *self._workers)]

    def _send(self, spec: StudySpec) -> None:
        self._orders = placement.placed(self._orders, self._workers, spec.trials.parallel)
        self.mailbox.send(self._orders)

    def _hire(self, count: int, spec: StudySpec, under_way: Sequence[Work]) -> None:
        waiting = {order.attempt for order in self._orders if order.worker is None}
        self._refusal = None
        try:
            for work in [work for work in under_way if work.attempt.key in waiting][:count]:
                self._create(work, spec)
        except StartRefusedError as error:
            self._refusal = error.fault

    def _observe_the_waiting(self) -> dict[str, Observation]:
        """They meet what is in the way of new workers, as they would with Jobs of their own."""
        workers = self._workers.values()
        obstacles = [*(w.job.seen.fault for w in workers if w.is_starting), self._refusal]
        failures = [fault for worker in workers if (fault := worker.why_it_never_started)]
        waiting = [order.attempt for order in self._orders if order.worker is None]
        seen = dict.fromkeys(waiting, Observation("Waiting", next(filter(None, obstacles), None)))
        for key, fault in zip(waiting, failures, strict=False):
            seen[key] = Observation("Ended", fault)
        return seen

    def _pace(self) -> float | None:
        if not any(worker.is_up or worker.job.seen.node for worker in self._workers.values()):
            return None
        runs = (run for worker in self._workers.values() for run in worker.runs.values())
        is_near = any(run.state in ("Ending", "Uploading") for run in runs)
        return _EAGER_SECONDS if is_near else _CALM_SECONDS
