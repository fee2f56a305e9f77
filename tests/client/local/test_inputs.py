"""A study of `boss run` keeps to the code and the data that its trials started with."""

import json
import os
import shutil
from pathlib import Path

import pytest

import boss_client
from boss_client.local.inputs import fingerprints
from boss_client.local.inputs.references import referenced_by
from boss_client.local.inputs.tracker import Inputs
from boss_client.manifests import manifest_from
from boss_core.store import FolderStore
from tests.builders import manifest
from tests.cli.studies import write

PROJECT = {
    "train.py": "import helper\nfrom nets import small\nopen('labels.csv'), log('out/log.txt')",
    "helper.py": "",
    "nets/__init__.py": "",
    "nets/small.py": "from . import layers",
    "nets/layers.py": "",
    "nets/unused.py": "",
    "run.sh": "# notes.txt\npython -m nets.small --config=conf.yaml",
    "conf.yaml": "images: data",
    "data/a/1.png": "1",
    "labels.csv": "a",
    "out/log.txt": "",
    "notes.txt": "",
}
NETS = "nets/__init__.py nets/small.py nets/layers.py"


def create(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    create(PROJECT)


def inputs_of(**spec):
    given = manifest_from(manifest(**spec))
    return Inputs(given.located_spec, given.path, FolderStore(Path("runs/local/study")))


def changes_of(**spec):
    inputs = inputs_of(**spec)
    return inputs.describe(inputs.changes())


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("spec", "wanted"),
    [
        ({"script": {"command": ["python", "train.py"]}}, f"train.py helper.py labels.csv {NETS}"),
        ({"script": {"command": ["sh", "-c", "sh run.sh"]}}, f"run.sh conf.yaml data {NETS}"),
        ({"script": {"command": ["fit", "--data=data/{trial}", "--save-to", "out", "."]}}, "data"),
        (
            {"model": {"factory": "nets.small:make", "args": {"a": "notes.txt"}}},
            f"notes.txt {NETS}",
        ),
    ],
)
def test_the_inputs_are_what_the_code_names(spec, wanted):
    found = referenced_by(manifest_from(manifest(**spec)).resource.spec, Path.cwd())
    assert set(map(str, found)) == set(wanted.split())


@pytest.mark.usefixtures("project")
@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("glob('data/*/*.png')", "data"),
        ("load('data/%s.npy' % split)", "data"),
        ("pandas.read_csv('race_results.csv')", "race_results.csv"),
        ("table.to_csv('labels.csv'), open('notes.txt', 'a')", ""),
        ("save('best.pt', load('labels.csv'))", "labels.csv"),
        ("torch.load('best.pt')", ""),
        ("importlib.import_module(f'nets.{name}')", f"nets/unused.py {NETS}"),
    ],
)
def test_what_a_script_reads_is_an_input_and_what_it_writes_is_not(code, wanted):
    create({"Makefile": "fit:\n\tpython fit.py", "fit.py": code})
    create({"race_results.csv": "", "best.pt": ""})
    spec = manifest_from(manifest(script={"command": ["make", "fit"]})).resource.spec
    found = set(map(str, referenced_by(spec, Path.cwd())))
    assert found == {"Makefile", "fit.py", *wanted.split()}


@pytest.mark.usefixtures("project")
def test_a_script_that_is_run_where_it_lies_may_write_beside_itself():
    create({"fit.py": "HERE / 'data'"})
    (inputs := inputs_of(script={"command": ["python", f"{Path.cwd()}/fit.py"]})).record()
    create({"data/index.bin": ""})
    assert inputs.changes_during_run()[0] == []


@pytest.mark.usefixtures("project")
def test_contents_count_and_neither_times_nor_places_do(monkeypatch):
    spec = {"script": {"command": ["sh", "run.sh"]}}
    inputs_of(**spec).record()
    monkeypatch.chdir(shutil.copytree(".", "../clone", copy_function=shutil.copyfile))
    create({"notes.txt": "new", "data/winner/winner.json": "{}", "data/.DS_Store": ""})
    create({"data/a/Thumbs.db": ""})
    assert changes_of(**spec) == ""
    create({"data/a/1.png": "2", "data/b/1.png": "1"})
    Path("nets/layers.py").unlink()
    assert changes_of(**spec) == (
        "changed: data/a/1.png; added: data/b/1.png; removed: nets/layers.py"
    )


