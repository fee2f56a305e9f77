"""The alerts and Grafana's dashboard, as the chart renders them. Grafana itself does not run."""

import json
import math
import os
import re
import shutil
from pathlib import Path
from string import Template

import pytest
import yaml

from tests.chart import studies
from tests.chart.release import NAME, rendered
from tests.testbed import CHART, tools
from tests.testbed.installation import SHARED_KEYS
from tests.testbed.processes import run, wait_until
from tests.testbed.prometheus import running_prometheus

PROMTOOL = shutil.which(
    "promtool", path=f"{tools.TOOLS / 'promtool'}{os.pathsep}{os.environ['PATH']}"
)


@pytest.mark.skipif(not PROMTOOL, reason="promtool is not installed")
def test_each_alert_fires_when_it_should_and_only_for_its_own_release(helm, tmp_path):
    flags = ["--set=prometheusRule.enabled=true,prometheusRule.labels.release=prometheus"]
    flags += ["--namespace=ml", "--show-only=templates/metrics.yaml"]
    _, rule = yaml.safe_load_all(helm("template", "team", CHART, *flags).stdout)
    assert rule["metadata"]["labels"]["release"] == "prometheus"
    (tmp_path / "rules.yaml").write_text(json.dumps(rule["spec"]))
    cases = shutil.copy(Path(__file__).with_name("alert_cases.yaml"), tmp_path)
    run(PROMTOOL, "check", "rules", "--lint-fatal", CHART / "monitoring" / "alerts.yaml")
    run(PROMTOOL, "test", "rules", cases)


def scrape_config(objects, installation):
    """What the Prometheus Operator makes of the ServiceMonitor."""
    [endpoint] = objects[f"ServiceMonitor/{NAME}"]["spec"]["endpoints"]
    service = objects[f"Service/{NAME}-metrics"]["metadata"]
    labels = {"namespace": service["namespace"]}
    return {
        "job_name": service["name"],
        "metrics_path": endpoint["path"],
        "honor_labels": endpoint["honorLabels"],
        "static_configs": [{"targets": [installation.metrics_address()], "labels": labels}],
    }


def queries_of(dashboard, job):
    """Return the queries of variables and panels, by title, as Grafana would send them."""
    variables = {variable["name"]: variable for variable in dashboard["templating"]["list"]}
    queries = [
        (name, re.sub(r"label_values\((.*), (\w+)\)", r"count by (\2) (\1)", variable["query"]))
        for name, variable in variables.items()
        if variable["type"] == "query"
    ]
    queries += [(p["title"], t["expr"]) for p in dashboard["panels"] for t in p["targets"]]
    values = {"job": job, "namespace": variables["namespace"]["allValue"]}
    values |= {"__range": "1h", "__rate_interval": "1h"}
    return [(title, Template(query).substitute(values)) for title, query in queries]


def alerts_in(prometheus):
    """Pending ones too."""
    return {
        (rule["name"], alert["labels"]["namespace"], alert["labels"].get("name"))
        for rule in prometheus.rules()
        for alert in rule["alerts"]
    }


def test_every_query_finds_its_series_in_a_prometheus_that_scrapes_the_operator(
    installation, cluster, helm, tmp_path
):
    team = installation.add_namespace()
    full = cluster.within(cluster.create_namespace())  # No kubelet runs its pods.
    grafana = {"enabled": True, "labels": {"folder": "ml"}}
    watched = [installation.namespace, team.namespace, full.namespace]
    installation.upgrade(SHARED_KEYS | {"watchNamespaces": watched, "grafanaDashboard": grafana})
    no_gpu = {"limits": {"cpu": 1}}
    studies.start(installation, "late", tmp_path, activeDeadlineSeconds=1, resources=no_gpu)
    studies.start(team, gates=tmp_path)
    studies.start(team, "blocked", trainer={"image": "missing"})
    studies.start(full, "waiting")
    expected = {
        ("BossStudyFailed", installation.namespace, "late"),
        ("BossStudyBlocked", team.namespace, "blocked"),
        ("BossStudyWaiting", full.namespace, "waiting"),
    }

    [found] = installation.get("configmaps", "-lgrafana_dashboard=1,folder=ml")["items"]
    dashboard = json.loads(found["data"]["boss-operator.json"])
    values = {"serviceMonitor": {"enabled": True}, "prometheusRule": {"enabled": True}}
    objects = rendered(helm, values, f"--namespace={installation.namespace}")
    scraping, rules = scrape_config(objects, installation), objects[f"PrometheusRule/{NAME}"]

    with running_prometheus(scraping, rules["spec"], tmp_path) as prometheus:
        wait_until(lambda: alerts_in(prometheus) == expected, f"the alerts {expected}")
        # The others are silent while all is well, and would be so with a misspelt series too.
        for rule in prometheus.rules():
            assert rule["health"] == "ok", rule
            selectors = re.findall(r"\w+\{.*?\}", rule["query"])
            assert selectors
            assert [text for text in selectors if not prometheus.query(text)] == []

        # GPU time is a difference between scrapes, so the trial ends only now.
        def finish():
            for pod in studies.trial_pods(team):
                (tmp_path / pod).touch()
            return prometheus.query('boss_study_phase{phase="Succeeded"}')

        wait_until(finish, "a study to succeed")
        answers = {}
        for title, query in queries_of(dashboard, scraping["job_name"]):
            answers[title] = prometheus.query(query)
            assert answers[title], title
            assert all(map(math.isfinite, answers[title].values())), title

    hours = answers["GPU hours held, by namespace"]
    held = team.get("bossstudy/study")["status"]["gpuTime"]["heldSeconds"]
    assert hours[f"namespace={team.namespace}"] > 0
    totals = answers["Studies with the most GPU hours"]
    total = totals[f"kind=BossStudy,name=study,namespace={team.namespace}"]
    assert total * 3600 == pytest.approx(held, abs=2)
    assert f"namespace={installation.namespace}" not in hours
