import copy

import numpy as np
import pytest
import torch

from boss_core.api.distillation import DistillationLoss
from boss_core.programs.recipe.assignments import Train
from boss_core.programs.recipe.training import Training
from boss_trainer.feeds import images as image_feeds
from boss_trainer.feeds.datasets import DatasetFeed
from boss_trainer.models import build_model
from boss_trainer.runtime.ranks import Ranks
from boss_trainer.tasks.classification.task import Classification
from boss_trainer.training import optimization
from boss_trainer.training.epoch_plan import plan_epoch
from boss_trainer.training.learner import Learner, Teacher
from boss_trainer.training.loop import Loop
from boss_trainer.training.optimization import Optimizer, learning_rates
from boss_trial.errors import MisconfiguredError
from tests.builders import manifest
from tests.trainer.feeding import feed_of, shuffled

PARAMETERS = {"learningRate": 0.1, "momentum": 0.9, "weightDecay": 0.01, "batchSize": 8}
AUGMENTED = Training(
    augmentation={"cropPadding": 2, "flip": True, "cutout": 4}, max_gradient_norm=5
)
IMAGES = np.random.default_rng(0).integers(256, size=(20, 8, 8, 3), dtype=np.uint8)


def loop_of(model, training, teacher=None, **parameters):
    parameters, task = PARAMETERS | parameters, Classification("accuracy")
    recipe = {"dataset": {"name": "digits"}, "model": {"name": "convnet"}, "training": training}
    assignment = Train(**recipe, trial=0, seed=0, parameters=parameters)
    assignment = Train(
        **manifest()["spec"], training=training, trial=0, seed=0, parameters=parameters
    )
    teacher = teacher and Teacher([teacher], 0.5, DistillationLoss(), None)
    learner = Learner(model, task, teacher, bf16=next(model.parameters()).is_cuda)
    fused = not next(model.parameters()).is_meta
    optimizer = Optimizer(learner, training, parameters, fused=fused)
    return Loop(assignment, learner, optimizer, Ranks(), int)


def loop_on(device, training=AUGMENTED, **parameters):
    student, teacher = (build_model("convnet", (8, 8, 3), 20).to(device) for _ in range(2))
    return loop_of(student, training, teacher, **parameters), feed_of(
        IMAGES, training.augmentation, device
    )


def one_epoch(loop, feed):
    assignment = loop.assignment
    steps = plan_epoch(feed, assignment.parameters["batchSize"], assignment.training, Ranks())
    return loop.train_epoch(feed, steps, [0.1] * len(steps))


def flat(tensors):
    return torch.cat([tensor.flatten() for tensor in tensors])


def feed_of_tensors(inputs, labels):
    dataset = torch.utils.data.TensorDataset(inputs, labels)
    dataset.targets = labels
    return DatasetFeed(dataset, torch.arange(len(labels)), torch.device("cpu"))


def test_no_step_reads_a_value_back_from_the_device():
    # Tensors on the meta device have no values, so any attempt to read one raises.
    assert one_epoch(*loop_on("meta")).is_meta


@pytest.mark.parametrize("interval", ["Epoch", "Step"])
def test_the_optimiser_follows_torchs_cosine_schedule(interval, monkeypatch):
    loop, feed = loop_on("cpu", Training(epochs=4, schedule={"interval": interval}))
    used = []
    monkeypatch.setattr(optimization, "sgd", lambda *_, lr, **__: used.append(lr))
    list(loop.epochs(lambda _: feed, lambda: 0.5))

    reference = torch.optim.SGD(loop.learner.student.parameters(), lr=0.1)
    changes = 4 if interval == "Epoch" else 12
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(reference, changes)
    expected = []
    for _ in range(changes):
        expected += schedule.get_last_lr() * (12 // changes)
        reference.step()
        schedule.step()
    assert used == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "rates"),
    [
        ({}, [1, 1, 1, 1, 0.1, 0.1, 0.01, 0.01]),
        ({"milestones": [1, 7], "factor": 0.5}, [1, *[0.5] * 6, 0.25]),
        ({"milestones": []}, [1] * 8),
    ],
)
def test_a_step_schedule_drops_after_its_milestones(settings, rates):
    training = Training(epochs=8, schedule={"name": "step", **settings})
    assert [learning_rates(training, 1, e, 1)[0] for e in range(8)] == pytest.approx(rates)


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize(
    ("kind", "asked", "settings"),
    [
        (torch.optim.SGD, False, {"momentum": 0.9}),
        (torch.optim.SGD, True, {"momentum": 0.9, "nesterov": True}),
        (torch.optim.SGD, True, {"momentum": 0}),
        (torch.optim.AdamW, False, {}),
    ],
)
def test_the_optimiser_is_torchs_also_for_weights_that_sit_steps_out(kind, asked, settings, fused):
    torch.manual_seed(0)
    ours = torch.nn.ModuleList(torch.nn.Linear(3, 3) for _ in range(2))
    theirs, inputs = copy.deepcopy(ours), torch.randn(4, 3)
    reference = kind(theirs.parameters(), lr=0.1, weight_decay=0.01, **settings)
    training = Training(optimizer={"name": kind.__name__.lower(), "nesterov": asked})
    optimizer = Optimizer(ours, training, PARAMETERS | settings, fused=fused)
    optimizer.set_rate(0.1)
    for used in (1, 2, 1, 2):
        reference.zero_grad()
        for layer in (*ours[:used], *theirs[:used]):
            layer(inputs).square().mean().backward()
        optimizer.step()
        reference.step()
    torch.testing.assert_close(flat(ours.parameters()), flat(theirs.parameters()))


