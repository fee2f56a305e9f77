"""Groups the trials that went wrong by their error, and says when they are many."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from boss_core.api.kind import TrialRow

_EXCEPTION = re.compile(r"^(?:\[rank\d+\]: )?([\w.]*(?:Error|Exception)\b.*)", re.MULTILINE)
_EXIT_CODE = re.compile(r"^Exit code \d+")
_NUMBER = re.compile(r"[\w.+-]*\d[\w.+-]*")  # or an address, or a temporary folder
_NOTABLE_SHARE = 0.25
_MAX_GIST = 200


def error_of(row: TrialRow) -> Hashable:
    """Return what is the same in all trials with this error, whatever else they printed."""
    message = row.message or ""
    lines = (_NUMBER.sub("0", line) for line in _error_lines(message))
    return row.state, *_EXIT_CODE.findall(message), frozenset(lines)


def gist(row: TrialRow) -> str:
    """Return the line of the trial's message that names its error."""
    line = _error_lines(row.message or "It left no message.")[-1]
    return line if len(line) <= _MAX_GIST else f"{line[:_MAX_GIST]}…"


def by_error(rows: Iterable[TrialRow]) -> list[list[TrialRow]]:
    """Group the trials by their error, the commonest first."""
    groups = defaultdict(list)
    for row in rows:
        groups[error_of(row)].append(row)
    return sorted(groups.values(), key=len, reverse=True)


def summary(rows: Sequence[TrialRow]) -> str | None:
    """Say how many trials went wrong and why, if they are enough to have hurt the search."""
    wrong = [row for row in rows if row.went_wrong]
    ended = sum(row.ended and not row.was_stopped for row in rows)
    if len(wrong) < max(2, _NOTABLE_SHARE * ended):
        return None
    commonest = by_error(wrong)[0]
    which = "all" if len(commonest) == len(wrong) else f"{len(commonest):,}"
    return f"{len(wrong):,} of {ended:,} trials went wrong, {which} with: {gist(commonest[0])}"


def _error_lines(message: str) -> list[str]:
    return _EXCEPTION.findall(message) or message.strip().splitlines()[-1:] or [""]
