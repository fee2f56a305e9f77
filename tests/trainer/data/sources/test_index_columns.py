"""What an index's columns and labels are taken for, where the manifest does not say."""

import csv
import io
from itertools import combinations, cycle, islice

import pytest

from boss_core.programs.recipe.dataset import Index
from boss_trainer.data.sources.files import Files
from boss_trainer.data.sources.index import read_index
from boss_trial.errors import MisconfiguredError

COUNT = 120
PATIENTS = [f"P-{n // 6}" for n in range(COUNT)]
SPLITS = ["train"] * 96 + ["val"] * 12 + ["test"] * 12


class Folder(Files):
    uri = "scans"

    def __init__(self, columns):
        names = [f"{n:03}.png" for n in range(COUNT)]
        rows = zip(names, *(islice(cycle(c), COUNT) for c in columns.values()), strict=True)
        csv.writer(text := io.StringIO()).writerows([["file", *columns], *rows])
        self._index = text.getvalue().encode()
        self.sizes = dict.fromkeys(names, 1) | {"labels.csv": len(self._index)}

    def read(self, key):
        return self._index


def read(columns, **index):
    columns = {index.get("label", "label"): ["a", "b"]} | columns
    return read_index(Folder(columns), Index(path="labels.csv", **index), None)


def group_count(source):
    return None if source.train.groups is None else len({*source.train.groups})


def sizes(source):
    return {name: len(part.labels) for name, part in source.parts.items()}


@pytest.mark.parametrize(
    "title",
    [
        *("patient", "Patient ID", "PatientID", "patients", "patient_hash", "pt_id", "subject"),
        *("case_no", "lesion_id", "StudyInstanceUID", "source_image"),
    ],
)
def test_a_column_of_patients_or_the_like_groups_the_images(title):
    assert group_count(read({title: PATIENTS})) == 20
    assert group_count(read({title: PATIENTS}, group="None")) is None


