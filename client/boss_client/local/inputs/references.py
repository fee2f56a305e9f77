"""Finds the files that a study's own code reads, by following the names in it. It runs nothing.

Watching the whole project would take every note and plot for a change to the study.
"""

import ast
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from boss_core.api.spec import StudySpec

CODE_SUFFIXES = {".py", ".sh", ".bash", ".r", ".jl", ".js", ".lua", ".rb", ".pl"}

_CONFIG_SUFFIXES = {".yaml", ".yml", ".json", ".toml", ".cfg", ".ini", ".conf", ".gin"}
_CHECKPOINT_SUFFIXES = {".pt", ".pth", ".ckpt", ".h5", ".keras", ".safetensors", ".pkl"}
_MAX_TEXT_BYTES = 2**20
_MAX_SOURCES = 2000
_WORD = re.compile(r"""[^\s"'=,;:()\[\]<>|&@]+""")
_COMMENT = re.compile(r"(?m)(^|\s)#.*")
_MODULE = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*")
# Running the script by hand would change what has such a name.
_OUTPUT = re.compile(
    r"(?i)(?<![a-z])(best|cache|checkpoints?|ckpts?|history|last|lightning_logs|logdir|logs?"
    r"|metrics|mlruns|out|outdir|outputs?|predictions|results?|runs?|saved?|temp|tmp|wandb)(?![a-z])"
)
_WEIGHTS = re.compile(r"(?i)(^|/)(models?|weights)(\.\w+)?$")
_READS = re.compile(r"read_\w+|load\w*|genfromtxt|open")
_WRITES = re.compile(r"to_(csv|json|parquet|pickle)|(im)?(save|write)\w*|dump")
_IMPORTERS = {"import_module", "__import__"}
_WILDCARD = re.compile(r"[{*]|%\d*[sd]")
_SYSTEM = re.compile(r"/(bin|dev|etc|lib|lib64|proc|run|sbin|sys|usr|var/(log|run))(/|$)")


def referenced_by(spec: StudySpec, home: Path) -> set[Path]:
    """Return files and folders, each relative to `home` unless it is named by an absolute path."""
    finder, program = _Finder(home), spec.program
    finder.follow_command(program.user_command)
    for module in program.references.modules:
        finder.follow_module(module, Path())
    for value in _strings_in(program.references.arguments):
        finder.follow_name(value, Path(), is_given=True)
    for value in _strings_in(spec.to_dict().get("parameters")):
        finder.follow_name(value, Path())
    return finder.finish()


