import pytest
from typer.testing import CliRunner

from boss_cli.main import app
from boss_operator.runners.local import processes
from tests import stand_in_worker


@pytest.fixture
def boss(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def instant(monkeypatch):
    monkeypatch.setattr(processes, "PYTHON", stand_in_worker.PYTHON)
