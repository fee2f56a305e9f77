"""Opens the ledger's database for its one writer. The lock comes first, then the schema."""

import logging
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import filelock
import sqlalchemy
from optuna.exceptions import StorageInternalError
from optuna.storages import RDBStorage
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import NullPool

from boss_operator.ledger.ledger import DamagedLedgerError

_log = logging.getLogger(__name__)

_LOCK_ID = int.from_bytes(b"boss-ldg")
_POLL_SECONDS = 2
# An operator that gets no answer stops well before the server gives its lock to another.
_ANSWER_SECONDS, _LEASE_SECONDS = 20, 60
_CONNECT_ARGS = {
    "connect_timeout": 10,
    "keepalives_idle": 5,
    "keepalives_interval": 5,
    "tcp_user_timeout": 15_000,
}
# For this transaction alone, so nothing is left on a connection that a pooler reuses.
_LOCK_SETTINGS = (
    f"SET LOCAL idle_in_transaction_session_timeout = '{_LEASE_SECONDS}s';"
    "SELECT set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout'"
)
_SQLITE_ADVICE = {
    sqlite3.SQLITE_FULL: "Make room on its disk",
    sqlite3.SQLITE_IOERR: "Check that its disk works and has room",
    sqlite3.SQLITE_CANTOPEN: "Check that it is a file that you may write, on a disk with room",
    sqlite3.SQLITE_READONLY: "Make it and its folder writable",
    sqlite3.SQLITE_BUSY: "Close the program that holds it open",
}


class FolderBusyError(Exception):
    """Another process writes to the run folder."""


class UnusableLedgerError(Exception):
    """The ledger of a run folder cannot be read or written. The message says what to do."""


@contextmanager
def open_sqlite(folder: Path) -> Iterator[RDBStorage]:
    """Open a run folder's ledger. Its errors in the block become `UnusableLedgerError`."""
    try:
        lock = filelock.FileLock(folder / "ledger.lock").acquire(blocking=False)
    except filelock.Timeout:
        raise FolderBusyError(f"another `boss run` is using {folder}") from None
    path = folder / "ledger.db"
    with lock, _explaining_errors(path):
        if not path.exists():
            _create_sqlite(path)
        storage = _checked_storage(path)
        try:
            yield storage
        finally:
            storage.engine.dispose()


def open_postgres(
    address: str,
    *,
    on_lock_lost: Callable[[], object],
    on_wait: Callable[[str | None], object] = lambda _: None,
) -> RDBStorage:
    """Wait for the server and for the lock, which is then held for the life of the process.

    `on_wait` is told what is wrong with the server, or None if it is the lock that is taken.
    """
    url = sqlalchemy.make_url(address.strip()).set(drivername="postgresql+psycopg2")
    holder = _wait_for_lock(url, on_wait)
    threading.Thread(target=_watch_lock, args=(holder, on_lock_lost), daemon=True).start()
    return _storage(url, pool_pre_ping=True, max_overflow=5, connect_args=_CONNECT_ARGS)


def read_postgres(address: str) -> RDBStorage:
    """Open the ledger without its lock, for a caller that writes nothing."""
    url = sqlalchemy.make_url(address.strip()).set(drivername="postgresql+psycopg2")
    return _storage(url, connect_args=_CONNECT_ARGS)


def _create_sqlite(path: Path) -> None:
    # On SQLite, Optuna creates its schema in many transactions. Killed between two, it would
    # never add the missing indexes, and one of them keeps study names unique.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch, path.name)
        _storage(_sqlite_url(draft)).engine.dispose()
        draft.replace(path)


