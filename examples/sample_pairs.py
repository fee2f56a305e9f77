"""Writes `pairs/`: images of two digits each, and labels.csv with their names and their sum.

The digits come with scikit-learn, from UCI's data set (Alpaydin, 1998). None is used twice.
"""

from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits


def main() -> None:
    digits, rows = load_digits(), ["file,digits,sum"]
    Path("pairs").mkdir(exist_ok=True)
    order = np.random.default_rng(0).permutation(len(digits.images) // 2 * 2)
    for number, pair in enumerate(order.reshape(-1, 2)):
        pixels = np.hstack([*digits.images[pair]]) * 255 / 16
        Image.fromarray(pixels.astype("uint8")).save(f"pairs/{number}.png")
        left, right = digits.target[pair]
        rows.append(f"{number}.png,{left}|{right},{left + right}")
    Path("pairs/labels.csv").write_text("\n".join(rows) + "\n")
    print(f"Wrote {len(rows) - 1} images to pairs/.")


if __name__ == "__main__":
    main()
