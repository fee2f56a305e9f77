"""The operator's entry point."""

import logging
import os
import signal
import sys
import threading

from boss_core.redaction import DATABASE_VARIABLE
from boss_operator import kube_api
from boss_operator.kube.chart.store_keys import marked_keys
from boss_operator.kube.controller import Controller
from boss_operator.kube.monitoring import health, logs, metrics
from boss_operator.kube.watches import watch
from boss_operator.ledger.database import open_postgres
from boss_operator.settings import Settings

_log = logging.getLogger("boss_operator")

THREADS = 16
POLLERS = 4


def main() -> None:
    logs.configure()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # PID 1 would ignore it
    sys.excepthook = lambda _kind, error, _traceback: _die(error)
    threading.excepthook = lambda ending: _die(ending.exc_value)

    settings = Settings.model_validate_json(os.environ["BOSS_SETTINGS"])
    if settings.store.bundled:
        os.environ.update(marked_keys(os.environ, settings.namespaces))
    controller = Controller(kube_api.connect(), settings)
    metrics.QUEUE_DELAY.set_function(controller.queue.delay)
    metrics.READY.set_function(lambda: controller.why_not_ready() is None)
    probes = {"/healthz": controller.why_not_alive, "/readyz": controller.why_not_ready}
    health.serve(settings.health_port, probes)

    def open_ledger() -> None:
        storage = open_postgres(
            os.environ[DATABASE_VARIABLE],
            on_wait=controller.wait_for_ledger,
            # Another operator may take over now, so exit before anything more is written.
            on_lock_lost=lambda: os._exit(1),
        )
        controller.take_ledger(storage)

    for task in (open_ledger, *[controller.work] * THREADS, *[controller.poller.work] * POLLERS):
        threading.Thread(target=task, daemon=True).start()
    watch(controller.queue, settings, controller.retained.note_deletion)


def _die(error: BaseException | None) -> None:
    """Exit, as a process with a dead thread would pass its probes and do no work."""
    _log.critical("Stopping", exc_info=error)
    os._exit(1)


if __name__ == "__main__":
    main()
