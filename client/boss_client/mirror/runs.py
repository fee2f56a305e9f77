"""Brings one MLflow run up to date. It writes only what the server lacks."""

import hashlib
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag

from boss_client import terminal

_FORBIDDEN_IN_A_KEY = re.compile(r"[^\w\-. /]|(?<!\w)[./]|/(?!\w)", re.ASCII)
_TIMESTAMP = attrgetter("timestamp")
_MAX_KEY = 200
_MAX_VALUE = 5000


@dataclass(frozen=True, kw_only=True)
class Contents:
    status: str
    parameters: Mapping[str, object] = field(default_factory=dict)
    tags: Mapping[str, object] = field(default_factory=dict)
    numbers: Mapping[str, float | None] = field(default_factory=dict)
    curves: Mapping[str, Mapping[int, float]] = field(default_factory=dict)
    """A value for each step."""
    seconds: float | None = None


def update_run(client: MlflowClient, run: Run, contents: Contents) -> None:
    """Write what the run lacks. Its status goes last, so a run that has ended is complete."""
    run_id, data, now = run.info.run_id, run.data, round(time.time() * 1000)
    parameters = [
        Param(key, value)
        for key, value in _as_text(contents.parameters).items()
        if key not in data.params
    ]
    tags = [RunTag(k, v) for k, v in _as_text(contents.tags).items() if data.tags.get(k) != v]
    # Not the time of day: two mirrors then send the same point, which the server keeps once.
    start = run.info.start_time
    metrics = [
        Metric(key_for(name), value, now if key_for(name) in data.metrics else start, 0)
        for name, value in contents.numbers.items()
        if value is not None and data.metrics.get(key_for(name)) != value
    ]
    for name, curve in contents.curves.items():
        known = client.get_metric_history(run_id, name) if name in data.metrics else []
        missing = curve.items() - {(point.step, point.value) for point in known}
        latest = {point.step: point.timestamp for point in sorted(known, key=_TIMESTAMP)}
        metrics += [
            Metric(name, value, latest.get(step, start) + 1, step)
            for step, value in sorted(missing)
        ]
    if parameters or tags or metrics:
        client.log_batch(run_id, metrics, parameters, tags, synchronous=True)
    if run.info.status == contents.status:
        return
    if contents.status in ("RUNNING", "SCHEDULED"):
        client.update_run(run_id, contents.status)
    else:
        end = None if contents.seconds is None else start + contents.seconds * 1000
        client.set_terminated(run_id, contents.status, end and round(end))


def runs_with(client: MlflowClient, experiment: str, tag: str, value: str) -> Sequence[Run]:
    """Return the runs with a tag, oldest first. `value` is not escaped: give no user's text."""
    runs: list[Run] = []
    token = None
    while True:
        page = client.search_runs(
            [experiment], f"tags.`{tag}` = '{value}'", order_by=["start_time"], page_token=token
        )
        runs += page
        if not (token := page.token):
            return sorted(runs, key=attrgetter("info.start_time", "info.run_id"))


def key_for(name: str) -> str:
    """Return a key that MLflow accepts. A name that had to change ends with its digest."""
    key = _FORBIDDEN_IN_A_KEY.sub("_", name)[:_MAX_KEY]
    if key and key == name:
        return key
    return f"{key}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:6]}"


def _as_text(values: Mapping[str, object]) -> dict[str, str]:
    return {
        key_for(name): terminal.plain(str(value))[:_MAX_VALUE]
        for name, value in values.items()
        if value is not None
    }
