"""outlines.json: the true and the predicted nuclei of a few held-out images."""

from typing import Annotated, Literal

from pydantic import Field

from boss_core.documents import Document

OUTLINES_FILE = "outlines.json"
MAX_SAMPLES = 4
MAX_SIDE = 256

Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]


class Outline(Document):
    type: int = Field(ge=0)
    """An index into the model's classes; 0 where there are no types."""
    points: list[tuple[float, float]]
    """x and y in pixels, from the picture's top left corner."""


class Sample(Document):
    """The middle of one image."""

    height: Side
    width: Side
    jpeg: str = Field(pattern=r"^[A-Za-z0-9+/]+=*$")
    """In Base64."""
    true: list[Outline]
    predicted: list[Outline]
    pq: float
    """Of the whole image, without regard to types."""


class Outlines(Document):
    version: Literal[1] = 1
    split: Literal["validation", "test"]
    samples: list[Sample] = Field(max_length=MAX_SAMPLES)
