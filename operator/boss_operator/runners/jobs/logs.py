"""Copies the end of each pod's output to the store, where it outlives the pod."""

import logging
import time
from collections.abc import Mapping

from kubernetes.client import ApiException
from urllib3.exceptions import HTTPError

from boss_core.contract import LOG_FILE, MAX_LOG_BYTES
from boss_core.store import Store, StoreError
from boss_operator.kube_api import Api, Object
from boss_operator.runners import Observation
from boss_operator.runners.jobs.pod.template import CONTAINER
from boss_trial.redacting import secrets_of_attempt

_log = logging.getLogger(__name__)

_MOST_LINES = 10_000
_SHORTEST_PAUSE = 8  # a little less than the time between passes
_PAUSE_AFTER_FAILURE = 120  # a node that does not answer holds up the study's pass
_BYTES_A_SECOND = 2**14  # a long log is copied less often
_MOST_IN_ONE_PASS = 8


class LogCollector:
    def __init__(self, api: Api, store: Store) -> None:
        self._api = api
        self._store = store
        self._pods: dict[str, Object] = {}
        self._due: dict[str, float] = {}
        self._copied: dict[str, int] = {}
        self._unreachable: set[str] = set()

    def follow(self, pods: Mapping[str, Object], seen: Mapping[str, Observation]) -> None:
        """Copy the logs that are due, and those of stopping pods, which may soon be gone."""
        now = time.monotonic()
        self._pods = dict(pods)
        self._due = {key: self._due.get(key, now + _SHORTEST_PAUSE) for key in pods}
        self._copied = {key: self._copied[key] for key in pods if key in self._copied}
        self._unreachable &= pods.keys()
        states = {key: seen[key].state for key in pods if key in seen}
        running = [key for key in states if states[key] == "Running" and self._due[key] <= now]
        for key in sorted(running, key=self._due.__getitem__)[:_MOST_IN_ONE_PASS]:
            self._copy(key)
        for key in states:
            if states[key] == "Stopping":
                self.copy_now(key)

    def copy_now(self, key: str) -> None:
        if key in self._pods and (
            key not in self._unreachable or self._due[key] <= time.monotonic()
        ):
            self._copy(key)

    def _copy(self, key: str) -> None:
        """Copy one attempt's log. A failure is only logged."""
        try:
            pod = self._pods[key]
            output = self._api.read_log(
                pod["metadata"]["name"], CONTAINER, _MOST_LINES, MAX_LOG_BYTES
            )
            if output and hash(output) != self._copied.get(key):
                secrets = secrets_of_attempt(self._store, key, pod["spec"]["containers"])
                self._store.write(f"{key}/{LOG_FILE}", secrets.redact_bytes(output))
                self._copied[key] = hash(output)
            pause = max(_SHORTEST_PAUSE, len(output) / _BYTES_A_SECOND)
            self._unreachable.discard(key)
        except (ApiException, HTTPError, StoreError) as error:
            _log.warning(
                "Could not keep the output of %s: %s", key, getattr(error, "reason", error)
            )
            pause = _PAUSE_AFTER_FAILURE
            self._unreachable.add(key)
        self._due[key] = time.monotonic() + pause
