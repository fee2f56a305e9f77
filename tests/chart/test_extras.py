"""NetworkPolicies, the ServiceMonitor and the dashboard, none of whose real users run here."""

import base64
import os
import sys
from pathlib import Path

import optuna
import pytest

from tests.chart.release import NAME, job_of, rendered, settings_of
from tests.testbed import containers
from tests.testbed.processes import run

NAMESPACE_NAME = "kubernetes.io/metadata.name"
PROMETHEUS = {"namespaceSelector": {"matchLabels": {NAMESPACE_NAME: "monitoring"}}}
PIPELINES = {"namespaceSelector": {"matchLabels": {NAMESPACE_NAME: "pipelines"}}}
VALUES = {
    "watchNamespaces": ["team"],
    "networkPolicy": {"enabled": True, "metricsFrom": [PROMETHEUS], "storeFrom": [PIPELINES]},
    "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
    "dashboard": {"enabled": True},
    "database": {"backup": {"schedule": "@daily", "existingClaim": "dumps"}},
}


@pytest.fixture(scope="module")
def objects(helm):
    return rendered(helm, VALUES)


def selects(selector, labels):
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        rule["key"] in labels and labels[rule["key"]] in rule.get("values", labels.values())
        for rule in selector.get("matchExpressions", [])
    )


def test_the_api_server_takes_the_policies(release):
    release.install({"networkPolicy": VALUES["networkPolicy"]})
    assert len(release.get("networkpolicies")["items"]) == 3


def test_the_policies_let_in_only_the_pods_that_need_each_server(objects):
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
        "test": ("team", pod(f"Pod/{NAME}-test")),
        "trial": ("team", trial),
        "trial elsewhere": ("other", trial),
        "neighbour": ("boss", stranger),
        "team mate": ("team", stranger),
        "prometheus": ("monitoring", stranger),
        "step": ("pipelines", stranger),
    }

    def admits(peer, namespace, client):
        spaces = peer.get("namespaceSelector", {"matchLabels": {NAMESPACE_NAME: "boss"}})
        return selects(spaces, {NAMESPACE_NAME: namespace}) and selects(
            peer.get("podSelector", {}), client["metadata"]["labels"]
        )

    def let_in(name):
        server = pod(name)
        policies = [o["spec"] for o in objects.values() if o["kind"] == "NetworkPolicy"]
        [policy] = [p for p in policies if selects(p["podSelector"], server["metadata"]["labels"])]
        [rule], [port] = policy["ingress"], server["spec"]["containers"][0]["ports"]
        assert rule["ports"] == [{"protocol": "TCP", "port": port["containerPort"]}]
        return {n for n, c in clients.items() if any(admits(peer, *c) for peer in rule["from"])}

    assert let_in(f"Deployment/{NAME}") == {"test", "prometheus"}
    assert let_in(f"StatefulSet/{NAME}-postgres") == {"operator", "dashboard", "backup"}
    assert let_in(f"StatefulSet/{NAME}-store") == {"operator", "relay", "trial", "test", "step"}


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


def test_the_dashboard_is_given_a_ledger_that_it_can_read_and_not_change(
    objects, postgres, tmp_path
):
    url = postgres.create_database()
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
