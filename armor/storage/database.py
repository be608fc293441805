"""The database behind the ledger: SQLite in WAL mode, or PostgreSQL."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError
from tenacity import retry, retry_if_exception, stop_after_delay, wait_random

from armor.errors import InputError
from armor.storage.migrations import FORMAT_VERSION, check_version, migrate_ledger

_LOCK_WAIT_S = 60
_SCHEMA_LOCK = int.from_bytes(b"armor")
_EXAMPLES = "Write it like postgresql://user@host/database or sqlite:////folder/ledger.sqlite."
_DAMAGED = (
    "Restore the file from a backup. Or move it away with its -wal and -shm files, and save what "
    "is left with: sqlite3 MOVED .recover | sqlite3 ledger.sqlite. Benchmarks and finished runs "
    "do not need it, but a call or an unapplied review that it has lost must be made again."
)

_FORMAT = sa.Table("armor_format", sa.MetaData(), sa.Column("version", sa.Integer, nullable=False))


def connect(url: str, *tables: sa.Table) -> sa.Engine:
    """An engine for the database, in the present format and with `tables`. Dispose of it."""
    engine = _sqlite(url) if url.startswith("sqlite") else _postgresql(url)
    try:
        _prepare(engine, url, [_FORMAT, *tables])
    except InputError:
        engine.dispose()
        raise
    except DBAPIError as error:
        engine.dispose()
        raise _unusable(url, f"cannot be opened: {explain(error)}") from None
    return engine


@contextmanager
def transaction(url: str, *tables: sa.Table) -> Iterator[sa.Connection]:
    """For a single use of the database. All that it writes is stored, or nothing."""
    engine = connect(url, *tables)
    try:
        with engine.begin() as connection:
            yield connection
    except DBAPIError as error:
        raise InputError(cannot_be_used(url, error)) from None
    finally:
        engine.dispose()


def exists(url: str) -> bool:
    """To connect creates the database, which a command that only reads should not do."""
    return not url.startswith("sqlite") or Path(url.partition(":///")[2]).exists()


def explain(error: DBAPIError) -> str:
    """The driver's own words, without the statement and its values."""
    words = str(error.orig).strip().partition("\n")[0].rstrip(".")
    if getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return f"{words}. {_DAMAGED}"
    return f"{words}. Free some space on its disk." if is_disk_full(error) else f"{words}."


def cannot_be_used(url: str, error: DBAPIError) -> str:
    return f"{place(url)}: cannot be used: {explain(error)}"


def is_disk_full(error: DBAPIError) -> bool:
    # SQLite says FULL only when a page does not fit. A quota or its index file gives the others.
    full = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_SHMOPEN")
    return (
        getattr(error.orig, "sqlite_errorname", None) in full
        or getattr(error.orig, "sqlstate", None) == "53100"
    )


def _sqlite(url: str) -> sa.Engine:
    # The rest is taken as it stands, because a folder's name may hold "?" or "%".
    file = url.partition(":///")[2]
    if file in ("", ":memory:"):
        raise _unusable(url, f"names no file, so paid replies would be lost. {_EXAMPLES}")
    try:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(url, f"its folder cannot be made: {error.strerror}.") from None
    if _is_read_only_and_at_rest(path := Path(file)):
        # To read a database in WAL mode, SQLite would otherwise have to make two files beside it.
        query = {"immutable": "1", "uri": "true"}
        return sa.create_engine(
            sa.URL.create("sqlite", database=path.resolve().as_uri(), query=query)
        )
    address = sa.URL.create("sqlite", database=file)
    engine = sa.create_engine(address, connect_args={"timeout": _LOCK_WAIT_S}, pool_timeout=None)
    sa.event.listen(engine, "connect", _use_wal)
    return engine


def _is_read_only_and_at_rest(file: Path) -> bool:
    is_in_use = Path(f"{file}-wal").exists()
    return file.is_file() and not (is_in_use or os.access(file.parent, os.W_OK))


# A change of journal mode does not wait for another connection's lock, as other statements do.
@retry(
    retry=retry_if_exception(lambda error: "locked" in str(error)),
    wait=wait_random(0.005, 0.05),
    stop=stop_after_delay(_LOCK_WAIT_S),
    reraise=True,
)
def _use_wal(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")


def _postgresql(url: str) -> sa.Engine:
    try:
        address = sa.make_url(url)
    except (ArgumentError, ValueError):
        raise InputError(f"ledger: is not a database URL. {_EXAMPLES}") from None
    if address.get_backend_name() not in ("postgresql", "postgres"):
        raise _unusable(url, f"is neither SQLite nor PostgreSQL. {_EXAMPLES}")
    if "@" in f"{address.host}{address.database}":
        raise _unusable(url, 'has an "@" in its password. Write it as "%40".')
    query = {"connect_timeout": "10", **address.query}
    try:
        address = address.set(drivername="postgresql+psycopg", query=query)
        return sa.create_engine(address, pool_pre_ping=True, pool_timeout=None)
    except ImportError:
        raise _unusable(url, "needs a driver. In the checkout: pip install '.[cluster]'") from None


def _prepare(engine: sa.Engine, url: str, tables: list[sa.Table]) -> None:
    with engine.connect() as connection:
        present, version = _state(connection, url)
    if version == FORMAT_VERSION and {table.name for table in tables} <= present:
        return
    # Under a lock, since another command may be doing the same.
    with engine.begin() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK)))
        present, version = _state(connection, url)
        migrate_ledger(connection, present, version or FORMAT_VERSION)
        for table in tables:
            table.create(connection, checkfirst=True)
        stamp = _FORMAT.update() if version else _FORMAT.insert()
        connection.execute(stamp.values(version=FORMAT_VERSION))


def _state(connection: sa.Connection, url: str) -> tuple[set[str], int | None]:
    """Its tables, and its version unless it is new."""
    present = set(sa.inspect(connection).get_table_names())
    if _FORMAT.name not in present:
        return present, None
    version = connection.scalar(sa.select(sa.func.max(_FORMAT.c.version)))
    check_version(version or 0, place(url))
    return present, version


def _unusable(url: str, reason: str) -> InputError:
    return InputError(f"{place(url)}: {reason}")


def place(url: str) -> str:
    shown = url if url.startswith("sqlite") else re.sub(r"(?<=://).*@|\?.*", "", url)
    return f"ledger: {shown}"
