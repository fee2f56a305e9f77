"""A reconciler whose workers are real processes, on a cluster that has only a number of GPUs.

Run as a program, this is a worker that is killed just after its write number KILLED_AFTER.
"""

import os
import runpy
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from boss_core.store import FolderStore


def die_after(writes, counter):
    """Die after some writes. Forks write too, so the count is kept as a file's size."""
    write, worker = FolderStore.write, os.getpid()

    def counted(store, key, data):
        write(store, key, data)
        with counter.open("ab", buffering=0) as file:
            file.write(b".")
            if file.tell() >= writes:
                os.kill(worker, signal.SIGKILL)
                os.kill(os.getpid(), signal.SIGKILL)

    FolderStore.write = counted


class Pod:
    def __init__(self, name, revision):
        self.name, self.revision, self.process = name, revision, None

    def start(self, store_uri, folder, env, command):
        tmp = folder / self.name
        (cwd := tmp / "app").mkdir(parents=True)  # empty, as each trial of a script copies it
        env = env | {"BOSS_STORE": store_uri, "BOSS_WORKER": self.name, "TMPDIR": str(tmp)}
        with (tmp / "log").open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, __file__, *command],
                env=os.environ | env,
                cwd=cwd,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def kill(self):
        """All that it has started goes with it, as in a container."""
        for path in Path("/proc").glob("[0-9]*") if self.process else []:
            with suppress(ProcessLookupError):
                if os.getsid(int(path.name)) == self.process.pid:
                    os.kill(int(path.name), signal.SIGKILL)
        if self.process:
            self.process.wait()


if __name__ == "__main__":
    if writes := int(os.getenv("KILLED_AFTER", "0")):
        die_after(writes, Path(os.environ["TMPDIR"], "writes"))
    runpy.run_module(os.getenv("WORKER_MODULE", "boss_trial.worker"), run_name="__main__")
