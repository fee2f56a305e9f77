"""The errors that a user can fix. The command prints them, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class BossError(Exception):
    """What was asked for could not be done. The message says why, and what to do about it."""


class BadInputError(BossError):
    """The user's files or arguments are wrong. The message says how."""


class ServerError(BadInputError):
    """The API server or MLflow has refused, or has not been reached."""


class DeletedError(BadInputError):
    """The study's resource has been deleted since it was found."""


class PullError(BossError):
    """The study has no result to give, or a damaged one."""


class NoResultError(PullError):
    """The study has no result yet, or keeps none."""


@contextmanager
def writing(out: Path) -> Iterator[None]:
    """Raise a failure to write `out` as a `BadInputError`."""
    try:
        yield
    except OSError as error:
        raise BadInputError(f"Could not write {out}: {error.strerror}") from error
