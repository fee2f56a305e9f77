"""The chaos benchmark for trials on two nodes: strikes either pod, at three moments of an attempt.

It runs studies, a few at a time, until --faults have hit. Each adds a line to --record, from which
a later run goes on. Exits with 1 if a trial was lost or failed, or if anything was left behind.
As root, from the repository's root: python -m benchmarks.nodes.chaos --record chaos.jsonl
"""

import argparse
import itertools
import json
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from tests.e2e.group_chaos import EPOCHS, MOMENTS, Round, plan, slow_uploads
from tests.e2e.local import LocalCluster
from tests.e2e.system import describe, running_system

TRIALS = 6  # of each study, with three faults each


def read(record: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in record.read_text().splitlines()]


def hits_of(rounds: list[dict[str, Any]]) -> list[list[Any]]:
    return [[each["program"], *hit] for each in rounds for hit in each["hits"]]


def run(record: Path, faults: int, programs: list[str], studies: int, parallel: int) -> None:
    numbers = itertools.count(max((each["number"] + 1 for each in read(record)), default=0))
    log = partial(print, file=sys.stderr, flush=True)

    def one_after_another(system: LocalCluster) -> None:
        while len(hits_of(read(record))) < faults:
            number = next(numbers)
            program = programs[min(number, len(programs) - 1)]
            plans = plan(random.Random(number), TRIALS)
            chaos = Round(system, f"round-{number}", program, plans, log)
            findings = chaos.run(parallel)
            line = {"number": number, "program": program, "hits": [*chaos.hits.values()]}
            line |= {"tooEarly": len(chaos.too_early), "findings": findings}
            with record.open("a") as file:
                print(json.dumps(line), file=file)
            if not all(finding.holds for finding in findings):
                log(describe(system))

    with (
        running_system(local=True) as system,
        slow_uploads(system),
        ThreadPoolExecutor(studies) as threads,
    ):
        list(threads.map(one_after_another, [system] * studies))


def report(rounds: list[dict[str, Any]]) -> bool:
    hits = hits_of(rounds)
    print(f"{len(hits)} faults on {TRIALS * len(rounds)} trials.")
    print(dict(Counter(kind for *_, kind in hits)))
    print(f"{sum(each['tooEarly'] for each in rounds)} more sent a SIGTERM that was lost.\n")
    counts = Counter((program, moment, rank) for program, moment, rank, _ in hits)
    print(f"{'pod 0, pod 1':<14}" + "".join(f"{moment:>12}" for moment in MOMENTS))
    for program in EPOCHS:
        cells = (
            f"{counts[program, moment, 0]}, {counts[program, moment, 1]}" for moment in MOMENTS
        )
        print(f"{program:<14}" + "".join(f"{cell:>12}" for cell in cells))
    broken = [
        f"FAILED in round {each['number']}: {claim}. {evidence}"
        for each in rounds
        for claim, holds, evidence in each["findings"]
        if not holds
    ]
    print("", *broken or ["Every check of every study holds."], sep="\n")
    return not broken


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path, required=True, help="a JSON Lines file")
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--studies", type=int, default=2, help="at a time")
    parser.add_argument("--parallel", type=int, default=3, help="trials of each at a time")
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
        run(
            arguments.record,
            arguments.faults,
            arguments.programs,
            arguments.studies,
            arguments.parallel,
        )
    return 0 if report(read(arguments.record)) else 1


if __name__ == "__main__":
    sys.exit(main())
