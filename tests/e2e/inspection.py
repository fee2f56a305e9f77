"""Looks into a running system: its operator, its Postgres and its S3."""

import json
import os
import re
import sys
import textwrap
from pathlib import Path

from boss_operator.runners.jobs.job_builder import STUDY_LABEL
from tests.testbed import tools
from tests.testbed.installation import RELEASE
from tests.testbed.processes import run

OPERATOR = f"deployment/{RELEASE}"


def in_operator(system, code, *args):
    """Runs Python in the operator's pod, which has the network and the credentials."""
    command = ["exec", OPERATOR, "--", "python", "-c", textwrap.dedent(code)]
    return json.loads(system.kubectl(*command, *args).stdout)


def trials_in_postgres(system):
    code = """
        import json, os, optuna
        url = os.environ["BOSS_DATABASE_URL"].replace("://", "+psycopg2://")
        names = optuna.get_all_study_names(url)
        studies = [optuna.load_study(study_name=name, storage=url) for name in names]
        print(json.dumps({s.study_name: [t.state.name for t in s.trials] for s in studies}))
    """
    return in_operator(system, code)


def digest_in_s3(system, uri):
    code = """
        import boto3, hashlib, json, sys
        bucket, key = sys.argv[1].removeprefix("s3://").split("/", 1)
        body = boto3.client("s3").get_object(Bucket=bucket, Key=key)["Body"].read()
        print(json.dumps("sha256:" + hashlib.sha256(body).hexdigest()))
    """
    return in_operator(system, code, uri)


def ledger_rows(system, status):
    """The study's rows in Optuna's tables, each with its `state` and the operator's `work`."""
    code = """
        import json, os, psycopg2, sys
        cursor = psycopg2.connect(os.environ["BOSS_DATABASE_URL"]).cursor()
        cursor.execute(
            "SELECT state, value_json FROM trials JOIN studies USING (study_id)"
            " LEFT JOIN (SELECT * FROM trial_user_attributes WHERE key = 'boss') AS ours"
            " USING (trial_id) WHERE starts_with(study_name, %s) ORDER BY trial_id",
            [sys.argv[1]],
        )
        print(json.dumps([{"state": state, "work": json.loads(work)} for state, work in cursor]))
    """
    return in_operator(system, code, "/".join([*status["uri"].split("/")[-2:], ""]))


def status_of(system, resource):
    return system.get(resource).get("status", {})


def trials_ended(status):
    counts = status.get("trials", {})
    return sum(counts.get(state, 0) for state in ("succeeded", "failed", "pruned"))


def children(system, kinds, *studies):
    selector = f"--selector={STUDY_LABEL} in ({','.join(studies)})"
    return system.get(kinds, selector)["items"]


def pods_of(system, component):
    """Return the pods of the chart's operator, postgres or store."""
    return system.get("pods", f"--selector=app.kubernetes.io/component={component}")["items"]


def operator_container(system):
    [pod] = pods_of(system, "operator")
    return pod["status"]["containerStatuses"][0]


def operator_is_watching(system):
    """Whether the operator has a live namespaced watch. Its resync would hide a dead one."""
    metrics = system.kubectl("get", "--raw=/metrics").stdout
    gauge = (
        r'^apiserver_longrunning_requests{.*resource="(\w+)",scope="namespace".*"WATCH".*} [1-9]'
    )
    return {"augsearches", "bossstudies", "jobs", "pods"} <= set(re.findall(gauge, metrics, re.M))


def kubectl_boss(system, folder, keys=None):
    """Runs the plugin in that folder, with only the kubeconfig and `keys`. Gives its output."""
    programs = [Path(sys.executable).parent, tools.program("kubernetes", "kubectl").parent]
    env = os.environ | {"PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]])}
    env |= {"AWS_EC2_METADATA_DISABLED": "true", **(keys or {})}
    flags = {"kubeconfig": system.kubeconfig, "context": system.context}
    where = ["-n", system.namespace, *(f"--{flag}={it}" for flag, it in flags.items() if it)]

    def boss(*args):
        command = [*system.launcher, "kubectl", "boss", *args, *where]
        return run(*command, env=env, cwd=folder, timeout=120).stdout

    return boss
