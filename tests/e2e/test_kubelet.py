"""What only a real kubelet shows. The studies ask for no GPU, and run side by side."""

import json
import shlex

import pytest

from tests.e2e import tokens
from tests.e2e.faults import await_operator, poll
from tests.e2e.inspection import (
    OPERATOR,
    children,
    in_operator,
    ledger_rows,
    operator_container,
    pods_of,
    status_of,
    trials_ended,
)
from tests.e2e.manifests import STAND_IN, plain_study, stand_in_code, stand_in_study

UID = 1_000_740_000  # OpenShift gives each namespace a range of this kind.
STRANGER = {"securityContext": {"runAsUser": UID, "runAsGroup": 0}}
WHO_AM_I = """
import json, os, pwd
listed = any(user.pw_uid == os.getuid() for user in pwd.getpwall())
print(json.dumps([os.getuid(), listed, bool(os.statvfs("/").f_flag & os.ST_RDONLY)]))
"""
LOADER = """
import shutil, torch
batches = list(torch.utils.data.DataLoader(torch.ones(32, 2**20), batch_size=4, num_workers=2))
assert shutil.disk_usage("/dev/shm").used > 64 * 2**20  # a container's default
assert shutil.disk_usage("/dev/shm").total > 2 * 2**30
"""
# Any library and any program will do, in the places where GKE mounts the driver's.
MOUNTED_DRIVER = """
cd /usr/local/nvidia; mkdir bin lib64
cp /usr/lib/*/libz.so.1 lib64/libcuda.so.1; cp /bin/true bin/nvidia-smi; cd /
nvidia-smi; python -c 'import ctypes; ctypes.CDLL("libcuda.so.1")'""".strip()


def python(code):
    return f"python -c {shlex.quote(code)}"


def studies_for(image):
    no_gpu = {"resources": {}}
    # As a mesh's proxy does, it runs until it is told to stop.
    proxy = {
        "name": "proxy",
        "image": image,
        "command": ["sh", "-c", "trap exit TERM; sleep infinity & wait"],
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    secret = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "late", "key": "key"}}}
    as_stranger = f'test "$({python(WHO_AM_I)})" = "[{UID}, false, true]"'
    return [
        stand_in_study("sidecar", sidecars=[proxy], **no_gpu),
        stand_in_study(
            "memory",
            f"""{python("b'x' * 200 * 2**20")}; {STAND_IN}""",
            total=2,
            resources={"limits": {"memory": "100Mi"}},
        ),
        stand_in_study("secret", trainer={"env": [secret]}, total=2, **no_gpu),
        stand_in_study("loader", f"{python(LOADER)}; {STAND_IN}", **no_gpu),
        stand_in_study(
            "driver",
            f"{MOUNTED_DRIVER}; {STAND_IN}",
            trainer={"volumeMounts": [{"name": "driver", "mountPath": "/usr/local/nvidia"}]},
            pod={"volumes": [{"name": "driver", "emptyDir": {}}]},
            **no_gpu,
        ),
        plain_study(
            "stranger",
            {"command": ["sh", "-ec", f"{as_stranger}; exec python -m boss_trainer"]},
            STRANGER,
            training={"epochs": 1},
            parameters={"learningRate": {"value": 0.01}},
            **no_gpu,
        ),
    ]


def roll_out(system, *command):
    system.kubectl(*command)
    system.kubectl("rollout", "status", OPERATOR, "--timeout=5m")


@pytest.fixture(scope="module", autouse=True)
def old_token(system):
    """The operator runs under a strange UID, and its token is replaced as soon as it is up."""
    old = tokens.Token(system, "old-token")
    old.store()
    container = {"name": "operator", "volumeMounts": [tokens.MOUNT]}
    pod = STRANGER | {"containers": [container], "volumes": [tokens.VOLUME]}
    patch = json.dumps({"spec": {"template": {"spec": pod}}})
    roll_out(system, "patch", OPERATOR, f"--patch={patch}")
    tokens.Token(system, "new-token").hand_to_operator()
    yield old
    roll_out(system, "rollout", "undo", OPERATOR)


