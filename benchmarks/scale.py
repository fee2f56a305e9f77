"""The operator under load: a real API server, Postgres and S3, and trainers that take no time.

From the repository's root: python -m benchmarks.scale
"""

import argparse
import contextlib
import json
import os
import secrets
import statistics
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
import sqlalchemy
from kubernetes import client, config
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.instant_pods import ENDLESS, InstantPods
from boss_core.api.resources import GROUP, KINDS, VERSION
from tests.builders import manifest
from tests.testbed import CHART
from tests.testbed.cluster import running_cluster
from tests.testbed.postgres import running_postgres
from tests.testbed.processes import Daemon, answers, free_port, wait_until
from tests.testbed.s3 import running_s3

MIB = 2**20
QUICK_TRIALS = 12
QUIET_SECONDS = 45  # longer than a resync and a survey


class Bench:
    def __init__(self, stack: contextlib.ExitStack) -> None:
        def folder() -> Path:
            return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="boss-scale-")))

        cluster = stack.enter_context(running_cluster(folder()))
        cluster.kubectl("create", f"--filename={CHART / 'files'}")
        cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
        self.cluster = cluster.within(cluster.create_namespace())
        url = stack.enter_context(running_postgres(folder())).create_database()
        self.database = sqlalchemy.create_engine(url.replace("://", "+psycopg2://"))
        self.s3 = stack.enter_context(running_s3(folder()))
        self.bucket, self.port = self.s3.create_bucket(), free_port()
        settings = {
            "namespaces": [self.cluster.namespace],
            "healthPort": self.port,
            "store": {"uri": self.bucket},
            "trainer": {"image": "none"},
        }
        os.environ.update(self.s3.env, AWS_EC2_METADATA_DISABLED="true")
        os.environ.update(KUBECONFIG=str(cluster.kubeconfig), BOSS_DATABASE_URL=url)
        os.environ.update(BOSS_SETTINGS=json.dumps(settings), POD_ID="operator")
        os.environ.update(MALLOC_ARENA_MAX="2")  # as in the operator's image
        connection = config.new_client_from_config(str(cluster.kubeconfig))
        self._objects = client.CustomObjectsApi(connection)
        stack.callback(InstantPods(connection, self.cluster.namespace, self.bucket).stopped.set)
        self._stack, self._log = stack, folder() / "operator.log"
        self.peak_memory = self.peak_with_pool = self.largest_status = self.connections = 0
        self.start_operator()
        threading.Thread(target=self._sample, daemon=True).start()

    def start_operator(self) -> None:
        command = [sys.executable, "-m", "boss_operator.kube"]
        self.operator = self._stack.enter_context(Daemon(command, self._log))
        self.operator.wait_until(lambda: answers(f"http://127.0.0.1:{self.port}/readyz"))

    def metrics(self) -> dict[tuple[str, ...], float]:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        text = direct.open(f"http://127.0.0.1:{self.port}/metrics").read().decode()
        return {
            (sample.name, *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
        }

    def status(self, name: str, kind: str = "BossStudy") -> dict[str, Any]:
        path = GROUP, VERSION, self.cluster.namespace, KINDS[kind].plural, name
        status = self._objects.get_namespaced_custom_object(*path).get("status", {})
        self.largest_status = max(self.largest_status, len(json.dumps(status)))
        return dict(status)

    def wait_for(self, name: str, trials: int | None = None, kind: str = "BossStudy") -> None:
        def arrived() -> bool:
            status = self.status(name, kind)
            if status.get("phase") in ("Blocked", "Failed"):
                raise RuntimeError(f"{status}\n{self._log.read_text()[-4000:]}")
            done = status.get("trials", {}).get("succeeded", 0)
            return done >= trials if trials else status.get("phase") == "Succeeded"

        wait_until(arrived, name, timeout=7200)

    def ask_database(self, query: str) -> int:
        with self.database.connect() as connection:
            return int(connection.scalar(sqlalchemy.text(query)))

    def writes(self) -> dict[str, object]:
        """Whatever a write to each of the three would change."""
        objects = self.cluster.get("augsearches,bossstudies,jobs,events")["items"]
        pages = self.s3.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket[5:])
        changed_rows = "SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables"
        return {
            "the API server": {found["metadata"]["resourceVersion"] for found in objects},
            "Postgres": self.ask_database(changed_rows),
            "S3": {(o["Key"], o["LastModified"]) for page in pages for o in page["Contents"]},
        }

    def _sample(self) -> None:
        clients = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"
        while True:
            with contextlib.suppress(psutil.Error, sqlalchemy.exc.DBAPIError):
                operator = psutil.Process(self.operator.process.pid)
                # The proportional set size counts shared libraries once, as a cgroup does.
                pool = [p for p in operator.children() if "loky" in " ".join(p.cmdline())]
                shares = [p.memory_full_info().pss for p in (operator, *pool)]
                self.peak_memory = max(self.peak_memory, operator.memory_info().rss)
                self.peak_with_pool = max(self.peak_with_pool, sum(shares))
                self.connections = max(self.connections, self.ask_database(clients))
            time.sleep(1)


