"""Reads the state of an attempt off its worker's Job and report."""

import signal
from dataclasses import dataclass, replace

from boss_core.api import reasons
from boss_core.contract.workers import Order, Report, Run
from boss_operator.ledger.records import Fault
from boss_operator.runners import PAST_DEADLINE, PREEMPTED, Observation, fault_of_exit

_KILLED = f"Exit code {128 + signal.SIGKILL}."
_REQUEUED = Fault.infrastructure(reasons.PREEMPTED, "Its slot was not free as soon as expected.")


@dataclass(frozen=True)
class WorkerJob:
    seen: Observation
    """The Job's state, observed like that of an attempt's Job."""
    revision: str | None
    """None once the Job has been deleted."""
    has_pod: bool
    gpus: int = 0


@dataclass(frozen=True)
class Worker:
    job: WorkerJob
    report: Report | None
    is_draining: bool = False
    """Whether it gets no more orders, so that another study can have its GPU."""

    @property
    def runs(self) -> dict[str, Run]:
        return self.report.runs if self.report else {}

    @property
    def is_starting(self) -> bool:
        return not self.report and self._is_alive

    @property
    def is_up(self) -> bool:
        """Whether it has reported and still runs. Its pod's status may lag behind its report."""
        return bool(self.report) and self._is_alive and self.job.has_pod

    @property
    def _is_alive(self) -> bool:
        return self.job.seen.state in ("Waiting", "Running")

    @property
    def start_fault(self) -> Fault | None:
        """The fault that ended the worker before its first report, if any."""
        if self.report or self.job.seen.state != "Ended":
            return None
        fault = self.job.seen.fault
        if fault and fault.cause == "Unexplained" and not fault.message.startswith(_KILLED):
            advice = "Use a newer image, or set workers.enabled to false."
            message = f"A worker cannot start. {advice} {fault.message}"
            return Fault.configuration("WorkerCannotStart", message)
        return self._exit_fault()

    def observe(self, order: Order) -> Observation:
        run, before = self.runs.get(order.attempt), self.runs.get(order.after or "")
        if run is None:
            if not self.is_up:
                return Observation("Ended", self._exit_fault())
            if before and before.state == "Running":  # it was not about to end, after all
                return Observation("Ended", _REQUEUED)
            return Observation("Waiting")
        seen = Observation(
            "Running",
            started_at=run.started_at,
            ended_at=run.exited_at,
            node=self.job.seen.node,
            neighbours=run.neighbours,
            share=run.share,
        )
        if run.state == "Ended":
            fault = fault_of_exit(run.exit_code or 0, run.output)
            seconds = ((run.exited_at or run.started_at) - run.started_at).total_seconds()
            if fault and order.deadline_seconds and seconds >= order.deadline_seconds:
                fault = PAST_DEADLINE
            elif fault and not self.is_up:
                if self.job.seen.state == "Stopping":  # the pod will tell why
                    return replace(seen, state="Stopping")
                fault = self._exit_fault()
            return replace(seen, state="Ended", fault=fault)
        if self.job.seen.state == "Stopping":
            return replace(seen, state="Stopping")
        if not self.is_up:
            ended_at = run.exited_at or self.job.seen.ended_at
            return replace(seen, state="Ended", fault=self._exit_fault(), ended_at=ended_at)
        if before and before.state == "Uploading":  # so that no more than `parallel` ever run
            return Observation("Waiting")
        return replace(seen, is_ending=run.state != "Running")

    def _exit_fault(self) -> Fault:
        """Return why the worker ended. It runs no trial's code itself, so none is to blame."""
        fault = self.job.seen.fault
        if self.job.seen.state == "Waiting":
            return PREEMPTED
        if fault and fault.cause != "Unexplained":
            return fault
        message = f"Its worker has ended. {fault.message if fault else ''}".strip()
        return Fault.infrastructure(reasons.WORKER_ENDED, message)
