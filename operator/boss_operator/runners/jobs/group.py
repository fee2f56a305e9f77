"""Builds what an attempt on several nodes needs: an Indexed Job, a Service and a NetworkPolicy."""

import zlib

from boss_core.api.resources import GROUP
from boss_core.contract.nodes import MASTER_PORTS, RANK_VARIABLES, group_variables
from boss_core.documents import digest_of
from boss_operator.kube_api import Object
from boss_operator.runners.jobs.pod.template import CONTAINER, merged

GROUP_LABEL = f"{GROUP}/pod-group"
_INDEX_ANNOTATION = "batch.kubernetes.io/job-completion-index"
_AMBIENT_PROBES = {"ipBlock": {"cidr": "169.254.7.127/32"}}  # Istio's, as in the chart's policies


def as_group(job: Object, nodes: int) -> Object:
    """Return the Job with that many pods, which know each other's names."""
    name = job["metadata"]["name"]
    service = f"boss-{digest_of(name.encode())[-16:]}"  # unlike a study's, it starts with a letter
    index = {"fieldRef": {"fieldPath": f"metadata.annotations['{_INDEX_ANNOTATION}']"}}
    shared = group_variables(nodes, f"{name}-0.{service}", _master_port(job))
    env: list[Object] = [{"name": variable, "value": value} for variable, value in shared.items()]
    env += [{"name": variable, "valueFrom": index} for variable in RANK_VARIABLES]
    # Else a pod on its node's network could not look up the first pod.
    defaults = {"dnsPolicy": "ClusterFirstWithHostNet"}
    pod = merged(
        {"spec": defaults | {"containers": [{"name": CONTAINER, "env": env}]}},
        job["spec"]["template"],
    )
    labelled = {"metadata": {"labels": {GROUP_LABEL: service}}}
    return job | {
        "metadata": merged(job["metadata"], labelled["metadata"]),
        "spec": {
            "completionMode": "Indexed",
            "completions": nodes,
            "parallelism": nodes,
            # With backoffLimit, a failure would delete the other pods, and hide which came first.
            "backoffLimitPerIndex": 0,
            "template": merged(pod, labelled | {"spec": {"subdomain": service}}),
        },
    }


def is_group(job_or_pod: Object) -> bool:
    return GROUP_LABEL in job_or_pod["metadata"].get("labels", {})


def rank_of(pod: Object) -> int:
    index = pod["metadata"].get("annotations", {}).get(_INDEX_ANNOTATION, "")
    return int(index) if index.isdecimal() else 0


def network_of(job: Object, *, with_policy: bool) -> list[Object]:
    """Return the objects that connect a group's pods. They go when its Job does."""
    labels = job["metadata"]["labels"]
    owner = {"apiVersion": "batch/v1", "kind": "Job"}
    metadata = {
        "name": labels[GROUP_LABEL],
        "labels": {name: value for name, value in labels.items() if name.startswith(GROUP)},
        "ownerReferences": [owner | {key: job["metadata"][key] for key in ("name", "uid")}],
    }
    members = {GROUP_LABEL: labels[GROUP_LABEL]}
    policy = {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": metadata,
        "spec": {
            "podSelector": {"matchLabels": members},
            "policyTypes": ["Ingress"],
            # NCCL and gloo listen on any port, and ask for no password.
            "ingress": [{"from": [{"podSelector": {"matchLabels": members}}, _AMBIENT_PROBES]}],
        },
    }
    service = {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": metadata,
        "spec": {
            "clusterIP": "None",
            "selector": members,
            "publishNotReadyAddresses": True,  # a readiness probe may wait for the rendezvous
            "ports": [{"name": "tcp-rendezvous", "port": _master_port(job)}],
        },
    }
    return [policy, service] if with_policy else [service]


def _master_port(job: Object) -> int:
    """Return a port that differs from Job to Job, as pods with hostNetwork share their node's."""
    return MASTER_PORTS[zlib.crc32(job["metadata"]["name"].encode()) % len(MASTER_PORTS)]
