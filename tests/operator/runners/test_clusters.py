"""Jobs on a real API server that has what other clusters add: claims, Kueue and Autopilot."""

import json
from pathlib import Path

import pytest
from kubernetes.config import kube_config

from boss_core.store import FolderStore
from boss_operator.kube.gpus.quota import GpuQuotas
from boss_operator.kube.queue import Entry
from boss_operator.kube_api import Api, RefusedError, connect
from boss_operator.reconcile.artifacts import preparation
from boss_operator.runners import StartRefusedError
from boss_operator.runners.jobs import kueue
from boss_operator.runners.jobs.job_builder import Owner, build_jobs
from boss_operator.runners.jobs.pod.builder import gpus_of_trainer, trainer_resources
from boss_operator.runners.jobs.pod.claims import Claims
from boss_operator.runners.jobs.pod.resources import gpus_of_job
from boss_operator.runners.jobs.runner import JobRunner
from boss_operator.settings import Settings
from tests.builders import frozen_spec, manifest, started, suggest
from tests.testbed.processes import wait_until

SETTINGS = Settings(
    namespaces=[],
    health_port=0,
    store={"uri": ""},
    trainer={"image": "trainer:1", "resources": {"limits": {"nvidia.com/gpu": 1, "cpu": 1}}},
)


class Namespace:
    def __init__(self, cluster, folder):
        self.cluster = cluster.within(cluster.create_namespace())
        self.cluster.apply(manifest())
        self.api = Api(connect(), self.cluster.namespace)
        uid = self.cluster.get("bossstudy/study")["metadata"]["uid"]
        self.owner = Owner("BossStudy", "study", uid, str(folder))
        self.store = FolderStore(folder)

    def start(self, prepares=False, gpu_limit=None, **pod):
        """Start an attempt with these fields in its pod. Return its runner and its Job."""
        data = {"dataset": {"uri": "s3://data"}} if prepares else {}
        spec = frozen_spec(podTemplate={"spec": pod}, **data)
        work = started(preparation.next_try(spec, None) if prepares else suggest(spec, []))
        work = work.with_attempt(key=f"{work.title}/{len(self.api.list_jobs(''))}")
        limited = {"namespaces": [self.cluster.namespace], "gpuLimits": {"total": gpu_limit}}
        quotas = GpuQuotas(Settings.model_validate(SETTINGS.to_dict() | limited), lambda _: None)
        quota = quotas.of(Entry("BossStudy", self.cluster.namespace, "study"), self.api)
        runner = JobRunner(self.api, self.owner, SETTINGS, self.store, quota)
        runner.start(work, spec)
        jobs = {job["metadata"]["name"]: job for job in self.api.list_jobs("")}
        return runner, jobs[build_jobs(work, spec, self.owner, SETTINGS)[0]["metadata"]["name"]]


@pytest.fixture
def namespace(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(cluster.kubeconfig))
    return Namespace(cluster, tmp_path)


def resource(api_version, kind, name, **spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def claim_template(name, *requests):
    devices = {"requests": [{"name": f"r{n}", **each} for n, each in enumerate(requests)]}
    return resource("resource.k8s.io/v1", "ResourceClaimTemplate", name, spec={"devices": devices})


def exactly(device_class, **fields):
    return {"exactly": {"deviceClassName": device_class, **fields}}


def claiming(*names):
    return {"resourceClaims": [{"name": n, "resourceClaimTemplateName": n} for n in names]}


def trainer(job):
    """Return the trainer's resources, and the number of GPUs that it is told it has."""
    [container] = job["spec"]["template"]["spec"]["containers"]
    told = {v["name"]: v.get("value") for v in container["env"]}.get("BOSS_GPUS")
    return container["resources"], told


def test_claimed_gpus_count_like_any_others(namespace):
    choices = [
        {"name": "large", "deviceClassName": "h100"},
        {"name": "small", "deviceClassName": "gpu.nvidia.com", "count": 2},
    ]
    namespace.cluster.apply(
        claim_template("gpus", {"firstAvailable": choices}, exactly("mig.nvidia.com", count=3)),
        claim_template("nic", exactly("mrdma.google.com", allocationMode="All")),
        claim_template("all", exactly("gpu.nvidia.com", allocationMode="All")),
    )
    _, job = namespace.start(**claiming("gpus"))
    assert trainer(job) == ({"limits": {"cpu": "1"}, "claims": [{"name": "gpus"}]}, "3")
    assert gpus_of_job(job) == 3

    part = {"name": "trainer", "resources": {"claims": [{"name": "gpus", "request": "r1"}]}}
    _, job = namespace.start(**claiming("gpus"), containers=[part])
    assert (trainer(job)[1], gpus_of_job(job)) == ("1", 3)

    _, job = namespace.start(**claiming("nic"))
    assert trainer(job) == ({"limits": {"cpu": "1", "nvidia.com/gpu": "1"}}, "1")

    _, job = namespace.start(prepares=True, **claiming("gpus"))
    assert (trainer(job), gpus_of_job(job)) == (({"limits": {"cpu": "1"}}, None), 0)
    assert "resourceClaims" not in job["spec"]["template"]["spec"]

    for name, why in [
        ("gpus", "at its limit of 9"),
        ("all", "Give it a count"),
        ("absent", "Create the ResourceClaimTemplate absent"),
    ]:
        with pytest.raises(StartRefusedError, match=why):
            namespace.start(gpu_limit=9, **claiming(name))


def test_on_autopilot_the_preparation_keeps_off_the_gpus_nodes_or_else_takes_a_gpu(namespace):
    name, pod = namespace.cluster.namespace, "object.spec.template.spec"
    rules = [
        f"!{pod}.?tolerations.orValue([]).exists(t, t.key == 'nvidia.com/gpu')",
        f"!has({pod}.priorityClassName)",  # stands for any other rule on pods without a GPU
    ]
    has_gpu = f"'nvidia.com/gpu' in {pod}.containers[0].resources.limits"
    jobs = {"apiGroups": ["batch"], "apiVersions": ["v1"], "resources": ["jobs"]}
    api_version = "admissionregistration.k8s.io/v1"
    namespace.cluster.apply(
        resource(
            api_version,
            "ValidatingAdmissionPolicy",
            name,
            matchConstraints={
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}},
                "resourceRules": [jobs | {"operations": ["CREATE"]}],
            },
            validations=[{"expression": f"{has_gpu} || {rule}"} for rule in rules],
        ),
        resource(
            api_version,
            "ValidatingAdmissionPolicyBinding",
            name,
            policyName=name,
            validationActions=["Deny"],
        ),
    )
    spot = {"cloud.google.com/gke-spot": "true"}
    selector = spot | {"cloud.google.com/gke-accelerator": "nvidia-l4"}

    def once_the_policy_holds():
        job = namespace.start(prepares=True, nodeSelector=selector)[1]
        return "tolerations" not in job["spec"]["template"]["spec"] and job

    job = wait_until(once_the_policy_holds, "the toleration to be refused")
    assert (job["spec"]["template"]["spec"]["nodeSelector"], gpus_of_job(job)) == (spot, 0)
    assert gpus_of_job(namespace.start(prepares=True, priorityClassName="high")[1]) == 1


