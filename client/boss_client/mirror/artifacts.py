"""Uploads a run's artifacts: to the tracking server, or straight to where it keeps them."""

from urllib.parse import urlsplit

from mlflow import MlflowClient
from mlflow.entities import Run

from boss_client.errors import BadInputError
from boss_client.terminal import Notify
from boss_core.redaction import redacted

_THROUGH_THE_SERVER = ("mlflow-artifacts", "http", "https")
_ON_DISK = ("", "file")


def upload(client: MlflowClient, run: Run, folder: str, name: str, notify: Notify) -> None:
    uri = run.info.artifact_uri or ""
    scheme = urlsplit(uri).scheme
    try:
        client.log_artifacts(run.info.run_id, folder, name)
    except Exception as error:  # each cloud's library has its own, and may not be installed
        if scheme in _THROUGH_THE_SERVER:
            raise
        message = (
            f"The trials are mirrored, but the {name} is not. This experiment's artifacts go "
            f"straight to {uri}, so this machine needs access to it. Give it that, or name an "
            f"experiment whose artifacts the server takes. {type(error).__name__}: {error}"
        )
        raise BadInputError(redacted(message)) from error
    if scheme in _ON_DISK and urlsplit(client.tracking_uri).scheme in _THROUGH_THE_SERVER:
        notify(
            f"The {name} is in {uri} on this machine. The server sees it only on a shared disk."
        )
