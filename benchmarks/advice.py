"""Checks importance and advice on scripts whose best parameters are known.

From the repository's root: python -m benchmarks.advice
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.studies import statuses
from benchmarks.untuned.playback import Playback
from benchmarks.untuned.script import spec_of
from benchmarks.workloads import KNOWN_ANSWERS
from benchmarks.workloads.known import matters_most, wanted_end
from boss_client.advice import findings_of
from boss_operator.reconcile.status.summary import row
from tests.builders import manifest

Object = dict[str, Any]

METHODS: dict[str, Object] = {
    "BOSS, 64 trials": {"trials": {"total": 64, "parallel": 4}, "training": {"epochs": 5}},
    "Budget, 360 epochs": {"budget": {"epochs": 360}, "trials": {"parallel": 4}},
}


def spec_for(script: str, method: str, seed: int) -> Object:
    spec = spec_of(script, Path(), seed, budget=0, parallel=0)
    del spec["budget"]
    own = METHODS[method]
    return spec | own | {"training": spec["training"] | own.get("training", {})}


def played(script: str, method: str, seed: int) -> Object:
    """Return the findings of a study that the product's method runs in this process."""
    study = Playback(KNOWN_ANSWERS[script], Path(), spec_for(script, method, seed))
    study.run()
    return findings_of("study", study.spec, [row(work, {}) for work in study.trials]).to_dict()


def run(script: str, method: str, seed: int) -> Object:
    """Return what `boss status` says after `boss run`."""
    with tempfile.TemporaryDirectory() as folder:
        statuses([manifest(**spec_for(script, method, seed))], Path(folder))
        boss = Path(sys.executable).with_name("boss")
        command = [boss, "status", "study", "--dir", folder, "-o", "json"]
        return dict(json.loads(subprocess.check_output(command)))


def verdicts(script: str, seed: int, found: Object) -> dict[str, bool]:
    first, right = next(iter(found["importance"]), None), matters_most(script)
    advised = {(one["parameter"], one["widen"]) for one in found["advice"] if one["widen"]}
    needed = {("size", wanted_end(seed))} if right else set()
    return {
        "Names the right one": first is not None and first == right,
        "Names another": first not in (None, right),
        "Widens the narrow range": bool(advised & needed),
        "Widens another": bool(advised - needed),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scripts", nargs="+", choices=KNOWN_ANSWERS, default=[*KNOWN_ANSWERS])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=[*METHODS])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(200, 220))
    parser.add_argument("--boss-run", action="store_true", help="run the scripts as processes")
    options = parser.parse_args()
    study = run if options.boss_run else played
    for place, (script, method) in enumerate(itertools.product(options.scripts, options.methods)):
        found = [verdicts(script, seed, study(script, method, seed)) for seed in options.seeds]
        if not place:
            print("| Script | Study |", " | ".join(found[0]), "|\n" + "|---" * 6 + "|")
        counts = (str(sum(one[name] for one in found)) for name in found[0])
        print(f"| {script} | {method} |", " | ".join(counts), "|", flush=True)


if __name__ == "__main__":
    main()
