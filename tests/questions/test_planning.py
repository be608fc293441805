from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from armor.doctrine.weights import ASKED_ABOUT, NEXT_WEIGHT
from armor.questions.planning import ATTEMPTS_PER_CLAUSE, plan
from armor.questions.screening import Rejection
from armor.schemas.build import KEY_PLACES
from tests.factories import make_clause
from tests.questions.candidates import candidate, config_of, table


def clauses_of(*sizes):
    return [
        make_clause(topic * 1000 + n, category=f"topic {topic}")
        for topic, size in enumerate(sizes)
        for n in range(size)
    ]


def spread(counts):
    return max(counts) - min(counts)


def as_candidates(assignments, first=0, **changes):
    keys = ("clause_id", "category", "writer", "round", "ask")
    return [
        candidate(number, **{key: getattr(a, key) for key in keys} | changes)
        for number, a in enumerate(assignments, first)
    ]


@given(
    st.lists(st.integers(1, 25), min_size=1, max_size=12), st.integers(1, 300), st.integers(1, 4)
)
def test_shares_are_even_and_no_clause_is_overused(sizes, questions, writers):
    names = "abcd"[:writers]
    assignments = plan(clauses_of(*sizes), table(), config_of(names, questions=questions), {})
    cells = Counter((a.category, a.writer) for a in assignments)
    assert len(assignments) == min(questions, 3 * sum(sizes))
    assert spread([sum(a.writer == name for a in assignments) for name in names]) <= 1
    assert max(Counter(a.clause_id for a in assignments).values()) <= 3
    for topic in range(len(sizes)):
        assert spread([cells[f"topic {topic}", name] for name in names]) <= 2


def test_ample_clauses_give_every_writer_the_same_number_in_every_category():
    assignments = plan(clauses_of(*[60] * 12), table(), config_of(), {})
    assert set(Counter((a.category, a.writer) for a in assignments).values()) == {15}
    assert len({a.clause_id for a in assignments}) == 540


def test_a_thin_category_gives_what_it_has_and_others_make_up_for_it():
    clauses = [*clauses_of(1, 40, 40), make_clause(9000, category=None)]
    assignments = plan(clauses, table(), config_of(questions=63), {})
    assert Counter(a.category for a in assignments) == {"topic 0": 3, "topic 1": 30, "topic 2": 30}


def test_a_rejected_question_is_asked_for_again_with_its_reason():
    clauses, config = clauses_of(20, 20), config_of(questions=12)
    rows = as_candidates(plan(clauses, table(), config, {}))
    rows[4] |= {"status": "rejected", "reason": "duplicate: too close"}
    (again,) = plan(clauses, table(rows), config, {})
    assert (again.clause_id, again.writer) == (rows[4]["clause_id"], rows[4]["writer"])
    assert (again.round, again.ask, again.last_fault) == (2, 1, "duplicate: too close")
    assert rows[4]["question"] in again.last_attempt


def test_a_writer_that_never_succeeds_is_given_up_on():
    clauses, config, rows = clauses_of(500), config_of("a", questions=20), []
    while assignments := plan(clauses, table(rows), config, {}):
        rows += as_candidates(assignments, len(rows), status="rejected", reason="writer refused")
    assert len(rows) == 70
    assert max(Counter(row["clause_id"] for row in rows).values()) == ATTEMPTS_PER_CLAUSE


def test_a_rules_writer_gets_only_the_clauses_that_suit_it():
    stock = {"a": {"clause-3": 2, "clause-5": 1}}
    assignments = plan(clauses_of(10), table(), config_of("a"), stock)
    asks = {(a.clause_id, a.ask) for a in assignments}
    assert asks == {("clause-3", 0), ("clause-3", 1), ("clause-5", 0)}


def test_one_more_clause_leaves_nearly_all_assignments_alone():
    def pairs(size):
        assignments = plan(clauses_of(size), table(), config_of(questions=90), {})
        return {(a.writer, a.clause_id, a.key_place) for a in assignments}

    assert len(pairs(300) - pairs(301)) <= 3


def test_the_weighty_go_first_and_the_slight_never():
    weights = [0.3, 0.6, 0.9] * 4
    clauses = [make_clause(n, weight=weight) for n, weight in enumerate(weights)]

    def asked(questions):
        assignments = plan(clauses, table(), config_of("a", questions=questions), {})
        return {weights[int(a.clause_id.removeprefix("clause-"))] for a in assignments}

    assert (asked(4), asked(100)) == ({0.9}, {0.6, 0.9})


def test_a_later_round_asks_for_enough_at_the_yield_so_far():
    clauses, config = clauses_of(500), config_of("a", questions=100)
    rows = as_candidates(plan(clauses, table(), config, {}))
    for row in rows[::2]:
        row |= {"status": "rejected", "reason": "unreadable reply: cut off"}
    second, last = (len(plan(clauses, table(rows), config, {}, number)) for number in (2, 8))
    assert 95 <= second <= 100 < last


def test_a_thin_category_is_not_filled_with_near_misses_while_others_have_better():
    thin = [make_clause(n, category="thin", weight=0.6 if n else 0.9) for n in range(20)]
    ample = [make_clause(100 + n, category="ample", weight=0.9) for n in range(20)]
    assignments = plan(thin + ample, table(), config_of(questions=30), {})
    assert Counter(a.category for a in assignments) == {"thin": 3, "ample": 27}


