import random
from collections import Counter
from itertools import accumulate

import pytest

from armor.doctrine.alignment import align
from tests.doctrine.typesetting import extract
from tests.factories import make_clause

BLANKETS = "The quartermaster shall count the blankets in every store before each winter."
WAGES = "The paymaster shall publish the scale of wages on the notice board of the camp."
PIGEONS = "Pigeons shall be fed twice daily with barley by the signals platoon."


def edition(year, *clauses, **shared):
    """Each clause is its text, or its fields."""
    shared |= {"document_sha256": str(year)}
    fields = ({"text": clause} if isinstance(clause, str) else clause for clause in clauses)
    return [make_clause(n, clause_id=f"{year}-{n}", **shared | own) for n, own in enumerate(fields)]


def fates(old, new):
    revisions = align(old, new)
    ordered = (revisions[clause.clause_id] for clause in old)
    return [(r.change, *sorted(clause.citation for clause in r.new)) for r in ordered]


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("pay $350", "pay $480"),
        ("pay $3.50", "pay $350"),
        ("pay 5%", "pay 5"),
        ("keep 5 degrees", "keep -5 degrees"),
        ("wait two days", "wait ten days"),
        ("not pay", "pay"),
        ("pay non-residents", "pay residents"),
        ("pay, and shall sign", "pay, and must sign"),
        ("pay, and may sign", "pay, and should sign"),
    ],
)
def test_another_number_negation_or_modal_verb_is_a_rewording(was, now):
    rule = "Before the lamps are lit in the eastern store, the clerk is to {}.".format
    assert fates(edition(1, rule(was)), edition(2, rule(now))) == [("reworded", "§ 1")]


def test_another_printing_is_unchanged_and_another_lead_in_is_not():
    item = {"lead_in": "A cook may:", "text": "Leave the kitchen while the ovens are cold."}
    old = edition(1, "The clerk’s “day book” shall lie open under §4.", item)
    reprinted = 'The Clerk\'s "day book" shall lie open, under § 4'
    new = edition(2, reprinted, item | {"lead_in": "A cook may not:"})
    assert fates(old, new) == [("unchanged", "§ 1"), ("reworded", "§ 2")]


def test_a_clause_that_is_gone_is_not_taken_for_the_one_that_has_its_number():
    old, new = (
        edition(1, BLANKETS, PIGEONS, WAGES),
        edition(2, BLANKETS, WAGES.replace("camp", "fort")),
    )
    assert fates(old, new) == [("unchanged", "§ 1"), ("removed",), ("reworded", "§ 2")]


def test_clauses_may_be_split_and_merged():
    apart = edition(1, BLANKETS, WAGES, PIGEONS)
    joined = edition(2, f"{BLANKETS[:-1]}, and {WAGES}", PIGEONS)
    assert fates(apart, joined) == [("reworded", "§ 1"), ("reworded", "§ 1"), ("moved", "§ 2")]
    assert fates(joined, apart)[0] == ("reworded", "§ 1", "§ 2")


def test_repeated_words_follow_their_heading():
    tents, boats = ({"text": "They shall be kept dry.", "heading": h} for h in ("Tents", "Boats"))
    assert fates(edition(1, tents, boats), edition(2, boats)) == [("removed",), ("moved", "§ 1")]


def test_a_clause_is_not_found_in_another_document_that_shares_it():
    other = edition(9, PIGEONS, document="Other Manual")
    old, new = edition(1, BLANKETS, PIGEONS) + other, edition(2, BLANKETS) + other
    assert [fate[0] for fate in fates(old, new)] == ["unchanged", "removed", "unchanged"]


@pytest.mark.slow
def test_many_clauses_of_which_a_quarter_were_reworded_each_find_their_own():
    dice = random.Random(0)
    vocabulary = ["".join(dice.choices("bcdfgklmnprtaeiou", k=6)) for _ in range(8_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    texts = [dice.choices(vocabulary, cum_weights=weights, k=30) for _ in range(1_000)]
    old = edition(1, *map(" ".join, texts))
    texts[::4] = (["must", *text[3:]] for text in texts[::4])
    new = edition(2, PIGEONS, *map(" ".join, texts))
    found = fates(old, new)
    assert found == [("moved" if n % 4 else "reworded", f"§ {n + 2}") for n in range(len(old))]


@pytest.mark.slow
@pytest.mark.realdata
def test_the_standards_of_conduct_from_2011_to_2025(real_data):
    files = ("more/5_cfr_2635_2011.pdf", "5_cfr_2635_2025.pdf")
    revisions = align(*(extract(real_data / "doctrine" / file).clauses for file in files)).values()
    raised = [r for r in revisions if "2635.204(g)" in r.old.citation and "$350" in r.old.text]
    assert [(r.change, "$480" in r.new_text) for r in raised] == [("reworded", True)]
    counts = Counter(r.change for r in revisions)
    assert counts["removed"] < 0.05 * counts.total() < 0.2 * counts["unchanged"]
