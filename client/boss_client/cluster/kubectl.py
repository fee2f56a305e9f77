"""Reaches a cluster through kubectl, so that contexts, logins and proxies work as they do there.

Its stderr is the user's: a login may prompt on it, and a refusal names the missing permission.
"""

import json
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from boss_client.errors import BadInputError

_FORWARDING = re.compile(r"Forwarding from (?P<address>127\.0\.0\.1:\d+) ")
_POLL_SECONDS = 0.05


class KubectlError(BadInputError):
    """kubectl has failed, and has said why."""


@dataclass(frozen=True)
class Kubectl:
    """What is left out comes from the kubeconfig."""

    namespace: str | None = None
    context: str | None = None
    kubeconfig: Path | None = None

    def within(self, namespace: str) -> Self:
        return replace(self, namespace=namespace)

    def get(self, reference: str) -> dict[str, Any] | None:
        command = self._command("get", reference, "--ignore-not-found", "--output=json")
        answer = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if answer.returncode:
            raise KubectlError(f"Could not get {reference}.")
        return dict(json.loads(answer.stdout)) if answer.stdout else None

    @contextmanager
    def forwarding(self, pod: str, port: int) -> Iterator[str]:
        """Yields the HOST:PORT on this machine that leads to the pod's port."""
        command = self._command("port-forward", f"pod/{pod}", f":{port}", "--address=127.0.0.1")
        # Not a pipe: it prints a line for each connection, and would stall once that is full.
        with (
            tempfile.NamedTemporaryFile() as log,
            subprocess.Popen(command, stdout=log) as process,
        ):
            try:
                while not (ready := _FORWARDING.search(Path(log.name).read_text())):
                    if process.poll() is not None:
                        raise KubectlError(f"Could not forward a port to pod/{pod}.")
                    time.sleep(_POLL_SECONDS)
                yield ready["address"]
            finally:
                process.terminate()

    def _command(self, *words: str) -> list[str]:
        if not (program := shutil.which("kubectl")):
            raise BadInputError("Reaching a cluster needs kubectl on PATH.")
        flags = (f"--{name}={value}" for name, value in vars(self).items() if value)
        return [program, *words, *flags]