@pytest.mark.parametrize("limit", [None, 1000])
@pytest.mark.parametrize("kind", [torch.optim.Adam, torch.optim.AdamW])
@pytest.mark.parametrize("micro_batch", [None, 3])
def test_steps_are_torchs_own_also_when_the_batch_is_taken_in_parts(kind, limit, micro_batch):
    torch.manual_seed(0)
    model = torch.nn.Linear(5, 3).double()
    inputs, labels = torch.randn(8, 5).double(), torch.arange(8) % 3
    reference = copy.deepcopy(model)
    optimizer = kind(reference.parameters(), lr=0.1, weight_decay=0.3)
    settings = {"maxGradientNorm": limit, "microBatchSize": micro_batch}
    training = Training(optimizer={"name": kind.__name__.lower()}, **settings)
    loop, sizes = loop_of(model, training, weightDecay=0.3), set()
    model.register_forward_hook(lambda _, __, outputs: sizes.add(len(outputs)))
    for _ in range(3):
        optimizer.zero_grad()
        (expected := torch.nn.functional.cross_entropy(reference(inputs), labels)).backward()
        optimizer.step()
        torch.testing.assert_close(one_epoch(loop, feed_of_tensors(inputs, labels)), expected)
    torch.testing.assert_close(flat(model.parameters()), flat(reference.parameters()))
    assert max(sizes) == (micro_batch or 8)


@pytest.mark.parametrize(
    ("limit", "clips"), [(None, False), (0, False), (1000, False), (0.5, True)]
)
def test_a_step_follows_the_gradient_with_its_weight_decay_clipped_to_the_limit(limit, clips):
    torch.manual_seed(0)
    model = build_model("convnet", (8, 8, 3), 20).double()
    images, labels = torch.randn(8, 3, 8, 8).double(), torch.arange(8)

    reference = copy.deepcopy(model)
    before = flat(reference.parameters())
    loss = torch.nn.functional.cross_entropy(reference(images), labels)
    loss += 0.3 * before.square().sum() / 2
    gradient = flat(torch.autograd.grad(loss, list(reference.parameters())))
    if clips:
        assert gradient.norm() > 2 * limit
        gradient *= limit / gradient.norm()

    loop = loop_of(model, Training(max_gradient_norm=limit), weightDecay=0.3)
    one_epoch(loop, feed_of_tensors(images, labels))
    step = before - flat(model.parameters())
    torch.testing.assert_close(step, 0.1 * gradient, rtol=1e-5, atol=1e-12)


@pytest.mark.parametrize(
    ("size", "ranks", "lengths"),
    [(8, 1, [8, 8, 4]), (19, 1, [19]), (64, 1, [20]), (9, 2, [9, 9]), (7, 3, [7, 7, 6])],
)
@pytest.mark.parametrize("micro_batch", [None, 2, 3])
def test_the_ranks_together_see_each_image_once_but_never_one_alone(
    size, ranks, lengths, micro_batch
):
    def plan(rank):
        torch.manual_seed(0)
        training = Training(micro_batch_size=micro_batch)
        return plan_epoch(feed_of(IMAGES), size, training, Ranks(rank, ranks))

    steps = [sum(step, []) for step in zip(*map(plan, range(ranks)), strict=True)]  # noqa: RUF017
    assert [sum(len(piece.indices) for piece in step) for step in steps] == lengths
    assert [sum(piece.weight for piece in step) for step in steps] == pytest.approx(
        [ranks] * len(steps)
    )
    pieces = [piece.indices for step in steps for piece in step]
    assert len(torch.cat(pieces).unique()) == sum(lengths)
    assert min(map(len, pieces)) >= 2


