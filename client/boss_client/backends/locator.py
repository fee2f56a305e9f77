"""Finds and lists studies: in a run folder, in a cluster or at a URI."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from boss_client.backends import (
    Backend,
    ResourceBackend,
    RetainedBackend,
    StoreBackend,
    open_cluster_store,
)
from boss_client.cluster import Cluster, connect
from boss_client.errors import BadInputError
from boss_client.storage.published import explaining_store_errors, read_overview, resource_status
from boss_client.storage.run_folder import DEFAULT_FOLDER, NAMESPACE, study_key
from boss_client.terminal import Notify
from boss_core.api.kind import Kind
from boss_core.api.policy import POLICY_KEY
from boss_core.api.resources import GROUP, KINDS, resource_of
from boss_core.api.status import Status
from boss_core.contract import WEIGHTS_FILE
from boss_core.published import EXPORTED_CHECKPOINT, OVERVIEW_KEY, TRIAL_TABLE_KEY
from boss_core.store import FolderStore, Store, open_store

_RETAINED = "retained"
_READERS = 8  # the store may lie behind a slow port-forward


@dataclass(frozen=True)
class ListedStudy:
    name: str
    kind: str
    status: Status

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"status": self.status.to_dict()}


@dataclass(frozen=True)
class RetainedStudy(ListedStudy):
    files: int
    bytes: int


@dataclass(frozen=True, kw_only=True)
class Locator:
    """Where the user has asked to look for studies."""

    folder: Path | None = None
    namespace: str | None = None
    context: str | None = None
    kubeconfig: Path | None = None
    uri: str | None = None
    cluster_by_default: bool = False

    def find(self, reference: str | None) -> Backend:
        """Find a study by NAME, KIND/NAME, its folder or, in a cluster, retained/ID."""
        cluster = self._cluster()
        if self.uri:
            return _at_uri(reference, self.uri)
        if not reference:
            raise BadInputError("Give the NAME of a study, or --uri.")
        if _is_a_folder(reference):
            return _at_uri(None, reference)
        if cluster and (retained := re.fullmatch(rf"{_RETAINED}/(\w[\w.-]*)", reference)):
            return RetainedBackend(retained[1], cluster)
        if cluster:
            return _in_cluster(reference, cluster)
        return _in_folder(reference, self.folder or DEFAULT_FOLDER)

    def studies(self) -> list[ListedStudy]:
        """List the studies of every kind, by name."""
        if cluster := self._cluster():
            listed = (
                ListedStudy(resource["metadata"]["name"], kind.name, resource_status(resource))
                for kind in KINDS.values()
                for resource in cluster.get_all(resource_of(kind))
            )
            return sorted(listed, key=lambda study: study.name)
        if self.uri:
            with _at_uri(None, self.uri).open(print) as study:
                status, overview = study.status(), read_overview(study.store)
            return [ListedStudy(study.name, overview.kind if overview else "", status)]
        folder = self.folder or DEFAULT_FOLDER
        if self.folder and not folder.is_dir():
            raise BadInputError(f"{folder} is not a folder.")
        return [
            ListedStudy(name, kind.name, _status(FolderStore(folder / study_key(kind, name))))
            for kind, name in _studies_in(folder)
        ]

    def retained_studies(self, notify: Notify) -> list[RetainedStudy]:
        """List the studies in a namespace's folder of the store that have no resource."""
        if not (cluster := self._cluster()):
            raise BadInputError("Only a cluster has retained studies. Give -n NAMESPACE.")
        in_use = {study.status.uri for study in self.studies()}
        with open_cluster_store(cluster, notify) as folder, ThreadPoolExecutor(_READERS) as pool:
            names = [name for name in folder.folders() if folder.uri_of(name) not in in_use]
            found = pool.map(lambda name: _retained(name, folder.within(name)), names)
            return [study for study in found if study]

    def _cluster(self) -> Cluster | None:
        is_named = any((self.namespace, self.context, self.kubeconfig))
        if sum(map(bool, (self.folder, is_named, self.uri))) > 1:
            raise BadInputError(
                "Give only one of --dir, --uri and a cluster "
                "(--namespace, --context, --kubeconfig)."
            )
        if is_named or (self.cluster_by_default and not (self.folder or self.uri)):
            return connect(self.namespace, self.context, self.kubeconfig)
        return None


