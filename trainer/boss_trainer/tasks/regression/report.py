"""The report's section on how far a regression's values are from the true ones."""

from pathlib import Path
from typing import NamedTuple

from boss_core.tasks.regression import ERRORS_FILE, Errors
from boss_trainer.tasks.report import ExportedFiles, Section


class _Scatter(NamedTuple):
    errors: Errors
    low: float
    high: float
    places: list[tuple[float, ...]]
    """Each point, from 0 at `low` to 100 at `high`."""


def section(export: ExportedFiles) -> Section | None:
    if not (errors := export.read(ERRORS_FILE, Errors)):
        return None
    low, high = min(map(min, errors.points)), max(map(max, errors.points))
    places = [
        tuple(round(100 * (value - low) / (high - low or 1), 1) for value in point)
        for point in errors.points
    ]
    return Section(Path(__file__).with_suffix(".html"), _Scatter(errors, low, high, places))
