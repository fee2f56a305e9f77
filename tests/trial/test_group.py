"""How the nodes of an attempt meet. The launcher's and the trainer's tests show how they end."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from boss_trial import group
from boss_trial.group import Group, free_port


@pytest.mark.parametrize(
    ("other", "why"),
    [
        (("trial-1/1", "a"), "did not hear from 1 of the other nodes"),
        (("trial-0/2", "b"), "The snapshot changed"),
    ],
)
def test_a_node_of_another_attempt_or_with_another_snapshot_cannot_join(monkeypatch, other, why):
    monkeypatch.setattr(group, "JOIN_SECONDS", 1)
    port = free_port()
    with ThreadPoolExecutor() as threads:
        first = threads.submit(Group(2, 0, port=port).join, "trial-0/2", "a")
        second = threads.submit(Group(2, 1, port=port).join, *other)
    assert why in str(first.exception())
    assert "did not hear from the first node" in str(second.exception())
