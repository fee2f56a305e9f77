"""Strikes either pod of trials on two nodes: at start-up, in mid-epoch and during the upload."""

import contextlib
import json
import random
import re
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from boss_trial.launcher.result import STARTS_OVER
from tests.e2e import faults, images, inspection
from tests.e2e.audit import Finding, nothing_is_left, tally
from tests.e2e.manifests import resource
from tests.testbed.processes import run

MOMENTS = START_UP, MID_EPOCH, UPLOAD = "start-up", "mid-epoch", "upload"
KILL, SHUTDOWN = "SIGKILL", "eviction with SIGKILL"
STRIKES = {
    "eviction": faults.evict,
    "deleted pod": faults.delete_pod,
    KILL: faults.kill_trainer,
    SHUTDOWN: faults.shut_down,
}
EPOCHS = {"shell": 5, "torchrun": 5, "built-in": 30}
_SCRIPTS = Path(__file__).with_name("scripts")
_TORCHRUN = ["python", "-m", "torch.distributed.run"]  # It reads the rest from its variables.
_OVER = "over"
_UPLOAD_RATE = "600kbit"  # So that an upload lasts for about two seconds.


class Strike(NamedTuple):
    moment: str
    rank: int
    kind: str


def study(name, program, **trials):
    """Return a study on two nodes. A script's trial from scratch scores its number of epochs."""
    spec = {
        "trials": {"nodes": 2} | trials,
        "training": {"epochs": EPOCHS[program]},
        "distillation": {"enabled": False},
        "resources": {"requests": {"cpu": "50m"}},
    }
    if program == "built-in":
        fixed = {"learningRate": 0.005, "momentum": 0.8, "batchSize": 64}
        spec["parameters"] = {name: {"value": value} for name, value in fixed.items()}
        return resource("BossStudy", name, spec)
    if program == "shell":
        file, script = "count.sh", {"image": images.SCRIPT}
        script["command"] = ["sh", "{dir}/count.sh", "{dir}/model", "{epochs}"]
    else:
        file, arguments = "ddp.py", ["--out={dir}/model", "--epochs={epochs}"]
        script = {"command": [*_TORCHRUN, "{dir}/ddp.py", *arguments]}
    script |= {"checkpoint": "model", "files": {file: (_SCRIPTS / file).read_text()}}
    spec |= {"script": script, "metric": {"name": "score", "goal": "Maximize"}}
    return resource("BossStudy", name, {}) | {"spec": spec}


def plan(rng, trials):
    """Return each trial's strikes, one for each moment. Two trials cover both pods."""
    plans = []
    for trial in range(trials):
        if trial % 2 == 0:
            ranks = [rng.randrange(2) for _ in MOMENTS]
        # A bare SIGKILL is a crash like any other, and three in a row would block the study.
        kinds = rng.sample([kind for kind in STRIKES if kind != KILL or trial < 2], len(MOMENTS))
        plans.append([*map(Strike, MOMENTS, [(rank + trial) % 2 for rank in ranks], kinds)])
    return plans


@contextlib.contextmanager
def slow_uploads(system):
    [store] = inspection.pods_of(system, "store")
    read = ["exec", store["metadata"]["name"], "--", "cat", "/sys/class/net/eth0/iflink"]
    index = int(system.kubectl(*read).stdout)
    links = json.loads(run(*system.launcher, "ip", "-json", "link").stdout)
    [device] = (link["ifname"] for link in links if link["ifindex"] == index)
    shape = ["tbf", "rate", _UPLOAD_RATE, "burst", "16k", "latency", "300ms"]
    run(*system.launcher, "tc", "qdisc", "add", "dev", device, "root", *shape)
    try:
        yield
    finally:
        run(*system.launcher, "tc", "qdisc", "del", "dev", device, "root")


