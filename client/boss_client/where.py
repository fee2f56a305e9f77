"""Finds the store of a study: in a run folder, in a cluster or at a URI."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from botocore.exceptions import BotoCoreError
from pydantic import ValidationError

from boss_client.cluster.kubectl import Kubectl
from boss_client.errors import BadInputError
from boss_client.run_folder import DEFAULT_FOLDER, NAMESPACE, study_key
from boss_core.api.kind import Kind
from boss_core.api.recipe.policy import POLICY_KEY
from boss_core.api.resources import GROUP, KINDS
from boss_core.contract import CHECKPOINT_FOLDER, WEIGHTS_FILE
from boss_core.documents import problems
from boss_core.published import TRIAL_TABLE_KEY
from boss_core.store import (
    FolderStore,
    MissingError,
    Store,
    StoreError,
    TooLargeError,
    open_store,
)

EXPORTED_CHECKPOINT = re.compile(rf"(.*/export/\d+-[0-9a-f]+)/({CHECKPOINT_FOLDER}/[^/]+)")
_S3_ADVICE = (
    "Only a cluster's bundled store, found by NAME, needs no AWS settings. Otherwise check your "
    "credentials, AWS_ENDPOINT_URL_S3 and AWS_CA_BUNDLE."
)


@dataclass(frozen=True)
class FoundStudy:
    name: str
    store: Store
    resource: dict[str, Any] | None = None
    """In a cluster. Unlike the store, its status is out of the trials' reach."""


@dataclass(frozen=True)
class Where:
    """What the user gave."""

    folder: Path | None
    kubectl: Kubectl
    uri: str | None
    cluster_by_default: bool


@contextmanager
def open_study(
    reference: str | None, where: Where, notify: Callable[[str], None]
) -> Iterator[FoundStudy]:
    """`reference` is NAME or KIND/NAME. The store can be read until the block ends."""
    in_cluster = where.kubectl != Kubectl()
    if sum(map(bool, (where.folder, in_cluster, where.uri))) > 1:
        raise BadInputError(
            "Give only one of --dir, --uri and a cluster (--namespace, --context, --kubeconfig)."
        )
    with _explaining_store_errors():
        if where.uri:
            yield _at_uri(reference, where.uri)
        elif not reference:
            raise BadInputError("Give the NAME of a study, or --uri.")
        elif in_cluster or (where.cluster_by_default and not where.folder):
            with _in_cluster(reference, where.kubectl, notify) as study:
                yield study
        else:
            yield _in_folder(reference, where.folder or DEFAULT_FOLDER)


def _at_uri(reference: str | None, uri: str) -> FoundStudy:
    if "://" in uri and not uri.startswith("s3://"):
        raise BadInputError("--uri must be s3://BUCKET/KEY or a path.")
    if PurePosixPath(uri).name in (WEIGHTS_FILE, POLICY_KEY):  # as a status names them
        uri = uri.rstrip("/").rpartition("/")[0]
    elif export := EXPORTED_CHECKPOINT.fullmatch(uri):
        uri = export[1]
    store = open_store(uri)
    _, name = _parsed(reference or PurePosixPath(store.uri).name)
    return FoundStudy(name, store)


def _in_folder(reference: str, folder: Path) -> FoundStudy:
    kinds, name = _parsed(reference)
    known = sorted(path.parent.name for path in folder.glob(f"{NAMESPACE}/*/{TRIAL_TABLE_KEY}"))
    if not (found := [kind for kind in kinds if kind.folder_of(name) in known]):
        names = ", ".join(dict.fromkeys(study_id.partition("_")[0] for study_id in known))
        others = f"It has {names}." if known else "For a cluster, give -n NAMESPACE."
        raise BadInputError(f"{folder} has no study named {reference}. {others}")
    return FoundStudy(name, FolderStore(folder / study_key(_only(found, name), name)))


@contextmanager
def _in_cluster(
    reference: str, kubectl: Kubectl, notify: Callable[[str], None]
) -> Iterator[FoundStudy]:
    from boss_client.cluster.store import open_cluster_store  # boto3 is slow to import

    kinds, name = _parsed(reference)
    found = {k: study for k in kinds if (study := kubectl.get(f"{k.plural}.{GROUP}/{name}"))}
    if not found:
        place = (
            f"Namespace {kubectl.namespace}" if kubectl.namespace else "The context's namespace"
        )
        raise BadInputError(f"{place} has no study named {reference}.")
    study = found[_only(list(found), name)]
    namespace = study["metadata"]["namespace"]
    if "status" not in study:
        raise BadInputError(f"No operator has taken up {name}. Does one watch {namespace}?")
    with open_cluster_store(study["status"]["uri"], kubectl.within(namespace), notify) as store:
        yield FoundStudy(name, store, study)


def _parsed(reference: str) -> tuple[list[Kind], str]:
    word, _, name = reference.rpartition("/")
    word = word.lower().removesuffix(f".{GROUP}")  # as `kubectl get -o name` prints it
    return [kind for kind in KINDS.values() if word in ("", kind.name.lower(), kind.plural)], name


def _only(kinds: list[Kind], name: str) -> Kind:
    if len(kinds) > 1:
        choices = " or ".join(f"{kind.name.lower()}/{name}" for kind in kinds)
        raise BadInputError(f"Both kinds have that name. Ask for {choices}.")
    return kinds[0]


@contextmanager
def _explaining_store_errors() -> Iterator[None]:
    try:
        yield
    except (MissingError, TooLargeError, StoreError, BotoCoreError) as error:
        unreachable = isinstance(error, StoreError) and str(error).startswith("s3://")
        advice = f"\n{_S3_ADVICE}" if unreachable else ""
        raise BadInputError(f"Could not read the study: {error}{advice}") from error
    except ValidationError as error:
        raise BadInputError(
            f"Could not read the study: its {error.title} is damaged, or is for a newer boss. "
            f"{problems(error)[0]}"
        ) from error
