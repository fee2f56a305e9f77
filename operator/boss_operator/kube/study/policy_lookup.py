"""Finds the augmentation policy that a study in a cluster names."""

from typing import cast

from boss_core.api.augsearch import AUG_SEARCH, AugSearchStatus
from boss_core.api.policy import PolicySource
from boss_core.store import stays_inside
from boss_operator.kube.study.status_writer import current_status_of
from boss_operator.kube_api import Api
from boss_operator.reconcile.spec import policies

_OR_PASTE = "Or paste the file's subPolicies into spec.training.augmentation.policy."


def find_policy(
    api: Api, folder: str, source: PolicySource, *, confined: bool
) -> policies.FoundPolicy:
    """Read the policy. If `confined`, a file must be in `folder`, which is the namespace's."""
    if name := source.aug_search:
        search = api.get_study(AUG_SEARCH, name)
        status = current_status_of(search) if search else None
        return policies.from_search(name, cast(AugSearchStatus | None, status))
    uri = source.uri or ""
    if not uri.startswith("s3://"):
        raise policies.NoPolicyError(
            f"In a cluster, policy.uri must be an s3:// address. {_OR_PASTE}"
        )
    # The file is read with the operator's keys, which reach every namespace's folder.
    if confined and not (uri.startswith(f"{folder}/") and stays_inside(uri)):
        raise policies.NoPolicyError(
            f"policy.uri must be inside this namespace's folder, {folder}/. Copy the file there. "
            f"{_OR_PASTE}"
        )
    return policies.from_uri(uri)
