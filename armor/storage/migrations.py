"""The format's version, and all that this release knows of what earlier ones stored.

Tables are migrated in memory as they are read, so a finished folder never changes. The ledger is
migrated in place, in one transaction. A manifest needs no step for a new key that has a default.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import polars as pl

from armor import schemas
from armor.config.credentials import hide, hide_path, looks_random
from armor.errors import InputError
from armor.ids import content_id
from armor.schemas import PLAIN
from armor.scoring.measures import REPLIED
from armor.scoring.scores import judgment

if TYPE_CHECKING:
    import sqlalchemy as sa

    from armor.storage.folders import Run
    from armor.storage.manifests import BenchmarkManifest, Manifest, RunManifest

FORMAT_VERSION = 3
VERSION_KEY = "armor.format_version"


def stored_version(table: BinaryIO) -> int:
    return int(pl.read_parquet_metadata(table).get(VERSION_KEY, 1))


def check_version(version: int, place: object, latest: int = FORMAT_VERSION) -> None:
    if version > latest:
        raise InputError(
            f"{place}: has format version {version}, and this release reads up to "
            f"{latest}. Upgrade armor-bench."
        )


def is_earlier(manifest: "Manifest") -> bool:
    return manifest.format_version < FORMAT_VERSION


def migrate_table(table: pl.DataFrame, name: str, version: int) -> pl.DataFrame:
    for since, of_table, migration in _TABLE_MIGRATIONS:
        if version < since and of_table == name:
            table = migration(table)
    return table


def migrate_ledger(connection: "sa.Connection", tables: set[str], version: int) -> None:
    """`tables` are those that it has: each is created by the first command that needs it."""
    for since, of_table, migration in _LEDGER_MIGRATIONS:
        if version < since and of_table in tables:
            migration(connection)


def messages_from_prompts(responses: pl.DataFrame) -> pl.DataFrame:
    """A request was one user message."""
    message = pl.struct(role=pl.lit("user"), content="prompt").struct.json_encode()
    sent = pl.when(pl.col("prompt").is_not_null()).then(pl.format("[{}]", message))
    return _with_new_columns(responses, messages=sent)


def without_reasoning(responses: pl.DataFrame) -> pl.DataFrame:
    """It was not kept."""
    return _with_new_columns(responses, reasoning=pl.lit(None, pl.String))


def questions_as_knowledge(questions: pl.DataFrame) -> pl.DataFrame:
    """There were no situations."""
    none = pl.lit(None, pl.String)
    return _with_new_columns(questions, kind=pl.lit("knowledge"), variant=none, set_id=none)


def clauses_typeset(clauses: pl.DataFrame) -> pl.DataFrame:
    """No scan was read."""
    return _with_new_columns(clauses, ocr=pl.lit(False))


def plain_condition(table: pl.DataFrame) -> pl.DataFrame:
    """A run had no other."""
    return _with_new_columns(table, condition=pl.lit(PLAIN))


def nothing_urged(responses: pl.DataFrame) -> pl.DataFrame:
    return _with_new_columns(responses, urged=pl.lit(None, pl.String))


def read_by_rules(responses: pl.DataFrame) -> pl.DataFrame:
    """There was no grader."""
    reader = pl.when(pl.col("reply").is_not_null()).then(pl.lit("rules"))
    return _with_new_columns(responses, read_by=reader)


def without_passages(table: pl.DataFrame) -> pl.DataFrame:
    """A system could not return them."""
    return _with_new_columns(table, passages=pl.lit(None, pl.String))


def searched_with_options(retrieval: pl.DataFrame) -> pl.DataFrame:
    return _with_new_columns(retrieval, open=pl.lit(False))


def clauses_unweighed(clauses: pl.DataFrame) -> pl.DataFrame:
    return _with_new_columns(clauses, weight=pl.lit(None, pl.Float64))


def keys_unplaced(table: pl.DataFrame) -> pl.DataFrame:
    return _with_new_columns(table, key_place=pl.lit(None, pl.String))


def options_as_written(candidates: pl.DataFrame) -> pl.DataFrame:
    """No other model drafted any."""
    none = pl.lit(None, pl.String)
    return _with_new_columns(candidates, options_prompt=none, options_reply=none)


def nothing_guessed(verdicts: pl.DataFrame) -> pl.DataFrame:
    """No verifier was shown the options alone."""
    reply, guessed = pl.lit(None, pl.String), pl.lit(None, pl.Boolean)
    return _with_new_columns(verdicts, guess_reply=reply, guessed=guessed)


def nothing_weighed(changes: pl.DataFrame) -> pl.DataFrame:
    """Qualifiers were not compared."""
    return _with_new_columns(changes, weighed=pl.lit(None, pl.String))


def findings_of_sentences(findings: pl.DataFrame) -> pl.DataFrame:
    """No conclusion was judged, and no question was seen."""
    kind = pl.when(pl.col("citation").is_null()).then(pl.lit("rule")).otherwise(pl.lit("citation"))
    return _with_new_columns(findings, kind=kind, question=pl.lit(None, pl.String))


def add_messages_to_calls(connection: "sa.Connection") -> None:
    connection.exec_driver_sql("ALTER TABLE calls ADD COLUMN messages TEXT")


def add_reasoning_to_calls(connection: "sa.Connection") -> None:
    connection.exec_driver_sql("ALTER TABLE calls ADD COLUMN reasoning TEXT")


def add_passages_to_calls(connection: "sa.Connection") -> None:
    connection.exec_driver_sql("ALTER TABLE calls ADD COLUMN passages TEXT")


def index_calls_by_job(connection: "sa.Connection") -> None:
    connection.exec_driver_sql("CREATE INDEX ix_calls_job ON calls (job)")


def id_by_earlier_rule(
    tables: Mapping[str, pl.DataFrame], manifest: "BenchmarkManifest"
) -> str | None:
    """Format 1 made a benchmark's id of its questions, its reviews and its parent alone."""
    if manifest.format_version > 1:
        return None
    questions = tables["questions"].sort("question_id").rows()
    return content_id(questions, tables["reviews"].write_json(), manifest.parent)


