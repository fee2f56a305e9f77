"""Watches the CronJob that backs up the bundled Postgres, so that alerts need no exporter."""

import logging
import re
from datetime import UTC, datetime, timedelta

from boss_operator.kube.monitoring import metrics
from boss_operator.kube_api import Api, Object

_log = logging.getLogger(__name__)

CHECK_SECONDS = 30
_DEADLINE = timedelta(hours=1)  # of the Job
_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}


class BackupWatch:
    def __init__(self, api: Api, name: str) -> None:
        self._api = api
        self._name = name
        self._problem: str | None = None

    def check(self) -> None:
        """Set the metric. A backup that cannot be seen counts as one that does not run."""
        problem: str | None = "Unreadable"
        try:
            if cron_job := self._api.get_cron_job(self._name):
                labels = cron_job["spec"]["jobTemplate"]["metadata"]["labels"]
                selector = ",".join(f"{k}={v}" for k, v in labels.items() if "version" not in k)
                problem = problem_of(cron_job, self._api.list_jobs(selector), datetime.now(UTC))
        finally:
            for reason in metrics.BACKUP_REASONS:
                metrics.BACKUP_PROBLEM.labels(reason).set(reason == problem)
            if problem and problem != self._problem:
                _log.warning("The backup needs attention", extra={"reason": problem})
            self._problem = problem


def problem_of(cron_job: Object, jobs: list[Object], now: datetime) -> str | None:
    status = cron_job.get("status", {})
    # Kubernetes writes its times in one form, in which they sort.
    good = status.get("lastSuccessfulTime") or ""
    ended = [job["metadata"]["creationTimestamp"] for job in jobs if _is_failed_backup(job)]
    if not status.get("active"):  # this outlives the Job
        ended.append(status.get("lastScheduleTime") or "")
    if any(started > good for started in ended):
        return "Failed"
    since = datetime.fromisoformat(good or cron_job["metadata"]["creationTimestamp"])
    if now > since + longest_gap(cron_job["spec"]["schedule"]) + _DEADLINE:
        return "Overdue"
    return None


def _is_failed_backup(job: Object) -> bool:
    env = job["spec"]["template"]["spec"]["containers"][0].get("env", [])
    restores = any(variable["name"] == "RESTORE" for variable in env)
    conditions = ((each["type"], each["status"]) for each in job["status"].get("conditions", []))
    return ("Failed", "True") in conditions and not restores


def longest_gap(schedule: str) -> timedelta:
    """Return a time within which the schedule is due again, from the largest unit it names."""
    if schedule.startswith("@every"):
        parts = re.findall(r"([\d.]+)([hms])", schedule)
        return timedelta(seconds=sum(float(n) * 60 ** "smh".index(unit) for n, unit in parts))
    fields = _ALIASES.get(schedule, schedule).split()
    if len(fields) == 1:
        return timedelta(days=366)
    _, hour, day, month, weekday = (field not in ("*", "?") for field in fields)
    days = 366 if month else 62 if day else 7 if weekday else 1 if hour else 1 / 24
    return timedelta(days=days)
