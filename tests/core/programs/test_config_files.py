import json
import tomllib

import pytest
import yaml

from boss_core.programs.script.config_files import render

FORMATS = {
    "run.yaml": ('x: {x}  # a remark\nin: "<{x}>"', yaml.safe_load),
    "run.json": ('\ufeff{"x":{x},\r\n"in": "<{x}>"}', json.loads),
    "run.toml": ('x = {x}\nin = "<{x}>"', tomllib.loads),
}


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("value", [1e-05, -1e16, 2.0, 3, True, "no", "007", 'a: "b" #\\\n{x} é'])
def test_a_value_reads_back_as_what_it_is(name, value):
    template, load = FORMATS[name]
    read = load(render(name, template, {"x": value}))
    assert (read["x"], type(read["x"])) == (value, type(value))
    assert read["in"] == f"<{value}>" or not isinstance(value, str)


@pytest.mark.parametrize(
    ("choice", "read"), [("False", False), ("1e-3", 0.001), ("[8, 4]", [8, 4])]
)
def test_a_choice_that_is_a_literal_is_not_quoted(choice, read):
    assert yaml.safe_load(render("a.yml", "- {x}", {"x": choice})) == [read]


def test_a_line_leaves_with_a_placeholder_that_has_no_value():
    template = '{\n"a": {a},\n"b": "{dir}/{{b}}",\n"c": {c}\n}'
    assert json.loads(render("a.json", template, {"dir": "/d"})) == {"b": "/d/{b}"}
