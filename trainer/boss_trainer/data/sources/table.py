"""Reads some columns of a CSV file, as spreadsheets save them."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from boss_trainer.data.problems import NOT_UTF_8, first_few
from boss_trial.errors import MisconfiguredError

_MAX_ROW_CHARACTERS = 2**24
_MAX_CELL_CHARACTERS = 4096
_MAX_COLUMNS = 100_000
_MAX_CANDIDATES = 32
_PREVIEW_CHARACTERS = 256

_NO_VALUE = re.compile(r"|na|n/a|nan|null|<na>|\?|\\n|#n/a|#[a-z/0]+[!?]", re.IGNORECASE)

_DELIMITERS = ",;\t|"
_ROWS_BEFORE_HEADER = 50  # titles, comments and Excel's "sep=;"
_BLANK_ROWS_BEFORE_HEADER = 10_000


class MissingColumnsError(MisconfiguredError):
    def __init__(self, name: str, required: list[str], titles: list[str]) -> None:
        keys, wanted = {*map(_key_of, titles)}, {*map(_key_of, required)}
        self.missing = [title for title in required if _key_of(title) not in keys]
        self.others = [title for title in titles if _key_of(title) not in wanted]
        super().__init__(
            f"{name} has no column {first_few(self.missing, 4)}. Its columns are: "
            f"{first_few(titles, 12) or 'none'}. Name the right ones in dataset.index."
        )


class Table:
    """The `required` columns of a CSV file, and a few candidates, in each row that has any text.

    `is_candidate` gets a column's title and its first cell. A column that is never asked for may
    hold anything: a run-length mask, or notes in another encoding.
    """

    def __init__(
        self, name: str, data: bytes, required: list[str], is_candidate: Callable[[str, str], bool]
    ) -> None:
        self.name = name
        self._start, self._header, delimiter = _find_header(data, required)
        if len(self._header) > _MAX_COLUMNS:
            raise MisconfiguredError(
                f"{name} has more than {_MAX_COLUMNS:,} columns. Remove those that dataset.index "
                "does not name."
            )
        self._keys = [*map(_key_of, self._header)]
        if not {*self._keys}.issuperset(map(_key_of, required)):
            self._check_encoding(self._start, "".join(self._header))
            raise MissingColumnsError(name, required, [*filter(None, map(_trimmed, self._header))])
        self._cells: dict[int, list[str]] = {self._position(title): [] for title in required}
        self.lines: list[int] = []
        """The line on which each row ends."""
        self.candidates: dict[str, list[str]] = {}
        """The cells of each candidate, unchecked."""
        for line, cells in self._body(data, delimiter, [*self._cells]):
            if not self.lines:
                self._choose_candidates(cells, is_candidate)
            self.lines.append(line)
            for position, column in self._cells.items():
                column.append(_cell(cells, position)[: _MAX_CELL_CHARACTERS + 1])

    @staticmethod
    def titles_in(data: bytes) -> list[str]:
        """Return the titles in the first row that has several."""
        return [*filter(None, map(_trimmed, _find_header(data, [])[1]))]

    def column(self, title: str) -> list[str]:
        """Return the checked cells of a required column or a candidate."""
        cells = self._cells[self._position(title)]
        for line, cell in zip(self.lines, cells, strict=True):
            self._check_encoding(line, cell)
            if len(cell) > _MAX_CELL_CHARACTERS:
                raise MisconfiguredError(
                    f"The {title} in line {line} of {self.name} has more than "
                    f"{_MAX_CELL_CHARACTERS:,} characters. Check its quotes, and dataset.index."
                )
        return [unicodedata.normalize("NFC", cell) for cell in cells]

    def _position(self, title: str) -> int:
        if self._keys.count(key := _key_of(title)) > 1:
            raise MisconfiguredError(f"{self.name} has two columns named {title}. Rename one.")
        return self._keys.index(key)

    def _choose_candidates(self, row: list[str], is_candidate: Callable[[str, str], bool]) -> None:
        for position, title in enumerate(map(_trimmed, self._header)):
            is_free = position not in self._cells and 0 < len(title) <= _PREVIEW_CHARACTERS
            if is_free and is_candidate(title, _cell(row, position)[:_PREVIEW_CHARACTERS]):
                self.candidates[title] = self._cells[position] = []
            if len(self.candidates) == _MAX_CANDIDATES:
                return

    def _body(
        self, data: bytes, delimiter: str, required: list[int]
    ) -> Iterator[tuple[int, list[str]]]:
        line = self._start
        try:
            for line, cells in _rows(data, delimiter):
                if line <= self._start or not _has_text(cells):
                    continue
                if _has_text(cells[len(self._header) :]):
                    raise MisconfiguredError(
                        f"Line {line} of {self.name} has more cells than the header. Put quotes "
                        f"around a value that holds {delimiter!r}."
                    )
                # Files that were concatenated repeat the header.
                if any(_key_of(_cell(cells, at)) != self._keys[at] for at in required):
                    yield line, cells
        except csv.Error as error:
            raise MisconfiguredError(
                f"{self.name} is not valid CSV after line {line} ({error}). Check its quotes."
            ) from error

    def _check_encoding(self, line: int, text: str) -> None:
        if "\0" in text or NOT_UTF_8.search(text):
            raise MisconfiguredError(
                f'{self.name} is not UTF-8 text (line {line}). Save it as "CSV UTF-8".'
            )


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, or says so as R, pandas or a spreadsheet would."""
    return bool(_NO_VALUE.fullmatch(cell))


