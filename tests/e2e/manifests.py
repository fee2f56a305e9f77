"""The studies and Jobs that tests and benchmarks apply."""

import copy

from tests.testbed import ROOT

STAND_IN = "python /stand-in/trainer.py"


def resource(kind, name, spec):
    digits = {"dataset": {"name": "digits", "validation": 0.2, "test": 0.2}}
    return {
        "apiVersion": "boss-operator.dev/v1alpha1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": digits | {"model": {"name": "convnet"}} | spec,
    }


def plain_study(name, trainer=None, pod=None, sidecars=(), total=1, parallel=1, **spec):
    """A search with no distillation. `trainer` and `pod` are merged over the generated ones."""
    containers = [{"name": "trainer"} | (trainer or {}), *sidecars]
    settings = {
        "trials": {"total": total, "parallel": parallel},
        "distillation": {"enabled": False},
        "podTemplate": {"spec": {"containers": containers} | (pod or {})},
    }
    return resource("BossStudy", name, settings | spec)


def stand_in_study(name, script=STAND_IN, trainer=None, pod=None, **settings):
    """Return a study of a shell script in which STAND_IN is a trainer. Needs `stand_in_code`."""
    trainer, pod = dict(trainer or {}), dict(pod or {})
    mount = {"name": "stand-in", "mountPath": "/stand-in"}
    volume = {"name": "stand-in", "configMap": {"name": "stand-in"}}
    trainer["command"] = ["sh", "-ec", script]
    trainer["volumeMounts"] = [mount, *trainer.get("volumeMounts", [])]
    pod["volumes"] = [volume, *pod.get("volumes", [])]
    return plain_study(name, trainer, pod, **settings)


def stand_in_code():
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "stand-in"},
        "data": {"trainer.py": (ROOT / "tests" / "stand_in_trainer.py").read_text()},
    }


def bare_job(name, job, **variables):
    """A Job with the pod spec of one of the operator's, which the operator knows nothing of."""
    pod = copy.deepcopy(job["spec"]["template"]["spec"])
    trainer = pod["containers"][0]
    trainer["env"] = [entry for entry in trainer["env"] if entry["name"] not in variables]
    trainer["env"] += [{"name": key, "value": value} for key, value in variables.items()]
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": name},
        "spec": {"backoffLimit": 0, "template": {"spec": pod}},
    }
