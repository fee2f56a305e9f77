"""Today's chart is installed over the ledger, the store and the resources of a release."""

import contextlib
import json

import optuna
import pytest

from tests.conftest import serve
from tests.released.using import cut_to, files_in, read_json, results_in
from tests.testbed.installation import prepared_installation


@pytest.fixture
def installation(cluster, postgres, s3):
    """A release that is not installed yet."""
    yield from serve(prepared_installation, cluster, postgres, s3)


def upload(s3, folder, uri):
    bucket, _, prefix = uri.removeprefix("s3://").partition("/")
    for key, data in files_in(folder, "**/*").items():
        s3.client.put_object(Bucket=bucket, Key=f"{prefix}/{key}", Body=data)


def restore(release, installation, postgres, s3):
    """Into this test's namespace and bucket. Returns the studies as they were stored."""
    backup, namespace = release / "cluster", installation.namespace
    old = read_json(backup / "resources.json")[-1]
    old_namespace = old["metadata"]["namespace"]
    old_store = old["status"]["uri"].partition(f"/{old_namespace}/")[0]

    def moved(name):
        text = (backup / name).read_text()
        return text.replace(old_store, installation.store_uri).replace(old_namespace, namespace)

    database = installation.database_url.rpartition("/")[2]
    postgres.client("psql", "--set=ON_ERROR_STOP=1", database, input=moved("ledger.sql"))
    upload(s3, backup / "store", f"{installation.store_uri}/{namespace}")
    with contextlib.suppress(s3.client.exceptions.BucketAlreadyExists):  # for another release
        s3.client.create_bucket(Bucket="released-images")
    upload(s3, release / "images/stripes", "s3://released-images/stripes")

    code, *studies = json.loads(moved("resources.json"))
    for resource in (code, *studies):
        kept = {k: v for k, v in resource["metadata"].items() if k in ("name", "annotations")}
        installation.kubectl("create", "-f-", input=json.dumps(resource | {"metadata": kept}))
    return studies


def reference(study):
    return f"{study['kind']}/{study['metadata']['name']}"


def patch(installation, study, change, *flags):
    installation.kubectl(
        "patch", reference(study), "--type=merge", "-p", json.dumps(change), *flags
    )


def status_of(installation, study, generation):
    """Return the status once the operator has seen that generation and finished with it."""
    for condition in (
        f"jsonpath={{.status.observedGeneration}}={generation}",
        "condition=Finished",
    ):
        installation.kubectl("wait", f"--for={condition}", reference(study), "--timeout=120s")
    return installation.get(reference(study))["status"]


def ledger_rows(installation):
    url = installation.database_url.replace("postgresql:", "postgresql+psycopg2:")
    studies = (
        optuna.load_study(study_name=n, storage=url) for n in optuna.get_all_study_names(url)
    )
    return {
        (study.study_name, trial.number): (trial.state, trial.value, trial.params)
        for study in studies
        for trial in study.trials
    }


def test_the_operator_takes_up_the_studies_and_extends_one(release, installation, postgres, s3):
    search, study = restore(release, installation, postgres, s3)
    for old in (search, study):
        unseen = old["status"] | {"observedGeneration": 0}
        patch(installation, old, {"status": unseen}, "--subresource=status")
        held = installation.get(reference(old))
        assert (cut_to(old["spec"], held["spec"]), held["status"]) == (old["spec"], unseen)
    rows = ledger_rows(installation)

    installation.upgrade({})
    for old in (search, study):
        before, now = results_in(old["status"]), results_in(status_of(installation, old, 1))
        assert cut_to(before, now) == before
    assert ledger_rows(installation) == rows
    assert [pod for pod in installation.logs() if not pod.startswith("boss-operator")] == []

    # A study keeps the trainer's image with which it started.
    overview = read_json(next(release.glob("cluster/store/classifier-*/study.json")))
    installation.images.add(overview["spec"]["trainer"]["image"])
    patch(installation, study, {"spec": {"trials": {"total": 4}}})
    status = status_of(installation, study, 2)
    assert (status["phase"], status["trials"]["succeeded"]) == ("Succeeded", 4)
    assert "dataChanged" not in status
    extended = ledger_rows(installation)
    [(stage, _)] = extended.keys() - rows.keys()
    assert stage.endswith("/distillation")
    assert {key: extended[key] for key in rows} == rows
