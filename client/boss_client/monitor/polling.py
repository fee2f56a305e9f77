"""Looks at a study again and again. Over hours, an API server or a port-forward may go away."""

import math
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from boss_client.backends import DeletedError, FoundStudy, InCluster, Notify, Place
from boss_client.errors import BadInputError, ServerError

_PATIENCE_SECONDS = 300
_RETRY_SECONDS = 2

T = TypeVar("T")


def pause_for(place: Place) -> float:
    return 0.5 if place.is_local else 2


def looks_at(place: Place, look: Callable[[FoundStudy], T], notify: Notify) -> Iterator[T]:
    """Endless. The store stays open from one look to the next."""

    def while_open() -> Iterator[T]:
        with place.open(notify) as study:
            while True:
                yield look(study)
                if isinstance(place, InCluster):
                    study = FoundStudy(study.name, study.store, place.resource())

    return through_outages(place, while_open, notify)


def through_outages(
    place: Place, begin: Callable[[], Iterator[T]], notify: Notify, *, until: float = math.inf
) -> Iterator[T]:
    """Begins anew after an error, unless nothing has worked yet: then it is likely the user's."""
    failing_since, has_worked = None, False
    while True:
        try:
            for seen in begin():
                failing_since, has_worked = None, True
                yield seen
            return
        except BadInputError as error:
            may_pass = isinstance(error, ServerError) or not place.is_local
            if isinstance(error, DeletedError) or not (has_worked and may_pass):
                raise
            if failing_since is None:
                failing_since = time.monotonic()
                notify(f"{error}\nTrying again for up to {_PATIENCE_SECONDS // 60} minutes.")
            if time.monotonic() > until:
                raise TimeoutError(f"{place.name} cannot be reached. {error}") from error
            if time.monotonic() > failing_since + _PATIENCE_SECONDS:
                raise
            time.sleep(_RETRY_SECONDS)