class _Finder:
    """Collects the files that commands, names and modules lead to, and reads them for more."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._found: set[Path] = set()
        self._unread: list[Path] = []
        self._import_roots = {Path(), Path("src")}

    def follow_command(
        self, words: list[str], folder: Path = Path(), *, is_given: bool = True
    ) -> None:
        for before, word in zip(["", *words], words, strict=False):
            flag, is_joined, value = word.partition("=")
            if _WORD.findall(word) != [word] and re.search(r"\s", word):  # as after sh -c
                self.follow_name(value if is_joined else word, folder, is_given=is_given)
                self.follow_command(_WORD.findall(word), folder, is_given=False)
            elif word == "make":
                self._add(Path("Makefile"))
            elif before in ("-m", "import", "from"):
                self.follow_module(word, folder)
                self.follow_module(f"{word}.__main__", folder)
            else:
                named = flag if is_joined else before if before.startswith("-") else ""
                is_output = bool(_OUTPUT.search(named))
                for name in _WORD.findall(word):
                    self.follow_name(name, folder, is_given=is_given, is_output=is_output)

    def follow_name(
        self, name: str, folder: Path, *, is_given: bool = False, is_output: bool = False
    ) -> None:
        """Add a file by name. One that `is_given` is an input even if it sounds like an output."""
        if "." in name and _MODULE.fullmatch(name):
            self.follow_module(name, folder)
            self.follow_module(name.rpartition(".")[0] * (name.count(".") > 1), folder)
        if wildcard := _WILDCARD.search(name):  # configs/{arch}.yaml or data/*.csv
            name = name[: wildcard.start()].rpartition("/")[0]
        name = re.sub(r"^\$\w+/", "", name)
        if not name.strip("./") or len(name) > 256 or "\n" in name or "\0" in name:
            return
        is_source = Path(name).suffix.lower() in CODE_SUFFIXES | {".yaml", ".yml", ".toml"}
        last = "/".join(Path(name).parts[-1 if name.startswith("/") else 0 :])
        is_output |= not is_given and bool(_OUTPUT.search(last) or _WEIGHTS.search(last))
        if is_source or not is_output:
            name = os.path.expanduser(name)  # noqa: PTH111 (pathlib's raises for ~nobody)
            for path in {Path(name), folder / name}:
                if self._add(path) and path.suffix == ".py":
                    self._import_roots.add(path.parent)

    def follow_module(self, name: str, folder: Path) -> None:
        if _MODULE.fullmatch(name):
            for root in {folder, *self._import_roots}:
                self._add_module(root, name.split("."))

    def finish(self) -> set[Path]:
        for _ in range(_MAX_SOURCES):
            if not self._unread:
                break
            path = self._unread.pop(0)
            with suppress(OSError, SyntaxError, ValueError, RecursionError):
                self._read(path)
        return self._found

    def _read(self, path: Path) -> None:
        with (self._home / path).open("rb") as file:
            text = file.read(_MAX_TEXT_BYTES)
        is_text = path.suffix or path.name == "Makefile" or text.startswith(b"#!")
        if path.suffix == ".py" or re.match(rb"#!.*python", text):
            self._read_python(text, path.parent)
        elif len(text) < _MAX_TEXT_BYTES and is_text:
            words = _WORD.findall(_COMMENT.sub("", text.decode()))
            self.follow_command(words, path.parent, is_given=False)

    def _read_python(self, text: bytes, folder: Path) -> None:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        nodes = [*ast.walk(tree)]
        for node in nodes:
            match node:
                case ast.Call(
                    func=ast.Attribute(value=ast.Attribute(attr="path"), attr="append" | "insert")
                ):
                    self._extend_import_roots(node, folder)
        for node in nodes:
            match node:
                case ast.Import(names=names):
                    for each in names:
                        self.follow_module(each.name, folder)
                case ast.ImportFrom(module=module, names=names, level=level):
                    roots = (
                        [folder.joinpath(*[".."] * (level - 1))]
                        if level
                        else [folder, *self._import_roots]
                    )
                    for root in roots:
                        for each in names:
                            self._add_module(
                                root, [*filter(None, (module or "").split(".")), each.name]
                            )
                case ast.Call(args=[first, *_]) if _name_of(node) in _IMPORTERS:
                    self._follow_import(first, folder)
        read, written = _files_opened_by(nodes)
        for name in sorted(_constants_in(tree)):
            is_input = name in read - written and Path(name).suffix not in _CHECKPOINT_SUFFIXES
            self.follow_name(name, folder, is_given=is_input, is_output=name in written - read)

    def _follow_import(self, name: ast.AST, folder: Path) -> None:
        """Add every module that a call like `import_module(f"models.{arch}")` may load."""
        for start in _constants_in(name):
            self.follow_module(start, folder)
            if package := start.rpartition(".")[0].replace(".", "/").strip("/"):
                for root in {folder, *self._import_roots}:
                    for module in (self._home / root / package).glob("*.py"):
                        self._add(root / package / module.name)

    def _extend_import_roots(self, call: ast.AST, folder: Path) -> None:
        """Add the folders that a call may put on sys.path."""
        names = [n.value for n in ast.walk(call) if isinstance(n, ast.Constant)]
        for name in [".", *(name for name in names if isinstance(name, str))]:
            self._import_roots |= {Path(name), folder / name, folder / ".." / name}

    def _add_module(self, root: Path, parts: list[str]) -> None:
        for part in parts:
            self._add(root / f"{part}.py")
            if not os.path.isdir(self._home / (root := root / part)):  # noqa: PTH112
                return
            self._add(root / "__init__.py")

    def _add(self, path: Path) -> bool:
        """Add a file or a folder if it is worth watching, and return whether it is."""
        path = Path(os.path.normpath(path))
        if path in self._found:
            return True
        whole = Path(os.path.normpath(self._home / path))
        # Unlike pathlib, os.path raises no error for a name that no file could have.
        is_file = os.path.isfile(whole)  # noqa: PTH113
        if not (is_file or os.path.isdir(whole)) or self._home.is_relative_to(whole):  # noqa: PTH112
            return False
        if _is_installed(whole) or (path.is_absolute() and _SYSTEM.match(str(whole))):
            return False
        if not is_file and len(whole.parts) < 3:  # such as /tmp
            return False
        self._found.add(path)
        if is_file and path.suffix.lower() in {"", *CODE_SUFFIXES, *_CONFIG_SUFFIXES}:
            self._unread.append(path)
        return True


def _files_opened_by(nodes: list[ast.AST]) -> tuple[set[str], set[str]]:
    """Return the names that the code evidently reads, and those that it evidently writes."""
    read, written = set[str](), set[str]()
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        function = _name_of(call)
        if not (_READS.fullmatch(function) or _WRITES.fullmatch(function)):
            continue
        names = _constants_in(call)
        files = {name for name in names if Path(name).suffix}  # its folder may hold data too
        has_write_mode = any(re.fullmatch(r"[wax][bt+]*", name) for name in names)
        if _WRITES.fullmatch(function) or (function == "open" and has_write_mode):
            written |= files
        else:
            read |= files
    return read, written


def _name_of(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _constants_in(tree: ast.AST) -> set[str]:
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return {value for value in constants if isinstance(value, str) and value.isprintable()}


def _is_installed(path: Path) -> bool:
    """Whether it is in a Python environment, which a fresh clone would not have."""
    marks = ("pyvenv.cfg", "conda-meta")
    return any(os.path.exists(f / mark) for f in (path, *path.parents) for mark in marks)  # noqa: PTH110


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)
