"""Picks, from all that matched the metric, the validation scores of whole epochs."""

import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from boss_trial.launcher.scores.parsing import Reading
from boss_trial.launcher.scores.terminal import printable

_LINES_SHOWN = 5
_LEAST_STRIDE = 10  # of training steps between two validations
_OVERALL = re.compile(
    "final|last|best|max|min|mean|average|avg|overall|cross|val|eval|model|restor|load|sav|result"
)
_PATTERN_ADVICE = "Set script.score to a pattern that matches only an epoch's validation score."


class AmbiguousScoreError(Exception):
    """What the script printed or saved does not say which score is its model's."""

    def __init__(
        self, why: str, readings: Iterable[Reading], advice: str = _PATTERN_ADVICE
    ) -> None:
        super().__init__(f"{why} {advice}")
        lines = dict.fromkeys(printable(reading.line) for reading in readings)
        self.lines = "\n".join([*lines][:_LINES_SHOWN])


@dataclass(frozen=True)
class Scores:
    """The scores of a whole validation split, in the order in which they came."""

    epochs: list[Reading] = field(default_factory=list)
    initial: Reading | None = None
    """The score from before any training."""
    final: Reading | None = None
    """The score in a line of another kind after the last epoch."""
    announces_its_best: bool = False
    """Whether the last thing that the script printed about the metric was its best value."""

    @property
    def all(self) -> list[Reading]:
        return [reading for reading in (self.initial, *self.epochs, self.final) if reading]


def select(readings: list[Reading], epochs: int | None, *, is_trusted: bool) -> Scores:
    """Return the validation scores, or raise `AmbiguousScoreError` rather than guess.

    `epochs` is the length of the trial, if the script was told it. `is_trusted` says that the
    user has chosen these lines, so that they are refused only if they contradict each other.
    """
    if not readings:
        return Scores()
    held_out = _without_bars(_held_out(readings, is_trusted))
    whole = _without_repeats(
        _of_whole_splits(_one_for_each_line(held_out, is_trusted), epochs, is_trusted)
    )
    _refuse_two_series(whole)
    scores = _by_role(whole, epochs)
    if not is_trusted:
        _refuse_too_many(scores.epochs, epochs)
    return replace(scores, announces_its_best=held_out[-1].is_a_summary)


def _held_out(readings: list[Reading], is_trusted: bool) -> list[Reading]:
    """Return the readings of the validation split or, failing that, of the nearest thing to it."""
    under = Counter(r.heading for r in readings if r.split is None)
    others = under["validation"] or under["test"]
    if under["train"] and others and (others > 1 or under["train"] == 1):
        readings = [replace(r, split=r.split or r.heading) for r in readings]
    by_split = defaultdict(list)
    for reading in readings:
        by_split[reading.split].append(reading)
    plain, test = by_split[None], by_split["test"]
    if by_split["validation"]:
        return by_split["validation"]
    if test and all(r.step is not None for r in plain):
        return test  # the others are a training loop's
    if test and {r.line_number for r in plain} <= {r.line_number for r in test}:
        return test  # as in loss: 0.1 test_loss: 0.4
    if len(test) > 1:
        return [r for r in readings if r.split != "train"]
    if test and not is_trusted and test[0].value not in [r.value for r in plain]:
        why = "Only one score names its split, so the others may be training scores."
        raise AmbiguousScoreError(why, [*test, *plain])
    if not (plain or is_trusted):
        raise AmbiguousScoreError("The script gave only training scores.", readings)
    return plain or readings


def _without_bars(readings: list[Reading]) -> list[Reading]:
    """Prefer plain lines to progress bars, which may lag or show a running value."""
    lines = [r for r in readings if not r.is_in_a_bar]
    if 2 * sum(not r.is_a_summary for r in lines) >= len(readings) - 1 and len(lines) > 1:
        return lines
    if any(r.precedes_a_gap for r in readings):
        advice = "Have the script print a line for each epoch."
        raise AmbiguousScoreError("The progress bar skips epochs.", readings, advice)
    return readings


def _one_for_each_line(readings: list[Reading], is_trusted: bool) -> list[Reading]:
    kept = []
    for _, group in itertools.groupby(readings, lambda r: r.line_number):
        in_line = [*group]
        current = [r for r in in_line if not r.is_a_summary] or in_line
        if len({str(r.value) for r in current}) > 1 and not is_trusted:
            raise AmbiguousScoreError("One line has several values of the metric.", current)
        kept.append(current[0])
    return kept


