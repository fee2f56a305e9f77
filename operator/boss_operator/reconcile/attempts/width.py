"""Decides how many nodes an attempt has.

Nodes beyond trials.nodes only save time. So a trial neither waits for them nor fails by them:
it goes on with fewer.
"""

from datetime import datetime, timedelta

from boss_core.api import reasons
from boss_core.api.spec import StudySpec
from boss_operator.ledger.records import Attempt, Fault, Trial, Work
from boss_operator.runners import Observation

TIME_TO_GET_SPARE_NODES = timedelta(seconds=90)  # idle workers have first to give theirs up
SECONDS_TO_START = 180  # for the pods, and again for the data and all that slows a first epoch
_GROUP_FAILED = "GroupFailed"


def of_next_attempt(work: Work, spec: StudySpec) -> int:
    """Return the work's number of nodes. Only training is spread over several."""
    if not isinstance(work, Trial) or work.assignment.is_baseline:
        return 1
    most = work.max_nodes or 1
    for attempt in work.attempts:
        if attempt.fault and attempt.fault.reason == reasons.GROUP_INCOMPLETE:
            most = min(most, (attempt.nodes or 1) // 2)
        elif attempt.fault and attempt.fault.reason == _GROUP_FAILED:
            most = 1
    return max(spec.nodes, most)


def has_spare_nodes(attempt: Attempt, spec: StudySpec) -> bool:
    return (attempt.nodes or 1) > spec.nodes


def why_not_to_wait(attempt: Attempt, seen: Observation | None, now: datetime) -> Fault | None:
    """Return a fault if an attempt with spare nodes, which has not started, is to have fewer."""
    obstacle, waited = seen.fault if seen else None, now - attempt.started_at
    if seen and not obstacle:  # its pods hold their GPUs, and may wait for an image or a volume
        message = f"Its {attempt.nodes} pods are slow to start, and it goes on with fewer."
        is_late = waited.total_seconds() >= SECONDS_TO_START
        return Fault.infrastructure(_GROUP_FAILED, message) if is_late else None
    is_hopeless = obstacle is not None and obstacle.cause == "Configuration"
    if not is_hopeless and waited < TIME_TO_GET_SPARE_NODES:
        return None
    return no_room(attempt, obstacle)


def why_too_slow(work: Work, epoch: int, now: datetime) -> Fault | None:
    """Return a fault if an attempt with spare nodes, which has ended that epoch, gains nothing."""
    since, most = work.attempt.running_since, isinstance(work, Trial) and work.max_epoch_seconds
    if not (since and most):
        return None
    own = max(0, epoch - max(attempt.epoch or 0 for attempt in work.attempts))
    if (now - since).total_seconds() < SECONDS_TO_START + (own + 1) * most:
        return None
    message = f"It is too slow on {work.attempt.nodes} nodes, and goes on with fewer."
    return Fault.infrastructure(_GROUP_FAILED, message)


def no_room(attempt: Attempt, obstacle: Fault | None) -> Fault:
    message = f"It did not get {attempt.nodes} nodes, and goes on with fewer."
    return Fault.infrastructure(
        reasons.GROUP_INCOMPLETE, f"{message} {obstacle.message}" if obstacle else message
    )


def excused(attempt: Attempt, fault: Fault) -> Fault:
    """Return the fault to record for an attempt with spare nodes, which may have caused it."""
    never_met = fault.reason == reasons.INTERRUPTED and not attempt.epoch
    if fault.cause == "Infrastructure" and not (never_met or fault.reason == reasons.PEER_LOST):
        return fault
    message = f"It failed on {attempt.nodes} nodes, and goes on with fewer. {fault.message}"
    return Fault.infrastructure(_GROUP_FAILED, message)
