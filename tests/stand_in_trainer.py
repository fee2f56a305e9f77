"""A trainer that keeps the contract and trains nothing, for tests of everything around it.

It spells out the contract's names: importing them would double the time that it takes to start.
"""

import json
import os
import sys
import time
from pathlib import Path

from boss_core.documents import digest_of
from boss_core.store import open_store

COMMAND = [sys.executable, __file__]


def publish(store, attempt_key, name="result.json", *, keeps_weights=False, **overrides):
    """Writes weights and a result. The score rises with the learning rate."""
    text = store.read(f"{attempt_key}/assignment.json", limit=2**20)
    assignment = json.loads(text)
    result = {
        "version": 1,
        "assignment": digest_of(text),
        "outcome": "Succeeded",
        "score": assignment["parameters"].get("learningRate"),
        "seconds": 1,
    }
    has_succeeded = overrides.get("outcome", "Succeeded") == "Succeeded"
    if assignment.get("prepare"):
        store.write(f"{attempt_key}/data.json", text)
        result["data"] = digest_of(text)
    elif not assignment.get("scoreOnly") and (keeps_weights or has_succeeded):
        weights = f"weights of {attempt_key}".encode()
        if script := assignment.get("script"):
            result["checkpoint"] = f"checkpoint/{script.get('checkpoint', 'output.zip')}"
        store.write(f"{attempt_key}/{result.get('checkpoint', 'model.safetensors')}", weights)
        result["weights"] = digest_of(weights)
        if "winner" in assignment:
            card = json.dumps({"weights": result["weights"]})
            store.write(f"{attempt_key}/model.json", card.encode())
    store.write(f"{attempt_key}/{name}", json.dumps(result | overrides).encode())


def main():
    while "WAIT_FOR" in os.environ and not Path(os.environ["WAIT_FOR"]).exists():
        time.sleep(0.05)
    if "EXIT_WITH" in os.environ:
        print("first line\nlast line")
        return int(os.environ["EXIT_WITH"])
    publish(open_store(os.environ["BOSS_STORE"]), os.environ["BOSS_ATTEMPT"])
    return 0


if __name__ == "__main__":
    sys.exit(main())
