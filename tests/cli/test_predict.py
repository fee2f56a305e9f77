import csv
import io
import json
import math
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
from PIL import Image

from boss_core.documents import digest_of
from boss_trainer.exported import Nuclei, Segmenter
from boss_trainer.tasks import predictor
from boss_trainer.tasks.segmentation import extras
from tests.released.conftest import RELEASES

RELEASE = RELEASES[0]
CLASSIFIER, SEGMENTER = RELEASE / "pulled/classifier", RELEASE / "pulled/segmenter"
STRIPES, SLIDES = RELEASE / "images/stripes", RELEASE / "images/nuclei/images"


@pytest.fixture
def segment(boss, monkeypatch):
    """Run `boss predict` on a segmenter whose factory's module is in the working folder."""
    shutil.copy(RELEASE / "finished/manifests/networks.py", "outliner.py")
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield lambda *args, winner=SEGMENTER: boss(
        "predict", winner, *args, "--factory=outliner:Outliner"
    )
    sys.modules.pop("outliner", None)


def edited(winner, **fields):
    shutil.copytree(winner, "winner")
    card = Path("winner/model.json")
    card.write_text(json.dumps(json.loads(card.read_text()) | fields))
    return "winner"


def put(source, *names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, name)


def test_a_released_winner_gives_its_logits_whatever_the_batches(boss, monkeypatch):
    monkeypatch.setattr(predictor, "_MAX_BATCH", 5)
    result = boss("predict", CLASSIFIER, STRIPES, "-o", "csv")
    rows = [*csv.DictReader(io.StringIO(result.stdout))]
    odds = np.exp(np.load(RELEASE / "pulled/outputs.npz")["logits"])
    assert result.exit_code == 0
    assert [row["file"] for row in rows] == sorted(map(str, STRIPES.glob("*/*.png")))
    assert [row["class"] for row in rows] == [["across", "down"][i] for i in odds.argmax(1)]
    chances = [float(row["probability"]) for row in rows]
    np.testing.assert_allclose(chances, odds.max(1) / odds.sum(1), atol=1e-4)


def test_all_gives_every_class_a_column_whatever_its_name(boss):
    winner = edited(CLASSIFIER, classes=["file", "File"])
    rows = json.loads(boss("predict", winner, STRIPES, "--all", "-o", "json").stdout)
    odds = np.exp(np.load(RELEASE / "pulled/outputs.npz")["logits"])
    chances = [[row["p(file)"], row["p(File)"]] for row in rows]
    np.testing.assert_allclose(chances, odds / odds.sum(1, keepdims=True), atol=1e-4)
    headings = boss("predict", winner, STRIPES, "--all").stdout.splitlines()[0].split()
    assert headings == ["FILE", "CLASS", "PROBABILITY", "p(file)", "p(File)"]


def test_folders_are_searched_without_their_junk_and_a_named_file_always_counts(boss):
    junk = "a/.hidden.png", "a/__MACOSX/x.png", "a/Thumbs.db", "a/notes.txt"
    put(STRIPES / "down/0.png", "a/z.png", "a/b/c.PNG", "upload", *junk)
    header, *lines = boss("predict", CLASSIFIER, "upload", "a", "a/z.png").stdout.splitlines()
    assert header.split() == ["FILE", "CLASS", "PROBABILITY"]
    assert [line.split()[0] for line in lines] == ["upload", "a/b/c.PNG", "a/z.png"]


def test_what_cannot_be_read_is_named_and_the_rest_is_predicted(boss):
    put(STRIPES / "down/0.png", "a/good.png", "a/scan.dcm")
    Path("a/cut.png").write_bytes(Path("a/good.png").read_bytes()[:60])
    Path("a/empty.png").touch()
    Path("a/link.png").symlink_to("nowhere")
    os.mkfifo("a/pipe.png")
    Image.new("I;16", (8, 8)).save("a/deep.png")
    Path("bare").mkdir()
    result = boss("predict", CLASSIFIER, "missing.png", "bare", "a", "-o", "json")
    assert result.exit_code == 1
    assert [row["file"] for row in json.loads(result.stdout)] == ["a/good.png"]
    assert [line.split()[0] for line in result.stderr.splitlines()] == [
        *("missing.png", "bare", "a/cut.png", "a/deep.png", "a/empty.png", "a/link.png"),
        *("a/pipe.png", "a/scan.dcm"),
    ]


def test_no_images_at_all_is_bad_input(boss):
    result = boss("predict", CLASSIFIER, ".")
    assert (result.exit_code, result.stdout, result.stderr) == (2, "", ". holds no images.\n")


def test_outputs_that_are_not_finite_give_no_class(boss):
    tensors = safetensors.torch.load_file(CLASSIFIER / "model.safetensors")
    weights = safetensors.torch.save({name: one * math.nan for name, one in tensors.items()})
    Path(edited(CLASSIFIER, weights=digest_of(weights)), "model.safetensors").write_bytes(weights)
    result = boss("predict", "winner", STRIPES / "down/0.png", "-o", "json")
    assert (result.exit_code, json.loads(result.stdout)) == (1, [])
    assert "not finite" in result.stderr


