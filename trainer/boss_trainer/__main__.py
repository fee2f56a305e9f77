"""`python -m boss_trainer`: runs one attempt, and exits with one of the contract's codes."""

from boss_trial import pid_one  # noqa: F401

# isort: split

import gc
import logging
import os
import signal
import sys
import traceback
from typing import NoReturn

from boss_core.contract import EXIT_INTERRUPTED, EXIT_PEER_LOST
from boss_trainer.jobs.attempt import job_for
from boss_trainer.runtime import torchrun
from boss_trial.errors import log_to_stderr, run_to_exit
from boss_trial.group import Group
from boss_trial.redacting import redact_own_output
from boss_trial.snapshots import Snapshots
from boss_trial.workspace import Workspace


def main() -> int:
    log_to_stderr()
    logging.getLogger("boss_trainer").setLevel(logging.INFO)
    snapshots, group = Snapshots.from_environment(), Group.from_environment()

    def save_and_exit(code: int) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        # A DataLoader's handler would raise here when its workers get the same signal.
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        snapshots.save_all()
        os._exit(group.exit(code, "")[0])

    signal.signal(signal.SIGTERM, lambda *_: save_and_exit(EXIT_INTERRUPTED))
    if torchrun.is_a_rank() and os.environ["RANK"] != "0":
        # It has nothing to save, and Python runs no handler while it waits in a collective.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        code, message = run_to_exit(lambda: _work(Workspace.from_environment(), snapshots, group))
    except Exception as error:
        if torchrun.has_lost_a_peer(error):
            save_and_exit(EXIT_PEER_LOST)
        traceback.print_exc()
        code, message = 1, ""
    if code:
        torchrun.report_failure(code, message)
    return code


def _work(workspace: Workspace, snapshots: Snapshots, group: Group) -> tuple[int, str]:
    redact_own_output(workspace.secrets)
    if torchrun.is_a_rank() or group.nodes == 1:
        workspace.prefetch_inputs()
    job = job_for(workspace)
    may_launch = job.uses_every_gpu and not torchrun.is_a_rank()
    if may_launch and (ranks := torchrun.ranks_wanted()) * group.nodes > 1:
        from boss_trainer.runtime.devices import choose_device

        choose_device()  # so that a GPU that cannot be used is reported once, not by every rank
        return group.exit(*torchrun.launch(ranks, group, workspace.attempt_key))
    job.run(snapshots, None)
    return 0, ""


if __name__ == "__main__":
    # Imports make millions of lasting objects. Scanning them for garbage would take a third of a
    # short trial.
    gc.set_threshold(100_000)
    exit_code = main()
    if torchrun.is_a_rank():
        torchrun.exit_rank(exit_code)
    gc.freeze()
    sys.exit(exit_code)
