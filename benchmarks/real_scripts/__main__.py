"""Runs examples/real-scripts at toy size, and checks each published score independently.

CHECKOUTS holds nanoGPT, makemore and pytorch-image-models, at the commits in the manifests. This
environment needs the libraries that the examples' README names. Run again, it skips the scripts
that have passed. From the repository's root: python -m benchmarks.real_scripts CHECKOUTS [NAME...]
"""

import argparse
import json
import os
import shutil
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from benchmarks.real_scripts import running
from benchmarks.real_scripts.cases import CASES, Case, prepare

ENVIRONMENT = {"KERAS_BACKEND": "torch", "HF_HUB_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1"}
HEADER = """\
| Script | Warm starts that improved | The killed trial | Winner | Published | Rescored | Time |
|---|---|---|---|---|---|---|"""
FOUR_PLACES = 5.1e-5  # to which nanoGPT rounds the score that it prints


def measure(case: Case, checkouts: Path, folder: Path, *, cluster: bool) -> dict[str, Any]:
    from benchmarks.real_scripts import scorers  # after ENVIRONMENT is set

    shutil.rmtree(folder, ignore_errors=True)
    work, started = folder / "work", time.monotonic()
    prepare(case, checkouts, work)
    with (running.in_a_cluster if cluster else running.on_this_machine)(case, work) as boss:
        trials = json.loads(boss("trials", case.name, "-o", "json"))
        log = boss("logs", case.name, f"--trial={running.VICTIM}", "--raw")
        boss("pull", case.name, "--out=winner")
    card = json.loads((folder / "winner/winner.json").read_text())
    with redirect_stdout(sys.stderr):
        score = scorers.score(case.name, folder / "winner" / card["checkpoint"], work)
    attempts = log.split(running.START_OF_AN_ATTEMPT)[1:]
    return {
        "trials": trials,
        "epochsByAttempt": [running.epochs_in(case, output) for output in attempts],
        "card": card,
        "rescored": score._asdict(),
        "seconds": time.monotonic() - started,
    }


def problems(result: dict[str, Any]) -> list[str]:
    published, rescored = result["card"]["score"], result["rescored"]
    found = [
        f"trial {trial['trial']} is {trial['state']}: {trial['message']}"
        for trial in result["trials"]
        if trial["state"] != "Succeeded"
    ]
    if not abs(published - rescored["value"]) <= rescored["tolerance"]:
        found.append(f"it published {published}, but the model scores {rescored['value']}")
    if rescored["stored"] is not None and abs(published - rescored["stored"]) > FOUR_PLACES:
        found.append(f"it published {published}, but the checkpoint holds {rescored['stored']}")
    if len(result["epochsByAttempt"]) != 2:
        found.append("the last trial was not interrupted exactly once")
    return found


def row(name: str, result: dict[str, Any]) -> str:
    trials, card, rescored = result["trials"], result["card"], result["rescored"]
    sign = 1 if card["metric"]["goal"] == "Maximize" else -1
    warm = [t for t in trials if t["student"] is not None and t["score"] is not None]
    better = sum(sign * (t["score"] - trials[t["student"]]["score"]) > 0 for t in warm)
    again, planned = result["epochsByAttempt"][-1], trials[running.VICTIM]["epochs"]
    cells = [
        name,
        f"{better} of {len(warm)}" if warm else "None: longer runs",
        f"Resumed for {again} of {planned} epochs" if again < planned else "Started over",
        f"Trial {card['lineage']['trial']}",
        f"{card['score']:.5f}",
        f"{rescored['value']:.5f} ± {rescored['tolerance']:.5f}",
        f"{result['seconds']:.0f} s",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(CASES)}")
    parser.add_argument("--dir", type=Path, default="boss-runs/real-scripts")
    parser.add_argument(
        "--cluster", action="store_true", help="run nanogpt on the e2e tests' node, as root"
    )
    options = parser.parse_intermixed_args()
    # Of the seven, the trainer's image can run only nanoGPT and timm, which is slower.
    known = ["nanogpt"] if options.cluster else [*CASES]
    if unknown := set(options.names).difference(known):
        parser.error(f"{min(unknown)} is none of {', '.join(known)}")
    os.environ.update(ENVIRONMENT)
    failures = []
    print(HEADER)
    for name in options.names or known:
        folder = options.dir.resolve() / (f"{name}-cluster" if options.cluster else name)
        saved = folder / "result.json"
        if not saved.exists() or problems(json.loads(saved.read_text())):
            result = measure(CASES[name], options.checkouts, folder, cluster=options.cluster)
            saved.write_text(json.dumps(result, indent=2))
        result = json.loads(saved.read_text())
        print(row(name, result), flush=True)
        failures += [f"{name}: {problem}" for problem in problems(result)]
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
