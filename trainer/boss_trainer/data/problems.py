"""Errors and warnings about the data, and how they name files."""

import errno
import re
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from boss_core.api.status import MAX_EXAMPLE, MAX_EXAMPLES, StudyWarning
from boss_trial.errors import MisconfiguredError

NOT_UTF_8 = re.compile("[\udc80-\udcff]")  # how Python holds such a byte

_MAX_NAME_CHARACTERS = 100
_MANY_PROBLEMS = 100


class OtherTaskError(MisconfiguredError):
    """The labels suit another task."""

    def __init__(self, message: str, task: str) -> None:
        super().__init__(message)
        self.task = task


class Problems:
    """Collects what is wrong with the data, so that one error names it all."""

    def __init__(self, where: str) -> None:
        self.where = where
        self._cases: dict[tuple[str, str], list[str]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(map(len, self._cases.values()))

    def add(self, kind: str, case: str, advice: str) -> None:
        self._cases[kind, advice].append(case)

    def raise_if_many(self) -> None:
        """Raise early, if a slow check has already found many problems."""
        if len(self) >= _MANY_PROBLEMS:
            self.raise_if_any("The check stopped there.")

    def raise_if_any(self, remark: str = "") -> None:
        sentences = [
            f"{kind} ({len(cases):,}): {first_few(cases)}. {advice}"
            for (kind, advice), cases in self._cases.items()
        ]
        if sentences:
            raise MisconfiguredError(f"{self.where}: {' '.join(sentences)} {remark}".strip())


@contextmanager
def full_disk_errors() -> Iterator[None]:
    """Turn a full temporary disk into an error that says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise MisconfiguredError(
            f"The data does not fit in {tempfile.gettempdir()}. Point TMPDIR at a larger disk, "
            "or lower dataset.imageSize or trainSamples."
        ) from error


def warning_of(
    reason: str, finding: str, advice: str, count: int, examples: Iterable[str] = ()
) -> StudyWarning:
    """Return a warning. Only `examples` may name files, as the message travels with the model."""
    names = [printable(_shortened(name, MAX_EXAMPLE)) for name in islice(examples, MAX_EXAMPLES)]
    message = f"{finding} {advice}".strip()
    return StudyWarning(reason=reason, message=message, count=count, examples=names or None)


def merged(warnings: Iterable[StudyWarning]) -> list[StudyWarning]:
    """Join the warnings of each reason, as a status shows only the first."""
    by_reason: dict[str, StudyWarning] = {}
    for each in warnings:
        if (first := by_reason.setdefault(each.reason, each)) is not each:
            by_reason[each.reason] = first.replace(
                message=f"{first.message} {each.message}",
                count=(first.count or 0) + (each.count or 0) or None,
                examples=[*(first.examples or []), *(each.examples or [])][:MAX_EXAMPLES] or None,
            )
    return [*by_reason.values()]


def first_few(names: Collection[str], most: int = 3) -> str:
    shown = ", ".join(printable(_shortened(name)) for name in islice(names, most))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def printable(name: str) -> str:
    """Return the name on one line and fit for JSON: a file's name may hold any bytes."""
    return "".join(character if is_printable(character) else "?" for character in name)


def is_printable(character: str) -> bool:
    """Like str.isprintable, but true of wide spaces and the joiners of Persian and emoji."""
    is_space_or_rare = unicodedata.category(character) in ("Zs", "Co", "Cn")
    return character.isprintable() or is_space_or_rare or character in "\u200c\u200d"


def _shortened(name: str, most: int = _MAX_NAME_CHARACTERS) -> str:
    half = most // 2
    return name if len(name) <= 2 * half else f"{name[: half - 1]}…{name[-half:]}"
