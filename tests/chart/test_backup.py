"""The backup's Job as the API server has it, with its command run against a real Postgres."""

import base64
import json
import os
import re
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.parse import urlsplit

import psycopg2
import pytest
from kubernetes.client import ApiException
from kubernetes.config import kube_config
from prometheus_client import REGISTRY

from boss_operator.kube.monitoring import backups
from boss_operator.kube.monitoring.metrics import BACKUP_REASONS
from boss_operator.kube_api import Api, connect
from boss_operator.ledger.database import _LOCK_ID
from tests.chart.release import NAME, Release
from tests.testbed import ROOT, containers, tools
from tests.testbed.processes import run, wait_until

RELEASED_LEDGER = ROOT / "tests/released/76d8f12/cluster/ledger.sql"
FROM = [f"--from=cronjob/{NAME}-backup", "--output=json"]
DAY_2 = "2030-01-02T00:00:00Z"
OLDER = ["ledger-20200101T000000Z.dump", "ledger-20200102T000000Z.dump"]


@pytest.fixture(scope="module")
def release(cluster):
    release = Release(cluster)
    backup = {"schedule": "0 3 29 2 *", "existingClaim": "dumps", "keep": 2}
    release.install({"database": {"backup": backup}})
    return release


@pytest.fixture(scope="module")
def job(release):
    return json.loads(release.kubectl("create", "job", "by-hand", *FROM).stdout)


class Ledger:
    """A database that holds a release's ledger, and the folder that stands for the claim."""

    def __init__(self, postgres, job, folder):
        self.url = postgres.create_database()
        self.claim = folder / "claim"
        self.claim.mkdir()
        self._postgres, self._pod, self._tmp = postgres, job["spec"]["template"], folder
        self._name = urlsplit(self.url).path[1:]
        self.sql(RELEASED_LEDGER.read_text())

    def sql(self, text):
        self._postgres.client("psql", "--set=ON_ERROR_STOP=1", self._name, input=text)

    def contents(self):
        dump = self._postgres.client("pg_dump", "--restrict-key=same", self._name).stdout
        # Without the schema's own comment and rights, which only a new database has.
        return [line for line in dump.splitlines() if not re.search("^--|^$|SCHEMA public", line)]

    def dumps(self):
        return sorted(path.name for path in self.claim.iterdir())

    def run_job(self, **more):
        secret = {"data": {"password": base64.b64encode(b"trusted anyway")}}
        env = containers.environment(self._pod, lambda *_: secret) | {
            "PATH": f"{tools.prefix('postgres') / 'bin'}{os.pathsep}{os.defpath}",
            "TMPDIR": str(self._tmp),
            "PGHOST": "127.0.0.1",
            "PGPORT": str(urlsplit(self.url).port),
            "PGDATABASE": self._name,
        }
        return run(*containers.command(self._pod, env), env=env | more, cwd=self.claim).stdout

    def refusal(self, **more):
        with pytest.raises(subprocess.CalledProcessError) as failure:
            self.run_job(**more)
        return failure.value.stdout + failure.value.stderr


@pytest.fixture
def ledger(postgres, job, tmp_path):
    return Ledger(postgres, job, tmp_path)


def test_the_pod_is_admitted_with_the_servers_login_and_works_in_the_claim(release, job):
    pods = release.pods(5)
    [backup], [server] = (pods[name]["spec"]["containers"] for name in ("backup", "postgres"))
    ours, its = (
        {variable.pop("name"): variable for variable in container["env"]}
        for container in (backup, server)
    )
    assert backup["image"] == server["image"]
    assert [ours[name] for name in ("PGUSER", "PGPASSWORD", "PGDATABASE")] == [
        its[f"POSTGRES_{name}"] for name in ("USER", "PASSWORD", "DB")
    ]
    service = release.get("services", "-lapp.kubernetes.io/component=postgres")["items"][0]
    assert ours["PGHOST"]["value"] == "{name}.{namespace}.svc".format(**service["metadata"])
    mounts = {mount["mountPath"]: mount["name"] for mount in backup["volumeMounts"]}
    claim = {"name": mounts[backup["workingDir"]], "persistentVolumeClaim": {"claimName": "dumps"}}
    assert claim in pods["backup"]["spec"]["volumes"]


def test_a_restore_brings_back_the_ledger_as_it_was_and_can_be_backed_up_again(ledger):
    before = ledger.contents()
    for mishap in (
        "DROP SCHEMA public CASCADE; CREATE SCHEMA public",
        "DELETE FROM trial_params; CREATE TABLE later (trial int REFERENCES trials)",
    ):
        dump = ledger.run_job().split()[-1]
        ledger.sql(mishap)
        assert ledger.contents() != before
        ledger.run_job(RESTORE=dump)
        assert ledger.contents() == before


