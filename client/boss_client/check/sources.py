"""Finds what a study starts from: in the rehearsals before it, or else in the run folder."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import optuna
from optuna.storages import BaseStorage, InMemoryStorage

from boss_client.check.driver import CheckError, Driver
from boss_client.local import plan
from boss_client.manifests import Manifest
from boss_core.api.spec import StudySpec
from boss_core.store import FolderStore
from boss_operator.ledger.database import open_sqlite
from boss_operator.methods import LAYOUTS
from boss_operator.reconcile.study import Study


class Sources:
    def __init__(self, run_folder: Path) -> None:
        self.rehearsed: dict[str | None, Driver] = {}
        self._run_folder = run_folder

    def without_missing(self, manifest: Manifest, spec: StudySpec) -> tuple[StudySpec, list[str]]:
        """Return the spec without what an earlier rehearsal could not give, and notes on that."""
        notes = []
        if self._has_no_result(plan.continued_by(manifest)):
            notes.append(f"Not tried: starting from {spec.continues}, which gave no result.")
            spec = spec.replace(continue_from=None)
        if self._has_no_result(plan.awaited_by(manifest)):
            notes.append("Not tried: the policy, as its search gave no result.")
            spec = spec.replace(**spec.program.with_policy(None))
        return spec, notes

    def driver(self, manifest: Manifest, spec: StudySpec, root: Path) -> Driver:
        """Return a driver for the study, with a ledger of its own and a folder under `root`."""
        storage, earlier = InMemoryStorage(), plan.continued_by(manifest) or ""
        if earlier:
            with self._ledger_of(earlier) as theirs:
                for name in optuna.get_all_study_names(theirs):
                    if name.startswith(f"{earlier}/"):
                        optuna.copy_study(
                            from_study_name=name, from_storage=theirs, to_storage=storage
                        )
        search_root = self._root_of(plan.awaited_by(manifest))
        study = Study(
            spec=spec,
            find_policy=partial(plan.stored_policy, manifest=manifest, folder=search_root),
            find_earlier=lambda _: (earlier, FolderStore(self._root_of(earlier) / earlier)),
        )
        return Driver(LAYOUTS[manifest.kind.name], study, storage, root, plan.key_of(manifest))

    def _has_no_result(self, key: str | None) -> bool:
        driver = self.rehearsed.get(key)
        return driver is not None and not driver.status.trials.succeeded

    def _root_of(self, key: str | None) -> Path:
        return self.rehearsed[key].root if key in self.rehearsed else self._run_folder

    @contextmanager
    def _ledger_of(self, key: str) -> Iterator[BaseStorage]:
        if key in self.rehearsed:
            yield self.rehearsed[key].storage
        elif not (path := self._run_folder / "ledger.db").exists():
            yield InMemoryStorage()
        else:  # opening the ledger itself would lock it, and may write to it
            with tempfile.TemporaryDirectory() as folder:
                _copy_database(path, Path(folder, path.name))
                with open_sqlite(Path(folder)) as storage:
                    yield storage


def _copy_database(source: Path, target: Path) -> None:
    try:
        with (
            closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as original,
            closing(sqlite3.connect(target)) as copy,
        ):
            original.backup(copy)
    except sqlite3.Error as error:
        raise CheckError(f"Could not read {source}: {error}") from error
