"""Ends every trial pod the moment that it exists, with a result in the store and no process."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

from kubernetes import client, watch
from urllib3.exceptions import HTTPError

from boss_core import contract
from boss_core.store import open_store
from boss_operator.runners.jobs.job_builder import STUDY_LABEL
from tests.stand_in_trainer import publish

ENDLESS = "endless"  # the pods of studies whose names start with this run for ever


class InstantPods:
    def __init__(self, connection: client.ApiClient, namespace: str, store_uri: str) -> None:
        self._core = client.CoreV1Api(connection)
        self._namespace = namespace
        self._store = open_store(store_uri)
        self._threads = ThreadPoolExecutor(4)
        self._seen: set[str] = set()
        self.stopped = threading.Event()
        threading.Thread(target=self._watch_until_stopped, daemon=True).start()

    def _watch_until_stopped(self) -> None:
        try:
            self._watch()
        except HTTPError:
            if not self.stopped.is_set():
                raise

    def _watch(self) -> None:
        while True:
            pods = watch.Watch(return_type="object").stream(
                self._core.list_namespaced_pod,
                self._namespace,
                field_selector="status.phase=Pending",
                resource_version="0",  # from the cache, which an old etcd lets fall behind
                timeout_seconds=60,
            )
            for event in pods:
                if (pod := event["raw_object"])["metadata"]["uid"] not in self._seen:
                    self._seen.add(pod["metadata"]["uid"])
                    self._threads.submit(self._run, pod).add_done_callback(lambda f: f.result())

    def _run(self, pod: dict[str, Any]) -> None:
        [container] = pod["spec"]["containers"]
        env = {variable["name"]: variable.get("value") for variable in container["env"]}
        phase, state = "Running", {"running": {}}
        if not pod["metadata"]["labels"][STUDY_LABEL].startswith(ENDLESS):
            study = env[contract.STORE_VARIABLE].removeprefix(f"{self._store.uri}/")
            key = env[contract.ATTEMPT_VARIABLE]
            publish(self._store.within(study), key, score=random.Random(key).random())
            phase, state = "Succeeded", {"terminated": {"exitCode": 0}}
        status = {"phase": phase, "containerStatuses": [{"name": "trainer", "state": state}]}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        status["startTime"] = now  # so that the operator keeps a bill
        self._core.patch_namespaced_pod_status(
            pod["metadata"]["name"], self._namespace, {"status": status}, _preload_content=False
        ).drain_conn()
