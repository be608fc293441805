"""Formats other than the present one. tests/released has a whole workspace of format 1."""

import json
import sqlite3
from contextlib import closing

import polars as pl
import pytest

from armor import schemas
from armor.errors import InputError
from armor.models.ledger import CALLS
from armor.records.editions import ClauseChange
from armor.storage import migrations
from armor.storage.database import connect
from armor.storage.manifests import RunManifest
from armor.storage.tables import VERSION_KEY, read_table
from tests.factories import make_questions
from tests.scoring.runs import make_responses


def test_a_table_of_format_1_gains_its_columns_in_memory_alone(tmp_path):
    old = make_responses(make_questions(2), {"a": "10"}).drop("messages")
    old = old.with_columns(prompt=pl.Series(['Say "é"\n', None]))
    old.write_parquet(path := tmp_path / "responses.parquet", metadata={VERSION_KEY: "1"})
    before = path.read_bytes()
    sent, unknown = read_table(schemas.RESPONSES, path)["messages"]
    assert (json.loads(sent), unknown) == ([{"role": "user", "content": 'Say "é"\n'}], None)
    assert path.read_bytes() == before


def test_the_changes_of_a_format_2_edition_open_whole_and_were_weighed_by_nobody(tmp_path):
    change = ClauseChange(
        "q1", "reworded", "350 crowns", "480 crowns", difference="[-350-] {+480+}"
    )
    old = schemas.frame(schemas.CHANGES, [vars(change)]).drop("weighed")
    old.write_parquet(path := tmp_path / "changes.parquet", metadata={VERSION_KEY: "2"})
    assert ClauseChange.all_in(read_table(schemas.CHANGES, path)) == [change]


def test_a_migration_that_fails_leaves_the_ledger_as_it_was(tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "ledger.sqlite")) as old:
        old.executescript(
            "CREATE TABLE armor_format (version); INSERT INTO armor_format VALUES (1);"
            "CREATE TABLE calls (id, job); CREATE INDEX ix_calls_job ON calls (id);"
        )
        with pytest.raises(InputError, match="ix_calls_job already exists"):
            connect(f"sqlite:///{file}", CALLS)
        assert old.execute("SELECT version FROM armor_format").fetchall() == [(1,)]
        assert [column[0] for column in old.execute("SELECT * FROM calls").description] == [
            "id",
            "job",
        ]
        old.execute("DROP INDEX ix_calls_job")
        connect(f"sqlite:///{file}", CALLS).dispose()
        assert old.execute("SELECT version FROM armor_format").fetchall() == [
            (migrations.FORMAT_VERSION,)
        ]


def test_a_stored_configuration_opens_with_keys_and_values_that_this_release_lacks(tmp_path):
    params = {"session_token": 3}
    model = {
        "name": "a",
        "model": "openai/a",
        "retired": 1,
        "transport": "pigeon",
        "params": params,
    }
    manifest = {"origin": "evaluate", "benchmark": "b", "models": [model], "new": True}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    [entry] = RunManifest.read(tmp_path).models
    assert (entry.model, entry.transport, entry.params) == ("openai/a", "litellm", params)
