import pytest

from boss_core.api.resources import KINDS
from boss_core.generate import crds
from tests.builders import manifest, written_spec
from tests.testbed import CHART, ROOT


def fields(schema, path=""):
    for name, field in schema.get("properties", {}).items():
        yield f"{path}.{name}", field
        yield from fields(field, f"{path}.{name}")
    for key in ("items", "additionalProperties"):
        if key in schema:
            yield from fields(schema[key], path)


@pytest.mark.parametrize("folder", [ROOT / "crds", CHART / "files"], ids=["crds", "chart"])
def test_the_committed_crds_match_the_types(folder):
    assert {path.name: path.read_text() for path in folder.iterdir()} == crds.files(), (
        "run `make crds`"
    )


@pytest.mark.parametrize("kind", KINDS)
def test_every_field_has_a_description(kind):
    schema = crds.definition(KINDS[kind])["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    undescribed = [path for path, field in fields(schema) if "description" not in field]
    assert undescribed == [".metadata", ".metadata.name"]  # the API server forbids these two


@pytest.mark.parametrize("kind", KINDS)
def test_the_api_server_fills_in_the_same_defaults_as_python(kind, cluster):
    studies = cluster.within(cluster.create_namespace())
    studies.apply(manifest(kind=kind))
    expected = written_spec(kind).to_dict()
    for path in KINDS[kind].spec.late_defaults:
        part, name = path.split(".")
        del expected[part][name]
    assert studies.get(f"{kind}/study")["spec"] == expected
