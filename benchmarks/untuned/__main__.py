"""Compares a budget with its peers on ranges that nobody has tuned.

Run it again to resume, or to add seeds. It appends to DIR/results.csv.
From the repository's root: python -m benchmarks.untuned DIR
"""

import argparse
import csv
import itertools
from pathlib import Path

from benchmarks.untuned.arms import ARMS, Contest, settings_of
from benchmarks.workloads import HELD_OUT, LCBENCH, TUNING, WORKLOADS, data

HALVES = {
    "held-out": [*HELD_OUT, *(name for name in LCBENCH if int(name.split()[1]) % 2 == 0)],
    "tuning": [*TUNING, *(name for name in LCBENCH if int(name.split()[1]) % 2 == 1)],
}
COLUMNS = ("workload", "divisor", "arm", "setting", "seed", "test")
_CHOOSING_SEEDS = "100", "101", "102"  # later seeds run only a peer's best setting on these


def _best(
    settings: list[str], case: tuple[str, ...], done: dict[tuple[str, ...], str]
) -> list[str]:
    scores = {s: [done.get((*case, s, seed), "") for seed in _CHOOSING_SEEDS] for s in settings}
    if not all(map(all, scores.values())):
        return settings
    return [max(settings, key=lambda setting: sum(map(float, scores[setting])))]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--fashion-mnist", type=Path, help="a folder with its four files")
    parser.add_argument("--cifar10", type=Path, help="a tar file with a folder for each class")
    parser.add_argument("--lcbench", type=Path, help="the folder of YAHPO Gym's model.onnx")
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, help="in place of --half")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=[*ARMS])
    parser.add_argument("--divisors", type=int, nargs="+", default=[1, 3, 9], help="of the budget")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(100, 110))
    return parser.parse_args()


def main() -> None:
    options = _options()
    folder, file = options.dir.resolve() / "data", options.dir / "results.csv"
    if not (folder / "lcbench").exists():
        data.write(folder, options.fashion_mnist, options.cifar10)
        (folder / "lcbench").symlink_to(options.lcbench.resolve())
    if not file.exists():
        file.write_text(",".join(COLUMNS) + "\n")
    done = {tuple(row[:-1]): row[-1] for row in csv.reader(file.read_text().splitlines())}
    for seed, name, divisor, arm in itertools.product(
        options.seeds, options.workloads or HALVES[options.half], options.divisors, options.arms
    ):
        workload = WORKLOADS[name]
        settings = settings_of(arm, workload)
        if len(settings) > 1 and str(seed) not in _CHOOSING_SEEDS:
            settings = _best(settings, (name, str(divisor), arm), done)
        for setting in settings:
            if (key := (name, str(divisor), arm, setting, str(seed))) not in done:
                score = ARMS[arm][setting](Contest(name, folder, seed, workload.budget // divisor))
                with file.open("a", newline="") as out:
                    csv.writer(out, lineterminator="\n").writerow([*key, f"{score:.2f}"])
                done[key] = str(score)


if __name__ == "__main__":
    main()
