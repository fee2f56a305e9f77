"""Mirrors a study to an MLflow tracking server."""

import os
import time

from boss_client import installation
from boss_client.backends import Backend
from boss_client.errors import BadInputError
from boss_client.monitor import polling
from boss_client.terminal import Notify
from boss_core.redaction import MLFLOW_VARIABLE

_PAUSE_SECONDS = 5
_UNLESS_SET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # its own seven take four minutes
    # For artifacts that go straight to S3. Many S3 servers refuse boto3's checksum trailers.
    "AWS_REQUEST_CHECKSUM_CALCULATION": "when_required",
}


def mirror(backend: Backend, *, follow: bool, notify: Notify) -> str:
    """Mirror a study once or, with `follow`, until it ends. Return the id of its run."""
    if not os.getenv(MLFLOW_VARIABLE):
        raise BadInputError(f"Set {MLFLOW_VARIABLE} to the address of your tracking server.")
    installation.require_extra("mlflow", "boss mlflow")
    for name, value in _UNLESS_SET.items():
        os.environ.setdefault(name, value)
    from boss_client.mirror.study import Mirror

    for mirrored in polling.poll(backend, Mirror(notify).update, notify):
        status = mirrored.status
        if not follow or status.finished or backend.needs_user(status):
            break
        time.sleep(_PAUSE_SECONDS)
    notify(f"{backend.name} is mirrored, with {mirrored.trials} trials. It is {status.phase}.")
    return mirrored.run_id
