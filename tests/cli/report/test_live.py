"""`boss report --watch` on a local study. tests/cli/test_cluster.py watches one in a cluster."""

from pathlib import Path

import pytest

from boss_cli.report import live
from boss_client.monitor import polling
from boss_client.storage.report_stamp import is_report, save_report
from boss_core.store import FolderStore, StoreError

pytestmark = pytest.mark.usefixtures("no_charts")

LIVE = "This page updates itself."


@pytest.fixture
def watch(boss, monkeypatch):
    """Watches a rig, and takes one step after each poll. Returns the result and each page."""
    monkeypatch.setattr(live, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(live, "_PAUSE_PER_SECOND_OF_WORK", 0)
    monkeypatch.setattr(polling, "_RETRY_SECONDS", 0)

    def watch(rig, *steps):
        left, pages = [*steps], []

        def step(backend):
            pages.append(Path("page.html").read_text())
            left.pop(0)()
            return 0

        monkeypatch.setattr(polling, "interval", step)
        result = boss("report", "--uri", rig.store.uri, "--out=page.html", "--watch")
        assert is_report(Path("page.html"))
        return result, [*pages, Path("page.html").read_text()]

    return watch


def test_the_page_follows_the_study_through_an_outage_to_its_end(make_rig, watch, monkeypatch):
    rig, read, faults = make_rig(trials={"total": 2}), FolderStore.read, []

    def flaky(store, key, **limit):
        if faults and key.endswith("confusion.json"):
            raise faults.pop()
        return read(store, key, **limit)

    def end():
        rig.run_to_the_end()
        faults.append(StoreError("Stale file handle"))

    monkeypatch.setattr(FolderStore, "read", flaky)
    result, (first, second, last) = watch(rig, lambda: rig.finish("trial-0", score=0.1), end)
    assert ("No trial has given" in first, "Trial 0 leads" in second) == (True, True)
    assert [LIVE in page for page in (first, second, last)] == [True, True, False]
    assert (result.exit_code, " won with " in last) == (0, True)
    assert "Stale file handle\nTrying again" in result.stderr


def test_a_page_that_is_no_longer_watched_does_not_claim_to_be(make_rig, watch):
    def interrupt():
        raise KeyboardInterrupt

    _, pages = watch(make_rig(), interrupt)
    assert [LIVE in page for page in pages] == [True, False]


def test_it_ends_with_an_error_once_the_study_needs_its_user(make_rig, watch):
    result, [page] = watch(make_rig(suspend=True))
    assert (result.exit_code, "The study is suspended" in page) == (1, True)


def test_whoever_has_the_old_page_open_reads_it_whole(make_rig, boss):
    report = "report", "--uri", make_rig().store.uri, "--out=out/page.html"
    boss(*report)
    page = Path("out/page.html")
    page.chmod(0o640)
    with page.open() as reader:
        save_report("new", page)
        assert "</html>" in reader.read()
    assert ([*page.parent.iterdir()], page.stat().st_mode & 0o777) == ([page], 0o640)
