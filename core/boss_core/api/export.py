"""The part of a spec that says how the winner is exported."""

from typing import Literal

from pydantic import Field

from boss_core.api.fields import URI_IS_S3_OR_A_PATH, Location
from boss_core.documents import Document


class ExportSettings(Document):
    formats: list[Literal["safetensors", "onnx"]] = Field(default=["safetensors"], max_length=2)
    """The file formats to export. safetensors is written even if it is not listed."""
    uri: Location | None = None
    """An s3:// prefix or a folder to which the exported files are also copied."""

    rules = (URI_IS_S3_OR_A_PATH,)