def _checked_storage(path: Path) -> RDBStorage:
    """Open the file after a check for damage, which a write could make worse."""
    with closing(sqlite3.connect(path)) as connection:
        connection.text_factory = bytes
        try:
            [integrity] = connection.execute("PRAGMA integrity_check(1)").fetchone()
        except UnicodeDecodeError as error:  # SQLite's complaint quotes the damage
            raise DamagedLedgerError("its schema cannot be read") from error
    if integrity != b"ok":
        raise DamagedLedgerError(integrity.decode(errors="replace").splitlines()[-1])
    try:
        return _storage(_sqlite_url(path))
    except (RuntimeError, ValueError, AssertionError) as error:  # of Optuna's check of versions
        raise DamagedLedgerError(str(error)) from error


@contextmanager
def _explaining_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, DBAPIError, StorageInternalError, DamagedLedgerError) as error:
        cause: BaseException = error
        while not isinstance(cause, sqlite3.Error | DamagedLedgerError) and cause.__cause__:
            cause = cause.__cause__
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF  # the rest tells subtypes apart
        if advice := _SQLITE_ADVICE.get(code):
            message = f"Could not use {path}: {cause}. {advice}, and run again. No trial is lost."
        else:
            message = (
                f"{path} is damaged, or is for a newer boss: {str(cause).rstrip('.')}. Restore it "
                "from a copy, or start again with another --dir. `boss trials`, `report` and "
                "`pull` do not need it."
            )
        raise UnusableLedgerError(message) from error


def _sqlite_url(path: Path) -> sqlalchemy.URL:
    return sqlalchemy.URL.create("sqlite", database=str(path))


def _storage(url: sqlalchemy.URL, **engine_settings: object) -> RDBStorage:
    text = url.render_as_string(hide_password=False)
    # Optuna passes the URL through str.format.
    return RDBStorage(text.replace("{", "{{").replace("}", "}}"), engine_kwargs=engine_settings)


def _wait_for_lock(
    url: sqlalchemy.URL, on_wait: Callable[[str | None], object]
) -> sqlalchemy.Connection:
    """Return a connection whose open transaction holds the lock.

    A session's lock would stay with a server connection that a pooler gives to anyone. At READ
    COMMITTED, an idle transaction that has written nothing does not hold up VACUUM.
    """
    engine = sqlalchemy.create_engine(
        url, isolation_level="READ COMMITTED", poolclass=NullPool, connect_args=_CONNECT_ARGS
    )
    was_taken = False
    while True:
        try:
            with ExitStack() as unless_locked:
                connection = unless_locked.enter_context(engine.connect())
                connection.exec_driver_sql(_LOCK_SETTINGS)
                if connection.scalar(sqlalchemy.func.pg_try_advisory_xact_lock(_LOCK_ID).select()):
                    unless_locked.pop_all()
                    break
            was_taken = True
            _log.info("Waiting for another operator to release the ledger")
            on_wait(None)
        except DBAPIError as error:
            problem = str(error.orig).strip()
            if "closed" in problem and "unexpectedly" in problem:  # libpq drops PgBouncer's reason
                problem += " If it is PgBouncer, its pool_mode must be transaction or session."
            _log.warning("Waiting for Postgres: %s", problem)
            on_wait(problem)
        time.sleep(_POLL_SECONDS)
    if was_taken:
        time.sleep(_POLL_SECONDS)  # in which its last holder, if alive, finds out and stops
    return connection


def _watch_lock(holder: sqlalchemy.Connection, on_lock_lost: Callable[[], object]) -> None:
    def give_up() -> None:
        _log.error("Lost the lock on the ledger: no answer in %d s", _ANSWER_SECONDS)
        on_lock_lost()

    try:
        while True:
            # A pooler that has lost its server keeps our connection up, and says nothing.
            deadline = threading.Timer(_ANSWER_SECONDS, give_up)
            deadline.start()
            try:
                holder.exec_driver_sql("SELECT 1")
            finally:
                deadline.cancel()
            time.sleep(_POLL_SECONDS)
    except DBAPIError as error:
        _log.error("Lost the lock on the ledger: %s", str(error.orig).strip())
    finally:
        on_lock_lost()
