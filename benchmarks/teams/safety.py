"""What a team can reach, and what it can waste."""

import base64
import json
import secrets
import time
from typing import Self

from benchmarks.teams.site import Checks, Site, in_phase, settled, sleeper, study, with_variable
from tests.e2e.faults import poll, running_trainers
from tests.e2e.inspection import children, kubectl_boss, pods_of
from tests.e2e.local import LocalCluster
from tests.testbed import CHART
from tests.testbed.installation import RELEASE
from tests.testbed.network_policies import admits

# A trial that tries its keys on both folders, and gives what they could do as its output.
PROBE = """
import json, sys
from boss_core.store import open_store
from boss_operator.kube.tenancy.isolation import allowed_actions
ours, theirs = map(open_store, sys.argv[1:3])
print(json.dumps([allowed_actions(ours, store, "study.json") for store in (ours, theirs)]))
print("accuracy=1")
"""
# It uses a twentieth of a core.
SILENT_WORK = """
import time
started = time.monotonic()
while time.monotonic() < started + 660:
    used = time.process_time()
    while time.process_time() < used + 0.05:
        pass
    time.sleep(0.9)
print("accuracy=1")
"""
LONGEST_HANG = 15 * 60


def editor(site: Site, *, bundled_store: bool) -> Checks:
    """A user who has only the editor role, in the release's namespace, asks for its Secrets."""
    boss, wanted = site.release, {f"{RELEASE}-postgres": "uri"}
    if bundled_store:
        wanted[f"{RELEASE}-store-admin"] = "AWS_SECRET_ACCESS_KEY"
    role = "--clusterrole=boss-operator-editor"
    boss.kubectl("create", "rolebinding", "editor", role, "--user=editor")
    for name, key in wanted.items():
        manifest = sleeper(name, 0, podTemplate=with_variable(name, key))
        boss.kubectl("create", "--as=editor", "--filename=-", input=json.dumps(manifest))
        status = in_phase(boss, name, "Succeeded", "Failed", "Blocked")
        reads = boss.kubectl("get", "--as=editor", f"secret/{name}", check=False).returncode == 0
        is_refused = status["reason"] == "PodRefused" and not children(boss, "jobs", name)
        yield f"An editor's study: {status['message']}", is_refused and not reads
        boss.kubectl("delete", f"bossstudy/{name}")
    if bundled_store:
        forward = "create", f"pods/{RELEASE}-store-0", "--subresource=portforward", "--as=editor"
        answer = boss.kubectl("auth", "can-i", *forward, check=False).stdout.strip()
        yield f"Can an editor forward a port to the store's own pod? {answer}", answer == "no"


def store_keys(site: Site) -> Checks:
    ours, theirs = (settled(team, sleeper("owner", 0))["uri"] for team in (site.a, site.b))
    settled(site.a, study("probe", ["python", "-c", PROBE, ours, theirs]))
    output = kubectl_boss(site.a, site.a.folder, site.keys)("logs", "probe", "--trial=0")
    own, other = json.loads(next(line for line in output.splitlines() if line.startswith("[[")))
    yield (
        f"A trial can {own} its team's files, and {other} the other's",
        {"list", "read", "write"} <= set(own) and not other,
    )


def network(site: Site, trial: dict, *, bundled_store: bool) -> Checks:
    """The node has no plugin that enforces policies, so they are evaluated here."""
    policies = site.release.get("networkpolicies")["items"]
    ports = [("postgres", 5432), ("operator", 8080)]
    if bundled_store:
        ports += [("store", port) for port in (8080, 8333, 8888, 9333, 18333)]
    reached = [
        f"{server}:{port}"
        for server, port in ports
        if admits(policies, trial, pods_of(site.release, server)[0], port)
    ]
    expected = ["store:8333"] if bundled_store else []
    yield f"Of {len(ports)} ports, the policies open {reached} to a trial", reached == expected


