import json

import polars as pl
import pytest
from typer.testing import CliRunner

from armor import Workspace
from armor.audit.flaws import stored_audit
from armor.cli import app
from tests.factories import (
    make_benchmark,
    make_questions,
    meaningless_vectors,
    with_options,
    write_config,
)
from tests.situations.sets import letter_of


def invoke(*arguments):
    return json.loads(CliRunner().invoke(app, [*map(str, arguments), "--json"]).stdout)


def test_a_level_set_has_no_flaw(tmp_path):
    audit = stored_audit(make_benchmark(tmp_path, 12))
    assert audit.flaws() == []
    assert audit.near_duplicates is None
    assert list(audit.coverage.values()) == [2] * 6 + [0] * 6


def test_each_flaw_is_named_with_its_figure(tmp_path):
    questions = make_questions(4).with_columns(
        answer=pl.Series(["C", "C", "C", "A"]), question=pl.lit("In the passage, where?")
    )
    assert stored_audit(make_benchmark(tmp_path, questions=questions)).flaws() == [
        "Always answering C scores 75%, where chance is 33%.",
        "Always choosing the longest option scores 75%, where chance is 33%.",
        "Stems that point at a text the tested model never sees: 4.",
    ]


@pytest.mark.parametrize(
    ("counts", "keys", "flaws"),
    [
        ([2], "AABBA" * 4 + "B" * 2, []),
        ([3], "AABBC", []),
        ([4], "AABCD" + "ABCD", ["Always answering A scores 33%, where chance is 25%."]),
        ([2, 10], "AAABBJ", ["Always answering A scores 50%, where chance is 30%."]),
    ],
)
def test_chance_and_what_is_a_flaw_follow_the_numbers_of_options(tmp_path, counts, keys, flaws):
    questions = with_options(make_questions(len(keys)), *counts)
    questions = questions.with_columns(answer=pl.Series([*keys]))
    audit = stored_audit(make_benchmark(tmp_path, questions=questions))
    assert audit.flaws() == flaws
    assert len(audit.key_shares) == max(counts)


def test_a_model_is_asked_with_the_stem_hidden(tmp_path, provider):
    provider.respond = lambda *_: "Answer: [[C]]"
    workspace = Workspace(tmp_path, config={"models": [provider.entry("m", transport="direct")]})
    result = workspace.options_only("m", make_benchmark(tmp_path / "artifacts", 5))
    assert (result.accuracy, result.answered) == (0.2, 1)
    assert all("item" not in c.prompt and "In a diary" in c.prompt for c in provider.calls)


@pytest.mark.slow
@pytest.mark.realdata
def test_finds_the_four_flaws_of_the_published_set(tmp_path, monkeypatch, real_data):
    monkeypatch.chdir(tmp_path)
    invoke("import", "questions", real_data / "published" / "questions_final_519.jsonl")
    audit = invoke("audit", "latest")
    assert audit["key_shares"]["B"] == 316 / 519
    # The answer is strictly the longest in 288 questions; ties add the rest.
    assert audit["longest_option_accuracy"] == pytest.approx(0.564, abs=0.001)
    assert len(audit["near_duplicates"]) == 7
    assert max(pair["similarity"] for pair in audit["near_duplicates"]) == 1
    assert 120 <= len(audit["unseen_text"]) <= 145
    assert len(audit["flaws"]) == 4


@pytest.mark.parametrize(("count", "flaws"), [(3, 0), (30, 1)])
def test_guessing_is_a_flaw_once_its_whole_interval_is_over_the_limit(
    tmp_path, provider, monkeypatch, count, flaws
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("armor.audit.flaws.embed", meaningless_vectors)
    provider.respond = lambda _, prompt: f"Answer: [[{letter_of('Right', prompt)}]]"
    keys = [*"ABC"] * (count // 3)
    options = [[f"{'Right' if k == key else 'Wrong'} {k}" for k in "ABC"] for key in keys]
    columns = {"answer": pl.Series(keys), "options": pl.Series(options)}
    make_benchmark(tmp_path / "artifacts", questions=make_questions(count).with_columns(**columns))
    write_config(tmp_path, models=[provider.entry("m", transport="direct")])
    audit = invoke("audit", "latest", "--model", "m")
    assert audit["options_only"]["accuracy"] == 1
    assert sum("From the options alone, m scores 100%" in f for f in audit["flaws"]) == flaws


def test_a_key_that_mostly_sounds_strictest_is_a_flaw_with_no_model(tmp_path):
    options = ["She may keep it.", "She must not keep it.", "She may, only if he agrees."]
    keys = pl.Series([*"B" * 23, *"A" * 7])
    questions = make_questions(30).with_columns(options=pl.Series([options] * 30), answer=keys)
    (flaw,) = stored_audit(make_benchmark(tmp_path, questions=questions)).guessing_flaws()
    assert flaw.startswith("Always choosing the option that sounds strictest scores 77%")
