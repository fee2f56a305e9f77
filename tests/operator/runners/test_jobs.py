import json
import re

import boto3
import pytest

from boss_core.redaction import MOUNT_PREFIX, SECRET_PREFIX
from boss_operator.reconcile.artifacts import preparation
from boss_operator.runners.jobs.job_builder import OWNER_LABEL, Owner, build_jobs, build_worker
from boss_operator.runners.jobs.observation import observe
from boss_operator.runners.jobs.pod.resources import forgotten_gpu, gpus_of_job
from boss_operator.settings import Settings
from tests.builders import NOON, frozen_spec, started, suggest

GPU = {"limits": {"nvidia.com/gpu": 1}}
ENDPOINT = "https://s3.example"


def first_job(*arguments):
    return build_jobs(*arguments)[0]


def job(
    name="study",
    uri="s3://bucket/team/study",
    chart_template=None,
    prepares=False,
    secret="store",
    build=first_job,
    **fields,
):
    settings = Settings(
        namespaces=["team"],
        health_port=0,
        launcher={"image": "operator:1", "user": 65532},
        store={"uri": "s3://bucket", "secretName": secret, "endpoint": ENDPOINT},
        trainer={"image": "unused", "resources": GPU, "podTemplates": [chart_template or {}]},
    )
    spec = frozen_spec(**fields, **{"dataset": {"uri": "s3://data"}} if prepares else {})
    work = preparation.next_try(spec, None) if prepares else suggest(spec, [])
    return build(started(work), spec, Owner("BossStudy", name, "uid", uri), settings)


def template(**trainer):
    return {"spec": {"containers": [{"name": "trainer", **trainer}]}}


def pod(job):
    return job["spec"]["template"]["spec"]


def variables(job):
    return {variable["name"]: variable for variable in pod(job)["containers"][0]["env"]}


@pytest.mark.parametrize(
    ("resources", "expected"),
    [(None, GPU), ({}, {}), ({"limits": {"cpu": 2}}, {"limits": {"cpu": 2}})],
)
def test_a_studys_resources_replace_the_charts(resources, expected):
    assert pod(job(resources=resources))["containers"][0]["resources"] == expected


def test_a_pod_is_told_which_of_its_values_come_from_secrets():
    one = {"secretKeyRef": {"name": "team", "key": "licence"}}
    sources = [{"secretRef": {"name": "hub"}}, {"configMapRef": {"name": "plain"}}]
    built = job(podTemplate=template(env=[{"name": "LICENCE", "valueFrom": one}], envFrom=sources))
    assert variables(built)[f"{SECRET_PREFIX}LICENCE"]["valueFrom"] == one
    marked = {"secretRef": {"name": "hub"}, "prefix": f"{SECRET_PREFIX}0_"}
    assert pod(built)["containers"][0]["envFrom"] == [*sources, marked]


WITH_A_CONFIG_MAP = [
    {"configMap": {"name": "plain"}},
    {"secret": {"name": "hub", "items": [{"key": "key", "path": "hub/key"}]}},
]


@pytest.mark.parametrize(
    ("volume", "mount", "paths"),
    [
        ({"secret": {"secretName": "hub"}}, {"subPath": "key"}, ["/in"]),
        ({"csi": {"driver": "secrets-store.csi.k8s.io"}}, {}, ["/in"]),
        ({"configMap": {"name": "plain"}}, {}, []),
        ({"projected": {"sources": WITH_A_CONFIG_MAP}}, {}, ["/in/hub/key"]),
        ({"projected": {"sources": WITH_A_CONFIG_MAP}}, {"subPath": "hub/key"}, ["/in"]),
        ({"projected": {"sources": WITH_A_CONFIG_MAP}}, {"subPath": "settings"}, []),
    ],
)
def test_a_pod_is_told_where_secrets_are_mounted(volume, mount, paths):
    given = template(volumeMounts=[{"name": "own", "mountPath": "/in", **mount}])
    given["spec"]["volumes"] = [{"name": "own", **volume}]
    env = variables(job(podTemplate=given))
    assert [env[name]["value"] for name in env if name.startswith(MOUNT_PREFIX)] == paths


def test_a_trainers_threads_follow_its_cpu_limit():
    source = variables(job())["OMP_NUM_THREADS"]["valueFrom"]
    assert source == {"resourceFieldRef": {"resource": "limits.cpu"}}


