"""Counts the GPUs that a pod claims through dynamic resource allocation."""

import re
from dataclasses import dataclass, field

from boss_operator.kube_api import Api, Object
from boss_operator.ledger.records import Fault

# Anyone may name a DeviceClass, and only a ClusterRole could read one. So a class counts unless
# it is known to be something else: a mistake then blocks the study, and passes no limit.
_NO_GPU = re.compile(r"(?<!kuber)net|\bnics?\b|rdma|sriov|compute-domain|\bcpu\b|\bmemory\b")
_SLICES = re.compile(r"\bmig\b")


@dataclass(frozen=True)
class Claims:
    """The claims of a trial's pod."""

    gpus: dict[str, dict[str, int]] = field(default_factory=dict)
    """By the claim's name in the pod, and then by request. Claims without GPUs are left out."""
    fault: Fault | None = None
    """Why no pod may be made. The claim at fault counts as one GPU meanwhile."""

    @property
    def total(self) -> int:
        return sum(sum(requests.values()) for requests in self.gpus.values())

    def used_by(self, resources: Object) -> int:
        """Return the GPUs of a container, which may use single requests of a claim."""
        return sum(
            count
            for use in resources.get("claims") or []
            for request, count in self.gpus.get(use["name"], {}).items()
            if use.get("request") in (None, "", request)
        )


NO_CLAIMS = Claims()


def read_claims(api: Api, references: list[Object]) -> Claims:
    """Count the GPUs of a pod's resourceClaims."""
    gpus, fault = {}, None
    for reference in references:
        try:
            counts = {request["name"]: _gpus(request) for request in _requests(api, reference)}
        except _UncountableError as error:
            counts, fault = {"": 1}, Fault.configuration("PodCannotStart", str(error))
        if any(counts.values()):
            gpus[reference["name"]] = counts
    return Claims(gpus, fault)


class _UncountableError(Exception):
    """The claim does not say how many GPUs a pod would get."""


def _requests(api: Api, reference: Object) -> list[Object]:
    template = reference.get("resourceClaimTemplateName")
    kind = "ResourceClaimTemplate" if template else "ResourceClaim"
    name = template or reference.get("resourceClaimName")
    if not (found := api.find_claim(kind, str(name))):
        raise _UncountableError(
            f"Create the {kind} {name} in the study's namespace, or fix spec.podTemplate."
        )
    spec = found["spec"]["spec"] if template else found["spec"]
    return list(spec.get("devices", {}).get("requests", []))


def _gpus(request: Object) -> int:
    """Count a request's largest choice. In v1beta1, a request is its own `exactly`."""
    choices = request.get("firstAvailable") or [request.get("exactly", request)]
    return max(map(_gpus_of_choice, choices))


def _gpus_of_choice(choice: Object) -> int:
    name = choice["deviceClassName"]
    if "gpu" not in name and _NO_GPU.search(name):
        return 0
    if _SLICES.search(name):
        return 1
    if choice.get("allocationMode") == "All":
        raise _UncountableError(
            f"A claim asks for all of a node's {name}, which cannot be counted. Give it a count."
        )
    return int(choice.get("count", 1))
