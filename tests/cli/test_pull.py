import json
import shutil
from pathlib import Path

import pytest

from boss_client.errors import PullError
from boss_client.pull import pull_result
from boss_client.storage.published import OpenStudy
from boss_core.documents import digest_of
from boss_core.store import FolderStore
from tests.cli.studies import add_card, export_of, files_in, run_study, status_after_run

MODEL = ("model.safetensors", "model.json", "model.onnx")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    add_card(export_of(run_study(folder)), onnx=b"graph")
    add_card(export_of(run_study(folder, "plain", seed=1)))
    run_study(folder, "search", "AugSearch")
    run_study(folder, "other-search", "AugSearch", seed=1)
    run_study(folder, "young", finish=False)
    run_study(folder, "young-search", "AugSearch", finish=False)
    return folder


@pytest.fixture
def studies(finished, tmp_path):
    """A copy, so every test also shows that a run folder can be moved."""
    return shutil.copytree(finished, tmp_path / "boss-runs") / "local"


@pytest.fixture
def export(studies):
    return export_of(studies / "study")


def model_in(folder):
    return {name: data for name, data in files_in(folder).items() if name in MODEL}


def test_the_winner_comes_with_its_card_and_what_that_lists(boss, export):
    result = boss("pull", "study", "--out", "new/winner")
    assert (result.exit_code, result.stderr) == (0, "")
    assert sorted(result.stdout.split()) == sorted(f"new/winner/{name}" for name in MODEL)
    assert files_in("new/winner") == model_in(export)


def test_a_search_gives_its_policy_in_place_of_an_earlier_one_and_beside_a_model(boss, studies):
    for name in ("plain", "other-search", "search"):
        assert boss("pull", name, "--out", "out").exit_code == 0
    policy = {"policy.json": (studies / "search_augsearch/policy.json").read_bytes()}
    assert files_in("out") == model_in(export_of(studies / "plain")) | policy


@pytest.mark.parametrize("card", [None, b"[1]", b"\xff", b'{"weights": "mine", "onnx": true}'])
def test_another_trainers_card_may_be_missing_or_of_any_shape(boss, export, card):
    (export / "model.json").unlink()
    expected = {"model.safetensors": (export / "model.safetensors").read_bytes()}
    if card:
        (export / "model.json").write_bytes(card)
        expected["model.json"] = card
    for _ in range(2):
        assert boss("pull", "study", "--out", "out").exit_code == 0
    assert files_in("out") == expected


def test_an_earlier_winner_leaves_nothing_behind_and_other_files_stay(boss, studies):
    boss("pull", "study", "--out", "out")
    Path("out/notes.txt").write_bytes(b"mine")
    assert boss("pull", "plain", "--out", "out").exit_code == 0
    assert files_in("out") == model_in(export_of(studies / "plain")) | {"notes.txt": b"mine"}


@pytest.mark.parametrize("name", [*MODEL, "policy.json"])
def test_a_file_of_the_users_own_goes_only_by_force(boss, studies, name):
    study = "search" if name == "policy.json" else "plain"
    boss("pull", study, "--out", "out")
    pulled = files_in("out")
    Path("out", name).write_bytes(b"{}")
    refused = boss("pull", study, "--out", "out")
    assert refused.exit_code == 2
    assert f"out/{name} is in the way" in refused.stderr
    assert files_in("out") == pulled | {name: b"{}"}
    assert boss("pull", study, "--out", "out", "--force").exit_code == 0
    assert files_in("out") == pulled


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("model.safetensors", b"rot", "model.safetensors is damaged"),
        ("model.onnx", b"rot", "model.onnx is damaged"),
        ("model.json", json.dumps({"weights": digest_of(b"")}).encode(), "other weights"),
    ],
    ids=["weights", "onnx", "card"],
)
def test_a_damaged_export_leaves_the_folder_as_it_was(boss, export, name, data, message):
    boss("pull", "plain", "--out", "out")
    before = files_in("out")
    (export / name).write_bytes(data)
    result = boss("pull", "study", "--out", "out")
    assert result.exit_code == 1
    assert message in result.stderr
    assert files_in("out") == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("young", "has not exported a winner yet"), ("young-search", "has not found its policy yet")],
)
def test_an_unfinished_study_says_so(boss, studies, name, message):
    result = boss("pull", name, "--out", "out")
    assert result.exit_code == 1
    assert message in result.stderr
    assert not Path("out").exists()


