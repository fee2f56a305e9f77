"""The inputs of a reconciler: the study, a clock and a callback for notices."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from boss_core.api.policy import PolicySource
from boss_core.api.spec import StudySpec
from boss_core.api.status import StudyWarning
from boss_core.store import Store
from boss_operator.ledger.records import Holder
from boss_operator.reconcile.spec.policies import FoundPolicy


@dataclass(frozen=True, kw_only=True)
class Study:
    """A resource of any kind as the reconciler sees it, from a cluster or from a file."""

    spec: StudySpec
    find_policy: Callable[[PolicySource], FoundPolicy]
    find_earlier: Callable[[str], tuple[str, Store]] | None = None
    """Returns the key and the store of the BossStudy of that name."""
    generation: int = 1
    default_image: str | None = None
    gpus: int = 0
    """The GPUs of one trial."""
    holder: Holder | None = None
    warnings: Sequence[StudyWarning] = ()
    """What the caller has found wrong with it, for its status."""
    moves: Mapping[str, str] = field(default_factory=dict)
    """The new path of each file or folder that has moved since the ledger was written."""


@dataclass(frozen=True)
class Clock:
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    monotonic: Callable[[], float] = time.monotonic


@dataclass(frozen=True)
class Notice:
    """An event in a study that its status does not show."""

    reason: str
    message: str
    warning: bool = True


REAL_TIME = Clock()
Notify = Callable[[Notice], None]
