"""The text of a drafted manifest, with its comments and the marks of what is left to do."""

import hashlib
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path

from boss_client import terminal
from boss_client.errors import BadInputError, writing
from boss_core.redaction import Secrets

TODO = "TODO"

_HEADER = "# Drafted by boss init, which replaces this file only while it is unedited ({}).\n"
_WIDTH = 99
_MAX_BYTES = 2**20
_PLAIN = re.compile(r"(?i)(?!(y|n|yes|no|on|off|true|false|null)$)[a-z_][\w./-]*", re.ASCII)


class Draft:
    def __init__(self, name: str, secrets: Secrets | None = None) -> None:
        self._secrets = secrets or Secrets.of()
        name = re.sub("[^a-z0-9]+", "-", name.lower()).lstrip("-0123456789")[:40].strip("-")
        self._lines = [
            "apiVersion: boss-operator.dev/v1alpha1",
            "kind: BossStudy",
            f"metadata: {{name: {scalar(name or 'study')}}}",
            "spec:",
        ]
        self.todos: dict[int, str] = {}
        """What the user should look at, by the number of its line in the file."""

    def add(self, line: str, note: str = "", todo: str = "") -> None:
        """Add a line under `spec`, after its comments."""
        indent = "  " + line[: len(line) - len(line.lstrip())]
        note, todo = (terminal.one_line(self._secrets.redact(text)) for text in (note, todo))
        self._comment(note, indent)
        if todo:
            self.todos[len(self._lines) + 2] = todo
            self._comment(f"{TODO}: {todo}", indent)
        self._lines += [f"  {line}"] * bool(line.strip())

    def add_list(self, key: str, items: list[str], note: str = "", todo: str = "") -> None:
        """Add `key: [items]`, over as many lines as it takes."""
        lines = [f"{key}: ["]
        for place, item in enumerate(map(scalar, items)):
            if place and len(lines[-1]) + len(item) > _WIDTH - 4:
                lines.append(" " * (len(key) + 3))
            lines[-1] += f"{item}, " if place + 1 < len(items) else f"{item}]"
        self.add(lines[0].rstrip(), note, todo)
        for line in lines[1:]:
            self.add(line.rstrip())

    def write(self, out: Path) -> None:
        refuse_to_overwrite(out)
        body = "".join(f"{line}\n" for line in self._lines).encode()
        with writing(out):
            out.write_bytes(_header(body) + body)

    def _comment(self, text: str, indent: str) -> None:
        lines = textwrap.wrap(text, _WIDTH - len(indent) - 2, break_on_hyphens=False)
        self._lines += [f"{indent}# {line}" for line in lines]


def refuse_to_overwrite(out: Path) -> None:
    """Raise unless `out` is free, or is a draft that nobody has edited."""
    with writing(out):
        if not (out.exists() or out.is_symlink()):
            out.parent.stat()
            return
        if out.is_file() and not out.is_symlink() and out.stat().st_size < _MAX_BYTES:
            header, _, body = out.read_bytes().partition(b"\n")
            if header + b"\n" == _header(body):
                return
    raise BadInputError(f"{out} exists, and is not an unedited draft. Choose another --out.")


def _header(body: bytes) -> bytes:
    return _HEADER.format(hashlib.sha256(body).hexdigest()[:8]).encode()


def scalar(value: object) -> str:
    """Write a value so that YAML 1.1 and 1.2 both read it back."""
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{scalar(k)}: {scalar(v)}' for k, v in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(scalar, value))}]"
    if not isinstance(value, str):
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(value))
    if _PLAIN.fullmatch(value):
        return value
    if "\\" in value and value.isprintable() and "'" not in value:
        return f"'{value}'"
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return '"' + "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped) + '"'
