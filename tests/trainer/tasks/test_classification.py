import itertools

import pytest
import torch

from boss_trainer.tasks.classification.task import Classification
from boss_trial.errors import MisconfiguredError


def share_of_ordered_pairs(beliefs, positive):
    pairs = list(itertools.product(beliefs[positive], beliefs[~positive]))
    return sum(float(a > b) + float(a == b) / 2 for a, b in pairs) / len(pairs)


@pytest.mark.parametrize(("classes", "present"), [(2, 2), (4, 4), (4, 3)])
def test_auc_is_the_chance_that_a_class_outranks_the_rest(classes, present):
    torch.manual_seed(0)
    logits, labels = torch.randn(12, classes).repeat(3, 1), torch.randint(present, (36,))
    beliefs = logits.double().softmax(1)
    each = [share_of_ordered_pairs(beliefs[:, c], labels == c) for c in range(present)]
    score = Classification("auc").score(zip(logits.split(7), labels.split(7), strict=True))
    assert score == pytest.approx(sum(each) / present)


@pytest.mark.parametrize(("metric", "score"), [("balancedAccuracy", 0.5), ("f1", 0.95 / 1.95)])
def test_never_predicting_the_rare_class_scores_a_half_at_best(metric, score):
    logits, labels = torch.tensor([[1.0, 0, 0]] * 100), (torch.arange(100) < 5).long()
    assert Classification(metric).score([(logits, labels)]) == pytest.approx(score)


def test_auc_still_ranks_outputs_that_are_very_sure():
    logits = torch.tensor([[0.0, 50], [0, 60], [0, 70], [0, 80]])
    assert Classification("auc").score([(logits, torch.tensor([0, 0, 1, 1]))]) == 1


@pytest.mark.parametrize(
    ("outputs", "labels", "message"),
    [
        ((4, 2), (4,), "two classes"),
        ((4, 1), (4,), "a logit for each"),
        ((4, 2), (4, 1), "one label"),
    ],
)
def test_what_cannot_be_scored_is_named(outputs, labels, message):
    with pytest.raises(MisconfiguredError, match=message):
        Classification("auc").score([(torch.rand(outputs), torch.zeros(labels).long())])


def test_distillation_covers_every_output_of_a_network():
    student = {"map": torch.zeros(2, 3), "class": torch.zeros(2)}
    teacher = {"map": torch.ones(2, 3), "class": torch.full((2,), 2)}
    assert Classification("loss").distillation_loss(student, teacher) == 1 + 4
