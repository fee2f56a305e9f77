"""What the benchmarks on pods share: a cluster that has the images, and a study of them."""

import argparse
import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from tests.e2e.local import LocalCluster
from tests.e2e.manifests import resource
from tests.e2e.system import running_system


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="an archive of small images")
    parser.add_argument("--model", default="wrn-40-2")
    parser.add_argument("--batch-size", type=int, default=128)
    return parser


@contextlib.contextmanager
def system_with(data: Path) -> Iterator[LocalCluster]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        Path(shutil.copy(data, folder)).chmod(0o644)
        with running_system({"/images": folder}, local=True) as system:
            yield system


def study(name: str, options: argparse.Namespace, **spec: object) -> dict[str, Any]:
    """Return a study whose pods have one core and one of the node's two simulated GPUs each."""
    fixed = {"momentum": 0.9, "weightDecay": 5e-4, "batchSize": options.batch_size}
    settings = {
        "dataset": {"uri": f"/images/{options.data.name}"},
        "model": {"name": options.model},
        "parameters": {name: {"value": value} for name, value in fixed.items()},
        "resources": {"requests": {"cpu": "100m"}, "limits": {"cpu": 1, "nvidia.com/gpu": 1}},
    }
    return resource("BossStudy", name, settings | spec)


def wall_seconds(attempt: dict[str, Any]) -> float:
    """Return the time from before the attempt's Job was made until its end was recorded."""
    since, until = (datetime.fromisoformat(attempt[key]) for key in ("startedAt", "endedAt"))
    return (until - since).total_seconds()
