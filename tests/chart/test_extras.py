"""NetworkPolicies, the ServiceMonitor and the dashboard, none of whose real users run here."""

import base64
import os
import shutil
import sys
from pathlib import Path

import optuna
import pytest

from tests.chart.release import NAME, job_of, rendered, settings_of
from tests.conftest import serve
from tests.testbed import CHART, ROOT, containers
from tests.testbed.network_policies import NAMESPACE_NAME, admits, selects
from tests.testbed.pgbouncer import running_pgbouncer
from tests.testbed.processes import run

PROMETHEUS = {"namespaceSelector": {"matchLabels": {NAMESPACE_NAME: "monitoring"}}}
PIPELINES = {"namespaceSelector": {"matchLabels": {NAMESPACE_NAME: "pipelines"}}}
VALUES = {
    "watchNamespaces": ["team"],
    "networkPolicy": {"metricsFrom": [PROMETHEUS], "storeFrom": [PIPELINES]},
    "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
    "dashboard": {"enabled": True},
    "database": {"backup": {"schedule": "@daily", "existingClaim": "dumps"}},
}


@pytest.fixture(scope="module")
def objects(helm):
    return rendered(helm, VALUES)


def test_an_older_charts_defaults_cannot_be_reused(release, tmp_path):
    (tmp_path / "Chart.yaml").write_text((CHART / "Chart.yaml").read_text())
    shutil.copy(ROOT / "tests/released/7d1a385/values/defaults.yaml", tmp_path / "values.yaml")
    release.install(chart=tmp_path)
    upgrade = ["upgrade", NAME, CHART, "--no-hooks"]
    refused = release.helm(*upgrade, "--reuse-values", check=False)
    assert "Upgrade with --reset-then-reuse-values" in refused.stderr
    release.helm(*upgrade, "--reset-then-reuse-values")
    assert len(release.get("networkpolicies")["items"]) == 3


def clients_of_the_servers(objects, team):
    """Who may reach the operator, Postgres and the store, if the studies run in `team`."""

    def pod(name):
        return objects[name]["spec"].get("template", objects[name])

    trial = job_of(settings_of(objects[f"Deployment/{NAME}"]))["spec"]["template"]
    backup = objects[f"CronJob/{NAME}-backup"]["spec"]["jobTemplate"]
    stranger = {"metadata": {"labels": {}}}
    clients = {
        "operator": ("boss", pod(f"Deployment/{NAME}")),
        "dashboard": ("boss", pod(f"Deployment/{NAME}-dashboard")),
        "backup": ("boss", backup["spec"]["template"]),
        "relay": ("boss", pod(f"StatefulSet/{NAME}-relay")),
        "test": (team, pod(f"Pod/{NAME}-test")),
        "trial": (team, trial),
        "trial elsewhere": ("other", trial),
        "neighbour": ("boss", stranger),
        "team mate": (team, stranger),
        "prometheus": ("monitoring", stranger),
        "step": ("pipelines", stranger),
    }

    def let_in(name, port):
        policies = [o for o in objects.values() if o["kind"] == "NetworkPolicy"]
        return {
            client
            for client, (namespace, own) in clients.items()
            if admits(
                policies, {"metadata": own["metadata"] | {"namespace": namespace}}, pod(name), port
            )
        }

    servers = f"Deployment/{NAME}", f"StatefulSet/{NAME}-postgres", f"StatefulSet/{NAME}-store"
    return set(clients), *map(let_in, servers, (8080, 5432, 8333))


def test_by_default_a_trial_beside_the_servers_reaches_only_s3(helm):
    objects = rendered(helm, VALUES | {"watchNamespaces": [], "networkPolicy": {}})
    everyone, operator, postgres, store = clients_of_the_servers(objects, "boss")
    assert everyone - operator == {"trial", "trial elsewhere"}
    assert postgres == {"operator", "dashboard", "backup"}
    assert everyone - store == {"trial elsewhere", "prometheus", "step"}
    [rule] = objects[f"NetworkPolicy/{NAME}-store"]["spec"]["ingress"]
    assert [port["port"] for port in rule["ports"]] == [8333, 15008]


