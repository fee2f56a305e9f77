from contextlib import closing

import pytest

from boss_client.monitor import logs
from boss_client.storage.published import OpenStudy
from boss_client.storage.run_lock import RunLock
from boss_core.store import FolderStore
from tests.cli.studies import run_study


def test_following_prints_each_line_once_though_the_log_loses_its_start(tmp_path, monkeypatch):
    folder = run_study(tmp_path, finish=False)
    store = FolderStore(folder)
    whole = b"".join(b"line %d\n" % number for number in range(9000))
    versions = iter([whole[:10_000], whole[:20_000], whole[15_000:50_000], whole[40_000:]])

    def grow(_):
        store.write("trial-0/1-abc/trainer.log", next(versions))

    monkeypatch.setattr(logs.time, "sleep", grow)
    output = logs.read_logs(OpenStudy("study", store), 0, follow=True, notify=pytest.fail)
    with closing(RunLock(folder)):
        assert b"".join(next(output) for _ in range(4)) == whole


def test_each_pod_of_a_trial_has_its_own_heading(tmp_path):
    store, shown = FolderStore(run_study(tmp_path, finish=False)), []
    for name in ("trainer-10.log", "trainer-2.log", "trainer.log"):
        store.write(f"trial-0/1-abc/{name}", name.encode())
    for text in logs.read_logs(OpenStudy("study", store), 0, follow=False, notify=shown.append):
        shown.append(text.decode())
    assert " ".join(shown) == "Pod 0: trainer.log Pod 2: trainer-2.log Pod 10: trainer-10.log"