def test_a_refused_restore_changes_nothing(ledger):
    dump = ledger.run_job().split()[-1]
    ledger.sql("DELETE FROM trial_params")
    before = ledger.contents()

    assert dump in ledger.refusal(RESTORE="")
    whole = (ledger.claim / dump).read_bytes()
    (ledger.claim / "cut").write_bytes(whole[:-200])
    assert "end of file" in ledger.refusal(RESTORE="cut")
    with closing(psycopg2.connect(ledger.url)) as operator:
        operator.cursor().execute("SELECT pg_advisory_lock(%s)", [_LOCK_ID])
        assert "The operator is running" in ledger.refusal(RESTORE=dump)
    assert ledger.contents() == before


def test_only_a_good_dump_pushes_out_the_oldest(ledger):
    for name in OLDER:
        (ledger.claim / name).touch()
    ledger.sql("CREATE ROLE reader LOGIN; GRANT SELECT ON studies TO reader")
    assert "permission denied" in ledger.refusal(PGUSER="reader")
    assert "does not exist" in ledger.refusal(PGDATABASE="missing")
    assert [name for name in ledger.dumps() if name.endswith(".dump")] == OLDER

    new = ledger.run_job().split()[-1]
    assert ledger.dumps() == [OLDER[1], new]

    for loss in ("TRUNCATE studies CASCADE", "DROP TABLE studies CASCADE"):
        ledger.sql(loss)
        assert "no dump was made" in ledger.run_job()
    assert ledger.dumps() == [OLDER[1], new]


def test_the_operators_account_sees_a_failure_until_a_backup_succeeds(
    cluster, release, job, monkeypatch
):
    monkeypatch.setattr(kube_config, "KUBE_CONFIG_DEFAULT_LOCATION", str(cluster.kubeconfig))
    connection, ours = connect(), release.settings()["release"]
    connection.set_default_header("Impersonate-User", release.account(NAME))

    def problems(name=ours["backup"]):
        backups.BackupWatch(Api(connection, ours["namespace"]), name).check()
        value = partial(REGISTRY.get_sample_value, "boss_backup_problem")
        return [reason for reason in BACKUP_REASONS if value({"reason": reason})]

    def end(name, phase, *env):
        made = json.loads(release.kubectl("create", "job", name, *FROM, "--dry-run=client").stdout)
        made["spec"]["template"]["spec"]["containers"][0]["env"] += env
        release.kubectl("create", "-f-", input=json.dumps(made))
        [pod] = wait_until(lambda: release.get("pods", f"-ljob-name={name}")["items"], "its pod")
        ending = "--subresource=status", f"--patch={json.dumps({'status': {'phase': phase}})}"
        release.kubectl("patch", f"pod/{pod['metadata']['name']}", *ending)
        condition = "Failed" if phase == "Failed" else "Complete"
        release.kubectl("wait", f"--for=condition={condition}", f"job/{name}")

    end("refused-restore", "Failed", {"name": "RESTORE", "value": "none"})
    assert problems() == []
    end("bad", "Failed")
    assert problems() == ["Failed"]
    end("good", "Succeeded")
    wait_until(lambda: problems() == [], "the success to count")
    with pytest.raises(ApiException, match="403"):
        problems("another")
    assert REGISTRY.get_sample_value("boss_backup_problem", {"reason": "Unreadable"})


@pytest.mark.parametrize(
    ("schedule", "status", "hours", "problem"),
    [
        ("0 3 * * *", {}, 24, None),
        ("0 3 * * *", {}, 26, "Overdue"),
        ("*/5 * * * *", {}, 3, "Overdue"),
        ("@every 6h30m", {}, 7, None),
        ("@every 6h30m", {}, 8, "Overdue"),
        ("@weekly", {}, 168, None),
        ("0 3 * * 1-5", {}, 170, "Overdue"),
        ("0 3 31 * *", {}, 61 * 24, None),
        ("@yearly", {}, 365 * 24, None),
        ("0 3 * * *", {"lastSuccessfulTime": DAY_2, "lastScheduleTime": DAY_2}, 48, None),
        ("0 3 * * *", {"lastScheduleTime": DAY_2, "active": [{}]}, 24, None),
        ("0 3 * * *", {"lastScheduleTime": DAY_2}, 24, "Failed"),  # and its Job was deleted
    ],
)
def test_a_backup_is_overdue_only_once_its_schedule_has_passed(schedule, status, hours, problem):
    metadata = {"creationTimestamp": "2030-01-01T00:00:00Z"}
    cron_job = {"metadata": metadata, "spec": {"schedule": schedule}, "status": status}
    now = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(hours=hours)
    assert backups.problem_of(cron_job, [], now) == problem
