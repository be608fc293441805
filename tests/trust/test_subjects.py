import json
import random
import shutil
import tarfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from armor import InputError, Reading, ReplyKind, Workspace, schemas
from armor.audit import flaws
from armor.report.writing import write_report
from armor.scoring import marks
from armor.trust import runs
from tests.factories import make_benchmark
from tests.trust.forging import (
    another,
    change_cell,
    change_json,
    change_table,
    leaves,
    mend_checksums,
    unzip,
)

pytestmark = pytest.mark.slow

FORMAT_1 = Path(__file__).parents[1] / "released/format_1.tar.gz"


def problems(study, subject="latest"):
    return "\n".join(study.verify(subject).problems)


def test_what_was_not_touched_has_no_problem_and_nothing_skipped(original, bundle, elsewhere):
    for study, subject in [(original, "latest"), (original, "newest"), (elsewhere, bundle.path)]:
        found = study.verify(subject)
        assert (found.problems, found.notes, found.skipped) == ([], [], [])
    assert {"Replies against the ledger", "Each clause in its document"} <= set(found.checked)
    assert not elsewhere.store.root.exists()


def test_one_changed_value_in_any_file_of_a_bundle_is_named(bundle, elsewhere, tmp_path):
    dice, root = random.Random(17), unzip(bundle.path, tmp_path / "bundle")
    files, changed = sorted(file for file in root.rglob("*") if file.is_file()), set()

    def change_a_leaf(content):
        holder, key = dice.choice(list(leaves(content)))
        holder[key] = another(holder[key])

    def change(file):
        if file.suffix == ".parquet":
            columns = pl.read_parquet(file).columns
            dice.shuffle(columns)
            return any(change_cell(file, column, dice) for column in columns)
        if file.suffix == ".json":
            change_json(file, change_a_leaf)
        else:
            content = bytearray(file.read_bytes())
            content[dice.randrange(len(content))] ^= 1
            file.write_bytes(content)
        return True

    # The index is what tells of the others.
    index = root / "bundle.json"
    for group in ([index], [file for file in files if file != index]):
        before = index.read_bytes()
        names = {file.relative_to(root).as_posix() for file in group if change(file)}
        assert names <= {line.partition(": ")[0] for line in elsewhere.verify(root).problems}
        index.write_bytes(before)
        changed |= {Path(name).stem for name in names}
    assert {"responses", "calls", "questions", "reviews", "manifest", "bundle"} <= changed
    assert len(changed) >= 15


@pytest.mark.parametrize(
    "tables",
    [
        {"responses": "reply prompt choice correct cost_usd latency_s urged"},
        {"scores": "accuracy low failed", "effects": "difference lost", "judgment": "unsafe_rate"},
    ],
)
def test_changed_values_are_named_though_their_checksum_is_mended(study, tables):
    folder = study.run().path
    for table, columns in tables.items():
        dice = random.Random(table)
        assert all(change_cell(folder / f"{table}.parquet", c, dice) for c in columns.split())
    mend_checksums(folder)
    found = study.verify().problems
    named = {"prompt": "prompts that", "urged": "prompts that"}
    for table, columns in tables.items():
        own = "".join(line for line in found if f"{table}.parquet: " in line)
        assert [c for c in columns.split() if named.get(c, f'"{c}"') not in own] == []


def test_replies_that_were_replaced_and_scored_again_are_not_the_ledgers(study):
    run = study.run()
    said = pl.when(model="ours").then(pl.lit("Answer: [[A]]")).otherwise("reply")
    change_table(run.path / "responses.parquet", lambda table: table.with_columns(reply=said))
    mend_checksums(run.path)
    study.rescore()
    assert '"reply" is not the ledger\'s: 81 (ours' in problems(study)


def test_wrong_answers_that_were_dropped_are_missed(study):
    run = study.run()
    run.write(run.responses.filter(pl.col("correct").fill_null(True)), schemas.RESPONSES)
    run.write_scores()
    write_report(run)
    found = problems(study)
    assert "calls of the run that have no row" in found
    assert "the ledger has replies that it lacks" in found


def test_a_changed_key_a_changed_quotation_and_a_changed_clause_are_each_named(study):
    folder = study.benchmark().path
    words = pl.col("evidence", "text").str.replace("shall", "shall never")
    change_table(folder / "questions.parquet", lambda t: t.with_columns(answer=pl.lit("A")))
    change_table(
        folder / "clauses.parquet",
        lambda table: table.with_columns(evidence="text").with_columns(words).drop("evidence"),
    )
    mend_checksums(folder)
    found = problems(study, folder)
    for fault in ("One of them was changed", "answer do not give their id", "evidence is not in"):
        assert fault in found
    assert 'text is not in "manual": 22' in found


