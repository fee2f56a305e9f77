"""The parameters that change a training batch: crops, jitter, Cutout, smoothing and mixup."""

import numpy as np
import pytest
import torch
from scipy import stats

from boss_core.api.known_parameters import REGULARIZERS
from boss_core.programs.recipe.assignments import Regularizers
from boss_core.programs.recipe.training import Augmentation
from boss_trainer.augment import jitter
from tests.trainer.feeding import feed_of


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def batch(images, augmentation=None, **regularizers):
    """Each image is a class of its own."""
    feed = feed_of(np.array(images, np.uint8), augmentation, normalised=False)
    feed = feed.regularized(Regularizers(**regularizers), classes=len(images))
    [(inputs, targets)] = feed.batches([torch.arange(len(images))])
    return inputs, targets


def test_label_smoothing_is_that_of_torch():
    _, targets = batch(np.zeros((5, 4, 4, 1)), label_smoothing=0.2)
    logits, loss = torch.randn(5, 5), torch.nn.functional.cross_entropy
    assert loss(logits, targets) == pytest.approx(
        loss(logits, torch.arange(5), label_smoothing=0.2)
    )


def test_mixup_blends_images_and_labels_alike_by_shares_from_a_beta_distribution():
    levels = torch.arange(256.0)
    inputs, targets = batch(levels.view(-1, 1, 1, 1).expand(-1, 4, 4, 1).numpy(), mixup=0.4)
    torch.testing.assert_close(inputs[:, 0, 0, 0], targets @ levels, atol=0.01, rtol=0)
    theirs = (1 - targets.diagonal()).numpy()
    assert stats.kstest(theirs, lambda x: 2 * stats.beta.cdf(x, 0.4, 0.4)).pvalue > 0.01


def test_jitter_scales_brightness_contrast_and_saturation_within_its_strength():
    image = torch.tensor([[[70.0, 80, 90], [110, 120, 130]]])
    changed = jitter(image.repeat(2000, 1, 1, 1), 0.3)
    brightness = changed.mean((1, 2, 3)) / 100
    contrast = changed[:, 0, :, 1].diff()[:, 0] / 40 / brightness
    saturation = changed[:, 0, 0].diff()[:, 0] / 10 / contrast / brightness
    for factors in brightness, contrast, saturation:
        assert (factors.min(), factors.max()) == pytest.approx((0.7, 1.3), abs=0.01)


@pytest.mark.parametrize(("fixed", "rows"), [(0, 2), (3, 3)])
def test_shift_is_a_share_of_the_shorter_side_unless_the_padding_is_larger(fixed, rows):
    inputs, _ = batch(np.full((200, 8, 16, 1), 255), Augmentation(cropPadding=fixed), shift=0.25)
    assert (inputs[:, 0, :, 8] < 1).sum(1).max() == rows


def test_a_resized_crop_is_a_box_within_the_image_of_the_usual_areas_and_shapes():
    y, x = np.mgrid[:40, :60] * 4
    inputs, _ = batch([np.dstack([x, y, x])] * 500, resized_crop=0.6)
    # The levels rise by 4 a pixel, so their slope tells the size of the box.
    width = (inputs[:, 0, 0, 50] - inputs[:, 0, 0, 10]) / 160
    height = (inputs[:, 1, 30, 0] - inputs[:, 1, 10, 0]) / 80
    assert stats.kstest(width * height, stats.uniform(0.4, 0.6).cdf).pvalue > 0.01
    assert ((width / height).min(), (width / height).max()) == pytest.approx((3 / 4, 4 / 3), 0.02)
    assert (inputs[:, 0, 0].diff() > 0).all()  # no pixel repeats at an edge
    assert (inputs[:, 0, 0, 0].min() < 2, inputs[:, 0, 0, 0].max() > 80) == (True, True)


def test_cutout_is_a_share_of_the_shorter_side():
    inputs, _ = batch(np.full((200, 8, 16, 1), 255), cutout=0.5)
    assert (inputs == 0).sum((1, 2, 3)).max() == 4 * 4


def test_each_changes_how_a_trial_trains_but_a_parameter_of_that_name_alone_does_not(attempt):
    def loss(**fields):
        return attempt(training={"epochs": 1}, **fields).result.epochs[0].loss

    plain = loss()
    assert loss(parameters=dict.fromkeys(REGULARIZERS, 0.5)) == plain
    assert len({plain, *(loss(regularizers={name: 0.5}) for name in REGULARIZERS)}) == 7
