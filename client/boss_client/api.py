"""The three ways to get a Study."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from boss_client import terminal
from boss_client.backends import InCluster
from boss_client.backends.locator import Where, locate
from boss_client.cluster import reach
from boss_client.errors import BadInputError
from boss_client.manifests import Manifest, manifest_from, read_manifests, refuse_shared_names
from boss_client.storage.run_folder import DEFAULT_FOLDER
from boss_client.study import Study
from boss_core.api.resources import resource_of

AnyPath = str | os.PathLike[str]
Given = AnyPath | Mapping[str, Any]


def run(
    manifest: Given | Sequence[Given],
    *,
    dir: AnyPath = DEFAULT_FOLDER,
    allow_changes: bool = False,
) -> Study:
    """Runs studies on this machine, as `boss run` does, and returns the last when all have ended.

    Raises BossError if one is blocked or suspended. Called again, it resumes, unless the
    study's code or data has changed and `allow_changes` is not set.
    """
    from boss_client.local.display import Display  # Optuna is slow to import
    from boss_client.local.running import run_studies

    manifests, folder = _read(manifest), _absolute(dir)
    with Display(terminal.stderr) as display:
        ended = run_studies(manifests, folder, display.show, allow_changes=allow_changes)
    # A search comes first, as it says why the study that waits for it is stuck.
    studies = {
        each: find(f"{each.manifest.kind.name}/{each.manifest.name}", dir=folder).wait(0)
        for each in sorted(ended, key=lambda each: each.awaits_search)
    }
    return studies[ended[-1]]


def submit(
    manifest: Given | Sequence[Given],
    *,
    namespace: str | None = None,
    context: str | None = None,
    kubeconfig: AnyPath | None = None,
) -> Study:
    """Applies studies to a cluster, and returns the last at once."""
    manifests, config = _read(manifest), _absolute(kubeconfig) if kubeconfig else None
    for each in manifests:
        if namespace and (own := each.resource.metadata.namespace) and own != namespace:
            raise BadInputError(f"metadata.namespace: {each.name} is for {own}, not {namespace}")
    for each in manifests:
        cluster = reach(namespace or each.resource.metadata.namespace, context, config)
        applied = cluster.apply(resource_of(each.kind), each.document)
    return Study(InCluster(each.name, each.kind, cluster.within(applied["metadata"]["namespace"])))


def find(
    name: str | None = None,
    *,
    dir: AnyPath | None = None,
    namespace: str | None = None,
    context: str | None = None,
    kubeconfig: AnyPath | None = None,
    uri: str | None = None,
) -> Study:
    """Looks where the `boss` command would, and by default in ./boss-runs."""
    if not (dir or namespace or context or kubeconfig or uri):
        dir = DEFAULT_FOLDER
    where = Where(
        folder=_absolute(dir) if dir else None,
        namespace=namespace,
        context=context,
        kubeconfig=_absolute(kubeconfig) if kubeconfig else None,
        uri=os.fspath(uri) if uri else None,
    )
    return Study(locate(name, where))


def _read(given: Given | Sequence[Given]) -> list[Manifest]:
    manifests = []
    for each in [given] if isinstance(given, str | os.PathLike | Mapping) else given:
        if isinstance(each, Mapping):
            manifests.append(manifest_from(each))
        else:
            manifests += read_manifests([_absolute(each)])
    if not manifests:
        raise BadInputError("Give at least one manifest.")
    refuse_shared_names(manifests)
    return manifests


def _absolute(path: AnyPath) -> Path:
    """A notebook may change its folder, and no shell has expanded ~."""
    return Path(path).expanduser().absolute()
