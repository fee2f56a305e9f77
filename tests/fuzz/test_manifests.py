import json
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from optuna.storages import InMemoryStorage

from boss_client.errors import BadInputError
from boss_client.manifests import read_manifests
from boss_client.manifests.yaml_file import read_documents
from boss_operator.reconcile.spec.policies import NoPolicyError
from tests.cli.corpus import VALID, manifest_text
from tests.fuzz.documents import altered
from tests.fuzz.harness import capped, damaged, fuzzing
from tests.operator.rig import Rig

TEXTS = [manifest_text(line).encode() for line in VALID]
TAGS = "int float bool null binary timestamp set omap pairs seq map str merge value python/name:a"
TOKENS = [
    *(f" !!{tag} ".encode() for tag in TAGS.split()),
    *(b" &a ", b" *a ", b"<<: ", b"<<: *a, ", b"? ", b": ", b"- ", b"=", b"|\n", b">9\n", b"!"),
    *(b"\n---\n", b"\n...\n", b"%YAML 1.3\n---\n", b"%TAG ! %ff\n---\n", b"[" * 500, b"{[]: 1}"),
    *(b'"\\UFFFFFFFF"', b'"\\ud800"', b"2026-13-45", b"0x_", b"._", b"1:2:3.5", b"9" * 5000),
]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("manifests") / "study.yaml"


def read(file, text):
    """What is accepted can be printed and stored. What is refused is named."""
    file.write_bytes(text)
    try:
        manifests = read_manifests([file])
    except BadInputError as error:
        manifests, refusal = [], str(error)
    assert manifests or refusal.startswith(str(file))
    for resource in (manifest.resource for manifest in manifests):
        assert resource.model_validate_json(resource.to_bytes()) == resource
    return manifests


@fuzzing(120)
@given(st.sampled_from(TEXTS).flatmap(lambda text: damaged(text, TOKENS)))
def test_damaged_yaml_is_read_or_refused(file, text):
    with capped():
        read(file, text)


def no_policy(_):
    raise NoPolicyError("There is none.")


@fuzzing(80)
@given(st.data())
def test_a_manifest_with_odd_values_is_refused_or_can_start(file, data):
    file.write_bytes(data.draw(st.sampled_from(TEXTS)))
    [document] = read_documents(file)
    document["spec"] = data.draw(altered(document["spec"]))
    with capped(), tempfile.TemporaryDirectory() as folder:
        for manifest in read(file, json.dumps(document).encode()):
            spec = read_documents(file)[0]["spec"]
            with suppress(BadInputError):
                assert manifest.located_spec.trials == manifest.resource.spec.trials
            rig = Rig(InMemoryStorage(), Path(folder), kind=manifest.kind.name, **spec)
            rig.find_policy = no_policy
            assert rig.reconcile().phase in ("Pending", "Running", "Blocked", "Suspended")
