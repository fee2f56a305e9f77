"""Which probes run, what they may spend, and how a head is fitted."""

from types import SimpleNamespace

import pytest
import torch
from sklearn.linear_model import Ridge
from torch.nn import functional

from boss_core.programs.recipe.assignments import ProbeBudget
from boss_trainer.probes.linear import Problem, deal_folds
from boss_trainer.probes.race import Allowance, Entry, Race


@pytest.mark.parametrize(
    ("scores", "winner"),
    [
        ({"a112": 1, "a224": 2, "b224": 4, "ab224": 3, "b336": 5}, "b336"),
        ({"a112": 1, "a224": 3, "b224": 2, "ab224": 4, "ab336": None}, "ab224"),
        ({"a112": 1, "a224": 2, "b224": None, "a336": 1}, "a224"),
        ({"a112": 2, "a224": 1, "b112": 3, "ab112": 4}, "ab112"),
    ],
)
def test_the_race_goes_on_from_what_its_probes_show(scores, winner):
    tried = []

    def probe(entry):
        tried.append(name := f"{''.join(entry.models)}{entry.side}")
        return scores[name] and SimpleNamespace(entry=entry, name=name, score=scores[name])

    race = Race(probe, lambda rival, leader: rival.score > leader.score)
    assert race.run(probe(Entry(("a",), 112)), "ab", [112, 224, 336]).name == winner
    assert tried == [*scores]


@pytest.mark.parametrize(
    ("budget", "left"),
    [
        ({"epochs": 1}, 2),
        ({"epochs": 4}, 5),
        ({"epochs": 60}, 59),
        ({"seconds": 50}, 3),
        ({"seconds": 900}, 29),
        ({"epochs": 60, "seconds": 50}, 3),
    ],
)
def test_probes_get_all_of_a_small_budget_and_a_third_of_a_large_one(budget, left):
    allowance = Allowance(ProbeBudget(**budget), iter([0, 10]).__next__)
    allowance.record(passes=1, seconds=10)
    assert allowance.left == pytest.approx(left)


def test_folds_keep_groups_whole_and_spread_each_class():
    groups = torch.arange(60) // 3 * 7
    folds = deal_folds(classes := torch.arange(60) // 30, groups)
    assert (folds.view(-1, 3) == folds[::3, None]).all()
    assert (classes * 5 + folds).bincount().tolist() == [6] * 10


@pytest.mark.parametrize("width", [5, 80])
def test_a_head_minimises_the_penalised_loss(width):
    torch.manual_seed(0)
    raw, targets = torch.randn(40, width), torch.randn(40, 1)
    unit = (raw - raw.mean(0)) / raw.std(0, correction=0)
    features, targets = 3 * unit + 9, targets - targets.mean()
    head = Problem(features, torch.ones(width), targets, 1, functional.mse_loss).fit(0.01)
    scaled = unit / 1.05 / width**0.5
    expected = Ridge(alpha=40 * 0.01 / 2).fit(scaled, targets).predict(scaled)
    assert head(features).flatten().tolist() == pytest.approx(expected.ravel(), abs=0.01)
