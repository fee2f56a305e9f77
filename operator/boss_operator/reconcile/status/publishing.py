"""Writes the files that the operator derives from the ledger, when they have changed."""

import contextlib
import math
from collections.abc import Callable, Mapping
from typing import Any

from boss_core.api.kind import Kind, TrialRow
from boss_core.api.policy import POLICY_KEY
from boss_core.api.spec import StudySpec
from boss_core.api.status import Status
from boss_core.contract import Artifact
from boss_core.documents import digest_of
from boss_core.published import (
    OVERVIEW_KEY,
    TRIAL_TABLE_KEY,
    ExportedWinner,
    Overview,
    TrialTable,
)
from boss_core.redaction import Secrets, without_secrets
from boss_core.store import MissingError, Store, TooLargeError
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Exporting
from boss_operator.reconcile.artifacts import preparation
from boss_operator.reconcile.method import AnyMethod
from boss_operator.reconcile.study import Study
from boss_operator.runners import Observation

_ROWS_PER_SECOND = 500  # a long table is written less often, so that a pass costs the same


class Publisher:
    """Writes study.json, trials.json and a method's result files."""

    def __init__(self, store: Store, ledger: Ledger, monotonic: Callable[[], float]) -> None:
        self.rows: list[TrialRow] = []
        self.secrets = Secrets.of()
        """The secrets that it hides. The reconciler adds those of the spec."""
        self._store = store
        self._ledger = ledger
        self._monotonic = monotonic
        self._table_at = -math.inf
        self._open_rows: list[int] = []  # those that may yet change
        self._is_table_stale = True
        self._digests: dict[str, str | None] = {}

    def has_published_trials(self) -> bool:
        try:
            self._store.read(TRIAL_TABLE_KEY, limit=len(TrialTable(trials=[]).to_bytes()))
        except TooLargeError:
            return True
        except MissingError:
            pass
        return False

    def publish_results(self, files: Mapping[str, bytes]) -> None:
        for key, data in files.items():
            self._ledger.save_published(key, self._write(key, data))

    def publish_overview(
        self, kind: Kind, study: Study, status: Status, export: Exporting | None
    ) -> None:
        record = self._ledger.record
        spec = record.spec.resolved if record else study.spec
        policy = record.published.get(POLICY_KEY) if record else None
        overview = Overview.of(
            status,
            kind=kind.name,
            spec=_public_spec(spec),
            gpus=study.gpus * spec.nodes,
            data=preparation.prepared(spec, self._ledger.preparation),
            export=_winner(export) if export and export.succeeded else None,
            policy=Artifact(key=POLICY_KEY, digest=policy) if policy else None,
        )
        self._write(OVERVIEW_KEY, self.secrets.redact_document(overview).to_bytes())

    def publish_table(
        self, method: AnyMethod, seen: Mapping[str, Observation], *, is_busy: bool
    ) -> None:
        trials = self._ledger.trials
        numbers = [*self._open_rows, *range(len(self.rows), len(trials))]
        for number in numbers:
            row = self.secrets.redact_document(method.row(trials[number], seen))
            if self.rows[number : number + 1] != [row]:
                self.rows[number : number + 1], self._is_table_stale = [row], True
        self._open_rows = [number for number in numbers if not trials[number].outcome]
        pause = len(trials) // _ROWS_PER_SECOND if is_busy else 0
        if self._is_table_stale and self._monotonic() >= self._table_at + pause:
            self._write(TRIAL_TABLE_KEY, TrialTable.model_construct(trials=self.rows).to_bytes())
            self._is_table_stale, self._table_at = False, self._monotonic()

    def _write(self, key: str, data: bytes) -> str:
        digest = digest_of(data)
        if key not in self._digests:
            self._digests[key] = None
            with contextlib.suppress(MissingError, TooLargeError):
                self._digests[key] = self._store.digest(key, limit=len(data))
        if self._digests[key] != digest:
            self._store.write(key, data)
            self._digests[key] = digest
        return digest


def _winner(export: Exporting) -> ExportedWinner:
    return ExportedWinner(
        trial=export.trial,
        key=export.attempt.key,
        weights=export.weights,
        test_score=export.score,
        checkpoint=export.outcome.checkpoint if export.outcome else None,
        note=(export.outcome.message if export.outcome else None) or None,
        epochs=export.assignment.epochs or None,
    )


def _public_spec(spec: StudySpec) -> dict[str, Any]:
    """Return the spec without what may hold secrets: pod settings, commands and arguments."""
    spec = spec.replace(**spec.program.without_private_fields())
    return without_secrets(spec.replace(pod_template=None, job_metadata=None).to_dict())
