import collections

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision import transforms

from boss_core.api.policy import OPERATIONS, PolicySource, Step
from boss_core.programs.recipe.training import Augmentation
from boss_trainer.augment import BatchPolicy, magnitudes, operations, policies
from boss_trainer.feeds import images as image_feeds
from tests.trainer.feeding import feed_of, shuffled

CPU = torch.device("cpu")
FILL = [10, 120, 230]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def step(op, probability=1, magnitude=0):
    return Step(op=op, probability=probability, magnitude=magnitude)


def source_of(*sub_policies):
    return PolicySource(sub_policies=list(sub_policies))


EVERY_OPERATION = source_of(
    *([step(first, 1, 7), step(OPERATIONS[i - 3], 0.5, 3)] for i, first in enumerate(OPERATIONS))
)
EVERYTHING = Augmentation(policy=EVERY_OPERATION, crop_padding=2, flip=True, cutout=4)


def noise(*shape):
    return torch.randint(256, shape, dtype=torch.uint8)


def epoch_of(images, size, augmentation, device="cpu"):
    return shuffled(feed_of(images, augmentation, device, normalised=False), size)


def shares_of_outcomes(source, row, count=8000):
    """How often a grey image with this one row of pixels becomes each other row."""
    images = torch.tensor(row, dtype=torch.uint8).view(1, 1, -1, 1).repeat(count, 1, 1, 1)
    results = BatchPolicy(source, 1, len(row), [0])(images).flatten(1).tolist()
    return {row: n / count for row, n in collections.Counter(map(tuple, results)).items()}


@pytest.mark.parametrize(
    ("ops", "signed", "expected"),
    [
        ("ShearX ShearY", True, [0, 0.0747, 0.075, 0.15, 0.27, 0.3]),
        ("TranslateX TranslateY", True, [0, 2, 2, 5, 9, 10]),
        ("Rotate", True, [0, 7, 7, 15, 27, 30]),
        ("Solarize", False, [256, 193, 192, 128, 26, 0]),
        ("Posterize", False, [4, 4, 3, 2, 1, 0]),
        ("Contrast Color Brightness Sharpness", False, [0.1, 0.5482, 0.55, 1, 1.72, 1.9]),
    ],
)
def test_magnitudes_mean_what_they_do_in_bo_aug(ops, signed, expected):
    for op in ops.split():
        for magnitude, value in zip([0, 2.49, 2.5, 5, 9, 10], expected, strict=True):
            values = magnitudes.values_of(step(op, 1, magnitude), 32, 32)
            assert values == pytest.approx((value, -value if signed else value))


def test_translation_grows_with_the_side_that_it_moves_along():
    assert magnitudes.values_of(step("TranslateX", 1, 9), height=8, width=224) == (63, -63)
    assert magnitudes.values_of(step("TranslateY", 1, 9), height=8, width=224) == (2, -2)


def test_each_image_draws_one_of_the_sub_policies():
    source = source_of([step("Invert")], [step("Posterize")], [step("Brightness"), step("Invert")])
    thirds = {(155,): 1 / 3, (96,): 1 / 3, (245,): 1 / 3}
    assert shares_of_outcomes(source, [100]) == pytest.approx(thirds, abs=0.02)


def test_the_steps_run_in_order_and_each_tosses_its_own_coin():
    source = source_of([step("Invert", 0.3), step("Posterize", 0.8)])
    expected = {(100,): 0.7 * 0.2, (155,): 0.3 * 0.2, (96,): 0.7 * 0.8, (144,): 0.3 * 0.8}
    assert shares_of_outcomes(source, [100]) == pytest.approx(expected, abs=0.02)


def test_each_step_draws_its_own_fair_sign():
    one_pixel = step("TranslateX", 1, 8)
    expected = {(3, 4, 0, 0): 0.25, (0, 2, 3, 4): 0.25, (1, 2, 3, 0): 0.25, (0, 0, 1, 2): 0.25}
    shares = shares_of_outcomes(source_of([one_pixel, one_pixel]), [1, 2, 3, 4])
    assert shares == pytest.approx(expected, abs=0.02)


def test_a_step_with_probability_0_never_runs():
    assert shares_of_outcomes(source_of([step("Invert", 0)]), [100]) == {(100,): 1}


