"""SMAC's random forest, refitted to the whole history for each proposal."""

import logging
import tempfile
from pathlib import Path

import joblib
import numpy as np
from ConfigSpace import Configuration, ConfigurationSpace
from smac import HyperparameterOptimizationFacade as Facade
from smac import Scenario
from smac.runhistory import TrialInfo, TrialValue

from boss_operator.samplers.cube_sampler import CubeSampler
from boss_operator.samplers.gp import Array

# It warns that there is no initial design, which the Latin hypercube has been.
logging.getLogger("smac").setLevel(logging.ERROR)


class SmacSampler(CubeSampler):
    def propose(
        self, points: Array, losses: Array, pending: Array, rng: np.random.Generator
    ) -> Array:
        """Return SMAC's next point. It ignores `pending`: seeds keep parallel proposals apart."""
        names = [f"x{axis:02}" for axis in range(points.shape[1])]
        space = ConfigurationSpace(dict.fromkeys(names, (0.0, 1.0)))
        # Else the forest starts a process for each core of the node, to fit ten small trees.
        with joblib.parallel_config("sequential"), tempfile.TemporaryDirectory() as folder:
            scenario = Scenario(
                space,
                output_directory=Path(folder),
                deterministic=True,
                n_trials=len(points) + 1,
                seed=int(rng.integers(2**31)),
            )
            no_design = Facade.get_initial_design(scenario, n_configs=0)
            smac = Facade(scenario, initial_design=no_design, logging_level=False)
            for point, loss in zip(points.clip(0, 1).tolist(), losses.tolist(), strict=True):
                configuration = Configuration(space, dict(zip(names, point, strict=True)))
                smac.runhistory.add_trial(TrialInfo(configuration, seed=0), TrialValue(loss))
            proposed = next(iter(smac.intensifier.config_selector))
        return np.array([proposed[name] for name in names])
