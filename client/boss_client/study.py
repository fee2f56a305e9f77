"""A handle on a study."""

import math
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from boss_client import installation, terminal
from boss_client.backends import InCluster, InStore, Place
from boss_client.errors import BossError, writing
from boss_client.monitor import polling, trial_table
from boss_client.monitor.listing import summary_of
from boss_client.monitor.logs import output_of
from boss_client.pull import pull_result
from boss_client.storage.published import read_trials
from boss_core.api.kind import TrialRow

if TYPE_CHECKING:
    import pandas


class Study:
    """A BossStudy or an AugSearch. It holds nothing open, and reads afresh on every call."""

    def __init__(self, place: Place) -> None:
        self._place = place

    def __repr__(self) -> str:
        place = self._place
        if isinstance(place, InStore):
            return f"<Study {place.name} at {place.store.uri}>"
        return f"<Study {place.name} in namespace {place.cluster.namespace}>"

    @property
    def name(self) -> str:
        return self._place.name

    @property
    def status(self) -> dict[str, Any]:
        """As in the resource."""
        return self._place.status()

    def wait(self, timeout: float | None = None) -> Self:
        """Returns once the study has succeeded or failed.

        Raises TimeoutError after `timeout` seconds, and BossError if the study cannot go on until
        you act.
        """
        place = self._place
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        statuses = polling.through_outages(
            place, lambda: iter(place.status, None), terminal.say, until=deadline
        )
        for summary in map(summary_of, statuses):
            if summary.finished:
                break
            if summary.is_stuck(place):
                raise BossError(terminal.plain(f"{self.name} is {summary}"))
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError(terminal.plain(f"{self.name} is still {summary}"))
            time.sleep(min(left, polling.pause_for(place)))
        return self

    def trials(self) -> list[dict[str, Any]]:
        """As `boss trials -o json` prints them."""
        return [*map(trial_table.nested, self._rows())]

    def dataframe(self) -> "pandas.DataFrame":
        """With the columns of `boss trials -o csv`."""
        installation.require_extra("pandas", "Study.dataframe")
        import pandas

        columns, cells = trial_table.flat(self._rows())
        return pandas.DataFrame(cells, columns=columns)

    def logs(self, trial: int) -> str:
        """The output of a trial so far, as `boss logs` prints it."""
        with self._place.open(terminal.say) as study:
            chunks = output_of(study, trial, follow=False, notify=terminal.say)
            return b"".join(terminal.plain_log(chunks)).decode()

    def pull(self, out: str | os.PathLike[str], *, force: bool = False) -> Path:
        """Fetches the winner or the policy, as `boss pull` does. Returns the folder."""
        folder = Path(out).expanduser()
        with self._place.open(terminal.say) as study, writing(folder):
            pull_result(study, folder, force=force, notify=terminal.say)
        return folder

    def _rows(self) -> Sequence[TrialRow]:
        if isinstance(self._place, InCluster) and not summary_of(self.status).has_begun:
            return []  # the store may have nothing of it yet
        with self._place.open(terminal.say) as study:
            return read_trials(study.store)
