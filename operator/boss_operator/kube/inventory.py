"""Prints the studies of all namespaces that have no resource. Run it in the operator's pod."""

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from kubernetes.client import ApiClient
from optuna.storages import BaseStorage

from boss_core.published import OVERVIEW_KEY, expiry_of
from boss_core.redaction import DATABASE_VARIABLE
from boss_core.store import open_store
from boss_operator import kube_api
from boss_operator.kube.retention import deletion
from boss_operator.kube.retention.retained import Resources
from boss_operator.ledger import ledger
from boss_operator.ledger.database import read_postgres
from boss_operator.settings import Settings

_HEADINGS = ("namespace", "id", "ledger-rows", "files", "bytes", "expires")


def inventory(
    connection: ApiClient, settings: Settings, storage: BaseStorage
) -> Iterator[tuple[object, ...]]:
    """Yield a row for each study that is in the ledger or the store, and has no resource."""
    root, rows = open_store(settings.store.uri), Counter[str]()
    for name in ledger.optuna_names(storage):
        rows[name.rpartition("/")[0]] += storage.get_n_trials(storage.get_study_id_from_name(name))
    in_store = {f"{top}/{name}" for top in root.folders() for name in root.within(top).folders()}
    resources_of = cache(partial(Resources.if_watched, connection, settings))
    for key in sorted(in_store | {key for key in rows if key.count("/") == 1}):
        (namespace, study_id), store = key.split("/"), root.within(key)
        if key not in rows and not store.has(OVERVIEW_KEY):
            continue  # the bucket may hold other things
        if (resources := resources_of(namespace)) and study_id in resources.ids:
            continue
        files, overview = store.entries().values(), deletion.read_overview(store)
        expires = expiry_of(overview.retention if overview else None) if resources else "unwatched"
        yield namespace, study_id, rows[key], len(files), sum(f.size for f in files), expires


def main() -> None:
    settings = Settings.model_validate_json(os.environ["BOSS_SETTINGS"])
    storage = read_postgres(os.environ[DATABASE_VARIABLE])
    rows = [
        [*map(str, row)] for row in (_HEADINGS, *inventory(kube_api.connect(), settings, storage))
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


if __name__ == "__main__":
    main()