def _is_a_folder(reference: str) -> bool:
    """Whether it is a URI or a path. KIND/NAME has one slash, and starts with a letter."""
    return reference.startswith(("./", "../", "/")) or reference.count("/") > 1


def _at_uri(reference: str | None, uri: str) -> StoreBackend:
    if "://" in uri and not uri.startswith("s3://"):
        raise BadInputError("--uri must be s3://BUCKET/KEY or a path.")
    if PurePosixPath(uri).name in (WEIGHTS_FILE, POLICY_KEY):  # as a status names them
        uri = uri.rstrip("/").rpartition("/")[0]
    elif export := EXPORTED_CHECKPOINT.fullmatch(uri):
        uri = export[1]
    with explaining_store_errors():
        store = open_store(uri)
    _, name = _parse(reference or PurePosixPath(store.uri).name)
    return StoreBackend(name, store)


def _in_folder(reference: str, folder: Path) -> StoreBackend:
    kinds, name = _parse(reference)
    known = _studies_in(folder)
    if not (found := [kind for kind in kinds if (kind, name) in known]):
        names = ", ".join(dict.fromkeys(other for _, other in known))
        others = f"It has {names}." if known else "For a cluster, give -n NAMESPACE."
        raise BadInputError(f"{folder} has no study named {reference}. {others}")
    return StoreBackend(name, FolderStore(folder / study_key(_only(found, name), name)))


def _in_cluster(reference: str, cluster: Cluster) -> ResourceBackend:
    kinds, name = _parse(reference)
    found = {kind: study for kind in kinds if (study := cluster.get(resource_of(kind), name))}
    if not found:
        place = (
            f"Namespace {cluster.namespace}" if cluster.namespace else "The context's namespace"
        )
        raise BadInputError(f"{place} has no study named {reference}.")
    kind = _only(list(found), name)
    return ResourceBackend(name, kind, cluster.within(found[kind]["metadata"]["namespace"]))


def _parse(reference: str) -> tuple[list[Kind], str]:
    """Return the kinds that a reference may mean, and its name."""
    word, _, name = reference.rpartition("/")
    word = word.lower().removesuffix(f".{GROUP}")  # as `kubectl get -o name` prints it
    kinds = [kind for kind in KINDS.values() if word in ("", kind.name.lower(), kind.plural)]
    return kinds if name else [], name


def _only(kinds: list[Kind], name: str) -> Kind:
    if len(kinds) > 1:
        choices = " or ".join(f"{kind.name.lower()}/{name}" for kind in kinds)
        raise BadInputError(f"Both kinds have that name. Ask for {choices}.")
    return kinds[0]


def _studies_in(folder: Path) -> list[tuple[Kind, str]]:
    """Return the kind and the name of each study in a run folder."""
    ids = sorted(path.parent.name for path in folder.glob(f"{NAMESPACE}/*/{TRIAL_TABLE_KEY}"))
    return [(kind, each.partition("_")[0]) for each in ids if (kind := _kind_of(each))]


def _kind_of(study_id: str) -> Kind | None:
    name = study_id.partition("_")[0]
    return next((kind for kind in KINDS.values() if kind.folder_of(name) == study_id), None)


def _retained(study_id: str, store: Store) -> RetainedStudy | None:
    if not store.has(OVERVIEW_KEY):  # a team may keep other things in its folder
        return None
    name, kind = f"{_RETAINED}/{study_id}", _kind_of(study_id)
    sizes = [file.size for file in store.entries().values()]
    return RetainedStudy(name, kind.name if kind else "", _status(store), len(sizes), sum(sizes))


def _status(store: Store) -> Status:
    """Return a study's status or else Unreadable, so that a damaged study hides no other."""
    try:
        return StoreBackend("", store).status()
    except BadInputError as error:
        return Status.of("Unreadable", "Unreadable", str(error))