def test_the_policies_let_in_only_the_pods_that_need_each_server(objects):
    _, operator, postgres, store = clients_of_the_servers(objects, "team")
    assert operator == {"test", "prometheus"}
    assert postgres == {"operator", "dashboard", "backup"}
    assert store == {"operator", "relay", "trial", "team mate", "test", "step"}


def test_no_pod_that_must_end_gets_a_sidecar_that_would_outlive_it(objects):
    def sidecar(found):
        while "containers" not in found["spec"]:
            found = found["spec"].get("jobTemplate") or found["spec"]["template"]
        if found["metadata"]["labels"].get("sidecar.istio.io/inject") == "false":
            return "none"
        is_native = found["metadata"].get("annotations", {}).get("sidecar.istio.io/nativeSidecar")
        return "native" if is_native == "true" else "endless"

    ending = {n: sidecar(o) for n, o in objects.items() if o["kind"] in ("Pod", "Job", "CronJob")}
    # Those that call a server keep theirs, as the server may insist on mutual TLS.
    assert ending == {
        f"Job/{NAME}-credentials": "none",
        f"CronJob/{NAME}-backup": "native",
        f"Pod/{NAME}-test": "native",
    }


def test_the_service_monitor_leads_to_the_operators_health_port(objects):
    monitor, operator = objects[f"ServiceMonitor/{NAME}"], objects[f"Deployment/{NAME}"]
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    [service] = [
        o["spec"]
        for o in objects.values()
        if o["kind"] == "Service" and selects(monitor["spec"]["selector"], o["metadata"]["labels"])
    ]
    pod = operator["spec"]["template"]
    assert selects({"matchLabels": service["selector"]}, pod["metadata"]["labels"])
    [endpoint] = monitor["spec"]["endpoints"]
    target = {port["name"]: port["targetPort"] for port in service["ports"]}[endpoint["port"]]
    ports = {port["name"]: port["containerPort"] for port in pod["spec"]["containers"][0]["ports"]}
    assert ports[target] == settings_of(operator)["healthPort"]


# Opens the URL that it is given as optuna-dashboard does, then presses its delete button.
STAND_IN_DASHBOARD = """
import sys, optuna
storage = optuna.storages.RDBStorage(
    sys.argv[-1], skip_compatibility_check=True, skip_table_creation=True
)
print(*sys.argv[1:-1], *optuna.get_all_study_names(storage))
optuna.delete_study(study_name="ledger", storage=storage)
"""


@pytest.fixture
def pooler(postgres):
    yield from serve(running_pgbouncer, postgres.create_database(), "transaction")


def test_the_dashboard_is_given_a_ledger_that_it_can_read_and_not_change(
    objects, pooler, tmp_path
):
    url = pooler.url
    optuna.create_study(study_name="ledger", storage=url.replace(":", "+psycopg2:", 1))
    (tmp_path / "optuna-dashboard").write_text(STAND_IN_DASHBOARD)
    (tmp_path / "optuna-dashboard").chmod(0o755)
    pod = objects[f"Deployment/{NAME}-dashboard"]["spec"]["template"]
    secret = {"data": {"uri": base64.b64encode(f"{url}\n".encode())}}
    env = containers.environment(pod, lambda *_: secret)
    env["PATH"] = f"{tmp_path}{os.pathsep}{Path(sys.executable).parent}"
    result = run(*containers.command(pod, env), env=env, check=False)
    assert result.stdout.split() == ["--host=127.0.0.1", "--port=8080", "ledger"]
    assert "in a read-only transaction" in result.stderr
    # The pooler hands the dashboard's connection on, and the operator must be able to write to it.
    optuna.delete_study(study_name="ledger", storage=url.replace(":", "+psycopg2:", 1))