def _find_header(data: bytes, titles: list[str]) -> tuple[int, list[str], str]:
    """Return the line, cells and delimiter of the first row that has the most of the titles."""
    wanted = {*map(_key_of, titles)}

    def first_rows() -> Iterator[tuple[int, list[str], str]]:
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):  # a wrong delimiter makes quotes look misplaced
                rows = islice(_rows(data, delimiter, strict=False), _BLANK_ROWS_BEFORE_HEADER)
                with_text = ((line, cells, delimiter) for line, cells in rows if _has_text(cells))
                yield from islice(with_text, _ROWS_BEFORE_HEADER)

    def likeness(row: tuple[int, list[str], str]) -> tuple[int, int, int]:
        keys = [*filter(None, map(_key_of, row[1][:_MAX_COLUMNS]))]
        return len(wanted.intersection(keys)), min(len(keys), 2), -row[0]

    return max(first_rows(), key=likeness, default=(0, [], ","))


def _rows(data: bytes, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    # Excel's "Unicode Text" and Windows PowerShell write UTF-16.
    is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    codec = ("utf-16", "replace") if is_utf_16 else ("utf-8-sig", "surrogateescape")
    text, room = io.TextIOWrapper(io.BytesIO(data), *codec), _MAX_ROW_CHARACTERS

    def lines() -> Iterator[str]:
        nonlocal room
        while line := text.readline(room + 1):
            if (room := room - len(line)) < 0:
                raise csv.Error(f"a row has more than {_MAX_ROW_CHARACTERS:,} characters")
            yield line

    # This limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_ROW_CHARACTERS))
    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=strict)
    for cells in reader:
        room = _MAX_ROW_CHARACTERS
        yield reader.line_num, cells


def _cell(cells: list[str], position: int) -> str:
    return _trimmed(cells[position]) if position < len(cells) else ""


def _has_text(cells: list[str]) -> bool:
    return any(map(_trimmed, filter(None, cells)))


def _trimmed(cell: str) -> str:
    return cell.strip().strip("\ufeff\u200b")


def _key_of(title: str) -> str:
    """Return the same for Patient ID, patient_id and patientId."""
    start = unicodedata.normalize("NFC", _trimmed(title)[:_MAX_CELL_CHARACTERS])
    return re.sub(r"[\s_-]+", "", start).casefold()
