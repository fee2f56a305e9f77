"""The one-node cluster from outside: starts it, and reaches what kubectl cannot."""

import contextlib
import dataclasses
import os
import secrets
import sys
from pathlib import Path

import psutil

from tests.e2e import images, node
from tests.testbed import ROOT, tools
from tests.testbed.cluster import Cluster
from tests.testbed.processes import Daemon, run, wait_until


@dataclasses.dataclass(frozen=True, kw_only=True)
class LocalCluster(Cluster):
    pid: int  # Of the node's first process.

    @property
    def pod_logs(self):
        return self.folder / "root/var/log/pods"

    def kill_container(self, container_id):
        """Send SIGKILL from outside, as nothing in a container can send it to its PID 1."""
        self._ctr("tasks", "kill", "--signal=SIGKILL", container_id.removeprefix("containerd://"))

    def kill_trainer(self, pod):
        """Kill the pod's trainer before its status has an ID. Return whether it was running."""
        labels = {"pod.name": pod, "container.name": "trainer"}
        wanted = ",".join(f'labels."io.kubernetes.{k}"=="{v}"' for k, v in labels.items())
        found = self._ctr("containers", "list", "--quiet", wanted).stdout.strip()
        return not self._ctr("tasks", "kill", "--signal=SIGKILL", found, check=False).returncode

    def import_image(self, archive):
        self._ctr("images", "import", archive)

    def _ctr(self, *args, check=True):
        socket = self.folder / "root" / node.CONTAINERD.relative_to("/")
        return run("ctr", f"--address={socket}", "--namespace=k8s.io", *args, check=check)

    @contextlib.contextmanager
    def api_server_down(self):
        def ready():
            return self.kubectl("get", "--raw=/readyz", check=False).returncode == 0

        os.kill(self.pid, node.STOP_API_SERVER)
        try:
            wait_until(lambda: not ready(), "the API server to stop")
            yield
        finally:
            os.kill(self.pid, node.START_API_SERVER)
            wait_until(ready, "the API server", timeout=180)


@contextlib.contextmanager
def local_cluster(folder):
    if os.geteuid() != 0:
        raise RuntimeError("a local cluster needs root; or name one of yours in E2E_CONTEXT")
    for toolset in ("kubernetes", "node"):  # The node has no route out.
        tools.prefix(toolset)
    archives = images.build()
    unshare = ["unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--mount-proc"]
    with _cgroup() as cgroup:
        command = [sys.executable, "-m", "tests.e2e.node", folder, cgroup, *archives]
        with Daemon([*unshare, "--kill-child", *command], folder / "node.log", cwd=ROOT) as daemon:
            daemon.wait_until((folder / "ready").exists, timeout=600)
            [first] = psutil.Process(daemon.process.pid).children()
            launcher = ("nsenter", f"--target={first.pid}", "--net")
            yield LocalCluster(folder, folder / "kubeconfig", launcher=launcher, pid=first.pid)


@contextlib.contextmanager
def _cgroup():
    """A parent for the pods' cgroups, in every hierarchy."""
    name = f"boss-e2e-{secrets.token_hex(4)}"
    mounts = run("findmnt", "--list", "--noheadings", "--types=cgroup,cgroup2", "--output=TARGET")
    groups = [Path(mount, name) for mount in mounts.stdout.split()]

    def removed():
        # This fails until the kernel has ended the last container.
        left = [group for group in groups if group.exists()]
        return not left or not run("find", *left, "-type", "d", "-delete", check=False).returncode

    try:
        for group in groups:
            group.mkdir()
            for limit in ("cpuset.cpus", "cpuset.mems"):  # On cgroup v1 they start out empty.
                if (group.parent / limit).exists():
                    (group / limit).write_text((group.parent / limit).read_text())
        yield name
    finally:
        wait_until(removed, "the pods' cgroups to empty")
