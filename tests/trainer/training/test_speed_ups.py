"""What makes trials fast must not change what they learn."""

import contextlib
import logging
import threading

import numpy as np
import pytest
import torch
from torch import nn

from boss_core.api.known_parameters import REGULARIZERS
from boss_core.programs.recipe.training import Augmentation
from boss_core.programs.registry import read_assignment
from boss_trainer.jobs.components import Components
from boss_trainer.models import weights
from boss_trainer.runtime import mixed_precision
from boss_trainer.tasks.definition import TaskDefinition
from boss_trainer.training import graph
from boss_trainer.training.loop import Loop
from boss_trial import stopwatch
from boss_trial.workspace import Workspace
from tests.trainer.feeding import feed_of

AUGMENTATION = {"cropPadding": 1, "flip": True, "cutout": 2}


@pytest.mark.parametrize(
    ("precision", "has_bf16", "trains_in"),
    [
        (None, True, torch.bfloat16),
        (None, False, torch.float32),
        ("Float32", True, torch.float32),
        ("BFloat16", False, torch.bfloat16),
    ],
)
def test_training_follows_the_precision_and_scoring_stays_in_fp32(
    attempt, monkeypatch, precision, has_bf16, trains_in
):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bf16})
    seen = set()

    def note(module, _, output):
        if isinstance(module, nn.Linear):
            seen.add((module.training, output.dtype))

    with nn.modules.module.register_module_forward_hook(note):
        finished = attempt({"batchSize": 16}, training={"epochs": 2, "precision": precision})
    assert seen == {(True, trains_in), (False, torch.float32)}
    assert finished.result.score > 0.7


def test_losses_get_fp32_from_a_network_in_bf16():
    assert mixed_precision.forward(nn.Linear(2, 2), torch.ones(1, 2), True).dtype == torch.float32


def test_each_moment_counts_once_for_the_innermost_phase(monkeypatch):
    monkeypatch.setattr(stopwatch.time, "monotonic", iter([1, 3, 7, 15, 31]).__next__)
    watch = stopwatch.Stopwatch(0)
    with watch.timing("training"), watch.timing("evaluation"):
        pass
    spent = {"startUp": 1 + 16, "data": 0, "training": 2 + 8, "evaluation": 4, "upload": 0}
    assert watch.timings().to_dict() == spent


def test_a_trial_books_its_time_under_the_phase_that_spent_it(attempt, monkeypatch):
    now = [0]
    monkeypatch.setattr(stopwatch.time, "monotonic", lambda: now[0])

    def takes(seconds, owner, name):
        work = getattr(owner, name)

        def slowed(*args):
            now[0] += seconds
            return work(*args)

        monkeypatch.setattr(owner, name, slowed)

    takes(1, Components, "student")
    takes(10, TaskDefinition, "feeds")
    takes(100, Loop, "train_epoch")
    takes(1000, Components, "score")
    takes(5, weights, "to_bytes")
    spent = {"startUp": 1, "data": 10, "training": 200, "evaluation": 2000, "upload": 5}
    assert attempt().result.timings.to_dict() == spent


def test_both_parents_are_fetched_at_once_and_only_once(attempt, monkeypatch):
    student, teacher = attempt(seed=1), attempt(seed=2)
    store, parents = student.store, {"student": student.checkpoint, "teacher": teacher.checkpoint}
    first = read_assignment(student.read("assignment.json"))
    store.write("child/assignment.json", first.replace(**parents).to_bytes())
    expected = [parent.read("model.safetensors") for parent in (student, teacher)]
    workspace, read = Workspace(store, "child"), store.read

    meeting = threading.Barrier(2, timeout=30)  # which a read on its own never gets past
    monkeypatch.setattr(store, "read", lambda *a, **k: (meeting.wait(), read(*a, **k))[1])
    workspace.prefetch_inputs()
    assert [workspace.fetch(parent) for parent in parents.values()] == expected


def test_without_a_gpu_a_trial_that_asks_for_a_graph_runs_eagerly_and_says_so(attempt, caplog):
    asked = attempt(training={"epochs": 2, "compilation": "CudaGraph"})
    assert caplog.text.count("Running without a CUDA graph, as there is no GPU.") == 1
    assert asked.result.weights == attempt().result.weights


