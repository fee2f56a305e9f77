import pytest
import torch

from boss_core.programs.recipe.model_card import OutputScale
from boss_trainer.tasks.classification.task import Classification
from boss_trainer.tasks.multi_label.task import MultiLabel
from boss_trainer.tasks.regression.task import Regression
from boss_trainer.training.calibration import temperature

CLASSES = Classification("accuracy")


@pytest.mark.parametrize("excess", [0.4, 3])
def test_the_temperature_undoes_too_little_confidence_or_too_much(excess):
    torch.manual_seed(0)
    logits = 2 * torch.randn(4000, 3)
    classes, labels = logits.softmax(1).multinomial(1)[:, 0], (logits - 1).sigmoid().bernoulli()
    scale = OutputScale(offset=[-1] * 3, thresholds=[0.5] * 3)
    for task, targets in (CLASSES, classes), (MultiLabel("f1", scale, logits.device), labels):
        assert temperature(task, [(excess * logits, targets)]) == pytest.approx(excess, rel=0.06)


def test_a_few_right_answers_do_not_make_the_winner_certain():
    logits = torch.tensor([[2.0, 0]] * 10)
    found = temperature(CLASSES, [(logits, torch.zeros(10, dtype=torch.long))])
    assert 0.9 < (logits / found).softmax(1).max() < 0.98


@pytest.mark.parametrize(
    ("task", "logit", "label"),
    [
        (CLASSES, torch.nan, 0),
        (CLASSES, 1.0, -1),
        (CLASSES, 1.0, 2),
        (Regression("mae", OutputScale(offset=[0])), 1.0, 0),
    ],
)
def test_outputs_that_are_no_probabilities_of_the_labels_stay_as_they_are(task, logit, label):
    assert temperature(task, [(torch.tensor([[logit, 0]]), torch.tensor([label]))]) is None
