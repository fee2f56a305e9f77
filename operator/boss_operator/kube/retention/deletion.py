"""Deletes a study's data, because of deletionPolicy: Delete or because it has expired.

No other study has a finalizer, so no other can strand a namespace.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from optuna.storages import BaseStorage

from boss_core.api.policy import POLICY_KEY
from boss_core.api.resources import GROUP
from boss_core.api.status import Retention
from boss_core.migrations import read_if_valid
from boss_core.published import OVERVIEW_KEY, TRIAL_TABLE_KEY, Overview
from boss_core.store import Store
from boss_operator.kube_api import Api, Object
from boss_operator.ledger import ledger
from boss_operator.ledger.layout import AnyLayout
from boss_operator.methods import method_for

FINALIZER = f"{GROUP}/delete-data"
EXPIRED_ANNOTATION = f"{GROUP}/expired"
DEADLINE = timedelta(minutes=10)


def wants_finalizer(resource: Object) -> bool:
    return deletes_everything(resource) or has_expired(resource)


def deletes_everything(resource: Object) -> bool:
    return bool(resource["spec"].get("deletionPolicy") == "Delete")


def has_expired(resource: Object) -> bool:
    return EXPIRED_ANNOTATION in resource["metadata"].get("annotations", {})


def has_finalizer(resource: Object) -> bool:
    return FINALIZER in resource["metadata"].get("finalizers", [])


def set_finalizer(api: Api, resource: Object, *, present: bool) -> None:
    others = [name for name in resource["metadata"].get("finalizers", []) if name != FINALIZER]
    api.patch_metadata(resource, finalizers=[*others, FINALIZER] if present else others)


def is_overdue(resource: Object) -> bool:
    asked = datetime.fromisoformat(resource["metadata"]["deletionTimestamp"])
    return datetime.now(UTC) > asked + DEADLINE


def delete_data(
    layout: AnyLayout,
    key: str,
    uid: str,
    storage: BaseStorage,
    store: Store,
    *,
    keeps_winner: bool = False,
) -> None:
    """Delete the study's files and ledger rows, if the resource with this UID holds it."""
    holder = ledger.holder_of(storage, key, layout)
    if holder and holder.uid == uid:
        kept = (*_winner_prefixes(layout, key, storage, store),) if keeps_winner else ()
        for name in store.keys():  # noqa: SIM118
            if not name.startswith(kept):
                store.delete(name)
        since = holder.deleted_at or datetime.now(UTC).replace(microsecond=0)
        publish(store, Retention(since=since, expired=True))
        ledger.delete(storage, key, layout)


def read_overview(store: Store) -> Overview | None:
    return read_if_valid(store, OVERVIEW_KEY, Overview)


def publish(store: Store, retention: Retention) -> None:
    """Note the retention in study.json, for those who have no access to the ledger."""
    overview = read_overview(store)
    if overview and overview.retention != retention:
        store.write(OVERVIEW_KEY, overview.replace(retention=retention).to_bytes())


def _winner_prefixes(
    layout: AnyLayout, key: str, storage: BaseStorage, store: Store
) -> Iterator[str]:
    """Yield the prefixes of the keys that `boss pull` and `boss trials` need."""
    yield from (OVERVIEW_KEY, TRIAL_TABLE_KEY, POLICY_KEY)
    # A ledger that has been restored may not know of the latest export.
    if (overview := read_overview(store)) and overview.export:
        yield f"{overview.export.key}/"
    rows = ledger.Ledger(storage, key, layout)
    assert rows.record
    yield from rows.record.published
    if rows.export and rows.export.succeeded:
        yield f"{rows.export.attempt.key}/"
    if not (overview and overview.export):  # the best so far stands in for it
        spec = rows.record.spec.resolved
        pool = method_for(spec).checkpoints(spec, rows.trials)
        yield from (best.key for best in pool[:1])
