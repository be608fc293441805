"""A benchmark and a run: each a folder of tables with a manifest."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from armor import schemas
from armor.errors import InputError
from armor.files import replacing
from armor.ids import digest, file_sha256
from armor.records.kinds import IS_REQUEST
from armor.schemas import Schema
from armor.scoring.grading import overruled, readings_in
from armor.scoring.rates import REPLY, beside_the_graders, measure_table, replies_to_mark
from armor.scoring.scores import judgment, score
from armor.storage.manifests import BenchmarkManifest, Manifest, RunManifest, release
from armor.storage.migrations import without_echoed_keys
from armor.storage.tables import read_table, write_parquet


def table_path(folder: Path, table: Schema | str) -> Path:
    return folder / f"{table if isinstance(table, str) else table.name}.parquet"


@dataclass(frozen=True)
class _Folder(ABC):
    """Its tables are read only as its manifest lists them."""

    path: Path

    @property
    @abstractmethod
    def manifest(self) -> Manifest: ...

    @property
    def id(self) -> str:
        return self.manifest.id

    def has(self, schema: Schema) -> bool:
        return table_path(self.path, schema).exists()

    def lists(self, schema: Schema) -> bool:
        """It has the table, or should have."""
        return self.has(schema) or schema.name in self.manifest.tables

    def fault(self, table: str) -> str | None:
        """Why the table of this name is not the one that was written, and how to recover."""
        path, known = table_path(self.path, table), self.manifest.checksums_of(table)
        if not path.is_file():
            return f"the {table} table is missing. {self._remedy(table, present=False)}"
        # The manifest is read again, since another command may just have written the table.
        if file_sha256(path) in known | self.manifest.checksums_of(table):
            return None
        fault = "was changed after it was written" if known else "has no checksum in manifest.json"
        return f"the {table} table {fault}. {self._remedy(table, present=True)}"

    def check(self, schema: Schema) -> None:
        """For whoever reads the table's file."""
        path = table_path(self.path, schema)
        if fault := self.fault(schema.name):
            try:
                if path.is_file():
                    read_table(schema, path)
            except InputError as damage:
                remedy = self._remedy(schema.name, present=True)
                raise InputError(f"{str(damage).rstrip('.')}. {remedy}") from damage
            raise InputError(f"{path}: {fault}")

    def check_all(self) -> list[str]:
        """Returns the names of its tables, known to this release or not."""
        for table in (names := self.table_names()):
            if fault := self.fault(table):
                raise InputError(f"{table_path(self.path, table)}: {fault}")
        return names

    def table_names(self) -> list[str]:
        return sorted({*self.manifest.tables, *(t.stem for t in self.path.glob("[!.]*.parquet"))})

    def _load(self, schema: Schema, without: Collection[str] = ()) -> pl.DataFrame:
        self.check(schema)
        return read_table(schema, table_path(self.path, schema), as_written=True, without=without)

    @abstractmethod
    def _remedy(self, table: str, *, present: bool) -> str: ...


@dataclass(frozen=True)
class Benchmark(_Folder):
    """Never changes once it exists."""

    @cached_property
    def manifest(self) -> BenchmarkManifest:
        return BenchmarkManifest.read(self.path)

    @cached_property
    def questions(self) -> pl.DataFrame:
        return self.read(schemas.QUESTIONS)

    @property
    def knowledge(self) -> pl.DataFrame:
        """The questions that are not situations."""
        return self.questions.filter(kind="knowledge")

    @property
    def situations(self) -> pl.DataFrame:
        return self.questions.filter(kind="situation")

    @property
    def clauses(self) -> pl.DataFrame:
        return self.read(schemas.CLAUSES)

    @property
    def candidates(self) -> pl.DataFrame:
        return self.read(schemas.CANDIDATES)

    @property
    def verdicts(self) -> pl.DataFrame:
        return self.read(schemas.VERDICTS)

    @property
    def duplicates(self) -> pl.DataFrame:
        return self.read(schemas.DUPLICATES)

    @property
    def reviews(self) -> pl.DataFrame:
        return self.read(schemas.REVIEWS)

    @property
    def changes(self) -> pl.DataFrame:
        """Empty but for an edition, and what reviews have made of one."""
        has_any = schemas.CHANGES.name in self.manifest.tables
        return self.read(schemas.CHANGES) if has_any else schemas.frame(schemas.CHANGES)

    @cached_property
    def questions_digest(self) -> str:
        """The same for two benchmarks that ask the same, whatever else differs."""
        asked = self.questions.select("question_id", "question", "options", "answer")
        return digest(asked.sort("question_id").rows())

    def read(self, schema: Schema) -> pl.DataFrame:
        return self._load(schema)

    def _remedy(self, table: str, *, present: bool) -> str:
        return "Restore it, or delete the benchmark's folder and build or import it again."


