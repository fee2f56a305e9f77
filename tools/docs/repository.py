"""Gives the site a page for each file outside docs/ that a page links to.

The links stay relative in the source, so that they also work in a clone.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

DOCS = "docs"
_LINK = re.compile(r"(?<=\]\()(?P<path>[^\s):#]+)(?=(#[^\s)]*)?\))")


def address(path: str) -> str:
    """Return the site's page for a path in the repository."""
    if _in_docs(path):
        return posixpath.relpath(path, DOCS)
    return f"repository/{path.removesuffix('.md')}.md"


def relinked(markdown: str, path: str, root: Path) -> str:
    """Return the Markdown of `path` with its links pointing at the site's pages."""

    def relink(found: re.Match[str]) -> str:
        if (target := _target(found, path, root)) is None:
            return found[0]  # MkDocs reports it, unless it is code and no link.
        return posixpath.relpath(address(target), posixpath.dirname(address(path)) or ".")

    return _LINK.sub(relink, markdown)


def pages(paths: Iterable[str], root: Path) -> Iterator[tuple[str, str]]:
    """Yield the address and Markdown of each path outside docs/ that these pages lead to."""
    waiting = list(paths)
    seen = set(waiting)
    while waiting:
        path = waiting.pop()
        if (root / path).is_file() and not path.endswith(".md"):
            yield address(path), _listing(path, root)
            continue
        markdown = _folder(path, root) if (root / path).is_dir() else (root / path).read_text()
        targets = {_target(found, path, root) for found in _LINK.finditer(markdown)}
        new = {target for target in targets - seen if target and not _in_docs(target)}
        seen |= new
        waiting += sorted(new)
        if not _in_docs(path):
            yield address(path), relinked(markdown, path, root)


def _in_docs(path: str) -> bool:
    return path.startswith(f"{DOCS}/")


def _target(link: re.Match[str], source: str, root: Path) -> str | None:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(source), link["path"]))
    return path if not path.startswith(("../", "/")) and (root / path).exists() else None


def _folder(path: str, root: Path) -> str:
    folder = root / path
    names = sorted(each.name for each in folder.iterdir())
    names = [name for name in names if not name.startswith((".", "__pycache__"))]
    return f"# `{path}/`\n\n" + "".join(f"- [`{name}`]({folder.name}/{name})\n" for name in names)


def _listing(path: str, root: Path) -> str:
    file = root / path
    text = file.read_text()
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    language = file.suffix.removeprefix(".") or file.name.lower()
    header = "---\nsearch: {exclude: true}\n---\n"
    return f"{header}# `{path}`\n\n{fence}{language}\n{text.rstrip()}\n{fence}\n"
