"""Keeps what the local cluster soon forgets: the logs of containers, and deleted objects."""

import contextlib
import json
import tempfile
import threading
from pathlib import Path

from tests.testbed.processes import Daemon

KINDS = ["augsearches", "bossstudies", "events", "jobs", "pods"]


class Recorder:
    def __init__(self, system, folder):
        self._system = system
        self._folder = folder

    def versions(self, kind):
        """Every version of every object that the watch was sent, oldest first."""
        lines = (self._folder / kind).read_text().split("\n")[:-1]  # The last may be unfinished.
        return [json.loads(line) for line in lines if line.startswith("{")]

    def logs(self, container):
        """Return a container's logs, by pod and restart count."""
        self.link_logs()
        found = {}
        for path in self._folder.glob(f"*_{container}_*.log"):
            _, pod, *_, restarts = path.stem.split("_")
            found[pod, int(restarts)] = path.read_text(errors="replace")
        return found

    def link_logs(self):
        """A hard link grows with the log, and outlives it."""
        root = self._system.pod_logs
        with contextlib.suppress(FileNotFoundError):  # A pod has just gone.
            for log in root.glob(f"{self._system.namespace}_*/*/*.log"):
                with contextlib.suppress(FileExistsError):
                    (self._folder / "_".join(log.relative_to(root).parts)).hardlink_to(log)


@contextlib.contextmanager
def recording(system):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=system.folder)))
        recorder, done = Recorder(system, folder), threading.Event()
        forever = ["sh", "-c", 'while :; do "$@"; sleep 1; done', "-"]  # Outages end a watch.
        # Cluster-wide, or `operator_is_watching` would take these watches for the operator's.
        flags = ["--watch", "--all-namespaces", r'--output=jsonpath={@}{"\n"}']
        for kind in KINDS:
            watch = system.command("kubectl", "get", kind, *flags)
            stack.enter_context(Daemon([*forever, *watch], folder / kind))

        def link_logs():
            while not done.wait(0.3):
                recorder.link_logs()

        thread = threading.Thread(target=link_logs)
        thread.start()
        stack.callback(thread.join)
        stack.callback(done.set)
        yield recorder
