"""Keeps a point from being run twice, as samplers repeat themselves in a small space."""

import itertools
import math
import random
from collections.abc import Container, Iterator, Sequence

from boss_core.api.parameters import ParameterValues, Value
from boss_operator.ledger.indexes import grouped
from boss_operator.ledger.records import Trial
from boss_operator.samplers.space import Axis, Space, applicable, axes_of

_CANDIDATES = 64
_FIRST_REACH = 128


def may_run_out(space: Space) -> bool:
    """Whether the space may be used up. One where nothing varies repeats its point on purpose."""
    axes = axes_of(space).values()
    return any(axis.scale.value_count > 1 for axis in axes) and not any(
        axis.scale.value_count == math.inf
        and not (axis.parameter.when or axis.parameter.shapes_network)
        for axis in axes
    )


def has_room(space: Space, fixed: ParameterValues, tried: Sequence[Trial]) -> bool:
    """Whether an untried point with the `fixed` values is left."""
    anywhere = {name: axis.from_unit(0) for name, axis in axes_of(space).items()}
    searches = (_untried(space, anywhere, fixed, tried, reach) for reach in _reaches(tried))
    return next(itertools.chain.from_iterable(searches), None) is not None


def nearest_untried(
    space: Space, drawn: ParameterValues, fixed: ParameterValues, tried: Sequence[Trial]
) -> ParameterValues:
    """Return the untried point nearest to `drawn`, or `drawn` if all have been tried."""
    axes, wanted = axes_of(space), applicable(space, drawn | fixed)
    if frozenset(wanted.items()) not in _points(tried):
        return wanted

    def distance(point: ParameterValues) -> float:
        return sum(abs(axes[n].to_unit(v) - axes[n].to_unit(drawn[n])) for n, v in point.items())

    for reach in _reaches(tried):
        if found := [*itertools.islice(_untried(space, drawn, fixed, tried, reach), _CANDIDATES)]:
            return min(found, key=distance)
    return wanted


def _points(trials: Sequence[Trial]) -> Container[frozenset[tuple[str, Value]]]:
    return grouped(trials, lambda work: frozenset(work.assignment.parameters.items()))


def _reaches(tried: Sequence[Trial]) -> list[int]:
    """Return how many values of each parameter to look at: a few, and then enough for certain."""
    return sorted({min(len(tried) + 1, _FIRST_REACH), len(tried) + 1})


def _untried(
    space: Space,
    around: ParameterValues,
    fixed: ParameterValues,
    tried: Sequence[Trial],
    reach: int,
) -> Iterator[ParameterValues]:
    """Yield untried points. The first takes at most len(tried) + 1 steps, as none repeats."""
    options = {
        name: [fixed[name]] if name in fixed else _values_near(axis, around[name], reach)
        for name, axis in axes_of(space).items()
    }

    def combinations(names: list[str]) -> Iterator[ParameterValues]:
        for values in itertools.product(*(options[name] for name in names)):
            yield dict(zip(names, values, strict=True))

    seen = _points(tried)
    for deciders in combinations([name for name in space if not space[name].when]):
        dependent = [
            name for name in space if space[name].when and space[name].applies_to(deciders)
        ]
        for rest in combinations(dependent):
            if frozenset((point := deciders | rest).items()) not in seen:
                yield applicable(space, point)


def _values_near(axis: Axis, value: Value, count: int) -> list[Value]:
    if axis.scale.value_count == math.inf:
        return [value, axis.from_unit(random.Random(f"{count} {value}").random())]
    return [*map(axis.from_sampled, axis.scale.nearest(axis.to_sampled(value), count))]
