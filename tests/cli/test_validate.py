import json
import re

import pytest

from boss_client.manifests import read_manifests
from boss_core.api.resources import KINDS
from boss_core.generate import crds as crd
from tests.cli.corpus import HEAD, INVALID, VALID, manifest_text
from tests.testbed import ROOT

CLEAN = manifest_text("parameters: {learningRate: {value: 1e-3}}")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "study.yaml"


def dry_run(cluster, path):
    return cluster.kubectl("apply", "--dry-run=server", "-o=json", "-f", path, check=False)


def dry_run_all(cluster, lines, folder):
    """Dry-run all lines in one call of kubectl. Files and studies are named by their index."""
    for place, line in enumerate(lines):
        text = manifest_text(line).replace("{name: study}", f"{{name: case-{place}}}")
        (folder / f"case-{place}.yaml").write_text(text)
    return dry_run(cluster, folder)


@pytest.fixture(scope="module")
def stored_specs(cluster, tmp_path_factory):
    result = dry_run_all(cluster, VALID, tmp_path_factory.mktemp("valid"))
    assert result.returncode == 0, result.stderr
    return {
        VALID[int(study["metadata"]["name"].removeprefix("case-"))]: study["spec"]
        for study in json.loads(result.stdout)["items"]
    }


@pytest.fixture(scope="module")
def refusals(cluster, tmp_path_factory):
    lines = [line for _, line in INVALID]
    result = dry_run_all(cluster, lines, tmp_path_factory.mktemp("invalid"))
    errors = re.findall(r'error when creating ".*?/case-(\d+)\.yaml": (.*)', result.stderr)
    return {lines[int(place)]: error for place, error in errors}


@pytest.mark.parametrize("line", VALID)
def test_both_accept_and_read_the_same_values(line, file, stored_specs):
    file.write_text(manifest_text(line))
    [ours] = read_manifests([file])
    spec, stored = ours.resource.spec, stored_specs[line]
    expected = spec.to_dict()
    assert spec.admit(stored).to_dict() == expected
    for part, name in (path.split(".") for path in spec.late_defaults):
        if name not in line:  # the API server must leave these to the operator
            assert name not in stored[part]
        stored[part].setdefault(name, expected[part][name])
    assert stored == expected


@pytest.mark.parametrize(("field", "line"), INVALID)
def test_both_refuse_and_name_the_field(field, line, file, refusals, boss):
    file.write_text(manifest_text(line))
    ours = boss("validate", file)
    assert ours.exit_code == 2
    assert field in ours.stderr
    # The API server writes the key of a map in brackets.
    assert field in refusals[line] or f"{field.replace('.', '[')}]" in refusals[line]


def test_the_corpus_breaks_every_cel_rule(file, boss):
    printed = ""
    for _, line in INVALID:
        file.write_text(manifest_text(line))
        printed += boss("validate", file).stderr
    rules = []
    schemas = json.dumps([crd.definition(kind) for kind in KINDS.values()])
    json.loads(schemas, object_hook=lambda node: rules.append(node) or node)
    messages = {node["message"] for node in rules if isinstance(node.get("rule"), str)}
    messages = {message for message in messages if not message.startswith("cannot change")}
    assert len(messages) > 10
    assert [message for message in messages if message not in printed] == []


@pytest.mark.parametrize(
    "example",
    sorted((ROOT / "examples").rglob("*.yaml")),
    ids=lambda p: f"{p.parent.name}/{p.name}",
)
def test_the_examples_are_valid(example, cluster, boss):
    assert boss("validate", example).exit_code == 0
    assert dry_run(cluster, example).returncode == 0


def test_a_resource_fetched_from_a_cluster_is_a_valid_manifest(file, cluster, boss):
    file.write_text(CLEAN)
    file.write_text(dry_run(cluster, file).stdout)
    assert boss("validate", file).exit_code == 0


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        f"---\n# nothing\n---\n{CLEAN}---\n".encode(),
    ],
    ids=["bom", "utf-16", "crlf", "empty documents"],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, file):
    file.write_bytes(saved)
    [study] = read_manifests([file])
    assert study.resource.spec.parameters["learningRate"].value == 0.001


def test_later_documents_are_read_in_the_same_dialect_as_the_first(file):
    file.write_text("---\n".join([manifest_text("distillation: {enabled: no}")] * 3))
    assert [m.resource.spec.distillation.enabled for m in read_manifests([file])] == [False] * 3


def test_merge_keys_dates_and_escaped_letters_are_read_as_kubectl_reads_them(file):
    args = r'{a: &a {x: 1, z: 2}, b: {<<: *a, z: 3}, day: 2026-01-31, sign: "\ud83d\ude00"}'
    file.write_text(manifest_text(f"model: {{factory: 'acme:net', args: {args}}}"))
    [study] = read_manifests([file])
    assert study.resource.spec.model.args == {
        "a": {"x": 1, "z": 2},
        "b": {"x": 1, "z": 3},
        "day": "2026-01-31",
        "sign": "\N{GRINNING FACE}",
    }


LAUGHS = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 9)
)
MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 40)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no resource"),
        ("just words", "not a resource"),
        ("kind: ConfigMap", "expected BossStudy or AugSearch, not ConfigMap"),
        (HEAD + "\tmodel: {}", "line 5"),
        (CLEAN.replace("kind: ", "kind:\N{NO-BREAK SPACE}"), "Line 2 has a no-break space"),
        (CLEAN + "  model: {name: vgg16}", 'duplicate key "model"'),
        (CLEAN.replace("1e-3", ".nan"), "finite"),
        (CLEAN.replace("name: study", "name: My_Study"), "metadata.name: must be"),
        (CLEAN + "---\n" + manifest_text("seed: -1"), "document 2: spec.seed"),
        ("#" * (2**20 + 1), "larger than 1 MiB"),
        (LAUGHS, "more than 100,000 values"),
        (MERGES, "more than 100,000 values"),
        (f"[&a {'x' * 2**17}, {'*a, ' * 2**7}]", "more than 16 MiB of text"),
        ("&a [*a]", "nested too deeply"),
        ("&a {<<: *a}", "nested too deeply"),
        ("[" * 101 + "]" * 101, "the limit is 100 levels"),
        ("{[{}]: 1}", "not valid YAML"),
        ("a: !!set {b}", "not valid YAML"),
        ("a: !!bool perhaps", "not valid YAML: 'perhaps'"),
        ('a: "\\ud800"', "not valid YAML"),
        (manifest_text("script: {command: [a], score: '(a{99999999999})'}"), "spec.script.score"),
        (manifest_text(f"script: {{command: [a], score: '{'(' * 500}'}}"), "spec.script.score"),
        ("--- a\n" * 103, "\nand 3 more\n"),
        ("%YAML 1.3\n---\na: 1", "not valid YAML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_a_message_with_its_cause(text, cause, file, boss):
    file.write_text(text)
    result = boss("validate", file)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_the_problems_of_all_files_are_reported_together(file, boss):
    file.write_text(manifest_text("seed: -1"))
    lines = boss("validate", "missing.yaml", file).stderr.splitlines()
    assert lines[0] == "missing.yaml: No such file or directory"
    assert lines[1].startswith(f"{file}: spec.seed")