def test_a_batch_that_is_too_small_for_the_gpus_is_refused():
    with pytest.raises(MisconfiguredError, match="fewer GPUs"):
        plan_epoch(feed_of(IMAGES), 6, Training(), Ranks(0, 4))


def test_balancing_draws_classes_equally_and_repeats_only_the_rare_one():
    labels = torch.tensor([2] * 90 + [0] * 10)[torch.randperm(100)]
    feed = feed_of_tensors(labels, labels)
    [[piece]] = plan_epoch(feed, 100, Training(balance_classes=True), Ranks())
    assert labels[piece.indices].bincount().tolist() == [50, 0, 50]
    assert labels[piece.indices.unique()].bincount().tolist() == [10, 0, 50]


@pytest.mark.parametrize("white", [255, 4095, 65535])
def test_normalised_images_have_mean_0_and_deviation_1_in_each_channel(white):
    dtype = np.uint8 if white == 255 else np.uint16
    levels = np.random.default_rng(0).integers(white + 1, size=IMAGES.shape, dtype=dtype)
    [(images, _)] = shuffled(feed_of(levels, white=white), 20)
    assert images.mean((0, 2, 3)).tolist() == pytest.approx([0] * 3, abs=1e-5)
    assert images.std((0, 2, 3), correction=0).tolist() == pytest.approx([1] * 3, abs=1e-5)
    assert len(images[:, 0].unique()) == len(np.unique(levels[..., 0]))
    assert images.is_contiguous(memory_format=torch.channels_last)


def test_a_policy_takes_16_bit_images_as_8_bit_ones():
    inverted = Training(
        augmentation={
            "policy": {"subPolicies": [[{"op": "Invert", "probability": 1, "magnitude": 0}]]}
        }
    )
    levels = np.array([0, 2056, 4095, 9000], np.uint16).reshape(1, 2, 2, 1)
    [(images, _)] = shuffled(
        feed_of(levels, inverted.augmentation, normalised=False, white=4095), 1
    )
    assert images.flatten().round().tolist() == [255, 127, 0, 0]


def test_a_streamed_trial_ends_with_the_same_weights_as_one_in_memory(attempt, monkeypatch):
    training = {"epochs": 2, "augmentation": {"cropPadding": 1, "policy": {"name": "autoaugment"}}}
    monkeypatch.setattr(image_feeds, "CHUNK_BYTES", 1)
    resident = attempt(training=training).result
    monkeypatch.setattr(image_feeds, "MAX_HOST_BYTES", 0)
    monkeypatch.setattr(image_feeds, "_loaded", lambda *_: pytest.fail("it loaded the split"))
    assert attempt(training=training).result.weights == resident.weights


@pytest.mark.gpu
@pytest.mark.parametrize("free_bytes", [2**34, 0], ids=["resident", "streamed"])
def test_on_a_gpu_an_epoch_runs_in_bf16_and_never_synchronises(free_bytes, monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (free_bytes, 2**34))
    loop, feed = loop_on("cuda")
    dtypes = set()
    loop.learner.student.register_forward_hook(lambda _, __, logits: dtypes.add(logits.dtype))
    one_epoch(loop, feed)
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = one_epoch(loop, feed)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()
    assert dtypes == {torch.bfloat16}


@pytest.mark.gpu
def test_on_a_gpu_a_trial_learns_as_on_a_cpu_and_its_weights_work_on_either(attempt):
    on_cpu, on_gpu = (attempt(device=name, training={"epochs": 8}) for name in ("cpu", "cuda"))
    assert on_gpu.result.score == pytest.approx(on_cpu.result.score, abs=0.05)
    tested = [attempt(winner=on_gpu.checkpoint, device=name) for name in ("cpu", "cuda")]
    assert tested[0].result.score == pytest.approx(tested[1].result.score, abs=0.01)
