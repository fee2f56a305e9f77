"""Backups, retained studies and rollbacks. Only the values that turn these on are set."""

import json

from benchmarks.teams.site import Checks, Site, in_phase, settled, sleeper, study
from tests.e2e.faults import poll
from tests.e2e.inspection import in_operator, kubectl_boss, status_of, trials_in_postgres
from tests.e2e.node import create_volume
from tests.testbed import ROOT
from tests.testbed.installation import RELEASE

RELEASED = "7d1a385"
[OLD_CHART] = (ROOT / "tests/released" / RELEASED).glob("*.tgz")
METRICS = """
    import json, urllib.request
    print(json.dumps(urllib.request.urlopen("http://127.0.0.1:8080/metrics").read().decode()))
"""
KEYS = """
    import json, sys
    from boss_core.store import open_store
    print(json.dumps(open_store(sys.argv[1]).keys()))
"""


def backups(site: Site) -> Checks:
    boss = site.release
    create_volume(boss, "dumps")
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    kind = {"apiVersion": "v1", "kind": "PersistentVolumeClaim"}
    boss.apply(kind | {"metadata": {"name": "dumps"}, "spec": claim})
    backup = {"schedule": "@yearly", "existingClaim": "dumps"}
    site.upgrade({"database": {"backup": backup}, "cleanup": {"graceSeconds": 0}})

    def restored(total: int) -> dict:
        improving = ["sh", "-c", "echo {trial} > {dir}/model; echo accuracy=0.{trial}1"]
        return study("restored", improving, total, distillation={"topK": 2})

    uri = settled(site.a, restored(1))["uri"]
    dumped = {key for key in _keys(site, uri) if key.startswith("trial-0/")}
    log = _backup_job(site, "backup")
    site.a.apply(restored(4))
    [cleaned] = poll(lambda: dumped - _keys(site, uri), "the first checkpoint to be cleaned up")
    in_phase(site.a, "restored", "Succeeded")

    scale = "scale", f"deployment/{RELEASE}"
    boss.kubectl(*scale, "--replicas=0")
    boss.kubectl("wait", "--for=delete", "pod", "-lapp.kubernetes.io/component=operator")
    _backup_job(site, "restore", RESTORE=next(w for w in log.split() if w.endswith(".dump")))
    boss.kubectl(*scale, "--replicas=1")

    def warnings() -> list[dict]:
        found = status_of(site.a, "bossstudy/restored").get("warnings", [])
        return [warning for warning in found if warning["reason"] == "CheckpointsMissing"]

    [warning] = poll(warnings, "the restored study to say what it lacks")
    yield f"After a restore: {warning['message']}", cleaned in json.dumps(warning)

    def alerts() -> bool:
        return 'boss_backup_problem{reason="Failed"} 1' in in_operator(boss, METRICS)

    before = alerts()
    _backup_job(site, "failing", PGDATABASE="missing")
    yield "A failed backup sets its alert's metric", not before and poll(alerts, "the metric")


def _backup_job(site: Site, name: str, **variables: str) -> str:
    """Run the CronJob's Job with these variables, and return its log."""
    boss, source = site.release, f"--from=cronjob/{RELEASE}-backup"
    job = boss.kubectl("create", "job", name, source, "--dry-run=client", "-ojson").stdout
    for setting in (f"{variable}={value}" for variable, value in variables.items()):
        job = boss.kubectl("set", "env", "--local", "-f-", "-ojson", setting, input=job).stdout
    boss.kubectl("create", "--filename=-", input=job)
    poll(lambda: boss.get(f"job/{name}")["status"].get("conditions"), f"the Job {name}")
    return boss.kubectl("logs", f"job/{name}").stdout


def retention(site: Site) -> Checks:
    uri = settled(site.a, sleeper("deleted", 0, studyId="deleted"))["uri"]
    site.a.kubectl("delete", "bossstudy/deleted")
    boss = kubectl_boss(site.a, site.a.folder, site.keys)

    def has_rows() -> bool:
        return any(name.startswith("team-a/deleted/") for name in trials_in_postgres(site.release))

    listing = poll(lambda: "deleted" in (found := boss("list", "--retained")) and found, "a list")
    line = next(line for line in listing.splitlines() if "deleted" in line)
    yield f"A deleted study is listed: {' '.join(line.split())}", has_rows()
    site.upgrade({"cleanup": {"ttlSeconds": 20, "keepWinner": False}})
    poll(lambda: not has_rows(), "its rows to expire")
    yield "Its rows and files expire", not _keys(site, uri)


def rollback(site: Site) -> Checks:
    boss = site.release

    def state() -> list[dict]:
        found = boss.get("networkpolicies,deployments,statefulsets")["items"]
        return [each["spec"] for each in found]

    before = state()
    is_upgraded = RELEASED in boss.helm("get", "values", RELEASE, "--revision=1").stdout
    back = ("rollback", RELEASE, "1") if is_upgraded else ("upgrade", RELEASE, OLD_CHART)
    refusal = boss.helm(*back, check=False).stderr
    is_refused = "gives up isolation" in refusal and state() == before
    yield f"helm {back[0]} to {RELEASED} is refused, and changes nothing", is_refused


def _keys(site: Site, uri: str) -> set[str]:
    return set(in_operator(site.release, KEYS, uri))