def many_studies(bench: Bench, count: int) -> Iterator[str]:
    names, started = [f"many-{number}" for number in range(count)], time.monotonic()
    bench.cluster.apply(*(manifest(name, trials={"total": 8, "parallel": 2}) for name in names))
    for name in names:
        bench.wait_for(name)
    complete = bench.ask_database("SELECT count(*) FROM trials WHERE state = 'COMPLETE'")
    yield f"{count} studies at once: {complete} trials in {time.monotonic() - started:.0f} s"


def long_study(bench: Bench, total: int) -> Iterator[str]:
    spec = {"sampler": {"name": "random"}, "distillation": {"topK": 64}}
    bench.cluster.apply(manifest("long", trials={"total": total, "warmup": 64}, **spec))
    costs = []
    for end in (total // 10 + total // 50, total - 10):
        bench.wait_for("long", end - total // 25)
        before = bench.metrics()
        bench.wait_for("long", end)
        spent = {key[0]: value - before.get(key, 0) for key, value in bench.metrics().items()}
        passes, seconds = (spent[f"boss_reconcile_seconds_{part}"] for part in ("count", "sum"))
        costs.append([seconds / passes, spent["process_cpu_seconds_total"] / (total // 25)])
    bench.wait_for("long")
    for what, (short, long) in zip(
        ("A pass", "CPU for a trial"), zip(*costs, strict=True), strict=True
    ):
        yield (
            f"{what}: {1000 * short:.0f} ms at {total // 10} trials, "
            f"{1000 * long:.0f} ms at {total}; ratio {long / short:.2f}"
        )


def no_writes(bench: Bench) -> Iterator[str]:
    """A study that holds GPUs does write its bill, so the endless one starts afterwards."""
    bench.cluster.apply(manifest("suspended", suspend=True))
    time.sleep(QUIET_SECONDS)
    before = bench.writes()
    time.sleep(QUIET_SECONDS)
    bench.operator.stop()
    bench.start_operator()
    time.sleep(QUIET_SECONDS)
    written = [place for place, now in bench.writes().items() if now != before[place]]
    yield f"Writes of finished and suspended studies, across a restart: {written or 'none'}"
    bench.cluster.apply(manifest(ENDLESS))
    wait_until(lambda: bench.status(ENDLESS).get("trials", {}).get("running") == 8, "its pods")


def seconds_of_a_quick_study(bench: Bench) -> float:
    """Time a study whose trials take no time, which leaves only the operator's reactions."""
    times = []
    for _ in range(3):
        name = f"quick-{secrets.token_hex(4)}"
        bench.cluster.apply(manifest(name, trials={"total": QUICK_TRIALS, "parallel": 1}))
        started = time.monotonic()
        bench.wait_for(name)
        times.append(time.monotonic() - started)
    return statistics.median(times)


def seconds_beside_new_studies(bench: Bench, active: int) -> float:
    """New each time, because a young study saves its bill more often than an old one."""
    names = [f"{ENDLESS}-{secrets.token_hex(4)}" for _ in range(active)]
    bench.cluster.apply(*(manifest(name, trials={"parallel": 2}) for name in names))
    for name in names:
        wait_until(lambda n=name: bench.status(n).get("trials", {}).get("running") == 2, name, 600)
    time.sleep(QUIET_SECONDS)
    return seconds_of_a_quick_study(bench)


def crowd(bench: Bench, active: int, total: int) -> bool:
    """Whether the operator meets its targets for memory and reaction among so many studies."""
    few = seconds_beside_new_studies(bench, active)
    bench.cluster.kubectl("delete", "bossstudies", "--all", "--wait=false")
    wait_until(lambda: not bench.cluster.get("pods")["items"], "no pods", 600)
    for first in range(active, total, active):  # as they would come, and not all at once
        names = [f"past-{number}" for number in range(first, min(first + active, total))]
        bench.cluster.apply(*(manifest(name, trials={"total": 1}) for name in names))
        for name in names:
            bench.wait_for(name)
    many = seconds_beside_new_studies(bench, active)
    bench.operator.stop()  # after a restart, it takes up every study at once
    bench.start_operator()
    wait_until(
        lambda: sum(k[0] == "boss_study_phase" for k in bench.metrics()) >= total, "all", 900
    )
    # So that the samplers' processes are there to be counted.
    trials = {"perRun": 12, "initial": 8}
    bench.cluster.apply(*(manifest(n, "AugSearch", runs=1, trials=trials) for n in ("one", "two")))
    for name in ("one", "two"):
        bench.wait_for(name, kind="AugSearch")
    memory = max(bench.peak_memory, bench.peak_with_pool) / MIB
    for count, seconds in ((active, few), (total, many)):
        print(f"Among {count} studies, a reaction takes {seconds / (QUICK_TRIALS + 1):.2f} s")
    print(f"That is {many / few:.2f} times as long, and the target is at most 2")
    print(f"The operator and its samplers took {memory:.0f} MiB, and the target is at most 1024")
    return many <= 2 * few and memory <= 1024


def slow_neighbours(bench: Bench) -> Iterator[str]:
    alone = seconds_of_a_quick_study(bench)
    with bench.database.begin() as connection:
        connection.exec_driver_sql("SELECT 1 FROM trials WHERE state = 'RUNNING' FOR UPDATE")
        bench.cluster.apply(manifest(ENDLESS, activeDeadlineSeconds=1))  # now it has to write
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        wait_until(lambda: bench.ask_database(waiting), "its pass to hang")
        ratio = seconds_of_a_quick_study(bench) / alone
    yield f"A study of {alone:.1f} s takes {ratio:.2f} times as long beside one whose pass hangs"

    trials = {"perRun": 300, "initial": 150}
    searches = ["thinking", "pondering"]  # one for each of the samplers' processes
    bench.cluster.apply(*(manifest(n, "AugSearch", runs=1, trials=trials) for n in searches))
    for name in searches:
        bench.wait_for(name, 151, "AugSearch")
    ratio = seconds_of_a_quick_study(bench) / alone
    yield f"... and {ratio:.2f} times as long beside two searches whose samplers never rest"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100)
    parser.add_argument("--trials", type=int, default=5000)
    parser.add_argument(
        "--crowd", type=int, metavar="N", help="instead: N studies, of which --studies are active"
    )
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        bench = Bench(stack)
        if options.crowd:
            sys.exit(0 if crowd(bench, options.studies, options.crowd) else 1)
        parts = [
            many_studies(bench, options.studies),
            long_study(bench, options.trials),
            no_writes(bench),
            slow_neighbours(bench),
        ]
        for part in parts:
            for line in part:
                print(line, flush=True)
        print(f"Peak memory: {bench.peak_memory / MIB:.0f} MiB, or ", end="")
        print(f"{bench.peak_with_pool / MIB:.0f} MiB with the samplers' processes")
        print(f"Largest status: {bench.largest_status / 1024:.1f} KiB")
        print(f"Most connections to Postgres: {bench.connections}")


if __name__ == "__main__":
    main()
