"""An attempt on several nodes, as local processes."""

from contextlib import closing

import pytest

from boss_operator.runners.local import group
from boss_operator.runners.local.processes import Command, ForkServers
from boss_operator.runners.local.runner import LocalRunner
from tests.builders import frozen_spec, started, suggest
from tests.testbed.processes import wait_until

SPEC = frozen_spec()
WORK = started(suggest(SPEC, [])).with_attempt(nodes=2)
KEY = WORK.attempt.key


@pytest.fixture(scope="module")
def servers():
    with closing(ForkServers()) as servers:
        yield servers


@pytest.fixture
def runner(tmp_path, servers, monkeypatch):
    """A runner with three slots, whose node N runs the file N.sh."""
    monkeypatch.setattr(group, "_PATIENCE_SECONDS", 0.2)
    command = Command(["boss_trial.worker", "sh", "-c", '. "./$NODE_RANK.sh"'], tmp_path)
    runner = LocalRunner(command, tmp_path, [{}] * 3, servers)
    yield runner
    runner.stop_all()


@pytest.mark.parametrize(
    ("first", "other", "fault"),
    [
        ("sleep 0.3", "echo done", None),
        ("exec sleep 60", "echo a bug; exit 3", ("Unexplained", "Exit code 3. a bug")),
        ("echo reset; exit 1", "echo evicted; exit 75", ("Infrastructure", "evicted")),
        ("echo lost; exit 69", "echo no data; exit 78", ("Configuration", "no data")),
        ("echo lost; exit 69", "echo lost; exit 69", ("Infrastructure", "lost")),
    ],
)
def test_the_nodes_end_together_and_the_cause_is_the_fault(runner, tmp_path, first, other, fault):
    (tmp_path / "0.sh").write_text(f"until [ -f up ]; do sleep 0.01; done; {first}")
    (tmp_path / "1.sh").write_text(f"touch up; {other}")
    runner.start(WORK, SPEC)
    wait_until(lambda: runner.observe()[KEY].state == "Ended", "the attempt to end")
    found = runner.observe()[KEY].fault
    assert (found and (found.cause, found.message)) == fault
    assert (tmp_path / KEY / "trainer-1.log").read_text().strip() in other


def test_an_attempt_takes_a_slot_for_each_node_or_none_and_all_are_billed(runner, tmp_path):
    for rank in "01":
        (tmp_path / f"{rank}.sh").write_text("exec sleep 60")
    runner.start(WORK, SPEC)
    runner.start(WORK.with_attempt(key="next"), SPEC)
    assert (runner.observe()["next"].state, len(runner.leases())) == ("Waiting", 2)
    runner.stop(KEY)
    assert runner.observe()["next"].state == "Running"
