"""The part of a spec that says how the winner is exported."""

from typing import Literal

from pydantic import Field

from boss_core.api.fields import URI_IS_S3_OR_A_PATH, Location
from boss_core.documents import Document


class ExportSettings(Document):
    formats: list[Literal["safetensors", "onnx"]] = Field(default=["safetensors"], max_length=2)
    """safetensors is always written."""
    uri: Location | None = None
    """An s3:// prefix or a folder that gets a copy of the files."""

    rules = (URI_IS_S3_OR_A_PATH,)