def pull_as_in_a_cluster(status, out, kind="BossStudy"):
    """Returns what the command would say."""
    resource, notices = {"kind": kind, "spec": {}, "status": status}, []
    study = OpenStudy("study", FolderStore(Path(status["uri"])), resource)
    pull_result(study, out, force=False, notify=notices.append)
    return notices


def test_in_a_cluster_the_status_vouches_for_the_card_or_else_the_command_says_so(tmp_path):
    status, out = status_after_run(tmp_path).to_dict(), tmp_path / "out"
    assert pull_as_in_a_cluster(status, out) == []
    export = export_of(Path(status["uri"]))
    add_card(export, onnx=b"slipped in")
    with pytest.raises(PullError, match="has changed since the export"):
        pull_as_in_a_cluster(status, out)

    del status["export"]["cardDigest"]  # as an earlier release left it
    [warning] = pull_as_in_a_cluster(status, out)
    assert "model.onnx and model.json cannot be verified" in warning
    (export / "model.safetensors").write_bytes(b"forged")
    (export / "model.json").unlink()
    with pytest.raises(PullError, match="is damaged"):
        pull_as_in_a_cluster(status, out)

    del status["export"]
    with pytest.raises(PullError, match="has not exported a winner yet"):
        pull_as_in_a_cluster(status | {"phase": "Running"}, out)


def test_in_a_cluster_a_policy_is_checked_against_the_status_and_not_the_store(tmp_path):
    status = status_after_run(tmp_path, kind="AugSearch").to_dict()
    assert pull_as_in_a_cluster(status, tmp_path / "out", "AugSearch") == []
    Path(status["policy"]["uri"]).write_bytes(b"forged")
    overview = Path(status["uri"], "study.json")
    digests = status["policy"]["digest"], digest_of(b"forged")
    overview.write_text(overview.read_text().replace(*digests))
    with pytest.raises(PullError, match="is damaged"):
        pull_as_in_a_cluster(status, tmp_path / "out", "AugSearch")


def test_a_uri_is_a_studys_folder_its_weights_or_a_copy_of_its_export(boss, studies, export):
    copy = shutil.copytree(export, "copy", ignore=shutil.ignore_patterns("result.json"))
    uris = [studies / "study", export / "model.safetensors", copy]
    for number, uri in enumerate(uris):
        result = boss("pull", "--uri", uri, "--out", number)
        assert (result.exit_code, result.stderr) == (0, "")
        assert files_in(str(number)) == model_in(export)
    assert len(json.loads(boss("trials", "--uri", uris[0], "-o", "json").stdout)) == 2


def test_without_a_card_the_result_gives_the_digest_and_without_either_pull_warns(boss, export):
    (export / "model.json").unlink()
    (export / "model.safetensors").write_bytes(b"rot")
    assert "is damaged" in boss("pull", "--uri", export, "--out", "out").stderr
    (export / "result.json").unlink()
    assert "is unchecked" in boss("pull", "--uri", export, "--out", "out").stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--out out", "Give the NAME"),
        ("study --dir boss-runs -n team --out out", "only one of"),
        ("--uri here --context there --out out", "only one of"),
        ("--uri gs://bucket/study --out out", "s3://BUCKET/KEY or a path"),
        ("--uri boss-runs --out out", "has neither study.json nor model.safetensors"),
        ("study --out boss-runs/ledger.db/out", "Could not write"),
        ("plain --out out", "damaged, or from a newer version"),
    ],
)
def test_bad_input_is_named(boss, studies, words, message):
    (studies / "plain/study.json").write_text('{"version": 2}')
    result = boss("pull", *words.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_the_report_of_a_study_found_by_its_uri_bears_the_folders_name(boss, studies):
    assert boss("report", "--uri", studies / "young", "--out", "new/page.html").exit_code == 0
    assert "<title>young" in Path("new/page.html").read_text()


def test_a_report_on_trials_that_the_spec_cannot_give_names_the_files(boss, studies):
    table = json.loads((studies / "study/trials.json").read_text())
    table["trials"][0]["parameters"]["learningRate"] = "fast"
    (studies / "study/trials.json").write_text(json.dumps(table))
    result = boss("report", "study", "--out", "page.html")
    assert result.exit_code == 2
    assert "study.json or trials.json may be damaged" in result.stderr