def _of_whole_splits(
    readings: list[Reading], epochs: int | None, is_trusted: bool
) -> list[Reading]:
    """Leave out the scores of batches, unless the last of each epoch is their mean."""
    series = defaultdict(list)
    for reading in readings:
        series[reading.label].append(reading)
    by_epoch = any(r.epoch is not None and r.step is None for r in readings)
    of_batches = {
        label for label, same in series.items() if _are_of_batches(same, epochs, by_epoch)
    }
    whole = [r for r in readings if r.label not in of_batches]
    if any(not (r.is_a_summary or r.is_untrained) for r in whole) or not of_batches:
        if unclear := [r for r in whole if r.in_brackets is not None and not _has_a_remark(r)]:
            raise AmbiguousScoreError("The score is followed by another in brackets.", unclear)
        return whole
    means = []
    for batches in _passes([r for r in readings if r.label in of_batches]):
        first, last = batches[0], batches[-1]
        is_a_mean = last.in_brackets is not None and (
            first.in_brackets == first.value or (first.step or 0) > 1 or first is last
        )
        if not (is_a_mean or is_trusted):
            raise AmbiguousScoreError("These look like the scores of single batches.", batches)
        if last.steps is None or (last.step or 0) >= last.steps - 1:
            mean = last.in_brackets if is_a_mean else None
            means.append(last if mean is None else replace(last, value=mean))
    return means


def _has_a_remark(reading: Reading) -> bool:
    """Whether the number in brackets is the same as a percentage, or a standard deviation."""
    other = reading.in_brackets or 0
    return abs(reading.value * 100 - other) <= 0.5 or 0 <= other < abs(reading.value) / 4


def _are_of_batches(series: list[Reading], epochs: int | None, others_go_by_epoch: bool) -> bool:
    if any(r.step is None for r in series):
        return False
    if series[0].in_brackets is not None:
        return series[0].steps is not None
    passes = _passes(series)
    if len(passes) == len(series):
        return False  # one for each epoch
    strides = [(b.step or 0) - (a.step or 0) for own in passes for a, b in itertools.pairwise(own)]
    is_now_and_then = series[0].steps is None and min(strides) >= _LEAST_STRIDE
    counts_epochs = epochs and series[0].steps == epochs and not series[0].is_a_part
    if series[0].split == "validation" and (is_now_and_then or counts_epochs):
        return others_go_by_epoch
    starts_over = any((b.step or 0) < (a.step or 0) for a, b in itertools.pairwise(series))
    return starts_over or series[0].is_a_part or others_go_by_epoch


def _passes(series: list[Reading]) -> list[list[Reading]]:
    """Split a series where the epoch changes, or the step does not advance."""
    passes = [series[:1]]
    for before, reading in itertools.pairwise(series):
        if reading.epoch != before.epoch or (reading.step or 0) <= (before.step or 0):
            passes.append([])
        passes[-1].append(reading)
    return passes


def _without_repeats(readings: list[Reading]) -> list[Reading]:
    """Leave out lines such as "new best: 0.9", and those that every process prints."""
    kept: list[Reading] = []
    lowest = highest = None
    seen = set()
    for reading in readings:
        if reading.epoch is not None and (reading.epoch, reading.step, reading.value) in seen:
            continue
        seen.add((reading.epoch, reading.step, reading.value))
        if kept and lowest and highest:
            last = kept[-1]
            is_later = any(
                None not in (a, b) and a != b
                for a, b in ((last.epoch, reading.epoch), (last.step, reading.step))
            )
            is_numbered = (reading.epoch, reading.step) != (None, None)
            may_repeat = not is_later and (is_numbered or reading.label != last.label)
            earlier = [last, lowest, highest] if reading.is_a_summary else [last] * may_repeat
            if any(_are_equal(reading, other) for other in earlier):
                continue
        kept.append(reading)
        lowest = min(reading, lowest or reading, key=lambda r: r.value)
        highest = max(reading, highest or reading, key=lambda r: r.value)
    return kept


def _are_equal(a: Reading, b: Reading) -> bool:
    """Whether two values are equal, or one is the other rounded to two or more decimals."""
    coarser = max(a.rounding, b.rounding)
    is_rounded = a.rounding != b.rounding and coarser < 0.01
    return abs(a.value - b.value) <= coarser * is_rounded


