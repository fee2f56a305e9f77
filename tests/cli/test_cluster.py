"""The command against the chart on a real API server, and a real S3 server. No pod runs."""

import json
import os
import sys
from pathlib import Path

import psutil
import pytest

import boss_client
from boss_client import BossError, terminal
from boss_client.cluster import service_account
from boss_client.monitor import polling
from boss_core.documents import digest_of
from tests.builders import NOON, manifest
from tests.chart.release import EXTERNAL, NAME, Release, template
from tests.cli.studies import export_of, files_in, status_after_run
from tests.testbed import tools
from tests.testbed.processes import free_port, run, wait_until

KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")


@pytest.fixture(scope="module")
def study(tmp_path_factory, s3):
    """The status of a finished study, of whose folder s3://boss/team/study is a copy."""
    status = status_after_run(tmp_path_factory.mktemp("runs"))
    folder = Path(status.uri)
    s3.client.create_bucket(Bucket="boss")
    for path in folder.rglob("*.*"):
        key = f"team/study/{path.relative_to(folder)}"
        s3.client.put_object(Bucket="boss", Key=key, Body=path.read_bytes())
    return status


def new_team(cluster, study, **roles):
    """A namespace that has the study, and a user for each of the chart's ClusterRoles."""
    team = cluster.within(cluster.create_namespace())
    cluster_roles = template(team.helm, {}, "-s=templates/user-roles.yaml").stdout
    team.kubectl("apply", "-f-", input=cluster_roles)
    team.apply(manifest())
    patch = json.dumps({"status": study.to_dict()}).replace(study.uri, "s3://boss/team/study")
    team.kubectl("patch", "bossstudy/study", "--subresource=status", "--type=merge", "-p", patch)
    for user, role in roles.items():
        team.kubectl(
            "create", "rolebinding", user, f"--clusterrole={NAME}-{role}", f"--user={user}"
        )
    return team


