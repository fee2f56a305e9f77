"""The training function of the peers: that of a trial, taken one epoch at a time."""

from functools import partial
from pathlib import Path
from typing import Any

from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.parameters import ParameterValues
from boss_core.contract import ASSIGNMENT_FILE, DATA_FILE, Artifact
from boss_core.programs.recipe.assignments import Regularizers
from boss_core.store import FolderStore
from boss_trainer.data.prepare.labeled import prepare
from boss_trainer.jobs.components import Components
from boss_trainer.models import weights
from boss_trainer.runtime import devices, mixed_precision
from boss_trainer.runtime.memory import keep_freed_memory
from boss_trainer.runtime.ranks import Ranks
from boss_trainer.training.learner import Learner
from boss_trainer.training.loop import DivergedError, Loop
from boss_trainer.training.optimization import Optimizer
from boss_trainer.training.state import State
from boss_trial.workspace import Workspace


def _nothing() -> None:
    pass


class Gym:
    """A study's data, and the best epoch that any network has had on it."""

    def __init__(self, spec: BossStudySpec, folder: Path) -> None:
        assert spec.dataset
        keep_freed_memory()
        self.spec, self.seed, self.store = spec, spec.seed, FolderStore(folder)
        self.data = Artifact(
            key=DATA_FILE, digest=prepare(spec.dataset, self.store.write, _nothing)
        )
        self.epochs = 0
        self.best_score = 0.0
        self._best: tuple[Network, weights.Weights] | None = None

    def start(self, trial: int, values: ParameterValues, epochs: int, source: Any) -> "Network":
        return Network(self, trial, values, epochs, source)

    def note(self, network: "Network", score: float) -> None:
        self.epochs += 1
        if score > self.best_score:
            self.best_score, self._best = score, (network, weights.copy_of(network.model))

    def test_score(self) -> float:
        assert self._best
        network, best = self._best
        network.model.load_state_dict(best)
        test = network.components.feeds.test()
        assert test
        return network.components.score(network.model, test)


class Network:
    """A network whose schedule lasts `epochs`. With a `source`, it continues from that one."""

    def __init__(
        self,
        gym: Gym,
        trial: int,
        parameters: ParameterValues,
        epochs: int,
        source: "Network | None" = None,
    ) -> None:
        spec = gym.spec.replace(training=gym.spec.training.lasting(epochs))
        assignment = spec.program.assign_trial(trial, 1000 * spec.seed + trial, parameters)
        assignment = assignment.replace(regularizers=Regularizers.among(parameters), data=gym.data)
        gym.store.write(f"trial/{ASSIGNMENT_FILE}", assignment.to_bytes())
        device = devices.choose_device()
        self.components = components = Components(
            Workspace(gym.store, "trial"), assignment, device, _nothing
        )
        self.model, _ = components.student()
        bf16 = mixed_precision.uses_bf16(assignment.training.precision, device)
        self._learner = Learner(self.model, components.task, bf16=bf16)
        self._optimizer = Optimizer(self._learner, assignment.training, parameters, fused=True)
        self.epoch: int = source.epoch if source else 0
        if source:
            state = State.of(source._learner, source._optimizer, [], {})
            state.restore(self._learner, self._optimizer)
        train, validate = (
            components.feeds.train(),
            partial(components.score, self.model, components.feeds.validation()),
        )
        loop = Loop(assignment, self._learner, self._optimizer, Ranks.join(device), _nothing)
        self._epochs = loop.epochs(lambda _: train, validate, first=self.epoch)
        self._gym = gym

    def train_an_epoch(self) -> float:
        """Returns the score. A network that has diverged scores 0 from then on, at no cost."""
        self.epoch += 1
        try:
            score = next(self._epochs).score
        except (DivergedError, StopIteration):
            return 0
        self._gym.note(self, score)
        return score
