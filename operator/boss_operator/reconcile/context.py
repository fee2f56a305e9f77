"""What the steps of one reconcile pass share."""

from dataclasses import dataclass, field

from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import Fault, Trial
from boss_operator.reconcile.limits import Limit
from boss_operator.reconcile.method import AnyMethod, State
from boss_operator.runners import Observation


@dataclass(kw_only=True)
class Context:
    method: AnyMethod
    state: State[StudySpec, Trial]
    """Its trials are the ledger's own list, so they show every write of the pass."""
    revision: str
    """A digest of the settings that can fix a fault."""
    gpus: int
    """The GPUs of one trial."""
    seen: dict[str, Observation]
    """The runner's attempts, by key."""
    verifying: set[str] = field(default_factory=set)
    """The stopped attempts whose partial results are still being hashed."""
    blocker: Fault | None = None
    limit: Limit | None = None

    @property
    def spec(self) -> StudySpec:
        return self.state.spec

    @property
    def has_failed(self) -> bool:
        return self.limit is not None and self.limit.fails

    @property
    def is_exhausted(self) -> bool:
        """Whether no new point is to be suggested."""
        return self.method.is_exhausted(self.state)

    @property
    def expects_more(self) -> bool:
        """Whether more trials are about to start."""
        return not (self.blocker or self.spec.suspend) and self.method.expects_more(self.state)

    @property
    def is_busy(self) -> bool:
        """Whether another pass is to come, for which costly housekeeping may wait."""
        return bool(self.seen or self.verifying) or self.expects_more
