"""Logs as JSON Lines, with the name of the study that is being reconciled."""

import logging
from contextvars import ContextVar
from typing import Any

from pythonjsonlogger.json import JsonFormatter

from boss_core.redaction import redacted

current_study: ContextVar[str | None] = ContextVar("current_study", default=None)


class _Formatter(JsonFormatter):
    def process_log_record(self, log_data: dict[str, Any]) -> dict[str, Any]:
        fields = log_data | {"study": current_study.get()}
        return {
            name: redacted(value) if isinstance(value, str) else value
            for name, value in fields.items()
            if value is not None
        }


def configure() -> None:
    names = {"levelname": "level", "name": "logger", "exc_info": "traceback"}
    handler = logging.StreamHandler()
    handler.setFormatter(
        _Formatter(["levelname", "name", "message"], rename_fields=names, timestamp="time")
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("boss_operator").setLevel(logging.INFO)
    logging.captureWarnings(True)
