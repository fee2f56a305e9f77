"""Finds what a study starts from: in the rehearsals before it, or else in the run folder."""

from __future__ import annotations

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from optuna.storages import BaseStorage, InMemoryStorage

from boss_client.check.stage import RehearsalError
from boss_client.local import running
from boss_client.manifests import Manifest
from boss_core.api.recipe.policy import PolicySource
from boss_core.api.status import PolicyFile
from boss_core.store import FolderStore, Store
from boss_operator.ledger.database import open_sqlite
from boss_operator.ledger.ledger import Ledger
from boss_operator.ledger.records import Trial
from boss_operator.methods import METHODS
from boss_operator.reconcile.spec.policies import FoundPolicy

if TYPE_CHECKING:
    from boss_client.check.beginning import Begun


class Sources:
    def __init__(self, run_folder: Path, scratch: Path) -> None:
        self._run_folder = run_folder
        self._scratch = scratch
        self._stack = ExitStack()
        self._rehearsed = InMemoryStorage()
        self._stored: BaseStorage | None = None
        self._samples: dict[str, Trial | None] = {}

    def close(self) -> None:
        self._stack.close()

    def remember(self, manifest: Manifest, begun: Begun, sample: Trial | None) -> None:
        """As a study of one trial, which later ones may continue."""
        key = running.key_of(manifest)
        self._samples[key] = sample
        ledger = Ledger(self._rehearsed, key, METHODS[manifest.kind.name].layout)
        ledger.save_spec(begun.frozen, None)
        for work in filter(None, (begun.preparation, sample)):
            ledger.save(work)

    def has_left_nothing(self, key: str | None) -> bool:
        """Whether that study has been rehearsed, and none of its trials came to an end."""
        return key in self._samples and self._samples[key] is None

    def policy(self, manifest: Manifest, source: PolicySource) -> FoundPolicy:
        """A search's first candidate stands in for the policy that it is going to find."""
        if not (sample := self._samples.get(running.awaited_by(manifest) or "")):
            return running.stored_policy(source, manifest, self._run_folder)
        candidate = sample.assignment.training.augmentation.policy
        assert candidate
        assert candidate.sub_policies
        file = PolicyFile(uri=sample.attempt.key, digest=sample.attempt.assignment)
        return FoundPolicy(file, candidate.sub_policies)

    def study(self, key: str) -> tuple[BaseStorage, Store]:
        if key in self._samples:
            return self._rehearsed, FolderStore(self._scratch / key)
        self._stored = self._stored or self._copy_of_the_ledger()
        return self._stored, FolderStore(self._run_folder / key)

    def _copy_of_the_ledger(self) -> BaseStorage:
        """Opening the ledger itself would lock it, and may write to it."""
        if not (path := self._run_folder / "ledger.db").exists():
            return InMemoryStorage()
        try:
            with (
                closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as original,
                closing(sqlite3.connect(self._scratch / path.name)) as copy,
            ):
                original.backup(copy)
        except sqlite3.Error as error:
            raise RehearsalError(f"Could not read {path}: {error}") from error
        return self._stack.enter_context(open_sqlite(self._scratch))
