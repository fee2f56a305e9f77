"""Types and rules of fields that several parts of a spec have."""

import re
from typing import Annotated

from pydantic import Field
from pydantic.alias_generators import to_snake

from boss_core.documents import Document, Rule

Seed = Annotated[int, Field(ge=0, lt=2**31)]
Location = Annotated[str, Field(min_length=1, max_length=1024)]


def is_s3_or_a_path(field: str) -> Rule:
    def holds(owner: Document) -> bool:
        uri = getattr(owner, to_snake(field))
        return uri is None or "://" not in uri or bool(re.match("s3://[^/]", uri))

    uri = f"self.{field}"
    cel = f"!has({uri}) || !{uri}.contains('://') || {uri}.matches('^s3://[^/]')"
    return Rule(field, "must be s3://BUCKET/KEY or a path", cel, holds)


URI_IS_S3_OR_A_PATH = is_s3_or_a_path("uri")
