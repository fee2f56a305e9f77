"""Small training scripts with ranges that nobody has tuned, as wide as in Optuna's examples."""

import importlib
from pathlib import Path
from typing import Any, NamedTuple, Protocol

Values = dict[str, Any]


class Learner(Protocol):
    """A model in training. It may start from the `weights` of another."""

    def train_an_epoch(self, epoch: int, epochs: int) -> None:
        """Train for one epoch, counted from 0, of a schedule that lasts `epochs`."""

    def score(self, split: str) -> float:
        """Return the score in points on "validation" or "test". Higher is better."""

    def weights(self) -> Any: ...


class Workload(NamedTuple):
    learner: str
    """Its module and class."""
    data: str
    parameters: dict[str, Values]
    budget: int
    warm_starts: bool = True
    longest: int | None = None
    """The most epochs that one run may have."""

    def start(self, folder: Path, values: Values, seed: int, weights: Any = None) -> Learner:
        module, name = self.learner.split(":")  # a script imports only the library that it uses
        learner = getattr(importlib.import_module(f"{__name__}.{module}"), name)
        started: Learner = learner(folder / self.data, values, seed, weights)
        return started


def _range(low: float, high: float, **more: object) -> Values:
    return (
        {"min": low, "max": high} | ({"type": "Integer"} if isinstance(high, int) else {}) | more
    )


def _log(low: float, high: float, **more: object) -> Values:
    return _range(low, high, scale="Log", **more)


_NETWORK = {
    "decay": _log(1e-6, 0.1),
    "dropout": _range(0.0, 0.7),
    "batch": _log(32, 512),
    "width": _log(8, 192, shapesNetwork=True),
}
_SGD = {"lr": _log(1e-4, 1.0), "momentum": _range(0.0, 0.99)} | _NETWORK
_ADAM = {"lr": _log(1e-5, 0.1), "layers": _range(1, 2, shapesNetwork=True)} | _NETWORK
_TREES = {
    "learning_rate": _log(1e-3, 1.0),
    "num_leaves": _log(2, 128),
    "min_child_samples": _log(2, 200),
    "feature_fraction": _range(0.1, 1.0),
    "bagging_fraction": _range(0.3, 1.0),
    "lambda_l2": _log(1e-8, 100.0),
}
_LINEAR = {
    "eta0": _log(1e-5, 10.0),
    "alpha_l2": _log(1e-8, 0.1),
    "gamma": _log(1e-3, 10.0),
    "components": _log(16, 256),
    "power_t": _range(0.0, 0.6),
    "loss": {"choices": ["hinge", "log_loss", "modified_huber"]},
}
_PERCEPTRON = {
    "learning_rate_init": _log(1e-5, 0.3),
    "penalty": _log(1e-6, 10.0),
    "batch_size": _log(64, 512),
    "beta_1": _range(0.0, 0.99),
    "units": _log(8, 192, shapesNetwork=True),
    "activation": {"choices": ["logistic", "relu", "tanh"], "shapesNetwork": True},
}
_LCBENCH = {
    "batch": _log(16, 512),
    "lr": _log(1e-4, 0.1),
    "momentum": _range(0.1, 0.99),
    "decay": _range(1e-5, 0.1),
    "layers": _range(1, 5),
    "units": _log(64, 1024),
    "dropout": _range(0.0, 1.0),
}

# The plan was tuned on these, and on LCBench's odd tasks.
TUNING = {
    "Fashion network": Workload("network:CosineSgd", "fashion.npz", _SGD, 360),
    "Prose characters": Workload("network:ConstantAdam", "prose.npz", _ADAM, 360),
    "Shirts LightGBM": Workload("trees:Trees", "shirts.npz", _TREES, 900),
    "Shirts scikit-learn": Workload("scikit:Kernel", "shirts.npz", _LINEAR, 360, False),
}
HELD_OUT = {
    "CIFAR-10 network": Workload("network:CosineAdam", "cifar10.npz", _ADAM, 360),
    "Code characters": Workload("network:CosineSgd", "code.npz", _SGD, 360),
    "Animals LightGBM": Workload("trees:Trees", "animals.npz", _TREES, 900, False),
    "Noisy Fashion scikit-learn": Workload("scikit:Perceptron", "noisy.npz", _PERCEPTRON, 360),
}
LCBENCH = {
    f"LCBench {task}": Workload("lcbench:Curves", f"lcbench/{task}", _LCBENCH, 450, False, 50)
    for task in range(1, 36)
    if task != 33  # the surrogate's code for an unknown task
}
WORKLOADS = TUNING | HELD_OUT | LCBENCH

_KNOWN = {"rate": _log(1e-4, 1.0), "size": _log(16, 256), "noise": _range(0.1, 0.9)}
_CHOICE = {
    "optimizer": {"choices": ["adam", "sgd"]},
    "momentum": _range(0.2, 0.9, when={"optimizer": ["sgd"]}),
}
_IDLE = {"other": _range(-1.0, 1.0), "layers": _range(3, 8, shapesNetwork=True)}
KNOWN_ANSWERS = {
    name: Workload(f"known:{name}", "", _KNOWN | more, 360)
    for name, more in {
        "Bonus": {},
        "Ceiling": _IDLE,
        "Cliff": _IDLE | {"decay": _log(1e-7, 0.1)},
        "Mixed": _CHOICE,
        "Narrow": _IDLE,
        "Idle": _IDLE,
    }.items()
}
