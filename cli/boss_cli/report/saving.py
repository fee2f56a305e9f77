"""Writes the page to a file, and overwrites only an earlier report."""

from pathlib import Path

from boss_client.errors import BadInputError, writing
from boss_client.storage.report_stamp import is_report, stamped


def save(page: str, out: Path) -> None:
    with writing(out):
        # An empty file, or one such as /dev/stdout, has nothing to lose.
        if out.is_file() and out.stat().st_size and not is_report(out):
            raise BadInputError(
                f"{out} is in the way, and is not an unmodified report from `boss report`. Choose "
                "another "
                "--out, or move that file."
            )
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(stamped(page))
