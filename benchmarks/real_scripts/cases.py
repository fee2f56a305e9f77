"""The seven scripts: what shrinks each to toy size, and the data that it trains on."""

import ast
import csv
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from tests.testbed import ROOT
from tests.testbed.processes import run

EXAMPLES = ROOT / "examples/real-scripts"
TRIALS = 3
TIMM_MODEL, TIMM_SIDE = "test_resnet", 32


@dataclass(frozen=True)
class Case:
    name: str
    epoch_mark: str
    """Matches a different text in the script's output for each epoch that it trains."""
    toy: tuple[str, ...] = ()
    """Arguments that are added to the example's command."""
    budget: int = 8
    checkout: str | None = None
    """The name of upstream's repository, unless the script is in the example's folder."""
    write_data: Callable[[Path], None] | None = None


def _write_characters(folder: Path) -> None:
    """Put Python's help texts in the place of Shakespeare, whom nanoGPT would download."""
    from pydoc_data.topics import topics

    data = folder / "data/shakespeare_char"
    words = re.findall("[A-Za-z]+", " ".join(topics.values()))  # tables would add sampling error
    (data / "input.txt").write_text(" ".join(words))
    run(sys.executable, data / "prepare.py")


def _write_images(folder: Path) -> None:
    from PIL import Image
    from sklearn.datasets import load_digits

    digits = load_digits()
    for number, (image, label) in enumerate(zip(digits.images[:900], digits.target, strict=False)):
        path = folder / f"images/{'train' if number < 500 else 'val'}/{label}/{number}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((image * 15).astype("uint8")).save(path)


def _write_texts(folder: Path) -> None:
    """Label the first lines of the standard library's docstrings with their package."""
    rows = []
    for package in ("asyncio", "email", "logging"):
        files = sorted(Path(sysconfig.get_path("stdlib"), package).glob("*.py"))
        nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
        texts = (ast.get_docstring(node) for node in nodes if isinstance(node, ast.FunctionDef))
        lines = dict.fromkeys(text.splitlines()[0] for text in texts if text)
        rows += [(line, package) for line in [*lines][:40]]
    with (folder / "texts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


CASES = {
    case.name: case
    for case in (
        Case(
            "nanogpt",
            r"iter \d*(?:240|490|740|990):",
            _words("""--device=cpu --compile=False --dtype=float32 --n_layer=1 --n_head=2
                --n_embd=32 --block_size=32 --batch_size=16 --eval_iters=40"""),
            checkout="nanoGPT",
            write_data=_write_characters,
        ),
        Case(
            "makemore",
            r"step \d+ train loss",
            _words("--n-layer=1 --n-embd=16 --batch-size=16 --num-workers=0"),
            checkout="makemore",
        ),
        Case(
            "timm",
            r"Train: \d+ ",
            _words(f"""--model={TIMM_MODEL} --img-size={TIMM_SIDE} --device=cpu --no-prefetcher
                --workers=1 --batch-size=32 --no-aug"""),
            checkout="pytorch-image-models",
            write_data=_write_images,
        ),
        Case(
            "huggingface",
            r"'eval_loss'.*'epoch': '?\d+",
            _words("""--model_name_or_path=sentence-transformers/all-MiniLM-L6-v2 --max_length=16
                --per_device_train_batch_size=16"""),
            write_data=_write_texts,
        ),
        # Rich's bar skips epochs. The study reads neither bar, but the benchmark counts epochs.
        Case("lightning", r"Epoch \d+:", ("--trainer.callbacks=TQDMProgressBar",), budget=24),
        Case("keras", r"Epoch \d+/", budget=24),
        Case("lightgbm", r"\[\d*[05]\]", budget=16),
    )
}


def prepare(case: Case, checkouts: Path, folder: Path) -> None:
    """Fill a new working folder with the script and its data."""
    source = checkouts / case.checkout if case.checkout else EXAMPLES / case.name
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".git", "study.yaml"))
    if case.write_data:
        case.write_data(folder)


def toy_manifest(case: Case) -> dict[str, Any]:
    manifest = YAML(typ="safe").load(EXAMPLES / case.name / "study.yaml")
    spec = manifest["spec"]
    spec["script"]["command"] += case.toy
    if case.name == "keras":
        spec["script"]["files"]["config.yml"] += "verbose: 2\n"  # for `epoch_mark`
    spec |= {"budget": {"epochs": case.budget}, "trials": {"total": TRIALS, "parallel": 1}}
    return manifest
