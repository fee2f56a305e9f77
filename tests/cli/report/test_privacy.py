"""A report is made to be passed on, and takes the place of no file but another report."""

import json
from pathlib import Path

import pytest

from boss_core.tasks.classification import CONFUSION_FILE
from tests.cli.report.pages import Page, add_to_export, confusion_of, scripted
from tests.cli.studies import run_study

pytestmark = pytest.mark.usefixtures("no_charts")


def test_images_and_the_names_of_files_are_there_only_on_request(make_rig):
    rig = make_rig(trials={"total": 3, "parallel": 1})
    warnings = [
        {"reason": "New", "message": "Two differ.", "examples": ["Ada/0"]},
        {
            "reason": "Old",
            "message": "One is bad. Examples: Bea/0. Fix it.",
            "examples": ["Bea/0"],
        },
    ]
    changed = "Files of data: 1 removed (Cleo); 2 added (Dora and 1 more)."
    rig.finish("trial-0", score=0.5, warnings=warnings)
    rig.finish("trial-1", outcome="Failed", message="OSError: cannot read 'Eve (2).PNG' today")
    rig.run_to_the_end(lambda work: scripted(work) | {"dataChanged": changed})
    add_to_export(rig, CONFUSION_FILE, confusion_of(["cat", "dog"]).to_bytes())
    plain, whole = Page(rig.store), Page(rig.store, images=True)
    for name in ("Ada", "Bea", "Cleo", "Dora", "Eve ", "data:image"):
        assert (name in plain.html, whole.html.count(name)) == (False, 1)
    assert "Files: 1 removed; 2 added. Two differ. One is bad. Fix it." in plain["summary"]
    assert "OSError: [file] today" in plain["failures"]


def test_a_secret_that_an_older_operator_published_is_hidden(make_rig):
    rig = make_rig(model={"factory": "mine:net", "args": {"api_key": "opensesame", "depth": 3}})
    text = rig.store.read("study.json", limit=2**20)
    assert b"opensesame" not in text
    overview = json.loads(text.replace(b"[redacted]", b"opensesame"))
    rig.store.write("study.json", json.dumps(overview | {"problem": "opensesame?"}).encode())
    page = Page(rig.store)
    assert "opensesame" not in page.html
    assert "args.api_key [redacted] args.depth 3" in page["settings"]


def test_only_an_empty_file_or_an_unedited_report_is_replaced(boss):
    run_study(Path("boss-runs"), finish=False)
    out = Path("page.html")
    out.touch()
    for _ in range(2):
        assert boss("report", "study", "--out", out).exit_code == 0
    page = out.read_text()
    for mine in ("<!DOCTYPE html>notes", page.replace("</header>", "My notes</header>")):
        out.write_text(mine)
        refused = boss("report", "study", "--out", out)
        assert (refused.exit_code, out.read_text()) == (2, mine)
        assert "page.html is in the way" in refused.stderr
    out.write_text(page.rpartition("\n<!--")[0])
    assert boss("report", "study", "--out", out).exit_code == 0
