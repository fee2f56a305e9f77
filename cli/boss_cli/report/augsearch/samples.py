"""Training images under each sub-policy, made by the trainer's own code."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec

import numpy as np
from PIL import Image

from boss_cli.report.study import Study
from boss_core.api.augsearch import AugSearchSpec
from boss_core.api.policy import SubPolicies
from boss_core.store import Store, StoreError
from boss_trial.errors import MisconfiguredError

_NEEDED = ("torch", "sklearn")
_COUNT = 8
_MAX_LOSSLESS_SIDE = 48  # above this, 160 strips as PNG would outweigh the rest of the page


@dataclass(frozen=True)
class Gallery:
    """Sample images under each sub-policy. A picture is a data URI of them side by side."""

    count: int = 0
    originals: str | None = None
    by_run: list[list[str]] = field(default_factory=list)
    problem: str | None = None
    """Why there are no pictures."""


def gallery(study: Study, store: Store, policies: Sequence[SubPolicies]) -> Gallery:
    if not study.shows_images:
        return Gallery(problem="boss report --images adds them.")
    if not all(map(find_spec, _NEEDED)):
        return Gallery(problem="they need PyTorch and scikit-learn, and this is a light install.")
    from boss_cli.report.augsearch.augmenting import augmented
    from boss_trainer import data

    assert isinstance(study.spec, AugSearchSpec)
    try:
        images = data.samples(study.overview.data, study.spec.dataset, store, _COUNT)
    except (MisconfiguredError, StoreError, ValueError) as error:
        return Gallery(problem=str(error))
    if not len(images):
        return Gallery(problem="the study has not prepared its data.")
    by_run = [[_strip(augmented(images, sub)) for sub in policy] for policy in policies]
    return Gallery(len(images), _strip(images), by_run)


def _strip(images: np.ndarray) -> str:
    kind = "png" if max(images.shape[1:3]) <= _MAX_LOSSLESS_SIDE else "jpeg"
    file = io.BytesIO()
    pixels = np.concatenate(list(images), axis=1)
    Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels).save(file, kind)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
