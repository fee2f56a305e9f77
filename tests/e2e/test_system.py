"""The product as a user installs it: its images, its chart and the bundled servers."""

import json

import pytest

from boss_core.documents import digest_of
from boss_operator.runners.jobs.job_builder import STUDY_LABEL
from tests.e2e.faults import poll
from tests.e2e.inspection import digest_in_s3, in_operator, kubectl_boss, trials_in_postgres
from tests.e2e.manifests import plain_study
from tests.e2e.system import describe
from tests.testbed import CHART, ROOT
from tests.testbed.installation import RELEASE
from tests.testbed.processes import Daemon

STORE = f"pod/{RELEASE}-store-0"


@pytest.fixture(scope="module")
def study(system):
    """Runs the digits study. Returns its status, and the GPUs that each Job asked for."""
    gpus = r"{.spec.template.spec.containers[0].resources.limits.nvidia\.com/gpu}"
    columns = f'--output=jsonpath={{.metadata.name}} {gpus}{{"\\n"}}'
    # Finished Jobs are deleted at once, so they have to be seen as they pass.
    watch = system.command(
        "kubectl", "get", "jobs", f"--selector={STUDY_LABEL}", "--watch", columns
    )
    with Daemon(watch, system.folder / "jobs.log") as jobs:
        system.kubectl("apply", f"--filename={ROOT / 'examples' / 'digits.yaml'}")
        finished = ["wait", "--for=condition=Finished", "bossstudy/digits", "--timeout=15m"]
        assert system.kubectl(*finished, check=False).returncode == 0, describe(system)
    asked = dict(line.split(" ", 1) for line in jobs.log.read_text().splitlines())
    return system.get("bossstudy/digits")["status"], asked


def test_the_study_ends_with_a_good_model(study):
    status, _ = study
    assert status["phase"] == "Succeeded"
    assert status["trials"]["succeeded"] + status["trials"]["pruned"] == 12
    assert status["best"]["testScore"] >= 0.95


def test_each_trial_and_the_export_ran_as_a_job_with_a_gpu(study):
    _, asked = study
    assert list(asked.values()) == ["1"] * 13


def test_plain_optuna_loads_the_trials_from_postgres(system, study):
    trials = trials_in_postgres(system)
    prefix = "/".join(study[0]["uri"].split("/")[-2:])
    assert prefix.startswith(f"{system.namespace}/digits")
    states = trials[f"{prefix}/warmup"] + trials[f"{prefix}/distillation"]
    assert len(states) == 12
    assert set(states) <= {"COMPLETE", "PRUNED"}


def test_the_exported_model_is_in_s3(system, study):
    export = study[0]["export"]
    assert digest_in_s3(system, export["uri"]) == export["digest"]


def test_kubectl_boss_reads_the_bundled_store_with_only_a_kubeconfig(system, study, tmp_path):
    boss = kubectl_boss(system, tmp_path)
    rows = json.loads(boss("trials", "digits", "-o", "json"))
    assert len(rows) == 12
    nodes = {node["metadata"]["name"] for node in system.get("nodes")["items"]}
    assert all(row["device"] and row["node"] in nodes for row in rows)
    assert "Epoch 1:" in boss("logs", "digits", "--trial=0")
    boss("report", "digits", "--out=report.html")
    assert "digits" in (tmp_path / "report.html").read_text()
    boss("pull", "digits", "--out=winner")
    weights = digest_of((tmp_path / "winner/model.safetensors").read_bytes())
    card = json.loads((tmp_path / "winner/model.json").read_text())
    assert weights == card["weights"] == study[0]["export"]["digest"]


