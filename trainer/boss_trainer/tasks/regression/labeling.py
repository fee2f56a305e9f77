"""Reads an index's cells as numbers, with a decimal point or a decimal comma."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from boss_core.programs.recipe.model_card import OutputScale
from boss_trainer.data.arrays import Integers, Targets
from boss_trainer.data.problems import Problems, first_few
from boss_trainer.data.sources.class_names import class_name
from boss_trainer.data.sources.labeling import Encoded, Item, Labeling
from boss_trial.errors import MisconfiguredError

_STRATA = 10
_LARGEST = 1e100  # its square is still finite
_QUANTITY = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥]?) ?(?P<inner_sign>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][-+]?[0-9]{1,3})?"
    r" ?(?P<unit>[%$€£¥]|°[CF]?|[^\W\d_]{1,8}[23]?(?:/[^\W\d_]{1,4}[23]?)?)?"
)
# Each decimal mark, with what may separate the thousands beside it.
_NOTATIONS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}([{other}' ])[0-9]{{3}}(\2[0-9]{{3}})*)([{mark}][0-9]*)?"
    )
    for mark, other in (".,", ",.")
}
_SAME_MEANING = str.maketrans("\u2212\u2013\u2019", "--'")


class Values(Labeling):
    """An image's label is its number, as Python writes it."""

    are_classes = False

    def __init__(self, column: str) -> None:
        self._name = class_name(column)

    def parse(self, column: str, cells: dict[int, str], problems: Problems) -> dict[int, str]:
        def note(kind: str, line: int, advice: str) -> None:
            problems.add(kind, f"line {line} ({cells[line]})", advice)

        found = {}
        for line, cell in cells.items():
            text = unicodedata.normalize("NFKC", class_name(cell)).translate(_SAME_MEANING)
            if (match := _QUANTITY.fullmatch(text)) and _marks(match["digits"]):
                found[line] = match
            else:
                advice = "Fix them or remove their rows. For classes, set task: Classification."
                note(f"Values of {column} that are not numbers", line, advice)
        if not found:
            problems.raise_if_any()
        units = {line: one["currency"] + (one["unit"] or "") for line, one in found.items()}
        usual_unit = Counter(units.values()).most_common(1)[0][0] if units else ""
        readable, values = _readable_marks([one["digits"] for one in found.values()]), {}
        for line, match in found.items():
            marks = _marks(match["digits"])
            separator = re.sub("[^.,]", "", match["digits"]) if len(marks) > 1 else ""
            own = readable.get(separator, marks[0])
            digits = re.sub(f"[^0-9{own}]", "", match["digits"]).replace(",", ".")
            sign = "-" if "-" in match["sign"] + match["inner_sign"] else ""
            values[line] = float(sign + digits + (match["exponent"] or "")) + 0.0  # not -0.0
            if units[line] != usual_unit:
                note("Values in another unit than the rest", line, "Give all in one unit.")
            elif separator and separator not in readable:
                advice = "Write them with a decimal point, and without thousands separators."
                note("Values that may have either decimals or thousands", line, advice)
            elif abs(values[line]) > _LARGEST:
                note(f"Values above {_LARGEST:g}", line, "Give them in a larger unit.")
        problems.raise_if_any()
        return {line: repr(value) for line, value in values.items()}

    def encode(self, items: Sequence[Item], where: str, problems: Problems) -> Encoded:
        problems.raise_if_any()
        if len(values := {item.label for item in items if item.split == "train"}) < 2:
            raise MisconfiguredError(
                f"{where} needs training images with different values, and has "
                f"{first_few(values) or 'none'}. Check dataset.index.label."
            )
        targets = np.array([[float(item.label)] for item in items])
        return Encoded([self._name], deciles(targets), targets)

    def output_scale(self, train: Targets) -> OutputScale:
        return OutputScale(offset=[float(train.mean())], scale=float(train.std()) or 1)

    def occurrences(self, targets: Targets) -> Integers:
        return np.empty(0, np.int64)


def deciles(targets: Targets) -> Integers:
    """Return the tenth in which each value lies. Equal values share that of their mean rank."""
    values, ordered = targets[:, 0], np.sort(targets[:, 0])
    ranks = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    strata: Integers = ranks * _STRATA // (2 * len(values))
    return strata


def _marks(digits: str) -> str:
    """Return the decimal marks with which the digits are a number."""
    return "".join(mark for mark, notation in _NOTATIONS.items() if notation.fullmatch(digits))


def _readable_marks(numbers: list[str]) -> dict[str, str]:
    """Return the decimal mark with which to read 1,234 and 1.234, where the column shows it."""
    evident = {digits: own for digits in numbers if len(own := _marks(digits)) == 1}
    marks = {*evident.values()} or (set() if "," in "".join(numbers) else {"."})
    if len(marks) != 1:
        return {}
    [mark] = marks
    return dict.fromkeys({mark} | {*"".join(evident)} & {".", ","}, mark)
