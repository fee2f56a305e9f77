"""Finds the metric in a line of output, with what the line says about each value."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from boss_trial.launcher.scores.terminal import Interval

Split = Literal["train", "validation", "test"]

_MOST_IN_A_LINE = 8
NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan|infinity|inf)\b)"
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d")  # 0,91 and 1,250
_RATIO = re.compile(r"(\d+) ?/ ?([1-9]\d*)(?![\d.])")
_IN_BRACKETS = re.compile(rf"{NUMBER}%? *\( *({NUMBER})%? *\)")

_SPLIT = (
    r"(?i:tra?i?n(?:ing)?|val(?:id(?:ation|ating)?)?|eval(?:uat\w+)?|dev|holdout|test(?:ing)?)"
)
_OF_A_SPLIT = rf"{_SPLIT}(?:_\d+)?[_/.-]"
_SPLIT_WORD = re.compile(rf"(?<![^\W_])({_SPLIT})(?![^\W\d_])(?:_\d+)?")
# As in train_loss=0.2, train=0.2, train.py and "training finished": it is about something else.
_NOT_A_HEADING = re.compile(r"(?i)[_/.-]\w|[\"']? *[=:] *\d+\.\d| +(complet|finish|done|end|time)")
_LOGGER = re.compile(r"^.*\b(INFO|DEBUG|WARNING)\b(:[\w.]+:|\W+[\w.]+:[\w<>]+:\d+)?")
_SPLIT_AFTER = re.compile(rf"^\S* *\(({_SPLIT})\)|\b(?:split|phase|mode)\W{{1,4}}({_SPLIT})\b")
_KERAS_BAR = re.compile(r"^\W*\d+/\d+ [━\[].*\d\w?s/step")
_EPOCH = re.compile(r"(?i)(?<![a-z])(?<!best.)epoch\W{0,4}(\d+(?:\.\d+)?)(?: ?/ ?\d+)?")
_COUNTER = re.compile(r"(?<![\w./-])(\d+) ?/ ?(\d+)(?![\w/-]|\.\d)")
_STEP = re.compile(r"(?i)(?<![a-z])(batch|fold|class|step|iter(?:ation)?)\W{0,4}(\d+)")
_SUMMARY = re.compile(r"(?i)(?<![\w/.-])(best|(?<!\d )(max|min))(?![\w/.-]|[\"']? *[=:] *\d)")
_MEAN = re.compile(r"(?i)\b(mean|average|avg|overall|cv)\b")
_UNTRAINED = re.compile(r"(?i)\b(initial|baseline|before|untrained|sanity|(step|iter)\W+0)\b")
_BAR = re.compile(r"\d%\||[━█]|\dit/s|\ds/it")
_QUANTITY = re.compile(r"\d[\d.:,]* ?[a-zµ]{0,2}(/[a-z]+)?\b")


@dataclass(frozen=True, slots=True)
class Reading:
    """One value of the metric."""

    value: float
    at: Interval
    line: str = ""
    line_number: int = 0
    label: frozenset[str] = frozenset()
    """The words before it, and its counter's length. They tell print statements apart."""
    split: Split | None = None
    heading: Split | None = None
    """The split of an earlier key in its line, or else of the last line with no score."""
    epoch: float | None = None
    step: int | None = None
    """The number of its batch or step, of `steps` if the line has a counter."""
    steps: int | None = None
    is_a_part: bool = False
    """Whether `step` is said to number batches, folds or classes."""
    in_brackets: float | None = None
    """A second number after it, which is how timm shows the mean of the batches so far."""
    is_in_a_bar: bool = False
    precedes_a_gap: bool = False
    """Whether its bar was drawn too seldom to show the next epoch."""
    is_a_summary: bool = False
    is_a_mean: bool = False
    is_untrained: bool = False
    is_late: bool = False
    """Whether it came from a buffer, at any time in `at`, and out of order with the saves."""
    rounding: float = 0
    """How far the number that was printed may be from the true one."""
    metrics: dict[str, float] = field(default_factory=dict)


