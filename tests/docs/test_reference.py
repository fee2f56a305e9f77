import json

import pytest
from markdown import markdown

from tests.testbed import ROOT
from tools.docs.fields import fields, resolved
from tools.docs.reference import expand
from tools.docs.wording import takes


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        (
            {"type": "integer", "minimum": 0, "maximum": 10000},
            "integer, at least 0, at most 10,000",
        ),
        ({"type": "number", "exclusiveMinimum": 0}, "number, above 0"),
        ({"type": "number", "maximum": 0.9, "exclusiveMaximum": True}, "number, below 0.9"),
        ({"type": "string", "minLength": 1, "maxLength": 63}, "string, 1 to 63 characters"),
        ({"type": ["string", "integer", "null"]}, "string or integer"),
        ({"anyOf": [{"enum": ["a", "b", "c"]}, {"type": "null"}]}, "`a`, `b` or `c`"),
        ({"items": {"const": 1}, "minItems": 2, "maxItems": 2}, "list of (`1`), 2 items"),
        ({"additionalProperties": {"type": "number"}}, "map of (number)"),
    ],
)
def test_types_and_bounds_are_written_in_words(schema, words):
    assert takes(resolved(schema, schema)) == words


def test_fields_are_found_behind_references_lists_and_maps():
    entry = {"$ref": "#/$defs/Entry"}
    schema = {
        "$defs": {"Entry": {"properties": {"n": {"default": 1}}}},
        "properties": {
            "list": {"items": entry},
            "map": {"additionalProperties": entry},
            "own": entry | {"default": {"n": 2}},
        },
        "required": ["list"],
    }
    assert [(f.path, f.required, f.default) for f in fields(resolved(schema, schema))] == [
        ("list", True, None),
        ("list[].n", False, 1),
        ("map", False, None),
        ("map.NAME.n", False, 1),
        ("own", False, None),
        ("own.n", False, 2),
    ]


def test_a_description_stays_text(tmp_path):
    field = {"type": "string", "description": "<b> *a* [b](c) `x_y` {: #d}"}
    (tmp_path / "a.json").write_text(json.dumps({"properties": {"name": field}}))
    html = markdown(expand("<!-- fields: a.json -->", tmp_path), extensions=["extra"])
    assert "<code>x_y</code>" in html
    assert [tag for tag in ("<b>", "<em>", "<a ", 'id="d"') if tag in html] == []


@pytest.mark.parametrize(
    ("marker", "field", "facts"),
    [
        (
            "crds/bossstudies.boss-operator.dev.yaml spec",
            "distillation.topK",
            "integer, at least 1, at most 64. Default: `8`.",
        ),
        ("schemas/progress.schema.json", "beat", "integer. Required."),
        ("charts/boss-operator/values.schema.json", "cleanup.keepWinner", "Default: `true`."),
    ],
)
def test_the_real_schemas_are_read(marker, field, facts):
    entry = expand(f"<!-- fields: {marker} -->", ROOT).partition(f"#### `{field}` ")[2]
    assert entry.partition("</small>")[0].endswith(facts)


def test_a_chart_value_is_described_by_the_comment_above_it(tmp_path):
    image = {"properties": {"tag": {}, "digest": {}}}
    (tmp_path / "values.schema.json").write_text(json.dumps({"properties": {"image": image}}))
    (tmp_path / "values.yaml").write_text("image:\n  # Two\n  # lines.\n  tag: a\n  digest: b\n")
    _, tag, digest = expand("<!-- fields: values.schema.json -->", tmp_path).split("#### `image.")
    assert "Two lines." in tag
    assert "lines" not in digest


def test_every_schema_is_in_the_reference():
    pages = "".join(page.read_text() for page in (ROOT / "docs/reference").glob("*.md"))
    files = [
        path.relative_to(ROOT) for name in ("crds", "schemas") for path in (ROOT / name).iterdir()
    ]
    assert [file for file in files if f"<!-- fields: {file} " not in pages] == []
