"""The part of a spec that runs a user's own script as it is, and its placeholders."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import Field

from boss_core.documents import Document, Rule

CARD_FILE = "winner.json"
_ALL_OUTPUT = "output"  # the checkpoint's name if script.checkpoint is left out

_NAME = "[A-Za-z_][-.A-Za-z0-9_]*"
# {name} is a placeholder. ${name} belongs to a shell, and {{name}} stands for the text {name}.
BRACES = f"[$][{{]{_NAME}[}}]|[{{][{{]{_NAME}[}}][}}]|[{{]{_NAME}[}}]"
_FLAG = re.compile(r"--?[^\s=-][^\s=]*")
_BAD_CHECKPOINT = "^/|[{}]|(^|/)[.][.](/|$)|(^|/)([.]|winner[.]json)/*$"


def placeholders_in(word: str) -> list[str]:
    return [found[1:-1] for found in re.findall(BRACES, word) if found[:2] not in ("${", "{{")]


def _as_argument(value: object) -> str:
    """Format a value. argparse takes -1e-05 for a flag, but -0.00001 for a number."""
    is_negative = isinstance(value, float) and value < 0
    return f"{Decimal(str(value)):f}" if is_negative else str(value)


def _pattern_problems(script: "Script") -> Iterator[str]:
    try:
        if script.score and not re.compile(script.score).groups:
            yield "it has no group"
    except (re.error, OverflowError, RecursionError) as error:
        yield str(error)


class Script(Document):
    image: Annotated[str, Field(min_length=1, max_length=512)] | None = None
    """In a cluster, the image that holds the script. It needs nothing of ours. If left out, the
    chart's trainer image."""
    command: list[Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]*$")]] = Field(
        min_length=1, max_length=64
    )
    """The program and its arguments; no shell reads them. {NAME} stands for a parameter, or for
    epochs, seed, trial, dir, student, teacher or alpha. An argument whose placeholder has no value
    in a trial is left out, with the flag before it."""
    score: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """A regular expression, in Python's syntax, whose first group is the score of one epoch. If
    left out: metric.name, then = or :, then a number. Scores of the training split and of single
    batches are passed over."""
    checkpoint: Annotated[str, Field(min_length=1, max_length=256)] | None = None
    """The file or folder under {dir} that holds the model. If left out, the study keeps all
    that the script writes to {dir} or to its working folder."""

    rules = (
        Rule.naming(
            "score",
            r"must be a regular expression with a group around the score, as in acc=(\S+)",
            None,
            _pattern_problems,
        ),
        Rule(
            "checkpoint",
            f"must be a path under {{dir}}, with no placeholder, and not named {CARD_FILE}",
            f"!has(self.checkpoint) || !self.checkpoint.matches('{_BAD_CHECKPOINT}')",
            lambda script: not re.search(_BAD_CHECKPOINT, script.checkpoint or ""),
        ),
    )

    @property
    def placeholders(self) -> list[str]:
        return [name for word in self.command for name in placeholders_in(word)]

    @property
    def checkpoint_name(self) -> str:
        return PurePosixPath(self.checkpoint or _ALL_OUTPUT).name

    def arguments(self, values: Mapping[str, object]) -> list[str]:
        """Return the command of a trial, whose placeholders have these values or none."""

        def filled(found: re.Match[str]) -> str:
            if found[0].startswith("$"):
                return found[0]
            return (
                found[0][1:-1]
                if found[0].startswith("{{")
                else _as_argument(values[found[0][1:-1]])
            )

        left_out = set()
        for place, word in enumerate(self.command):
            if not all(name in values for name in placeholders_in(word)):
                left_out.add(place)
                is_a_value = not word.startswith("-") and "=" not in word.partition("{")[0]
                if place and is_a_value and _FLAG.fullmatch(self.command[place - 1]):
                    left_out.add(place - 1)
        kept = (word for place, word in enumerate(self.command) if place not in left_out)
        return [re.sub(BRACES, filled, word) for word in kept]
