"""Checks this machine's GPU with the project's tests, studies and benchmark, in 10 minutes."""

import argparse
import os
import signal
import sys
from pathlib import Path

from benchmarks.gpu_check.runner import Step, run_check

ROOT = Path(__file__).parents[2]
SOURCES = [ROOT, *(package.parents[1] for package in ROOT.glob("*/boss_*/__init__.py"))]
# Seconds for each of steps.STEPS. Their sum leaves twenty of the 10 minutes for cleaning up.
BUDGETS = {
    "machine": 25,
    "tests": 90,
    "study": 45,
    "search": 35,
    "resume": 40,
    "nodes": 60,
    "packing": 90,
    "vgg_speed": 75,
    "wrn_speed": 120,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu_check", description=__doc__)
    parser.add_argument("--out", type=Path, default="gpu-check.json", help="the file of results")
    parser.add_argument(
        "--rehearse", action="store_true", help="on the CPU, at a small size; accepts nothing"
    )
    parser.add_argument(
        "--patience", type=float, default=1, help="multiplies the time limits, for a slower GPU"
    )
    options = parser.parse_args()
    if not options.patience > 0:
        parser.error("--patience must be above 0")
    out = options.out.absolute()
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        parser.error(f"--out: cannot write {out}")

    # The project need not be installed.
    paths = [*SOURCES, *filter(None, os.getenv("PYTHONPATH", "").split(os.pathsep))]
    os.environ["PYTHONPATH"] = os.pathsep.join(str(Path(path).absolute()) for path in paths)
    if options.rehearse:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.chdir(ROOT)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the step is ended too
    program = [sys.executable, "-u", "-m", "benchmarks.gpu_check.steps"]
    device = "cpu" if options.rehearse else "cuda"
    steps = [
        Step(name, [*program, name, device], seconds * options.patience)
        for name, seconds in BUDGETS.items()
    ]
    return run_check(steps, out, is_rehearsal=options.rehearse)


if __name__ == "__main__":
    sys.exit(main())
