"""Drives Syne Tune's schedulers as its Tuner does, but in one process and until a budget is spent.

Its workers take turns by the epoch, so that no result depends on timing.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple, Protocol

from syne_tune import config_space
from syne_tune.backend.trial_status import Trial
from syne_tune.optimizer.scheduler import SchedulerDecision, TrialScheduler
from syne_tune.optimizer.schedulers.asha import AsynchronousSuccessiveHalving
from syne_tune.optimizer.schedulers.pbt import PopulationBasedTraining

from boss_core.api.known_parameters import Ranges, is_integer
from boss_core.api.parameters import Parameter, ParameterValues

POPULATION = 4  # Syne Tune's default


class Gym(Protocol):
    """What a peer trains in. It counts the epochs, and keeps the best network."""

    seed: int
    epochs: int

    def start(self, trial: int, values: ParameterValues, epochs: int, source: Any) -> Any: ...


class Peer(NamedTuple):
    scheduler: TrialScheduler
    workers: int
    epochs: int


def asha(budget: int, **common: Any) -> Peer:
    epochs = budget // 3
    scheduler = AsynchronousSuccessiveHalving(
        **common, max_t=epochs, grace_period=max(1, round(epochs / 27)), reduction_factor=3
    )
    return Peer(scheduler, 1, epochs)


def pbt(budget: int, population: int = POPULATION, **common: Any) -> Peer:
    epochs = budget // population
    scheduler = PopulationBasedTraining(
        **common,
        max_t=epochs,
        population_size=population,
        perturbation_interval=max(1, epochs // 10),
    )
    return Peer(scheduler, population, epochs)


PEERS: dict[str, Callable[..., Peer]] = {"ASHA": asha, "PBT": pbt}


def search(
    peer: Callable[..., Peer], gym: Gym, space: Ranges, first: ParameterValues, budget: int
) -> None:
    """Leave the best network in the gym."""
    scheduler, workers, epochs = peer(
        budget,
        config_space={name: _domain(name, parameter) for name, parameter in space.items()},
        metric="score",
        time_attr="epoch",
        do_minimize=False,
        random_seed=gym.seed,
        searcher_kwargs={"points_to_evaluate": [first]},
    )
    networks: list[Any] = []

    def start_trial() -> Trial:
        suggestion, number = scheduler.suggest(), len(networks)
        source = suggestion.checkpoint_trial_id
        clone_of = None if source is None else networks[source]
        networks.append(gym.start(number, suggestion.config, epochs, clone_of))
        scheduler.on_trial_add(trial := Trial(number, suggestion.config, datetime.now(UTC)))
        return trial

    running = [start_trial() for _ in range(workers)]
    while gym.epochs < budget:
        trial = running.pop(0)
        network = networks[trial.trial_id]
        result = {"score": network.train_an_epoch(), "epoch": network.epoch}
        has_ended = scheduler.on_trial_result(trial, result) == SchedulerDecision.STOP
        running.append(start_trial() if has_ended else trial)


def _domain(name: str, parameter: Parameter) -> object:
    if parameter.value is not None:
        return parameter.value
    if parameter.choices:
        return config_space.choice(parameter.choices)
    low, high = parameter.numbers()
    if is_integer(name, parameter):
        whole = config_space.lograndint if parameter.scale == "Log" else config_space.randint
        return whole(int(low), int(high))
    scales = {"Log": config_space.loguniform, "ReverseLog": config_space.reverseloguniform}
    return scales.get(parameter.scale or "", config_space.uniform)(low, high)
