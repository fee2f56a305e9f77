"""A budget keeps a little back, for the export to train the winner on its validation data."""

import pytest

from tests.builders import frozen_spec
from tests.operator.rig import Rig


def test_the_refit_is_paid_from_the_budget(storage, tmp_path):
    spec = {"budget": {"epochs": 60}, "trials": {"parallel": 1}, "sampler": {"name": "random"}}
    rig = Rig(storage, tmp_path, **spec)
    rig.reconcile()
    rig.finish(rig.busy[0], score=0)
    rig.restart()
    status = rig.run_to_the_end(lambda work: {"score": work.assignment.training.epochs / 1000})
    ledger = rig.reconciler.ledger
    refit, winner = ledger.export.assignment.refit, ledger.trials[ledger.export.trial]
    assert refit.regularizers == winner.assignment.regularizers
    assert refit.epochs > 1
    assert status.budget.spent == sum(work.epochs for work in ledger.trials) + refit.epochs <= 60


def test_a_study_without_a_budget_exports_its_winner_as_it_is(storage, tmp_path):
    rig = Rig(storage, tmp_path, trials={"total": 1})
    rig.reconcile()
    rig.finish(rig.busy[0], score=0.5)
    assert rig.reconciler.ledger.export.assignment.refit is None


@pytest.mark.parametrize(
    ("images", "dataset"),
    [
        (None, {}),
        (50_000, {}),
        (1000, {"trainSamples": 1000}),
        (1000, {"labelNoise": {"type": "Symmetric", "rate": 0.2}}),
        (1000, {"selectOn": "Test", "test": 0.2}),
    ],
)
def test_nothing_is_kept_back_for_much_data_or_where_a_refit_would_cheat(images, dataset):
    spec = frozen_spec(budget={"epochs": 60}, dataset={"name": "digits"} | dataset)
    assert spec.program.refit_share(images) == 0
