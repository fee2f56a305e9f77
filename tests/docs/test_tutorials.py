"""Runs each tutorial from its page, and checks the results that it promises."""

import csv
import json
import os
import re

import pytest

from tests.conftest import serve
from tests.docs.tutorial import follow, page
from tests.testbed import tools
from tests.testbed.cluster import running_cluster
from tests.testbed.installation import IMAGES
from tests.testbed.kubelet import running_kubelet
from tests.testbed.picky_s3 import running_picky_s3
from tests.testbed.s3 import keys_of, manuals_policy, running_s3, team_identities

TEAMS = ["team-a", "team-b"]
INSTALLED = ""  # The tests' own environment has all that the tutorials install.


def test_your_script(tmp_path):
    follow(page("script"), tmp_path, instead=[INSTALLED])

    folder = tmp_path / "my-script"
    rows = list(csv.DictReader((folder / "trials.csv").read_text().splitlines()))
    assert [bool(row["student"]) for row in rows] == [False, False, True]
    assert rows[2]["parameters.width"] == rows[int(rows[2]["student"])]["parameters.width"]
    winner = json.loads((folder / "winner/winner.json").read_text())
    assert winner["score"] == max(float(row["score"]) for row in rows)


@pytest.mark.server  # It fetches its weights from the hub, which `make unit` must not need.
def test_your_images(tmp_path):
    follow(page("images"), tmp_path, instead=[INSTALLED], env={"HF_HUB_DISABLE_TELEMETRY": "1"})

    card = json.loads((tmp_path / "my-images/winner/model.json").read_text())
    assert card["classes"] == ["eight", "five", "nine", "three"]
    assert card["testScore"] > 0.5  # Twice what guessing gets.


@pytest.fixture
def empty_cluster():
    """A cluster without the CRDs, because the tutorial installs them."""
    yield from serve(running_cluster)


@pytest.fixture
def store(tmp_path_factory):
    """An S3 store with keys for each team, behind a proxy that lets it pass `helm test`."""
    file = tmp_path_factory.mktemp("identities") / "s3.json"
    file.write_text(json.dumps(team_identities(manuals_policy("models", "boss"), TEAMS)))
    for s3 in serve(lambda folder: running_s3(folder, identities=file)):
        s3.client.create_bucket(Bucket="models")
        with running_picky_s3(s3) as front:
            front.seconds_between_writes = 0
            yield s3.env | {"AWS_ENDPOINT_URL": front.url}


def test_a_shared_cluster(tmp_path, empty_cluster, postgres, store):
    # The stand-in kubelet cannot run the bundled servers, so this cluster brings its own.
    values = {
        "trainer": {"resources": None},
        "database": {"existingSecret": "database"},
        "store": {
            "uri": "s3://models/boss",
            "endpoint": store["AWS_ENDPOINT_URL"],
            "region": store["AWS_DEFAULT_REGION"],
            "existingSecret": "store",
        },
    }

    def secret(namespace, name, data):
        literals = " ".join(f"--from-literal='{key}={value}'" for key, value in data.items())
        return f"kubectl -n {namespace} create secret generic {name} {literals}"

    own_servers = "\n".join(
        [
            f"echo '{json.dumps(values)}' > cluster.yaml",
            secret("boss", "database", {"uri": postgres.create_database()}),
            secret("boss", "store", store),
            *(secret(team, "store", keys_of(team)) for team in TEAMS),
        ]
    )
    env = keys_of("team-a") | {
        "KUBECONFIG": str(empty_cluster.kubeconfig),
        "KUBECACHEDIR": str(empty_cluster.folder / "kubectl"),
        "PATH": f"{tools.prefix('kubernetes') / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    (pods := tmp_path / "pods").mkdir()
    with running_kubelet(empty_cluster, "boss", IMAGES, pods) as kubelet:
        kubelet.namespaces += TEAMS
        printed = follow(page("cluster"), tmp_path, [INSTALLED, own_servers], env)

    [study] = empty_cluster.within("team-a").get("bossstudies")["items"]
    card = json.loads((tmp_path / "my-cluster/winner/model.json").read_text())
    assert card["weights"] == study["status"]["export"]["digest"]
    assert card["testScore"] > 0.8
    assert study["status"]["trials"]["failed"] == 0
    assert re.search(r"^pod \S+ deleted", printed, re.MULTILINE)
