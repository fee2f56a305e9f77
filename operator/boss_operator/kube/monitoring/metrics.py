"""The operator's Prometheus metrics."""

from collections.abc import Iterator

from prometheus_client import REGISTRY, Counter, Gauge, Histogram, disable_created_metrics
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from boss_core.api.status import GpuTime, Status, TrialCounts
from boss_operator.kube.queue import Entry

disable_created_metrics()

PASS_SECONDS = Histogram(
    "boss_reconcile_seconds",
    "The duration of one reconcile of a study.",
    buckets=[0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100],
)
ERRORS = Counter("boss_reconcile_errors", "Reconciles that ended in an error.")
WARNINGS = Counter("boss_warnings", "Warning Events, such as lost attempts.", ["reason"])
QUEUE_DELAY = Gauge("boss_queue_delay_seconds", "How long the most overdue study has waited.")
READY = Gauge("boss_ready", "1 if the operator holds the ledger and reaches the API server.")
BACKUP_PROBLEM = Gauge(
    "boss_backup_problem", "1 if the database backup has this problem.", ["reason"]
)
BACKUP_REASONS = ("Failed", "Overdue", "Unreadable")
for _reason in BACKUP_REASONS:
    BACKUP_PROBLEM.labels(_reason)


class _Studies(Collector):
    def __init__(self) -> None:
        self._known: dict[Entry, tuple[str, str, TrialCounts, GpuTime | None]] = {}

    def show(self, entry: Entry, status: Status) -> None:
        self._known[entry] = status.phase, status.reason, status.trials, status.gpu_time

    def forget(self, entry: Entry) -> None:
        self._known.pop(entry, None)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        phases = GaugeMetricFamily(
            "boss_study_phase",
            "1 for the study's current phase and reason.",
            labels=[*Entry._fields, "phase", "reason"],
        )
        trials = GaugeMetricFamily(
            "boss_study_trials", "Trials by state.", labels=[*Entry._fields, "state"]
        )
        held = GaugeMetricFamily(
            "boss_gpu_held_seconds", "GPU time held so far.", labels=[*Entry._fields, "device"]
        )
        training = GaugeMetricFamily(
            "boss_gpu_training_seconds",
            "The part of the held GPU time that was spent training.",
            labels=[*Entry._fields, "device"],
        )
        for entry, (phase, reason, counts, time) in self._known.copy().items():
            phases.add_metric([*entry, phase, reason], 1)
            for state, count in counts:
                trials.add_metric([*entry, state], count)
            if time:
                held.add_metric([*entry, time.device], time.held_seconds)
                training.add_metric([*entry, time.device], time.training_seconds)
        yield from (phases, trials, held, training)


STUDIES = _Studies()
REGISTRY.register(STUDIES)
