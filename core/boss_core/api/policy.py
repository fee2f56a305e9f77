"""Augmentation policies: the file policy.json, and the ways in which a spec asks for one."""

import codecs
from typing import Annotated, Literal, Self, get_args

from pydantic import Field

from boss_core.documents import Document
from boss_core.predicates import exactly_one, given, matches, require

# In the order of BO-Aug's encoding.
Operation = Literal[
    "ShearX",
    "ShearY",
    "TranslateX",
    "TranslateY",
    "Rotate",
    "Solarize",
    "Posterize",
    "Contrast",
    "Color",
    "Brightness",
    "Sharpness",
    "AutoContrast",
    "Invert",
    "Equalize",
]
OPERATIONS: tuple[Operation, ...] = get_args(Operation)
MAX_SUB_POLICIES = 160
POLICY_KEY = "policy.json"
_NAME = "^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$"


class Step(Document):
    op: Operation
    """The image operation to apply."""
    probability: float = Field(ge=0, le=1)
    """The probability that the operation is applied."""
    magnitude: float = Field(ge=0, le=10)
    """The strength of the operation. AutoContrast, Invert and Equalize ignore it."""


SubPolicy = Annotated[list[Step], Field(min_length=1, max_length=2)]
SubPolicies = Annotated[list[SubPolicy], Field(min_length=1, max_length=MAX_SUB_POLICIES)]


def describe(sub_policy: SubPolicy) -> str:
    return " ".join(f"{s.op}({s.probability:.2f}, {s.magnitude:.2f})" for s in sub_policy)


class Policy(Document):
    """An augmentation policy. Each image gets one random sub-policy, applied step by step."""

    version: Literal[1] = 1
    sub_policies: SubPolicies

    @classmethod
    def from_file(cls, content: bytes) -> Self:
        text = content.removeprefix(codecs.BOM_UTF8)
        return cls.model_validate_json(text, extra="forbid", by_name=False)

    def to_file(self) -> bytes:
        return f"{self.model_dump_json(indent=2)}\n".encode()


class PolicySource(Document):
    aug_search: Annotated[str, Field(pattern=_NAME, max_length=63)] | None = None
    """The name of an AugSearch in the same namespace. The study waits for its policy."""
    uri: Annotated[str, Field(min_length=1, max_length=1024)] | None = None
    """The s3:// URI of a policy.json or, with `boss run`, its path. The file is read only once."""
    name: Literal["autoaugment", "trivialaugment"] | None = None
    """The name of a published policy, as torchvision defines it."""
    sub_policies: SubPolicies | None = None
    """The policy written inline, in the form that an AugSearch shows in its status."""

    rules = (
        require(
            "name",
            "give exactly one of augSearch, uri, name and subPolicies",
            exactly_one(*map(given, ("augSearch", "uri", "name", "subPolicies"))),
        ),
        require(
            "uri",
            "must be s3://BUCKET/KEY or a path",
            ~matches("uri", "://") | matches("uri", "^s3://[^/]+/."),
        ),
    )

    @property
    def is_external(self) -> bool:
        """Whether the policy has to be fetched, from a search or a file."""
        return bool(self.aug_search or self.uri)
