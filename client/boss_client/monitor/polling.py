"""Polls a study. Over hours, an API server or a port-forward may go away and come back."""

import math
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from boss_client.backends import Backend
from boss_client.errors import BadInputError, DeletedError, ServerError
from boss_client.storage.published import OpenStudy
from boss_client.terminal import Notify
from boss_core.api.status import Status
from boss_core.store import StoreError

_MAX_OUTAGE_SECONDS = 300
_RETRY_SECONDS = 2

T = TypeVar("T")


def interval(backend: Backend) -> float:
    """Return the seconds between two polls."""
    return 0.5 if backend.is_local else 2


def poll_status(backend: Backend, notify: Notify, *, until: float = math.inf) -> Iterator[Status]:
    """Yield the status for ever. Raise `TimeoutError` if an outage lasts `until` that time."""
    return _retrying(backend, lambda: iter(backend.status, None), notify, until)


def poll(backend: Backend, read: Callable[[OpenStudy], T], notify: Notify) -> Iterator[T]:
    """Yield what `read` returns for ever, with the store open in between."""

    def while_open() -> Iterator[T]:
        with backend.open(notify) as study:
            while True:
                yield read(study)
                study = backend.refresh(study)

    return _retrying(backend, while_open, notify, math.inf)


def _retrying(
    backend: Backend, start: Callable[[], Iterator[T]], notify: Notify, until: float
) -> Iterator[T]:
    """Start again after an error, unless nothing has worked yet: then it is likely the user's."""
    failing_since, has_worked = None, False
    while True:
        try:
            for value in start():
                failing_since, has_worked = None, True
                yield value
            return
        except BadInputError as error:
            is_transient = (
                not backend.is_local
                or isinstance(error, ServerError)
                or isinstance(error.__cause__, StoreError)  # a run folder may be on a network
            )
            if isinstance(error, DeletedError) or not (has_worked and is_transient):
                raise
            if failing_since is None:
                failing_since = time.monotonic()
                notify(f"{error}\nTrying again for up to {_MAX_OUTAGE_SECONDS // 60} minutes.")
            if time.monotonic() > until:
                raise TimeoutError(f"{backend.name} cannot be reached. {error}") from error
            if time.monotonic() > failing_since + _MAX_OUTAGE_SECONDS:
                raise
            time.sleep(_RETRY_SECONDS)
