"""Optuna's ASHA, with random draws or with TPE, until a budget is spent."""

import optuna

from benchmarks.peers.workload import Gym
from boss_operator.samplers.space import Space, axes_of


def search(gym: Gym, space: Space, budget: int, epochs: int, grace: int, *, tpe: bool) -> None:
    """Leave the best model in the gym. A trial is judged after `grace` epochs, 3 times that…"""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler if tpe else optuna.samplers.RandomSampler
    study = optuna.create_study(
        direction="maximize",
        sampler=sampler(seed=gym.seed),
        pruner=optuna.pruners.SuccessiveHalvingPruner(grace, reduction_factor=3),
    )
    distributions = {name: axis.sampled for name, axis in axes_of(space).items()}
    while gym.epochs < budget:
        trial, length = study.ask(distributions), min(epochs, budget - gym.epochs)
        model = gym.start(trial.number, trial.params, length)
        for epoch in range(1, length + 1):
            trial.report(score := model.train_an_epoch(), epoch)
            if epoch < length and trial.should_prune():
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                break
        else:
            study.tell(trial, score)
