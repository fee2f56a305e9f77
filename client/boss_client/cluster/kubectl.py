"""Reaches a cluster through kubectl, so that contexts, logins and proxies work as they do there.

A terminal gets its stderr directly, as a login may prompt there.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from boss_client.cluster.base import FIELD_MANAGER
from boss_client.errors import BadInputError, ServerError

_FORWARDING = re.compile(r"Forwarding from (?P<address>127\.0\.0\.1:\d+) ")
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Kubectl:
    """A `Cluster` that runs kubectl. What is left out comes from the kubeconfig."""

    namespace: str | None = None
    context: str | None = None
    kubeconfig: Path | None = None

    def within(self, namespace: str) -> Self:
        return replace(self, namespace=namespace)

    def resolved(self) -> Self:
        if self.namespace:
            return self
        [current] = self._run("read the context", "config", "view", "--minify")["contexts"]
        return self.within(current["context"].get("namespace", "default"))

    def get(self, resource: str, name: str) -> dict[str, Any] | None:
        reference = f"{resource}/{name}"
        return self._run(f"get {reference}", "get", reference, "--ignore-not-found") or None

    def get_all(self, resource: str) -> list[dict[str, Any]]:
        return list(self._run(f"list {resource}", "get", resource)["items"])

    def apply(self, resource: str, manifest: dict[str, Any]) -> dict[str, Any]:
        flags = "--server-side", "--force-conflicts", f"--field-manager={FIELD_MANAGER}"
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:  # stdin is for a login
            print(json.dumps(manifest), file=file, flush=True)
            purpose = f"apply {resource}/{manifest['metadata']['name']}"
            return self._run(purpose, "apply", *flags, f"--filename={file.name}")

    @contextmanager
    def endpoint(self, pod: str, port: int, service: str) -> Iterator[str]:
        command = self._command("port-forward", f"pod/{pod}", f":{port}", "--address=127.0.0.1")
        # Not a pipe: it prints a line for each connection, and would stall once that is full.
        with (
            tempfile.NamedTemporaryFile() as log,
            subprocess.Popen(command, stdout=log) as process,
        ):
            try:
                while not (ready := _FORWARDING.search(Path(log.name).read_text())):
                    if process.poll() is not None:
                        raise ServerError(f"Could not forward a port to pod/{pod}.")
                    time.sleep(_POLL_SECONDS)
                yield f"http://{ready['address']}"
            finally:
                process.terminate()

    def _run(self, purpose: str, *words: str) -> dict[str, Any]:
        # In a notebook or a pipeline, a refusal is of most use in the exception.
        stderr = None if sys.stderr.isatty() else subprocess.PIPE
        command = self._command(*words, "--output=json")
        answer = subprocess.run(command, stdout=subprocess.PIPE, stderr=stderr, text=True)
        if answer.returncode:
            raise ServerError(f"Could not {purpose}. {answer.stderr or ''}".strip())
        sys.stderr.write(answer.stderr or "")
        return dict(json.loads(answer.stdout or "{}"))

    def _command(self, *words: str) -> list[str]:
        if not (program := shutil.which("kubectl")):
            raise BadInputError("Reaching a cluster needs kubectl on PATH.")
        flags = (f"--{name}={value}" for name, value in vars(self).items() if value)
        return [program, *words, *flags]
