"""A command that meets a damaged run folder works, or says what is wrong."""

import json
import shutil
import tempfile
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from boss_cli.main import app
from boss_operator.ledger.database import UnusableLedgerError, open_sqlite
from boss_operator.ledger.ledger import Ledger
from boss_operator.methods import LAYOUTS
from tests.cli.studies import run_study
from tests.fuzz.documents import bad_json
from tests.fuzz.harness import capped, fuzzing


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    import_module("boss_cli.report.augsearch.augmenting")  # or PyTorch counts against the caps

    folder = tmp_path_factory.mktemp("runs")
    run_study(folder, trials={"total": 3, "parallel": 1})
    run_study(folder, "search", "AugSearch", comparison={"seeds": 2})
    return folder


@contextmanager
def copy_of(folder):
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(folder, Path(scratch, "runs"))


@pytest.mark.parametrize(
    "command",
    ["trials", "trials -o csv", "logs --trial=0", "pull --out={}/out", "report --out={}/a.html"],
)
@fuzzing(4)
@given(data=st.data())
def test_a_command_survives_any_damage_to_a_json_file(sound, command, data):
    with copy_of(sound) as folder:
        study = folder / "local" / data.draw(st.sampled_from(["study", "search_augsearch"]))
        files = sorted(study.glob(data.draw(st.sampled_from(["*.json", "*/*/[rm]*.json"]))))
        file = files[data.draw(st.integers(0, len(files) - 1))]
        file.write_bytes(data.draw(bad_json(json.loads(file.read_text()))))
        words = [*command.format(folder).split(), f"--uri={study}"]
        with capped(seconds=20):
            result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0 or result.stderr
    assert "\x1b" not in result.output


@fuzzing(10)
@given(data=st.data())
def test_a_ledger_with_flipped_bytes_is_refused_or_opens(sound, data):
    with copy_of(sound) as folder:
        content = bytearray((folder / "ledger.db").read_bytes())
        used = [place for place, byte in enumerate(content) if byte]
        flips = st.tuples(st.integers(0, len(used) - 1), st.integers(1, 255))
        for place, mask in data.draw(st.lists(flips, min_size=1, max_size=3)):
            content[used[place]] ^= mask
        (folder / "ledger.db").write_bytes(content)
        # No search goes on from it: a flip can give another valid value, which nothing detects.
        with capped(), suppress(UnusableLedgerError), open_sqlite(folder) as storage:
            ledger = Ledger(storage, "local/study", LAYOUTS["BossStudy"])
            assert [work.trial for work in ledger.trials] in ([], [0], [0, 1], [0, 1, 2])
        assert (folder / "ledger.db").stat().st_size == len(content)
