"""AutoGluon MultiModal, in an environment of its own. It saves its test predictions.

python -m benchmarks.peers.automm SAMPLE OUT.npy CPU_SECONDS SEED
"""

import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from autogluon.multimodal import MultiModalPredictor
from lightning.pytorch.callbacks import timer

# The best of three networks on the tuning data, with as many epochs as fit the time.
SETTINGS = {
    "model.timm_image.checkpoint_name": "convnext_tiny.fb_in22k",
    "model.timm_image.image_size": 160,
    "optim.lr": 2e-4,
    "optim.max_epochs": 7,
    "env.batch_size": 8,  # the default of 128 would take one step in an epoch
    "env.num_workers": 0,
    "env.num_workers_inference": 0,
    "env.precision": 32,
    "optim.val_check_interval": 1.0,
}


def main(sample: str, out: str, seconds: str, seed: str) -> None:
    # Its time limit then counts CPU seconds, whatever else the machine is doing.
    timer.time = SimpleNamespace(monotonic=time.process_time)
    rows = pd.read_csv(Path(sample, "labels.csv"))
    rows["file"] = [str(Path(sample, file)) for file in rows.file]
    train, test = (rows[rows.split == split] for split in ("train", "test"))
    with tempfile.TemporaryDirectory() as folder:
        predictor = MultiModalPredictor("label", presets="medium_quality", path=f"{folder}/model")
        limit = round(float(seconds) - time.process_time())
        predictor.fit(
            train[["file", "label"]], hyperparameters=SETTINGS, time_limit=limit, seed=int(seed)
        )
        np.save(out, predictor.predict(test[["file"]]).to_numpy(str))


if __name__ == "__main__":
    main(*sys.argv[1:])