@pytest.mark.usefixtures("project")
def test_beyond_the_limit_of_hashing_a_later_time_counts_as_a_change(monkeypatch):
    monkeypatch.setattr(fingerprints, "MAX_HASHED_BYTES", 0)
    inputs_of(dataset={"uri": "data"}).record()
    record = json.loads(Path("runs/local/study/inputs.json").read_text())
    assert record["inputs"]["dataset.uri"][1]["a/1.png"][2] is None
    os.utime("data/a/1.png", (1, 1))
    assert changes_of(dataset={"uri": "data"}) == "changed: data/a/1.png"


@pytest.mark.usefixtures("project")
def test_what_trials_write_to_a_folder_that_they_share_is_no_change():
    spec = {"script": {"command": ["fit", str(Path("data").absolute()), "labels.csv"]}}
    (inputs := inputs_of(**spec)).record()
    create({"data/index.bin": "", "labels.csv": "edited"})
    theirs, own = map(inputs.describe, inputs.changes_during_run())
    assert (theirs, own) == ("changed: labels.csv", f"added: {Path.cwd()}/data/index.bin")
    assert changes_of(**spec) == theirs


def script_study(total):
    trials = {"total": total, "parallel": 1}
    script = {"command": ["sh", "train.sh", "{trial}"]}
    return write("study.yaml", manifest(script=script, trials=trials))


def scores(boss):
    return [row.get("score") for row in json.loads(boss("trials", "study", "-o", "json").stdout)]


def test_a_script_may_be_edited_until_it_has_scored_and_then_only_on_request(boss):
    create({"train.sh": "echo nothing"})
    assert boss("run", script_study(1)).exit_code == 2
    create({"train.sh": "echo accuracy=0.5"})
    assert boss("run", script_study(1)).exit_code == 0
    create({"train.sh": "echo accuracy=0.9"})
    for total in (1, 2):
        with pytest.raises(boss_client.BossError, match=r"\(changed: train.sh\). To start over"):
            boss_client.run(script_study(total))
    assert scores(boss) == [0.5]
    assert boss("run", "study.yaml", "--allow-changes").exit_code == 0
    assert scores(boss) == [0.5, 0.9]


def test_after_an_edit_in_mid_run_no_further_trial_starts(boss):
    create({"train.sh": f"echo accuracy=0.5; echo 'echo accuracy=0.9' > {Path.cwd()}/train.sh"})
    ran = boss("run", script_study(2))
    assert (ran.exit_code, scores(boss)) == (2, [0.5, None])
    assert "train.sh). To start over" in ran.stderr


@pytest.mark.usefixtures("instant")
def test_changed_data_gets_no_old_answer_but_a_study_goes_on_with_its_own_copy(boss):
    def run(total):
        study = manifest(dataset={"uri": "data"}, trials={"total": total})
        return boss("run", write("study.yaml", study))

    create({"data/cat/1.png": "1"})
    assert run(1).exit_code == 0
    create({"data/fox/1.png": "1"})
    assert ((again := run(1)).exit_code, "won" in again.stderr) == (2, False)
    assert "added: data/fox/1.png" in again.stderr
    assert "continues with the copy that it started with" in run(2).stderr


@pytest.mark.usefixtures("instant")
def test_a_file_in_the_way_of_the_export_is_named_before_any_training(boss):
    create({"models/model.safetensors": "mine"})
    ran = boss("run", write("study.yaml", manifest(export={"uri": "models"})))
    assert (ran.exit_code, [*Path().glob("boss-runs/local/study/trial-*")]) == (2, [])
    assert "models/model.safetensors is in the way" in ran.stderr