def _refuse_two_series(readings: list[Reading]) -> None:
    """Raise if two kinds of line alternate, as for a model and its moving average."""
    regular = [r for r in readings if not r.is_a_summary]
    if _are_numbered(regular):
        return
    turns = Counter(label for label, _ in itertools.groupby(r.label for r in regular))
    if len(recurring := {label for label, count in turns.items() if count > 1}) > 1:
        why = "Different kinds of line match the metric."
        raise AmbiguousScoreError(why, _first_of_each(r for r in regular if r.label in recurring))


def _first_of_each(readings: Iterable[Reading]) -> Iterable[Reading]:
    return reversed({reading.label: reading for reading in reversed([*readings])}.values())


def _are_numbered(readings: Sequence[Reading]) -> bool:
    """Whether each comes later in the training than the one before, by its own account."""
    places = [(r.epoch or 0, r.step or 0) for r in readings]
    return all(a < b for a, b in itertools.pairwise(places))


def _by_role(readings: list[Reading], epochs: int | None) -> Scores:
    """Tell the epochs, whose lines recur or name one, from an initial and a final score."""
    if len(readings) < 2:
        return Scores(readings)
    [(usual, count)] = Counter(r.label for r in readings).most_common(1)
    untrained = readings[0].is_untrained and not readings[1].is_untrained
    places = [
        place
        for place, r in enumerate(readings)
        if r.epoch is not None or (count > 1 and r.label == usual)
        if place or not untrained
    ]
    if not places:
        return Scores([_overall(readings[untrained:])], readings[0] if untrained else None)
    before, rest = readings[: places[0]], readings[places[0] : places[-1] + 1]
    initial, after = next(reversed(before), None), readings[places[-1] + 1 :]
    if after and after[-1].is_a_mean and not rest[-1].is_a_mean and rest[-1].epoch is None:
        return Scores(after[-1:], initial)  # of folds
    final = _final(after, rest)
    if epochs and len(rest) == epochs + 1:
        if not final and rest[-1].epoch is None and rest[-1].value in [r.value for r in rest[:-1]]:
            final = rest.pop()
        elif not initial:
            initial = rest.pop(0)
    return Scores(rest, initial, final)


def _overall(readings: list[Reading]) -> Reading:
    """Choose the overall score among lines that each come once, as against a class's."""
    final = [r for r in readings if any(map(_OVERALL.match, r.label - _common_words(readings)))]
    plainest = [r for r in readings if r.label == _common_words(readings)]
    if found := final[-1:] or plainest or readings[: len(readings) == 1]:
        return found[0]
    raise AmbiguousScoreError("Different kinds of line match the metric.", readings)


def _common_words(readings: list[Reading]) -> frozenset[str]:
    return frozenset.intersection(*(r.label for r in readings))


def _final(odd: list[Reading], epochs: list[Reading]) -> Reading | None:
    """Return the line after the epochs that scores the whole model again, if there is one."""
    for reading in reversed(odd):
        for same in (r for r in epochs for scale in (1, 100) if _is_scaled(reading, r, scale)):
            return None if reading.is_a_summary else replace(reading, value=same.value)
        if any(map(_OVERALL.match, reading.label - epochs[-1].label)):
            return reading
    if odd and epochs[-1].split is None:  # so the epochs' own may be training scores
        why = "Different kinds of line match the metric."
        raise AmbiguousScoreError(why, [epochs[-1], *odd])
    return next((r for r in reversed(odd) if r.label <= epochs[-1].label), None)


def _is_scaled(reading: Reading, other: Reading, scale: int) -> bool:
    doubt = max(reading.rounding, other.rounding * scale) if scale > 1 else 0
    return math.isclose(reading.value, other.value * scale, abs_tol=doubt)


def _refuse_too_many(readings: list[Reading], epochs: int | None) -> None:
    """Raise if there are at least twice as many scores as epochs."""
    if _are_numbered(readings) or all(r.step is not None and not r.is_a_part for r in readings):
        return
    changes = len([*itertools.groupby(r.value for r in readings)])
    numbered = {r.epoch for r in readings}
    # The count of epochs starts over in a second phase of training, but in each fold too.
    in_turn = len([*itertools.groupby(r.epoch for r in readings)])
    has_folds = any(r.is_a_part for r in readings)
    length = epochs if None in numbered else len(numbered) if has_folds else in_turn
    if length and changes >= max(2 * length, 4 if None in numbered else 2):
        why = f"The script gave {len(readings)} scores in {length} epoch{'s' * (length != 1)}."
        raise AmbiguousScoreError(why, readings)
