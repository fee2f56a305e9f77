"""Finds studies: in a run folder, in a cluster or at a URI."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from boss_client.backends import InCluster, InStore, Place, Retained, explaining_store_errors
from boss_client.cluster import Cluster, reach
from boss_client.errors import BadInputError
from boss_client.storage.run_folder import DEFAULT_FOLDER, NAMESPACE, study_key
from boss_core.api.kind import Kind
from boss_core.api.recipe.policy import POLICY_KEY
from boss_core.api.resources import GROUP, KINDS, resource_of
from boss_core.contract import CHECKPOINT_FOLDER, WEIGHTS_FILE
from boss_core.published import TRIAL_TABLE_KEY
from boss_core.store import FolderStore, open_store

RETAINED = "retained"
EXPORTED_CHECKPOINT = re.compile(rf"(.*/export/\d+-[0-9a-f]+)/({CHECKPOINT_FOLDER}/[^/]+)")


@dataclass(frozen=True, kw_only=True)
class Where:
    """What the user gave."""

    folder: Path | None = None
    namespace: str | None = None
    context: str | None = None
    kubeconfig: Path | None = None
    uri: str | None = None
    cluster_by_default: bool = False

    def cluster(self) -> Cluster | None:
        is_named = any((self.namespace, self.context, self.kubeconfig))
        if sum(map(bool, (self.folder, is_named, self.uri))) > 1:
            raise BadInputError(
                "Give only one of --dir, --uri and a cluster "
                "(--namespace, --context, --kubeconfig)."
            )
        if is_named or (self.cluster_by_default and not (self.folder or self.uri)):
            return reach(self.namespace, self.context, self.kubeconfig)
        return None


def locate(reference: str | None, where: Where) -> Place:
    """Find the study of a `reference`: NAME, KIND/NAME or, in a cluster, retained/ID."""
    cluster = where.cluster()
    if where.uri:
        return _at_uri(reference, where.uri)
    if not reference:
        raise BadInputError("Give the NAME of a study, or --uri.")
    if cluster and (retained := re.fullmatch(rf"{RETAINED}/(\w[\w.-]*)", reference)):
        return Retained(retained[1], cluster)
    if cluster:
        return _in_cluster(reference, cluster)
    return _in_folder(reference, where.folder or DEFAULT_FOLDER)


def studies_in(folder: Path) -> list[tuple[Kind, str]]:
    """The kind and the name of each, in the order of their names."""
    ids = sorted(path.parent.name for path in folder.glob(f"{NAMESPACE}/*/{TRIAL_TABLE_KEY}"))
    named = ((study_id.partition("_")[0], study_id) for study_id in ids)
    return [
        (kind, name)
        for name, study_id in named
        for kind in KINDS.values()
        if kind.folder_of(name) == study_id
    ]


def _at_uri(reference: str | None, uri: str) -> InStore:
    if "://" in uri and not uri.startswith("s3://"):
        raise BadInputError("--uri must be s3://BUCKET/KEY or a path.")
    if PurePosixPath(uri).name in (WEIGHTS_FILE, POLICY_KEY):  # as a status names them
        uri = uri.rstrip("/").rpartition("/")[0]
    elif export := EXPORTED_CHECKPOINT.fullmatch(uri):
        uri = export[1]
    with explaining_store_errors():
        store = open_store(uri)
    _, name = _parsed(reference or PurePosixPath(store.uri).name)
    return InStore(name, store)


def _in_folder(reference: str, folder: Path) -> InStore:
    kinds, name = _parsed(reference)
    known = studies_in(folder)
    if not (found := [kind for kind in kinds if (kind, name) in known]):
        names = ", ".join(dict.fromkeys(other for _, other in known))
        others = f"It has {names}." if known else "For a cluster, give -n NAMESPACE."
        raise BadInputError(f"{folder} has no study named {reference}. {others}")
    return InStore(name, FolderStore(folder / study_key(_only(found, name), name)))


def _in_cluster(reference: str, cluster: Cluster) -> InCluster:
    kinds, name = _parsed(reference)
    found = {kind: study for kind in kinds if (study := cluster.get(resource_of(kind), name))}
    if not found:
        place = (
            f"Namespace {cluster.namespace}" if cluster.namespace else "The context's namespace"
        )
        raise BadInputError(f"{place} has no study named {reference}.")
    kind = _only(list(found), name)
    return InCluster(name, kind, cluster.within(found[kind]["metadata"]["namespace"]))


def _parsed(reference: str) -> tuple[list[Kind], str]:
    word, _, name = reference.rpartition("/")
    word = word.lower().removesuffix(f".{GROUP}")  # as `kubectl get -o name` prints it
    kinds = [kind for kind in KINDS.values() if word in ("", kind.name.lower(), kind.plural)]
    return kinds if name else [], name


def _only(kinds: list[Kind], name: str) -> Kind:
    if len(kinds) > 1:
        choices = " or ".join(f"{kind.name.lower()}/{name}" for kind in kinds)
        raise BadInputError(f"Both kinds have that name. Ask for {choices}.")
    return kinds[0]
