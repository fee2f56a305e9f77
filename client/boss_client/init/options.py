"""Finds a script's settings in its help, its source, its config files and its command."""

import ast
import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

_MAX_CONFIG_BYTES = 2**15  # that of an entry in script.files
_MAX_SOURCE_BYTES = 2**20
_MAX_DEPTH = 4
_NULLS = ("null", "~")
_FLAG = r"--?[A-Za-z][\w.-]*"
_ENTRY = re.compile(rf"[ │|*]{{1,8}}({_FLAG}.*)")
_DEFAULT = re.compile(r"(?i)\bdefaults?(?::|=| is| to) *['\"]?([^\s,;)\]'\"]+)")
_SETS_ITS_GLOBALS = re.compile(r"(?s)(?=.*\bglobals\(\)).*\b(sys\.argv|exec\()")


class Place(NamedTuple):
    """Where a config file has a value."""

    file: str
    line: int
    column: int


@dataclass(eq=False)
class Option:
    flag: str
    """As on the command line, or else the key in a config file."""
    aliases: list[str] = field(default_factory=list)
    help: str = ""
    is_a_switch: bool = False
    default: str | None = None
    given: str | None = None
    """What the user's command or config file sets it to."""
    place: Place | None = None
    """Set if only a config file can set it."""

    @property
    def name(self) -> str:
        """Its last part in snake case: max_epochs for --trainer.max-epochs."""
        last = self.flag.lstrip("-+").rpartition(".")[2]
        return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", last).lower()

    @property
    def value(self) -> str | None:
        return self.default if self.given is None else self.given

    @property
    def number(self) -> float | None:
        with contextlib.suppress(ValueError):
            return number if math.isfinite(number := float(self.value or "")) else None
        return None


class Options(list[Option]):
    def named(self, pattern: str) -> list[Option]:
        """Return those whose whole name matches: first the user's, then those with a value."""
        found = [option for option in self if re.fullmatch(pattern, option.name)]
        return sorted(found, key=lambda option: (option.given is None, option.value is None))

    def first(self, *patterns: str) -> Option | None:
        """Return the option that takes a value and fits the earliest pattern, the user's first."""
        found = [o for pattern in patterns for o in self.named(pattern) if not o.is_a_switch]
        return min(found, key=lambda option: option.given is None, default=None)

    def with_flag(self, flag: str) -> Option | None:
        return next((o for o in self if flag in (o.flag, *o.aliases) and not o.place), None)


def read_options(words: list[str], help_text: str) -> Options:
    """Return the options of the command `words`, whose files are in the current folder."""
    options = Options(_in_help(help_text))
    has_help = bool(options)
    sources = [text for word in words if word.endswith(".py") and (text := _read(word))]
    for declared in (each for source in sources[:1] for each in _declared(source)):
        if known := options.with_flag(declared.flag):
            known.default = declared.default or known.default  # a help text may be out of date
        elif not has_help:
            options.append(declared)
    if not options and sources and _SETS_ITS_GLOBALS.match(sources[0]):
        options += [Option(f"--{name}", default=value) for name, value in _assigned(sources[0])]
    for name, value in (each for source in sources[1:] for each in _assigned(source)):
        if known := options.with_flag(f"--{name}"):
            known.given = value
    for setting in (each for word in words for each in _in_config(word.rpartition("=")[2])):
        flags = [o for o in options if o.name == setting.name and not o.place]
        same = [o for o in flags if o.flag.lstrip("-") == setting.flag]
        if same or len(flags) == 1:
            (same or flags)[0].given = setting.given
        else:
            options.append(setting)
    for flag, given, _ in in_command(words, options):
        if not (option := options.with_flag(flag)):
            options.append(option := Option(flag, is_a_switch=given is None))
        option.given = "true" if given is None else given
    return options


def in_command(words: list[str], options: Options) -> Iterator[tuple[str, str | None, int]]:
    """Yield each flag, its value, and the index of the word that holds the value."""
    start = next((at for at, word in enumerate(words) if word.endswith(".py")), 0) + 1
    for at, word in enumerate(words[start:], start):
        if whole := re.fullmatch(r"(?s)([-+]{0,2}[A-Za-z][\w.-]*)=(.*)", word):
            yield whole[1], whole[2], at
        elif re.fullmatch(_FLAG, word):
            known, following = options.with_flag(word), words[at + 1 : at + 2]
            has_value = following and not re.match(_FLAG, following[0])
            if has_value and not (known and known.is_a_switch):
                yield word, following[0], at + 1
            else:
                yield word, None, at


