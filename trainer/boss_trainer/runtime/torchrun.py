"""Starts a trainer for each GPU of a node under torchrun, and exits as a single trainer would.

SIGTERM, on whichever node, goes to the leading rank alone. It saves the snapshot and exits, and
only then are the others ended. Until then they go as far as the leader's step, and wait for it
there. If they left first, the leader's GPU would wait for their gradients for ever, and save no
snapshot.
"""

import atexit
import contextlib
import logging
import os
import signal
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from boss_core.contract import EXIT_INTERRUPTED, EXIT_PEER_LOST
from boss_core.contract.nodes import PEER_LOST_ERROR
from boss_trial.group import LOOPBACK, Group
from boss_trial.processes import shell_exit_code

RANKS_VARIABLE = "BOSS_RANKS"
_MESSAGES_VARIABLE = "BOSS_RANK_MESSAGES"  # a folder in which ranks write to their launcher
_LEADER_PID_FILE = "leader"
_FAILURE_SUFFIX = ".exit"
_STOPPED = EXIT_INTERRUPTED, "Stopped by a signal."
_CONSEQUENCES = EXIT_PEER_LOST, EXIT_INTERRUPTED, -signal.SIGTERM  # of another rank's failure
_LEADER_SECONDS = 50  # of the 60 that a pod has


def is_a_rank() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def ranks_wanted() -> int:
    """Return the number of ranks on this node."""
    from boss_trainer.runtime.devices import gpus_given

    return int(os.getenv(RANKS_VARIABLE) or gpus_given() or 1)


def register_the_leader() -> None:
    """Have SIGTERM sent to this rank from now on. Until then, there is nothing to save."""
    _write_message(_LEADER_PID_FILE, str(os.getpid()))


def has_lost_a_peer(error: Exception) -> bool:
    """Whether the error only says that another rank has gone."""
    is_cut_off = isinstance(error, RuntimeError) and PEER_LOST_ERROR.search(str(error))
    return is_a_rank() and bool(is_cut_off)


def report_failure(code: int, message: str = "") -> None:
    """Tell the launcher why this rank failed, as the others' errors will bury its message."""
    if code != EXIT_PEER_LOST:
        message = message or f"Rank {os.getenv('RANK')} exited with {code}."
        _write_message(f"{code}{_FAILURE_SUFFIX}", message)


def exit_rank(code: int) -> NoReturn:
    """Clean up and exit, without finalizing Python.

    A thread of gloo may still need the GIL to free the last tensor that it sent. If Python is
    being finalized by then, the process aborts, and a finished trial would count as a crash.
    """
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)


def _write_message(name: str, text: str) -> None:
    if is_a_rank() and (folder := os.getenv(_MESSAGES_VARIABLE)):
        partial = Path(folder, f"{os.getpid()}.tmp")
        partial.write_text(text)
        partial.replace(Path(folder, name))


def launch(ranks: int, group: Group, attempt: str) -> tuple[int, str]:
    """Run one trainer for each of this node's ranks, and return the exit code and its message."""
    import torch
    from torch.distributed import run
    from torch.distributed.elastic.multiprocessing.api import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError

    logging.getLogger("torch.distributed.elastic").setLevel(logging.CRITICAL)
    # Else torchrun leaves each rank a single thread, and with it no loader workers.
    os.environ["OMP_NUM_THREADS"] = str(max(1, torch.get_num_threads() // ranks))
    # On several nodes, torchrun finds its place in the PET_* variables.
    where = ["--standalone", f"--local-addr={LOOPBACK}"] if group.nodes == 1 else []
    # torchrun's own handler signals all ranks, and kills them 30 s later whatever the grace.
    signals = "--signals-to-handle=SIGINT,SIGHUP,SIGQUIT"
    command = ["--no-python", sys.executable, "-P", "-m", "boss_trainer"]
    arguments = run.parse_args([*where, f"--nproc-per-node={ranks}", signals, *command])
    _store = _private_store(group)
    group.join(attempt)
    with tempfile.TemporaryDirectory() as folder:
        os.environ[_MESSAGES_VARIABLE] = arguments.log_dir = folder
        was_stopped = False

        def stop_the_leader(*_: object) -> None:
            nonlocal was_stopped
            if was_stopped:
                return
            was_stopped, pid_file = True, Path(folder, _LEADER_PID_FILE)
            if pid_file.exists():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid_file.read_text()), signal.SIGTERM)
                return
            group.leave()
            if not group.is_first:
                group.wait_for_the_first(_LEADER_SECONDS)
            raise SignalException("Stopped with nothing to save.", signal.SIGKILL)

        signal.signal(signal.SIGTERM, stop_the_leader)
        try:
            run.run(arguments)
        except (SignalException, ChildFailedError, torch.distributed.DistError) as error:
            is_stopped, was_stopped = was_stopped, True  # a later signal must raise nothing
            for failure_file in Path(folder).glob(f"*{_FAILURE_SUFFIX}"):
                return int(failure_file.stem), failure_file.read_text()
            if is_stopped or isinstance(error, SignalException):
                return _STOPPED
            if not isinstance(error, ChildFailedError):
                return EXIT_PEER_LOST, f"torchrun has lost the other nodes: {error}"
            rank, failure = min(
                error.failures.items(), key=lambda each: each[1].exitcode in _CONSEQUENCES
            )
            code = shell_exit_code(failure.exitcode)
            if code == EXIT_PEER_LOST:
                return code, f"Rank {rank} has lost its connection to another rank."
            return code, f"Rank {rank} exited with {code}."
        was_stopped = True
    return 0, ""


def _private_store(group: Group) -> object:
    """Start the store of a group on this machine. torchrun uses it for as long as it is kept.

    A store of torchrun's own would listen on every interface.
    """
    from torch.distributed import TCPStore  # type: ignore[attr-defined]

    if not (group.port and group.is_first and group.address == LOOPBACK):
        return None
    listener = group.listen(group.port).detach()
    return TCPStore(
        LOOPBACK, group.port, is_master=True, multi_tenant=True, master_listen_fd=listener
    )
