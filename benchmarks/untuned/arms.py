"""The ways to spend a budget on a workload. Each returns its winner's test score."""

import pickle
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import asha
from benchmarks.peers.workload import Gym
from benchmarks.studies import statuses
from benchmarks.untuned.playback import Playback
from benchmarks.untuned.script import spec_of
from benchmarks.workloads import WORKLOADS, Workload
from boss_core.api.known_parameters import Ranges
from boss_core.api.parameters import Parameter
from boss_operator.samplers.space import middle
from tests.builders import manifest


class Contest(NamedTuple):
    name: str
    data: Path
    seed: int
    budget: int

    @property
    def workload(self) -> Workload:
        return WORKLOADS[self.name]

    @property
    def space(self) -> Ranges:
        return {name: Parameter.model_validate(p) for name, p in self.workload.parameters.items()}

    def gym(self) -> Gym:
        return Gym(self.workload, self.data, self.seed)


def boss_run(contest: Contest) -> float:
    with tempfile.TemporaryDirectory() as folder:
        [status] = statuses([manifest(**spec_of(*contest, parallel=1))], Path(folder))
        best = status["best"]
        weights = pickle.loads(Path(best["checkpoint"].removeprefix("file://")).read_bytes())
    learner = contest.workload.start(contest.data, best["parameters"], contest.seed, weights)
    return learner.score("test")


def played_back(contest: Contest, parallel: int) -> float:
    return Playback(contest.workload, contest.data, spec_of(*contest, parallel)).test_score()


def successive_halving(contest: Contest, longest: int, *, tpe: bool) -> float:
    """Run ASHA with trials of up to that fraction of the budget, or of the workload's limit."""
    epochs = contest.workload.longest or contest.budget // longest
    grace = max(1, round(epochs / 27))
    asha.search(gym := contest.gym(), contest.space, contest.budget, epochs, grace, tpe=tpe)
    return gym.test_score()


def population(contest: Contest, size: int) -> float:
    from benchmarks.peers import schedulers  # only this arm needs Syne Tune

    peer, gym = partial(schedulers.pbt, population=size), contest.gym()
    schedulers.search(peer, gym, contest.space, middle(contest.space), contest.budget)
    return gym.test_score()


def one_long_run(contest: Contest) -> float:
    epochs, gym = min(contest.budget, contest.workload.longest or contest.budget), contest.gym()
    model = gym.start(0, middle(contest.space), epochs)
    for _ in range(epochs):
        model.train_an_epoch()
    return gym.test_score()


# By the arm, and its setting. A peer counts with its best setting on each workload.
ARMS: dict[str, dict[str, Callable[[Contest], float]]] = {
    "boss run": {"": boss_run},
    "Budget": {"": partial(played_back, parallel=1)},
    "8 in parallel": {"": partial(played_back, parallel=8)},
    "ASHA": {f"1/{n}": partial(successive_halving, longest=n, tpe=False) for n in (3, 9)},
    "TPE with ASHA": {f"1/{n}": partial(successive_halving, longest=n, tpe=True) for n in (3, 9)},
    "PBT": {f"{size}": partial(population, size=size) for size in (4, 10)},
    "One long run": {"": one_long_run},
}


def settings_of(arm: str, workload: Workload) -> list[str]:
    """Return the settings to try. LCBench fixes the length of a run, and cannot clone one."""
    if not workload.longest:
        return [*ARMS[arm]]
    return [] if arm == "PBT" else [*ARMS[arm]][:1]
