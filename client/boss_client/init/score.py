"""Chooses the metric among all that a script printed or logged."""

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boss_client.init.probe import Probe
from boss_trial.launcher.scores.output import Output
from boss_trial.launcher.scores.selection import AmbiguousScoreError, Scores, select
from boss_trial.launcher.scores.tables import MalformedError, Row, rows_in

# In the order of preference. A loss is last, as it is seldom what the model is for.
_GOALS = {
    r"acc(uracy)?|top_?1|prec@?1": "Maximize",
    r"(roc|pr)?auc|auroc|f1|m?iou|dice|map|bleu|rouge\w*|r2|ndcg|psnr|ssim|mcc|reward": "Maximize",
    r"err(or)?|rmse|mae|mse|mape|wer|cer|fid|ppl|perplexity|l1|l2": "Minimize",
    r"(log)?loss|nll|bpc|bpb|cross_?entropy|brier": "Minimize",
    r"precision|recall": "Maximize",
}
_VALIDATION = r"val(?:id(?:ation)?)?|eval|dev|holdout"
_HELD_OUT = rf"(?i:{_VALIDATION}|test)"
_PRINTED = re.compile(
    rf"""(?<![\w./-])(?P<split>{_HELD_OUT} )?(?P<name>[A-Za-z][\w/@.-]{{0,50}})"""
    r"""(?:["']? *(?P<sign>[=:]) *(?:["']|[\w.]+\()?| +)[-+]?\d*\.\d"""
)
_NO_SCORE = re.compile(r"(?i)time|second|speed|samples|best|std|gap|diff|delta|_step$|(^|_)lr")
_TABLES = (".csv", ".tsv", ".json", ".jsonl")
_MAX_NAMES = 16
_MAX_LINES = 20_000
_MAX_FILE_BYTES = 2**22


@dataclass(frozen=True)
class Score:
    name: str
    count: int
    """How many the run gave."""
    is_held_out: bool
    is_of_a_test: bool = False
    pattern: str | None = None
    file: str | None = None
    printed: Scores | None = None

    @property
    def is_in_a_bar(self) -> bool:
        return bool(self.printed and any(reading.is_in_a_bar for reading in self.printed.all))

    @property
    def goal(self) -> str | None:
        return [*_GOALS.values(), None][_kind(self.name)]


def choose_score(probe: Probe) -> tuple[Score | None, list[Score]]:
    """Return the likeliest score of the validation split, if there is one, and all others."""
    found = [*_printed(probe), *_logged(probe)]
    most = max((score.count for score in found if score.is_held_out and score.goal), default=0)
    watched = re.findall(r"""monitor["']?\s*[=:]\s*["']?([\w/]+)""", probe.source)

    def rank(score: Score) -> tuple[object, ...]:
        return (
            not (score.is_held_out and score.goal),
            score.is_of_a_test and score.count == 1,
            score.count == 1 < most,
            score.is_of_a_test,
            score.name not in watched,  # the script keeps the best model by that one
            _kind(score.name),
            score.is_in_a_bar,
            bool(score.pattern),
            not score.file,  # which has all the digits
            len(score.name),
        )

    found.sort(key=rank)
    return (found[0], found[1:]) if most else (None, found)


def _kind(name: str) -> int:
    """Return the place of its kind in the list, or the list's length if it has none."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", name)
    found = [place for place, pattern in enumerate(_GOALS) if _names(pattern, words)]
    if _names("err|error|loss", words):  # as in error_top1 and dice_loss
        found = [place for place in found if [*_GOALS.values()][place] == "Minimize"]
    is_clear = len({[*_GOALS.values()][place] for place in found}) == 1
    return found[0] if is_clear and not _names("neg|negative", words) else len(_GOALS)


def _names(words: str, text: str) -> bool:
    return bool(re.search(rf"(?i)(?<![a-z])({words})(?![a-z])", text))


def _printed(probe: Probe) -> Iterator[Score]:
    """Yield what the launcher would read for each name that comes before a number."""
    ways: dict[tuple[str, str | None], None] = {}
    for line in probe.lines[-_MAX_LINES:]:
        for found in _PRINTED.finditer(line[:2000]):
            name, words = found["name"], f"{found['split'] or ''}{found['name']}"
            if found["sign"]:
                ways[name, None] = None
            elif _names(_HELD_OUT, words) and not _names("best|improved", line):
                escaped = re.escape(words).replace("\\ ", " ")
                ways[words.replace(" ", "_"), rf"\b{escaped} +([^\s,;|]+)"] = None
    likely = sorted((w for w in ways if not _NO_SCORE.search(w[0])), key=lambda w: _kind(w[0]))
    for name, pattern in likely[:_MAX_NAMES]:
        output = Output(name, pattern)
        for chunk, at in probe.chunks:
            output.feed(chunk, at)
        output.close()
        with contextlib.suppress(AmbiguousScoreError):
            scores = select(output.readings(None), None, is_trusted=pattern is not None)
            if scores.epochs:
                last = scores.epochs[-1]
                # The launcher trusts a name that has its split, even if that is train.
                split = name if output.parser.names_its_split else last.split or ""
                is_held_out, is_test = _names(_HELD_OUT, split), _names("test", split)
                yield Score(name, len(scores.epochs), is_held_out, is_test, pattern, None, scores)


def _logged(probe: Probe) -> Iterator[Score]:
    for path, file in probe.written().items():
        with contextlib.suppress(OSError, MalformedError, RecursionError):
            rows = _rows(file)
            for key in dict.fromkeys(key for row in rows for key in row):
                count = sum(_is_a_number(row.get(key)) for row in rows)
                is_a_name = len(key) < 64 and not _NO_SCORE.search(key)
                if count and is_a_name and _names(_HELD_OUT, key):
                    yield Score(key, count, True, _names("test", key), file=path)


def _rows(file: Path) -> list[Row]:
    if file.suffix not in _TABLES or file.stat().st_size > _MAX_FILE_BYTES:
        return []
    data = file.read_bytes()
    # A column's name tells the layout, and any of the validation split's will do.
    key = re.search(rf"\b{_HELD_OUT}[_/][\w/@.-]+", data[:4096].decode(errors="replace"))
    return [*rows_in(data, key[0] if key else "epoch", is_complete=True)]


def _is_a_number(cell: Any) -> bool:
    with contextlib.suppress(TypeError, ValueError):
        return math.isfinite(float(cell))
    return False
