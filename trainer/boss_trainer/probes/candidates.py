"""The networks among which a study chooses."""

from collections.abc import Callable, Sequence

from boss_core.programs.recipe import Model
from boss_core.store import Store
from boss_trainer.models import pretrained

# All are under Apache-2.0. DINOv2's frozen features are the best that their cost buys, and a
# convolutional network beside it makes other mistakes. The first of each list sets the input size.
_SMALL, _BASE, _LARGE = (
    f"timm/vit_{size}_patch14_dinov2.lvd142m" for size in ("small", "base", "large")
)
_FOR_A_CPU = _SMALL, "timm/mobilenetv3_large_100.ra_in1k", _BASE
_FOR_A_GPU = _SMALL, "timm/convnext_tiny.fb_in22k", _BASE, _LARGE


def names(model: Model, device: str) -> Sequence[str]:
    return model.candidates or (_FOR_A_CPU if device == "cpu" else _FOR_A_GPU)


def fetch(model: Model, store: Store, on_progress: Callable[[], None]) -> None:
    """Fetch the weights that the study cannot do without. Larger defaults wait until needed."""
    needed = [Model(name=name) for name in model.candidates or [_SMALL]]
    for one in needed if model.is_open else model.apart():
        pretrained.fetch(one, store)
        on_progress()
