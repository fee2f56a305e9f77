import queue
import signal
import sqlite3
import threading
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing
from unittest import mock

import pytest
import sqlalchemy
from optuna.study import StudyDirection

from boss_operator.ledger import database
from boss_operator.ledger.database import (
    FolderBusyError,
    UnusableLedgerError,
    open_postgres,
    open_sqlite,
)
from boss_operator.ledger.ledger import LedgerError
from tests.conftest import serve
from tests.operator.rig import Rig
from tests.testbed.pgbouncer import running_pgbouncer
from tests.testbed.processes import wait_until


def take_the_lock_away(storage):
    with storage.engine.connect() as connection:
        connection.execute(
            sqlalchemy.text(
                "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database d"
                " ON d.oid = database WHERE locktype = 'advisory'"
                " AND datname = current_database()"
            )
        )


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(database, "_POLL_SECONDS", 0.1)


@pytest.fixture
def pooler(request, postgres):
    yield from serve(running_pgbouncer, postgres.create_database(), request.param)


def wait_in_line(thread, url):
    """Returns the second operator's future, and what it was told at each of its first tries."""
    told = queue.Queue()
    second = thread.submit(open_postgres, url, on_lock_lost=lambda: None, on_wait=told.put)
    return second, [told.get(timeout=30) for _ in range(3)]


@pytest.mark.parametrize("pooler", ["transaction", "session"], indirect=True)
def test_a_second_operator_waits_until_the_first_has_lost_the_lock_and_been_told(pooler):
    lost = threading.Event()
    url = pooler.url.replace("postgresql://", "postgres://")
    first = open_postgres(url, on_lock_lost=lost.set)
    first.create_new_study([StudyDirection.MAXIMIZE], "first")
    with ThreadPoolExecutor(1) as thread:
        second, told = wait_in_line(thread, url)
        had_lost = lost.is_set()
        take_the_lock_away(first)
    assert (told, had_lost, lost.wait(30)) == ([None] * 3, False, True)
    assert [study.study_name for study in second.result().get_all_studies()] == ["first"]


@pytest.mark.parametrize("pooler", ["statement"], indirect=True)
def test_a_pooler_that_allows_no_transactions_is_named_at_once(pooler):
    def stop(problem):
        raise RuntimeError(problem)

    with pytest.raises(RuntimeError, match="pool_mode must be transaction or session"):
        open_postgres(pooler.url, on_lock_lost=lambda: None, on_wait=stop)


@pytest.mark.parametrize("pooler", ["transaction"], indirect=True)
def test_an_operator_stops_when_its_pooler_falls_silent(pooler, monkeypatch):
    lost = threading.Event()
    open_postgres(pooler.url, on_lock_lost=lost.set)
    monkeypatch.setattr(database, "_ANSWER_SECONDS", 0.2)
    pooler.process.send_signal(signal.SIGSTOP)
    assert lost.wait(30)


