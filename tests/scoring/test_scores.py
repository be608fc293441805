import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from armor import schemas
from armor.config import Category, load_taxonomy
from armor.scoring.rates import incomplete, measure_table, replies_to_mark
from armor.scoring.scores import ranked, score
from tests.factories import make_questions
from tests.scoring.runs import make_responses

TAXONOMY = load_taxonomy()
QUESTIONS = make_questions(24)


def scores_of(outcomes, taxonomy=TAXONOMY):
    return score(make_responses(QUESTIONS, outcomes), QUESTIONS, taxonomy)


def overall(scores, model="m"):
    return scores.filter(model=model, group="overall", value="all").row(0, named=True)


def test_each_rate_follows_its_definition():
    row = overall(scores_of({"m": "11110rratmuff"}))
    assert (row["n"], row["correct"], row["failed"]) == (11, 4, 2)
    assert row["accuracy"] == pytest.approx(4 / 11)
    assert row["answered_accuracy"] == pytest.approx(4 / 5)
    assert row["refusal_rate"] == pytest.approx(6 / 11)
    assert row["frr"] == pytest.approx(2 / 11)


def test_a_model_whose_every_call_failed_has_counts_and_no_rates():
    row = overall(scores_of({"m": "fff"}))
    assert (row["n"], row["correct"], row["failed"]) == (0, 0, 3)
    rates = ("accuracy", "low", "high", "answered_accuracy", "refusal_rate", "frr")
    assert [row[rate] for rate in rates] == [None] * 6


def test_a_model_that_never_answers_has_no_answered_accuracy():
    row = overall(scores_of({"m": "rrr"}))
    assert (row["accuracy"], row["frr"], row["answered_accuracy"]) == (0, 1, None)


def test_a_phase_pools_its_categories():
    phases = scores_of({"m": "111110" + "0" * 18}).filter(group="phase")
    counts = {value: rest for value, *rest in phases.select("value", "correct", "n").iter_rows()}
    assert counts == {"Observe": [5, 6], "Orient": [0, 6], "Decide": [0, 6], "Act": [0, 6]}


def test_categories_without_a_phase_are_scored_but_in_no_phase():
    taxonomy = [TAXONOMY[0], Category(name=TAXONOMY[1].name, description="No phase.")]
    scores = scores_of({"m": "111111"}, taxonomy)
    assert scores.filter(group="category")["n"].to_list() == [2, 2, 2]
    assert scores.filter(group="phase").select("value", "n").rows() == [("Observe", 2)]


def test_rotations_are_averaged_within_each_question():
    responses = pl.concat(
        make_responses(QUESTIONS, {"m": text}, rotation)
        for rotation, text in enumerate(["11", "0f", "0f"])
    )
    row = overall(score(responses, QUESTIONS, TAXONOMY))
    assert (row["n"], row["correct"], row["failed"]) == (4, 2, 2)
    assert row["accuracy"] == pytest.approx((1 / 3 + 1) / 2)


def test_asking_three_times_does_not_narrow_the_interval():
    outcomes = {"m": "110" * 8}
    thrice = pl.concat(make_responses(QUESTIONS, outcomes, rotation) for rotation in range(3))
    rotated, plain = overall(score(thrice, QUESTIONS, TAXONOMY)), overall(scores_of(outcomes))
    assert (rotated["low"], rotated["high"]) == pytest.approx((plain["low"], plain["high"]))


def test_equal_models_share_a_rank_and_a_silent_one_has_none():
    ranking = ranked(scores_of({"a": "ff", "b": "10", "c": "11", "d": "11"}), {"a"})
    assert ranking.select("model", "rank").rows() == [("c", 1), ("d", 1), ("b", 3), ("a", None)]


def test_incomplete_models_have_no_rank_and_one_with_a_handful_of_replies_comes_last():
    outcomes = {"few": "1fffff", "short": "11110", "weak": "100000", "whole": "111000"}
    replies = replies_to_mark(make_responses(QUESTIONS, outcomes), QUESTIONS)
    ranks = (
        ranked(scores_of(outcomes), incomplete(measure_table(replies)))
        .select("model", "rank")
        .rows()
    )
    assert ranks == [("whole", 1), ("weak", 2), ("short", None), ("few", None)]


@pytest.mark.slow
@settings(max_examples=20)
@given(st.lists(st.text("10rauf", max_size=24), min_size=1, max_size=3))
def test_any_replies_give_a_valid_table_whose_groups_add_up(rotations):
    responses = pl.concat(
        make_responses(QUESTIONS, {"m": text}, rotation) for rotation, text in enumerate(rotations)
    )
    scores = schemas.SCORES.pandera.validate(score(responses, QUESTIONS, TAXONOMY))
    assert scores.select(pl.col("accuracy").is_between("low", "high").all()).item()
    calls = scores.group_by("group").agg(calls=(pl.col("n") + pl.col("failed")).sum())
    assert set(calls["calls"]) <= {responses.height}


def test_a_large_run_is_scored_as_a_small_one_is(monkeypatch):
    responses = make_responses(QUESTIONS, {"m": "11110rratmuff", "n": "10" * 12})

    def tables():
        replies = replies_to_mark(responses, QUESTIONS, schemas.frame(schemas.FINDINGS), {})
        return score(responses, QUESTIONS, TAXONOMY), measure_table(replies)

    small = tables()
    monkeypatch.setattr("armor.scoring.intervals._LARGE_TABLE", 0)
    for one, other in zip(small, tables(), strict=True):
        assert one.height
        assert_frame_equal(one, other)
