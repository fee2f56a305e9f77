"""Which device an attempt takes, what it says of it, and how it sets torch up for it."""

import json
import signal

import pytest
import torch
from torch import nn

from boss_core.contract import EXIT_MISCONFIGURED, GPUS_VARIABLE
from boss_core.store import FolderStore
from boss_trainer.__main__ import main
from boss_trainer.runtime import devices, tf32
from boss_trial import heartbeat
from boss_trial.errors import MisconfiguredError

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90a", "sm_100", "sm_120"]
CUDA_12 = ["sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90"]
BROKEN = {"starts": False, "found": 0}


@pytest.fixture
def choose_on(monkeypatch):
    def fail():
        raise RuntimeError("No CUDA GPUs are available")

    def choose(
        given="1", found=1, starts=True, cuda="13.0", driver=(13, 0), card=(9, 0), kernels=CUDA_13
    ):
        monkeypatch.setenv(GPUS_VARIABLE, given)
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(devices, "_newest_cuda_of_driver", lambda: driver)
        monkeypatch.setattr(torch.cuda, "init", fail)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: starts)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: found)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: kernels)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: card)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Card")
        return devices.choose_device().type

    return choose


@pytest.mark.parametrize(
    ("node", "device"),
    [
        (BROKEN | {"given": ""}, "cpu"),
        (BROKEN | {"given": "0"}, "cpu"),
        ({"given": ""}, "cuda"),
        ({"given": "2", "found": 2}, "cuda"),
        ({"card": (8, 9)}, "cuda"),
        ({"card": (7, 0), "kernels": CUDA_12}, "cuda"),
        ({"card": (12, 0), "kernels": [*CUDA_12, "compute_90"]}, "cuda"),
    ],
)
def test_a_gpu_that_works_is_taken_and_the_cpu_only_if_there_is_none(choose_on, node, device):
    assert choose_on(**node) == device


@pytest.mark.parametrize(
    ("node", "cause_and_advice"),
    [
        (BROKEN | {"cuda": None}, "built without CUDA. Install a CUDA build"),
        (BROKEN | {"driver": None}, "no NVIDIA driver.*runtimeClassName.*/usr/local/nvidia/lib64"),
        (BROKEN | {"driver": (12, 4)}, r"supports CUDA 12\.4.*for 13\.0.*the CUDA 12 image"),
        (BROKEN | {"driver": (11, 8)}, r"Update the driver\.$"),
        ({"given": "", "starts": False, "driver": (12, 4)}, "Update the driver"),
        (BROKEN, "CUDA_VISIBLE_DEVICES.*No CUDA GPUs are available"),
        ({"given": "2"}, "given 2 GPUs and finds 1"),
        ({"card": (7, 0)}, r"no kernels for the Card \(compute capability 7\.0\).*CUDA 12 image"),
        ({"card": (10, 0), "kernels": CUDA_12}, "no kernels.*a newer CUDA"),
        ({"given": "all"}, "BOSS_GPUS must be a number"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_not_traded_for_the_cpu(choose_on, node, cause_and_advice):
    with pytest.raises(MisconfiguredError, match=cause_and_advice):
        choose_on(**node)


def test_an_export_without_its_gpu_ends_before_any_work_and_says_why_last(
    attempt, monkeypatch, caplog
):
    export = attempt(winner=attempt(training={"epochs": 1}).checkpoint)
    export.store.write("again/assignment.json", export.read("assignment.json"))
    env = {"BOSS_STORE": export.store.uri, "BOSS_ATTEMPT": "again"}
    for name, value in (env | {GPUS_VARIABLE: "1"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # pytest keeps its own handlers
    for package in ("boss_trainer", "boss_trial"):
        caplog.set_level("INFO", package)  # as main does, but undone after the test
    assert main() == EXIT_MISCONFIGURED
    assert caplog.text.splitlines()[-1].endswith(caplog.messages[-1])
    assert caplog.messages[-1].startswith("The trainer cannot use its GPU.")
    assert [file.name for file in export.store.path_of("again").iterdir()] == ["assignment.json"]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_all_progress_and_the_result_name_the_device(attempt, monkeypatch, caplog, device):
    name = "cpu" if device == "cpu" else torch.cuda.get_device_name()
    reports, write = [], FolderStore.write

    def note(store, key, data):
        if key.endswith("progress.json"):
            reports.append(json.loads(data))
        write(store, key, data)

    monkeypatch.setattr(FolderStore, "write", note)
    monkeypatch.setattr(heartbeat, "_PERIOD_SECONDS", 0.005)
    with caplog.at_level("INFO", "boss_trainer"):
        result = attempt(device=device, training={"epochs": 1}).result
    assert reports[0]["beat"] == 0 < reports[-1]["beat"]
    assert {report["device"] for report in reports} == {result.device} == {name}
    assert f"Trial 0 on {name} with" in caplog.text


def test_an_attempt_sends_no_operation_through_triton(attempt):
    def is_overridden():
        kernels = torch._C._dispatch_dump("aten::bmm").splitlines()
        return any(line.startswith("CUDA:") and "_native" in line for line in kernels)

    if python_native := getattr(torch.backends, "python_native", None):
        python_native.triton.enabled = True
        assert is_overridden()
    attempt(training={"epochs": 1})
    assert not is_overridden()


def in_tf32():
    backends = torch.backends
    operations = {"conv": backends.cudnn.conv, "matmul": backends.cuda.matmul}
    return frozenset(name for name, one in operations.items() if one.fp32_precision == "tf32")


@pytest.mark.parametrize("asks_for_tf32", [False, True])
def test_scores_never_use_tf32_and_training_only_if_the_users_code_asks(attempt, asks_for_tf32):
    seen = set()

    def note(module, *_):
        if asks_for_tf32 and module.training:
            torch.backends.cuda.matmul.allow_tf32 = True
        seen.add((module.training, in_tf32()))

    with nn.modules.module.register_module_forward_hook(note):
        trial = attempt(training={"epochs": 2, "precision": "Float32"}, score_test=True)
        attempt(winner=trial.checkpoint)
    in_training = frozenset(["matmul"] if asks_for_tf32 else [])
    assert seen == {(True, in_training), (False, frozenset())}
    assert in_tf32() == {"conv"}  # torch's default is back


def test_code_that_reads_torchs_older_switches_works_with_tf32_off_and_afterwards():
    with tf32.disabled():
        assert not torch.backends.cudnn.allow_tf32
        assert torch.get_float32_matmul_precision() == "highest"
    assert torch.backends.cudnn.allow_tf32


@pytest.mark.gpu
def test_with_tf32_off_a_gpu_convolves_as_exactly_as_fp32_allows():
    images, kernels = torch.randn(16, 64, 16, 16), torch.randn(64, 64, 3, 3)
    with tf32.disabled():
        on_gpu = torch.conv2d(images.cuda(), kernels.cuda()).cpu()
    exact = torch.conv2d(images.double(), kernels.double())
    assert (on_gpu - exact).abs().mean() < 1e-3  # TF32's rounding would make it about 6e-3
