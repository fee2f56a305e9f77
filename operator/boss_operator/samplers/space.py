"""A search space as samplers see it: one distribution for each parameter."""

import random
from collections.abc import Mapping
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from boss_core.api.known_parameters import is_integer
from boss_core.api.parameters import Parameter, ParameterValues, Value
from boss_operator.samplers.unit_scale import UnitScale

Space = Mapping[str, Parameter]

_NEAR = 0.1  # a standard deviation, as a share of the range


class Axis:
    """One parameter as an Optuna distribution.

    Optuna has no reverse log scale, so it samples 1 - x there. With a step, it samples the number
    of steps.
    """

    def __init__(self, name: str, parameter: Parameter) -> None:
        self.parameter = parameter
        self._is_integer = is_integer(name, parameter)
        self.sampled = self.shown = self._distribution()
        if parameter.scale == "ReverseLog":
            low, high = parameter.numbers()
            self.sampled = FloatDistribution(1 - high, 1 - low, log=True)
        elif parameter.step:
            self.sampled = IntDistribution(0, int(parameter.steps_to(parameter.numbers()[1])))
        self.scale = UnitScale(self.sampled)

    def typed(self, value: Value) -> Value:
        if isinstance(value, bool | str):
            return value
        return int(value) if self._is_integer else float(value)

    def to_sampled(self, value: Any) -> Any:
        if self.parameter.step:
            return round(self.parameter.steps_to(value))
        return 1 - value if self.parameter.scale == "ReverseLog" else value

    def from_sampled(self, value: Any) -> Value:
        if self.parameter.step:
            return self.typed(self.parameter.after_steps(value))
        if self.parameter.scale == "ReverseLog":
            low, high = self.parameter.numbers()
            return float(min(max(1 - value, low), high))  # 1 - (1 - x) can round to just outside
        return self.typed(value)

    def to_unit(self, value: Value) -> float:
        return self.scale.to_unit(self.to_sampled(value))

    def from_unit(self, unit: float) -> Value:
        return self.from_sampled(self.scale.from_unit(unit))

    def _distribution(self) -> BaseDistribution:
        parameter = self.parameter
        if parameter.min is None or parameter.max is None:
            listed = parameter.categories or parameter.numbers()
            return CategoricalDistribution([self.typed(value) for value in listed])
        log = parameter.scale == "Log"
        if self._is_integer:
            return IntDistribution(int(parameter.min), int(parameter.max), log=log)
        return FloatDistribution(parameter.min, parameter.max, log=log)


def axes_of(space: Space) -> dict[str, Axis]:
    return {name: Axis(name, parameter) for name, parameter in space.items()}


def applicable(space: Space, values: ParameterValues) -> ParameterValues:
    """Return the values without the parameters whose `when` does not hold."""
    return {name: values[name] for name in space if space[name].applies_to(values)}


def middle(space: Space) -> ParameterValues:
    """Return the middle of each range on its sampling scale, and the first of any choices."""
    return {
        name: p.categories[0] if p.categories else Axis(name, p).from_unit(0.5)
        for name, p in space.items()
    }


def near(space: Space, values: ParameterValues, seed: int) -> ParameterValues:
    """Return the values with a little noise on their sampling scale."""

    def moved(name: str, axis: Axis) -> Value:
        deviation = max(_NEAR, 0.5 / axis.scale.value_count)  # or few values would never change
        step = random.Random(f"{seed} {name}").gauss(0, deviation)
        return axis.from_unit(axis.to_unit(values[name]) + step)

    return {name: moved(name, Axis(name, space[name])) for name in values}