@pytest.fixture
def log_in(cluster, tmp_path, monkeypatch):
    """Makes a user's kubeconfig the default one. Its context `elsewhere` has no namespace."""
    monkeypatch.setenv("PATH", str(tools.prefix("kubernetes") / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("KUBECACHEDIR", str(cluster.folder / "kubectl"))

    def log_in(user, team):
        config = json.loads(cluster.kubeconfig.read_text())
        [context] = config["contexts"]
        config["contexts"].append({"name": "elsewhere", "context": dict(context["context"])})
        context["context"]["namespace"] = team.namespace
        config["users"][0]["user"]["as"] = user
        (path := tmp_path / f"{user}.json").write_text(json.dumps(config))
        monkeypatch.setenv("KUBECONFIG", str(path))
        return path

    return log_in


class TestAStoreOfYourOwn:
    @pytest.fixture(scope="class")
    @classmethod
    def values(cls, s3):
        return EXTERNAL | {"store": {"uri": "s3://boss", "endpoint": s3.env["AWS_ENDPOINT_URL"]}}

    @pytest.fixture(scope="class")
    @classmethod
    def team(cls, cluster, study, values):
        team = new_team(cluster, study, viewer="viewer")
        Release(cluster).install(values | {"watchNamespaces": [team.namespace]})
        return team

    @pytest.fixture(autouse=True)
    def own_keys(self, s3, monkeypatch):
        for name in KEYS:
            monkeypatch.setenv(name, s3.env[name])

    def test_the_plugin_takes_the_contexts_namespace_and_announces_the_endpoint(
        self, team, log_in, s3, monkeypatch
    ):
        log_in("viewer", team)
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        listed = run("kubectl", "boss", "trials", "study", "-o", "json")
        assert len(json.loads(listed.stdout)) == 2
        assert f"{s3.env['AWS_ENDPOINT_URL']}, with your AWS credentials" in listed.stderr
        assert "Usage: kubectl boss pull" in run("kubectl", "boss", "pull", check=False).stderr

    def test_context_and_kubeconfig_choose_as_in_kubectl(self, boss, team, log_in):
        viewer = log_in("viewer", team)
        log_in("stranger", team)
        assert boss("trials", "bossstudy/study", "--kubeconfig", viewer).exit_code == 0
        elsewhere = ["--kubeconfig", viewer, "--context", "elsewhere"]
        assert boss("trials", "study", *elsewhere).exit_code == 2
        assert boss("trials", "study", *elsewhere, "-n", team.namespace).exit_code == 0
        assert "has no study named other" in boss("trials", "other", "--kubeconfig", viewer).stderr

    def test_an_endpoint_in_the_users_own_files_wins(self, boss, team, log_in, s3, monkeypatch):
        log_in("viewer", team)
        Path("aws").write_text(f"[default]\nendpoint_url = {s3.env['AWS_ENDPOINT_URL']}\n")
        monkeypatch.setenv("AWS_CONFIG_FILE", "aws")
        result = boss("trials", "study", "-n", team.namespace)
        assert (result.exit_code, result.stderr) == (0, "")

    def test_a_submitted_study_is_pending_until_an_operator_has_seen_it(self, boss, team, log_in):
        team.kubectl("create", "rolebinding", "e", f"--clusterrole={NAME}-editor", "--user=editor")
        log_in("editor", team)
        search = boss_client.submit(manifest("new", "AugSearch"))
        assert (search.status["phase"], search.trials()) == ("Pending", [])
        assert team.get("augsearch/new")["metadata"]["generation"] == 1
        listed = boss("list", "-n", team.namespace).stdout.splitlines()
        assert [line.split()[:4] for line in listed[1:]] == [
            ["new", "AugSearch", "Pending", "0"],
            ["study", "BossStudy", "Succeeded", "2/2"],
        ]
        with pytest.raises(TimeoutError, match="No operator has picked up the study"):
            search.wait(timeout=0)
        team.kubectl("delete", "augsearch/new")
        with pytest.raises(BossError, match="new has been deleted"):
            search.wait()
        log_in("viewer", team)
        with pytest.raises(BossError, match='cannot patch resource "bossstudies"'):
            boss_client.submit(manifest())

    def test_a_retained_study_is_listed_and_pulled(self, boss, team, study, log_in, s3):
        folder, retention = Path(study.uri), {"since": NOON, "expiresAt": NOON}
        files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}
        files.pop("status.json", None)
        stopped = json.loads(files["study.json"]) | {"phase": "Running", "retention": retention}
        files["study.json"] = json.dumps(stopped, default=str).encode()
        for name in ("old", "in-use"):
            for key, data in files.items():
                s3.client.put_object(
                    Bucket="boss", Key=f"{team.namespace}/{name}/{key}", Body=data
                )
        s3.client.put_object(Bucket="boss", Key=f"{team.namespace}/images/1.png")
        team.apply(manifest("in-use"))
        status = {"status": study.to_dict() | {"uri": f"s3://boss/{team.namespace}/in-use"}}
        flags = "--subresource=status", "--type=merge", f"--patch={json.dumps(status)}"
        team.kubectl("patch", "bossstudy/in-use", *flags)
        own = "--kubeconfig", log_in("viewer", team)

        _, line = boss("list", "--retained", *own).stdout.splitlines()
        team.kubectl("delete", "bossstudy/in-use")
        words = line.split()
        assert words[:4] == ["retained/old", "BossStudy", "Stopped", "2"]
        assert (int(words[5]), words[-1]) == (len(files), f"{NOON:%Y-%m-%dT%H:%MZ}")
        assert "has been deleted" in boss("status", "retained/old", "--watch", *own).stdout
        assert boss("pull", "retained/old", "--out", "out", *own).exit_code == 0
        assert "Give -n NAMESPACE" in boss("list", "--retained").stderr

    def test_a_report_is_watched_through_an_outage_to_its_end(
        self, boss, team, study, log_in, s3, monkeypatch
    ):
        log_in("viewer", team)
        overview = {"Bucket": "boss", "Key": "team/study/study.json"}
        body = (Path(study.uri) / "study.json").read_bytes()

        def set_status(status):
            patch = json.dumps({"status": status.to_dict() | {"uri": "s3://boss/team/study"}})
            flags = "--subresource=status", "--type=merge", "-p", patch
            team.kubectl("patch", "bossstudy/study", *flags)

        def act_on(message):
            if message.startswith("Open page.html"):
                s3.client.delete_object(**overview)
                set_status(study)
            elif "Trying again" in message:
                s3.client.put_object(**overview, Body=body)

        set_status(study.transition("Running", "Training", ""))
        monkeypatch.setattr(terminal, "say", act_on)
        monkeypatch.setattr(polling, "interval", lambda backend: 0)
        monkeypatch.setattr(polling, "_RETRY_SECONDS", 0)
        result = boss("report", "study", "-n", team.namespace, "--out=page.html", "--watch")
        page = Path("page.html").read_text()
        assert (result.exit_code, f"Trial {study.best.trial} won" in page) == (0, True)
        assert "updates itself" not in page

    def test_refused_credentials_come_with_advice(self, boss, team, log_in, monkeypatch):
        log_in("viewer", team)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
        result = boss("trials", "study", "-n", team.namespace)
        assert result.exit_code == 2
        assert "check your credentials" in result.stderr

    def test_weights_that_a_trial_rewrote_along_with_their_digests_are_refused(
        self, boss, team, study, log_in, s3
    ):
        log_in("viewer", team)
        folder, forged = Path(study.uri), b"forged"
        files = [folder / "study.json", *export_of(folder).iterdir()]

        def upload(change):
            for path in files:
                key = f"team/study/{path.relative_to(folder)}"
                s3.client.put_object(Bucket="boss", Key=key, Body=change(path))

        def forge(path):
            digests = study.export.digest.encode(), digest_of(forged).encode()
            return forged if path.suffix == ".safetensors" else path.read_bytes().replace(*digests)

        upload(forge)
        result = boss("pull", "study", "-n", team.namespace, "--out", "out")
        upload(Path.read_bytes)
        assert (result.exit_code, Path("out/model.safetensors").exists()) == (1, False)

    def test_a_store_is_never_guessed_but_one_for_all_namespaces_is_found(
        self, boss, cluster, study, values, log_in
    ):
        team, release = new_team(cluster, study, viewer="viewer"), Release(cluster)
        log_in("viewer", team)
        assert "has no configmap/" in boss("trials", "study", "-n", team.namespace).stderr
        release.install(values | {"watchNamespaces": ["*"]})
        try:
            assert boss("trials", "study", "-n", team.namespace).exit_code == 0
        finally:
            release.helm("uninstall", NAME)


class TestTheBundledStore:
    @pytest.fixture(scope="class")
    @classmethod
    def release(cls, cluster):
        return Release(cluster)

    @pytest.fixture(scope="class")
    @classmethod
    def team(cls, cluster, release, study, s3):
        team = new_team(cluster, study, viewer="viewer", editor="editor", trusted="editor")
        release.install({"watchNamespaces": [team.namespace]})
        keys = (f"--from-literal={name}={s3.env[name]}" for name in KEYS)
        team.kubectl("create", "secret", "generic", f"{NAME}-store", *keys)
        release.kubectl(
            "create", "rolebinding", "t", f"--role={NAME}-store-user", "--user=trusted"
        )
        running = ["--subresource=status", "-p", '{"status": {"phase": "Running"}}']
        patch = ["patch", f"pod/{NAME}-relay-0", *running]
        wait_until(lambda: not release.kubectl(*patch, check=False).returncode, "the relay's pod")
        return team

    @pytest.mark.parametrize(
        ("user", "refusal"),
        [
            ("viewer", 'cannot get resource "secrets"'),
            ("editor", 'cannot get resource "pods"'),
            ("trusted", "does not have a host assigned"),  # only a kubelet is missing
        ],
    )
    def test_a_missing_permission_is_named(
        self, boss, release, team, log_in, capfd, user, refusal
    ):
        log_in(user, team)
        result = boss("trials", "study", "-n", team.namespace)
        assert result.exit_code == 2
        assert refusal in result.stderr + capfd.readouterr().err
        assert f"the Role {NAME}-store-user in {release.namespace}" in result.stderr

    def test_a_viewer_gets_the_status_without_the_running_trials(self, boss, team, study, log_in):
        log_in("viewer", team)
        team.apply(manifest("running"))
        running = study.replace(phase="Running", trials=study.trials.replace(running=1))
        patch = json.dumps({"status": running.to_dict() | {"uri": "s3://boss/team/running"}})
        team.kubectl(
            "patch", "bossstudy/running", "--subresource=status", "--type=merge", "-p", patch
        )
        result = boss("status", "running", "-n", team.namespace)
        assert (result.exit_code, "2 succeeded, 1 running" in result.stdout) == (0, True)
        assert "The running trials and the advice are not shown" in result.stderr

    def test_a_pod_needs_no_kubectl(self, boss, cluster, release, team, s3, tmp_path, monkeypatch):
        team.kubectl("create", "serviceaccount", "step")
        [server] = (c["cluster"] for c in json.loads(cluster.kubeconfig.read_text())["clusters"])
        (tmp_path / "token").write_text(team.kubectl("create", "token", "step").stdout)
        (tmp_path / "namespace").write_text(team.namespace)
        (tmp_path / "ca.crt").symlink_to(server["certificate-authority"])
        # No DNS runs here, so S3's own address stands in for the Service's.
        described = f"configmap/{NAME}-store"
        service = f"http://{NAME}-store.{release.namespace}.svc:8333"
        assert team.get(described)["data"]["service"] == service
        address = json.dumps({"data": {"service": s3.env["AWS_ENDPOINT_URL"]}})
        team.kubectl("patch", described, "-p", address)
        monkeypatch.setattr(service_account, "MOUNT", tmp_path)
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", server["server"].rpartition(":")[2])
        monkeypatch.setenv("PATH", str(tmp_path))

        with pytest.raises(BossError, match=r'step" cannot patch resource "bossstudies"'):
            boss_client.submit(manifest())
        account = f"--serviceaccount={team.namespace}:step"
        team.kubectl("create", "rolebinding", "step", f"--clusterrole={NAME}-editor", account)
        wait_until(lambda: not boss("list", "-n", team.namespace).exit_code, "the role")
        study = boss_client.submit(manifest()).wait(timeout=0)  # as a step that is retried
        assert len(study.trials()) == 2
        assert (study.pull("out") / "model.safetensors").is_file()
        with pytest.raises(BossError, match="has no study named other"):
            boss_client.find("other", namespace=team.namespace)
        with pytest.raises(BossError, match=r"The API server refused: .*seed"):
            boss_client.submit(manifest(seed=1))

    def test_it_is_read_with_the_trials_keys_and_none_of_the_users_settings(
        self, boss, release, team, study, s3, log_in, tmp_path, monkeypatch
    ):
        log_in("trusted", team)
        # With no kubelet, S3's own address stands in for the forwarded one. tests/e2e forwards.
        address = s3.env["AWS_ENDPOINT_URL"].removeprefix("http://")
        (tmp_path / "kubectl").write_text(
            "#!/bin/sh\n"
            f'[ "$1" = port-forward ] || exec {tools.program("kubernetes", "kubectl")} "$@"\n'
            f'echo "$$ $*" > forwarded; echo "Forwarding from {address} -> 8333"; exec sleep 60\n'
        )
        (tmp_path / "kubectl").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        for name in (*KEYS, "AWS_SESSION_TOKEN", "AWS_PROFILE"):
            monkeypatch.setenv(name, "the-users-own")
        for name in ("AWS_ENDPOINT_URL", "http_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)

        result = boss("pull", "study", "-n", team.namespace, "--out", "out")
        assert (result.exit_code, result.stderr) == (0, "")
        weights = (export_of(Path(study.uri)) / "model.safetensors").read_bytes()
        pulled = files_in("out")
        assert (pulled.pop("model.safetensors"), [*pulled]) == (weights, ["model.json"])
        pid, *words = Path("forwarded").read_text().split()
        assert {f"pod/{NAME}-relay-0", ":8333", f"--namespace={release.namespace}"} <= set(words)
        assert not psutil.pid_exists(int(pid))