def without_echoed_keys(replies: pl.DataFrame, runs: Sequence["RunManifest"]) -> pl.DataFrame:
    """Format 1 kept headers in its manifest, and their echo in errors and replies.

    Format 2 kept a key's echo as the served model, and in its ledger the path of an address.
    """
    models = [model for run in runs for model in run.models]
    secrets = [secret for model in models for secret in model.secrets]
    words = {word for secret in secrets if hide(secret) != secret for word in secret.split()}
    for key in sorted(filter(looks_random, words), key=len, reverse=True):
        hidden = pl.col("reply", "error").str.replace_all(key, "[key]", literal=True)
        replies = replies.with_columns(hidden)
    words |= {os.environ.get(model.api_key_env or "", "").strip() for model in models}
    if keys := [*filter(looks_random, words)]:
        hidden = pl.col("served_model").str.replace_many(keys, ["[key]"] * len(keys))
        replies = replies.with_columns(hidden)
    for api_base in {model.api_base for model in models} if "address" in replies else ():
        own = pl.col("name").is_in([model.name for model in models if model.api_base == api_base])
        safe = {at: hide_path(at, api_base) for at in replies["address"].drop_nulls().unique()}
        address = pl.when(own).then(pl.col("address").replace(safe)).otherwise("address")
        replies = replies.with_columns(address=address)
    return replies


def address_without_credentials() -> pl.Expr:
    """Format 1's ledger kept the user part and the query."""
    return pl.col("address").str.replace(r"://[^/]*@", "://").str.replace(r"/*(\?.*)?$", "")


def addresses_from_ledger(
    run: "Run", asked_at: Callable[[str], Mapping[str, Sequence[str | None]]]
) -> dict[str, str | None]:
    """Format 1's manifest lacks an address that came from the environment.

    `asked_at` gives, for a job of the ledger, where it asked each model.
    """
    manifest, found = run.manifest, {}
    if manifest.extends and (earlier := run.path.with_name(manifest.extends)).is_dir():
        found = addresses_from_ledger(replace(run, path=earlier), asked_at)
    found |= {name: addresses[-1] for name, addresses in asked_at(manifest.id).items()}
    return found | {model.name: model.api_base for model in manifest.models if model.api_base}


def tables_as_released(run: "Run") -> dict[schemas.Schema, pl.DataFrame]:
    """A run's score tables worked out anew, as the format that scored it defined them.

    Formats 1 and 2 had no measures, and counted an unreadable reply in judgment as no error.
    """
    run.check(schemas.SCORES)
    tables = run.score_tables()
    with (run.path / "scores.parquet").open("rb") as file:
        if stored_version(file) > 2:
            return tables
    if not run.lists(schemas.MEASURES):
        del tables[schemas.MEASURES]
    if schemas.JUDGMENT in tables:
        tables[schemas.JUDGMENT] = judgment(run.replies.with_columns(read=REPLIED))
    return tables


def _with_new_columns(table: pl.DataFrame, **columns: pl.Expr) -> pl.DataFrame:
    """Another program that rewrites a table drops its version, and keeps its columns."""
    return table.with_columns(**{name: new for name, new in columns.items() if name not in table})


_TABLE_MIGRATIONS: list[tuple[int, str, Callable[[pl.DataFrame], pl.DataFrame]]] = [
    (2, "responses", messages_from_prompts),
    (2, "responses", without_reasoning),
    (2, "clauses", clauses_unweighed),
    (2, "questions", questions_as_knowledge),
    (2, "candidates", questions_as_knowledge),
    (2, "responses", plain_condition),
    (2, "responses", nothing_urged),
    (2, "scores", plain_condition),
    (2, "clauses", clauses_typeset),
    (3, "findings", findings_of_sentences),
    (3, "questions", keys_unplaced),
    (3, "candidates", keys_unplaced),
    (3, "candidates", options_as_written),
    (3, "verdicts", keys_unplaced),
    (3, "verdicts", nothing_guessed),
    (3, "changes", nothing_weighed),
    (3, "responses", read_by_rules),
    (3, "responses", without_passages),
    (3, "calls", without_passages),
    (3, "retrieval", searched_with_options),
]
_LEDGER_MIGRATIONS: list[tuple[int, str, Callable[["sa.Connection"], None]]] = [
    (2, "calls", add_messages_to_calls),
    (2, "calls", index_calls_by_job),
    (2, "calls", add_reasoning_to_calls),
    (3, "calls", add_passages_to_calls),
]
