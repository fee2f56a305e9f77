"""The workers of one study, and the attempts that have been given to them or wait for one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from boss_core.api.spec import StudySpec
from boss_core.contract.workers import Order
from boss_operator.ledger.records import Fault, Work
from boss_operator.runners import Observation, StartRefusedError, max_on_its_gpu
from boss_operator.runners.gpu_quota import GpuQuota
from boss_operator.runners.workers import placement
from boss_operator.runners.workers.mailbox import Mailbox
from boss_operator.runners.workers.worker import Worker, WorkerJob

_FAST_POLL_SECONDS, _SLOW_POLL_SECONDS = 0.1, 0.5


class WorkerPool:
    def __init__(
        self,
        mailbox: Mailbox,
        create: Callable[[Work, StudySpec], None],
        delete: Callable[[str], None],
        quota: GpuQuota,
    ) -> None:
        self.mailbox = mailbox
        self.poll_seconds: float | None = None
        """How often to look for new reports, or None if there are no workers."""
        self._create = create
        self._delete = delete
        self._quota = quota
        self._orders: list[Order] = []
        self._is_loaded = False
        self._workers: dict[str, Worker] = {}
        self._up_since: dict[str, datetime] = {}
        self._refusal: Fault | None = None

    def observe(self, jobs: Mapping[str, WorkerJob]) -> dict[str, Observation]:
        """Observe the attempts. List `jobs` first, so that an ended one has its last report."""
        if not self._is_loaded:
            self._orders, self._is_loaded = self.mailbox.last_orders(), True
        if jobs:
            self.mailbox.collect()
        self._workers = {n: Worker(job, self.mailbox.reports.get(n)) for n, job in jobs.items()}
        self._drain_if_contended()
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
        return seen | self._observe_waiting()

    def start(self, work: Work, spec: StudySpec, deadline_seconds: int | None = None) -> None:
        attempt = work.attempt
        order = Order(
            attempt=attempt.key,
            snapshot=attempt.resumes,
            revision=attempt.revision,
            epochs=getattr(work, "epochs", 1),
            places=max_on_its_gpu(work, spec),
            deadline_seconds=deadline_seconds,
        )
        if all(other.attempt != attempt.key for other in self._live_orders()):
            self._orders = [*self._live_orders(), order]
        self._send(spec)

    def stop(self, attempt_key: str) -> None:
        """Withdraw an order. The worker learns of it by the end of the pass."""
        self._orders = [order for order in self._orders if order.attempt != attempt_key]

    def scale(
        self, spec: StudySpec, revision: str, active: Sequence[Work], *, expects_more: bool
    ) -> None:
        """Send the orders, delete the workers that are not needed, and create missing ones."""
        self._orders = self._live_orders()
        self._send(spec)
        missing = placement.workers_missing(self._orders, self._workers, spec.trials.parallel)
        busy = {order.worker for order in self._orders}  # with None, if an order waits
        # Those that have a node first, so that it is the others that are deleted.
        for name, worker in sorted(self._workers.items(), key=lambda w: not w[1].job.seen.node):
            is_usable = worker.job.revision == revision and (worker.is_up or worker.is_starting)
            is_usable &= not worker.is_draining
            is_needed = is_usable and worker.is_starting and missing > 0
            missing -= is_needed
            expects_orders = expects_more or (worker.is_up and None in busy)
            is_wanted = name in busy or is_needed or (is_usable and expects_orders)
            is_hung = worker.job.seen.state == "Running" and self.mailbox.is_silent(name)
            if worker.job.revision and (is_hung or not is_wanted):
                self._delete(name)
        self._create_workers(missing, spec, active)
        self.mailbox.keep_only({*self._workers})
        self.poll_seconds = self._choose_poll_seconds()

    def _drain_if_contended(self) -> None:
        """Drain the least loaded worker, if another study is due its GPU.

        That worker only gets emptier, so the next pass chooses it again.
        """
        up = {name: worker for name, worker in self._workers.items() if worker.is_up}
        load = [order.worker for order in self._orders].count
        now = datetime.now(UTC)
        # Its turn starts only now, as a pod may take longer than a turn to start.
        self._up_since = {name: self._up_since.get(name, now) for name in up}
        if name := min(up, key=load, default=None):
            gpus = up[name].job.gpus
            if gpus and self._quota.should_release(gpus, now - self._up_since[name]):
                self._workers[name] = replace(up[name], is_draining=True)

    def _live_orders(self) -> list[Order]:
        """Return the orders, without those whose worker has vanished."""
        return [order for order in self._orders if order.worker in (None, *self._workers)]

    def _send(self, spec: StudySpec) -> None:
        self._orders = placement.assign(self._orders, self._workers, spec.trials.parallel)
        self.mailbox.send(self._orders)

    def _create_workers(self, count: int, spec: StudySpec, active: Sequence[Work]) -> None:
        waiting = {order.attempt for order in self._orders if order.worker is None}
        self._refusal = None
        try:
            for work in [work for work in active if work.attempt.key in waiting][:count]:
                self._create(work, spec)
        except StartRefusedError as error:
            self._refusal = error.fault

    def _observe_waiting(self) -> dict[str, Observation]:
        """Observe the orders that have no worker. They get the faults of starting workers."""
        workers = self._workers.values()
        obstacles = [*(w.job.seen.fault for w in workers if w.is_starting), self._refusal]
        failures = [fault for worker in workers if (fault := worker.start_fault)]
        waiting = [order.attempt for order in self._orders if order.worker is None]
        seen = dict.fromkeys(waiting, Observation("Waiting", next(filter(None, obstacles), None)))
        for key, fault in zip(waiting, failures, strict=False):
            seen[key] = Observation("Ended", fault)
        return seen

    def _choose_poll_seconds(self) -> float | None:
        if not any(worker.is_up or worker.job.seen.node for worker in self._workers.values()):
            return None
        runs = (run for worker in self._workers.values() for run in worker.runs.values())
        is_near = any(run.state in ("Ending", "Uploading") for run in runs)
        return _FAST_POLL_SECONDS if is_near else _SLOW_POLL_SECONDS
