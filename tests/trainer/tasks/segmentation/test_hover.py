"""Targets, loss, post-processing and quality, each against a slower computation of its own."""

import itertools
import math

import numpy as np
import pytest
import torch
from monai.metrics import compute_panoptic_quality
from monai.transforms import ComputeHoVerMaps
from scipy import ndimage, special

from boss_trainer.tasks.segmentation.metrics import mean_panoptic_quality, panoptic_quality
from boss_trainer.tasks.segmentation.models.heads import HOVER, NUCLEUS, TYPE
from boss_trainer.tasks.segmentation.nuclei import Nuclei, numbered
from boss_trainer.tasks.segmentation.postprocessing import find_nuclei
from boss_trainer.tasks.segmentation.targets import hover_maps
from boss_trainer.tasks.segmentation.task import InstanceSegmentation
from boss_trial.errors import MisconfiguredError
from tests.trainer.tasks.segmentation.slides import discs, perfect_maps

TOUCHING = Nuclei(
    discs((64, 80), (20, 20, 10), (20, 36, 10), (36, 20, 10), (48, 62, 9)),
    np.array([0, 1, 2, 1, 2]),
)


def test_each_side_of_a_nucleus_is_scaled_from_its_rounded_centre():
    expected = np.zeros((2, 64, 80))
    for number, axis in itertools.product(range(1, 5), (0, 1)):
        inside = TOUCHING.instances == number
        offsets = np.nonzero(inside)[axis] - round(ndimage.center_of_mass(inside)[axis])
        expected[1 - axis][inside] = [
            o / (max(offsets) if o > 0 else -min(offsets)) for o in offsets
        ]
    assert hover_maps(TOUCHING.instances) == pytest.approx(expected)


def test_the_targets_are_monais_where_no_centre_needs_rounding():
    instances = discs((40, 50), (10, 12, 7), (28, 30, 9))
    assert hover_maps(instances) == pytest.approx(ComputeHoVerMaps()(instances[None]).numpy())


def test_a_speck_and_an_empty_patch_have_no_offsets():
    assert not hover_maps(discs((20, 20), (9, 9, 3))).any()
    assert not hover_maps(np.zeros((20, 20), int)).any()


def test_a_nucleus_and_its_mirror_image_each_have_their_own_centre():
    one = discs((20, 20), (9, 9, 6))
    assert (hover_maps(np.hstack([one, one[:, ::-1]]))[..., :20] == hover_maps(one)).all()


def entropy_and_dice(logits, truth):
    beliefs = special.softmax(logits, axis=1)
    loss = -np.log((beliefs * truth).sum(1)).mean()
    for p, t in zip(beliefs.swapaxes(0, 1), truth.swapaxes(0, 1), strict=True):
        loss += 1 - (2 * (p * t).sum() + 1e-3) / (p.sum() + t.sum() + 1e-3)
    return loss


def squared_errors_of_offsets_and_gradients(predicted, true, inside):
    steps = range(-2, 3)
    along_x = np.array([[x / (x * x + y * y or 1) for x in steps] for y in steps])
    error = predicted - true
    slopes = [
        ndimage.correlate(error[:, channel], kernel[None], mode="constant")[inside]
        for channel, kernel in enumerate([along_x, along_x.T])
    ]
    return np.mean(error**2) + np.mean(np.square(slopes))


@pytest.mark.parametrize("classes", [0, 3])
def test_the_loss_is_the_sum_of_the_papers_terms(classes):
    torch.manual_seed(0)
    patches = [TOUCHING, Nuclei(np.roll(TOUCHING.instances, 30, 1), TOUCHING.types)]
    targets = torch.utils.data.default_collate([perfect_maps(one, classes) for one in patches])
    outputs = {name: torch.randn_like(maps) for name, maps in targets.items()}

    ours, true = ({n: m.double().numpy() for n, m in d.items()} for d in (outputs, targets))
    inside = true[NUCLEUS][:, 1] == 1
    expected = squared_errors_of_offsets_and_gradients(ours.pop(HOVER), true[HOVER], inside)
    expected += sum(entropy_and_dice(ours[name], true[name]) for name in ours)
    assert InstanceSegmentation("pq").loss(outputs, targets) == pytest.approx(expected, rel=1e-5)


def test_every_map_is_distilled():
    student = {name: torch.zeros(2, 2, 4, 4) for name in (NUCLEUS, HOVER, TYPE)}
    teacher = {name: maps + gap for gap, (name, maps) in enumerate(student.items(), 1)}
    assert InstanceSegmentation("pq").distillation_loss(student, teacher) == 1 + 4 + 9


