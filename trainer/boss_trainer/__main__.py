"""`python -m boss_trainer`: runs one attempt, and exits with one of the contract's codes."""

import gc
import logging
import os
import signal
import sys

from boss_core.contract import EXIT_INTERRUPTED
from boss_trainer.jobs.attempt import job_for
from boss_trainer.runtime import torchrun
from boss_trial.errors import log_to_stderr, run_to_exit
from boss_trial.redacting import redact_own_output
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace


def main() -> int:
    log_to_stderr()
    logging.getLogger("boss_trainer").setLevel(logging.INFO)
    snapshots = Snapshots.from_environment()

    def save_and_exit(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        # A DataLoader's handler would raise here when its workers get the same signal.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        snapshots.save_all()
        os._exit(EXIT_INTERRUPTED)

    # PID 1 ignores SIGTERM until it has a handler. So set one before importing torch.
    signal.signal(signal.SIGTERM, save_and_exit)
    torchrun.register_for_sigterm()
    code, message = run_to_exit(lambda: _work(Workspace.from_environment(), snapshots))
    if code:
        torchrun.report_failure(code, message)
    return code


def _work(workspace: Workspace, snapshots: Snapshots) -> tuple[int, str]:
    redact_own_output(workspace.secrets)
    workspace.prefetch_inputs()
    job = job_for(workspace)
    if job.uses_every_gpu and not torchrun.is_a_rank() and (ranks := torchrun.ranks_wanted()) > 1:
        from boss_trainer.runtime.devices import choose_device

        choose_device()  # so that a GPU that cannot be used is reported once, not by every rank
        return torchrun.launch(ranks)
    job.run(snapshots, None)
    return 0, ""


if __name__ == "__main__":
    # Imports make millions of lasting objects. Scanning them for garbage would take a third of a
    # short trial.
    gc.set_threshold(100_000)
    exit_code = main()
    gc.freeze()
    sys.exit(exit_code)
