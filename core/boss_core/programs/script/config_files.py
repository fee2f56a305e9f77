"""Fills in script.files, so that each value keeps its type when the file is parsed."""

import json
import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from boss_core.programs.script.placeholders import fill, placeholders_in

_WITH_QUOTES = (".json", ".yaml", ".yml", ".toml")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'""")
_STARTS_A_VALUE = re.compile(r"""(^|:\s|":|[\[,]|\s=|^\s*[\w.-]+=|^\s*-\s)\s*$""")
_ENDS_A_VALUE = re.compile(r"\s*($|[,\]}]|\s#)")
_LITERAL = re.compile(r"(?i:true|false|null)|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|\[.*\]")


def render(name: str, template: str, values: Mapping[str, object]) -> str:
    """Return the file's text. A line whose placeholder has no value is left out."""
    suffix = PurePosixPath(name).suffix.lower()
    lines: list[str] = []
    for line in template.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"):
        if all(each in values for each in placeholders_in(line)):
            lines.append(fill(line, lambda each, match: _text(values[each], match, suffix)))
        elif suffix == ".json" and lines and not line.rstrip().endswith(","):
            lines[-1] = lines[-1].rstrip().removesuffix(",")  # it is now the last member
    return "\n".join(lines)


def has_several_settings(line: str) -> bool:
    """Whether the line holds a map, as {"a": 1, "b": 2} does, and not one key with its value."""
    code = _STRING.sub("", fill(line, lambda *_: "")).partition("#")[0]
    return code.count("{") != code.count("}") or bool(re.search(r"^\s*\{|,.*[:=]", code))


def _text(value: object, match: re.Match[str], suffix: str) -> str:
    if isinstance(value, bool):
        return str(value) if suffix == ".py" else json.dumps(value)
    if isinstance(value, float):
        return _with_a_point(repr(value))
    text, line = str(value), match.string
    if suffix not in _WITH_QUOTES:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    for string in _STRING.finditer(line):
        if string.start() < match.start() < string.end():
            return quoted[1:-1] if string[0][0] == '"' else text.replace("'", "''")
    if not (
        _STARTS_A_VALUE.search(line, 0, match.start()) and _ENDS_A_VALUE.match(line, match.end())
    ):
        return text
    if not _LITERAL.fullmatch(text):
        return quoted
    # Choices are strings, so this is the only way to search over null, true or [64, 64].
    return text if text.startswith("[") else _with_a_point(text.lower())


def _with_a_point(number: str) -> str:
    """Write 1e-05 as 1.0e-05, as YAML 1.1 takes the former for a string."""
    parts = re.fullmatch(r"(-?\d+)(\.\d+)?e([-+]?)(\d+)", number)
    return f"{parts[1]}{parts[2] or '.0'}e{parts[3] or '+'}{parts[4]}" if parts else number
