"""Reads the epoch, the step and the score in a checkpoint's name, as in epoch=6-step=133.ckpt."""

import re
from collections.abc import Iterator, Sequence

from boss_trial.launcher.scores.parsing import Reading

_COUNT = re.compile(
    r"(?i)(?:(?<![a-z])(?:(?P<epoch>ep(?:och)?)|(?P<step>step|iter(?:ation)?))"
    r"|^|/|checkpoint|ckpt|model|weights)[-_=. ]?(?P<number>\d+)(?!\d|\.\d|-of-)"
)
_DECIMAL = re.compile(r"\d+\.(\d{2,})(?![^/]*/)")
_OFFSETS = (0, 1, -1)  # a name and a log may count from 0 or from 1, each in its own way
_CONVINCING_DIGITS = 4


def series_of(name: str) -> str | None:
    """Return what the successive saves of one model have in common, if the name is numbered."""
    if not (_COUNT.search(name) or _DECIMAL.search(name)):
        return None
    return re.sub(r"(\d+-of-\d+)|\d+", lambda found: found[1] or "#", re.sub(r"-v\d+", "", name))


def scores_named(
    name: str, series: Sequence[str], epochs: Sequence[Reading], *, has_finished: bool
) -> list[Reading] | None:
    """Return the scores that the name allows, or None if it says nothing.

    `series` has the names of all saves of that model. A number counts only if it can be read in
    the same way in all of them.
    """
    clues = [*_by_counts(name, series, epochs, has_finished), *_by_values(name, series, epochs)]
    return [r for r in epochs if all(id(r) in clue for clue in clues)] if clues else None


def _by_counts(
    name: str, series: Sequence[str], epochs: Sequence[Reading], has_finished: bool
) -> Iterator[set[int]]:
    for slot, own in enumerate(_COUNT.finditer(name)):
        numbers = {
            int(found["number"]) for n in series for found in [*_COUNT.finditer(n)][slot:][:1]
        }
        units = [unit for unit in ("epoch", "step") if own[unit]]
        whole, partly = [], []
        for unit in units or (["epoch", "step"] if len(numbers) > 1 else []):
            places = {getattr(r, unit) for r in epochs} - {None}
            for offset in _OFFSETS if places else ():
                meant = {number - offset for number in numbers}
                fitting = {
                    id(r) for r in epochs if getattr(r, unit) == int(own["number"]) - offset
                }
                if meant <= places:
                    whole.append(fitting)
                elif meant & places and min(meant - places) > max(places):  # not scored yet
                    # Steps may equal an epoch by chance, as checkpoint-6, -12 and -18 do epoch 6.
                    is_chance = not units and min(len(meant - places), len(places - meant)) > 1
                    partly += [] if is_chance else [fitting]
        if readings := (whole or partly) if has_finished else whole + partly:
            yield set().union(*readings)


def _by_values(name: str, series: Sequence[str], epochs: Sequence[Reading]) -> Iterator[set[int]]:
    def showing(found: re.Match[str]) -> set[int]:
        def shows(value: float) -> bool:
            return abs(abs(value) - float(found[0])) <= 0.51 * 0.1 ** len(found[1])

        return {id(r) for r in epochs if any(map(shows, [r.value, *r.metrics.values()]))}

    for slot, own in enumerate(_DECIMAL.finditer(name)):
        values = {found[0]: found for n in series for found in [*_DECIMAL.finditer(n)][slot:][:1]}
        may_be_a_setting = len(values) == 1 and (len(series) > 1 or not _COUNT.search(name))
        is_convincing = len(own[1]) * len(values) >= _CONVINCING_DIGITS
        if is_convincing and not may_be_a_setting and all(map(showing, values.values())):
            yield showing(own)