class Round:
    """One study, whose trials suffer their `plans`. It follows the logs on the node's disk."""

    def __init__(self, system, name, program, plans, log=print):
        self.hits = {}
        """By trial and attempt, with the moment at which each strike really landed."""
        self.too_early = []
        """Those whose SIGTERM came before Python had started, and was lost. They are no hits."""
        self._system = system
        self._name = name
        self._program = program
        self._due = [list(strikes) for strikes in plans]
        self._log = log
        self._struck = {}
        self._first_seen = {}
        self._outputs = {}

    def run(self, parallel):
        """Run the study to its end, delete it, and return what should be true of it."""
        system, path = self._system, f"bossstudy/{self._name}"
        system.apply(study(self._name, self._program, total=len(self._due), parallel=parallel))
        deadline, next_look = time.monotonic() + faults.PATIENCE * len(self._due), 0
        while time.monotonic() < deadline:
            for attempt, pods in self._groups().items():
                self._strike_if_due(attempt, pods)
            if time.monotonic() > next_look:
                status, next_look = inspection.status_of(system, path), time.monotonic() + 5
                if status.get("phase") in ("Succeeded", "Failed"):
                    break
            time.sleep(0.05)
        for output in self._outputs.values():
            output.close()
        findings = self._audit(status)
        system.kubectl("delete", path)
        return findings

    def _groups(self):
        """Return the log folders of the pods, by trial and attempt and then by rank."""
        groups = {}
        for folder in self._system.pod_logs.glob(f"*_{self._name}-trial-*"):
            trial, attempt, rank = re.search(r"-trial-(\d+)-(\d+)-\w+-(\d)-", folder.name).groups()
            groups.setdefault((int(trial), int(attempt)), {})[int(rank)] = folder
        return groups

    def _moment(self, attempt, pods):
        if attempt not in self._outputs and 0 in pods:
            with contextlib.suppress(FileNotFoundError):  # An open log outlives its pod.
                self._outputs[attempt] = (pods[0] / "trainer/0.log").open(errors="replace")
        text = ""
        if output := self._outputs.get(attempt):
            output.seek(0)
            text = output.read()
        if "Succeeded." in text:
            return _OVER
        if f"Epoch {EPOCHS[self._program]}:" in text:
            return UPLOAD
        return MID_EPOCH if re.search(r"Epoch \d+:", text) else START_UP

    def _strike_if_due(self, attempt, pods):
        due = self._due[attempt[0]]
        if attempt in self._struck or not due or due[0].rank not in pods:
            return
        strike, folder = due[0], pods[due[0].rank]
        moment = [*MOMENTS, _OVER].index(self._moment(attempt, pods))
        # From the making of its sandbox, by way of its init container, to its rendezvous.
        earliest = self._first_seen.setdefault(attempt, time.monotonic() + 2 * random.random())
        if moment < MOMENTS.index(strike.moment) or (not moment and time.monotonic() < earliest):
            return
        if strike.kind in (KILL, SHUTDOWN) and not (folder / "trainer/0.log").exists():
            return
        self._struck[attempt] = due.pop(0)
        pod = {"metadata": {"name": folder.name.split("_")[1]}}
        has_landed = STRIKES[strike.kind](self._system, pod)
        if has_landed and (moment := self._moment(attempt, pods)) != _OVER:
            self.hits[attempt] = strike._replace(moment=moment)
            self._log(
                f"{self._name}, trial {attempt[0]}: {strike.kind}, pod {strike.rank}, {moment}"
            )

    def _audit(self, status):
        rows = inspection.ledger_rows(self._system, status)
        works = {row["work"]["assignment"]["trial"]: row["work"] for row in rows}
        attempts = {
            (trial, number): attempt
            for trial, work in works.items()
            for number, attempt in enumerate(work["attempts"], 1)
        }
        ended = {key: attempt["fault"] for key, attempt in attempts.items() if "fault" in attempt}
        killed = {key for key, strike in self._struck.items() if strike.kind == KILL}
        restarts = {key for key, fault in ended.items() if STARTS_OVER in fault["message"]}
        wrong = {
            key: fault
            for key, fault in ended.items()
            if key not in {*self._struck, *restarts}
            or (fault["cause"] != "Infrastructure" and key not in killed)
        }
        for key, hit in [*self.hits.items()]:
            if key not in ended and hit.moment == START_UP and hit.kind not in (KILL, SHUTDOWN):
                self.too_early.append(self.hits.pop(key))
        # An upload may still get through, and the second pod has no part in it.
        unnoticed = [k for k, hit in self.hits.items() if k not in ended and hit.moment != UPLOAD]
        states = [(row["state"], row["work"].get("outcome", {}).get("state")) for row in rows]
        outcomes = tally(Counter(f"{state} {outcome}" for state, outcome in states))
        scores = [work.get("outcome", {}).get("score") or 0 for work in works.values()]
        is_script, epochs = self._program != "built-in", EPOCHS[self._program]
        resumed = sum("resumes" in attempt for attempt in attempts.values())
        return [
            Finding(
                "each trial succeeded, and is in Postgres once",
                status["phase"] == "Succeeded"
                and states == [("COMPLETE", "Succeeded")] * len(self._due),
                f"{status['phase']}, {resumed} resumed, {len(restarts)} started over: {outcomes}",
            ),
            Finding(
                "each trial has the score of an unbroken one",
                all(score == epochs if is_script else score > 0.95 for score in scores),
                str(scores),
            ),
            Finding(
                "only struck attempts ended early, and only SIGKILL counts as a crash",
                not wrong,
                str(wrong) if wrong else tally(Counter(f["reason"] for f in ended.values())),
            ),
            Finding("a strike on one pod ended its attempt", not unnoticed, str(unnoticed or "")),
            nothing_is_left(self._system, self._name),
        ]
