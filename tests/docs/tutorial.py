"""Follows a tutorial as a reader would: the blocks of its page, in order, in one shell.

docs/development/testing.md says how a page tells the kinds of block apart.
"""

import os
import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from tests.testbed import ROOT
from tests.testbed.processes import Daemon

_SKIPPED = re.compile(r"<!-- CI skips this: .+ -->\n")
_SAVED = re.compile(r"[Ss]ave\s+this\s+as\s+`(?P<file>[^`]+)`:$")


@dataclass
class Step:
    line: int
    shell: str
    sample: str = ""  # What the page says that it prints.


def steps(markdown, instead):
    """Return the page's steps. `instead` has a substitute command for each block that CI skips."""
    found, before, instead = [], "", list(instead)
    for token in MarkdownIt().parse(markdown):
        if token.type == "fence":
            line, text = token.map[0] + 1, shlex.quote(token.content)
            if _SKIPPED.fullmatch(before):
                assert instead, f"Line {line} is skipped, and its test does not expect that."
                found.append(Step(line, instead.pop(0)))
            elif saved := _SAVED.search(before):
                found.append(Step(line, f"printf %s {text} > {saved['file']}"))
            elif token.info == "text":
                found[-1].sample += token.content
            else:
                assert token.info == "sh", f"Nothing would test the block at line {line}."
                found.append(Step(line, token.content))
        before = token.content or before
    assert not instead, "The page skips fewer blocks than its test expects."
    return found


def follow(markdown, folder, instead=(), env=None):
    """Run the page in a partial copy of the repository at `folder`, and return its output."""
    for part in ("charts", "examples"):
        shutil.copytree(ROOT / part, folder / part)
    (logs := folder / ".logs").mkdir()
    found = steps(markdown, instead)
    script = "".join(f"exec &> {logs}/{step.line}\n{step.shell}\n" for step in found)
    env = os.environ | (env or {})
    env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    with Daemon(command, logs / "0", cwd=folder, env=env) as shell:
        try:
            code = shell.process.wait(timeout=900)
        finally:
            printed = {int(log.name): log.read_text() for log in logs.iterdir()}
            for line in sorted(printed):
                print(f"--- Line {line}\n{printed[line]}")
    assert code == 0, f"The block at line {max(printed)} failed:\n{printed[max(printed)]}"
    for step in found:
        missing = _words(step.sample) - _words(printed[step.line])
        assert not missing, f"The block at line {step.line} did not print {sorted(missing)}."
    return "".join(printed[line] for line in sorted(printed))


def page(name):
    return (ROOT / "docs/tutorials" / f"{name}.md").read_text()


def _words(text):
    """Return the words of a text without its numbers, which differ from run to run."""
    return set(re.findall(r"\b[A-Za-z_]{2,}\b", text))
