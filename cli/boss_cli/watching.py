"""Prints a study's progress as it is updated. Each function returns the last update."""

import json
import time
from collections.abc import Iterator

from rich.console import Console
from rich.live import Live
from rich.text import Text

from boss_cli import status_text
from boss_client.monitor.progress import Progress

_LOG_SECONDS = 60


def print_json(updates: Iterator[Progress]) -> Progress:
    printed = None
    for progress in updates:
        if (line := json.dumps(progress.to_dict())) != printed:
            print(printed := line, flush=True)
    return progress


def redraw(name: str, updates: Iterator[Progress]) -> Progress:
    with Live(console=Console(), auto_refresh=False) as live:
        for progress in updates:
            live.update(Text("\n".join(status_text.lines(name, progress))), refresh=True)
    return progress


def print_changes(name: str, updates: Iterator[Progress]) -> Progress:
    """Print the status when a trial starts or ends, and otherwise once a minute."""
    printed, due = None, 0.0
    for progress in updates:
        status = progress.status
        state = status.phase, status.reason, status.trials
        if state != printed or time.monotonic() > due:
            if printed:
                print()
            print(*status_text.lines(name, progress), sep="\n", flush=True)
            printed, due = state, time.monotonic() + _LOG_SECONDS
    return progress
