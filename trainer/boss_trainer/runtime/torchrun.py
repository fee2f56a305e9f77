"""Starts a trainer for each GPU under torchrun, and exits as a single trainer would.

SIGTERM goes to the leading rank alone. It saves the snapshot and exits, and only then are the
others ended. Until then they go as far as the leader's step, and wait for it there. If they
left first, the leader's GPU would wait for their gradients for ever, and save no snapshot.
"""

import contextlib
import logging
import os
import signal
import sys
import tempfile
from pathlib import Path

from boss_core.contract import EXIT_INTERRUPTED

RANKS_VARIABLE = "BOSS_RANKS"
_MESSAGES_VARIABLE = "BOSS_RANK_MESSAGES"  # a folder in which ranks write to their launcher
_LEADER_PID_FILE = "leader"
_FAILURE_SUFFIX = ".exit"
_STOPPED = EXIT_INTERRUPTED, "Stopped by a signal."


def is_a_rank() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def ranks_wanted() -> int:
    import torch

    return int(os.getenv(RANKS_VARIABLE) or torch.cuda.device_count())


def register_for_sigterm() -> None:
    """Arrange that only the leader handles SIGTERM. Call it after installing the handler."""
    if not is_a_rank():
        return
    if os.environ["RANK"] == "0":
        _write_message(_LEADER_PID_FILE, str(os.getpid()))
    else:  # it has nothing to save, and Python runs no handler while it waits in a collective
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def report_failure(code: int, message: str) -> None:
    """Tell the launcher why this rank failed, as the others' errors will bury its message."""
    _write_message(f"{code}{_FAILURE_SUFFIX}", message)


def _write_message(name: str, text: str) -> None:
    if is_a_rank() and (folder := os.getenv(_MESSAGES_VARIABLE)):
        partial = Path(folder, f"{os.getpid()}.tmp")
        partial.write_text(text)
        partial.replace(Path(folder, name))


def launch(ranks: int) -> tuple[int, str]:
    """Run one trainer for each rank, and return the exit code and its message."""
    import torch
    from torch.distributed import run
    from torch.distributed.elastic.multiprocessing.api import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    logging.getLogger("torch.distributed.elastic").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder:
        os.environ[_MESSAGES_VARIABLE] = folder
        was_stopped = False

        def stop_the_leader(*_: object) -> None:
            nonlocal was_stopped
            was_stopped, pid_file = True, Path(folder, _LEADER_PID_FILE)
            if not pid_file.exists():  # nothing has been trained, so torchrun may end them all
                raise SignalException("Stopped while starting.", signal.SIGTERM)
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid_file.read_text()), signal.SIGTERM)

        # torchrun's own handler signals all ranks, and kills them 30 s later whatever the grace.
        signal.signal(signal.SIGTERM, stop_the_leader)
        signals = "--signals-to-handle=SIGINT,SIGHUP,SIGQUIT"
        # Else torchrun leaves each rank a single thread, and with it no loader workers.
        os.environ["OMP_NUM_THREADS"] = str(max(1, torch.get_num_threads() // ranks))
        where = ["--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={ranks}"]
        command = ["--no-python", sys.executable, "-P", "-m", "boss_trainer"]
        try:
            run.run(run.parse_args([*where, signals, *command]))
        except SignalException:
            return _STOPPED
        except ChildFailedError as error:
            if was_stopped:
                return _STOPPED
            for failure_file in Path(folder).glob(f"*{_FAILURE_SUFFIX}"):
                return int(failure_file.stem), failure_file.read_text()
            rank, failure = error.get_first_failure()
            code = failure.exitcode if failure.exitcode > 0 else 128 - failure.exitcode
            return code, f"Rank {rank} exited with {code}."
    return 0, ""
