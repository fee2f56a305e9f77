"""Two teams on a real S3 server, with the keys and the identity file that the chart's Job made."""

import json
import sys
from types import SimpleNamespace

import pytest
from botocore.exceptions import ClientError

from boss_core.api.policy import PolicySource
from boss_core.store import StoreRefusedError
from boss_core.store.s3 import S3Store
from boss_operator.kube.chart import selftest
from boss_operator.kube.study.policy_lookup import find_policy
from boss_operator.kube.tenancy.isolation import allowed_actions
from boss_operator.reconcile.spec.policies import NoPolicyError
from boss_operator.settings import Settings
from tests.chart.release import EXTERNAL, NAME, Release, job_of, rendered, secrets, settings_of
from tests.conftest import serve
from tests.testbed import ROOT, containers
from tests.testbed.picky_s3 import running_picky_s3
from tests.testbed.processes import Daemon, answers, free_port
from tests.testbed.s3 import running_s3

STORE = f"{NAME}-store"
SHARED = {"AWS_ACCESS_KEY_ID": "released", "AWS_SECRET_ACCESS_KEY": "known-to-every-team"}
OWN_STORE = {"AWS_ACCESS_KEY_ID": "own-store", "AWS_SECRET_ACCESS_KEY": "made-by-hand"}
POLICY = json.dumps({"subPolicies": [[{"op": "Rotate", "probability": 1, "magnitude": 3}]]})
EVERYTHING = ["list", "read", "copy", "write", "delete"]


def what_the_pods_get(release, teams, folder):
    def reader(cluster):
        return lambda kind, name: cluster.get(f"{kind}/{name}")

    def env(pod, cluster):
        [container] = pod["spec"]["containers"]
        keys = (v for v in container["env"] if not v["name"].startswith("BOSS_SECRET_"))
        container["env"] = [v for v in keys if "secretKeyRef" in str(v)]
        return containers.environment(pod, reader(cluster))

    store = release.get(f"statefulset/{STORE}")["spec"]["template"]
    mounts = containers.mount(store, reader(release), folder)
    [flag] = [word for word in containers.command(store, {}) if word.startswith("-s3.config=")]
    mount, _, name = flag.partition("=")[2].rpartition("/")
    trial = job_of(release.settings())["spec"]["template"]
    return SimpleNamespace(
        identities=json.loads((mounts[mount] / name).read_text()),
        operator=env({"spec": release.operator()}, release),
        trials={team.namespace: env(trial, team) for team in teams},
    )


@pytest.fixture(scope="module")
def history(cluster, tmp_path_factory):
    """An installation with a release's shared keys is told to keep them, and then told nothing."""
    release, folder = Release(cluster), tmp_path_factory.mktemp("teams")
    ours = cluster.within(cluster.create_namespace())
    theirs = cluster.within(f"{ours.namespace}-2")  # one name starts with the other
    cluster.kubectl("create", "namespace", theirs.namespace)
    literals = [f"--from-literal={name}={value}" for name, value in SHARED.items()]
    release.kubectl("create", "secret", "generic", f"{STORE}-admin", *literals)
    values, steps = {"watchNamespaces": [ours.namespace, theirs.namespace]}, []
    with release.making_credentials(folder) as install:
        for store in ({"isolateNamespaces": False}, {"isolateNamespaces": None}):
            install(values | {"store": store})
            steps.append(what_the_pods_get(release, (ours, theirs), folder))
    assert secrets(ours).keys() == {STORE}
    return SimpleNamespace(
        shared=steps[0], isolated=steps[1], ours=ours.namespace, theirs=theirs.namespace
    )


@pytest.fixture(scope="module")
def server(history, tmp_path_factory):
    """Beside the chart's identities, it has one with the policy that the manual gives to copy."""
    config, file = history.isolated.identities, tmp_path_factory.mktemp("s3") / "s3.json"
    policy = (ROOT / "deploy/store-policy.json").read_text()
    policy = policy.replace("BUCKET", "boss").replace("FOLDER", "by-hand")
    keys = dict(zip(("accessKey", "secretKey"), OWN_STORE.values(), strict=True))
    config["identities"].append({"name": "own", "credentials": [keys], "policyNames": ["own"]})
    config["policies"].append({"name": "own", "content": policy})
    file.write_text(json.dumps(config))
    for s3 in serve(lambda folder: running_s3(folder, identities=file)):
        s3.client.create_bucket(Bucket="boss")
        for namespace in (history.ours, history.theirs):
            s3.client.put_object(Bucket="boss", Key=f"{namespace}/policy.json", Body=POLICY)
        yield s3


def bucket(server, keys):
    return S3Store("s3://boss", server.client_with(keys))


def use(server, env, monkeypatch):
    for name, value in (server.env | env).items():
        monkeypatch.setenv(name, value)


def test_false_keeps_the_keys_that_running_trials_hold(history):
    shared = history.shared
    assert [*shared.trials.values()] == [SHARED, SHARED]
    assert shared.operator.items() >= SHARED.items()
    [identity] = shared.identities["identities"]
    assert identity["actions"] == ["Admin"]
    assert [*identity["credentials"][0].values()] == [*SHARED.values()]


def test_a_teams_keys_reach_its_own_files_and_no_others(history, server):
    for one, other in [(history.ours, history.theirs), (history.theirs, history.ours)]:
        root = bucket(server, history.isolated.trials[one])
        own = root.within(one)
        assert allowed_actions(own, own, "policy.json") == EVERYTHING
        assert allowed_actions(own, root.within(other), "policy.json") == []
        assert allowed_actions(own, root, f"{other}/policy.json") == []


