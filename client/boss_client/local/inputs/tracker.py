"""Notices that the code or the data of a study has changed since its trials started."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from boss_client.local.inputs.fingerprints import Fingerprint, Stamp, Stamps, fingerprint, listing
from boss_client.local.inputs.references import CODE_SUFFIXES, referenced_by
from boss_client.storage.report_stamp import is_report
from boss_client.storage.run_lock import LOCK_KEY
from boss_core.api.spec import StudySpec
from boss_core.documents import digest_of_file
from boss_core.store import FolderStore, MissingError, StoreError
from boss_trial.export_copy import exported_by
from boss_trial.launcher.script.working_folder import MOST_BYTES, MOST_ENTRIES

INPUTS_KEY = "inputs.json"

_MAX_BYTES = 2**30
_NO_INPUTS = (".md", ".log", ".out", ".pyc", ".ipynb", "~", "thumbs.db", "desktop.ini")
_NO_IMAGES = (
    *(".csv", ".tsv", ".txt", ".json", ".jsonl", ".xls", ".xlsx", ".xml", ".yaml", ".yml"),
    *(".doc", ".docx", ".html", ".pdf", ".py", ".sh", ".ckpt", ".onnx", ".pt", ".pth"),
)
# The launcher's limits also count folders and the rest of the project, so half is safely within.
_MOST_COPIED_FILES, _MOST_COPIED_BYTES = MOST_ENTRIES // 2, MOST_BYTES // 2
_LISTING_SHARE = 0.05  # of the time, at most


class Change(NamedTuple):
    input: str
    file: str
    """Its path within the input, or empty if the input is itself a file."""
    how: str


class Inputs:
    """The fingerprints of a study's inputs, in inputs.json. Each is named by its path or field."""

    def __init__(self, spec: StudySpec, manifest: Path, store: FolderStore) -> None:
        self._manifest, self._store = manifest, store
        self._spec = spec
        self._program = spec.program
        self._home = manifest.resolve().parent
        self._data = self._program.references.data
        self._prepared = set(self._data if self._program.preparation else ())
        self._known: dict[str, Fingerprint] = {}
        self._written: set[tuple[str, str]] = set()
        self._list_at = 0.0
        self.is_recorded = False
        with suppress(MissingError, ValueError, LookupError, TypeError, AttributeError):
            self._load()

    def is_prepared(self, name: str) -> bool:
        """Whether trials read the study's own copy of this input."""
        return name in self._prepared

    def record(self, *, keep_prepared: bool = False) -> None:
        """Record the current inputs as the study's."""
        kept = {n: f for n, f in self._known.items() if keep_prepared and self.is_prepared(n)}
        named = referenced_by(self._spec, self._home) if self._program.has_user_code else set()
        self._known = {
            name: kept.get(name) or fingerprint(self._location(name), self._listing(name))
            for name in [*self._data, *sorted(map(str, named))]
        }
        self.is_recorded = True
        self.save()

    def changes(self, names: Iterable[str] | None = None) -> list[Change]:
        found = []
        for name in self._known if names is None else names:
            # Data that is gone altogether has not been replaced, and gives no other answer.
            if (now := self._listing(name)) or _is_code(name):
                differences = self._known[name].differences(self._location(name), now)
                found += [Change(name, file, how) for file, how in sorted(differences.items())]
        found = [change for change in found if change[:2] not in self._written]
        exported = set().union(*exported_by(self._store).values()) if found else set()
        return [change for change in found if not self._is_exempt(change, exported)]

    def changes_during_run(self, *, thorough: bool = False) -> tuple[list[Change], list[Change]]:
        """Return the user's changes during a run, and those that are attributed to its trials."""
        started = time.monotonic()
        lists_all = thorough or started >= self._list_at
        live = [n for n in self._known if not self.is_prepared(n)]
        changes = self.changes(n for n in live if lists_all or "" in self._known[n].files)
        if lists_all:
            self._list_at = started + (time.monotonic() - started) / _LISTING_SHARE
        if written := [change for change in changes if self._can_be_written(change)]:
            self._written |= {change[:2] for change in written}
            self.save()
        return [change for change in changes if change not in written], written

    def save(self, *, is_running: bool = True) -> None:
        inputs = {n: [each.location, each.files] for n, each in self._known.items()}
        record = {"version": 1, "inputs": inputs, "written": sorted(self._written)}
        self._store.write(INPUTS_KEY, json.dumps(record | {"isRunning": is_running}).encode())

    def describe(self, changes: Sequence[Change]) -> str:
        by_kind = defaultdict(list)
        for name, file, how in changes:
            shown = Path(self._data[name]).name if name in self._data else name
            by_kind[how].append(str(Path(shown, file)))
        return "; ".join(
            f"{how}: {', '.join(names[:3])}" + f" and {len(names) - 3:,} more" * (len(names) > 3)
            for how, names in by_kind.items()
        )

    def _load(self) -> None:
        record = json.loads(self._store.read(INPUTS_KEY, limit=_MAX_BYTES))
        self._known = {
            name: Fingerprint(location, {file: Stamp(*stamp) for file, stamp in files.items()})
            for name, (location, files) in record["inputs"].items()
        }
        self._written = {(name, file) for name, file in record["written"]}
        self.is_recorded = True
        if record["isRunning"] and (alive := self._store.entry(LOCK_KEY)):
            # The run was killed before it could note what its last trials wrote.
            until = int(alive.revision) / 1e9 + 1
            for change in filter(self._can_be_written, self.changes()):
                with suppress(OSError):
                    if self._path_of(change).stat().st_mtime <= until:
                        self._written.add(change[:2])

    def _location(self, name: str) -> str:
        return self._data.get(name) or os.path.normpath(self._home / name)

    def _path_of(self, change: Change) -> Path:
        return Path(self._location(change.input), change.file)

    def _listing(self, name: str) -> Stamps:
        ignored = _NO_INPUTS + _NO_IMAGES if self.is_prepared(name) else _NO_INPUTS
        try:
            return listing(self._location(name), lambda file: not file.lower().endswith(ignored))
        except StoreError:  # whoever reads it will say so
            return {}

    def _is_exempt(self, change: Change, exported: set[str]) -> bool:
        """Whether it is a file that `boss` wrote, or the manifest, which has rules of its own."""
        path = self._path_of(change)
        with suppress(OSError):
            if path.samefile(self._manifest) or is_report(path):
                return True
            return bool(exported) and digest_of_file(path) in exported
        return False

    def _can_be_written(self, change: Change) -> bool:
        """Whether a trial may have made the change. A script has its own copy of small folders."""
        if _is_code(change.file or change.input) or self.is_prepared(change.input):
            return False
        files, path = self._known[change.input].files, self._path_of(change)
        return (
            not self._program.runs_in_a_copy
            or change.input.startswith(".")
            or any(Path(name).is_absolute() and path.is_relative_to(name) for name in self._known)
            or not path.resolve().is_relative_to(self._home)
            or len(files) > _MOST_COPIED_FILES
            or sum(stamp.size for stamp in files.values()) > _MOST_COPIED_BYTES
        )


def _is_code(name: str) -> bool:
    return Path(name).suffix.lower() in CODE_SUFFIXES
