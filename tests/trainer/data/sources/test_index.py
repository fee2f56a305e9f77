import shutil

import numpy as np
import pytest
from PIL import Image

from boss_core.programs.recipe.dataset import Dataset
from boss_trainer.data.prepare.layouts import open_files, read_source
from boss_trainer.data.sources.files import Origin
from boss_trainer.data.sources.table import Table
from boss_trial.errors import MisconfiguredError
from tests.trainer.data.preparing import images_of

HEADER = "file,label,patient,split\n"
ROWS = "".join(f"scans/{n}.png,{n % 2},{n // 2},{'train' if n < 6 else 'val'}\n" for n in range(8))
CLEAN = HEADER + ROWS
INDEX = {"path": "labels.csv", "group": "patient", "split": "split"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "xrays/scans").mkdir(parents=True)
    for number in range(8):
        Image.new("L", (4, 4), number).save(tmp_path / f"xrays/scans/{number}.png")
    return tmp_path / "xrays"


def assert_read_right(uri, index):
    dataset = Dataset(uri=str(uri), index=index)
    with open_files(Origin(str(uri)), dataset, lambda: None) as files:
        source = read_source(files, dataset, None)
        assert source.classes == ["0", "1"]
        for part, numbers in ((source.train, range(6)), (source.validation, range(6, 8))):
            assert [block.images.max() for block in part.blocks()] == list(numbers)
            assert part.labels.tolist() == [number % 2 for number in numbers]


SAVED_AS = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "padded": " File , LABEL ,Patient,Split,\n" + ROWS.replace(",", " , "),
    "title and blank rows": "Study 7, labels\n,,,\n" + CLEAN + "\n,,,\n",
    "floats": CLEAN.replace(",1,", ",1.0,", 2),
    "exponents": CLEAN.replace("png,1,", "png,1.00E+00,", 2),
    "full-width digits": CLEAN.replace("png,1,", "png,\uff11,", 2),
    "joined with itself": CLEAN + CLEAN,
    "backslashes": CLEAN.replace("scans/", ".\\scans\\"),
    "long unused cells": HEADER[:-1] + ",mask\n" + ROWS.replace("\n", f",{'7 ' * 99_999}\n"),
    "sorted otherwise": HEADER + "".join(reversed(ROWS.splitlines(keepends=True))),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_an_index_reads_the_same_however_it_was_saved(folder, form):
    (folder / "labels.csv").write_bytes(SAVED_AS[form].encode())
    assert_read_right(folder, INDEX)
    assert_read_right(folder, {"path": "labels.csv"})


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encoding_matters_only_in_the_columns_that_are_read(folder, encoding):
    text = HEADER[:-1] + ",médecin\n" + ROWS.replace("\n", ",Zoë\n")
    (folder / "labels.csv").write_bytes(text.encode(encoding))
    assert_read_right(folder, INDEX)


@pytest.mark.parametrize(
    ("start", "repeated", "times", "message"),
    [
        (CLEAN, "a", 4097, "The file in line 10 of .* more than 4,096 characters"),
        (CLEAN + 'a,0,9,val,"', "a" * 1023 + "\n", 2**14, "after line 9 .* 16,777,216 characters"),
        (HEADER[:-1], ",", 100_000, "more than 100,000 columns"),
    ],
    ids=["value", "row", "columns"],
)
def test_a_table_is_refused_past_its_limits(start, repeated, times, message):
    data = (start + repeated * times).encode()
    with pytest.raises(MisconfiguredError, match=message):
        Table("labels.csv", data, ["file"], lambda *_: False).column("file")


def test_paths_may_start_at_the_index_and_both_may_be_in_an_archive(folder):
    (folder / "scans/labels.csv").write_text(CLEAN.replace("scans/", ""))
    archive = shutil.make_archive(folder, "zip", folder.parent, folder.name)
    for uri in (folder, archive):
        assert_read_right(uri, INDEX | {"path": "scans/labels.csv"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("label", "cancer"), "no column label. Its columns are: file, cancer, pat"),
        (CLEAN.replace("split", "split,Label"), "two columns named label"),
        (HEADER, "lists no images"),
        (CLEAN + "a.png,0,9,val\nb.png,0,9,val", "Missing files (2): a.png (line 10), b.png"),
        (CLEAN.replace("3.png", "3"), "scans/3 (line 5; there is scans/3.png)"),
        (CLEAN + "../a.png,0,9,val\nC:\\a.png,0,9,val", "Paths outside dataset.uri (2)"),
        (CLEAN + "a.png,,9,val\nb.png,#N/A,9,val", "no label (2): line 10, line 11 (#N/A)"),
        (CLEAN + "scans/0.png,1,0,train", "rows disagree (1): scans/0.png (lines 2 and 10)"),
        (CLEAN.replace("1,3,val", "1,00,val"), "0 in train (line 2) and validation (line 9)"),
        (CLEAN.replace("1,3,val", "01,3,val"), "1 (line 3) and 01 (line 9)"),
        (CLEAN.replace("g,1,", "g,a b,", 2).replace("g,1,", "g,A_b,"), "a b (line 3) and A_b"),
        (CLEAN.replace("1,3,val", "2,3,val"), "training images lack (1): 2"),
        (CLEAN.replace("0.png,0", "0.png,0?"), "not numbers like the rest (1): line 2 (0?)"),
        (CLEAN.replace("1,3,val", "1,3,new"), "Unknown splits (1): line 9 (new)"),
        (CLEAN + "a,b.png,0,9,val", "has more cells than the header"),
        (CLEAN + '"a.png,0,9,val\n', "not valid CSV after line 9"),
        (CLEAN + "é.png,0,9,val", "not UTF-8 text (line 10)"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_fault_in_the_index_is_named(study, folder, text, message):
    (folder / "labels.csv").write_bytes(text.encode("cp1252"))
    assert message in study.complaint(uri=folder, index=INDEX)


def test_a_spec_that_misses_the_index_gets_advice(study, folder):
    (folder / "all.csv").write_text(CLEAN)
    assert "has no labels.csv, but it has all.csv" in study.complaint(uri=folder, index=INDEX)
    assert "dataset.index.path to all.csv" in study.complaint(uri=folder / "all.csv")
    assert "labels from all.csv, set dataset.index" in study.complaint(uri=folder)


def test_a_patient_stays_on_one_side(study, folder):
    (folder / "labels.csv").write_text(CLEAN)
    for seed in range(4):
        data = study.load(
            uri=folder, index=INDEX | {"split": "None"}, validation=2, split_seed=seed
        )
        assert np.unique(images_of(data.validation()) // 2).size == 1
        assert len(data.validation().labels) == 2
