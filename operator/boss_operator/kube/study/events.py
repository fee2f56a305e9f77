"""Posts a study's Events, and logs them."""

import logging
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime

from kubernetes.client import ApiException
from urllib3.exceptions import HTTPError

from boss_core.api.status import Status
from boss_operator.kube.monitoring import metrics
from boss_operator.kube_api import Api, Object
from boss_operator.reconcile.study import Notice

_log = logging.getLogger(__name__)

_MAX_MESSAGE = 1024


def of_change(previous: Status | None, status: Status) -> Iterator[Notice]:
    trouble = status.phase in ("Blocked", "Failed")
    has_new_phase = not previous or previous.phase != status.phase
    if has_new_phase or (trouble and previous and previous.reason != status.reason):
        yield Notice(status.reason, f"{status.phase}. {status.message}", warning=trouble)
    for warning in status.warnings or []:
        if not previous or warning not in (previous.warnings or []):
            yield Notice(warning.reason, warning.message)


def post(api: Api, study: Object, notice: Notice) -> None:
    """Post an Event. A failure is only logged."""
    level = logging.WARNING if notice.warning else logging.INFO
    _log.log(level, "%s", notice.message, extra={"reason": notice.reason})
    if notice.warning:
        metrics.WARNINGS.labels(notice.reason).inc()
    metadata, now = study["metadata"], datetime.now(UTC).replace(microsecond=0)
    event = {
        "metadata": {"name": f"{metadata['name']}.{secrets.token_hex(8)}"},
        "involvedObject": {
            **{key: study[key] for key in ("apiVersion", "kind")},
            **{key: metadata[key] for key in ("namespace", "name", "uid")},
        },
        "type": "Warning" if notice.warning else "Normal",
        "reason": notice.reason,
        "message": notice.message[:_MAX_MESSAGE],
        "source": {"component": "boss-operator"},
        "firstTimestamp": now,
        "lastTimestamp": now,
        "count": 1,
    }
    try:
        api.create_event(event)
    except (ApiException, HTTPError) as error:
        _log.warning("Could not post an Event: %s", error)
