"""The layout of a run folder: ledger.db, and local/<study id>/ as each study's store."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boss_core.api.kind import Kind

DEFAULT_FOLDER = Path("boss-runs")
NAMESPACE = "local"


def study_key(kind: "Kind", name: str) -> str:
    return f"{NAMESPACE}/{kind.folder_of(name)}"
