"""Copies the end of each pod's output to the store, where it outlives the pod."""

import logging
import time
from collections.abc import Mapping

from kubernetes.client import ApiException
from urllib3.exceptions import HTTPError

from boss_core.contract import MAX_LOG_BYTES
from boss_core.contract.nodes import log_file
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

_Key = tuple[str, int]  # an attempt's key, and the rank of one of its pods


class LogCollector:
    def __init__(self, api: Api, store: Store) -> None:
        self._api = api
        self._store = store
        self._pods: dict[_Key, Object] = {}
        self._due: dict[_Key, float] = {}
        self._copied: dict[_Key, int] = {}
        self._unreachable: set[_Key] = set()

    def follow(
        self, groups: Mapping[str, Mapping[int, Object]], seen: Mapping[str, Observation]
    ) -> None:
        """Copy the logs that are due, and those of stopping pods, which may soon be gone."""
        now = time.monotonic()
        pods = {(key, rank): pod for key, own in groups.items() for rank, pod in own.items()}
        self._pods = pods
        self._due = {key: self._due.get(key, now + _SHORTEST_PAUSE) for key in pods}
        self._copied = {key: self._copied[key] for key in pods if key in self._copied}
        self._unreachable &= pods.keys()
        states = {key: seen[key[0]].state for key in pods if key[0] in seen}
        running = [key for key in states if states[key] == "Running" and self._due[key] <= now]
        for key in sorted(running, key=self._due.__getitem__)[:_MOST_IN_ONE_PASS]:
            self._copy(key)
        for attempt in groups:
            if attempt in seen and seen[attempt].state == "Stopping":
                self.copy_now(attempt)

    def copy_now(self, attempt: str) -> None:
        for key in self._pods:
            is_due = key not in self._unreachable or self._due[key] <= time.monotonic()
            if key[0] == attempt and is_due:
                self._copy(key)

    def _copy(self, key: _Key) -> None:
        """Copy one pod's log. A failure is only logged."""
        attempt, rank = key
        try:
            pod = self._pods[key]
            output = self._api.read_log(
                pod["metadata"]["name"], CONTAINER, _MOST_LINES, MAX_LOG_BYTES
            )
            if output and hash(output) != self._copied.get(key):
                secrets = secrets_of_attempt(self._store, attempt, pod["spec"]["containers"])
                self._store.write(f"{attempt}/{log_file(rank)}", secrets.redact_bytes(output))
                self._copied[key] = hash(output)
            pause = max(_SHORTEST_PAUSE, len(output) / _BYTES_A_SECOND)
            self._unreachable.discard(key)
        except (ApiException, HTTPError, StoreError) as error:
            _log.warning(
                "Could not keep the output of %s: %s", attempt, getattr(error, "reason", error)
            )
            pause = _PAUSE_AFTER_FAILURE
            self._unreachable.add(key)
        self._due[key] = time.monotonic() + pause
