"""What the chart makes of its values, with no cluster."""

import json
import re
import shutil

import pytest
import yaml

from boss_core.redaction import Secrets
from tests.builders import manifest
from tests.chart.release import EXTERNAL, NAME, job_of, rendered, settings_of, template
from tests.testbed import CHART

DEFAULTS = yaml.safe_load((CHART / "values.yaml").read_text())


def paths(values, prefix=""):
    """Every value's name. Kubernetes' own structures count as one value."""
    for key, value in values.items():
        if value and isinstance(value, dict) and key != "resources":
            yield from paths(value, f"{prefix}{key}.")
        else:
            yield prefix + key


def test_every_rendering_is_the_same_and_holds_no_secret(helm):
    values = {part: {"enabled": True} for part in ("dashboard", "networkPolicy", "serviceMonitor")}
    first = template(helm, values).stdout
    assert template(helm, values).stdout == first
    assert "\nkind: Secret" not in first
    # Argo CD renders with no cluster, so there it would find nothing.
    assert not [file for file in CHART.glob("templates/*") if "lookup " in file.read_text()]


def test_an_unknown_key_is_refused_in_every_section(helm):
    sections = {path.rpartition(".")[0] for path in paths(DEFAULTS)}
    flags = [f"--set={section}.misspelt=1".replace("=.", "=") for section in sections]
    assert template(helm, {}, *flags, check=False).stderr.count("'misspelt'") == len(sections)


def test_a_wrong_type_is_refused_for_every_value(helm):
    flags = [f"--set-json={path}=0.5" for path in paths(DEFAULTS)]
    refused = re.findall("at '/(.*?)'", template(helm, {}, *flags, check=False).stderr)
    assert {path.replace("/", ".") for path in refused} >= set(paths(DEFAULTS))


def test_each_image_is_pinned_by_its_own_digest_wherever_it_is_named(helm):
    digests = [path for path in paths(DEFAULTS) if path.endswith(".image.digest")]
    flags = [f"--set={path}=sha256:{n:064}" for n, path in enumerate(digests)]
    values = {
        "dashboard": {"enabled": True},
        "database": {"backup": {"schedule": "@daily", "existingClaim": "dumps"}},
    }
    objects = rendered(helm, values, *flags)
    named = json.dumps([objects, settings_of(objects[f"Deployment/{NAME}"])])
    images = {image.partition("@")[2] for image in re.findall('"image": "(.*?)"', named)}
    assert images == {f"sha256:{n:064}" for n in range(5)}


ACCOUNT = {"serviceAccount": {"annotations": {"role": "trials"}}}
OWN_ACCOUNT = {"podTemplate": {"spec": {"serviceAccountName": "own"}}}
CA = {"ca": {"secret": "ca"}}


def seaweedfs(tag, digest="", **store):
    return {"store": {"bundled": {"image": {"tag": tag, "digest": digest}}} | store}


@pytest.mark.parametrize(
    "values",
    [seaweedfs("5.00_full"), seaweedfs("latest"), seaweedfs("3.97", isolateNamespaces=False)],
)
def test_a_seaweedfs_is_taken_unless_it_is_known_to_leak_between_isolated_teams(helm, values):
    assert template(helm, values, check=False).returncode == 0


