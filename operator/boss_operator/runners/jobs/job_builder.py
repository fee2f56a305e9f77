"""Builds the Job of one attempt, or of a worker."""

import json
import secrets
from dataclasses import dataclass

from boss_core.api.resources import GROUP, VERSION
from boss_core.api.spec import StudySpec
from boss_core.contract import STORE_VARIABLE
from boss_core.contract.workers import WORKER_VARIABLE
from boss_core.documents import digest_of
from boss_operator.kube_api import Object
from boss_operator.ledger.records import Trial, Work
from boss_operator.runners import contract_variables
from boss_operator.runners.jobs.group import as_group
from boss_operator.runners.jobs.pod.builder import as_worker, build_pod
from boss_operator.runners.jobs.pod.claims import NO_CLAIMS, Claims
from boss_operator.runners.jobs.pod.cpu_only import without_devices
from boss_operator.runners.jobs.pod.template import merged
from boss_operator.settings import Settings

STUDY_LABEL = f"{GROUP}/study"
KIND_LABEL = f"{GROUP}/kind"
OWNER_LABEL = f"{GROUP}/owner-uid"
ATTEMPT_ANNOTATION = f"{GROUP}/attempt"
DEVICES_ANNOTATION = f"{GROUP}/devices-left-out"  # on work that needs no GPU
WORKER_ANNOTATION = f"{GROUP}/worker"
REVISION_ANNOTATION = f"{GROUP}/revision"

_MAX_JOB_NAME = 63
_SECONDS_TO_START = 3600  # a pod's deadline runs while its image is pulled


@dataclass(frozen=True)
class Owner:
    kind: str
    name: str
    uid: str
    store_uri: str


def build_jobs(
    work: Work, spec: StudySpec, owner: Owner, settings: Settings, claims: Claims = NO_CLAIMS
) -> list[Object]:
    """Return the attempt's Job, and the forms of it to try if the cluster refuses that.

    The last always has a trial's own pod, so all work can run wherever trials can.
    """
    annotations = {ATTEMPT_ANNOTATION: work.attempt.key}
    variables = contract_variables(work, owner.store_uri)
    pod = build_pod(work.assignment, spec, settings, variables, claims)
    unique = digest_of(f"{owner.store_uri}/{work.attempt.key}".encode())[-8:]
    name = _job_name(owner, f"-{work.title}-{len(work.attempts)}-{unique}", work.attempt.nodes)
    # The pod's and not the Job's, which would count the wait for a node.
    if deadline := deadline_seconds(work, spec, settings):
        pod = merged({"spec": {"activeDeadlineSeconds": deadline}}, pod)
    whole = _job(name, annotations, pod, spec, owner, settings)
    if work.assignment.needs_gpu:
        return [as_group(whole, nodes) if (nodes := work.attempt.nodes) else whole]
    pods, devices = without_devices(pod)
    annotations = annotations | {DEVICES_ANNOTATION: json.dumps(devices)}
    lighter = [_job(name, annotations, each, spec, owner, settings) for each in pods]
    return [*lighter, whole] if devices or claims.total else lighter[:1]


def deadline_seconds(work: Work, spec: StudySpec, settings: Settings) -> int | None:
    """Return the deadline that ends an attempt which hangs while the operator is down."""
    default, timeout = settings.trainer.default_deadline_seconds, spec.trials.timeout_seconds
    if default and timeout and isinstance(work, Trial):
        return timeout + _SECONDS_TO_START
    return default


def build_worker(
    work: Work, spec: StudySpec, owner: Owner, settings: Settings, claims: Claims = NO_CLAIMS
) -> Object:
    """Return the Job of a worker that can run this work, and any other of its revision."""
    name = _job_name(owner, f"-worker-{secrets.token_hex(4)}")
    variables = {STORE_VARIABLE: owner.store_uri, WORKER_VARIABLE: name}
    pod = build_pod(work.assignment, spec, settings, variables, claims)
    annotations = {WORKER_ANNOTATION: name, REVISION_ANNOTATION: work.attempt.revision}
    return _job(name, annotations, as_worker(pod, spec, settings), spec, owner, settings)


def _job(
    name: str,
    annotations: dict[str, str],
    pod: Object,
    spec: StudySpec,
    owner: Owner,
    settings: Settings,
) -> Object:
    # None of the study's own labels: Argo CD would delete the Job, as it is not in Git.
    labels = {KIND_LABEL: owner.kind, STUDY_LABEL: owner.name, OWNER_LABEL: owner.uid}
    enforced = settings.trainer.job_metadata.to_dict()
    ours = merged(enforced, {"labels": labels, "annotations": annotations})
    theirs = spec.job_metadata.to_dict() if spec.job_metadata else {}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": name,
            **merged(theirs, ours),
            "ownerReferences": [
                {
                    "apiVersion": f"{GROUP}/{VERSION}",
                    "kind": owner.kind,
                    "name": owner.name,
                    "uid": owner.uid,
                    "controller": True,
                    "blockOwnerDeletion": True,
                }
            ],
        },
        # No second try: a retry is a new attempt, with keys of its own.
        "spec": {"backoffLimit": 0, "template": merged(pod, {"metadata": ours})},
    }


def _job_name(owner: Owner, suffix: str, nodes: int | None = None) -> str:
    index = f"-{nodes}" if nodes else ""  # which a pod's host name has after the Job's name
    return owner.name.replace(".", "-")[: _MAX_JOB_NAME - len(suffix + index)] + suffix
