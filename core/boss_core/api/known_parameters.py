"""The parameters with reserved names: their bounds, and their ranges in the BOSS paper."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from boss_core.api.parameters import Parameter, Point, Value, of_every_number
from boss_core.documents import Rule

OF_THE_OPTIMIZER = {"learningRate", "momentum", "weightDecay", "optimizer"}
LEARNING_RATE = r"(?i)(base_|max_|init_|initial_)?(lr|learning_?rate)(_init)?|eta0?"
"""The names that scripts give their learning rate."""

Ranges = dict[str, Parameter]


@dataclass(frozen=True)
class KnownParameter:
    default: Parameter
    requirement: str
    cel: str  # of one number, x
    allows: Callable[[float], bool]
    integer: bool = False


_SHARE = KnownParameter(
    Parameter(min=0, max=1), "from 0 to 1", "x >= 0.0 && x <= 1.0", lambda x: 0 <= x <= 1
)

KNOWN_PARAMETERS = {
    "learningRate": KnownParameter(
        Parameter(min=1e-3, max=1, scale="Log"), "above 0", "x > 0.0", lambda x: x > 0
    ),
    "momentum": KnownParameter(
        Parameter(min=0, max=0.999, scale="ReverseLog"),
        "at least 0 and below 1",
        "x >= 0.0 && x < 1.0",
        lambda x: 0 <= x < 1,
    ),
    "weightDecay": KnownParameter(
        Parameter(min=1e-5, max=1e-2, scale="Log"), "at least 0", "x >= 0.0", lambda x: x >= 0
    ),
    "batchSize": KnownParameter(
        Parameter(min=64, max=256),
        "a whole number from 2 to 65536",
        "x >= 2.0 && x <= 65536.0 && x == double(int(x))",
        lambda x: 2 <= x <= 65536 and x == int(x),
        integer=True,
    ),
    "alpha": _SHARE,
}

# Each is off unless the search space has it.
REGULARIZERS = ["shift", "resizedCrop", "colorJitter", "cutout", "labelSmoothing", "mixup"]
OF_THE_BACKBONE = ["layerDecay", "freezeBackbone", "freezeBatchNorm"]
OPTIONAL_PARAMETERS = [*REGULARIZERS, *OF_THE_BACKBONE]


def default_alpha(has_budget: bool) -> Parameter:
    return Parameter(value=0.3) if has_budget else _SHARE.default


def is_integer(name: str, parameter: Parameter) -> bool:
    """Whether trials get integers. A range of batch sizes does, unless it has fractions."""
    known, numbers = KNOWN_PARAMETERS.get(name), [*parameter.numbers(), parameter.step or 0]
    is_a_count = bool(known and known.integer and parameter.numbers() and not parameter.type)
    return parameter.is_whole or (is_a_count and all(x % 1 == 0 for x in numbers))


def can_be(name: str, parameter: Parameter, value: Value) -> bool:
    """Whether a trial could have that value."""
    return parameter.has(value) and not (is_integer(name, parameter) and float(value) % 1)


def reaching(ranges: Ranges, points: Sequence[Point]) -> Ranges:
    """Return the ranges, widened to hold the points."""

    def widened(name: str, parameter: Parameter) -> Parameter:
        given = [x for point in points if isinstance(x := point.get(name), int | float)]
        allows = KNOWN_PARAMETERS.get(name, _SHARE).allows
        possible = [x for x in given if allows(x) and (x or parameter.scale != "Log")]
        ends = [*parameter.numbers(), *possible]
        if min(ends) == max(ends):
            return parameter
        return Parameter(min=min(ends), max=max(ends), scale=parameter.scale)

    return {name: widened(name, parameter) for name, parameter in ranges.items()}


def bounds_rule(name: str) -> Rule:
    known = KNOWN_PARAMETERS.get(name, _SHARE)
    entry = f"self.parameters['{name}']"  # with a dot, CEL cannot bound the rule's cost
    no_float = f" && (!has({entry}.type) || {entry}.type != 'Float')" if known.integer else ""
    return Rule(
        f"parameters.{name}",
        f"must be {known.requirement}",
        f"!('{name}' in self.parameters)"
        f" || (!has({entry}.choices) && !has({entry}.switch){no_float}"
        f" && {of_every_number(entry, known.cel)})",
        lambda spec: (
            (given := spec.parameters.get(name)) is None
            or (
                not given.categories
                and not (known.integer and given.type == "Float")
                and all(map(known.allows, given.numbers()))
            )
        ),
    )
