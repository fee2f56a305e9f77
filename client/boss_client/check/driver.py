"""Steps the real reconciler, with a runner that starts nothing and a clock that stands still."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from optuna.storages import BaseStorage

from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.contract import RESULT_FILE
from boss_core.store import FolderStore
from boss_operator.ledger.layout import AnyLayout
from boss_operator.ledger.records import Lease, Work
from boss_operator.methods import method_for
from boss_operator.reconcile.reconciler import Reconciler
from boss_operator.reconcile.study import Clock, Study
from boss_operator.runners import Observation

T = TypeVar("T")

_MAX_IDLE_PASSES = 5  # a study that ends early needs a few before its export starts


class CheckError(Exception):
    """The study would not work."""


class Driver:
    """One study whose attempts run until the caller ends them. It is its reconciler's runner."""

    revision = "boss check"
    status: Status

    def __init__(
        self, layout: AnyLayout, study: Study, storage: BaseStorage, root: Path, key: str
    ) -> None:
        self.layout = layout
        self.study = study
        self.storage = storage
        self.root = root
        self.folder = root / key
        self.store = FolderStore(self.folder)
        self.seconds = 0.0
        """The time on the study's clock, which the caller moves on."""
        self._created_at = datetime.now(UTC)
        self._running: dict[str, Work] = {}
        self._seen: dict[str, Observation] = {}
        self._reconciler = Reconciler(
            layout,
            method_for,
            key,
            storage=storage,
            store=self.store,
            runner=self,
            background=_Inline(),
            notify=lambda _: None,
            clock=Clock(self._now, monotonic=lambda: 0),  # so no attempt counts as stalled
        )
        self.ledger = self._reconciler.ledger

    @property
    def spec(self) -> StudySpec:
        """The spec with its defaults resolved."""
        assert self.ledger.spec
        return self.ledger.spec.resolved

    def reconcile(self) -> list[Work]:
        """Return the work that is running after the next pass: none if the study has finished."""
        for _ in range(_MAX_IDLE_PASSES):
            self.status = self._reconciler.reconcile(self.study, None)
            if self._running or self.status.finished:
                return [*self._running.values()]
        raise CheckError(self.status.condition("Finished").message)

    def end(self, work: Work, result: Mapping[str, Any], neighbours: int = 0) -> None:
        """End the work's attempt now, with that result and that many others on its GPU."""
        key, answer = work.attempt.key, {**result, "assignment": work.attempt.assignment}
        self.store.write(f"{key}/{RESULT_FILE}", json.dumps(answer).encode())
        del self._running[key]
        self._seen[key] = replace(
            self._seen[key],
            state="Ended",
            ended_at=self._now(),
            neighbours=neighbours,
            share=1 / (1 + neighbours),
        )

    def stop_trials(self) -> None:
        """Let the study reach a deadline, so that it goes on to its export."""
        self.study = replace(self.study, spec=self.study.spec.replace(active_deadline_seconds=1))
        self.seconds += 1

    def _now(self) -> datetime:
        return self._created_at + timedelta(seconds=self.seconds)

    # The Runner protocol.

    def start(self, work: Work, spec: StudySpec) -> None:
        self._running[work.attempt.key] = work
        self._seen[work.attempt.key] = Observation("Running", started_at=self._now())

    def observe(self) -> dict[str, Observation]:
        return dict(self._seen)

    def stop(self, attempt_key: str) -> None:
        self._running.pop(attempt_key, None)
        del self._seen[attempt_key]

    def scale(
        self, spec: StudySpec, revision: str, active: Sequence[Work], *, expects_more: bool
    ) -> None:
        pass

    def leases(self) -> dict[str, Lease]:
        return {}


class _Inline:
    def result(self, question: Hashable, compute: Callable[[], T]) -> T:
        return compute()
