"""Prints the standings of a study as they come. Each way returns the last."""

import json
import time
from collections.abc import Iterator

from rich.console import Console
from rich.live import Live
from rich.text import Text

from boss_cli import status_text
from boss_client.monitor.progress import Standing

_LOG_SECONDS = 60


def as_json(seen: Iterator[Standing]) -> Standing:
    printed = None
    for standing in seen:
        if (line := json.dumps(standing.to_dict())) != printed:
            print(printed := line, flush=True)
    return standing


def redrawn(name: str, seen: Iterator[Standing]) -> Standing:
    with Live(console=Console(), auto_refresh=False) as live:
        for standing in seen:
            live.update(Text("\n".join(status_text.lines(name, standing))), refresh=True)
    return standing


def one_after_another(name: str, seen: Iterator[Standing]) -> Standing:
    """A log gets the status when a trial begins or ends, and otherwise once a minute."""
    printed, due = None, 0.0
    for standing in seen:
        summary = standing.summary
        news = summary.phase, summary.verdict.reason, summary.trials
        if news != printed or time.monotonic() > due:
            if printed:
                print()
            print(*status_text.lines(name, standing), sep="\n", flush=True)
            printed, due = news, time.monotonic() + _LOG_SECONDS
    return standing
