"""The chaos benchmark for trials on two nodes: strikes either pod, at three moments of an attempt.

It runs one study after another until --faults have hit. Each adds a line to --record, from which
a later run goes on. Exits with 1 if a trial was lost or failed, or if anything was left behind.
As root, from the repository's root: python -m benchmarks.group_chaos --record chaos.jsonl
"""

import argparse
import json
import random
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from tests.e2e.group_chaos import EPOCHS, MOMENTS, Round, plan, slow_uploads
from tests.e2e.system import describe, running_system

TRIALS = 6  # of each study, with three faults each


def read(record: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in record.read_text().splitlines()]


def hits_of(rounds: list[dict[str, Any]]) -> list[list[Any]]:
    return [[each["program"], *hit] for each in rounds for hit in each["hits"]]


def run(record: Path, faults: int, programs: list[str], parallel: int) -> None:
    with running_system(local=True) as system, slow_uploads(system):
        while len(hits_of(rounds := read(record))) < faults:
            number, log = len(rounds), partial(print, file=sys.stderr, flush=True)
            program = programs[min(number, len(programs) - 1)]
            plans = plan(random.Random(number), TRIALS)
            chaos = Round(system, f"round-{number}", program, plans, log)
            findings = chaos.run(parallel)
            line = {"program": program, "hits": [*chaos.hits.values()], "findings": findings}
            with record.open("a") as file:
                print(json.dumps(line), file=file)
            if not all(finding.holds for finding in findings):
                log(describe(system))
                return


def report(rounds: list[dict[str, Any]]) -> bool:
    hits = hits_of(rounds)
    print(f"{len(hits)} faults on {TRIALS * len(rounds)} trials.")
    print(dict(Counter(kind for *_, kind in hits)), "\n")
    counts = Counter((program, moment, rank) for program, moment, rank, _ in hits)
    print(f"{'pod 0, pod 1':<14}" + "".join(f"{moment:>12}" for moment in MOMENTS))
    for program in EPOCHS:
        cells = (
            f"{counts[program, moment, 0]}, {counts[program, moment, 1]}" for moment in MOMENTS
        )
        print(f"{program:<14}" + "".join(f"{cell:>12}" for cell in cells))
    broken = [
        f"FAILED in round {number}: {claim}. {evidence}"
        for number, each in enumerate(rounds)
        for claim, holds, evidence in each["findings"]
        if not holds
    ]
    print("", *broken or ["Every check of every study holds."], sep="\n")
    return not broken


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path, required=True, help="a JSON Lines file")
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--parallel", type=int, default=3, help="trials at a time")
    parser.add_argument(
        "--programs",
        nargs="+",
        choices=EPOCHS,
        default=["built-in", "torchrun", "shell"],
        help="what the first studies run. The last is repeated",
    )
    arguments = parser.parse_args()
    arguments.record.touch()
    if len(hits_of(read(arguments.record))) < arguments.faults:
        run(arguments.record, arguments.faults, arguments.programs, arguments.parallel)
    return 0 if report(read(arguments.record)) else 1


if __name__ == "__main__":
    sys.exit(main())