@pytest.mark.parametrize(
    ("outputs", "named"),
    [
        (torch.zeros(1, 2, 8, 8), r"returned \[2, 8, 8\]"),
        ((torch.zeros(1),), "returned a tuple"),
        (dict.fromkeys([NUCLEUS, HOVER], torch.zeros(1, 2, 4, 4)), "4, 4.*model.patch.margin"),
    ],
)
def test_outputs_of_another_form_are_named(outputs, named):
    with pytest.raises(MisconfiguredError, match=named):
        InstanceSegmentation("pq").loss(
            outputs, dict.fromkeys([NUCLEUS, HOVER], torch.zeros(1, 2, 8, 8))
        )


def test_perfect_maps_part_touching_nuclei_and_give_their_types():
    found = find_nuclei(perfect_maps(TOUCHING, classes=3))
    assert ndimage.label(TOUCHING.instances)[1] == 2
    assert found.count == 4
    assert mean_panoptic_quality(found, TOUCHING) > 0.95


def test_a_nucleus_takes_the_commonest_type_that_is_not_background():
    nuclei = Nuclei.untyped(discs((32, 64), (16, 16, 9), (16, 48, 9)))
    logits = torch.zeros(4, 32, 64)
    logits[0], logits[1] = 2, 1
    logits[2, 14:17, 14:17], logits[3, 18, 16] = 3, 3
    assert find_nuclei(perfect_maps(nuclei) | {TYPE: logits}).types.tolist() == [0, 2, 1]


def test_flat_maps_are_no_error():
    background = {NUCLEUS: torch.tensor([1.0, 0]).view(2, 1, 1).expand(2, 16, 16)}
    assert find_nuclei(background | {HOVER: torch.zeros(2, 16, 16)}).count == 0
    assert find_nuclei(perfect_maps(TOUCHING) | {HOVER: torch.zeros(2, 64, 80)}).count == 2


def scattered(seed, jitter):
    circles = np.random.default_rng(seed).uniform([0, 0, 4], [60, 60, 9], (14, 3))
    random = np.random.default_rng(jitter)
    instances = numbered(discs((60, 60), *(circles + random.normal(0, 1, (14, 3)))[jitter:]))
    return Nuclei(instances, np.array([0, *random.integers(1, 3, instances.max())]))


def monais_quality(predicted, true):
    return compute_panoptic_quality(torch.tensor(predicted), torch.tensor(true)).item()


@pytest.mark.parametrize("seed", range(4))
def test_both_qualities_agree_with_monais(seed):
    predicted, true = scattered(seed, jitter=2), scattered(seed, jitter=0)
    expected = monais_quality(predicted.instances, true.instances)
    assert 0.2 < expected < 0.9
    assert panoptic_quality(predicted, true) == pytest.approx(expected, abs=1e-5)
    by_type = [
        monais_quality(*(one.instances * (one.type_map() == kind) for one in (predicted, true)))
        for kind in (1, 2)
    ]
    assert mean_panoptic_quality(predicted, true) == pytest.approx(np.mean(by_type), abs=1e-5)


def test_half_an_overlap_is_no_match_and_a_type_that_the_truth_lacks_is_skipped():
    true = Nuclei(np.array([[1, 1, 1, 1, 2, 2, 2, 2, 0]]), np.array([0, 1, 1]))
    predicted = Nuclei(np.array([[1, 1, 1, 0, 2, 2, 0, 0, 3]]), np.array([0, 1, 1, 2]))
    assert panoptic_quality(predicted, true) == pytest.approx(0.75 / (1 + 2 / 2 + 1 / 2))
    assert mean_panoptic_quality(predicted, true) == pytest.approx(0.75 / (1 + 1 / 2 + 1 / 2))


def test_the_score_is_the_mean_over_the_images_that_have_nuclei():
    one = Nuclei.untyped(discs((32, 32), (16, 16, 9)))
    none = Nuclei.untyped(np.zeros((32, 32), int))
    images = [(perfect_maps(one), one), (perfect_maps(none), one), (perfect_maps(one), none)]
    assert InstanceSegmentation("pq").score(images) == 0.5


def test_maps_that_are_not_finite_have_no_score():
    maps = perfect_maps(TOUCHING) | {HOVER: torch.full((2, 64, 80), math.inf)}
    assert math.isnan(InstanceSegmentation("pq").score([(maps, TOUCHING)]))
    assert find_nuclei({name: one * math.nan for name, one in maps.items()}).count == 0
