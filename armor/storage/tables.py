"""Parquet tables: validated when written and when read, atomic, and versioned."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import polars as pl

from armor.errors import InputError
from armor.files import replacing
from armor.schemas import Schema
from armor.storage.migrations import (
    FORMAT_VERSION,
    VERSION_KEY,
    check_version,
    migrate_table,
    stored_version,
)

_ROWS_SHOWN = 10


def write_table(table: pl.DataFrame, schema: Schema, path: Path) -> None:
    with replacing(path) as partial:
        write_parquet(table, schema, partial, path)


def write_parquet(table: pl.DataFrame, schema: Schema, partial: Path, path: Path) -> None:
    """To a file that is to take the place of `path`."""
    if not schema.holds_for(table):
        validate(table, schema, path)
    table.select(list(schema.columns)).write_parquet(
        partial, metadata={VERSION_KEY: str(FORMAT_VERSION)}
    )


def read_table(
    schema: Schema, path: Path, *, as_written: bool = False, without: Collection[str] = ()
) -> pl.DataFrame:
    """A file that is `as_written`, by its checksum, was validated then.

    `without` names long columns that the caller has no use for.
    """
    with _opened(path, schema.name) as file:
        version = stored_version(file)
        check_version(version, path)
        file.seek(0)
        if as_written and without and version == FORMAT_VERSION:
            wanted = [name for name in schema.columns if name not in without]
            return pl.read_parquet(file.read(), columns=wanted)
        table = migrate_table(pl.read_parquet(file.read()), schema.name, version)
    if not as_written or not schema.columns.keys() <= set(table.columns):
        validate(table, schema, path)
    return table.select(list(schema.columns)).drop(without)


def read_as_stored(path: Path) -> pl.DataFrame:
    with _opened(path, path.stem) as file:
        return pl.read_parquet(file)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[BinaryIO]:
    """An open file, because polars would read the brackets in a path as a pattern."""
    try:
        with path.open("rb") as file:
            yield file
    except (OSError, ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"{path}: the {name} table cannot be read: {error}") from error


def table_digest(table: pl.DataFrame) -> str:
    """Of its rows. A Parquet file's checksum also depends on the library that wrote it."""
    return hashlib.sha256(table.write_ndjson().encode()).hexdigest()


def validate(table: pl.DataFrame, schema: Schema, path: Path) -> None:
    """Raise an error that names the table, and each faulty column with its rows."""
    from pandera.errors import SchemaErrors

    # Checks on values assume the right types, so these come first.
    faults = [
        f'column "{name}" '
        + (f"is {table.schema[name]}, not {column.dtype}" if name in table else "is missing")
        for name, column in schema.columns.items()
        if table.schema.get(name) != column.dtype
    ]
    if table.height and not faults:
        try:
            schema.pandera.validate(table, lazy=True)
        except SchemaErrors as errors:
            faults = _describe(errors.failure_cases, schema)
    if faults:
        raise InputError(f"{path}: the {schema.name} table is damaged: {'; '.join(faults)}.")


def _describe(cases: pl.DataFrame, schema: Schema) -> list[str]:
    faults = []
    for (column, check), group in cases.group_by("column", "check", maintain_order=True):
        rows = [str(index + 1) for index in group["index"].drop_nulls().unique().sort()]
        more = f" and {len(rows) - _ROWS_SHOWN} more" if len(rows) > _ROWS_SHOWN else ""
        name = column if column in schema.columns else ", ".join(schema.unique)
        where = f" in rows {', '.join(rows[:_ROWS_SHOWN])}{more} (counted from 1)" if rows else ""
        faults.append(f'column "{name}" fails "{check}"{where}')
    return faults
