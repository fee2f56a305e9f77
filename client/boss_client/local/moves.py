"""Tells a project that has been moved or copied from a manifest that now names other files.

The ledger holds absolute paths. If they were compared with the manifest's alone, a move would
count as an edit. If they were not compared, a study could mix the scores of two data sets.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from boss_core.api.spec import StudySpec
from boss_core.contract.earlier_study import EARLIER_STUDY_KEY, EarlierStudy
from boss_core.migrations import read_if_valid
from boss_core.store import Store

_MAX_BYTES = 2**26  # it lists every class


def find_moves(stored: StudySpec, spec: StudySpec, home: Path, study: Path) -> dict[str, str]:
    """Return the new path for each old one. `home` is the manifest's folder."""
    before, now = _paths_in(stored), _paths_in(spec)
    return {
        old: now[field]
        for field, old in before.items()
        if field in now and _has_moved(Path(old), Path(now[field]), home, study)
    }


def follow_earlier_study(store: Store, uri: str) -> None:
    """Record where the study that this one continues is now, for its preparation."""
    earlier = read_if_valid(store, EARLIER_STUDY_KEY, EarlierStudy, _MAX_BYTES)
    if earlier and earlier.uri != uri:
        store.write(EARLIER_STUDY_KEY, earlier.replace(uri=uri).to_bytes())


def _paths_in(spec: StudySpec) -> dict[str, str]:
    """Return the spec's paths by field. Only `with_locations` knows which fields they are."""
    marked = spec.with_locations(lambda uri: uri if "://" in uri else f"{uri}/")
    return dict(_differing(spec.to_dict(), marked.to_dict()))


def _differing(one: object, other: object, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(one, dict) and isinstance(other, dict):
        for key in one:
            yield from _differing(one[key], other[key], f"{field}.{key}")
    elif isinstance(one, str) and one != other:
        yield field, one


def _has_moved(old: Path, new: Path, home: Path, study: Path) -> bool:
    project = Path(os.path.commonpath([new, home]))
    within = new.relative_to(project).parts
    above = len(old.parts) - len(within)
    if old == new or above < 1 or old.parts[above:] != within:
        return False
    # Unlike pathlib, os.path raises no error where it may not look.
    if not os.path.exists(old) or os.path.realpath(old) == str(new):  # noqa: PTH110
        return True
    # The old files are still there. This is a copy if the study was copied along with them.
    original = os.path.realpath(Path(*old.parts[:above], os.path.relpath(study, project)))
    return original != str(study) and os.path.isdir(original)  # noqa: PTH112
