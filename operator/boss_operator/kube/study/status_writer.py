"""Writes a study's status, and posts Events for what has changed."""

from datetime import UTC, datetime

from pydantic import ValidationError

from boss_core.api.resources import KINDS
from boss_core.api.status import Status
from boss_core.store import Store
from boss_operator.kube.monitoring import metrics
from boss_operator.kube.queue import Entry
from boss_operator.kube.study import events
from boss_operator.kube_api import Api, Object
from boss_operator.ledger.records import Fault
from boss_operator.methods import method_for
from boss_operator.reconcile.reconciler import status_without_ledger


def status_of(resource: Object) -> Status | None:
    try:
        return KINDS[resource["kind"]].status.model_validate(resource.get("status"))
    except ValidationError:  # there is none yet, or another version wrote it
        return None


def current_status_of(resource: Object) -> Status | None:
    """Return the status, unless it describes an earlier generation of the spec."""
    status, generation = status_of(resource), resource["metadata"]["generation"]
    return status if status and status.observed_generation == generation else None


def report(api: Api, resource: Object, status: Status) -> Status:
    """Write the status if it has changed, and return it as the resource now has it."""
    metadata, previous = resource["metadata"], status_of(resource)
    status = KINDS[resource["kind"]].with_rounded_columns(status)
    metrics.STUDIES.show(Entry(resource["kind"], metadata["namespace"], metadata["name"]), status)
    if status != previous and api.replace_status(resource, status.to_dict()):
        for notice in events.of_change(previous, status):
            events.post(api, resource, notice)
    return status


def report_blocked(api: Api, resource: Object, store: Store, fault: Fault) -> None:
    """Mark a study as blocked, without reading its ledger."""
    generation, now = resource["metadata"]["generation"], datetime.now(UTC)
    spec = KINDS[resource["kind"]].spec.model_validate(resource["spec"])
    status = status_without_ledger(
        method_for(spec), spec, store, fault, generation, status_of(resource), now
    )
    report(api, resource, status)
