import pytest

from boss_operator.runners.jobs.pod.rules import POD_SECURITY_LABEL, refusal
from boss_operator.settings import ReleaseSettings

RELEASE = ReleaseSettings(
    namespace="boss",
    fullname="boss-operator",
    secrets=["ledger"],
    claims=["dumps"],
)


def pod(**fields):
    return {"spec": fields}


def container(part="containers", **fields):
    return pod(**{part: [{"name": "trainer", **fields}]})


def variable(secret):
    return {"name": "X", "valueFrom": {"secretKeyRef": {"name": secret, "key": "uri"}}}


def volume(**source):
    return pod(volumes=[{"name": "extra", **source}])


def host_folder(path, **mount):
    mounted = container(volumeMounts=[{"name": "extra", "mountPath": "/data", **mount}])
    return pod(**mounted["spec"], **volume(hostPath={"path": path})["spec"])


def refused(template, namespace="boss", labels=()):
    fault = refusal(template, template, namespace, RELEASE, lambda: dict(labels))
    return fault and fault.message


CLONE = {"spec": {"dataSource": {"kind": "PersistentVolumeClaim", "name": "dumps"}}}


@pytest.mark.parametrize(
    "template",
    [
        container(env=[variable("ledger")]),
        container("initContainers", envFrom=[{"secretRef": {"name": "ledger"}}]),
        volume(secret={"secretName": "boss-operator-store-admin"}),
        volume(secret={"secretName": "second-boss-operator-postgres"}),
        volume(persistentVolumeClaim={"claimName": "data-second-boss-operator-store-0"}),
        pod(serviceAccountName="second-boss-operator"),
        volume(secret={"secretName": "sh.helm.release.v1.boss-operator.v1"}),
        volume(secret={"secretName": "boss-operator-credentials-token-x7k2p"}),
        volume(projected={"sources": [{"secret": {"name": "ledger"}}]}),
        volume(csi={"driver": "any", "nodePublishSecretRef": {"name": "ledger"}}),
        volume(persistentVolumeClaim={"claimName": "data-boss-operator-postgres-0"}),
        volume(ephemeral={"volumeClaimTemplate": CLONE}),
        pod(serviceAccountName="boss-operator-credentials"),
        pod(serviceAccount="boss-operator"),
        {"metadata": {"annotations": {"userVolume": '{"a":{"secret":{"secretName":"ledger"}}}'}}},
    ],
)
def test_what_belongs_to_the_release_is_refused_in_its_namespace_alone(template):
    assert "belongs to the operator" in refused(template, labels={POD_SECURITY_LABEL: "baseline"})
    assert refused(template, "team") is None


@pytest.mark.parametrize(
    "template",
    [
        pod(hostPID=True),
        pod(hostNetwork=True),
        container(securityContext={"privileged": True}),
        container("initContainers", securityContext={"capabilities": {"add": ["SYS_ADMIN"]}}),
        host_folder("/", readOnly=True),
        host_folder("/var/lib/kubelet/pods", readOnly=True),
        host_folder("//data/../proc", readOnly=True),
        host_folder("/data"),
    ],
)
def test_the_node_is_out_of_reach_unless_the_namespace_has_a_pod_security_level(template):
    assert f"kubectl label namespace team {POD_SECURITY_LABEL}=" in refused(template, "team")
    assert refused(template, "team", {POD_SECURITY_LABEL: "privileged"}) is None


def test_a_pod_cannot_pass_for_the_operators_in_any_namespace():
    template = {"metadata": {"labels": {"app.kubernetes.io/name": "boss-operator"}}}
    assert refused(template, "team").startswith("spec.podTemplate.metadata.labels.app")


@pytest.mark.parametrize(
    "template",
    [
        container(env=[variable("wandb"), variable("boss-operator-store")]),
        container(image="boss-operator", env=[{"name": "TABLE", "value": "ledger"}]),
        container(securityContext={"privileged": False, "capabilities": {"add": ["IPC_LOCK"]}}),
        container("initContainers", securityContext={"capabilities": {"add": ["CHOWN"]}}),
        volume(persistentVolumeClaim={"claimName": "datasets"}),
        host_folder("/mnt/datasets", readOnly=True),
        pod(serviceAccountName="boss-operator-trainer", hostIPC=True, hostNetwork=False),
        pod(volumes="malformed", containers=[None]),
    ],
)
def test_an_ordinary_template_is_allowed(template):
    assert refused(template) is None
