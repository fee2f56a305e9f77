"""What a script can ask of the study that runs it. Outside a study it does nothing.

    from boss_trial import trial

    rate = trial.parameters.get("lr", 3e-3)
    ...
    trial.report(accuracy, loss=loss)

The launcher hands this one file to the script's own Python, which may be as old as 3.7. So it
imports only the standard library. The modules beside it are a trainer's side of the contract.
"""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, Dict, Iterator  # noqa: UP035 (for Python 3.7)

__all__ = ["trial"]

_VARIABLE = "BOSS_TRIAL"  # a folder that holds:
_INPUTS = "inputs.json"
_REPORTS = "reports.jsonl"  # and a file for each input that the script has taken


class _Parameters(Dict[str, Any]):  # noqa: UP006 (for Python 3.7)
    """Notes which values the script reads, so that the study reports no other as tuned."""

    def __getitem__(self, name: str) -> Any:
        self._note(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self._note(name)
        return super().get(name, default)

    def pop(self, name: str, *default: Any) -> Any:
        self._note(name)
        return super().pop(name, *default)

    def __iter__(self) -> Iterator[str]:
        """Overridden so that `**` and `update` read the dict through the methods above."""
        return super().__iter__()

    def items(self) -> Any:
        self._note(*self)
        return super().items()

    def values(self) -> Any:
        self._note(*self)
        return super().values()

    def _note(self, *names: str) -> None:
        noted = vars(self).setdefault("noted", set())
        if os.getenv(_VARIABLE) and not noted.issuperset(names):
            noted.update(names)
            with Path(os.environ[_VARIABLE], "parameters").open("a", encoding="utf-8") as file:
                file.write("".join(f"{name}\n" for name in names))


class _Trial:
    @property
    def parameters(self) -> dict[str, Any]:
        """This trial's hyperparameters. Empty outside a study."""
        return _Parameters(self._take("parameters") or {})

    @property
    def student(self) -> Path | None:
        """The checkpoint to start from, if there is one."""
        path = self._take("student")
        return Path(path) if path else None

    @property
    def teacher(self) -> Path | None:
        """The checkpoint to distil from, if there is one."""
        path = self._take("teacher")
        return Path(path) if path else None

    @property
    def dir(self) -> Path:
        """Where to leave the checkpoint. Outside a study, the current folder."""
        return Path(self._take("dir") or ".")

    def report(self, score: float, **metrics: float) -> None:
        """Report an epoch's score. Other metrics are kept beside it."""
        numbers = {name: float(value) for name, value in metrics.items()}
        line = json.dumps([float(score), numbers])
        # Under torchrun and its kin, every process runs this line.
        is_first = all(os.getenv(name, "0") in ("0", "-1") for name in ("RANK", "LOCAL_RANK"))
        if os.getenv(_VARIABLE) and is_first:
            with Path(os.environ[_VARIABLE], _REPORTS).open("a", encoding="utf-8") as file:
                file.write(f"{line}\n")

    def _take(self, name: str) -> Any:
        folder = os.getenv(_VARIABLE)
        if not folder:
            return None
        Path(folder, name).touch()
        return json.loads(Path(folder, _INPUTS).read_bytes()).get(name)


trial = _Trial()
