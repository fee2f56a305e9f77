"""The time to live of finished studies.

The resource goes first, and its finalizer then takes the data. The other way round, a crash would
leave a resource with no ledger, which would run again.
"""

from datetime import UTC, datetime

from boss_core.api.resources import GROUP
from boss_operator.kube.retention import deletion
from boss_operator.kube.study import status_writer
from boss_operator.kube_api import Api, Object

KEEP_ANNOTATION = f"{GROUP}/keep"


def is_kept(metadata: Object) -> bool:
    return bool(metadata.get("annotations", {}).get(KEEP_ANNOTATION) == "true")


def seconds_left(resource: Object, ttl_seconds: int | None) -> float | None:
    """Return the time until the resource expires, or None if it will not."""
    status = status_writer.current_status_of(resource)
    if not ttl_seconds or is_kept(resource["metadata"]) or not (status and status.finished):
        return None
    ended_at = status.condition("Finished").last_transition_time
    assert ended_at  # the operator dates every condition
    return max(0, ttl_seconds - (datetime.now(UTC) - ended_at).total_seconds())


def advance(api: Api, resource: Object, ttl_seconds: int | None) -> bool:
    """Mark, unmark or delete the resource if that is due, and return whether it was."""
    is_due = seconds_left(resource, ttl_seconds) == 0
    if is_due != deletion.has_expired(resource):
        mark = {deletion.EXPIRED_ANNOTATION: "true" if is_due else None}
        api.patch_metadata(resource, annotations=mark)
        return True
    if is_due:
        api.delete_study(resource)
    return is_due