@pytest.fixture(scope="module", autouse=True)
def _studies(system, old_token):
    code = "import os; print(os.environ['BOSS_SETTINGS'])"
    studies = studies_for(in_operator(system, code)["trainer"]["image"])
    system.apply(stand_in_code(), *studies)
    yield
    names = [study["metadata"]["name"] for study in studies]
    system.kubectl("delete", "bossstudy", *names, "--cascade=foreground")


def reaches(system, name, phase):
    def status():
        found = status_of(system, f"bossstudy/{name}")
        return found.get("phase") == phase and found

    return poll(status, f"{name} to be {phase}")


def blockage(status):
    return next(condition for condition in status["conditions"] if condition["type"] == "Blocked")


def succeeds_at_once(system, name):
    """Check that a study succeeds without losing an attempt."""

    def settled():
        status = status_of(system, f"bossstudy/{name}")
        return status.get("phase") in ("Blocked", "Failed", "Succeeded") and status

    status = poll(settled, f"{name} to end")
    [row] = ledger_rows(system, status)
    assert [attempt.get("fault") for attempt in row["work"]["attempts"]] == [None]
    assert (status["phase"], status["trials"]["succeeded"]) == ("Succeeded", 1)


def test_a_missing_secret_blocks_the_study_until_it_exists(system):
    status = reaches(system, "secret", "Blocked")
    assert blockage(status)["reason"] == "PodCannotStart"
    assert 'secret "late" not found' in blockage(status)["message"]
    assert trials_ended(status) == 0

    system.kubectl("create", "secret", "generic", "late", "--from-literal=key=value")
    assert reaches(system, "secret", "Succeeded")["trials"]["succeeded"] == 2


def test_too_little_memory_blocks_the_study_until_it_is_raised(system):
    status = reaches(system, "memory", "Blocked")
    assert blockage(status)["reason"] == "OOMKilled"
    assert "spec.resources.limits.memory" in blockage(status)["message"]
    assert blockage(status)["message"].endswith(
        '{"limits": {"memory": "200Mi"}, "requests": {"cpu": "250m"}}'
    )
    assert status["warnings"][0]["reason"] == "NoGpu"
    assert trials_ended(status) == 0

    patch = json.dumps({"spec": {"resources": {"limits": {"memory": "500Mi"}}}})
    system.kubectl("patch", "bossstudy/memory", "--type=merge", f"--patch={patch}")
    assert reaches(system, "memory", "Succeeded")["trials"]["succeeded"] == 2


def test_a_sidecar_that_never_ends_holds_nothing_up(system):
    succeeds_at_once(system, "sidecar")
    poll(lambda: not children(system, "jobs,pods", "sidecar"), "its Jobs and pods to go")
    proxies = "--field-selector=involvedObject.fieldPath=spec.containers{proxy},reason=Started"
    assert system.get("events", proxies)["items"]


def test_a_data_loader_gets_enough_shared_memory(system):
    succeeds_at_once(system, "loader")


def test_the_trainers_image_finds_a_driver_where_gke_mounts_it(system):
    succeeds_at_once(system, "driver")


def test_both_images_work_under_an_unlisted_uid_with_a_read_only_root(system):
    assert in_operator(system, WHO_AM_I) == [UID, False, True]
    succeeds_at_once(system, "stranger")


def test_the_operator_goes_on_once_its_first_token_is_invalid(local_system, old_token):
    system = local_system
    assert old_token.works()
    old_token.revoke()
    with system.api_server_down():  # Open watches would never show a token again.
        pass
    assert not old_token.works()

    await_operator(system)
    system.apply(stand_in_study("rotated", resources={}))
    succeeds_at_once(system, "rotated")
    system.kubectl("delete", "bossstudy/rotated", "--cascade=foreground")
    assert operator_container(system)["restartCount"] == 0
    [pod] = pods_of(system, "operator")
    assert pod["metadata"]["annotations"]["token"] == "new-token"  # It is still the same pod.