def test_a_trainer_gets_the_store_by_reference_and_no_token():
    assert pod(job())["automountServiceAccountToken"] is False
    assert (
        variables(job())["AWS_SECRET_ACCESS_KEY"]["valueFrom"]["secretKeyRef"]["name"] == "store"
    )


def test_the_studys_template_goes_over_the_charts_and_both_over_the_generated_pod():
    chart = {"spec": {"nodeSelector": {"pool": "a", "zone": "b"}}}
    trainer = {
        "name": "trainer",
        "env": [{"name": "AWS_ACCESS_KEY_ID", "value": "mine"}],
        "volumeMounts": [{"name": "data", "mountPath": path} for path in ("/a", "/b")],
    }
    study = {
        "metadata": {"labels": {"team": "x", OWNER_LABEL: "forged"}},
        "spec": {
            "nodeSelector": {"pool": "spot"},
            "restartPolicy": "Always",
            "containers": [{"name": "proxy", "image": "proxy"}, trainer],
            "volumes": [{"name": "tmp", "hostPath": {"path": "/scratch"}}],
        },
    }
    built = job(chart_template=chart, podTemplate=study)
    assert pod(built)["nodeSelector"] == {"pool": "spot", "zone": "b"}
    assert [c["image"] for c in pod(built)["containers"]] == ["trainer:1", "proxy"]
    assert variables(built)["AWS_ACCESS_KEY_ID"] == trainer["env"][0]
    assert "BOSS_ATTEMPT" in variables(built)
    mounts = [mount["mountPath"] for mount in pod(built)["containers"][0]["volumeMounts"]]
    assert mounts == ["/tmp", "/dev/shm", "/a", "/b"]
    assert pod(built)["volumes"][0] == study["spec"]["volumes"][0]
    assert pod(built)["restartPolicy"] == "Never"
    assert built["spec"]["template"]["metadata"]["labels"].items() >= {
        ("team", "x"),
        (OWNER_LABEL, "uid"),
    }


def test_long_names_that_differ_at_the_end_give_different_valid_job_names():
    names = [f"{'a.' * 31}{last}" for last in "xy"]
    jobs = {job(name, f"s3://bucket/team/{name}")["metadata"]["name"] for name in names}
    assert len(jobs) == 2
    assert all(re.fullmatch("[a-z0-9-]{1,63}", name) for name in jobs)


def test_job_metadata_goes_on_the_job_and_cannot_forge_its_owner():
    labels = {"kueue.x-k8s.io/queue-name": "spot", OWNER_LABEL: "forged"}
    metadata = job(jobMetadata={"labels": labels, "annotations": {"a": "b"}})["metadata"]
    assert metadata["labels"].items() >= (labels | {OWNER_LABEL: "uid"}).items()
    assert metadata["annotations"]["a"] == "b"


def test_the_preparation_asks_for_no_gpu_but_may_run_on_the_nodes_that_have_one():
    asked = {"limits": {"nvidia.com/gpu": 2, "memory": "8Gi"}, "requests": {"nvidia.com/gpu": 2}}
    prepared = pod(job(prepares=True, resources=asked))
    assert prepared["containers"][0]["resources"] == {"limits": {"memory": "8Gi"}, "requests": {}}
    assert [toleration["key"] for toleration in prepared["tolerations"]] == ["nvidia.com/gpu"]
    assert pod(job(prepares=True))["containers"][0]["resources"] == {"limits": {}}
    assert pod(job())["containers"][0]["resources"] == {"limits": {"nvidia.com/gpu": 1}}


def test_a_trainer_of_ones_own_replaces_image_and_command():
    [container] = pod(job(trainer={"image": "mine:1", "command": ["train", "-v"]}))["containers"]
    assert (container["image"], container["command"]) == ("mine:1", ["train", "-v"])


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "1"),
        ({"resources": {"limits": {"nvidia.com/gpu": "4"}}}, "4"),
        ({"resources": {"limits": {"nvidia.com/mig-1g.5gb": 2}}}, "1"),
        ({"resources": {"limits": {"nvidia.com/gpu": 0}}}, None),
        ({"resources": {}}, None),
        ({"resources": {}, "podTemplate": template(resources=GPU)}, "1"),
        ({"podTemplate": template(env=[{"name": "BOSS_GPUS", "value": "0"}])}, "0"),
        ({"prepares": True}, None),
    ],
)
def test_a_trainer_is_told_how_many_gpus_its_pod_asked_for(fields, expected):
    assert variables(job(**fields)).get("BOSS_GPUS", {}).get("value") == expected


