"""Three ways to arrive at an installation for two teams, each followed by the same checks."""

import json
import time

from benchmarks.teams import recovery, safety
from benchmarks.teams.site import Checks, Site, empty_site, in_phase, settled, sleeper
from tests.chart.release import rendered
from tests.e2e import images
from tests.e2e.faults import poll
from tests.e2e.inspection import children, in_operator, status_of, trials_ended
from tests.e2e.local import LocalCluster
from tests.testbed import VERSION
from tests.testbed.installation import RELEASE
from tests.testbed.s3 import keys_of, team_identities

TEAMS = {"watchNamespaces": ["team-a", "team-b"]}
TRY_KEYS = """
    import boto3, json, sys
    s3 = boto3.client("s3", aws_access_key_id=sys.argv[1], aws_secret_access_key=sys.argv[2])
    try:
        print(json.dumps(bool(s3.list_objects_v2(Bucket="boss"))))
    except s3.exceptions.ClientError:
        print("false")
"""


def new() -> Checks:
    with empty_site() as site:
        site.upgrade({})
        yield from safety.editor(site, bundled_store=True)
        site.upgrade(TEAMS)
        yield from _every_other_check(site, bundled_store=True)


def upgraded() -> Checks:
    """The release has kept the shared keys that the one before it made."""
    with empty_site() as site:
        site.release.import_image(images.operator_of(recovery.RELEASED, site.release.folder))
        shared = keys_of("everybody")
        _give(site.release, f"{RELEASE}-store", shared)
        old = {"operator": {"image": {"tag": recovery.RELEASED}}}
        site.upgrade(old | {"watchNamespaces": ["boss", "team-a", "team-b"]}, recovery.OLD_CHART)
        running = {site.a: {}, site.b: {"workers": {}}}
        for team, spec in running.items():
            team.apply(sleeper("across", 20, total=6, **spec))
        for team in running:
            poll(lambda t=team: trials_ended(status_of(t, "bossstudy/across")), "a first trial")
        worked = in_operator(site.release, TRY_KEYS, *shared.values())

        site.upgrade({"operator": {"image": {"tag": VERSION}}})
        started = time.monotonic()
        works = in_operator(site.release, TRY_KEYS, *shared.values())
        yield "The shared keys worked before the upgrade, and not after", worked and not works
        counts = [in_phase(t, "across", "Succeeded", timeout=900)["trials"] for t in running]
        yield (
            f"Studies in Jobs and in workers ended {time.monotonic() - started:.0f} s later, with "
            f"{[c['succeeded'] for c in counts]} of 6 trials",
            all(c["succeeded"] == 6 for c in counts),
        )
        yield from safety.editor(site, bundled_store=True)
        yield from _every_other_check(site, bundled_store=True)


def external() -> Checks:
    """The administrator copies the operator's Secret to each namespace."""
    with empty_site() as site:
        operators = keys_of("operator")
        endpoint = _run_store(site.release.within("default"), operators)
        for namespace in (site.release, site.a, site.b):
            _give(namespace, "store", operators)
        store = {"uri": "s3://boss", "endpoint": endpoint, "existingSecret": "store"}
        site.upgrade({"store": store | {"region": "us-east-1"}})
        in_operator(
            site.release,
            "import boto3; boto3.client('s3').create_bucket(Bucket='boss'); print(0)",
        )
        yield from safety.editor(site, bundled_store=False)
        site.upgrade(TEAMS)
        first = settled(site.a, sleeper("first", 0))
        yield f"One team on its own: {first['phase']}", first["phase"] == "Succeeded"
        second = settled(site.b, sleeper("second", 0))
        yield (
            f"A second with the same keys: {second['message']}",
            second["reason"] == "SharedStoreKeys" and not children(site.b, "jobs", "second"),
        )
        for team in (site.a, site.b):
            _give(team, "store", keys_of(team.namespace))
        started = time.monotonic()
        second = in_phase(site.b, "second", "Succeeded", "Failed")
        yield (
            f"With keys for each, it {second['phase']} {time.monotonic() - started:.0f} s later",
            second["phase"] == "Succeeded",
        )
        site.keys = keys_of(site.a.namespace)
        yield from _every_other_check(site, bundled_store=False)


def _every_other_check(site: Site, *, bundled_store: bool) -> Checks:
    with safety.Hang(site.b) as hang:
        yield from safety.store_keys(site)
        yield from safety.network(site, hang.pod, bundled_store=bundled_store)
        yield from safety.leaking_server(site, bundled_store=bundled_store)
        yield from safety.secret(site)
        yield from hang.checks()
    yield from recovery.backups(site)
    yield from recovery.retention(site)
    yield from recovery.rollback(site)


def _give(namespace: LocalCluster, name: str, data: dict[str, str]) -> None:
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}}
    namespace.apply(secret | {"stringData": data})


def _run_store(namespace: LocalCluster, admin: dict[str, str]) -> str:
    """Start a SeaweedFS, with the policy that the manual gives for one. Return its URL."""
    job = rendered(namespace.helm, {})[f"Job/{RELEASE}-credentials"]
    arguments = dict(
        word.partition("=")[::2]
        for word in job["spec"]["template"]["spec"]["containers"][0]["args"]
    )
    identities = team_identities(arguments["--policy"], TEAMS["watchNamespaces"])
    _give(namespace, "identities", {"s3.json": json.dumps(identities)})
    flags = """-dir=/tmp -ip=127.0.0.1 -master.port.grpc=19333 -master.peers=none -volume.max=100
        -master.telemetry=false -s3 -s3.ip.bind=0.0.0.0 -s3.iam=false -s3.config=/keys/s3.json"""
    container = {
        "name": "s3",
        "image": images.stand_in_names()["seaweedfs"],
        "command": ["weed", "server", *flags.split()],
        "env": [{"name": name, "value": value} for name, value in admin.items()],
        "readinessProbe": {"httpGet": {"path": "/healthz", "port": 8333}, "periodSeconds": 2},
        "volumeMounts": [{"name": name, "mountPath": f"/{name}"} for name in ("keys", "tmp")],
    }
    volumes = [{"name": "keys", "secret": {"secretName": "identities"}}, {"name": "tmp"}]
    spec = {"containers": [container], "volumes": volumes}
    namespace.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "s3"}, "spec": spec})
    namespace.kubectl("wait", "--for=condition=Ready", "pod/s3", "--timeout=5m")
    return f"http://{namespace.get('pod/s3')['status']['podIP']}:8333"
