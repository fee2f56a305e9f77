"""The chart on a real API server with no kubelet, or only rendered."""

import base64
import contextlib
import json

import yaml

from boss_operator.runners.jobs.job_builder import Owner, build_jobs
from boss_operator.settings import Settings
from tests.builders import frozen_spec, started, suggest
from tests.testbed import CHART
from tests.testbed.installation import IMAGES
from tests.testbed.kubelet import running_kubelet
from tests.testbed.processes import wait_until

NAME = "boss-operator"
EXTERNAL = {
    "database": {"existingSecret": "pg-app", "existingSecretKey": "url"},
    "store": {
        "uri": "s3://models/team",
        "endpoint": "https://s3.example",
        "region": "north",
        "existingSecret": "s3-keys",
    },
}


class Release:
    def __init__(self, cluster):
        self.namespace = cluster.create_namespace("restricted")
        self._cluster = cluster = cluster.within(self.namespace)
        self.kubectl, self.helm, self.get = cluster.kubectl, cluster.helm, cluster.get

    def install(self, values=None, name=NAME, chart=CHART, check=True, hooks=False):
        """`hooks` runs the Job that makes the Secrets, which needs `running_the_job`."""
        values = json.dumps({"crds": {"install": False}} | (values or {}))
        flags = ["-f-", f"--no-hooks={not hooks}", "--timeout=2m"]
        return self.helm("upgrade", "--install", name, chart, *flags, input=values, check=check)

    def running_the_job(self, folder):
        selector = "app.kubernetes.io/component=credentials"
        return running_kubelet(self._cluster, self.namespace, IMAGES, folder, selector)

    @contextlib.contextmanager
    def making_credentials(self, folder):
        """Runs only the Job. Yields an `install` that waits for it, and returns the Secrets."""

        def install(values):
            self.install(values, hooks=True)
            return secrets(self)

        self._cluster.apply(*map(self._volume, ("postgres", "store")))
        with self.running_the_job(folder):
            yield install

    def _volume(self, server):
        """One with no class, as an administrator makes them by hand."""
        spec = {
            "capacity": {"storage": "100Gi"},
            "accessModes": ["ReadWriteOnce"],
            "csi": {"driver": "never-mounted.example", "volumeHandle": server},
            "claimRef": {"namespace": self.namespace, "name": f"data-{NAME}-{server}-0"},
        }
        metadata = {"name": f"{self.namespace}-{server}"}
        return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}

    def pods(self, count):
        """The pods by component, once they have been admitted."""
        wait_until(lambda: len(self.get("pods")["items"]) == count, f"{count} pods")
        pods = self.get("pods")["items"]
        return {pod["metadata"]["labels"]["app.kubernetes.io/component"]: pod for pod in pods}

    def operator(self):
        return self.get(f"deployment/{NAME}")["spec"]["template"]["spec"]

    def env(self):
        """The operator's variables: each is a text or a (Secret, key) pair."""
        env = {}
        for variable in self.operator()["containers"][0]["env"]:
            secret = variable.get("valueFrom", {}).get("secretKeyRef")
            env[variable["name"]] = (
                (secret["name"], secret["key"]) if secret else variable.get("value")
            )
        return env

    def settings(self):
        return settings_of(self.get(f"deployment/{NAME}"))

    def account(self, name):
        return f"system:serviceaccount:{self.namespace}:{name}"


def template(helm, values, *flags, chart=CHART, check=True):
    return helm("template", NAME, chart, "-f-", *flags, input=json.dumps(values), check=check)


def rendered(helm, values, *flags, chart=CHART):
    """The objects other than the CRDs, by kind and name."""
    values = {"crds": {"install": False}} | values if chart == CHART else values
    objects = yaml.safe_load_all(template(helm, values, *flags, chart=chart).stdout)
    return {f"{o['kind']}/{o['metadata']['name']}": o for o in objects if o}


def settings_of(deployment):
    env = deployment["spec"]["template"]["spec"]["containers"][0]["env"]
    [text] = [variable["value"] for variable in env if variable["name"] == "BOSS_SETTINGS"]
    return json.loads(text)


def job_of(settings, **spec):
    """The Job that an operator with these settings makes for a first trial."""
    settings = Settings.model_validate(settings, extra="forbid")
    spec = frozen_spec(trainer={"image": settings.trainer.image}, **spec)
    work = suggest(spec, [])
    owner = Owner("BossStudy", "study", "uid", "s3://b")
    return build_jobs(started(work), spec, owner, settings)[0]


def permissions(cluster, user):
    """What `user` may do in the namespace that `cluster` is aimed at, beyond what anybody may."""

    def of(name):
        table = cluster.kubectl("auth", "can-i", "--list", f"--as={name}").stdout
        return {
            (row.split()[0], verb)
            for row in table.splitlines()[1:]
            for verb in row.rpartition("[")[2].strip("] ").split()
        }

    return of(user) - of("system:serviceaccount:default:default")


def secrets(cluster):
    found = cluster.get("secrets", "--field-selector=type=Opaque")["items"]
    return {
        secret["metadata"]["name"]: {
            key: base64.b64decode(value).decode() for key, value in secret["data"].items()
        }
        for secret in found
    }
