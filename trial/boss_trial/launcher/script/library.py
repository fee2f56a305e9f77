"""The launcher's end of `from boss_trial import trial`."""

import json
import os
import shutil
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

import boss_trial
from boss_trial import _INPUTS, _REPORTS, _VARIABLE
from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.terminal import Interval


class LibraryChannel:
    """A folder through which the script reads its inputs and reports its scores."""

    VARIABLE = _VARIABLE

    def __init__(self, folder: Path, inputs: Mapping[str, object]) -> None:
        self._folder = folder
        self._library = folder / "python"
        self._library.mkdir(parents=True)
        shutil.copyfile(boss_trial.__file__, self._library / "boss_trial.py")
        (folder / _INPUTS).write_text(json.dumps(inputs, default=str))
        self.reports = folder / _REPORTS
        self.reports.touch()
        self._bytes_read = 0
        self._read_at = time.time()

    @property
    def variables(self) -> dict[str, str]:
        paths = filter(None, [os.getenv("PYTHONPATH"), str(self._library)])
        return {_VARIABLE: str(self._folder), "PYTHONPATH": os.pathsep.join(paths)}

    def was_read(self, name: str) -> bool:
        return (self._folder / name).exists()

    def unread_parameters(self, names: Iterable[str]) -> list[str]:
        if not self.was_read("parameters"):
            return [*names]
        # Compiled code can read a dict without calling its methods, which leaves no trace.
        read = (self._folder / "parameters").read_text(encoding="utf-8").splitlines()
        return [name for name in names if read and name not in read]

    def new_reports(self) -> list[Reading]:
        since, self._read_at = self._read_at, time.time()
        if self.reports.stat().st_size == self._bytes_read:
            return []
        with self.reports.open("rb") as file:
            file.seek(self._bytes_read)
            lines = [line for line in file if line.endswith(b"\n")]
        self._bytes_read += sum(map(len, lines))
        at = Interval(since, time.time())
        return [
            Reading(score, at, f"trial.report({score})", metrics=metrics)
            for score, metrics in map(json.loads, lines)
        ]
