"""How MultiLabel and Regression read an index, and split it."""

import csv

import numpy as np
import pytest
from PIL import Image

from boss_core.programs.recipe.dataset import Dataset, Index
from boss_trainer.data.problems import Problems
from boss_trainer.data.sources.files import Origin
from boss_trainer.data.sources.index import read_index
from boss_trainer.data.sources.labeling import CLASSES
from boss_trainer.tasks.multi_label.labeling import Tags
from boss_trainer.tasks.regression.labeling import Values
from boss_trial.errors import MisconfiguredError


def parse(labeling, cells):
    problems = Problems("labels.csv")
    labels = labeling.parse("label", dict(enumerate(cells, 2)), problems)
    problems.raise_if_any()
    return [*labels.values()]


@pytest.mark.parametrize(
    "cells",
    [
        ("sea lion|cat", "cat", ""),
        ("sea lion;cat;", "cat; cat", "-"),
        ("cat, sea lion", "cat", "None"),
        ('["sea lion", "cat"]', '["c\\u0061t"]', "[]"),
        ("['sea lion' 'cat']", "('cat',)", "set()"),
        ("{cat,sea lion}", "[cat]", "{}"),
    ],
)
def test_a_list_of_labels_is_read_however_it_is_written(cells):
    assert parse(Tags(), cells) == ["cat\nsea lion", "cat", ""]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (("a|b", "b;c", "c, a"), ("a\nb", "b\nc", "a\nc")),
        (("tench, Tinca|eel", "eel"), ("eel\ntench, Tinca", "eel")),
        (("16 0", "7.0", "7 1"), ("0\n16", "7", "1\n7")),
        (("haze road", "road", "haze"), ("haze\nroad", "road", "haze")),
        (("No Finding", "Mass"), ("No Finding", "Mass")),
    ],
)
def test_only_what_separates_labels_divides_them(cells, labels):
    assert parse(Tags(), cells) == [*labels]


@pytest.mark.parametrize(
    "cells",
    [
        ("-0.5", "1234.25", "1.125"),
        ("-0,5", "1234,25", "1,125"),
        ("\u2212,5", "1.234,25", "1,125"),
        ("-5E-01", "1,234.25", "+1.125"),
        ("-0,5 kg", "1\u202f234,25 kg", "1,125kg"),
        ("-$0.50", "$1,234.25", "$1.125"),
    ],
)
def test_a_number_is_read_however_it_is_written(cells):
    assert [*map(float, parse(Values("label"), cells))] == [-0.5, 1234.25, 1.125]


@pytest.mark.parametrize(
    ("labeling", "cells", "message"),
    [
        (Values("x"), ("1.5", "high", "inf", "1.2.3"), r"numbers \(3\): line 3 \(high\), line 4"),
        (Values("x"), ("1,234", "987"), r"decimals or thousands \(1\): line 2"),
        (Values("x"), ("0.25", "1,234"), r"decimals or thousands \(1\): line 3"),
        (Values("x"), ("1 kg", "2 kg", "300 g"), r"another unit .* line 4"),
        (Values("x"), ("1", "1e999"), r"above 1e\+100 \(1\): line 3"),
        (Tags(), ("1|2", "2", "two"), r"not numbers like the rest \(1\): line 4"),
        (Tags(), ("cat|dog", "Cat"), r"cat \(line 2\) and Cat \(line 3\)"),
        (Tags(), ("cat", "NA"), r"unknown \(1\): line 3"),
        (Tags(), ("cat", '["cat"'), r"cut off \(1\): line 3"),
        (Tags(), ("[0, 1, 0]", "[1, 1, 0]"), "a 0 or 1 for each label: line 2"),
        (Tags(), ("0", "1.0"), "one label: line 2 .* leave out dataset.index.label"),
        (Tags(), ("0.25", "0.5"), r"line 2 \(0.25\).* task: Regression"),
    ],
)
def test_a_bad_label_is_refused_with_its_line(labeling, cells, message):
    with pytest.raises(MisconfiguredError, match=message):
        parse(labeling, cells)


def source_of(folder, labeling, rows, header=("file", "label")):
    for name, *_ in rows:
        Image.new("L", (4, 4)).save(folder / name)
    with (folder / "labels.csv").open("w") as file:
        csv.writer(file).writerows([header, *rows])
    return read_index(Origin(str(folder)), Index(path="labels.csv"), None, labeling)


def test_an_image_may_have_a_row_for_each_label(tmp_path):
    source = source_of(tmp_path, Tags(), [("a.png", "x"), ("b.png", ""), ("a.png", "y")])
    assert source.train.targets.tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize(("no", "yes"), [(0, 1), (0.0, 1.0), (False, True), ("", "x")])
def test_each_label_may_have_a_column(tmp_path, no, yes):
    rows = [("a.png", 7, yes, yes, 0), ("b.png", 8, no, no, 0), ("c.png", 9, no, yes, 0)]
    header = "file", "image_id", "cat", "sea lion, young", "is_test"
    source = source_of(tmp_path, Tags(), [*rows, ("d.png", 6, yes, no, 1)], header)
    assert source.classes == ["cat", "sea lion, young"]
    assert source.train.targets.tolist() == [[1, 1], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("labeling", "cells", "message"),
    [
        (Tags(), (1, 0, -1), r"neither 0 nor 1 \(1\): line 4 \(last: -1\)"),
        (Tags(), (1, 0, ""), r"line 4 \(last: empty\)"),
        (Tags(), ("a|b", "a", "b"), "If last holds the labels, name it in dataset.index.label"),
        (CLASSES, (1, 0, 1), "no column label.* set task: MultiLabel"),
    ],
)
def test_columns_of_labels_that_leave_a_doubt_are_refused(tmp_path, labeling, cells, message):
    rows = [(f"{n}.png", n % 2, n // 2, cell) for n, cell in enumerate(cells)]
    with pytest.raises(MisconfiguredError, match=message):
        source_of(tmp_path, labeling, rows, ("file", "cat", "dog", "last"))


def test_every_split_gets_its_share_of_a_rare_label(tmp_path):
    rows = [
        (f"{n}.png", f"{'ab'[n % 2]}|{'rare' * (n < 10)}|{'once' * (n == 50)}") for n in range(100)
    ]
    source = source_of(tmp_path, Tags(), rows)
    for seed in range(5):
        splits = source.draw_splits(Dataset(uri="a", test=0.2, splitSeed=seed))
        assert [source.train.targets[own, 3].sum() for own in splits.values()] == [7, 1, 2]


def test_patients_stay_together_though_each_has_a_value_of_their_own(tmp_path):
    rows = [(f"{n:03}.png", n // 2 + 0.5, f"s{n // 2}") for n in range(100)]
    source = source_of(tmp_path, Values("age"), rows, ("file", "label", "subject"))
    held_out = source.draw_splits(Dataset(uri="a", validation=0.2))["validation"]
    assert np.bincount(held_out // 2).tolist().count(2) == 10
    assert np.bincount(held_out // 10).tolist() == [2] * 10