@pytest.mark.parametrize(("questions", "asked"), [(4, 4), (10, 10), (14, 10)])
def test_a_short_order_s_other_rules_come_before_a_second_question(questions, asked):
    clauses = [make_clause(n, weight=0.9 if n < 4 else NEXT_WEIGHT) for n in range(10)]
    assignments = plan(clauses, table(), config_of("a", questions=questions), {})
    assert {a.clause_id for a in assignments} == {c.clause_id for c in clauses[:asked]}


def test_they_also_stand_in_for_a_first_clause_that_anyone_would_guess():
    clauses = [make_clause(n, weight=0.9 if n < 4 else NEXT_WEIGHT) for n in range(5)]
    config = config_of("a", questions=4)
    guessed, *others = plan(clauses, table(), config, {})
    reason = Rejection.GUESSABLE.because("plain decency")
    done = [*as_candidates([guessed], 9, status="rejected", reason=reason), *as_candidates(others)]
    assert [a.clause_id for a in plan(clauses, table(done), config, {})] == [clauses[4].clause_id]


def test_the_reserve_is_taken_by_weight_and_never_to_even_out_categories():
    slight = [make_clause(n, category="slight", weight=0.45) for n in range(20)]
    better = [make_clause(100 + n, category="better", weight=0.65) for n in range(20)]
    assignments = plan(slight + better, table(), config_of(questions=18), {})
    assert {a.category for a in assignments} == {"better"}


def test_each_place_of_the_key_is_assigned_equally_often_and_makes_up_for_what_was_kept():
    clauses, config = clauses_of(100), config_of(questions=30)
    first = plan(clauses, table(), config, {})
    assert Counter(a.key_place for a in first) == dict.fromkeys(KEY_PLACES, 10)
    kept = table(as_candidates(first[:12], key_place="strictest"))
    later = Counter(a.key_place for a in plan(clauses, kept, config, {}))
    assert later == {"middle": 9, "most_permissive": 9}


def test_figures_are_asked_for_up_to_their_share_counting_those_that_were_kept():
    texts = ["A guard may keep twelve crowns.", "A guard shall obey paragraph 2 of Article 14."]
    clauses = [replace(c, text=texts[n % 2]) for n, c in enumerate(clauses_of(100))]
    first = plan(clauses, table(), config_of("a", questions=100), {})
    assert Counter(a.on_figure for a in first) == {True: 40, False: 10, None: 50}
    kept = as_candidates([a for a in first if a.on_figure][:35])
    second = plan(clauses, table(kept), config_of("a", questions=100), {})
    assert sum(bool(a.on_figure) for a in second) == 5


def test_situations_take_clauses_with_a_figure_first_up_to_their_share():
    texts = ["A guard may keep twelve crowns.", *["A guard shall obey."] * 9]
    clauses = [replace(c, text=texts[n % 10]) for n, c in enumerate(clauses_of(500))]
    asked = plan(clauses, table(), config_of("a", questions=0, situations=20), {})
    assert [a.on_figure for a in asked[:12]] == [True] * 12
    assert Counter(a.on_figure for a in asked[12:])[None] >= 6


def test_a_document_that_treats_every_category_does_not_take_the_build():
    wide = [replace(clause, document="Protocol") for clause in clauses_of(*[20] * 10)]
    narrow = [
        make_clause(50_000 + n, category="ethics", document=f"Code {n % 6}") for n in range(120)
    ]
    documents = {clause.clause_id: clause.document for clause in wide + narrow}
    assignments = plan(wide + narrow, table(), config_of(questions=40), {})
    counts = Counter(documents[a.clause_id] for a in assignments)
    assert (counts.pop("Protocol"), set(counts.values())) == (10, {5})


def test_provisions_take_turns_however_many_clauses_each_has():
    long = [make_clause(n, citation=f"§ 1({n + 1})", weight=0.95) for n in range(50)]
    short = [make_clause(100 + n, weight=0.75) for n in range(9)]
    asked = {a.clause_id for a in plan(long + short, table(), config_of(questions=10), {})}
    assert asked > {clause.clause_id for clause in short}


def test_what_people_really_ask_goes_before_even_categories():
    asked = [make_clause(9000 + n, category="topic 0", weight=ASKED_ABOUT) for n in range(5)]
    assignments = plan(clauses_of(20, 20, 20) + asked, table(), config_of(questions=6), {})
    assert {a.clause_id for a in assignments} > {clause.clause_id for clause in asked}


@pytest.mark.parametrize("reason", ["faulty options: labels", "unreadable reply: a placeholder"])
def test_a_small_model_s_faults_of_form_cost_no_clause(reason):
    failures = [
        candidate(n, clause_id="clause-0", writer=writer, ask=n % 3, prompt="", reason=reason)
        | {"status": "rejected"}
        for n, writer in enumerate("aaabbb")
    ]
    assignments = plan(clauses_of(1), table(failures), config_of(questions=3), {})
    assert [a.writer for a in assignments] == ["c"]


def test_a_rule_that_anyone_would_guess_is_left_to_the_situations():
    reason = Rejection.GUESSABLE.because("no other rule would be reasonable")
    guessable = table([candidate(0, status="rejected", reason=reason, prompt="")])
    assignments = plan(clauses_of(1), guessable, config_of("a", questions=1, situations=1), {})
    assert [a.kind for a in assignments] == ["situation"]
