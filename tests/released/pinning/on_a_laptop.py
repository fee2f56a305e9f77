"""Run folders, what the command says of them, and the winners and the policy that it pulls."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import networks
import numpy as np
import studies
import torch
from PIL import Image
from studies import WORK

from boss_trainer.exported import load
from boss_trainer.transforms import PolicyAugment
from tests.testbed.processes import run

BOSS = Path(sys.executable).with_name("boss")
EPOCHS_BEFORE_THE_KILL = 15


def pin(out):
    WORK.mkdir()
    try:
        shutil.copytree(out / "images", WORK / "images")
        studies.WEIGHTS.write_bytes(studies.PRETRAINED)
        finish(WORK / "finished")
        studies.PAUSE.touch()
        interrupt(WORK / "half-finished")
        studies.PAUSE.unlink()
        pull(WORK / "finished/runs", WORK / "pulled")
        shutil.copytree(WORK, out, dirs_exist_ok=True)
    finally:
        shutil.rmtree(WORK)


def finish(folder):
    files = [write(manifest, folder) for manifest in studies.FINISHED]
    printed = run(BOSS, "run", *files, "--dir", folder / "runs", "-o", "json").stdout
    (folder / "statuses.jsonl").write_text(printed)
    list_trials(folder)


def interrupt(folder):
    """Kill the command together with its trainer, as a power cut would."""
    env = os.environ | {"BOSS_SNAPSHOT_SECONDS": "0.02"}
    for manifest, trial in studies.HALF_FINISHED:
        command = [BOSS, "run", write(manifest, folder), "--dir", folder / "runs"]
        logs = f"runs/local/{manifest['metadata']['name']}*/trial-{trial}/*/trainer.log"
        line = f"Epoch {EPOCHS_BEFORE_THE_KILL}:"
        with subprocess.Popen(command, env=env) as process:
            while not any(line in log.read_text() for log in folder.glob(logs)):
                assert process.poll() is None, "it ended before it could be interrupted"
                time.sleep(0.005)
            if "script" in manifest["spec"]:  # it has paused, so that its snapshot is whole
                time.sleep(5)
            process.kill()
        time.sleep(1)
        [log] = folder.glob(logs)
        assert log.with_name("snapshot.safetensors").exists()
        assert not log.with_name("result.json").exists(), "the trial needs more epochs"
    for result in folder.rglob("result.json"):  # as the next clean-up would, to save space
        result.with_name("snapshot.safetensors").unlink(missing_ok=True)
    list_trials(folder)


def write(manifest, folder):
    file = folder / f"manifests/{manifest['metadata']['name']}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(manifest, indent=2))
    for code in (studies.NETWORKS, studies.SCRIPT):
        shutil.copy(code, file.parent)
    return file


def list_trials(folder):
    (folder / "trials").mkdir()
    for file in folder.glob("manifests/*.json"):
        for form in ("csv", "json"):
            listed = run(BOSS, "trials", file.stem, "--dir", folder / "runs", "-o", form).stdout
            (folder / f"trials/{file.stem}.{form}").write_text(listed)


def pull(runs, folder):
    for manifest in studies.FINISHED:
        name, script = manifest["metadata"]["name"], manifest["spec"].get("script")
        if not script or "checkpoint" in script:
            run(BOSS, "pull", name, "--dir", runs, "--out", folder / name)
    stripes = sorted(WORK.glob("images/stripes/*/*.png"))
    slide = WORK / "images/nuclei/images/0.png"

    classifier = load(folder / "classifier")
    segmenter = load(folder / "segmenter", factory=networks.Outliner)
    nuclei = segmenter.segment(slide)
    assert nuclei.count

    pixels = torch.from_numpy(np.stack([Image.open(file) for file in stripes])).movedim(-1, 1)
    torch.manual_seed(0)
    augmented = PolicyAugment(folder / "search/policy.json")(pixels)
    assert not augmented.equal(pixels)

    np.savez_compressed(
        folder / "outputs.npz",
        logits=classifier(classifier.preprocess(*stripes)),
        instances=nuclei.instances,
        augmented=augmented,
        **segmenter(segmenter.preprocess(slide)),
    )