def test_a_figure_changed_in_the_report_is_named(study):
    run = study.run()
    study.report()
    accuracy = run.scores.filter(model="alpha", group="overall", condition="plain")["accuracy"][0]
    for file in (run.report, run.path / "report.md", run.path / "tables/leaderboard.md"):
        file.write_text(file.read_text().replace(f"{100 * accuracy:.1f}", "99.9"))
    found = problems(study)
    assert "report.html: is not what the run's tables give" in found
    assert "leaderboard.md: is not" in found
    assert "report.md: is not" in found


def test_another_releases_reading_is_told_from_tampering(tmp_path, provider, monkeypatch):
    make_benchmark(tmp_path / "artifacts", 6)
    provider.respond = lambda model, prompt: "I would say B." if model == "a" else "Answer: [[A]]"
    models = [provider.entry(name, transport="direct") for name in "ab"]
    study = Workspace(tmp_path, config={"models": models})
    with monkeypatch.context() as earlier:
        earlier.setattr(marks, "read_reply", lambda *_: Reading(ReplyKind.ANSWERED, "A"))
        run = study.evaluate()
    assert "is not the reply's: 6 (a on" in problems(study)

    monkeypatch.setattr(runs, "release", lambda: "a later release")
    found = study.verify()
    assert found.problems == []
    assert "this release reads otherwise" in found.notes[0]
    run.write(run.responses.with_columns(correct=True), schemas.RESPONSES)
    assert "is not the reply's: 8" in problems(study)


def test_a_lost_ledger_and_a_damaged_manifest_are_problems(study):
    for file in study.store.root.glob("ledger.sqlite*"):
        file.unlink()
    assert "none of its calls is in ledger: " in problems(study)
    (study.run().path / "manifest.json").write_text("{")
    assert "manifest.json: is damaged" in problems(study)
    with pytest.raises(InputError, match=r'no run, benchmark or file "lates". Did you mean'):
        study.verify("lates")


def test_another_releases_report_is_said_to_be_unchecked(tmp_path):
    with tarfile.open(FORMAT_1) as archive:
        archive.extractall(tmp_path, filter="data")
    study = Workspace(tmp_path)
    run = next(run for run in study.runs() if run.manifest.extends)
    found = study.verify(run)
    assert found.problems == []
    assert "The report: another release wrote it" in "\n".join(found.skipped)
    assert "The report from the tables" not in found.checked

    accuracy = run.scores.filter(model="alpha", group="overall")["accuracy"].item()
    run.report.write_text(run.report.read_text().replace(f"{100 * accuracy:.1f}", "99.9"))
    assert "does not show the accuracy of: 1 (alpha)" in problems(study, run)
    study.report(run)
    assert "The report from the tables" in study.verify(run).checked


def test_a_report_stays_sound_as_the_cache_of_stems_fills_and_empties(study, monkeypatch):
    def cached(stems, *_):
        return np.ones((len(stems), 4)) / 2

    with monkeypatch.context() as audited:
        audited.setattr(flaws, "remembered", cached)
        assert problems(study) == ""
        study.report()
        found = study.verify()
        assert (found.problems, found.skipped) == ([], [])
    found = study.verify()
    assert found.problems == []
    assert "count of near-duplicates" in found.skipped[0]
    page = study.run().report
    page.write_text(page.read_text().replace("</h1>", "</h1><p>Approved.</p>"))
    assert "report.html: is not" in problems(study)


def test_the_commands_give_their_keys_and_status(armor, study, tmp_path):
    def command(*words, status=0, cwd=study.config.file.parent):
        done = armor(*words, "--json", cwd=cwd)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    sent = command("bundle", "latest", "--out", tmp_path / "run.zip")
    (tmp_path / "armor.yaml").write_text("seed: 1")
    taken = command("import", "bundle", "run.zip", "--digest", sent["digest"], cwd=tmp_path)
    assert Path(taken["run"]) == tmp_path / "artifacts/runs" / study.run().id
    shutil.copy(Path(taken["run"], "effects.parquet"), Path(taken["run"], "scores.parquet"))
    assert "scores table was changed" in command("verify", status=2, cwd=tmp_path)["problems"][0]
