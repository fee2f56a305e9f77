"""Types and rules of fields that several parts of a spec have."""

from typing import Annotated

from pydantic import Field

from boss_core.documents import Rule
from boss_core.predicates import matches, require

Seed = Annotated[int, Field(ge=0, lt=2**31)]
Location = Annotated[str, Field(min_length=1, max_length=1024)]


def is_s3_or_a_path(field: str) -> Rule:
    is_valid = ~matches(field, "://") | matches(field, "^s3://[^/]")
    return require(field, "must be s3://BUCKET/KEY or a path", is_valid)


URI_IS_S3_OR_A_PATH = is_s3_or_a_path("uri")
