"""Rotates the operator's service-account token sooner than the kubelet's eight minutes."""

import dataclasses
import json

from tests.e2e.inspection import in_operator, pods_of
from tests.testbed.cluster import write_kubeconfig
from tests.testbed.installation import RELEASE
from tests.testbed.processes import wait_until

SECRET = "operator-token"
FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount"
# The kubelet's own volume, but for the token, which comes from a Secret.
VOLUME = {
    "name": "token",
    "projected": {
        "sources": [{"secret": {"name": SECRET}}, {"configMap": {"name": "kube-root-ca.crt"}}]
    },
}
MOUNT = {"name": "token", "mountPath": FOLDER}


class Token:
    """A token that is bound to an empty Secret, and valid for as long as that exists."""

    def __init__(self, system, name):
        self._system = system
        self._name = name
        system.kubectl("create", "secret", "generic", name)
        binding = ["--bound-object-kind=Secret", f"--bound-object-name={name}"]
        self._text = system.kubectl("create", "token", RELEASE, *binding).stdout.strip()

    def store(self):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": SECRET}}
        self._system.apply(secret | {"stringData": {"token": self._text}})

    def hand_to_operator(self):
        self.store()
        [pod] = pods_of(self._system, "operator")
        # Any change to a pod makes the kubelet refresh its volumes.
        self._system.kubectl("annotate", "pod", pod["metadata"]["name"], f"token={self._name}")
        code = f"import json; print(json.dumps(open('{FOLDER}/token').read()))"
        wait_until(lambda: in_operator(self._system, code) == self._text, "the new token", 180)

    def revoke(self):
        self._system.kubectl("delete", "secret", self._name)

    def works(self):
        [entry] = json.loads(self._system.kubeconfig.read_text())["clusters"]
        kubeconfig = self._system.folder / self._name
        write_kubeconfig(kubeconfig, entry["cluster"], self._text)
        operator = dataclasses.replace(self._system, kubeconfig=kubeconfig)
        return operator.kubectl("get", "jobs", check=False).returncode == 0
