"""Kills `boss run`'s reconciler before each durable write. test_kills.py does so in a cluster."""

import itertools
import math

import pytest
import sqlalchemy
from optuna.trial import TrialState

from boss_operator.ledger.database import open_sqlite
from tests.operator.rig import Rig

SPEC = {"trials": {"total": 2, "warmup": 1, "parallel": 1}, "distillation": {"teacher": "None"}}
WRITES = ("INSERT", "UPDATE", "DELETE", "CREATE")


class Killed(BaseException):
    pass


class Fuse:
    def __init__(self):
        self.writes_left = math.inf
        self.has_written = False

    def burn(self):
        self.writes_left -= 1
        if self.writes_left == 0:
            raise Killed

    def after_statement(self, _connection, _cursor, statement, *_):
        self.has_written |= statement.lstrip().startswith(WRITES)

    def before_commit(self, _connection):
        if self.has_written:
            self.has_written = False
            self.burn()

    def wrap(self, subject, method):
        original = getattr(subject, method)
        setattr(subject, method, lambda *args: (self.burn(), original(*args)))


@pytest.fixture
def storage(tmp_path):
    with open_sqlite(tmp_path) as storage:
        yield storage


@pytest.fixture
def fuse():
    fuse = Fuse()
    hooks = {"after_cursor_execute": fuse.after_statement, "commit": fuse.before_commit}
    for event, hook in hooks.items():
        sqlalchemy.event.listen(sqlalchemy.Engine, event, hook)
    yield fuse
    for event, hook in hooks.items():
        sqlalchemy.event.remove(sqlalchemy.Engine, event, hook)


def killed_before_each_write(storage, fuse, folder, **spec):
    """Yields finished studies, each killed one write later than the last, then an unbroken one."""
    for writes in itertools.count(1):
        rig = Rig(storage, folder, key=f"team/killed-at-{writes}", **spec)
        for subject, method in ((rig.store, "write"), (rig.runner, "start"), (rig.runner, "stop")):
            fuse.wrap(subject, method)
        fuse.writes_left = writes
        try:
            rig.run_to_the_end()
        except Killed:
            rig.restart()
            rig.run_to_the_end()
        yield rig
        if fuse.writes_left > 0:
            break


def test_a_study_ends_the_same_wherever_it_is_killed(storage, fuse, tmp_path):
    tables = []
    for rig in killed_before_each_write(storage, fuse, tmp_path, **SPEC):
        stored = rig.optuna_trials("warmup") + rig.optuna_trials("distillation")
        assert [trial.state for trial in stored] == [TrialState.COMPLETE] * 2
        assert (len(rig.runner.started), rig.busy) == (3, [])
        # The rig has no pods' times, so a trial has a bill only if a pass has seen it run.
        tables.append([row.replace(held_seconds=None, training_seconds=None) for row in rig.rows])
    assert len(tables) > 25
    assert all(table == tables[-1] for table in tables)


@pytest.mark.parametrize("statement", ["CREATE INDEX", "INSERT INTO alembic_version"])
def test_a_run_folder_opens_after_its_creation_was_killed(statement, tmp_path):
    def kill(_connection, _cursor, executed, *_):
        if executed.lstrip().startswith(statement):
            raise Killed

    hook = sqlalchemy.Engine, "before_cursor_execute", kill
    sqlalchemy.event.listen(*hook)
    try:
        with pytest.raises(Killed), open_sqlite(tmp_path):
            pass
    finally:
        sqlalchemy.event.remove(*hook)
    with open_sqlite(tmp_path) as storage:
        assert sqlalchemy.inspect(storage.engine).get_indexes("studies")  # keeps names unique
        assert Rig(storage, tmp_path, **SPEC).reconcile().trials.queued == 1