def leaking_server(site: Site, *, bundled_store: bool) -> Checks:
    """The stand-in for SeaweedFS holds 4.18, whatever its tag."""
    if bundled_store:
        flags = "--reuse-values", "--set-string=store.bundled.image.tag=4.18", "--dry-run=server"
        refusal = site.release.helm("upgrade", RELEASE, CHART, *flags, check=False).stderr
        yield "The chart refuses SeaweedFS 4.18", "reach the files of others" in refusal
    failed = site.release.helm("test", RELEASE, check=False).returncode
    pod, namespaces = f"pod/{RELEASE}-test", (site.release, site.a, site.b)
    output = "".join(each.kubectl("logs", pod, check=False).stdout for each in namespaces)
    yield f"helm test fails on it: {output.strip()}", bool(failed) and "cannot keep" in output


def secret(site: Site) -> Checks:
    """A script gets a secret in its command, and prints all that it has."""
    team, value = site.a, f"sesame{secrets.token_hex(4)}"
    team.kubectl("create", "secret", "generic", "hub", f"--from-literal=token={value}")
    code = f'env; echo "$0"; test $(printf %s "$0" | wc -c) = {len(value)} && echo accuracy=1'
    code += "; sleep 20"
    command = ["sh", "-c", code, "$(TOKEN)"]
    team.apply(study("secret", command, podTemplate=with_variable("hub", "token")))

    def printed() -> str:
        logs = ["logs", "--selector=boss-operator.dev/study=secret", "--tail=-1", "-c", "trainer"]
        output = team.kubectl(*logs, check=False).stdout
        return output if "accuracy=1" in output else ""

    shown = [poll(printed, "the script's output")]
    shown.append(team.kubectl("get", "jobs,pods", "--output=yaml").stdout)
    in_phase(team, "secret", "Succeeded")
    boss = kubectl_boss(team, team.folder, site.keys)
    boss("report", "secret", "--out=secret.html")
    shown += [
        boss("logs", "secret", "--trial=0"),
        boss("trials", "secret", "-o", "json"),
        (team.folder / "secret.html").read_text(),
        team.kubectl("get", "bossstudies,events", "--output=yaml").stdout,
        site.release.kubectl("logs", f"deployment/{RELEASE}").stdout,
    ]
    keys = team.get("secret/store" if site.keys else f"secret/{RELEASE}-store")["data"]
    values = value, base64.b64decode(keys["AWS_SECRET_ACCESS_KEY"]).decode()
    leaks = sum(each in text for each in values for text in shown)
    yield (
        f"A script's secret and its store key show in {leaks} of {len(shown)} places",
        not leaks and "TOKEN=[redacted]" in shown[0],
    )


class Hang:
    """Two silent scripts, of which one works. Other checks run while they do."""

    def __init__(self, team: LocalCluster) -> None:
        self._team = team

    def __enter__(self) -> Self:
        self._team.apply(study("hung", ["sleep", "infinity"]))
        self._team.apply(study("silent", ["python", "-c", SILENT_WORK]))
        [self.pod] = poll(lambda: running_trainers(self._team, ["hung"]), "the hung script")
        self._started = time.monotonic()
        return self

    def __exit__(self, *_: object) -> None:
        self._team.kubectl("delete", "bossstudy/hung", "bossstudy/silent")

    def checks(self) -> Checks:
        def holds_its_gpu() -> bool:
            running = running_trainers(self._team, ["hung"])
            return self.pod["metadata"]["uid"] in [pod["metadata"]["uid"] for pod in running]

        while holds_its_gpu() and time.monotonic() < self._started + LONGEST_HANG:
            time.sleep(5)
        held = time.monotonic() - self._started
        events = self._team.get("events", "--field-selector=reason=Stalled")["items"]
        stalled = {event["involvedObject"]["name"] for event in events}
        yield (
            f"A hung script held its GPU for {held:.0f} s",
            held < LONGEST_HANG and "hung" in stalled,
        )
        status = in_phase(self._team, "silent", "Succeeded", "Failed", "Blocked")
        is_left_alone = status["phase"] == "Succeeded" and "silent" not in stalled
        yield f"One that worked in silence for 660 s {status['phase']}", is_left_alone
        deadline = self.pod["spec"].get("activeDeadlineSeconds")
        yield f"A trial's pod has a deadline of {deadline} s", bool(deadline)
