"""The errors that end an attempt without a result, and their exit codes."""

import errno
import logging
from collections.abc import Callable

from boss_core.contract import EXIT_INTERRUPTED, EXIT_MISCONFIGURED
from boss_core.store import StoreError, StoreRefusedError

_log = logging.getLogger(__name__)

ARCHITECTURE_ADVICE = (
    "An image is built for another architecture than its node's. Build it for that one, or "
    "select other nodes by the label kubernetes.io/arch."
)


class MisconfiguredError(Exception):
    """No trial can work until the user acts. The message says how, in one line."""


class UnscorableError(MisconfiguredError):
    """The metric is not defined on this split."""


class InterruptionError(Exception):
    """The attempt cannot go on, and the next one may well succeed."""


def why_not_started(error: OSError) -> str:
    """Explain why a program could not be started."""
    if error.errno != errno.ENOEXEC:
        return f"({error.strerror})."
    return f"({error.strerror}). {ARCHITECTURE_ADVICE} If it is a script, give it a #! line."


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    logging.getLogger("boss_trial").setLevel(logging.INFO)


def run_to_exit(work: Callable[[], tuple[int, str]]) -> tuple[int, str]:
    """Run `work`, turn its errors into the contract's exit codes, and log the reason.

    Both `work` and this function return an exit code and a message.
    """
    try:
        code, message = work()
    except MisconfiguredError as error:
        code, message = EXIT_MISCONFIGURED, str(error)
    except StoreRefusedError as error:
        code, message = EXIT_MISCONFIGURED, f"Check the trainer's credentials and access. {error}"
    except (StoreError, InterruptionError) as error:
        code, message = EXIT_INTERRUPTED, str(error)
    if message:
        _log.error(" ".join(message.split()))  # the operator shows the last line
    return code, message
