"""Counts the real scripts for which `boss init` drafts a manifest that is right as it is.

A draft is right if it runs, and the pulled winner has the published score when it is scored again.
To save time, each study gets only two trials. Run again, it reuses the drafts and the trials.
From the repository's root: python -m benchmarks.real_scripts.init CHECKOUTS [NAME...]
"""

import argparse
import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks.real_scripts.__main__ import ENVIRONMENT, FOUR_PLACES
from benchmarks.real_scripts.cases import CASES, prepare
from benchmarks.real_scripts.running import BOSS
from tests.testbed.processes import run

# What a user would type to train once. The case's toy arguments follow.
COMMANDS = {
    "nanogpt": """train.py config/train_shakespeare_char.py --max_iters=120 --lr_decay_iters=120
        --eval_interval=40 --warmup_iters=10""",
    "makemore": "makemore.py --input-file=names.txt --max-steps=1001",
    "timm": """train.py --data-dir=images --num-classes=10 --opt=adamw --lr=0.003
        --warmup-epochs=0 --epochs=2""",
    "huggingface": """train.py --train_file=texts.csv --output_dir=out --eval_strategy=epoch
        --num_train_epochs=2""",
    "lightning": "train.py fit --trainer.max_epochs=4",
    "keras": "train.py --config=config.yml",
    "lightgbm": "train.py",
}
TRIALS = 2
HEADER = """\
| Script | Metric | Warm start | Published | Rescored | Right |
|---|---|---|---|---|---|"""
THREE_PLACES = 5.1e-4  # to which a progress bar rounds an accuracy


def measure(name: str, checkouts: Path, folder: Path) -> tuple[list[str], bool]:
    """Return the cells of the script's row, and whether its draft is right."""
    from benchmarks.real_scripts import scorers  # after ENVIRONMENT is set

    work = folder / "work"
    if not work.exists():
        prepare(CASES[name], checkouts, work)
    if not (work / "study.yaml").exists():
        toy = () if name == "lightning" else CASES[name].toy  # which would replace its bar
        command = "python", *COMMANDS[name].split(), *toy
        run(BOSS, "init", "--seconds=600", "--", *command, cwd=work, check=False)
    if run(BOSS, "validate", work / "study.yaml", check=False).returncode:
        return ["No complete draft", "", "", ""], False
    manifest = YAML(typ="safe").load(work / "study.yaml")
    spec, study = manifest["spec"], manifest["metadata"]["name"]
    spec["trials"] = spec.get("trials", {}) | {"total": TRIALS, "parallel": 1}
    (work / "short.yaml").write_text(json.dumps(manifest))
    metric = f"`{spec['metric']['name']}`"
    done = run(BOSS, "run", work / "short.yaml", cwd=folder, check=False)
    if done.returncode:
        print(done.stderr, file=sys.stderr)
        return [metric, "", "The study failed", ""], False
    trials = json.loads(run(BOSS, "trials", study, "-o", "json", cwd=folder).stdout)
    run(BOSS, "pull", study, "--out=winner", cwd=folder)
    card = json.loads((folder / "winner/winner.json").read_text())
    with redirect_stdout(sys.stderr):
        score = scorers.score(name, folder / "winner" / card["checkpoint"], work)
    if "acc" in metric and score.accuracy is not None:
        score = scorers.Score(score.accuracy, THREE_PLACES)
    is_right = (
        all(trial["score"] is not None for trial in trials)
        and abs(card["score"] - score.value) <= score.tolerance
        and (score.stored is None or abs(card["score"] - score.stored) <= FOUR_PLACES)
    )
    warm = "Yes" if any(trial["student"] is not None for trial in trials) else "No"
    rescored = f"{score.value:.4f} ± {score.tolerance:.4f}"
    return [metric, warm, f"{card['score']:.4f}", rescored], is_right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(CASES)}")
    parser.add_argument("--dir", type=Path, default="boss-runs/real-scripts-init")
    options = parser.parse_intermixed_args()
    if unknown := set(options.names).difference(CASES):
        parser.error(f"{min(unknown)} is none of {', '.join(CASES)}")
    os.environ.update(ENVIRONMENT)
    names, right = options.names or [*CASES], 0
    print(HEADER)
    for name in names:
        cells, is_right = measure(name, options.checkouts, options.dir.resolve() / name)
        print(f"| {' | '.join([name, *cells, 'Yes' if is_right else 'No'])} |", flush=True)
        right += is_right
    print(f"\n{right} of {len(names)} drafts are right with no edit.")


if __name__ == "__main__":
    main()
