"""Turns events into entries on the work queue. kopf keeps the watches alive and writes nothing."""

import itertools
from collections.abc import Callable
from typing import Any

import kopf

from boss_core.api.resources import GROUP, KINDS, VERSION
from boss_operator.kube.queue import Entry, WorkQueue
from boss_operator.kube_api import Object
from boss_operator.runners.jobs.job_builder import KIND_LABEL, STUDY_LABEL
from boss_operator.settings import Settings

_CHILDREN = [("batch", "v1", "jobs"), ("", "v1", "pods")]


def watch(queue: WorkQueue, settings: Settings, on_deletion: Callable[[Object], None]) -> None:
    """Watch studies, Jobs and pods until the process is asked to stop."""
    registry = kopf.OperatorRegistry()
    options = kopf.OperatorSettings()
    options.scanning.disabled = True  # it needs cluster-wide RBAC
    options.posting.enabled = False
    options.watching.server_timeout = 300
    options.watching.client_timeout = 330
    options.watching.connect_timeout = 10
    # For ever: one namespace that has been deleted must not end the watches of the others.
    options.networking.error_backoffs = itertools.repeat(5)

    @kopf.on.login(registry=registry)
    def log_in(**arguments: Any) -> kopf.ConnectionInfo | None:
        return kopf.login_via_client(**arguments)

    async def on_study(
        event: kopf.RawEvent, resource: kopf.Resource, meta: kopf.Meta, **_: Any
    ) -> None:
        if event["type"] == "DELETED":
            on_deletion({"kind": resource.kind, **event["object"]})
        queue.add(Entry(resource.kind or "", meta["namespace"], meta["name"]))

    async def on_child(labels: kopf.Labels, meta: kopf.Meta, **_: Any) -> None:
        if labels.get(KIND_LABEL) in KINDS:
            queue.add(Entry(labels[KIND_LABEL], meta["namespace"], labels[STUDY_LABEL]))

    for kind in KINDS.values():
        kopf.on.event(GROUP, VERSION, kind.plural, registry=registry)(on_study)
    for child in _CHILDREN:
        options.watching.label_selectors[child] = STUDY_LABEL
        kopf.on.event(*child, labels={STUDY_LABEL: kopf.PRESENT}, registry=registry)(on_child)

    kopf.run(
        registry=registry,
        settings=options,
        standalone=True,  # the lock on the ledger keeps other operators out
        namespaces=settings.namespaces,
        clusterwide=not settings.namespaces,
    )
