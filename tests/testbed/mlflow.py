"""MLflow's own tracking server, which also keeps the artifacts."""

import contextlib
import os
import sys

from tests.testbed.processes import Daemon, answers, free_port

QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}


@contextlib.contextmanager
def running_mlflow(folder):
    """Yields its URL."""
    port = free_port()
    command = [
        *(sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={port}"),
        *("--workers=1", f"--backend-store-uri=sqlite:///{folder}/mlflow.db"),
    ]
    env = os.environ | QUIET | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with Daemon(command, folder / "mlflow.log", cwd=folder, env=env) as server:
        url = f"http://127.0.0.1:{port}"
        server.wait_until(lambda: answers(f"{url}/health"))
        yield url
