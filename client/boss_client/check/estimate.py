"""What `boss check` reports. With `-o json` it prints a `Forecast`."""

from boss_core.api.status import StudyWarning
from boss_core.documents import Document


class Estimate(Document):
    """Of one study, if it had this machine to itself. What could not be measured is left out."""

    name: str
    kind: str
    device: str | None = None
    parallel: int
    trials: int | None = None
    seconds: float | None = None
    longest_trial_seconds: float | None = None
    disk_bytes: int | None = None
    """What it leaves in the run folder."""
    peak_disk_bytes: int | None = None
    facts: list[str]
    """What has been seen to work."""
    notes: list[str]
    warnings: list[StudyWarning]


class Forecast(Document):
    """Of one `boss run` of all the studies."""

    studies: list[Estimate]
    seconds: float | None = None
    disk_bytes: int | None = None
    peak_disk_bytes: int | None = None