def test_names_of_files_and_classes_stay_text(boss):
    winner = edited(CLASSIFIER, classes=["@a\x1b]0;x\x07"] * 2)
    put(STRIPES / "down/0.png", name := os.fsdecode(b"=1\n\xff.png"))
    [_, row] = csv.reader(io.StringIO(boss("predict", winner, name, "-o", "csv").stdout))
    assert row[:2] == ["'=1\n?.png", "'@a?]0;x?"]
    assert boss("predict", winner, name).stdout.splitlines()[1].startswith("=1 ?.png  @a?]0;x?")


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("winner.json", "checkpoint of a script"),
        ("policy.json", "holds a policy"),
        ("model.safetensors", "has no model.json"),
        ("model.json", "model.json: "),
        ("a.png", "not a folder that `boss pull` wrote"),
    ],
)
def test_a_folder_without_a_card_says_what_it_holds(boss, file, words):
    Path(file).touch()
    result = boss("predict", ".", STRIPES)
    assert result.exit_code == 2
    assert words in result.stderr


@pytest.mark.parametrize(
    ("fields", "options", "words"),
    [
        ({"task": "denoising:Denoising"}, [], "only your code can read"),
        ({"classes": None}, [], "does not say how to read an image"),
        ({"preprocessing": None}, [], "does not say how to read an image"),
        ({"model": {"name": "softmax"}}, [], "only the trainer that wrote it"),
        ({"weights": digest_of(b"others")}, [], "not the one that its card describes"),
        ({"model": {"factory": "a:b"}}, ["--factory=absent:b"], "cannot import absent:b"),
        ({}, ["--factory=a:b"], "takes none"),
        ({}, ["--out=masks"], "--out is for a winner that writes files"),
        ({}, ["--force"], "--force is for a winner that writes files"),
        ({"task": "InstanceSegmentation"}, [], "Give --out DIR"),
        ({"task": "InstanceSegmentation"}, ["--out=masks", "--all"], "--all is for a winner"),
    ],
)
def test_a_winner_that_cannot_predict_says_why(boss, monkeypatch, fields, options, words):
    monkeypatch.setattr(sys, "path", [*sys.path])
    result = boss("predict", edited(CLASSIFIER, **fields), STRIPES, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


def test_the_code_that_a_card_names_is_never_imported(boss, monkeypatch):
    Path("planted.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(Path.cwd())
    result = boss("predict", edited(CLASSIFIER, model={"factory": "planted:net"}), STRIPES)
    assert result.exit_code == 2
    assert "--factory planted:net" in result.stderr
    assert not Path("ran").exists()


def test_masks_lie_as_their_images_do(segment):
    put(SLIDES / "0.png", "in/a/slide.png", "in/b/slide.tif")
    Image.new("L", (8, 8)).save("in/a/tiny.png")
    result = segment("in/a", "in/b/slide.tif", "--out=out", "-o", "json")
    instances = np.load(RELEASE / "pulled/outputs.npz")["instances"]
    assert json.loads(result.stdout) == [
        {"file": "in/a/slide.png", "nuclei": instances.max(), "mask": "out/a/slide.png"},
        {"file": "in/b/slide.tif", "nuclei": instances.max(), "mask": "out/b/slide.png"},
    ]
    np.testing.assert_array_equal(Image.open("out/b/slide.png"), instances)
    assert (result.exit_code, result.stderr[:14]) == (1, "in/a/tiny.png:")


def test_a_model_with_types_writes_them_beside_the_mask(segment, monkeypatch):
    found = Nuclei(np.array([[0, 1, 2]]), np.array([0, 2, 1]))
    monkeypatch.setattr(Segmenter, "segment", lambda *_: found)
    winner = edited(SEGMENTER, classes=["background", "a", "b"])
    result = segment(SLIDES / "0.png", "--out=out", "-o", "json", winner=winner)
    [row] = json.loads(result.stdout)
    assert row["types"] == "out/0.types.png"
    assert np.asarray(Image.open(row["types"])).tolist() == [[0, 2, 1]]


@pytest.mark.parametrize(
    ("files", "options", "words"),
    [
        (["in/a.png"], ["--out=in", "--force"], "in/a.png is one of the images"),
        (["in/a.png", "in/a.tif"], ["--out=out", "--force"], "would both write out/a.png"),
        (["in/a.png", "in/b.png", "out/b.png"], ["--out=out"], "out/b.png exists"),
    ],
)
def test_no_mask_is_written_if_one_would_replace_a_file(segment, files, options, words):
    put(SLIDES / "0.png", *files)
    result = segment("in", *options)
    assert result.exit_code == 2
    assert words in result.stderr
    now = {str(file): file.read_bytes() for file in Path().glob("[io]*/*")}
    assert now == dict.fromkeys(files, (SLIDES / "0.png").read_bytes())


def test_force_replaces_a_mask(segment):
    put(SLIDES / "0.png", "out/0.png")
    assert segment(SLIDES / "0.png", "--out=out", "--force").exit_code == 0
    assert Image.open("out/0.png").mode == "I;16"


def test_masks_need_their_extra(segment, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    result = segment(SLIDES, "--out=out")
    assert result.exit_code == 2
    assert 'pip install ".[monai]"' in result.stderr
