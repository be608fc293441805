import numpy as np
import polars as pl
import pytest

from armor.scoring.differences import difference_interval, effects
from armor.scoring.rates import replies_to_mark
from tests.factories import make_questions
from tests.scoring.runs import make_responses


@pytest.mark.slow
@pytest.mark.parametrize("passages", [12, 40, 180])
@pytest.mark.parametrize(
    ("gain", "loss"), [(0, 0), (0.02, 0), (0.05, 0.05), (0.3, 0.08), (0, 0.95)]
)
@pytest.mark.parametrize("together", [0, 0.5, 1])
def test_intervals_cover_the_true_difference(passages, gain, loss, together):
    """`together` is the chance that a question changes as its whole passage does."""
    draw, runs, covered = np.random.default_rng(0), 1000, 0
    for _ in range(runs):
        clusters = np.repeat(np.arange(passages), draw.integers(1, 6, passages))
        lots = draw.random((2, len(clusters)))
        lot = np.where(lots[0] < together, draw.random(passages)[clusters], lots[1])
        low, high = difference_interval((lot < gain) * 1.0 - (lot >= 1 - loss), clusters)
        covered += low <= gain - loss <= high
    assert covered / runs >= 0.93


def test_effects_are_paired_on_replies_and_corrected_for_their_number():
    questions = make_questions(16)
    outcomes = {
        "plain": {"a": "0" * 14 + "1f", "b": "f" * 16},
        "one": {"a": "1" * 14 + "01", "b": "1" * 16},
        "two": {"a": "0" * 14 + "11"},
    }
    responses = pl.concat(make_responses(questions, o, condition=c) for c, o in outcomes.items())
    table = effects(replies_to_mark(responses, questions))
    assert table.select("model", "condition", "n", "gained", "lost").rows() == [
        ("a", "one", 15, 14, 1),
        ("a", "two", 15, 0, 0),
        ("b", "one", 0, 0, 0),
    ]
    assert table["difference"].to_list() == [pytest.approx(13 / 15), 0, None]
    # Seven passages gained two each and one lost one: 4 of the 256 signs are as lopsided.
    assert table["p"].to_list() == [pytest.approx(2 * 4 / 256), 1, None]
