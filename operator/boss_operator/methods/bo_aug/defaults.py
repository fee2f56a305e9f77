"""The defaults of an AugSearch that depend on other fields."""

from boss_core.api.augsearch import AugSearchSpec
from boss_core.api.parameters import Parameter
from boss_core.api.policy import OPERATIONS

_PARAMETERS = {"learningRate": 0.1, "momentum": 0.9, "weightDecay": 5e-4, "batchSize": 128}
_ADAM_PARAMETERS = {"learningRate": 1e-3}
_INITIAL = 10


def with_defaults(spec: AugSearchSpec) -> AugSearchSpec:
    values = _PARAMETERS | ({} if spec.training.optimizer.name == "sgd" else _ADAM_PARAMETERS)
    defaults = {name: Parameter(value=value) for name, value in values.items() if spec.reads(name)}
    initial = spec.trials.initial or min(_INITIAL, spec.trials.per_run)
    return spec.replace(
        parameters=defaults | spec.parameters,
        operations=spec.operations or list(OPERATIONS),
        trials=spec.trials.replace(initial=None if spec.sampler.name == "random" else initial),
    )


def with_defaults_of(spec: AugSearchSpec, first: AugSearchSpec) -> AugSearchSpec:
    return with_defaults(spec).replace(parameters=first.parameters, operations=first.operations)