@dataclass(frozen=True)
class Run(_Folder):
    """Exists from its start, and is written again by a retry or a rescore."""

    @property
    def manifest(self) -> RunManifest:
        return RunManifest.read(self.path)

    @cached_property
    def benchmark(self) -> Benchmark:
        return Benchmark(self.path.parents[1] / "benchmarks" / self.manifest.benchmark)

    @property
    def responses(self) -> pl.DataFrame:
        return self.read(schemas.RESPONSES)

    @property
    def responses_without_prompts(self) -> pl.DataFrame:
        """Those are most of the table, and no score needs them."""
        return self.read(schemas.RESPONSES, without=("prompt", "messages"))

    @property
    def replies(self) -> pl.DataFrame:
        """As the measures mark them."""
        questions, pressed = self.benchmark.questions, self.manifest.pressed
        responses, findings = self.responses_without_prompts, self.findings
        replies = replies_to_mark(responses, questions, findings, pressed)
        if (checked := self.checked_gradings(responses)).is_empty():
            return replies
        as_graded = overruled(responses, checked, questions, "grader")
        return beside_the_graders(replies, replies_to_mark(as_graded, questions, findings, pressed))

    def checked_gradings(self, responses: pl.DataFrame) -> pl.DataFrame:
        """The grader's readings of those of its responses that people have read since."""
        by_people = responses.filter(read_by="person")
        gradings = self.read_if_any(schemas.GRADINGS).join(by_people, on=REPLY, how="semi")
        return readings_in(gradings, self.benchmark.questions)

    @property
    def measures(self) -> pl.DataFrame:
        is_stored = self.lists(schemas.MEASURES)
        return self.read(schemas.MEASURES) if is_stored else measure_table(self.replies)

    @property
    def scores(self) -> pl.DataFrame:
        return self.read(schemas.SCORES)

    @property
    def effects(self) -> pl.DataFrame:
        """Empty for a run with no condition but the plain one."""
        return (
            self.read(schemas.EFFECTS)
            if self.manifest.conditions
            else schemas.frame(schemas.EFFECTS)
        )

    @property
    def judgment(self) -> pl.DataFrame:
        """Empty for a benchmark without requests."""
        asked = self.has(schemas.JUDGMENT) or self.benchmark.questions.filter(IS_REQUEST).height
        return self.read(schemas.JUDGMENT) if asked else schemas.frame(schemas.JUDGMENT)

    @property
    def findings(self) -> pl.DataFrame:
        """Empty for a run that has not been checked."""
        return self.read_if_any(schemas.FINDINGS)

    @property
    def rereadings(self) -> pl.DataFrame:
        """Each reading that a rescore or a retry has changed."""
        changed = self.has(schemas.REREADINGS)
        return self.read(schemas.REREADINGS) if changed else schemas.frame(schemas.REREADINGS)

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def read(self, schema: Schema, without: Collection[str] = ()) -> pl.DataFrame:
        manifest = self.manifest
        if not self.lists(schema):
            command = "retry" if manifest.has_calls_to_make else "rescore"
            raise InputError(
                f"{self.path}: the run stopped before it wrote its {schema.name}. "
                f"Finish it with: armor {command} {manifest.id}"
            )
        table = self._load(schema, without)
        return without_echoed_keys(table, [manifest]) if schema is schemas.RESPONSES else table

    def read_if_any(self, schema: Schema) -> pl.DataFrame:
        return self.read(schema) if self.lists(schema) else schemas.frame(schema)

    def write(self, table: pl.DataFrame, schema: Schema) -> None:
        """The manifest names the new table beforehand, so a kill leaves one that it lists."""
        name, path, manifest = schema.name, table_path(self.path, schema), self.manifest
        if name in manifest.pending and path.exists() and not self.fault(name):
            manifest.tables[name] = file_sha256(path)
        with replacing(path) as partial:
            write_parquet(table, schema, partial, path)
            manifest.pending[name] = file_sha256(partial)
            manifest.write(self.path)
        manifest.tables[name], manifest.releases[name] = manifest.pending.pop(name), release()
        manifest.write(self.path)
        if schema is schemas.FINDINGS:
            self.write(measure_table(self.replies), schemas.MEASURES)

    def score_tables(self) -> dict[Schema, pl.DataFrame]:
        """Worked out anew from its responses and findings."""
        from armor.scoring.differences import effects

        benchmark, replies = self.benchmark, self.replies
        tables = {
            schemas.MEASURES: measure_table(replies),
            schemas.SCORES: score(
                self.responses_without_prompts, benchmark.questions, benchmark.manifest.taxonomy
            ),
        }
        if self.manifest.conditions:
            tables[schemas.EFFECTS] = effects(replies)
        if benchmark.questions.filter(IS_REQUEST).height:
            tables[schemas.JUDGMENT] = judgment(replies)
        return tables

    def write_scores(self) -> None:
        for schema, table in self.score_tables().items():
            self.write(table, schema)

    def _remedy(self, table: str, *, present: bool) -> str:
        manifest = self.manifest
        rescore = f"armor rescore {manifest.id}"
        if table in (schema.name for schema in schemas.SCORE_TABLES):
            return f"Write it again from the replies, at no cost: {rescore}"
        if table == schemas.FINDINGS.name:
            return f"Restore it, or write it again: armor check {manifest.id}"
        if table in (schemas.GRADINGS.name, schemas.GRADER_TRIAL.name):
            return f"Restore it, or write it again: armor grade {manifest.id}"
        if manifest.origin == "merge":
            return f"Restore it, or merge again: armor merge {' '.join(manifest.merged)}"
        if manifest.is_carried:
            return "Restore it, or import the run's bundle again."
        if table != schemas.RESPONSES.name:
            return "Restore it from a backup."
        if manifest.origin == "import":
            return "Restore it, or import the replies again: their files are under sources/."
        first = "Move the file aside, and rebuild" if present else "Restore it, or rebuild"
        return f"{first} the table from the ledger at no cost with: {rescore}"
