import pytest
from optuna.storages import InMemoryStorage

from boss_cli.report import convergence, curves
from boss_cli.report.bossstudy import family_tree
from tests.cli.report.pages import FIXED
from tests.operator.rig import Rig


@pytest.fixture
def make_rig(tmp_path):
    def make(**spec):
        if spec.get("kind") != "AugSearch":
            spec = {"parameters": FIXED, "trials": {"total": 6, "parallel": 2}} | spec
        rig = Rig(InMemoryStorage(), tmp_path, **spec)
        rig.reconcile()
        return rig

    return make


@pytest.fixture
def no_charts(monkeypatch):
    """Skip the charts, which take nearly all of a report's time."""
    for module in (convergence, curves, family_tree):
        monkeypatch.setattr(module, "draw", lambda *args, **options: "")
