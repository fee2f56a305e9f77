"""Writes the lines of a manifest that continue a study with other ranges."""

import json
import re
from collections.abc import Iterator, Mapping

import numpy as np

from boss_core.api.bossstudy import BossStudySpec
from boss_core.api.parameters import Parameter
from boss_core.api.resources import MAX_NAME

_SUFFIX = "-wider"
_WORD = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w.-]*", re.ASCII)


def manifest_lines(
    name: str, spec: BossStudySpec, ranges: Mapping[str, Parameter]
) -> Iterator[str]:
    """Yield the fields to set in a copy of the manifest. Two studies share no ID or URI."""
    yield f"metadata: {_flow({'name': _next_name(name)})}"
    yield "spec:"
    # No old checkpoint fits a new value of these, so the old values would win by their head start.
    kept = spec.program.traits.kept_parameters
    if not any(wider.shapes_network or n in kept for n, wider in ranges.items()):
        yield f"  continueFrom: {_flow({'study': name})}"
    elif spec.continues:
        yield "  continueFrom: null"
    if spec.study_id:
        yield f"  studyId: {_flow(_next_name(spec.study_id))}"
    if uri := spec.export.uri:
        yield f"  export: {_flow(spec.export.replace(uri=uri.rstrip('/') + _SUFFIX).to_dict())}"
    yield "  parameters:" + "  # keep the others" * (len(ranges) < len(spec.parameters))
    for parameter, wider in ranges.items():
        yield f"    {_flow(parameter)}: {_flow(wider.to_dict())}"


def as_typed(number: float) -> str:
    """Write a number without an exponent, which some readers of YAML would take for text."""
    return np.format_float_positional(number + 0.0, trim="-")


def _next_name(name: str) -> str:
    found = re.fullmatch(rf"(.*){_SUFFIX}(\d*)", name)
    stem, suffix = (found[1], f"{_SUFFIX}{int(found[2] or 1) + 1}") if found else (name, _SUFFIX)
    return stem[: MAX_NAME - len(suffix)].rstrip("-.") + suffix


def _flow(value: object) -> str:
    """Write JSON as one line of YAML."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, float):
        return as_typed(value)
    if isinstance(value, str) and _WORD.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=not str(value).isprintable())