def test_the_operator_reaches_every_team_and_the_shared_keys_no_longer_work(history, server):
    root = bucket(server, history.isolated.operator)
    assert allowed_actions(root, root.within(history.theirs), "policy.json") == EVERYTHING
    with pytest.raises(StoreRefusedError, match="InvalidAccessKeyId"):
        bucket(server, SHARED).keys()


def test_a_team_can_upload_in_parts_but_cannot_set_a_rule_for_the_whole_bucket(history, server):
    client = server.client_with(history.isolated.trials[history.ours])
    where = {"Bucket": "boss", "Key": f"{history.ours}/large"}
    where["UploadId"] = client.create_multipart_upload(**where)["UploadId"]
    parts = [{"PartNumber": 1, "ETag": client.upload_part(**where, PartNumber=1, Body="")["ETag"]}]
    client.complete_multipart_upload(**where, MultipartUpload={"Parts": parts})

    def name_our_folder(request, **_):
        request.url += f"&prefix={history.ours}%2Fx"

    client.meta.events.register("before-sign.s3", name_our_folder)
    rule = {"Status": "Enabled", "Filter": {"Prefix": history.theirs}, "Expiration": {"Days": 1}}
    with pytest.raises(ClientError, match="AccessDenied"):
        client.put_bucket_lifecycle_configuration(
            Bucket="boss", LifecycleConfiguration={"Rules": [rule]}
        )


def test_helm_test_passes_the_policy_to_copy_and_fails_keys_that_reach_further(
    history, server, monkeypatch
):
    use(server, OWN_STORE, monkeypatch)
    assert selftest.store_problem("s3://boss/by-hand") is None
    assert selftest.isolation_problem("s3://boss/by-hand") is None
    use(server, history.isolated.operator, monkeypatch)
    monkeypatch.setattr(sys, "argv", ["", f"--operator=http://127.0.0.1:{free_port()}"])
    sys.argv += ["--store=s3://boss/by-hand", "--confined"]
    with pytest.raises(SystemExit, match="can list, read, write, delete outside"):
        selftest.main()


def test_helm_test_fails_the_test_beds_seaweedfs_for_both_its_leaks_and_passes_a_sound_server(
    history, server, monkeypatch
):
    def stored():
        return bucket(server, history.isolated.operator).keys()

    before, folder = stored(), f"s3://boss/{history.ours}"
    use(server, history.isolated.trials[history.ours], monkeypatch)
    monkeypatch.setattr(selftest, "operator_problem", lambda url: None)
    flags = ["--operator=", f"--store={folder}", "--confined", "--shared"]
    monkeypatch.setattr(sys, "argv", ["", *flags])
    with pytest.raises(SystemExit, match=r"^The S3 server .* contain `\.\.`, and it lists other"):
        selftest.main()
    with running_picky_s3(server) as front:
        monkeypatch.setenv("AWS_ENDPOINT_URL", front.url)
        selftest.main()
    assert stored() == before


def test_a_policy_is_read_only_from_the_studys_own_namespace_once_isolated(
    history, server, monkeypatch
):
    def find(folder, confined=True):
        source = PolicySource(uri=f"s3://boss/{folder}/policy.json")
        return find_policy(None, f"s3://boss/{history.ours}", source, confined=confined)

    use(server, history.isolated.operator, monkeypatch)
    assert find(history.ours).sub_policies
    for folder in (history.theirs, f"{history.ours}/../{history.theirs}"):
        with pytest.raises(NoPolicyError, match="must be inside this namespace's folder"):
            find(folder)
    assert find(history.theirs, confined=False).sub_policies


@pytest.mark.parametrize(
    ("store", "watched", "confined", "checks"),
    [
        ({}, [], True, ["--confined"]),
        ({}, ["a", "b"], True, ["--confined", "--shared"]),
        ({"isolateNamespaces": False}, ["a", "b"], False, []),
        (EXTERNAL["store"], ["a"], False, []),
        (EXTERNAL["store"], ["*"], True, ["--shared"]),
        (
            EXTERNAL["store"] | {"isolateNamespaces": None},
            ["a", "b"],
            True,
            ["--confined", "--shared"],
        ),
    ],
)
def test_namespaces_are_confined_except_one_team_on_its_own_store(
    helm, store, watched, confined, checks
):
    objects = rendered(helm, {"store": store, "watchNamespaces": watched})
    settings = Settings.model_validate(settings_of(objects[f"Deployment/{NAME}"]))
    assert settings.confines_namespaces == confined
    assert objects[f"Pod/{NAME}-test"]["spec"]["containers"][0]["args"][2:] == checks


def test_teams_may_forward_only_to_a_relay_which_carries_s3(helm, history, server, tmp_path):
    objects = rendered(helm, {})
    described = objects[f"ConfigMap/{STORE}"]["data"]
    rules = objects[f"Role/{STORE}-user"]["rules"]
    assert [rule["resourceNames"] for rule in rules] == [[described["pod"]]] * 2
    pod = objects[f"StatefulSet/{described['pod'].removesuffix('-0')}"]["spec"]["template"]
    _, *module, port, store = containers.command(pod, {})
    assert (port, store) == (f"--port={described['port']}", f"--store={STORE}.boss.svc:8333")

    port, store = free_port(), server.env["AWS_ENDPOINT_URL"].removeprefix("http://")
    command = [sys.executable, *module, f"--port={port}", f"--store={store}"]
    with Daemon(command, tmp_path / "relay.log") as relay:
        relay.wait_until(lambda: answers(f"http://127.0.0.1:{port}/healthz"))
        client = server.client_with(history.isolated.trials[history.ours], port)
        own, data = S3Store(f"s3://boss/{history.ours}", client), bytes(range(256)) * 2**12
        own.write("weights", data)
        assert own.read("weights", limit=len(data)) == data
