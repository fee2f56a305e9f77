"""A trainer's side of docs/reference/trial-contract.md. It works for any model."""

import hashlib
import json
import os
import signal
import sys
import time
from pathlib import Path

INTERRUPTED, MISCONFIGURED = 75, 78
KNOWN_FIELDS = {
    *("version", "trial", "seed", "parameters", "task", "dataset", "model", "metric", "training"),
    *("student", "teacher", "distillationLoss", "winner", "export"),
}


class Attempt:
    def __init__(self):
        # A container's first process ignores SIGTERM unless it has a handler.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(INTERRUPTED))
        self._started = time.monotonic()
        self._store = open_folder(os.environ["BOSS_STORE"])
        self._key = os.environ["BOSS_ATTEMPT"]
        text = self._store.read(f"{self._key}/assignment.json")
        self._digest, self.assignment = digest(text), json.loads(text)
        if self.assignment["version"] != 1:
            refuse("This trainer knows only version 1 of the contract.")
        if unknown := sorted(self.assignment.keys() - KNOWN_FIELDS):
            refuse(f"This trainer does not know {', '.join(unknown)}.")

    def read_checkpoint(self, checkpoint):
        data = self._store.read(checkpoint["key"])
        if digest(data) != checkpoint["digest"]:
            sys.exit(f"{checkpoint['key']} is damaged.")
        return data

    def write(self, name, data):
        self._store.write(f"{self._key}/{name}", data)

    def copy_to(self, uri, files):
        """Replaces only what this study has copied before, which it notes in its own folder."""
        copy = open_folder(uri)
        for name in files:
            if copy.has(name) and not self._store.has(f"copied/{digest(copy.read(name))[7:]}"):
                refuse(f"{uri}/{name} is in the way. Move it, or set another export.uri.")
        for name, data in files.items():
            self._store.write(f"copied/{digest(data)[7:]}", b"")
            copy.write(name, data)

    def report(self, scores):
        progress = {"version": 1, "beat": len(scores), "epoch": len(scores), "scores": scores}
        self.write("progress.json", json.dumps(progress).encode())

    def finish(self, outcome, **fields):
        seconds = time.monotonic() - self._started
        result = {"version": 1, "assignment": self._digest, "outcome": outcome, "seconds": seconds}
        self.write("result.json", json.dumps(result | fields).encode())


def refuse(message):
    """Blocks the study, which shows the last line of output."""
    print(message, file=sys.stderr)
    sys.exit(MISCONFIGURED)


def digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def open_folder(uri):
    return _S3Folder(uri) if uri.startswith("s3://") else _LocalFolder(uri)


class _LocalFolder:
    def __init__(self, path):
        self._path = Path(path)

    def has(self, key):
        return (self._path / key).exists()

    def read(self, key):
        return (self._path / key).read_bytes()

    def write(self, key, data):
        draft = self._path / f"{key}.draft"  # the operator must never see half a file
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(self._path / key)


class _S3Folder:
    def __init__(self, uri):
        import boto3
        from botocore.config import Config

        # Many S3 servers refuse the checksums that boto3 adds by default.
        config = Config(request_checksum_calculation="when_required")
        self._s3 = boto3.client("s3", config=config)
        self._bucket, _, self._prefix = f"{uri.rstrip('/')}/".removeprefix("s3://").partition("/")

    def has(self, key):
        listing = self._s3.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix + key)
        return any(item["Key"] == self._prefix + key for item in listing.get("Contents", []))

    def read(self, key):
        return self._s3.get_object(Bucket=self._bucket, Key=self._prefix + key)["Body"].read()

    def write(self, key, data):
        self._s3.put_object(Bucket=self._bucket, Key=self._prefix + key, Body=data)