def test_shared_memory_is_bounded_by_the_pods_memory_alone():
    assert {"name": "shm", "emptyDir": {"medium": "Memory"}} in pod(job())["volumes"]


S3_ONLY, EVERY_SERVICE = "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"
FACTORY = {"model": {"factory": "mine:network"}}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, {S3_ONLY: ENDPOINT}),
        (FACTORY, {S3_ONLY: ENDPOINT}),
        (
            {"trainer": {"command": ["t"]}, "secret": ""},
            {S3_ONLY: ENDPOINT, EVERY_SERVICE: ENDPOINT},
        ),
        ({"podTemplate": template(command=["t"])}, {S3_ONLY: ENDPOINT, EVERY_SERVICE: ENDPOINT}),
        (
            {"podTemplate": template(env=[{"name": EVERY_SERVICE, "value": "http://near"}])},
            {EVERY_SERVICE: "http://near"},
        ),
        (
            {"podTemplate": template(command=["t"], env=[{"name": EVERY_SERVICE, "value": ""}])},
            {S3_ONLY: ENDPOINT, EVERY_SERVICE: ""},
        ),
    ],
)
def test_only_a_trainer_of_ones_own_gets_the_endpoint_for_every_aws_service(fields, expected):
    found = variables(job(**fields))
    assert {name: found[name]["value"] for name in found if "ENDPOINT" in name} == expected


def test_a_workload_identity_logs_in_at_aws_and_not_at_the_store(monkeypatch):
    for name, variable in variables(job(secret="")).items():
        monkeypatch.setenv(name, variable.get("value", "1"))
    session = boto3.Session("id", "key", region_name="eu-west-1")
    assert session.client("s3").meta.endpoint_url == ENDPOINT
    assert session.client("sts").meta.endpoint_url.endswith(".amazonaws.com")


def advised_block(built):
    killed = {"name": "trainer", "state": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}
    ended = built["spec"]["template"] | {"status": {"containerStatuses": [killed]}}
    advice = observe(built, ended, lambda _: [], NOON).fault.message
    return json.loads(advice[advice.index("{") :])


@pytest.mark.parametrize("prepares", [False, True])
def test_the_advice_on_memory_is_a_whole_block_that_keeps_the_gpu(prepares):
    asked = {"limits": {"nvidia.com/gpu": 2, "memory": "1.5Gi"}, "requests": {"cpu": 4}}
    assert advised_block(job(prepares=prepares, resources=asked)) == {
        "limits": {"nvidia.com/gpu": 2, "memory": "3072Mi"},
        "requests": {"cpu": 4},
    }


def test_where_the_node_had_no_memory_left_the_advice_reserves_the_whole_limit():
    built = job(resources={"requests": {"cpu": 4, "memory": "1Gi"}})
    assert advised_block(built) == {"limits": {"memory": "16384Mi"}, "requests": {"cpu": 4}}


@pytest.mark.parametrize(
    ("resources", "default", "warns"),
    [
        ({"limits": {"memory": "8Gi"}}, GPU, True),
        ({"requests": {"cpu": 2}}, GPU, True),
        ({"limits": {"memory": "8Gi"}}, {}, False),
        ({"limits": {"memory": "8Gi"}}, {"limits": {"nvidia.com/gpu": 0}}, False),
        ({"limits": {"nvidia.com/gpu": 0, "memory": "8Gi"}}, GPU, False),
        ({"limits": {"nvidia.com/mig-1g.5gb": 1}}, GPU, False),
        ({}, GPU, False),
    ],
)
def test_only_a_study_that_has_lost_the_charts_gpu_unawares_is_warned(resources, default, warns):
    assert (forgotten_gpu(resources, default) is not None) == warns


def test_a_script_runs_in_its_own_image_and_an_init_container_brings_the_launcher():
    asked = {"limits": {"nvidia.com/gpu": 1, "memory": "8Gi"}}
    built = pod(job(script={"image": "mine:3", "command": ["train"]}, resources=asked, secret=""))
    [copier], [trainer] = built["initContainers"], built["containers"]
    assert (copier["image"], trainer["image"]) == ("operator:1", "mine:3")
    assert trainer["command"][0].startswith(f"{copier['command'][-1].split()[-1]}/")
    assert (trainer["resources"], built["securityContext"]["runAsUser"]) == (asked, 65532)
    assert copier["resources"] == {"limits": {"memory": "8Gi"}}
    assert [v["name"] for v in trainer["env"] if "ENDPOINT" in v["name"]] == [S3_ONLY]


