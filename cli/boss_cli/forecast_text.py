"""The text of `boss check`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from rich.filesize import decimal

from boss_client.check.estimates import Estimate, Forecast
from boss_core.file_names import with_examples


def lines(forecast: Forecast) -> Iterator[str]:
    for study in forecast.studies:
        yield f"{study.name} ({study.kind})"
        yield from (f"  {line}" for line in _study_lines(study, alone=len(forecast.studies) == 1))
        yield ""
    if forecast.seconds is None or forecast.disk_bytes is None or not forecast.peak_disk_bytes:
        yield "Time and disk: not known, as no trial of a study above ran to completion."
        return
    yield f"Time: about {_duration(forecast.seconds)}, for boss run on this machine"
    kept, peak = decimal(forecast.disk_bytes), decimal(forecast.peak_disk_bytes)
    yield f"Disk: about {kept}" + f", and up to {peak} while it runs" * (peak != kept)


def disk_warning(forecast: Forecast, folder: Path) -> str | None:
    """Return a warning if the run would not fit on the folder's disk."""
    if (free := _free_bytes(folder)) >= (forecast.peak_disk_bytes or 0):
        return None
    return f"That does not fit: {folder} has {decimal(free)} free. Use another --dir."


def _study_lines(study: Estimate, *, alone: bool) -> Iterator[str]:
    yield from study.facts
    if study.trials:
        device = f" on {study.device}" if study.device else ""
        longest = study.longest_trial_seconds
        length = "" if longest is None else f" The longest takes {_duration(longest)}."
        trials = f"{study.trials:,} trial{'s' * (study.trials != 1)}"
        yield f"It runs {trials}, {study.parallel} at a time{device}.{length}"
    if not alone and study.seconds is not None and study.disk_bytes is not None:
        yield f"On its own, it takes {_duration(study.seconds)} and {decimal(study.disk_bytes)}."
    yield from study.notes
    yield from (f"Warning ({each.reason}): {with_examples(each)}" for each in study.warnings)


def _free_bytes(folder: Path) -> int:
    whole = folder.absolute()
    return shutil.disk_usage(next(p for p in (whole, *whole.parents) if p.exists())).free


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if (count := seconds / size) >= 2:
            return f"{count:,.{int(count < 10)}f} {unit}"
    return f"{max(1, round(seconds))} s"