def test_patients_count_before_their_lesions_and_before_folds():
    lesions = [n // 2 for n in range(COUNT)]
    others = {"fold": range(5), "lesion_id": lesions, "site_id": range(3)}
    assert group_count(read(others | {"patient_id": PATIENTS})) == 20
    assert group_count(read(others)) == 60
    assert group_count(read({"fold": range(5)})) == 5
    assert group_count(read(others | {"patient": PATIENTS}, group="site_id")) == 3


@pytest.mark.parametrize(
    "columns",
    [
        {"patient": range(COUNT), "site_id": range(3)},
        {"camera_id": range(3), "annotator_id": range(7)},
        {"valid": [True, False, False], "test": ["PCR", "antigen"]},
        {"image_id": range(COUNT)},
        {"class_id": [7, 9]},
        {"subject": ["a", "b"]},
        {"patient": [""]},
        {"age": range(30), "sex": "FFM", "grid": range(5)},
        {"vehicle": ["train", "bus", "car"], "status": ["valid", "invalid"]},
        {"dataset": ["vienna", "queensland"], "set": "ABCDE"},
        {"split": ["train"]},
    ],
    ids=lambda columns: "+".join(columns),
)
def test_columns_that_cannot_matter_are_passed_over(columns):
    source = read(columns)
    assert (sizes(source), group_count(source)) == ({"train": COUNT}, None)


@pytest.mark.parametrize("title", ["split", "Set", "subset", "purpose"])
def test_a_column_that_names_splits_gives_them(title):
    assert sizes(read({title: SPLITS})) == {"train": 96, "validation": 12, "test": 12}
    assert sizes(read({title: SPLITS}, split="None")) == {"train": COUNT}


def test_a_column_of_true_and_false_can_give_a_split():
    flags = [False] * 100 + [True] * 20
    assert sizes(read({"is_test": flags})) == {"train": 100, "test": 20}
    assert sizes(read({"is_train": map(int, flags)})) == {"train": 20, "test": 100}
    assert sizes(read({"is_valid": flags}, split="is_valid")) == {"train": 100, "validation": 20}


@pytest.mark.parametrize(
    ("title", "cells", "role"),
    [
        ("plant_id", PATIENTS, "group"),
        ("group", ["young", "old", "child"], "group"),
        ("patient", ["P-1", "P-2"], "group"),
        ("partition", [0, 0, 1, 2], "split"),
        ("split_id", [0, 0, 1], "split"),
        ("Usage", ["Training", "PublicTest", "PrivateTest"], "split"),
        ("test", [0, 0, 1], "split"),
        ("is_valid", [True, False, False], "split"),
    ],
)
def test_a_column_that_may_matter_is_asked_about(title, cells, role):
    with pytest.raises(MisconfiguredError, match=f"index.{role}: {title}.*index.{role}: None"):
        read({title: cells})
    assert sizes(read({title: cells}, **{role: "None"})) == {"train": COUNT}


def test_a_patient_on_both_sides_of_the_given_splits_is_refused():
    columns = {"split": SPLITS, "patient": [*PATIENTS[:-1], "P-0"]}
    with pytest.raises(MisconfiguredError, match=r"P-0 in train .* and test .* group: None"):
        read(columns)
    assert group_count(read(columns, split="None")) == 20


def test_patients_that_are_given_only_on_their_first_rows_are_not_taken_for_strangers():
    merged_cells = [name if n % 6 == 0 else "" for n, name in enumerate(PATIENTS)]
    with pytest.raises(MisconfiguredError, match=r"Rows with no patient \(100\)"):
        read({"patient": merged_cells})


WEATHER = [" ".join(("clear", *c)) for n in (1, 2, 3) for c in combinations("wxyz", n)]


@pytest.mark.parametrize(
    ("title", "labels", "kind"),
    [
        ("label", [0.0, 0.33, 0.66, 1.0], "measurements"),
        ("label", ["0,5", "1,5", "2"], "measurements"),
        ("label", ["10%", "50%"], "measurements"),
        ("label", ["1.5 mm", "2 mm"], "measurements"),
        ("label", range(18, 78), "measurements"),
        ("age", range(15), "measurements"),
        ("label", ["Mass", "Edema", "Edema|Mass", "No Finding"], "lists of tags"),
        ("label", ["a;b", "b;c", "a;c"], "lists of tags"),
        ("label", ["['cat']", "['cat', 'dog']", "['dog']"], "lists of tags"),
        ("label", ["cat", "dog", "cat dog"], "lists of tags"),
        ("label", ["0", "16", "16 0", "5", "5 0"], "lists of tags"),
        ("label", ["cat", "dog", "cat+dog"], "lists of tags"),
        ("label", WEATHER, "lists of tags"),
    ],
)
def test_labels_that_are_no_classes_are_refused(title, labels, kind):
    with pytest.raises(MisconfiguredError, match=f"column {title} look like {kind}"):
        read({title: labels}, label=title)
    assert len(read({"class": labels}, label="class").classes) == len(labels)


@pytest.mark.parametrize(
    ("title", "labels"),
    [
        ("label", range(60)),
        ("label", [-1, 1]),
        ("label", [10, 20, 50, 100]),
        ("score", range(1, 6)),
        ("category_id", range(1000, 4000, 100)),
        ("label", ["3+3", "3+4", "4+3"]),
        ("label", ["0-10", "11-20", "21-30"]),
        ("label", ["lion", "sea lion", "T-shirt/top"]),
        ("label", ["mask", "no mask", "helmet", "no helmet"]),
        ("label", ["Mild Demented", "Very Mild Demented", "Non Demented"]),
        ("label", ["tench, Tinca tinca", "goldfish, Carassius auratus"]),
        ("label", ["animal|cat", "animal|dog", "plant|fern"]),
        ("label", [f"{rank} of {suit}" for rank in "AKQJ" for suit in ("clubs", "hearts")]),
    ],
)
def test_classes_that_only_resemble_numbers_or_lists_are_kept(title, labels):
    assert len(read({title: labels}, label=title).classes) == len(labels)
