"""Stands in for the scheduler and the kubelet: runs some namespaces' pods as local processes."""

import contextlib
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.testbed import containers
from tests.testbed.cluster import write_kubeconfig
from tests.testbed.pods import Pod
from tests.testbed.processes import free_port

NODE = "stand-in"
_SERVICE = re.compile(r"(?P<name>[a-z0-9-]+)\.(?P<namespace>[a-z0-9-]+)\.svc:(?P<port>\d+)")


class Kubelet:
    def __init__(self, cluster, namespace, images, folder, selector=""):
        self.pods = {}  # By UID, oldest first. Deleted pods stay, for their logs.
        self.namespaces = [namespace]
        self.images = set(images)
        self._folder = folder
        self._query = f"?labelSelector={selector}"
        self._reported = {}
        config = json.loads(cluster.kubeconfig.read_text())
        self._server = config["clusters"][0]["cluster"]
        self._url = f"{self._server['server']}/api/v1/namespaces"
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.verify = self._server["certificate-authority"]
        self._session.headers["Authorization"] = f"Bearer {config['users'][0]['user']['token']}"
        # Pods bound to a node that does not exist are garbage-collected.
        cluster.apply({"apiVersion": "v1", "kind": "Node", "metadata": {"name": NODE}})

    def run(self, stopping):
        try:
            while not stopping.wait(0.1):
                listed = self._list(*self.namespaces, query=self._query)
                manifests = {m["metadata"]["uid"]: m for m in listed}
                for uid, manifest in manifests.items():
                    self._sync(uid, manifest)
                for uid in self.pods.keys() - manifests.keys():  # Deleted by force.
                    self.pods[uid].terminate(grace=2)
                    self.pods[uid].poll()
        finally:
            for pod in self.pods.values():
                pod.kill()

    def _list(self, *namespaces, query=""):
        lists = (self._call("GET", f"{namespace}/pods{query}") for namespace in namespaces)
        return [manifest for found in lists for manifest in found["items"]]

    def _sync(self, uid, manifest):
        metadata = manifest["metadata"]
        path = f"{metadata['namespace']}/pods/{metadata['name']}"
        deleted = "deletionTimestamp" in metadata
        if "nodeName" not in manifest["spec"]:
            binding = {"metadata": {"name": metadata["name"]}, "target": {"name": NODE}}
            self._call("POST", f"{path}/binding", binding)
            return
        if uid not in self.pods:
            self.pods[uid] = Pod(manifest, self._folder / uid)
        pod = self.pods[uid]

        if deleted:
            pod.terminate(metadata["deletionGracePeriodSeconds"])
        elif pod.due:
            try:
                self._start(pod, manifest)
            except containers.CannotStart as error:
                pod.wait(*error.args)
        pod.poll()

        if (status := pod.status()) != self._reported.get(uid):
            self._call("PATCH", f"{path}/status", {"status": status})
            self._reported[uid] = status
        if deleted and not pod.running:
            self._call("DELETE", path, {"gracePeriodSeconds": 0, "preconditions": {"uid": uid}})

    def _start(self, pod, manifest):
        if (image := pod.container["image"]) not in self.images:
            message = f'failed to pull and unpack image "{image}": not found'
            raise containers.CannotStart("ErrImagePull", message)
        namespace = manifest["metadata"]["namespace"]

        def read(kind, name):
            return self._call("GET", f"{namespace}/{kind}s/{name}")

        mounts = containers.mount(manifest, read, pod.folder / "volumes")
        env = containers.environment(manifest, read)
        env = {name: self._localized(value, mounts) for name, value in env.items()}
        if pod.spec.get("automountServiceAccountToken", True):
            account = f"{namespace}/serviceaccounts/{pod.spec['serviceAccountName']}"
            token = self._call("POST", f"{account}/token", {"spec": {}})["status"]["token"]
            write_kubeconfig(pod.folder / "kubeconfig", self._server, token)
            env["KUBECONFIG"] = str(pod.folder / "kubeconfig")
        command = [self._localized(word, mounts) for word in containers.command(manifest, env)]
        if command[0] == "/boss-launcher/loader":  # no init container has copied this Python
            command = ["python", *command[4:]]
        pod.start(command, env)

    def _localized(self, text, mounts):
        """A process has no mounts and no DNS of its own, so paths and addresses are rewritten."""
        for path, folder in mounts.items():
            if f"{text}/".startswith(f"{path}/"):
                return f"{folder}{text.removeprefix(path)}"
        return _SERVICE.sub(lambda found: f"127.0.0.1:{self._port_behind(found)}", text)

    def _port_behind(self, address):
        """The health port of a Service's pod, or else a port on which nothing listens."""
        service = self._call("GET", f"{address['namespace']}/services/{address['name']}")
        if service is None:
            return free_port()
        spec = service["spec"]
        targets = {p["targetPort"] for p in spec["ports"] if p["port"] == int(address["port"])}
        labels = ",".join(f"{key}={value}" for key, value in spec["selector"].items())
        for manifest in self._list(address["namespace"], query=f"?labelSelector={labels}"):
            pod = self.pods.get(manifest["metadata"]["uid"])
            listed = pod and (pod.ready or spec.get("publishNotReadyAddresses"))
            if listed and pod.container["readinessProbe"]["httpGet"]["port"] in targets:
                return pod.health_port
        return free_port()

    def _call(self, method, path, body=None):
        """Returns None if the object is gone or has been replaced."""
        kind = "strategic-merge-patch+json" if method == "PATCH" else "json"
        headers = {"Content-Type": f"application/{kind}"}
        response = self._session.request(
            method, f"{self._url}/{path}", json=body, headers=headers, timeout=30
        )
        if response.status_code in (404, 409):
            return None
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.text}")
        return response.json()


@contextlib.contextmanager
def running_kubelet(cluster, namespace, images, folder, selector=""):
    """Run a kubelet that can pull only `images`, each of which is the tests' own Python."""
    kubelet, stopping = Kubelet(cluster, namespace, images, folder, selector), threading.Event()
    with ThreadPoolExecutor(1) as thread:
        loop = thread.submit(kubelet.run, stopping)
        try:
            yield kubelet
        finally:
            stopping.set()
            loop.result()
