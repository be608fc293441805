"""A run's tables are read only as its manifest lists them."""

import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import polars as pl
import pytest

from armor import InputError, Reading, ReplyKind, Workspace, schemas
from armor.scoring import marks
from tests.factories import make_benchmark

pytestmark = pytest.mark.slow


@pytest.fixture
def study(tmp_path):
    make_benchmark(tmp_path / "artifacts", 6)
    return Workspace(tmp_path, config={"models": [{"name": "m", "model": "baseline/first"}]})


@pytest.fixture
def run(study):
    return study.evaluate()


def rewrite(file, **columns):
    pl.read_parquet(file).with_columns(**columns).write_parquet(file)


def test_no_command_reads_changed_replies_and_the_ledger_brings_them_back(study, run):
    before, manifest = run.responses, run.manifest
    rewrite(run.path / "responses.parquet", reply=pl.lit("Answer: [[B]]"))
    for command in (
        study.report,
        study.rescore,
        study.retry,
        study.responses,
        lambda: study.compare(run, run),
        lambda: study.lineage("q00000"),
        lambda: study.evaluate(extend=run),
    ):
        with pytest.raises(InputError, match=f"was changed.*no cost with: armor rescore {run.id}"):
            command()
    assert run.manifest == manifest

    (run.path / "responses.parquet").unlink()
    with pytest.raises(InputError, match=r"is missing. Restore it, or rebuild the table from the"):
        study.report()
    study.rescore()
    assert run.responses.equals(before)
    (record,) = run.manifest.rescores
    assert (record.changed, record.checksum_before) == (None, manifest.tables["responses"])


def test_changed_scores_are_refused_until_they_are_written_again(study, run):
    rewrite(run.path / "scores.parquet", accuracy=1.0)
    with pytest.raises(InputError, match=r"scores table was changed.*armor rescore"):
        study.report()
    assert study.rescore() == 0
    assert run.scores.filter(group="overall")["accuracy"].item() == pytest.approx(1 / 3)
    assert run.manifest.rescores == []


def test_lineage_refuses_a_changed_benchmark(study):
    rewrite(study.benchmark().path / "questions.parquet", answer=pl.lit("A"))
    with pytest.raises(InputError, match="questions table was changed"):
        study.lineage("q00001")


def test_a_lost_table_is_not_rebuilt_from_a_lost_ledger(study, run):
    for file in (run.path / "responses.parquet", *study.store.root.glob("ledger.sqlite*")):
        file.unlink()
    with pytest.raises(InputError, match="the ledger has none of its replies"):
        study.rescore()


def test_a_ledger_that_is_damaged_inside_is_named_with_its_remedy(study, run):
    file = study.store.root / "ledger.sqlite"
    with closing(sqlite3.connect(file)) as ledger:
        roots = "SELECT rootpage FROM sqlite_master WHERE tbl_name = 'calls'"
        pages = [page for (page,) in ledger.execute(roots)]
    with file.open("r+b") as opened:
        for page in pages:
            opened.seek(4096 * (page - 1))
            opened.write(b"\xff" * 4096)
    with pytest.raises(InputError, match=rf"{file}: cannot be used: .*malformed.*\.recover"):
        study.retry()


def test_a_rescore_keeps_a_record_of_what_it_changed(study, run, monkeypatch):
    monkeypatch.setattr(marks, "read_reply", lambda *_: Reading(ReplyKind.ANSWERED, "B"))
    assert (study.rescore(), study.rescore()) == (6, 0)
    (record,) = run.manifest.rescores
    changes = run.rereadings["reread_at", "choice_before", "choice"]
    assert (record.changed, changes.rows()) == (6, [(record.at, "A", "B")] * 6)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("renames", range(3))
def test_a_kill_at_any_step_of_two_writes_leaves_a_table_that_is_read(run, monkeypatch, renames):
    replace, versions = Path.replace, [run.scores.head(rows) for rows in (1, 2, 3)]
    run.write(versions[0], schemas.SCORES)
    for table, allowed in zip(versions[1:], (renames, 1), strict=True):
        made, before = count(), run.scores

        def dying(self, target, made=made, allowed=allowed):
            if next(made) == allowed:
                raise Killed
            return replace(self, target)

        monkeypatch.setattr(Path, "replace", dying)
        with pytest.raises(Killed):
            run.write(table, schemas.SCORES)
        assert run.scores.equals(table if allowed == 2 else before)
