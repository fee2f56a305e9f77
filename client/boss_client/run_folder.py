"""The layout of a run folder: ledger.db, and local/<study id>/ as each study's store."""

from pathlib import Path

from boss_core.api.kind import Kind
from boss_core.api.resources import KINDS
from boss_core.published import TRIAL_TABLE_KEY

DEFAULT_FOLDER = Path("boss-runs")
NAMESPACE = "local"


def study_key(kind: Kind, name: str) -> str:
    return f"{NAMESPACE}/{kind.folder_of(name)}"


def studies_in(folder: Path) -> list[tuple[Kind, str]]:
    """The kind and the name of each, in the order of their names."""
    ids = sorted(path.parent.name for path in folder.glob(f"{NAMESPACE}/*/{TRIAL_TABLE_KEY}"))
    named = ((study_id.partition("_")[0], study_id) for study_id in ids)
    return [
        (kind, name)
        for name, study_id in named
        for kind in KINDS.values()
        if kind.folder_of(name) == study_id
    ]
