"""An installation with the chart's default values, and the studies that its teams apply."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tests.e2e.faults import poll
from tests.e2e.inspection import status_of
from tests.e2e.local import LocalCluster, local_cluster
from tests.e2e.node import pretend_gpus
from tests.e2e.system import describe
from tests.testbed import CHART, VERSION
from tests.testbed.installation import RELEASE

Checks = Iterator[tuple[str, bool]]


@dataclass
class Site:
    release: LocalCluster
    a: LocalCluster
    b: LocalCluster
    keys: dict[str, str] = field(default_factory=dict)
    """What a user of the first team sets to reach a store that is not the chart's."""

    def upgrade(self, values: dict, chart: Path = CHART) -> None:
        flags = "--install", "--reset-then-reuse-values", "--wait", "--timeout=10m", "--values=-"
        self.release.helm("upgrade", RELEASE, chart, *flags, input=json.dumps(values))


@contextlib.contextmanager
def empty_site() -> Iterator[Site]:
    """Set up a site whose namespaces are kubectl's defaults, with no Pod Security level."""
    with (
        tempfile.TemporaryDirectory(prefix="boss-e2e-") as folder,
        local_cluster(Path(folder)) as cluster,
    ):
        pretend_gpus(cluster, 16)
        names = "boss", "team-a", "team-b"
        for name in names:
            cluster.kubectl("create", "namespace", name)
        try:
            yield Site(*map(cluster.within, names))
        except Exception as error:
            error.add_note("\n".join(describe(cluster.within(name)) for name in names))
            raise


def study(name: str, command: list[str], total: int = 1, **spec: object) -> dict:
    script = {"image": f"boss-operator:{VERSION}", "command": command}
    trials = {"total": total, "parallel": 1}
    return {
        "apiVersion": "boss-operator.dev/v1alpha1",
        "kind": "BossStudy",
        "metadata": {"name": name},
        "spec": {"script": script, "trials": trials, "training": {"epochs": 1}} | spec,
    }


def sleeper(name: str, seconds: int, total: int = 1, **spec: object) -> dict:
    command = ["sh", "-c", f"sleep {seconds}; echo accuracy=$0", "{rate}"]
    return study(name, command, total, parameters={"rate": {"min": 0, "max": 1}}, **spec)


def with_variable(secret: str, key: str) -> dict:
    """A pod template that takes TOKEN from a Secret."""
    variable = {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}
    return {"spec": {"containers": [{"name": "trainer", "env": [variable]}]}}


def in_phase(team: LocalCluster, name: str, *phases: str, timeout: int = 300) -> dict:
    """Wait for one of the phases, and return the status with its `reason` and `message`."""

    def reached() -> dict | None:
        status = status_of(team, f"bossstudy/{name}")
        return status | status["conditions"][0] if status.get("phase") in phases else None

    return poll(reached, f"{team.namespace}/{name} to be {' or '.join(phases)}", timeout)


def settled(team: LocalCluster, manifest: dict) -> dict:
    """Apply a study, and return its status once it has ended or is blocked."""
    team.apply(manifest)
    return in_phase(team, manifest["metadata"]["name"], "Succeeded", "Failed", "Blocked")
