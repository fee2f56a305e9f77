import pytest

from boss_trial.errors import MisconfiguredError
from boss_trial.launcher.script.line_ends import refuse_crlf


@pytest.fixture
def folder(tmp_path):
    for name in ("train.sh", "train.py"):
        (tmp_path / name).write_bytes(b"#!/usr/bin/env x\r\ntrain\r\n")
    (tmp_path / "clean.sh").write_bytes(b"cat <<END\nrow\r\nEND\n")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        ["./train.py"],
        ["/bin/bash", "-eo", "pipefail", "train.sh"],
        ["sh", "-c", "a && ./train.sh"],
    ],
)
def test_a_script_with_windows_line_ends_is_refused(folder, command):
    with pytest.raises(MisconfiguredError, match=r"script.command: \S*train.* \(CRLF\)"):
        refuse_crlf(command, folder)


@pytest.mark.parametrize("command", [["python", "train.py"], ["sh", "clean.sh", "train.py"]])
def test_line_ends_that_do_no_harm_are_let_be(folder, command):
    refuse_crlf(command, folder)
