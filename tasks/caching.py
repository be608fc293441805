"""Steps of a build as Prefect tasks, cached on all that decides their result.

Prefect's own key would miss helper functions, prompt files and the content behind a path. Ours is
the content of the step's inputs, and the code of the package. A step with a failed call raises,
and so is not cached.
"""

import uuid
from dataclasses import astuple, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import polars as pl
from prefect import State, Task
from prefect.client.schemas.objects import StateType
from prefect.transactions import Transaction
from pydantic import BaseModel

import armor
from armor import schemas
from armor.config import ModelEntry
from armor.errors import BatchesRunning, InputError
from armor.ids import digest, file_sha256
from armor.models.identity import Identity
from armor.storage.tables import read_table, table_digest, write_table
from armor.tasks.batches import left_in_batches
from armor.workspace.building import Made, Step

_SCHEMAS = {
    schema.name: schema
    for schema in (
        *schemas.BENCHMARK_TABLES,
        *schemas.RUN_TABLES,
        schemas.ASSIGNMENTS,
        schemas.FINDINGS,
    )
}
_REMEDY = "Delete the file, and the step that made it runs again."


class StepResult(BaseModel):
    """What Prefect stores: never the rows, which lie in Parquet files under these checksums."""

    tables: dict[str, str]
    warnings: list[str]
    notes: list[str]


@dataclass(frozen=True)
class StepCache:
    folder: Path

    def run(self, step: Step) -> Made:
        def work() -> StepResult | State[StepResult]:
            try:
                made = step.work()
            except BatchesRunning as remains:
                # Prefect would cache any state but a failed one.
                if transaction := Transaction.get_active():
                    transaction.write_on_commit = False
                return left_in_batches(remains, StateType.COMPLETED)
            checksums = {name: self._write(name, rows) for name, rows in made.tables.items()}
            return StepResult(tables=checksums, warnings=[*made.warnings], notes=[*made.notes])

        key = digest(step.work.__name__, _code(), _content(step.inputs))
        task = Task(
            work,
            name=step.work.__name__,
            cache_key_fn=lambda *_: key,
            persist_result=True,
            result_serializer="json",
            result_storage=self.folder / "steps",
        )
        result = _result(task())
        if not all(self._path(*table).exists() for table in result.tables.items()):
            result = _result(task.with_options(refresh_cache=True)())
        tables = {name: self._read(name, checksum) for name, checksum in result.tables.items()}
        return Made(tables, result.warnings, result.notes)

    def _write(self, name: str, rows: pl.DataFrame) -> str:
        unnamed = self.folder / "tables" / f".{uuid.uuid4().hex}.parquet"
        write_table(rows, _SCHEMAS[name], unnamed)
        path = self._path(name, checksum := file_sha256(unnamed))
        path.parent.mkdir(exist_ok=True)
        unnamed.replace(path)
        return checksum

    def _read(self, name: str, checksum: str) -> pl.DataFrame:
        path = self._path(name, checksum)
        try:
            rows = read_table(_SCHEMAS[name], path)
        except InputError as error:
            raise InputError(f"{error} {_REMEDY}") from error
        if file_sha256(path) != checksum:
            raise InputError(f"{path}: the {name} table was changed between steps. {_REMEDY}")
        return rows

    def _path(self, name: str, checksum: str) -> Path:
        return self.folder / "tables" / checksum[:24] / f"{name}.parquet"


def _result(returned: object) -> StepResult:
    result = returned.result() if isinstance(returned, State) else returned
    if isinstance(result, BatchesRunning):
        raise result
    assert isinstance(result, StepResult)
    return result


def _content(value: object) -> object:
    match value:
        case pl.DataFrame():
            return table_digest(value)
        case ModelEntry():
            return [value.name, *astuple(Identity.of(value))]
        case BaseModel():
            return value.model_dump(mode="json")
        case list() | tuple():
            return [_content(item) for item in value]
    return value


@cache
def _code() -> str:
    """Prompts are left out: each step names its own, so that a change redoes that step alone."""
    folders = (Path(package.__file__ or "").parent for package in (armor, schemas))
    files = sorted(
        f for folder in folders for f in folder.rglob("*") if f.suffix in (".py", ".yaml")
    )
    return digest([file_sha256(file) for file in files], version("pypdfium2"))
