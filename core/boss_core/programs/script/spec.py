"""The part of a spec that runs a user's own script as it is, and its placeholders."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import Field

from boss_core.documents import NO_NUL, Document, Rule
from boss_core.formatting import as_text
from boss_core.programs.script.placeholders import fill, placeholders_in

CARD_FILE = "winner.json"
_ALL_OUTPUT = "output"  # the checkpoint's name if script.checkpoint is left out

WILDCARD = "[*?]"

_FLAG = re.compile(r"--?[^\s=-][^\s=]*")
_BAD_CHECKPOINT = "^/|[{}]|(^|/)[.][.](/|$)|(^|/)([.]|winner[.]json)/*$"
_BAD_PATH = "^/|[{}]|(^|/)[.][.](/|$)|(^|/)[.]?/*$"
_BAD_FOLDER = "^/|[{}]|(^|/)[.][.](/|$)|(^|/)[.]/*$"
_UNDER_DIR = "must be a path under {dir}, or under the working folder if it starts with ./"

Arguments = Annotated[
    list[Annotated[str, Field(max_length=4096, pattern=NO_NUL)]],
    Field(min_length=1, max_length=64),
]
_Path = Annotated[str, Field(min_length=1, max_length=256, pattern=NO_NUL)]


def _as_argument(value: object) -> str:
    """Format a value. argparse takes -1e-05 for a flag, but -0.00001 for a number."""
    is_negative = isinstance(value, float) and value < 0
    return f"{Decimal(str(value)):f}" if is_negative else as_text(value)


def _pattern_problems(script: "Script") -> Iterator[str]:
    try:
        if script.score and not re.compile(script.score).groups:
            yield "it has no group"
    except (re.error, OverflowError, RecursionError) as error:
        yield str(error)


def _file_problems(script: "Script") -> Iterator[str]:
    taken = {"script.checkpoint": script.checkpoint}
    taken["script.warmStart.copyTo"] = script.warm_start.copy_to if script.warm_start else None
    for name in script.files or {}:
        if re.search(_BAD_PATH, name) or "\0" in name or len(name) > 256:
            yield f"{name[:60]!r} is not"
        for field, other in taken.items():
            is_alike = other and other.startswith("./") == name.startswith("./")
            if other and is_alike and PurePosixPath(other).is_relative_to(name):
                yield f"{name} is in the way of {field}"


def _options_in(words: Sequence[str]) -> set[str]:
    return {word.partition("=")[0] for word in words if word.startswith("-") or "=" in word}


class ScoreFile(Document):
    path: _Path
    """The path of a CSV, JSON or JSON Lines file of up to 64 MiB, or a pattern, as for checkpoint.
    The file is read as it grows. Rows that came with a student or from an earlier attempt do not
    count again."""
    key: Annotated[str, Field(min_length=1, max_length=256)] | None = None
    """The column or JSON key of the score, with dots between nested keys. Defaults to
    metric.name."""

    rules = (
        Rule(
            "path",
            f"{_UNDER_DIR}, with no placeholder",
            f"!self.path.matches('{_BAD_PATH}')",
            lambda file: not re.search(_BAD_PATH, file.path),
        ),
    )


class Steps(Document):
    """Defines {steps} as {epochs} * perEpoch + plus."""

    per_epoch: int = Field(ge=1, le=10**9)
    """The number of steps that count as one epoch. Use the number of steps between two of the
    script's scores."""
    plus: Annotated[int, Field(ge=0, le=10**9)] | None = None
    """A number that is added to {steps}. Set it to 1 for a script that stops just before the step
    at which it would report a score."""


class WarmStart(Document):
    copy_to: _Path | None = None
    """The path to which the student's checkpoint is copied before the script starts, for a script
    that resumes in place. If the script never saves over it, the trial gets the student's
    score."""
    args: Arguments | None = None
    """Arguments that are appended to the command when the trial has a student. They may contain
    placeholders."""
    length: Literal["Additional", "Total"] | None = None
    """How the script counts its length after a warm start. With Additional, the default, {epochs}
    and {steps} count only the new training. With Total, they include what the student's checkpoint
    was already trained for."""
    keeps: (
        Annotated[list[Annotated[str, Field(max_length=64)]], Field(min_length=1, max_length=64)]
        | None
    ) = None
    """The parameters that the script restores from the checkpoint, whatever its arguments say. The
    trial gets the student's values for them."""

    rules = (
        Rule(
            "copyTo",
            f"{_UNDER_DIR}, with no placeholder or wildcard",
            f"!has(self.copyTo) || !self.copyTo.matches('{_BAD_FOLDER}|[*?]')",
            lambda start: not re.search(f"{_BAD_FOLDER}|[*?]", start.copy_to or ""),
        ),
    )


class Resume(Document):
    if_exists: _Path
    """The file, folder or pattern that an earlier attempt must have left for the script to
    resume."""
    args: Arguments
    """Arguments that are appended to the command when the script resumes. In them, the pattern of
    ifExists is replaced by its newest match. {epochs} and {steps} are then totals. If these are
    the same options that load a student for additional training, they count only what is left."""

    rules = (
        Rule(
            "ifExists",
            f"{_UNDER_DIR}, with no placeholder",
            f"!self.ifExists.matches('{_BAD_FOLDER}')",
            lambda resume: not re.search(_BAD_FOLDER, resume.if_exists),
        ),
    )


