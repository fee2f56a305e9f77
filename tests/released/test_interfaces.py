"""The commands, their flags and the chart's values of a release are still there."""

import math
import re

import pytest
import yaml

from tests.released.using import boss
from tests.testbed import CHART, ROOT


def flags_and_choices(help_text):
    flags = re.findall(r"(?<= )--?[a-z][a-z-]*", help_text)
    choices = re.findall(r"-o +<([a-z|]+)>", help_text)
    return {*flags, *"|".join(choices).split("|")} - {""}


def test_every_command_keeps_its_flags_and_requires_no_more(release):
    pages = sorted(release.glob("help/*.txt"))
    assert pages
    for page in pages:
        old, new = page.read_text(), boss(page.stem, "--help")
        assert "--help" in flags_and_choices(old)
        assert flags_and_choices(old) <= flags_and_choices(new)
        assert new.count("[required]") <= old.count("[required]")


def rendered(helm, values, *flags):
    return helm("template", "boss-operator", CHART, f"--values={values}", *flags).stdout


def test_the_default_values_still_render_an_operator_with_its_servers(helm, release):
    # The upgrade step for a copy of the defaults that names a SeaweedFS which leaks.
    text = rendered(
        helm, release / "values/defaults.yaml", "--set-string=store.bundled.image.tag=4.48"
    )
    kinds = [found["kind"] for found in yaml.load_all(text, yaml.CLoader) if found]
    assert (kinds.count("Deployment"), kinds.count("StatefulSet")) == (1, 3)


@pytest.mark.parametrize("servers", ["bundled", "own"])
def test_the_values_still_reach_the_objects(helm, release, servers):
    values = release / f"values/{servers}-servers.yaml"
    marks, objects = re.findall(r"pinned-[a-z-]+", values.read_text()), rendered(helm, values)
    assert marks
    assert [mark for mark in marks if mark not in objects] == []


LOWER = ("minimum", "minLength", "minItems", "minProperties")
UPPER = ("maximum", "maxLength", "maxItems", "maxProperties")


def narrowings(old, new, path):
    """Where the schema `new` refuses something that `old` took, rules aside."""
    if new is None:
        yield f"{path} is gone"
        return
    if new.get("x-kubernetes-preserve-unknown-fields"):
        return
    yield from (f"{path}: {k}" for k in LOWER if new.get(k, -math.inf) > old.get(k, -math.inf))
    yield from (f"{path}: {k}" for k in UPPER if new.get(k, math.inf) < old.get(k, math.inf))
    if "enum" in new and not set(old.get("enum", [None])) <= set(new["enum"]):
        yield f"{path}: enum"
    if set(new.get("required", [])) - set(old.get("required", [])):
        yield f"{path}: required"
    for name, field in old.get("properties", {}).items():
        yield from narrowings(field, new["properties"].get(name), f"{path}.{name}")
    for key in old.keys() & {"items", "additionalProperties"}:
        yield from narrowings(old[key], new.get(key), path)


def test_no_field_has_narrower_bounds_since_they_also_apply_to_what_was_stored(release):
    def schema(file):
        crd = yaml.load(file.read_text(), yaml.CLoader)
        return crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]

    first, second = (schema(file) for file in sorted(release.glob("crds/*")))
    assert ".spec.runs is gone" in narrowings(first, second, "")
    for file in release.glob("crds/*"):
        assert [*narrowings(schema(file), schema(ROOT / "crds" / file.name), "")] == []
