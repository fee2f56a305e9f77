"""Runs one arm on one sample, and measures its test score and its CPU seconds."""

import contextlib
import csv
import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import accuracy_score, average_precision_score, r2_score
from sklearn.preprocessing import MultiLabelBinarizer

from benchmarks.studies import Object

METRICS = {"Classification": "accuracy", "MultiLabel": "meanAveragePrecision", "Regression": "r2"}
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Run:
    sample: Path
    task: str
    seed: int
    folder: Path

    def peer(self, module: str, *arguments: object, python: Path | str = sys.executable) -> Object:
        """Run a script of benchmarks.peers, and score the predictions that it saves."""
        out = self.folder / "predictions.npy"
        cost = self._measure(
            python, "-m", f"benchmarks.peers.{module}", self.sample, out, *arguments
        )
        return {"test": self._score(np.load(out))} | cost

    def study(self, boss: Path, name: str = "study", **fields: object) -> Object:
        """Run a study with `boss run`, and return the scores that it publishes."""
        dataset = {"uri": str(self.sample), "index": {"path": "labels.csv"}}
        spec = {"task": self.task, "metric": {"name": METRICS[self.task]}, "seed": self.seed}
        spec |= fields | {"dataset": dataset | fields.get("dataset", {})}
        head = {"apiVersion": "boss-operator.dev/v1alpha1", "kind": "BossStudy"}
        file = self.folder / f"{name}.yaml"
        file.write_text(json.dumps(head | {"metadata": {"name": name}, "spec": spec}))
        cost = self._measure(boss, "run", file, "--dir", self.folder / "run", "-o", "json")
        status = json.loads((self.folder / "stdout").read_text())["status"]
        validation, test = status["best"]["score"], status["best"]["testScore"]
        # A study leaves copies of training images out of its test split, and the peers do not.
        if self.task == "Classification" and "CopiesAcrossSplits" in str(status.get("warnings")):
            test = self._score(self._classes(boss, name))
        return {"validation": validation, "test": test} | cost

    def _classes(self, boss: Path, name: str) -> np.ndarray:
        """Return the winner's class for each test image."""
        winner, files = self.folder / "winner", [row["file"] for row in self._test_rows()]
        pull = [boss, "pull", name, "--dir", self.folder / "run", "--out", winner]
        subprocess.run(pull, capture_output=True, check=True)
        predict = [boss, "predict", winner, *files, "-o", "json"]
        rows = json.loads(subprocess.check_output(predict, cwd=self.sample))
        return np.array([row["class"] for row in rows])

    def _test_rows(self) -> list[dict[str, str]]:
        with (self.sample / "labels.csv").open() as index:
            return [row for row in csv.DictReader(index) if row["split"] == "test"]

    def _measure(self, *command: object) -> Object:
        # Orphans, such as a fork server, become our children, so that their time counts too.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
        used, start = _children_seconds(), time.monotonic()
        with (self.folder / "stdout").open("w") as out, (self.folder / "stderr").open("a") as err:
            subprocess.run(list(map(str, command)), stdout=out, stderr=err, check=True)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.wait()
        cpu, wall = _children_seconds() - used, time.monotonic() - start
        return {"cpuSeconds": round(cpu, 1), "wallSeconds": round(wall, 1)}

    def _score(self, predictions: np.ndarray) -> float:
        labels = [row["label"] for row in self._test_rows()]
        if self.task == "Regression":
            return r2_score(np.array(labels, float), predictions)
        if self.task == "MultiLabel":
            tags = MultiLabelBinarizer().fit_transform([label.split("|") for label in labels])
            return average_precision_score(tags, predictions)
        return accuracy_score(labels, predictions)

    def start_afresh(self) -> None:
        """Delete what an interrupted run left, since its CPU seconds are lost."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
