"""What `boss check` and the built-in trainer exchange. It is not part of the trial contract."""

from boss_core.documents import Document

REHEARSAL_VARIABLE = "BOSS_REHEARSAL"  # if set, a trial times a few steps and does not train
PACE_FILE = "pace.json"


class Pace(Document):
    """What a rehearsal has measured of a trial. Times are in seconds."""

    epoch: float
    """One epoch, with its scoring."""
    scoring: float
    warm_up: float
    """What the first epoch takes on top."""
    measuring: float
    """What it took to find these times, which a real trial does not spend."""
    remaining_audit: float
    """What the rest of the data's audit would take. 0 if it has finished."""
    snapshot_bytes: int
    items: int
    classes: int | None = None
    input_shape: list[int] | None = None