def test_the_lock_outlasts_the_servers_limits_holds_up_no_vacuum_and_bars_older_releases(postgres):
    url, lost = postgres.create_database(), threading.Event()
    name = url.rpartition("/")[2]

    def ask(query):
        return postgres.client("psql", "-At", "-c", query, name).stdout.strip()

    ask(f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'")
    with mock.patch.object(database, "_storage"):
        ask(f"ALTER DATABASE {name} SET transaction_timeout = '1s'")
        open_postgres(url, on_lock_lost=lost.set)
    assert not lost.wait(1.5)
    idle = "SELECT backend_xmin IS NULL FROM pg_stat_activity WHERE state = 'idle in transaction'"
    assert wait_until(lambda: ask(f"{idle} AND datname = '{name}'"), "an idle moment") == "t"
    assert ask(f"SELECT pg_try_advisory_lock({int.from_bytes(b'boss-ldg')})") == "f"


def test_a_run_folder_has_one_writer(tmp_path):
    with open_sqlite(tmp_path), pytest.raises(FolderBusyError), open_sqlite(tmp_path):
        pass


def test_a_run_folder_may_have_any_name(tmp_path):
    folder = tmp_path / "runs {a} 100%20 ?é#"
    with open_sqlite(folder) as storage:
        assert storage.get_all_studies() == []
    assert (folder / "ledger.db").stat().st_size > 0


def run_in(folder, total, most_pages=None):
    with open_sqlite(folder) as storage:
        if most_pages:
            limit = f"PRAGMA max_page_count = {most_pages}"
            sqlalchemy.event.listen(storage.engine, "checkout", lambda c, *_: c.execute(limit))
        return Rig(storage, folder, trials={"total": total}).run_to_the_end()


def execute(statement):
    def damage(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(statement)

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "malformed"),
        (lambda path: path.write_bytes(b"words" * 1000), "not a database"),
        (execute("UPDATE alembic_version SET version_num = 'v9'"), "no longer compatible"),
        (execute("UPDATE trial_user_attributes SET value_json = '{'"), "a row cannot be read"),
        (execute("UPDATE study_user_attributes SET value_json = '{}'"), "spec: is required"),
        (execute("DELETE FROM trials WHERE trial_id = 1"), "has lost trial 0"),
    ],
)
def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path, damage, cause):
    run_in(tmp_path, total=2)
    damage(path := tmp_path / "ledger.db")
    before = path.read_bytes()
    with pytest.raises(UnusableLedgerError, match=f"ledger.db is damaged.*{cause}.*Restore it"):
        run_in(tmp_path, total=3)
    assert path.read_bytes() == before


def test_a_ledger_that_fills_up_says_so_and_goes_on_once_there_is_room(tmp_path):
    run_in(tmp_path, total=1)
    with pytest.raises(UnusableLedgerError, match=r"disk is full\. Make room"):
        run_in(tmp_path, total=8, most_pages=1)
    assert run_in(tmp_path, total=8).trials.succeeded == 8


def test_two_operators_that_start_together_on_an_empty_database_create_it_once(postgres):
    url, waiting = postgres.create_database(), threading.Event()
    with ThreadPoolExecutor(2) as threads:
        options = {"on_lock_lost": lambda: None, "on_wait": lambda _: waiting.set()}
        both = [threads.submit(open_postgres, url, **options) for _ in range(2)]
        assert waiting.wait(60)
        [first], [second] = wait(both, timeout=60, return_when=FIRST_COMPLETED)
        assert first.result().get_all_studies() == []
        take_the_lock_away(first.result())
        assert second.result(timeout=60).get_all_studies() == []


def test_a_restore_in_mid_study_credits_no_result_to_the_wrong_trial(postgres, tmp_path):
    url = postgres.create_database()
    storage, name = open_postgres(url, on_lock_lost=lambda: None), url.rpartition("/")[2]
    rig = Rig(storage, tmp_path, trials={"total": 10, "parallel": 2}, distillation={"topK": 2})
    rig.cleanup_grace = 3600
    rig.reconcile()
    for trial in range(7):
        rig.seconds += 10
        rig.finish(f"trial-{trial}", score=trial / 1000)
        if trial == 2:
            dump = postgres.client("pg_dump", "--clean", name).stdout
    unknown = set(rig.runner.attempts)
    postgres.client("psql", "--single-transaction", name, input=dump)

    with pytest.raises(LedgerError, match="restored"):
        rig.reconcile()
    rig.restart()
    other = Rig(storage, tmp_path, key="team/other", seed=1, trials={"total": 4})
    other.run_to_the_end()  # its rows take the ids of those that were lost
    rig.reconcile()
    assert not unknown & set(rig.runner.attempts)
    assert rig.run_to_the_end().trials.succeeded == 10
    for study in (rig, other):
        for row in study.optuna_trials("warmup") + study.optuna_trials("distillation"):
            assert row.value in (row.params["learningRate"], row.user_attrs["trial"] / 1000)
    assert [row.score for row in rig.rows[3:5]] == [0.003, 0.004]
