"""Fashion-MNIST with 500 labels: with 9,500 unlabelled images, and without them.

Both run the same search. Without them, a trial gets about as many steps, in more epochs, and may
stop at the best. FOLDER holds the data set's four files.
From the repository's root: python -m benchmarks.semi_supervised FOLDER
"""

import argparse
import copy
import tempfile
from pathlib import Path

from benchmarks.studies import example, statuses

EPOCHS_OF_EQUAL_LENGTH = 38  # twice 9,500 images, against 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    semi = example("fashion-mnist-500-labels")
    semi["spec"]["dataset"]["uri"] = str(folder.resolve())

    alone = copy.deepcopy(semi) | {"metadata": {"name": "labelled-only"}}
    spec = alone["spec"]
    del spec["task"], spec["training"]["labeledShare"]
    spec["dataset"]["trainSamples"] = spec["dataset"].pop("labeledSamples")
    spec["training"]["epochs"] *= EPOCHS_OF_EQUAL_LENGTH
    with tempfile.TemporaryDirectory() as scratch:
        found = statuses([semi, alone], Path(scratch))
    for name, status in zip(("Semi-supervised", "Labelled images alone"), found, strict=True):
        print("{}: validation {score:.4f}, test {testScore:.4f}".format(name, **status["best"]))


if __name__ == "__main__":
    main()
