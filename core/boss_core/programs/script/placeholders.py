"""Finds and fills the placeholders in a script's arguments and files."""

import re
from collections.abc import Callable

_NAME = "[A-Za-z_][-.A-Za-z0-9_]*"
# {name} is a placeholder. ${name} belongs to a shell, and {{name}} stands for the text {name}.
BRACES = f"[$][{{]{_NAME}[}}]|[{{][{{]{_NAME}[}}][}}]|[{{]{_NAME}[}}]"


def placeholders_in(text: str) -> list[str]:
    return [found[1:-1] for found in re.findall(BRACES, text) if found[:2] not in ("${", "{{")]


def escaped(text: str) -> str:
    """Return the template that stands for this very text."""
    return re.sub(f"(?<![$])[{{]{_NAME}[}}]", r"{\g<0>}", text)


def fill(text: str, value_of: Callable[[str, re.Match[str]], str]) -> str:
    """Replace each placeholder with what `value_of` gives for its name and its match."""

    def filled(found: re.Match[str]) -> str:
        if found[0].startswith("$"):
            return found[0]
        return found[0][1:-1] if found[0].startswith("{{") else value_of(found[0][1:-1], found)

    return re.sub(BRACES, filled, text)