class TestWhichStepsAreReplayed:
    """Replay on a CPU, with a recording that reruns the step on its original tensors."""

    @pytest.fixture
    def replays(self, monkeypatch):
        replays = []

        def recorded(work):
            result = torch.zeros(())
            return lambda: replays.append(result.copy_(work()).item()), result

        monkeypatch.setattr(graph, "_recorded", recorded)
        monkeypatch.setattr(graph, "_on_a_side_stream", contextlib.nullcontext)
        monkeypatch.setattr(graph, "_recording_syncs", lambda: contextlib.nullcontext([]))
        return replays

    @pytest.fixture
    def run(self, replays):
        def run():
            step = graph.GraphedStep(lambda batch: (batch[0] * batch[1]["y"]).mean(), int)
            sizes = [4, 4, 2, 4, 4, 2, 4]
            batches = ((torch.ones(n), {"y": torch.full([n], i)}) for i, n in enumerate(sizes))
            assert torch.stack([*map(step, batches)]).tolist() == list(range(7))
            return replays

        return run

    def test_full_batches_are_after_three_and_short_ones_never(self, run):
        assert run() == [4, 6]

    def test_a_replay_takes_stored_pixels_and_augments_them_anew(self, replays):
        images = np.random.default_rng(0).integers(256, size=(16, 8, 8, 3), dtype=np.uint8)
        feed, indices = feed_of(images, Augmentation(**AUGMENTATION)), [torch.arange(16)] * 6
        torch.manual_seed(0)
        expected = [inputs.sum().item() for inputs, _ in feed.batches(indices)]

        step = graph.GraphedStep(lambda raw: raw.finished()[0].sum(), int)
        torch.manual_seed(0)
        for raw in feed.raw_batches(indices):
            assert np.array_equal(raw.inputs, images)
            step(raw)
        assert replays == expected[3:]
        assert len(set(replays)) == 3

    def test_none_is_if_the_step_waits_for_the_gpu(self, run, monkeypatch, caplog):
        monkeypatch.setattr(
            graph, "_recording_syncs", lambda: contextlib.nullcontext(["net.py:7"])
        )
        assert run() == []
        assert "waits for the GPU at net.py:7" in caplog.text

    def test_none_is_if_the_capture_fails(self, run, monkeypatch, caplog):
        def refuse(_):
            raise RuntimeError("not permitted")

        monkeypatch.setattr(graph, "_recorded", refuse)
        assert run() == []
        assert caplog.text.count("the capture failed: not permitted") == 1


class Waiting(nn.Linear):
    def __init__(self):
        super().__init__(64, 10)

    def forward(self, images):
        return super().forward(images.flatten(1) / images.abs().max().item())


@pytest.mark.gpu
class TestOnAGpu:
    @pytest.mark.parametrize(
        ("optimizer", "loss"), [("sgd", "mse"), ("adamw", "kl"), ("sgd", "fitnets")]
    )
    def test_a_graph_ends_where_eager_steps_do(
        self, attempt, monkeypatch, caplog, optimizer, loss
    ):
        monkeypatch.setattr(torch.backends.cudnn, "deterministic", True)
        replays, replay = [], torch.cuda.CUDAGraph.replay
        monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda g: replays.append(replay(g)))
        training = {"epochs": 2, "optimizer": {"name": optimizer}, "precision": "Float32"}
        training |= {"schedule": {"interval": "Step"}, "maxGradientNorm": 5}
        training |= {"augmentation": AUGMENTATION}
        fields = {"teacher": attempt().checkpoint, "distillation_loss": {"name": loss}}
        eager, graphed = (
            attempt(
                {"alpha": 0.5, "learningRate": 1e-3},
                "cuda",
                training=training | {"compilation": compilation},
                **fields,
            )
            for compilation in ("Eager", "CudaGraph")
        )
        assert len(replays) == 2 * (400 // 64) - 3, caplog.text
        torch.testing.assert_close(graphed.weights, eager.weights, atol=2e-3, rtol=1e-2)

    def test_a_graph_thaws_the_backbone_and_takes_every_regularizer(self, attempt, caplog):
        fields = {"backbone": {"freezeBackbone": 0.5, "layerDecay": 0.9}}
        training = {"epochs": 2, "precision": "Float32"}
        eager, graphed = (
            attempt(None, "cuda", training=training | {"compilation": compilation}, **fields)
            for compilation in ("Eager", "CudaGraph")
        )
        torch.testing.assert_close(graphed.weights, eager.weights, atol=2e-3, rtol=1e-2)
        training = {"epochs": 1, "compilation": "CudaGraph"}
        attempt(None, "cuda", training=training, regularizers=dict.fromkeys(REGULARIZERS, 0.3))
        assert "without a CUDA graph" not in caplog.text

    def test_a_model_that_waits_for_the_gpu_runs_eagerly(self, attempt, monkeypatch, caplog):
        monkeypatch.setattr("boss_trainer.models.networks.build", lambda *_, **__: Waiting())
        with caplog.at_level(logging.WARNING):
            finished = attempt(device="cuda", training={"epochs": 2, "compilation": "CudaGraph"})
        assert finished.result.outcome == "Succeeded"
        assert "waits for the GPU at" in caplog.text
