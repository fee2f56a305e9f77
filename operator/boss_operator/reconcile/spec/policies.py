"""Finds the policy that a study names by an AugSearch or by a URI."""

from dataclasses import dataclass

from pydantic import ValidationError

from boss_core.api import reasons
from boss_core.api.augsearch import AUG_SEARCH, AugSearchStatus
from boss_core.api.policy import Policy, SubPolicies
from boss_core.api.status import PolicyFile
from boss_core.contract import MAX_DOCUMENT_BYTES
from boss_core.contract.earlier_study import Predecessor
from boss_core.documents import digest_of, problems
from boss_core.migrations import read_if_valid
from boss_core.published import OVERVIEW_KEY, Overview
from boss_core.store import (
    MissingError,
    StoreError,
    StoreRefusedError,
    TooLargeError,
    open_store,
    stays_inside,
)
from boss_operator.reconcile.attempts.failures import CannotStartError


@dataclass(frozen=True)
class FoundPolicy:
    file: PolicyFile
    sub_policies: SubPolicies


class NoPolicyError(CannotStartError):
    reason = reasons.POLICY_UNAVAILABLE


def from_search(name: str, status: AugSearchStatus | None) -> FoundPolicy:
    if status is None:
        raise NoPolicyError(
            f"Waiting for AugSearch {name} to be created or to start.", reasons.WAITING_FOR_POLICY
        )
    # After a refused edit, the policy is that of settings which the user no longer wants.
    if (policy := status.policy) and status.reason != reasons.SPEC_CHANGED:
        return FoundPolicy(PolicyFile(uri=policy.uri, digest=policy.digest), policy.sub_policies)
    news = status.message
    if status.phase in ("Blocked", "Failed"):
        raise NoPolicyError(f"AugSearch {name} is {status.phase}. {news}")
    raise NoPolicyError(f"Waiting for AugSearch {name}. {news}", reasons.WAITING_FOR_POLICY)


def from_uri(uri: str) -> FoundPolicy:
    folder, _, key = uri.rpartition("/")
    try:
        text = open_store(f"{folder}/").read(key, limit=MAX_DOCUMENT_BYTES)
        policy = Policy.from_file(text)
    except (MissingError, StoreError, TooLargeError) as error:
        raise NoPolicyError(f"Could not read the policy. {error}") from error
    except ValidationError as error:
        raise NoPolicyError(f"{uri} is not a policy.json. {problems(error)[0]}") from error
    return FoundPolicy(PolicyFile(uri=uri, digest=digest_of(text)), policy.sub_policies)


def search_behind(policy: FoundPolicy) -> Predecessor | None:
    """Return the AugSearch in whose folder the policy lies, if it does."""
    folder = policy.file.uri.rpartition("/")[0]
    store = open_store(f"{folder}/")
    try:
        overview = read_if_valid(store, OVERVIEW_KEY, Overview)
    except StoreRefusedError:
        return None
    if not overview or overview.kind != AUG_SEARCH.name:
        return None
    # Trainers can write to that folder, and the operator's keys reach further than theirs.
    if overview.data and not stays_inside(overview.data.key):
        return None
    name = folder.rpartition("/")[2].removesuffix(AUG_SEARCH.suffix)
    return Predecessor(name, store, overview.spec, overview.data)
