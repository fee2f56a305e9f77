"""Looks for hints that a script restores its best weights before its final save.

Nothing in its output or its files need show that, so its source is read too.
"""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from boss_trial.launcher.scores.terminal import Interval

_IS_SET = re.compile(r"\b(restore_best_weights|load_best_model_at_end) ?= ?True")
_MONITOR = re.compile(r"(?:monitor|metric_for_best_model|EarlyStopping\()\W{0,4}['\"]([^'\"]+)")
_KEEPS_WEIGHTS = re.compile(
    r"(?i)(best|early.?stop)(?s:.*)(load_state_dict|load_weights|set_weights)\("
    r"|best\w* ?=[^\n]*(copy|clone|get_weights)|best_?(state|weights|wts|model|net)\w* ?=[^=]"
    r"|(load_state_dict|load_weights|set_weights)\([^\n]*best"
    r"|epoch(?s:.*)load_state_dict\(torch.load\((?![^\n]*(args|init|resume|student|pretrain))"
)
_BY_THE_LOSS = re.compile(r"(?i)(best|min|lowest)_?(val\w*_)?loss|loss_(min|best)")
_LARGEST_SOURCE = 2**18


def source_of(command: Sequence[str], folder: Path) -> str:
    """Return the command, and the Python and shell files that it names."""
    texts = [*command]
    for file in (folder / word for word in command if word.endswith((".py", ".sh"))):
        with contextlib.suppress(OSError):
            texts += [file.read_text(errors="replace")] * (file.stat().st_size <= _LARGEST_SOURCE)
    return "\n".join(texts)


@dataclass(frozen=True)
class RestoreHints:
    may_restore: bool = False
    """The source keeps weights that it calls its best."""
    does_restore: bool = False
    """The source tells a library to restore them."""
    by_another_metric: bool = False
    logged_at: Interval | None = None
    """When, since its last score, the script printed that it restores them."""
    epoch: int | None = None
    """The epoch that it named then, from 1."""

    @classmethod
    def in_source(cls, source: str, metric: str) -> Self:
        source = re.sub(r"#.*", "", source)
        is_set, monitors = bool(_IS_SET.search(source)), _MONITOR.findall(source)
        if not monitors and (is_set or _BY_THE_LOSS.search(source)):
            monitors = ["loss"]  # which Keras and Hugging Face watch by default
        kind = re.split("[_/]", metric.lower())[-1]
        return cls(
            may_restore=is_set or bool(_KEEPS_WEIGHTS.search(source)),
            does_restore=is_set,
            by_another_metric=any(not name.lower().endswith(kind) for name in monitors),
        )
