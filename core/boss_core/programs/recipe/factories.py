"""How a spec names the user's own code."""

from typing import Annotated

from pydantic import Field, JsonValue, WithJsonSchema

from boss_core.documents import Document

_DOTTED = r"[A-Za-z_][A-Za-z0-9_]*(\.[A-Za-z_][A-Za-z0-9_]*)*"
CALLABLE = f"{_DOTTED}:{_DOTTED}"

FactoryName = Annotated[str, Field(pattern=f"^{CALLABLE}$", max_length=256)]
Args = Annotated[
    dict[str, JsonValue],
    WithJsonSchema({"type": "object", "x-kubernetes-preserve-unknown-fields": True}),
]


class Loss(Document):
    factory: FactoryName
    """Your own function, as MODULE:FUNCTION, that returns the loss: a callable that takes the
    outputs and the labels."""
    args: Args | None = None
    """Keyword arguments for the factory."""