def test_no_template_hides_its_claims_from_the_count():
    spec = frozen_spec(podTemplate={"metadata": {"annotations": None}, "spec": claiming("gpus")})
    claims, owner = Claims({"gpus": {"r0": 2}}), Owner("BossStudy", "study", "uid", "")
    [job] = build_jobs(started(suggest(spec, [])), spec, owner, SETTINGS, claims)
    assert gpus_of_job(job) == 2
    assert gpus_of_trainer(trainer_resources(spec, SETTINGS, claims), claims) == 2


# As Kueue's controller wrote them.
STATUSES = json.loads(Path(__file__).with_name("workload_statuses.json").read_text())


@pytest.mark.parametrize("case", STATUSES)
def test_a_study_is_blocked_only_if_kueue_can_never_admit_its_job(case):
    [reserved] = [c for c in STATUSES[case]["conditions"] if c["type"] == "QuotaReserved"]
    before_0_19 = reserved | {"reason": "Inadmissible" if case == "missing queue" else "Pending"}
    for status in (STATUSES[case], {"conditions": [before_0_19]}):
        fault = kueue.fault_of({"status": status})
        assert fault.cause == ("Infrastructure" if case == "quota in use" else "Configuration")
        assert fault.message.endswith(reserved["message"])


def test_a_suspended_job_is_explained_by_its_own_workload(namespace):
    runner, job = namespace.start(serviceAccountName="missing")  # so that it has no pod
    suspend = json.dumps({"spec": {"suspend": True}})
    namespace.cluster.kubectl("patch", "job", job["metadata"]["name"], "-p", suspend)

    def message():
        [seen] = runner.observe().values()
        return seen.fault.message

    assert message() == "A Job is suspended, and waits to be admitted."

    anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1beta1", "served": True, "storage": True}
    crd = resource(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "workloads.kueue.x-k8s.io",
        group="kueue.x-k8s.io",
        scope="Namespaced",
        names={"kind": "Workload", "plural": "workloads"},
        versions=[version | {"schema": {"openAPIV3Schema": anything}}],
    )
    namespace.cluster.apply(crd)
    path = f"/apis/kueue.x-k8s.io/v1beta1/namespaces/{namespace.cluster.namespace}/workloads"
    wait_until(
        lambda: not namespace.cluster.kubectl("get", "--raw", path, check=False).returncode,
        "the CRD",
    )
    for uid, case in [("0", "too large"), (job["metadata"]["uid"], "uncovered resource")]:
        workload = resource("kueue.x-k8s.io/v1beta1", "Workload", uid) | {"status": STATUSES[case]}
        workload["metadata"]["labels"] = {"kueue.x-k8s.io/job-uid": uid}
        namespace.cluster.kubectl("create", "--raw", path, "-f-", input=json.dumps(workload))
    assert message().endswith("resource ephemeral-storage unavailable in ClusterQueue")


def test_a_host_folder_cannot_take_the_place_of_a_volume_that_we_mount_writable(namespace):
    name = namespace.cluster.namespace
    namespace.cluster.kubectl("label", "namespace", name, "pod-security.kubernetes.io/enforce-")
    with pytest.raises(StartRefusedError, match="gives access to the node"):
        namespace.start(volumes=[{"name": "tmp", "hostPath": {"path": "/data"}}])


def test_an_api_server_that_has_just_started_blocks_no_study(namespace, monkeypatch):
    def refuse(job):
        raise RefusedError(
            "cannot set blockOwnerDeletion in this case because cannot find RESTMapping for "
            "APIVersion boss-operator.dev/v1alpha1 Kind BossStudy"
        )

    monkeypatch.setattr(namespace.api, "create_job", refuse)
    with pytest.raises(StartRefusedError) as refusal:
        namespace.start()
    assert refusal.value.fault.cause == "Infrastructure"
