import os

import pytest

from boss_client.local import machine


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: cores)
    monkeypatch.setattr(machine, "_gpus", list)


def test_a_cpu_quota_counts_as_fewer_cores(monkeypatch, eight_cores):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda _: 3)
    assert machine.slots(100) == [{"OMP_NUM_THREADS": "1"}] * 3


@pytest.mark.parametrize(
    ("chosen", "threads", "count"), [("3", "3", 2), ("16", "16", 1), ("4,2", "4", 2), ("", "1", 8)]
)
def test_each_trainer_gets_the_users_threads(monkeypatch, eight_cores, chosen, threads, count):
    monkeypatch.setenv("OMP_NUM_THREADS", chosen)
    assert machine.slots(100) == [{"OMP_NUM_THREADS": threads}] * count


def test_there_is_one_slot_for_each_gpu_or_else_for_each_core(monkeypatch, eight_cores):
    assert machine.slots(100) == [{"OMP_NUM_THREADS": "1"}] * 8
    assert machine.slots(2) == [{"OMP_NUM_THREADS": "4"}] * 2
    monkeypatch.setattr(machine, "_gpus", lambda: ["2", "5"])
    assert [slot["CUDA_VISIBLE_DEVICES"] for slot in machine.slots(100)] == ["2", "5"]
    assert [slot["BOSS_GPUS"] for slot in machine.slots(100)] == ["1", "1"]
