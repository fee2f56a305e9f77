"""One parameter of a search space, and its conditions on the others."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema

from boss_core.documents import NO_NUL, Document, Rule
from boss_core.predicates import exactly_one, given, require

Value = bool | int | float | str
ParameterValues = dict[str, Value]
_ANY_MAP = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
Point = Annotated[ParameterValues, WithJsonSchema(_ANY_MAP)]
Choice = Annotated[str, Field(max_length=256, pattern=NO_NUL)]
Condition = Annotated[
    dict[str, Annotated[list[bool | int | str], Field(min_length=1, max_length=64)]],
    Field(min_length=1, max_length=8),
    # A CRD has no type for such a list, and CEL cannot see a field that holds an untyped one.
    WithJsonSchema(_ANY_MAP | {"minProperties": 1, "maxProperties": 8}),
]

_MAX_STEPS = 1e9
_NO_INTEGER = "!has(self.type) || self.type != 'Integer'"


def of_every_number(entry: str, condition: str) -> str:
    """Return CEL for whether the condition, on x, holds for all the numbers of a Parameter."""
    numbers = {field: f"[{entry}.{field}]" for field in ("min", "max", "value")}
    numbers["values"] = f"{entry}.values"
    return " && ".join(
        f"(!has({entry}.{field}) || {listed}.all(x, {condition}))"
        for field, listed in numbers.items()
    )


class Parameter(Document):
    """A range (`min` and `max`), a list of `values` or `choices`, a `switch`, or one `value`."""

    min: float | None = None
    """The lower bound of a range, inclusive."""
    max: float | None = None
    """The upper bound of a range, inclusive."""
    scale: Literal["Linear", "Log", "ReverseLog"] | None = None
    """The scale on which a range is sampled. Defaults to Linear. ReverseLog is log-uniform in 1 -
    x, which suits momentum."""
    values: Annotated[list[float], Field(min_length=1, max_length=64)] | None = None
    """The numbers to choose from. If all are whole numbers, trials get integers, unless type is
    Float."""
    choices: Annotated[list[Choice], Field(min_length=1, max_length=64)] | None = None
    """The strings to choose from."""
    switch: Annotated[Choice, Field(min_length=1)] | None = None
    """A script's flag that is either passed or left out, such as --amp. The parameter's value is
    true or false."""
    value: float | None = None
    """A fixed value, which every trial gets."""
    type: Literal["Integer", "Float"] | None = None
    """The numeric type. Integer restricts a parameter of your own to whole numbers. With Float,
    trials get a whole number as 1.0 instead of 1."""
    step: Annotated[float, Field(gt=0)] | None = None
    """The step of a Linear range. Only min, min + step and so on are sampled. If min and step are
    whole numbers, trials get integers."""
    when: Condition | None = None
    """Makes the parameter conditional. A trial has it only if each parameter named here has one of
    the listed values, as in {optimizer: [sgd]} or, for a switch, {amp: [true]}."""
    shapes_network: bool | None = None
    """Set this to true if the parameter changes the network's architecture. A trial that starts
    from a student then keeps the student's value, so that the weights fit."""

    rules = (
        require(
            "value",
            "give exactly one of a range (min and max), values, choices, switch or value",
            exactly_one(
                given("min", "max"), *map(given, ("values", "choices", "switch", "value"))
            ),
        ),
        Rule(
            "max",
            "a range needs both min and max, with min below max",
            "has(self.min) == has(self.max) && (!has(self.min) || self.min < self.max)",
            lambda p: (p.min is None) == (p.max is None) and (p.min is None or p.min < p.max),
        ),
        require("scale", "only a range has a scale", given("min") | ~given("scale")),
        Rule(
            "min",
            "a Log range must lie above 0",
            "!has(self.scale) || self.scale != 'Log' || !has(self.min) || self.min > 0.0",
            lambda p: p.scale != "Log" or p.min > 0,
        ),
        Rule(
            "max",
            "a ReverseLog range must lie below 1",
            "!has(self.scale) || self.scale != 'ReverseLog' || !has(self.max) || self.max < 1.0",
            lambda p: p.scale != "ReverseLog" or p.max < 1,
        ),
        Rule(
            "type",
            "an Integer takes whole numbers of up to 15 digits, on a Linear or Log scale",
            f"{_NO_INTEGER} || (!has(self.scale) || self.scale != 'ReverseLog') && "
            + of_every_number("self", "x > -1e15 && x < 1e15 && x == double(int(x))"),
            lambda p: (
                p.type != "Integer"
                or (
                    p.scale != "ReverseLog"
                    and all(abs(x) < 1e15 and x % 1 == 0 for x in p.numbers())
                )
            ),
        ),
        Rule(
            "step",
            "an Integer takes a whole step",
            f"{_NO_INTEGER} || !has(self.step) || self.step < 1e15"
            " && self.step == double(int(self.step))",
            lambda p: p.type != "Integer" or p.step is None or p.step % 1 == 0,
        ),
        require(
            "type",
            "only numbers have a type: choices are strings, and a switch is true or false",
            ~(given("type") & given("choices", "switch")),
        ),
        Rule(
            "step",
            "only a Linear range has a step, which must fit into it 1 to 1e9 times",
            "!has(self.step) || has(self.min) && has(self.max)"
            " && (!has(self.scale) || self.scale == 'Linear')"
            " && [(self.max - self.min) / self.step].all(n, n > 0.999999 && n <= 1e9)",
            lambda p: (
                p.step is None
                or (
                    p.min is not None
                    and p.scale in (None, "Linear")
                    and 0.999999 < (p.max - p.min) / p.step <= _MAX_STEPS
                )
            ),
        ),
    )

    def numbers(self) -> list[float]:
        given = [self.min, self.max, self.value, *(self.values or [])]
        return [number for number in given if number is not None]

    @property
    def categories(self) -> list[Value]:
        """The values of a parameter that is not numeric."""
        return [False, True] if self.switch else [*(self.choices or [])]

    @property
    def is_whole(self) -> bool:
        """Whether trials get integers. A range with no step is continuous, whatever its ends."""
        numbers = self.numbers() if self.min is None else [self.min, self.step or 0.5]
        if self.type:
            return self.type == "Integer"
        return bool(numbers) and all(abs(x) < 1e15 and x % 1 == 0 for x in numbers)

    def steps_to(self, value: float) -> Decimal:
        """Return how many steps lead to the value, in decimal: three steps of 0.1 are 0.3."""
        return (Decimal(repr(value)) - Decimal(repr(self.min))) / Decimal(repr(self.step))

    def after_steps(self, count: int) -> float:
        return float(Decimal(repr(self.min)) + count * Decimal(repr(self.step)))

    def has(self, value: Value) -> bool:
        if isinstance(value, bool | str) or self.categories:
            return isinstance(value, bool | str) and value in self.categories  # as 1 == True
        if self.min is None or self.max is None:
            return value in self.numbers()
        return self.min <= value <= self.max and (not self.step or self.steps_to(value) % 1 == 0)

    def applies_to(self, values: Mapping[str, Value]) -> bool:
        return all(values.get(name) in wanted for name, wanted in (self.when or {}).items())


def broken_conditions(space: Mapping[str, Parameter]) -> Iterator[str]:
    for name, parameter in space.items():
        for other, wanted in (parameter.when or {}).items():
            decider = space.get(other)
            if decider is None or not (decider.categories or decider.values) or decider.when:
                yield f"{name} names {other}, which needs choices, values or switch, and no `when`"
            elif unknown := [value for value in wanted if not decider.has(value)]:
                yield f"{name} requires {unknown[0]!r}, which {other} does not offer"
            elif parameter.shapes_network and not decider.shapes_network:
                yield f"{name} shapes the network, so {other} needs shapesNetwork too"