@pytest.mark.parametrize(
    ("repository", "architecture", "expected"),
    [
        ("registry.example/boss", "", "amd64"),
        ("localhost:5001/boss", "", None),
        ("registry.example/boss", "any", None),
        ("boss", "arm64", "arm64"),
    ],
)
def test_our_images_pods_keep_to_their_architecture(helm, repository, architecture, expected):
    values = {"architecture": architecture, "operator": {"image": {"repository": repository}}}
    objects = rendered(helm, values).values()
    pods = [o["spec"].get("template", o) for o in objects if f"'{repository}:0" in str(o)]
    [operator] = [o for o in objects if o["kind"] == "Deployment"]
    pods.append(job_of(settings_of(operator))["spec"]["template"])
    selectors = [pod["spec"].get("nodeSelector", {}) for pod in pods]
    assert [selector.get("kubernetes.io/arch") for selector in selectors] == [expected] * 5


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"store": {"uri": "models"}}, "store.uri must be s3://"),
        ({"store": {"uri": "s3://models", "endpoint": "s3.example"}}, "store.endpoint must be"),
        ({"store": {"endpoint": "https://s3.example"}}, "set store.uri too"),
        ({"store": {"region": "north"}}, "set store.uri too"),
        ({"store": {"existingSecret": "s3-keys"}}, "set store.uri too"),
        ({"store": CA}, "set store.uri too"),
        ({"store": {"uri": "s3://m", "endpoint": "http://s3.example"} | CA}, "needs an https://"),
        ({"store": {"uri": "s3://m", "ca": {"key": "ca.pem"}}}, "/store/ca"),
        ({"store": {"uri": "s3://m", "ca": {"secret": "a", "configMap": "b"}}}, "/store/ca"),
        ({"database": {"existingSecretKey": "url"}}, "set database.existingSecret too"),
        ({"database": CA}, "set database.existingSecret too"),
        ({"database": {"backup": {"schedule": "@daily"}}}, "needs both"),
        ({"database": {"backup": {"existingClaim": "dumps"}}}, "needs both"),
        ({"database": {"existingSecret": "a", "backup": {"schedule": "@daily"}}}, "own tools"),
        ({"watchNamespaces": ["*"]}, "list them in watchNamespaces"),
        ({"watchNamespaces": ["team-*"]}, "/watchNamespaces/0"),
        (EXTERNAL | {"watchNamespaces": ["*", "team"]}, "or a list of names"),
        (EXTERNAL | {"watchNamespaces": ["*"], "trainer": ACCOUNT}, "serviceAccountName"),
        ({"trainer": ACCOUNT | OWN_ACCOUNT}, "serviceAccountName"),
        ({"operator": {"podLabels": {"app.kubernetes.io/name": "x"}}}, "app.kubernetes.io/name"),
        ({"trainer": {"image": {"digest": "0" * 64}}}, "/trainer/image/digest"),
        ({"cleanup": {"graceSeconds": -1}}, "/cleanup/graceSeconds"),
        (seaweedfs("4.47"), "Set it to 4.48 or later"),
        (seaweedfs("4.18_large_disk", digest=f"sha256:{0:064}"), "4.48_large_disk or later"),
        ({"enabled": False}, "`condition`"),
    ],
)
def test_contradictory_values_are_refused_with_advice(helm, values, message):
    result = template(helm, values, check=False)
    assert result.returncode != 0
    assert message in result.stderr


@pytest.fixture
def parent(tmp_path):
    """A team's chart, with this one under an alias, and a study that comes from its values."""
    shutil.copytree(CHART, tmp_path / "charts" / NAME)
    dependency = {"name": NAME, "version": "*", "alias": "boss", "condition": "boss.enabled"}
    chart = {"apiVersion": "v2", "name": "team", "version": "1.0.0", "dependencies": [dependency]}
    (tmp_path / "Chart.yaml").write_text(json.dumps(chart))
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / "study.yaml").write_text(
        "{{ with .Values.study }}{{ toYaml . }}{{ end }}"
    )
    return tmp_path


@pytest.mark.parametrize(
    ("resources", "expected"),
    [(None, {}), ({"limits": {"nvidia.com/gpu": None, "cpu": 2}}, {"limits": {"cpu": 2}})],
)
def test_a_parent_chart_can_take_the_gpu_away(helm, parent, resources, expected):
    ours = {"enabled": True, "crds": {"install": False}, "trainer": {"resources": resources}}
    deployment = rendered(helm, {"global": {"team": "a"}, "boss": ours}, chart=parent)[
        f"Deployment/{NAME}"
    ]
    assert settings_of(deployment)["trainer"]["resources"] == expected


def test_exponents_in_a_study_that_helm_renders_stay_numbers(parent, release):
    study = json.dumps(manifest(parameters={"learningRate": "RANGE"}))
    study = study.replace('"RANGE"', "{min: 1e-7, max: 1e-3}")
    (parent / "values.yaml").write_text(f"boss: {{enabled: false}}\nstudy: {study}")
    release.helm("install", "team", parent)
    rate = release.get("bossstudy/study")["spec"]["parameters"]["learningRate"]
    assert (rate["min"], rate["max"]) == (1e-7, 1e-3)


def test_the_operator_does_not_take_the_names_of_its_secrets_for_secrets(helm):
    settings = json.dumps(settings_of(rendered(helm, {})[f"Deployment/{NAME}"]))
    message = f'secret "{NAME}-store" not found, nor {NAME}-postgres'
    assert Secrets.of(env={"BOSS_SETTINGS": settings}).redact(message) == message
