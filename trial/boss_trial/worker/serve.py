"""The main function of every worker."""

import os

from boss_trial.worker import fork_server, polling
from boss_trial.worker.forking import Trainer


def serve(trainer: Trainer) -> int:
    """Run attempts until there are no more, and return the worker's exit code."""
    if descriptor := os.environ.pop(fork_server.SOCKET_VARIABLE, None):
        return fork_server.serve(trainer, int(descriptor))
    return polling.serve(trainer)
