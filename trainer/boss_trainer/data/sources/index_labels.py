"""Reads an index's labels as classes, and refuses those that are measurements or lists."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection

from boss_trainer.data.problems import OtherTaskError, Problems, first_few
from boss_trainer.data.sources.class_names import check_spellings, class_name, words_of

_NUMBER = re.compile(r"[-+\u2212$€£]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+|/\d+)? ?(%|°|[a-zµ]{1,5})?")
_FRACTION = re.compile(r"[.,/]\d|[eE]-\d|%")
_MEASURES = {
    *("age", "amount", "angle", "area", "boneage", "count", "depth", "diameter", "distance"),
    *("duration", "height", "length", "mass", "percent", "price", "score", "size", "speed"),
    *("temperature", "volume", "weight", "width", "year", "years"),
}
_CODES = {"category", "code", "id", "species"}
_PUNCTUATION = "[|;,]"
_MAX_GRADES = 11  # a scale from 0 to 10 is as good as classes
_MAX_ODD_NUMBERS = 20


def parse_classes(column: str, cells: dict[int, str], problems: Problems) -> dict[int, str]:
    """Return the class on each line."""
    labels = {line: normal_label(cell) for line, cell in cells.items()}
    _check_are_classes(problems.where, column, dict.fromkeys(labels.values()))
    check_names(labels.items(), problems)
    return labels


def check_names(labels: Collection[tuple[int, str]], problems: Problems) -> None:
    """Note the labels that look like mistakes. Each comes with its line."""
    first_lines: dict[str, int] = {}
    for line, label in labels:
        first_lines.setdefault(label, line)
    shown = ((label.upper(), f"{label} (line {line})") for label, line in first_lines.items())
    check_spellings(shown, problems)
    # Where the classes are numbers, a word that appears only once is taken for a mistake.
    counts = Counter(label for _, label in labels)
    words = [label for label in counts if not label.removeprefix("-").isdigit()]
    if len(words) < len(counts) and all(counts[word] == 1 for word in words):
        for word in words:
            case = f"line {first_lines[word]} ({word})"
            problems.add("Labels that are not numbers like the rest", case, "Fix them.")


def normal_label(cell: str) -> str:
    """Return a cell as a class name. pandas may write 1 as 1.0, and a spreadsheet as 1.00E+00."""
    plain = unicodedata.normalize("NFKC", name := class_name(cell))
    if match := re.fullmatch(r"(-?[0-9]+)([.,]0{1,2})?", plain):
        return match[1]
    if re.fullmatch(r"-?[0-9](\.[0-9]+)?[eE]\+[0-9]{1,2}", plain) and float(plain).is_integer():
        return str(int(float(plain)))
    return name


def _check_are_classes(name: str, column: str, labels: Collection[str]) -> None:
    """Raise for measurements and lists, unless the column is called class."""
    if "class" in words_of(column):
        return
    if examples := measurements(labels, column):
        kind, task = "measurements", "Regression"
    elif examples := _lists(labels):
        kind, task = "lists of tags", "MultiLabel"
    else:
        return
    raise OtherTaskError(
        f"{name}: the labels in the column {first_few([column])} look like {kind}, and not like "
        f"classes: {first_few([*map(repr, examples)])}. Each different label would "
        f"become a class that has nothing to do with the others. To predict them, set task: "
        f"{task}. If they are classes, rename the column to class, and set dataset.index.label: "
        "class.",
        task,
    )


def measurements(labels: Collection[str], column: str) -> list[str]:
    """Return the labels that show the column to hold measurements."""
    words = {*words_of(column)}
    numbers = [*filter(_NUMBER.fullmatch, labels)]
    if 2 * len(numbers) <= len(labels):
        return []
    if fractions := [*filter(_FRACTION.search, numbers)]:
        return fractions
    if words & _CODES or len(numbers) <= _MAX_GRADES:
        return []
    # Classes are numbered from 0 or 1, though a few may be missing.
    are_numbered = sum(str(n) in labels for n in range(len(numbers) + 1)) >= 0.9 * len(numbers)
    are_padded = any(re.match(r"0\d", number) for number in numbers)
    are_odd = len(numbers) > _MAX_ODD_NUMBERS and not (are_numbered or are_padded)
    return numbers if words & _MEASURES or are_odd else []


def _lists(labels: Collection[str]) -> list[str]:
    """Return the labels that are lists of tags.

    Names such as "sea lion" or "tench, Tinca tinca" have parts too, but those do not recombine.
    A few among many classes are chance, and more so where only a space divides them.
    """
    for separator, least_share in ((_PUNCTUATION, 0.1), (r"[+&/]| and ", 0.1), (r"\s", 0.25)):
        parts = {label: _parts(label, separator) for label in labels}
        alone = {tags[0] for tags in parts.values() if len(tags) == 1}
        several = {label: tags for label, tags in parts.items() if len(tags) > 1}
        if separator == _PUNCTUATION:
            tags_found = alone | _in_several_places(several.values())
            found = [label for label, tags in several.items() if tags_found.intersection(tags)]
        else:
            found = [label for label, tags in several.items() if alone.issuperset(tags)]
            found = max(found, _extensions(parts), key=len)
        if found and len(found) >= least_share * len(labels):
            return found
    return []


def _parts(label: str, separator: str) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip(" []{}()'\"") for part in re.split(separator, label))))


def _in_several_places(lists: Collection[tuple[str, ...]]) -> set[str]:
    """Return the tags that change position, as none does in a hierarchy such as animal|cat."""
    places = defaultdict(set)
    for tags in lists:
        for place, tag in enumerate(tags):
            places[tag].add(place)
    return {tag for tag, found in places.items() if len(found) > 1}


def _extensions(parts: dict[str, tuple[str, ...]]) -> list[str]:
    """Return the long labels that are another plus one word, if few words make many labels."""
    known = {frozenset(tags) for tags in parts.values()}
    if len(parts) <= len(frozenset().union(*known)):
        return []
    return [
        label
        for label, tags in parts.items()
        if len(tags) > 2 and any(frozenset(tags) - {tag} in known for tag in tags)
    ]