def _in_help(text: str) -> Iterator[Option]:
    """Read help as argparse, click and their like print it: indented flags, then a description."""
    entries: list[list[str]] = []
    for line in text.splitlines():
        if entry := _ENTRY.match(line):
            entries.append([entry[1]])
        elif entries and line[:1] in (" ", "│"):
            entries[-1].append(line)
        elif entries and entries[-1]:
            entries.append([])
    for first, *more in filter(None, entries):
        if not first.startswith("-"):
            continue
        usage, *rest = re.split(r"(?<!,)\s{2,}(?![\s-])|: ", first.strip("│ "), maxsplit=1)
        flags = re.findall(rf"(?<![\w-]){_FLAG}", usage)
        description = " ".join(" ".join([*rest, *more]).replace("│", " ").split())
        takes_a_value = re.sub(rf"{_FLAG}|[,/\s]", "", usage) or re.match(
            r"[A-Z]{3,}\b|<\w+>", description
        )
        default = _DEFAULT.search(description)
        yield Option(
            next((flag for flag in flags if flag.startswith("--")), flags[0]),
            flags,
            description,
            is_a_switch=not takes_a_value and f"{usage}: " not in f"{first} ",
            default=_text(default[1].rstrip(".")) if default else None,
        )


def _declared(source: str) -> Iterator[Option]:
    """Yield the options of calls such as add_argument("--lr", default=0.1)."""
    for node in ast.walk(_parsed(source)):
        if isinstance(node, ast.Call) and re.search(
            r"(add_argument|option)$", ast.unparse(node.func)
        ):
            flags = [f for f in map(_literal, node.args) if f and re.fullmatch(_FLAG, f)]
            keywords = {each.arg: _literal(each.value) for each in node.keywords}
            if flags:
                yield Option(
                    max(flags, key=len),
                    flags,
                    keywords.get("help") or "",
                    is_a_switch="action" in keywords or "is_flag" in keywords,
                    default=keywords.get("default"),
                )


def _assigned(source: str) -> Iterator[tuple[str, str]]:
    """Yield the constants that a module assigns at its top, before its first block."""
    for node in _parsed(source).body:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value and (text := _literal(value)) is not None:
                    yield name, text
            case ast.For() | ast.While() | ast.If() | ast.FunctionDef():
                return


def _in_config(file: str) -> Iterator[Option]:
    def settings(mapping: Any, above: tuple[str, ...]) -> Iterator[Option]:
        for key, value in mapping.non_merged_items():
            path = (*above, str(key))
            if isinstance(value, dict) and len(path) < _MAX_DEPTH:
                yield from settings(value, path)
            elif isinstance(value, str | int | float):
                place = Place(file, *mapping.lc.value(key))
                is_a_switch = isinstance(value, bool)
                yield Option(".".join(path), [], "", is_a_switch, given=str(value), place=place)
            elif value is None and not mapping.fa.flow_style():
                line, column = mapping.lc.value(key)
                if line == mapping.lc.key(key)[0] and lines[line][column:].startswith(_NULLS):
                    yield Option(".".join(path), place=Place(file, line, column))

    if file.endswith((".yaml", ".yml", ".json")):
        with contextlib.suppress(YAMLError, RecursionError, ValueError, LookupError):
            lines = config_text(file).split("\n")
            if isinstance(document := YAML().load("\n".join(lines)), dict):
                yield from settings(document, ())


def config_text(file: str) -> str:
    return _read(file, _MAX_CONFIG_BYTES).expandtabs(1)


def _read(file: str, limit: int = _MAX_SOURCE_BYTES) -> str:
    with contextlib.suppress(OSError, UnicodeError):
        if Path(file).is_file() and Path(file).stat().st_size <= limit:
            return Path(file).read_text(encoding="utf-8-sig")
    return ""


def _parsed(source: str) -> ast.Module:
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        return ast.parse(source)
    return ast.Module([], [])


def _literal(node: ast.expr) -> str | None:
    with contextlib.suppress(ValueError, TypeError):
        return _text(ast.literal_eval(node))
    return None


def _text(value: object) -> str | None:
    return None if str(value).lower() in ("none", "null", "") else str(value)
