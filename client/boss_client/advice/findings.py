"""What a study has learnt of its parameters, in the form that the command and the report show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

_SHOWN = 5  # parameters in the line of importance


@dataclass(frozen=True)
class Advice:
    message: str
    parameter: str | None = None
    widen: Literal["min", "max"] | None = None


@dataclass(frozen=True)
class Findings:
    importance: Mapping[str, float] = field(default_factory=dict)
    """Each parameter's share, the largest first. It is empty if chance could explain them all."""
    advice: Sequence[Advice] = ()
    manifest: Sequence[str] = ()
    """The lines that continue the study with the wider ranges."""

    def to_dict(self) -> dict[str, Any]:
        advice = [*self.advice]
        if self.manifest:
            advice.append(Advice("\n".join(self._continuation())))
        return {"importance": dict(self.importance), "advice": [{**vars(one)} for one in advice]}

    def lines(self) -> Iterator[str]:
        shown = [*self.importance.items()][:_SHOWN]
        if shares := ", ".join(f"{name} {share:.0%}" for name, share in shown):
            rest = len(self.importance) - len(shown)
            yield f"Importance: {shares}" + f" and {rest} more" * bool(rest)
        yield from (one.message for one in self.advice)
        if self.manifest:
            yield from self._continuation()

    def _continuation(self) -> list[str]:
        return ["To search further, set these fields in a copy of the manifest:", *self.manifest]