def test_a_policy_that_names_a_file_is_refused():
    with pytest.raises(ValueError, match="unresolved"):
        BatchPolicy(PolicySource(uri="policy.json"), 4, 4, FILL)


def forced(monkeypatch, randint, rand=()):
    """Makes torch.randint return these integers, and torch.rand these numbers, call by call."""
    integers, numbers = iter(randint), iter(rand)
    monkeypatch.setattr(torch, "randint", lambda *_, **__: torch.tensor(next(integers)))
    monkeypatch.setattr(torch, "rand", lambda *_, **__: torch.tensor(next(numbers)))


def outcomes(actions, image, coin=0):
    """The bytes of the image after the actions, for each combination of signs."""
    images, fill = image[None], torch.tensor(FILL, dtype=torch.uint8)
    for operation, probability, values in actions:
        if coin < probability:
            signed = torch.tensor(values, dtype=torch.float64).repeat(len(images))
            images = operations.apply(operation, images.repeat_interleave(2, 0), signed, fill)
    return frozenset(one.tobytes() for one in images.numpy())


@pytest.mark.parametrize("coin", [0.05, 0.55])
def test_autoaugment_does_what_torchvisions_does(coin, monkeypatch):
    image = noise(24, 40, 3) // 2 + 30
    theirs = transforms.AutoAugment(transforms.AutoAugmentPolicy.CIFAR10, fill=tuple(FILL))
    ours = magnitudes.sub_policies_of(PolicySource(name="autoaugment"), 24, 40)
    assert len(ours) == 25
    for index, actions in enumerate(ours):
        expected = set()
        for signs in np.ndindex(2, 2):
            forced(monkeypatch, [index, signs], [[coin, coin]])
            expected.add(theirs(Image.fromarray(image.numpy())).tobytes())
        assert outcomes(actions, image, coin) == expected, actions


def test_trivialaugment_gives_each_result_as_often_as_torchvisions(monkeypatch):
    image = noise(24, 40, 3) // 2 + 30
    theirs = transforms.TrivialAugmentWide(fill=tuple(FILL))
    expected = collections.Counter()
    for operation, level in np.ndindex(14, 31):
        results = set()
        for sign in range(2):
            forced(monkeypatch, [operation, level, sign])
            results.add(theirs(Image.fromarray(image.numpy())).tobytes())
        expected[frozenset(results)] += 1
    ours = magnitudes.sub_policies_of(PolicySource(name="trivialaugment"), 24, 40)
    assert collections.Counter(outcomes(actions, image, 0.999) for actions in ours) == expected


@pytest.mark.parametrize("name", ["autoaugment", "trivialaugment"])
def test_a_named_policy_changes_most_training_images_but_not_all(name):
    images = noise(1, 16, 16, 3).repeat(500, 1, 1, 1)
    [(inputs, _)] = epoch_of(images, 500, Augmentation(policy={"name": name}))
    changed = (inputs.round() != images.movedim(-1, 1)).flatten(1).any(1)
    assert 0.6 < changed.float().mean() < 0.95


@pytest.mark.parametrize("chunk_bytes", [1, 1000, 2**22])
def test_images_keep_their_labels_through_chunks_and_groups(chunk_bytes, monkeypatch):
    monkeypatch.setattr(image_feeds, "CHUNK_BYTES", chunk_bytes)
    monkeypatch.setattr(policies, "GROUP_BYTES", 2500)
    images = noise(96, 4, 4, 3)
    # Three ways to invert an image, so that the images are sorted apart and back.
    source = source_of(
        [step("Invert")],
        [step("Solarize", 1, 10), step("Rotate", 0.5, 0)],
        [step("Color", 0.5, 5), step("Invert")],
    )
    epoch = list(epoch_of(images, 8, Augmentation(policy=source)))
    assert [len(labels) for _, labels in epoch] == [8] * 12
    assert len(torch.cat([labels for _, labels in epoch]).unique()) == 96
    for inputs, labels in epoch:
        assert torch.equal(inputs.round().movedim(1, -1), 255.0 - images[labels])


