"""The base of every manifest and stored record: immutable, camelCase, finite numbers only."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails, PydanticCustomError

Digest = Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$", max_length=71)]
NO_NUL = r"^[^\x00]*$"

_ADMISSION = object()


def digest_of(data: bytes) -> str:
    return digest_of_stream([data])


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def digest_of_stream(chunks: Iterable[bytes]) -> str:
    sha256 = hashlib.sha256()
    for chunk in chunks:
        sha256.update(chunk)
    return f"sha256:{sha256.hexdigest()}"


@dataclass(frozen=True)
class Rule:
    """A constraint across fields, written once for the API server and once for Python."""

    field: str
    message: str
    cel: str | None
    """None where CEL cannot say it. The operator then blocks a study that breaks it."""
    holds: Callable[[Any], bool]
    detail: Callable[[Any], str] | None = None
    """Says what exactly is wrong, which only Python can add to the message."""

    @classmethod
    def naming(
        cls, field: str, message: str, cel: str | None, faults: Callable[[Any], Iterable[str]]
    ) -> Self:
        """Return a rule that holds if there are no `faults`, and otherwise names the first."""

        def first(owner: Any) -> str:
            return next(iter(faults(owner)), "")

        return cls(field, message, cel, lambda owner: not first(owner), first)

    def unless(self, cel: str, is_exempt: Callable[[Any], object]) -> Self:
        """Return the rule with an exemption, given in CEL and in Python."""
        return replace(
            self,
            cel=self.cel and f"{cel} || ({self.cel})",
            holds=lambda owner: bool(is_exempt(owner) or self.holds(owner)),
        )

    def for_crd(self) -> dict[str, Any]:
        return {"rule": self.cel, "message": self.message, "fieldPath": f".{self.field}"}


def _publish_rules(schema: dict[str, Any], document: type["Document"]) -> None:
    if rules := [rule.for_crd() for rule in document.rules if rule.cel]:
        schema["x-kubernetes-validations"] = rules


class Document(BaseModel):
    # Unknown fields pass, except in manifests and assignments, where ignoring one would change
    # the result. Those are read with extra="forbid".
    model_config = ConfigDict(
        alias_generator=to_camel,
        allow_inf_nan=False,
        frozen=True,
        json_schema_extra=_publish_rules,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        validate_by_name=True,
    )

    rules: ClassVar[tuple[Rule, ...]] = ()

    @classmethod
    def admit(cls, manifest: object) -> Self:
        """Read what a user wrote, as strictly as the API server does.

        Only this checks the rules. What was stored is read without them, so a rule that is added
        or tightened later cannot make it unreadable. The bounds of a field do apply to both: they
        may be widened, but a narrower one has to be a rule.
        """
        return cls.model_validate(
            manifest, strict=True, extra="forbid", by_name=False, context=_ADMISSION
        )

    @model_validator(mode="after")
    def _check_rules(self, info: ValidationInfo) -> Self:
        for rule in self.rules if info.context is _ADMISSION else ():
            if not rule.holds(self):
                message = f"{rule.message}: {rule.detail(self)}" if rule.detail else rule.message
                context = {"rule_field": rule.field, "text": message}
                raise PydanticCustomError("rule", "{text}", context)
        return self

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def unless_given(self, **defaults: Any) -> Self:
        """Return a copy with these values for the fields that were left out when it was read."""
        return self.replace(
            **{k: v for k, v in defaults.items() if k not in self.model_fields_set}
        )

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def to_bytes(self) -> bytes:
        return self.model_dump_json(exclude_none=True).encode()


_MAP = "must be a map, as in {{key: value}}"
# By pydantic's type of error. The names in braces are those of the error's context.
_WORDING = {
    "missing": "is required",
    "extra_forbidden": "unknown field",
    "model_type": _MAP,
    "dict_type": _MAP,
    "list_type": "must be a list, as in [a, b]",
    "string_type": "must be a string: put quotes around it",
    "bool_type": "must be true or false",
    "int_type": "must be a whole number",
    "float_type": "must be a number",
    "finite_number": "must be a finite number",
    "literal_error": "must be {expected}",
    "string_pattern_mismatch": "must match the regular expression {pattern}",
    "greater_than": "must be above {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be below {lt}",
    "less_than_equal": "must be at most {le}",
    "multiple_of": "must be a multiple of {multiple_of}",
    "too_long": "has more entries than the limit of {max_length}",
    "too_short": "needs at least {min_length} entries",
    "string_too_long": "is longer than the limit of {max_length} characters",
    "string_too_short": "needs at least {min_length} characters",
    "value_error": "{error}",
}


def problems(error: ValidationError) -> list[str]:
    """Return each complaint as `path.to.field: what is wrong`."""
    lines = []
    for detail in error.errors():
        path = [*detail["loc"], detail.get("ctx", {}).get("rule_field")]
        field = ".".join(str(step) for step in path if step is not None)
        lines.append(f"{field}: {_worded(detail)}" if field else _worded(detail))
    return lines


def _worded(detail: ErrorDetails) -> str:
    context = detail.get("ctx", {})
    if context.get("min_length") == 1:
        return "must not be empty"
    if context.get("pattern") == NO_NUL:
        return "must not hold a NUL character"
    if detail["type"] not in _WORDING:
        return detail["msg"]
    numbers = {name: f"{x:,.15g}" for name, x in context.items() if isinstance(x, int | float)}
    return _WORDING[detail["type"]].format_map(context | numbers)
