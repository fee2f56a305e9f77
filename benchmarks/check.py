"""Compares what `boss check` estimates with what `boss run` then takes.

Run it on an idle machine, from the repository's root: python -m benchmarks.check [MANIFEST...]
Without arguments, it takes the examples that need no download.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.testbed import ROOT

BOSS = Path(sys.executable).with_name("boss")
EXAMPLES = [
    *(f"{name}.yaml" for name in ("digits", "digits-budget", "digits-augmented")),
    *(f"own-{name}/study.yaml" for name in ("script", "code", "task", "trainer")),
]
LOOK_SECONDS = 0.5


class Cost(NamedTuple):
    seconds: float
    disk_bytes: int
    peak_disk_bytes: int


def estimated(manifest: Path) -> tuple[Cost, float]:
    """Return the check's estimate, and the time that the check took."""
    started = time.perf_counter()
    forecast = json.loads(subprocess.check_output([BOSS, "check", manifest, "-o", "json"]))
    cost = Cost(forecast["seconds"], forecast["diskBytes"], forecast["peakDiskBytes"])
    return cost, time.perf_counter() - started


def measured(manifest: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        started, peak = time.perf_counter(), 0
        with subprocess.Popen([BOSS, "run", manifest, "--dir", folder]) as run:
            while run.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    run.wait(LOOK_SECONDS)
                peak = max(peak, bytes_in(folder))
        if run.returncode:
            sys.exit(f"boss run {manifest} exited with {run.returncode}")
        return Cost(time.perf_counter() - started, bytes_in(folder), peak)


def bytes_in(folder: str) -> int:
    total = 0
    with suppress(FileNotFoundError):  # the study has just deleted it; the next look makes up
        for path in Path(folder).rglob("*"):
            total += path.stat().st_size if path.is_file() else 0
    return total


def row(manifest: Path) -> str:
    (estimate, checking), real = estimated(manifest), measured(manifest)
    cells = [manifest.parent.name if manifest.stem == "study" else manifest.stem]
    cells.append(f"{checking:.0f} s")
    for guess, truth, (unit, size) in zip(
        estimate, real, [("s", 1), ("MB", 1e6), ("MB", 1e6)], strict=True
    ):
        cells += [f"{guess / size:.1f} / {truth / size:.1f} {unit}", f"{guess / truth:.2f}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", nargs="*", type=Path, metavar="MANIFEST")
    manifests = parser.parse_args().manifests or [ROOT / "examples" / name for name in EXAMPLES]
    print("| Study | Check | Time, estimated / real | Ratio | Disk | Ratio | Peak disk | Ratio |")
    for manifest in manifests:
        print(row(manifest), flush=True)


if __name__ == "__main__":
    main()