def test_a_study_trains_with_the_policy_that_a_search_found(system, study):
    system.kubectl("apply", f"--filename={ROOT / 'examples' / 'digits-augmented.yaml'}")
    finished = ["wait", "--for=condition=Finished", "bossstudy/digits-augmented", "--timeout=15m"]
    assert system.kubectl(*finished, check=False).returncode == 0, describe(system)
    policy = system.get("augsearch/digits-policy")["status"]["policy"]
    status = system.get("bossstudy/digits-augmented")["status"]
    assert len(policy["subPolicies"]) == 6
    assert status["policy"]["digest"] == policy["digest"] == digest_in_s3(system, policy["uri"])
    assert status["best"]["testScore"] >= 0.8


def test_the_operators_image_has_no_torch(system):
    code = """
        import importlib.util, json
        print(json.dumps([n for n in ("optuna", "torch") if importlib.util.find_spec(n)]))
    """
    assert in_operator(system, code) == ["optuna"]


def test_the_bundled_store_opens_only_s3_and_its_grpc_port_to_other_pods(system):
    table = system.kubectl("exec", STORE, "--", "cat", "/proc/net/tcp", "/proc/net/tcp6").stdout
    rows = [line.split() for line in table.splitlines()]
    listening = [row[1].split(":") for row in rows if row[3] == "0A"]
    loopback = "0100007F"
    assert {int(port, 16) for host, port in listening if host != loopback} == {8333, 18333}


def test_the_bundled_store_refuses_anonymous_clients_on_both_ports(system):
    code = """
        import json, socket, ssl, sys, urllib.error, urllib.request
        refusals = []
        try:
            urllib.request.urlopen(f"http://{sys.argv[1]}:8333/boss")
        except urllib.error.HTTPError as error:
            refusals.append(error.code)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        tls.set_alpn_protocols(["h2"])
        try:
            tls.wrap_socket(socket.create_connection((sys.argv[1], 18333), timeout=10)).recv(1)
        except ssl.SSLError as error:
            refusals.append(error.reason)
        print(json.dumps(refusals))
    """
    address = system.get(STORE)["status"]["podIP"]
    assert in_operator(system, code, address) == [403, "TLSV13_ALERT_CERTIFICATE_REQUIRED"]


def test_the_bundled_store_stays_with_the_master_that_it_first_reaches(system):
    """A client that is redirected connects twice, and the master may then flood it."""
    log = system.kubectl("logs", STORE).stdout
    assert "+ client .filer" in log
    assert "redirected to leader" not in log


def test_a_pod_that_asks_for_a_gpu_and_finds_none_blocks_its_study(local_system):
    system = local_system
    values = json.loads(system.helm("get", "values", RELEASE, "--output=json").stdout)
    del values["trainer"]["podTemplate"]["spec"]["containers"][0]["env"]  # It allows the CPU.
    system.helm("upgrade", RELEASE, CHART, "--values=-", "--wait", input=json.dumps(values))
    system.apply(plain_study("no-driver"))
    system.kubectl("wait", "--for=condition=Blocked", "bossstudy/no-driver", "--timeout=5m")
    status = system.get("bossstudy/no-driver")["status"]
    system.kubectl("delete", "bossstudy/no-driver", "--cascade=foreground")
    system.helm("rollback", RELEASE, "--wait")
    [blocked] = [condition for condition in status["conditions"] if condition["type"] == "Blocked"]
    assert "cannot use its GPU. It finds no NVIDIA driver" in blocked["message"]
    assert (blocked["reason"], status["trials"]["succeeded"]) == ("Misconfigured", 0)


def test_trials_and_weights_survive_uninstall_and_reinstall(system, study):
    export, trials = study[0]["export"], trials_in_postgres(system)
    values = system.helm("get", "values", RELEASE, "--output=json").stdout
    system.helm("uninstall", RELEASE)  # Its --wait can return while pods are still ending.
    poll(lambda: system.get("pods")["items"] == [], "the release's pods to go")

    system.helm("install", RELEASE, CHART, "--values=-", "--wait", input=values)
    assert trials_in_postgres(system) == trials
    assert digest_in_s3(system, export["uri"]) == export["digest"]
    assert system.get("bossstudy/digits")["status"]["export"] == export