def test_uncovered_pixels_have_the_mean_colour():
    images = torch.tensor([[0, 100, 200], [20, 140, 250]], dtype=torch.uint8)
    shifted = Augmentation(policy=source_of([step("TranslateX", 1, 8)]))
    [(inputs, _)] = shuffled(feed_of(images.view(2, 1, 1, 3).repeat(1, 4, 4, 1), shifted), 2)
    assert (inputs.abs() < 1e-4).sum((2, 3)).tolist() == [[4] * 3] * 2


def test_the_policy_comes_before_the_crop_and_cutout():
    images = torch.full((50, 4, 4, 3), 55, dtype=torch.uint8)
    for later in [{"crop_padding": 1}, {"cutout": 2}]:
        augmentation = Augmentation(policy=source_of([step("Invert")]), **later)
        [(inputs, _)] = epoch_of(images, 50, augmentation)
        assert inputs.round().unique().tolist() == [0, 200]


@pytest.mark.parametrize("shape", [(4, 4, 1), (5, 9, 3), (1, 1, 3)])
def test_an_epoch_leaves_the_stored_images_untouched(shape):
    images = noise(100, *shape)
    feed = feed_of(images, EVERYTHING)
    epochs = []
    for _ in range(2):
        torch.manual_seed(0)
        epochs.append(torch.cat([inputs for inputs, _ in shuffled(feed, 16)]))
    assert torch.equal(*epochs)


def test_the_seed_decides_every_draw():
    images = noise(64, 8, 8, 3)

    def epoch(seed):
        torch.manual_seed(seed)
        return torch.cat([inputs for inputs, _ in epoch_of(images, 16, EVERYTHING)])

    assert torch.equal(epoch(1), epoch(1))
    assert not torch.equal(epoch(1), epoch(2))


def test_large_images_are_taken_a_batch_at_a_time_and_changed_one_by_one(monkeypatch):
    sizes, apply = [], operations.apply

    def recording(operation, images, *arguments):
        sizes.append(len(images))
        return apply(operation, images, *arguments)

    monkeypatch.setattr(operations, "apply", recording)
    images = noise(4, 1024, 1024, 3)
    inverted = Augmentation(policy=source_of([step("Invert")]))
    inputs, labels = next(epoch_of(images, 2, inverted))
    assert sizes == [1, 1]
    assert torch.equal(inputs.round().movedim(1, -1), 255.0 - images[labels])


@pytest.mark.parametrize("fits", [True, False], ids=["resident", "streamed"])
def test_an_epoch_reads_nothing_back_from_the_device(fits, monkeypatch):
    monkeypatch.setattr(image_feeds, "_cache_device", lambda _, device: device if fits else None)
    epoch = list(epoch_of(noise(64, 224, 224, 3), 32, EVERYTHING, "meta"))
    assert [inputs.shape for inputs, _ in epoch] == [(32, 3, 224, 224)] * 2
    assert all(inputs.is_meta and labels.is_meta for inputs, labels in epoch)


def test_a_trial_trains_on_the_images_that_its_policy_makes(attempt):
    def score_with(probability):
        policy = source_of([step("Posterize", probability, 10)])  # leaves nothing to learn from
        return attempt(training={"epochs": 3, "augmentation": {"policy": policy}}).result.score

    assert score_with(probability=1) < 0.3 < 0.5 < score_with(probability=0.1)


@pytest.mark.gpu
def test_on_a_gpu_a_policy_gives_the_same_images_as_on_a_cpu():
    images, policy = noise(500, 24, 40, 3), BatchPolicy(EVERY_OPERATION, 24, 40, FILL)
    with torch.random.fork_rng():
        on_gpu = policy(images.cuda())
    assert torch.equal(on_gpu.cpu(), policy(images))


@pytest.mark.gpu
@pytest.mark.parametrize("free_bytes", [2**34, 0], ids=["resident", "streamed"])
def test_on_a_gpu_an_epoch_with_a_policy_never_synchronises(free_bytes, monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (free_bytes, 2**34))
    feed = feed_of(noise(256, 224, 224, 3), EVERYTHING, "cuda")
    torch.cuda.set_sync_debug_mode("error")
    try:
        epoch = list(shuffled(feed, 64))
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert all(inputs.is_cuda and inputs.isfinite().all() for inputs, _ in epoch)