class Script(Document):
    image: Annotated[str, Field(min_length=1, max_length=512)] | None = None
    """The container image that holds the script, for a study in a cluster. It needs nothing from
    boss-operator. Defaults to the chart's trainer image."""
    command: Arguments
    """The program and its arguments, which are run without a shell. {NAME} is a placeholder for a
    parameter, or for epochs, steps, seed, trial, dir, student, teacher, alpha, nodes, nodeRank,
    masterAddr or masterPort. If a placeholder has no value in a trial, its argument is left out,
    along with the flag before it."""
    score: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """A Python regular expression whose first group captures one epoch's score in the script's
    output. By default it matches metric.name, then = or :, then a number. Scores of the training
    split and of single batches are ignored."""
    score_file: ScoreFile | None = None
    """A file that the script logs its scores to. If set, scores are read from it instead of from
    the script's output."""
    checkpoint: Annotated[str, Field(min_length=1, max_length=256)] | None = None
    """The file or folder that holds the model. It is relative to {dir}, or to the working folder
    if it starts with ./. With *, ? or **/ it is a pattern, and the match with the best score is
    kept. If left out, the study keeps everything that the script writes to {dir} or to its working
    folder."""
    files: (
        Annotated[dict[str, Annotated[str, Field(max_length=32768)]], Field(max_length=8)] | None
    ) = None
    """The contents of config files, by path. Each is written to {dir} before the script starts,
    with its placeholders filled in. If a placeholder has no value in a trial, its line is left
    out."""
    steps: Steps | None = None
    """Defines the placeholder {steps}, for a script that counts its length in steps instead of
    epochs."""
    warm_start: WarmStart | None = None
    """How the script starts from the trial's student, which is an earlier trial's checkpoint."""
    resume: Resume | None = None
    """How a later attempt resumes from what an interrupted one saved. When it applies, it replaces
    warmStart."""

    rules = (
        Rule.naming(
            "score",
            r"must be a regular expression with a group around the score, as in acc=(\S+)",
            None,
            _pattern_problems,
        ),
        Rule(
            "checkpoint",
            f"{_UNDER_DIR}, with no placeholder, and not named {CARD_FILE}",
            f"!has(self.checkpoint) || !self.checkpoint.matches('{_BAD_CHECKPOINT}')",
            lambda script: not re.search(_BAD_CHECKPOINT, script.checkpoint or ""),
        ),
        Rule(
            "scoreFile",
            "scores come from one place: leave out this or script.score",
            "!has(self.score) || !has(self.scoreFile)",
            lambda script: not (script.score and script.score_file),
        ),
        Rule.naming("files", f"each name {_UNDER_DIR}, with no placeholder", None, _file_problems),
    )

    @property
    def templates(self) -> dict[str, list[str]]:
        """The arguments and the lines that may have placeholders, by their fields."""
        return {
            "command": self.command,
            "files": [line for text in (self.files or {}).values() for line in text.split("\n")],
            "warmStart.args": (self.warm_start and self.warm_start.args) or [],
            "resume.args": self.resume.args if self.resume else [],
        }

    @property
    def placeholders(self) -> list[str]:
        return self.placeholders_of(*self.templates)

    def placeholders_of(self, *fields: str) -> list[str]:
        return placeholders_in("\n".join(text for f in fields for text in self.templates[f]))

    @property
    def takes_a_length(self) -> bool:
        """Whether every trial is told how long it is."""
        names = self.placeholders_of("command", "files")
        return "epochs" in names or bool(self.steps and "steps" in names)

    @property
    def takes_a_student(self) -> bool:
        return "student" in self.placeholders or bool(self.warm_start and self.warm_start.copy_to)

    @property
    def counts_a_total(self) -> bool:
        return bool(self.warm_start and self.warm_start.length == "Total")

    @property
    def resumes_as_it_warm_starts(self) -> bool:
        """Whether resume.args has only options by which the script also takes a student."""
        for_a_student = _options_in(self.templates["warmStart.args"])
        for before, word in itertools.pairwise(self.command):
            if "student" in placeholders_in(word):
                for_a_student |= _options_in([word]) or _options_in([before])
        options = _options_in(self.templates["resume.args"])
        return bool(options) and options <= for_a_student

    @property
    def paths(self) -> list[str]:
        """The paths and patterns of what the script saves."""
        paths = [
            self.checkpoint,
            self.score_file.path if self.score_file else None,
            self.warm_start.copy_to if self.warm_start else None,
            self.resume.if_exists if self.resume else None,
        ]
        return [path for path in paths if path]

    @property
    def checkpoint_name(self) -> str:
        """The name under which it is kept. For *.keras that is model.keras, whichever matched."""
        *before, end = re.split(WILDCARD, PurePosixPath(self.checkpoint or _ALL_OUTPUT).name)
        return "model" + re.sub(r"^.*?(?=\.[A-Za-z]|$)", "", end, count=1) if before else end

    def arguments(
        self,
        values: Mapping[str, object],
        more: Sequence[str] = (),
        switches: Mapping[str, str] | None = None,
    ) -> list[str]:
        """Return the command and `more`, whose placeholders have these values or none.

        `switches` has the argument of each parameter that is a switch.
        """
        on = {name: flag for name, flag in (switches or {}).items() if values.get(name)}
        off = {f"{{{name}}}" for name in switches or {} if name not in on}
        words, values = [*self.command, *more], {**values, **on}
        left_out = set()
        for index, word in enumerate(words):
            if word in off:
                left_out.add(index)
            elif not all(name in values for name in placeholders_in(word)):
                left_out.add(index)
                is_a_value = not word.startswith("-") and "=" not in word.partition("{")[0]
                if index and is_a_value and _FLAG.fullmatch(words[index - 1]):
                    left_out.add(index - 1)
        kept = (word for index, word in enumerate(words) if index not in left_out)
        return [fill(word, lambda name, _: _as_argument(values[name])) for word in kept]
