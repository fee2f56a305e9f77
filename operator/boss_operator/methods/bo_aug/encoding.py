"""BO-Aug's encoding: a sub-policy is five numbers, the first of which picks both operations."""

from optuna.distributions import BaseDistribution, FloatDistribution

from boss_core.api.augsearch import AugSearchSpec
from boss_core.api.parameters import ParameterValues
from boss_core.api.policy import Step, SubPolicies

_MAX_MAGNITUDE = 9
_DECIMALS = 2  # rounded before training, so that the status shows the exact policy


def distributions(spec: AugSearchSpec) -> dict[str, BaseDistribution]:
    pairs = len(spec.operations) ** 2
    highs = {"ops": pairs, "p1": 1, "m1": _MAX_MAGNITUDE, "p2": 1, "m2": _MAX_MAGNITUDE}
    return {
        f"sub{index}.{name}": FloatDistribution(0, high)
        for index in range(spec.sub_policies)
        for name, high in highs.items()
    }


def decode(spec: AugSearchSpec, point: ParameterValues) -> SubPolicies:
    count, numbers = len(spec.operations), {name: float(value) for name, value in point.items()}

    def sub_policy(prefix: str) -> list[Step]:
        pair = min(int(numbers[f"{prefix}.ops"]), count**2 - 1)
        return [
            Step(
                op=spec.operations[operation],
                probability=round(numbers[f"{prefix}.p{position}"], _DECIMALS),
                magnitude=round(numbers[f"{prefix}.m{position}"], _DECIMALS),
            )
            for position, operation in enumerate(divmod(pair, count), 1)
        ]

    return [sub_policy(f"sub{index}") for index in range(spec.sub_policies)]