class LineParser:
    def __init__(self, metric: str, pattern: str | None) -> None:
        self.unreadable: str | None = None
        """The last text that the pattern took for a score, and that is no number."""
        self.has_own_pattern = pattern is not None
        self.names_its_split = bool(_SPLIT_WORD.search(metric))
        # So `acc` finds val_acc and acc/val too, and the splits are told apart afterwards.
        name = re.escape(metric)
        if not self.names_its_split:
            name = rf"(?:{_OF_A_SPLIT})?{name}(?:[_/]{_SPLIT}| ?\({_SPLIT}\))?"
        usual = rf"""(?<![\w./-]){name}["']?\s*[=:]\s*(?:["']|[\w.]+\()?({NUMBER}[^\s=:]*)"""
        self._pattern = re.compile(pattern or usual)
        self._heading: Split | None = None
        self._lines = 0

    def readings(self, line: str, at: Interval) -> Iterator[Reading]:
        self._lines += 1
        matches = [*itertools.islice(self._pattern.finditer(line), _MOST_IN_A_LINE)]
        if not matches and len(line) < 80:
            self._heading = split_in(line) or self._heading
        for match in matches:
            group = next((n for n, text in enumerate(match.groups(), 1) if text), 0)
            text = match[group].strip() if group else ""
            number = re.match(NUMBER, text)
            if number and not _DECIMAL_COMMA.match(text):
                yield self._reading(line, at, match, match.start(group), number[0])
            else:
                self.unreadable = text[:40]

    def _reading(
        self, line: str, at: Interval, match: re.Match[str], start: int, number: str
    ) -> Reading:
        before, name = line[: match.start()][-300:], line[match.start() : start]
        name = re.sub(r"[\w.]+\($", "", name)  # tensor( is no part of it
        value, mean = float(number), None
        if not self.has_own_pattern:
            if ratio := _RATIO.match(line, start):  # Accuracy: 9845/10000
                value, number = float(ratio[1]) / float(ratio[2]), ""
            elif bracketed := _IN_BRACKETS.match(line, start):
                mean = float(bracketed[1])
        message, after = _LOGGER.sub("", before), line[start : start + 200]
        in_the_name, named_after = _SPLIT_WORD.search(name), _SPLIT_AFTER.search(after)
        split = _split_of(in_the_name[1]) if in_the_name else split_in(message)
        if not split and named_after:
            split = _split_of(named_after[1] or named_after[2])
        if not split and _KERAS_BAR.search(before):
            split = "train"
        keys = [_split_of(word) for word in _SPLIT_WORD.findall(message)]
        words = re.findall(r"[a-z]{3,}", _QUANTITY.sub("", (message + name).lower()))
        epoch = _EPOCH.search(line)
        rest = _EPOCH.sub("", before + name)
        counter, step = _COUNTER.search(rest), _STEP.search(rest)
        length = counter or _COUNTER.search(_EPOCH.sub("", after.partition(" ")[2]))
        decimals = re.fullmatch(r"[-+]?\d*\.(\d+)", number)
        return Reading(
            value=value,
            at=at,
            line=_excerpt(line, start),
            line_number=self._lines,
            label=frozenset([*words, length[2]] if length else words),
            split="validation" if self.names_its_split else split,
            heading=keys[-1] if keys else self._heading,
            epoch=float(epoch[1]) if epoch else None,
            step=int(counter[1]) if counter else int(step[2]) if step else None,
            steps=int(counter[2]) if counter else None,
            is_a_part=bool(step and step[1].lower() in ("batch", "fold", "class")),
            in_brackets=mean,
            is_in_a_bar=bool(_BAR.search(line)),
            is_a_summary=bool(_SUMMARY.search(before + name)),
            is_a_mean=bool(_MEAN.search(before)),
            is_untrained=bool(_UNTRAINED.search(before)),
            rounding=10 ** -len(decimals[1]) / 2 if decimals else 0,
        )


def position_in(line: str) -> tuple[float, int]:
    """Return the epoch and the step that a line names, or -1."""
    epoch, step = _EPOCH.search(line), _STEP.search(line)
    return float(epoch[1]) if epoch else -1, int(step[2]) if step else -1


def _excerpt(line: str, place: int) -> str:
    """Return an excerpt in whole words, as half of a secret would not be redacted."""
    before, after = line[:place], line[place:]
    before = re.sub(r"^\S*", "…", before[-160:]) if len(before) > 160 else before
    after = re.sub(r"\s\S*$", " …", after[:60]) if len(after) > 60 else after
    return f"{before}{after}".strip()


def split_in(text: str) -> Split | None:
    """Return the split that the text names last, if what follows is about that split."""
    *_, last = None, *_SPLIT_WORD.finditer(text)
    if not last or _NOT_A_HEADING.match(text, last.end()):
        return None
    if last[1].lower().startswith("eval") and "test" in text.lower():
        return "test"
    is_a_time = text[: last.start()].lower().endswith(("after ", "before "))
    return None if is_a_time else _split_of(last[1])


def _split_of(word: str) -> Split:
    word = word.lower()
    return "train" if word.startswith("tr") else "test" if word.startswith("te") else "validation"
