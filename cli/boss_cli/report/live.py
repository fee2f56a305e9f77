"""Keeps a report current while its study runs."""

import base64
import hashlib
import time
from collections.abc import Callable
from pathlib import Path

from boss_client.backends import Backend
from boss_client.monitor import polling
from boss_client.storage.published import OpenStudy
from boss_client.storage.report_stamp import save_report
from boss_client.terminal import Notify
from boss_core.api.status import Status

_PAUSE_SECONDS = 5
_PAUSE_PER_SECOND_OF_WORK = 4  # the trials may need this machine's cores
_SCRIPT = Path(__file__).with_name("templates") / "live.js"
_POLICY = "default-src 'none';"
_NOTICE = '<p class="kind live">This page updates itself.</p>'


def keep_current(
    backend: Backend, render: Callable[[OpenStudy], str], out: Path, notify: Notify
) -> Status:
    """Write the page that `render` gives until the study ends or needs its user."""
    due, saved = 0.0, None

    def is_over(status: Status) -> bool:
        return status.finished or backend.needs_user(status)

    def read(study: OpenStudy) -> tuple[Status, str | None]:
        nonlocal due
        status = study.status()  # first, so that the last page is no older than the ending
        if (started := time.monotonic()) < due and not is_over(status):
            return status, None
        page, now = render(study), time.monotonic()
        due = now + max(_PAUSE_SECONDS, _PAUSE_PER_SECOND_OF_WORK * (now - started))
        return status, page

    for waits, status in enumerate(polling.poll_status(backend, notify)):
        if status.uri or is_over(status):  # until then, it has no folder to read
            break
        if not waits:
            notify(str(status))
        time.sleep(polling.interval(backend))
    try:
        for status, page in polling.poll(backend, read, notify):
            if page and page != saved:
                save_report(watched(page), out)
                if not (saved or is_over(status)):
                    notify(f"Open {out} in a browser. It stays current until the study ends.")
                saved = page
            if is_over(status):
                break
            time.sleep(polling.interval(backend))
    finally:
        if saved:
            save_report(watched(saved, reloads=False), out)
    return status


def watched(page: str, *, reloads: bool = True) -> str:
    """Return the page with the script that reloads it, and that keeps the reader's place."""
    script = _SCRIPT.read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = page.replace(_POLICY, f"{_POLICY} script-src 'sha256-{digest}';", 1)
    return page.replace("<body>", f"<body>\n<script>{script}</script>{_NOTICE * reloads}", 1)
