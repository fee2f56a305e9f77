"""Who gets the next GPU."""

import random
from collections import Counter
from datetime import timedelta

import pytest

from boss_operator.kube.gpus.fair_share import TIME_SLICE, FairShare
from boss_operator.kube.queue import Entry
from boss_operator.settings import GpuLimits

A1, A2, B1 = (Entry("BossStudy", *name) for name in ("a1", "a2", "b1"))
JUST_NOW = timedelta()


class Clock:
    seconds = 0

    def __call__(self):
        return self.seconds


def shares_of(held, clock=None, **limits):
    shares = FairShare(GpuLimits(**limits), clock or Clock())
    for entry, count in held.items():
        shares.record(entry, count)
    return shares


@pytest.mark.parametrize("total", [1, 2, 3])
def test_namespaces_get_equal_time_whatever_their_studies_and_trials(total):
    clock, draw, lengths = Clock(), random.Random(0), {A1: 100, A2: 30, B1: 7}
    shares, ends, seconds = shares_of({}, clock, total=total), [], Counter()
    for clock.seconds in range(4000):
        ends = [(entry, end) for entry, end in ends if end > clock.seconds]
        for entry in lengths:
            shares.record(entry, sum(entry == other for other, _ in ends))
        for entry in draw.sample([*lengths], 3) * 2:
            while not shares.acquire(entry, 1):
                ends.append((entry, clock.seconds + lengths[entry]))
        assert len(ends) == total
        seconds.update(entry for entry, _ in ends)
    assert seconds[B1] / seconds.total() == pytest.approx(0.5, abs=0.05)
    assert seconds[A1] / (seconds[A1] + seconds[A2]) == pytest.approx(0.5, abs=0.1)


def test_a_study_is_told_what_it_waits_for():
    shares = shares_of({A1: 2, B1: 1}, total=4, per_namespace=2, namespaces={"b": 3})
    assert shares.acquire(A2, 1).message.endswith("the namespace is at its limit of 2.")
    assert shares.acquire(B1, 2).message.endswith("the installation is at its limit of 4.")
    shares.record(A1, 2)
    assert shares.acquire(A2, 3).reason == "GpuLimitTooLow"
    assert shares.acquire(B1, 1) is None, "a namespace at its own limit holds up no other"


def test_a_study_that_needs_several_is_not_passed_until_it_stops_asking():
    clock = Clock()
    shares = shares_of({A1: 1}, clock, total=2)
    assert shares.acquire(B1, 2)
    assert shares.acquire(A1, 1).message.endswith("is ahead of it.")
    clock.seconds += 61
    assert shares.acquire(A1, 1) is None


@pytest.mark.parametrize(
    ("held", "waiting", "limits", "gives_up"),
    [
        ({A1: 2}, B1, {"total": 2}, True),
        ({A1: 2}, A2, {"per_namespace": 2}, True),
        ({A1: 1, A2: 1}, B1, {"total": 2}, True),
        ({A1: 1, B1: 1}, B1, {"total": 2}, False),
        ({A1: 2}, A1, {"total": 2}, False),
        ({A1: 4, B1: 1}, B1, {"total": 5, "namespaces": {"b": 1}}, False),
    ],
)
def test_a_worker_makes_way_only_where_that_helps_one_with_fewer(held, waiting, limits, gives_up):
    shares = shares_of(held, **limits)
    assert shares.acquire(waiting, 1)
    assert shares.should_release(A1, 1, JUST_NOW) == gives_up


def test_no_worker_leaves_for_a_study_that_is_held_up_in_its_own_namespace():
    b0, b2 = (Entry("BossStudy", "b", name) for name in "02")
    shares = shares_of({A1: 3, b0: 1}, total=4, namespaces={"b": 2})
    assert shares.acquire(B1, 2)
    assert shares.acquire(b2, 1)
    assert not shares.should_release(A1, 1, JUST_NOW)


def test_equals_take_turns_and_no_second_worker_leaves_for_one_slot():
    clock = Clock()
    shares = shares_of({A1: 1}, clock, total=1)
    clock.seconds += 10
    assert shares.acquire(B1, 1)
    assert [shares.should_release(A1, 1, held) for held in (JUST_NOW, 2 * TIME_SLICE)] == [
        False,
        True,
    ]
    shares = shares_of({}, total=4)
    shares.record(A1, 4, terminating=1)
    assert shares.acquire(B1, 1)
    assert not shares.should_release(A1, 1, JUST_NOW)
