"""Trains a study's trials again, each on one pod and from its start, without the operator."""

from boss_core.contract import ATTEMPT_VARIABLE, SNAPSHOT_VARIABLE
from tests.e2e.inspection import in_operator
from tests.e2e.manifests import bare_job

_PRELUDE = """
    import json, sys
    from boss_core.store import open_store
    store = open_store(sys.argv[1])
    def read(key):
        return store.read(key, limit=2**20)
"""
_COPY = """
    for key in sys.argv[2:]:
        store.write(f"replay/{key}/assignment.json", read(f"{key}/assignment.json"))
    print("null")
"""
_COLLECT = """
    print(json.dumps([json.loads(read(f"replay/{key}/result.json")) for key in sys.argv[2:]]))
"""


def replay(system, uri, keys, model):
    """Run these attempts' assignments in bare Jobs like `model`, and return their results."""
    if not keys:
        return []
    in_operator(system, _PRELUDE + _COPY, uri, *keys)
    names = [f"job/replay-{index}" for index in range(len(keys))]
    for name, key in zip(names, keys, strict=True):
        variables = {ATTEMPT_VARIABLE: f"replay/{key}", SNAPSHOT_VARIABLE: ""}
        job = bare_job(name.removeprefix("job/"), model, **variables)
        [trainer] = job["spec"]["template"]["spec"]["containers"]
        trainer["command"] = ["python", "-m", "boss_trainer"]  # And not a worker.
        system.apply(job)
    system.kubectl("wait", "--for=condition=Complete", *names, "--timeout=30m")
    system.kubectl("delete", *names, "--cascade=foreground")
    return in_operator(system, _PRELUDE + _COLLECT, uri, *keys)
