"""How many near copies are found, and how many different images are matched, on real data.

Each data set is cut in two. The thresholds were chosen on the half `tuning`, and the docs give the
half `report`. A path is a folder of images, an .npz file, or an MNIST file of images:
python -m benchmarks.near_copies digits PATH... [--half tuning] [--imagehash]
"""

import argparse
import gzip
import io
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance
from sklearn.datasets import load_digits

from boss_trainer.data.arrays import Images, Integers
from boss_trainer.data.audit.fingerprints import fingerprints_of
from boss_trainer.data.audit.matching import cluster_duplicates
from boss_trainer.data.sources.files import is_image

EDITED = 100  # images for each kind of edit
Edit = Callable[[Image.Image, np.random.Generator], Image.Image]


def as_jpeg(image: Image.Image, random: np.random.Generator) -> Image.Image:
    image.save(file := io.BytesIO(), "JPEG", quality=int(random.integers(60, 96)))
    return Image.open(file)


def resized(image: Image.Image, random: np.random.Generator) -> Image.Image:
    scale = random.uniform(0.5, 1.5)
    return image.resize((round(scale * image.width), round(scale * image.height)))


def cropped(image: Image.Image, random: np.random.Generator) -> Image.Image:
    left, top, right, bottom = random.uniform(0, 0.08, 4) * [*image.size, *image.size]
    return image.resize(image.size, box=(left, top, image.width - right, image.height - bottom))


def exposed(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return ImageEnhance.Brightness(image).enhance(random.uniform(0.7, 1.3))


def all_four(image: Image.Image, random: np.random.Generator) -> Image.Image:
    return as_jpeg(resized(cropped(exposed(image, random), random), random), random)


EDITS: dict[str, Edit] = {
    "JPEG": as_jpeg,
    "Resized": resized,
    "Cropped": cropped,
    "Exposure": exposed,
    "All four": all_four,
}


def read(source: str) -> Images:
    path = Path(source)
    if source == "digits":
        images = np.rint(load_digits().images * (255 / 16)).astype(np.uint8)
    elif path.is_dir():
        files = [f for f in sorted(path.rglob("*")) if is_image(str(f.relative_to(path)))]
        photos = [file for file in files if file.parent.name != "masks"]
        images = np.stack([np.asarray(Image.open(file).convert("RGB")) for file in photos])
    elif path.suffix == ".npz":
        images = np.concatenate([a for name, a in np.load(path).items() if "images" in name])
    else:
        images = np.frombuffer(gzip.decompress(path.read_bytes())[16:], np.uint8)
        images = images.reshape(-1, 28, 28)
    return images[..., None] if images.ndim == 3 else images


def half_of(images: Images, half: str) -> Images:
    """Exact copies are left out first, so that every match among the rest counts as false."""
    distinct = np.unique(fingerprints_of(images)["digest"], return_index=True)[1]
    return images[np.random.default_rng(0).permutation(np.sort(distinct))[half == "report" :: 2]]


def edited(images: Images, edit: Edit, seed: int) -> Images:
    """Return the images edited, and scaled back to their size as a preparation would."""
    random, size = np.random.default_rng(seed), images.shape[2:0:-1]
    copies = [edit(Image.fromarray(image.squeeze()), random) for image in images]
    scaled = [np.asarray(copy.resize(size, Image.Resampling.BILINEAR)) for copy in copies]
    return np.stack(scaled).reshape(images.shape)


def ours(images: Images) -> Integers:
    blocks = np.array_split(images, 1 + images.nbytes // 2**22)
    return cluster_duplicates(np.concatenate([*map(fingerprints_of, blocks)]))


def by_imagehash(images: Images) -> Integers:
    """The usual recipe: perceptual hashes that differ in at most 6 of their 64 bits."""
    import imagehash
    from scipy.sparse import csgraph
    from sklearn.neighbors import radius_neighbors_graph

    bits = np.array([imagehash.phash(Image.fromarray(i.squeeze())).hash.ravel() for i in images])
    graph = radius_neighbors_graph(bits.astype(np.float32), 6.5**0.5)
    return csgraph.connected_components(graph, directed=False)[1]


def measure(images: Images, group: Callable[[Images], Integers]) -> str:
    started = time.process_time()
    sizes = np.unique_counts(group(images)).counts
    seconds = time.process_time() - started
    originals = np.arange(min(len(EDITS) * EDITED, len(images)))
    shares = np.array_split(originals, len(EDITS))
    copies = [
        edited(images[own], edit, 0) for own, edit in zip(shares, EDITS.values(), strict=True)
    ]
    groups = group(np.concatenate([images, *copies]))
    found = [f"{(groups[own] == groups[len(images) + own]).mean():.0%}" for own in shares]
    matched = f"{sizes[sizes > 1].sum() / len(images):.2%}"
    return " | ".join([*found, matched, f"{sizes.max():,}", f"{seconds:.1f} s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--half", choices=["tuning", "report"], default="report")
    parser.add_argument("--imagehash", action="store_true", help="measure imagehash instead")
    arguments = parser.parse_args()
    print(f"| Data | Images | {' | '.join(EDITS)} | Matched unedited | Largest group | CPU time |")
    for source in arguments.sources:
        images = half_of(read(source), arguments.half)
        figures = measure(images, by_imagehash if arguments.imagehash else ours)
        print(f"| {Path(source).name} | {len(images):,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
