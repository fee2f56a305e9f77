"""Plain Python with the habits of the seven scripts in examples/real-scripts.

STAND_IN names the one to be. A model is JSON: the rate of each epoch that it was trained for.
"""

import csv
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

EPOCHS_LOG = Path(os.environ["EPOCHS_LOG"])
args = dict(word.removeprefix("--").partition("=")[::2] for word in sys.argv[1:])


def new_model(**settings):
    return {"rates": [], **settings}


def load(path):
    return json.loads(Path(path).read_text())


def save(model, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(model))


def loss(model):
    return 1 / (1 + len(model["rates"]))


def train(model, rate, half_saved=None):
    """Train one epoch. In the study's fourth, be evicted once, after writing `half_saved`."""
    done = EPOCHS_LOG.read_text().split()
    if len(done) == 3:
        if half_saved:
            save({}, half_saved)
        EPOCHS_LOG.write_text(" ".join([*done, "evicted"]))
        os.kill(os.getppid(), signal.SIGTERM)
        signal.pause()
    time.sleep(0.2)  # a busy machine cannot tell shorter epochs apart, and refuses the score
    model["rates"].append(float(rate))
    EPOCHS_LOG.write_text(" ".join([*done, str(len(model["rates"]))]))


def log_row(path, **row):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", newline="") as file:
        csv.writer(file).writerows([row.values()] if file.tell() else [row, row.values()])


def nanogpt():
    """Resumes in place with its old weight decay, counts a total, and scores before it trains."""
    path = Path(args["out_dir"], "ckpt.pt")
    resumes = args.get("init_from") == "resume"
    model = load(path) if resumes else new_model(decay=float(args["weight_decay"]))
    first = len(model["rates"]) * 250
    for step in range(first, int(args["max_iters"]) + 1, 250):
        if step > first:
            train(model, args["learning_rate"])
        print(f"step {step}: train loss 0.0100, val loss {loss(model):.4f}")
        if step > first:
            save(model, path)
        print(f"iter {step}: loss 0.0200, time 1.00ms")


def makemore():
    """Counts its steps from 0, and repeats the score when it saves."""
    path = Path(args["work-dir"], "model.pt")
    model = load(path) if "resume" in args else new_model()
    for step in range(500, int(args["max-steps"]), 500):
        train(model, args["learning-rate"])
        print(f"step {step} train loss: 0.01 test loss: {loss(model)}")
        print(f"test loss {loss(model)} is the best so far, saving model to {path}")
        save(model, path)


def timm():
    """Writes its row before it saves, and links its best checkpoint to its last."""
    out = Path(args["output"], args["experiment"])
    source = args.get("resume") or args.get("initial-checkpoint")
    model = load(source) if source else new_model()
    for epoch in range(model["epoch"] + 1 if "resume" in args else 0, int(args["epochs"])):
        train(model, args["lr"])
        print("Test: [0/1]  Acc@1: 99.000 (99.000)")
        log_row(out / "summary.csv", epoch=epoch, train_loss=0.01, eval_top1=1 - loss(model))
        save(model | {"epoch": epoch}, out / "tmp.pth.tar")
        (out / "tmp.pth.tar").replace(out / "last.pth.tar")
        (out / "model_best.pth.tar").unlink(missing_ok=True)
        (out / "model_best.pth.tar").hardlink_to(out / "last.pth.tar")


def huggingface():
    """Prints dicts of strings, and leaves checkpoint-STEP beside the model."""
    out, resumed = Path(args["output_dir"]), args.get("resume_from_checkpoint")
    source = Path(resumed or args["model_name_or_path"], "model.safetensors")
    model = load(source) if source.exists() else new_model()
    first = int(resumed.rpartition("-")[2]) // 4 if resumed else 0
    for epoch in range(first + 1, int(args["num_train_epochs"]) + 1):
        train(model, args["learning_rate"], out / f"checkpoint-{4 * epoch}/config.json")
        print({"eval_loss": f"{loss(model):.4g}", "epoch": str(epoch)})
        for name in ("config.json", "model.safetensors", "optimizer.pt", "trainer_state.json"):
            save(model, out / f"checkpoint-{4 * epoch}" / name)
        shutil.rmtree(out / f"checkpoint-{4 * epoch - 4}", ignore_errors=True)
    save(model, out / "model.safetensors")
    print({"eval_loss": f"{loss(model):.4g}", "epoch": str(epoch)})


def lightning():
    """Starts a new version_N each time, and its bar shows the epoch before."""
    logs = Path(args["trainer.logger.save_dir"], "lightning_logs")
    out = logs / f"version_{len([*logs.glob('*')])}"
    model = load(args["ckpt_path"]) if "ckpt_path" in args else new_model()
    for epoch in range(len(model["rates"]), int(args["trainer.max_epochs"])):
        print(f"\rEpoch {epoch}: 100% val_loss={loss(model):.3f}", end="")
        train(model, args["model.lr"])
        log_row(out / "metrics.csv", epoch=epoch, train_loss=0.01, val_loss="")
        log_row(out / "metrics.csv", epoch=epoch, train_loss="", val_loss=loss(model))
        older = [*out.glob("checkpoints/*")]
        save(model, out / f"checkpoints/epoch={epoch}-step={43 * (epoch + 1)}.ckpt")
        for file in older:
            file.unlink()


def keras():
    """Reads a config file, prints nothing, and finds its own backup."""
    lines = Path(args["config"]).read_text().splitlines()
    config = {key: json.loads(value) for key, value in (line.split(": ") for line in lines)}
    out = Path(config["out_dir"])
    model, first = load(config["init_weights"]) if "init_weights" in config else new_model(), 0
    if (backup := out / "backup/latest.weights.h5").exists():
        model, first = load(backup)
    for epoch in range(first, config["epochs"]):
        train(model, config["learning_rate"])
        log_row(out / "history.csv", epoch=epoch, loss=0.01, val_loss=loss(model))
        save(model, out / f"model-{epoch + 1:02d}-{loss(model):.3f}.keras")
        save([model, epoch + 1], backup)
    shutil.rmtree(backup.parent)


def lightgbm():
    """Prints both splits on one line, and saves only at its end."""
    model = load(args["init-model"]) if "init-model" in args else new_model()
    for _ in range(int(args["rounds"]) // 5):
        train(model, args["learning-rate"])
        scores = f"train's multi_logloss: 0.01\tvalid's multi_logloss: {loss(model):g}"
        print(f"[{5 * len(model['rates'])}]\t{scores}")
    save(model, args["output"])


globals()[os.environ["STAND_IN"]]()
