"""Whatever is given as an index is read or refused, within the caps."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boss_core.programs.recipe.dataset import Index
from boss_trainer.data.sources.files import Files
from boss_trainer.data.sources.index import read_index
from boss_trial.errors import MisconfiguredError
from tests.fuzz.data_files import assert_is_one_short_line
from tests.fuzz.harness import capped, damaged, fuzzing

INDEX = Index(path="labels.csv", group="patient", split="split")
ROWS = [["file", "label", "patient", "split"]]
ROWS += [[f"{n}.png", str(n % 2), f"P{n}", "train" if n < 4 else "val"] for n in range(6)]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
TOKENS = [*'",;\t\r\n\0\ufeff\u2028²٣', "../", "1e+99", "NA", "9" * 4000, "0" * 4000 + "x"]


class Folder(Files):
    uri = "scans"

    def __init__(self, index):
        self._index = index
        self.sizes = {f"{n}.png": 1 for n in range(6)} | {"labels.csv": len(index)}

    def read(self, key):
        return self._index


def labels_in(data):
    """Return the labels by split, or None if the index is refused."""
    with capped():
        try:
            source = read_index(Folder(data), INDEX, None)
        except MisconfiguredError as error:
            assert_is_one_short_line(str(error))
            return None
    assert len(set(source.classes)) == len(source.classes) > 1
    assert_is_one_short_line("".join(name[:100] for name in source.classes))
    return {name: [source.classes[n] for n in part.labels] for name, part in source.parts.items()}


def saved(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding, "replace")


@fuzzing(120)
@given(
    damaged(CLEAN.encode(), [token.encode() for token in TOKENS])
    | damaged(CLEAN.encode("utf-16"), [b"\x00\xd8"])
)
def test_a_damaged_index_gives_no_image_twice(data):
    assert sum(map(len, (labels_in(data) or {}).values())) <= 6


@fuzzing(60)
@given(st.integers(1, 6), st.integers(0, 3), st.text() | st.sampled_from(TOKENS))
def test_any_text_in_one_cell_costs_no_image_in_silence(row, column, text):
    rows = [list(cells) for cells in ROWS]
    rows[row][column] = text
    labels = labels_in(saved(rows))
    assert labels is None or sum(map(len, labels.values())) == 6


@fuzzing(60)
@given(
    st.lists(st.text() | st.sampled_from(TOKENS), min_size=6, max_size=6),
    st.integers(0, 4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(",;\t|"),
)
def test_a_column_that_is_not_read_changes_nothing(notes, place, encoding, delimiter):
    rows = [
        [*cells[:place], note, *cells[place:]]
        for cells, note in zip(ROWS, ["notes", *notes], strict=True)
    ]
    labels = labels_in(saved(rows, encoding, delimiter=delimiter))
    assert labels == {"train": list("0101"), "validation": list("01")}


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"," * 2**26,
        lambda: b'"' + b"a" * 2**26,
        lambda: b"file,label,patient,split" + b",x" * 90_000 + b"\na" * 20_000,
        lambda: CLEAN.encode() + ("0.png," + "\u0301\u0316" * 2**20).encode(),
        lambda: ("\u0301\u0316" * 2**20).encode(),
    ],
    ids=["commas", "open quote", "wide header", "accents in a label", "accents in a title"],
)
def test_an_index_that_would_be_costly_is_refused(make):
    assert labels_in(make()) is None