def test_the_pod_of_a_script_is_admitted_as_restricted(cluster):
    template = job(script={"image": "mine:3", "command": ["train"]})["spec"]["template"]
    built = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "script"},
        "spec": template["spec"],
    }
    restricted = cluster.within(cluster.create_namespace())
    created = restricted.kubectl("create", "--dry-run=server", "-f-", input=json.dumps(built))
    assert (created.stdout.split()[:2], created.stderr) == (["pod/script", "created"], "")


@pytest.mark.parametrize(
    ("fields", "ending", "brings_a_worker"),
    [
        ({}, ["python", "-m", "boss_trainer.worker"], False),
        ({"script": {"command": ["train"]}}, ["-m", "boss_trial.worker"], True),
        ({"trainer": {"command": ["own", "-v"]}}, ["boss_trial.worker", "own", "-v"], True),
    ],
)
def test_a_worker_has_the_pod_of_a_trial_but_for_its_command(fields, ending, brings_a_worker):
    pod = job(build=build_worker, **fields)["spec"]["template"]["spec"]
    [trainer] = pod["containers"]
    assert trainer["command"][-len(ending) :] == ending
    assert (trainer["resources"], pod["automountServiceAccountToken"]) == (GPU, False)
    mounts = {mount["mountPath"] for mount in trainer["volumeMounts"]}
    assert ("/boss-launcher" in mounts, "initContainers" in pod) == (brings_a_worker,) * 2
    assert {volume["name"] for volume in pod["volumes"]} >= {
        m["name"] for m in trainer["volumeMounts"]
    }


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, False),
        ({"workers": {}}, True),
        ({"budget": {"epochs": 9}}, True),
        ({"budget": {"epochs": 9}, "workers": {"enabled": False}}, False),
    ],
)
def test_a_budget_brings_workers_unless_told_not_to(fields, expected):
    assert frozen_spec(**fields).uses_workers == expected


@pytest.mark.parametrize("amount", [2, "2", "2.0", "2000m"])
def test_the_gpus_of_every_container_count_however_they_are_written(amount):
    sidecar = {"name": "sidecar", "resources": {"limits": {"nvidia.com/gpu": amount}}}
    assert gpus_of_job(job(podTemplate={"spec": {"containers": [sidecar]}})) == 3


def tmp_volume(**source):
    return {"spec": {"volumes": [{"name": "tmp", **source}]}}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (None, {"valueFrom": {"resourceFieldRef": {"resource": "limits.ephemeral-storage"}}}),
        (tmp_volume(emptyDir={"sizeLimit": "1Ki"}), {"value": "1024"}),
        (tmp_volume(emptyDir={"sizeLimit": "1Mi"}), {"value": "2048"}),
        (tmp_volume(persistentVolumeClaim={"claimName": "scratch"}), None),
    ],
)
def test_a_worker_is_told_how_much_disk_its_pod_may_use(given, expected):
    limits = {"limits": {"ephemeral-storage": "2Ki"}}
    worker = job(build=build_worker, resources=limits, podTemplate=given)
    name = "BOSS_DISK_BYTES"
    assert variables(worker).get(name) == (expected and {"name": name, **expected})


def test_a_native_sidecar_holds_its_gpus_beside_the_trainer():
    first, sidecar = {"name": "first", "resources": GPU}, {"restartPolicy": "Always"}
    assert gpus_of_job(job(podTemplate={"spec": {"initContainers": [first]}})) == 1
    assert gpus_of_job(job(podTemplate={"spec": {"initContainers": [first | sidecar]}})) == 2


@pytest.mark.parametrize("fields", [{}, {"prepares": True}, {"build": build_worker}])
def test_istio_is_asked_for_a_proxy_that_starts_before_the_trainer_and_outlives_it(fields):
    annotations = job(**fields)["spec"]["template"]["metadata"]["annotations"]
    assert annotations["sidecar.istio.io/nativeSidecar"] == "true"
    assert json.loads(annotations["proxy.istio.io/config"]) == {
        "holdApplicationUntilProxyStarts": True,
        "proxyMetadata": {"EXIT_ON_ZERO_ACTIVE_CONNECTIONS": "true"},
    }
