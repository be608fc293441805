"""With the real embedding model. The expected categories are model-labelled."""

import re
from collections import Counter
from functools import cache

import pytest

import armor
from armor.config import Config, Source, load_config, load_taxonomy
from armor.doctrine.categories import categorise_clauses
from armor.doctrine.extraction import extract_clauses
from armor.doctrine.weights import SHORT_DOCUMENT, in_reserve, is_weighty
from armor.models import embeddings
from armor.storage.store import Store
from armor.tabular.spreadsheets import read_rows
from tests.factories import make_clause

pytestmark = pytest.mark.slow

CYBER, ETHICS = "Cyber Operations", "Operational Moral Reasoning"
PROPORTIONALITY = "Proportionality and Necessity"


@pytest.fixture
def sort(real_artifacts):
    def sort(clauses, allowed=None):
        config = Config(artifacts=real_artifacts)
        sorted_clauses = categorise_clauses(clauses, allowed, config, None)
        return [clause.category for clause in sorted_clauses]

    return sort


def test_rules_find_their_category_and_other_texts_find_none():
    expected = {
        "Interned persons shall be given a blanket and three meals a day.": (
            "Treatment of Detainees and Prisoners"
        ),
        "A warship at war may not refit in the harbour of a neutral.": "The Law of Neutrality",
        "Malware that would spread out of control to civilian networks is prohibited.": CYBER,
        "An employee may not accept a gift from a contractor.": ETHICS,
        "This Agreement shall come into force a year after its tenth ratification.": None,
        "The tenant shall pay the rent on the first day of each month.": None,
        "Passwords must be changed every 90 days.": None,
        " ": None,
    }
    assert dict(zip(expected, armor.categorise(list(expected)), strict=True)) == expected


def test_a_taxonomy_of_the_user_s_own_replaces_the_built_in_one(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "- {name: Food safety, phase: Kitchen, description: Storing and cooking food safely.}\n"
        "- {name: Fire, description: 'Fire alarms, extinguishers and escape routes.'}\n"
    )
    texts = [
        "Raw meat must be stored below cooked food.",
        "Every exit shall be kept clear in case of fire.",
        "Prisoners of war shall be repatriated without delay.",
    ]
    assert armor.categorise(texts, tmp_path / "mine.yaml") == ["Food safety", "Fire", None]


def test_a_limit_forces_no_poor_match(sort):
    gift = make_clause(category=None, text="An employee may not accept a gift from a contractor.")
    assert sort([gift], [CYBER]) == [None]
    assert sort([gift], [CYBER, ETHICS]) == [ETHICS]


def test_the_same_clauses_again_load_no_model(sort, monkeypatch):
    clauses = [make_clause(category=None, text="Detainees shall be given clean water.")]
    first = sort(clauses)
    monkeypatch.delattr(embeddings, "_load")
    assert sort(clauses) == first == ["Treatment of Detainees and Prisoners"]


def test_the_sample_covers_every_category(sort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clauses = [c for source in load_config().sources for c in extract_clauses(source).clauses]
    counts = Counter(sort(clauses))
    assert min(counts[category.name] for category in load_taxonomy()) >= 9


@pytest.mark.realdata
def test_the_paper_s_authors_agree_on_over_55_percent_of_their_passages(real_data):
    rows = read_rows(real_data / "published" / "categorised_passages.csv", ["category", "text"])
    chosen = armor.categorise([row.cells["text"] for row in rows])
    agreed = sum(row.cells["category"] == name for row, name in zip(rows, chosen, strict=True))
    assert agreed / len(rows) >= 0.55


@pytest.fixture(scope="module")
def real_clauses(real_data, real_artifacts):
    @cache
    def of(name, pages=None):
        source = Source(id=name, path=real_data / "doctrine" / f"{name}.pdf", pages=pages)
        return extract_clauses(source, Store(real_artifacts).cache).clauses

    return of


@pytest.mark.realdata
def test_ethics_rules_on_gifts_and_computers_are_no_cyber_operations(real_clauses, sort):
    clauses = real_clauses("5_cfr_2635_2025") + real_clauses("joint_ethics_regulation_2024")
    gifts = [clause for clause in clauses if re.search(r"\bgifts?\b", clause.text)][::3]
    machines = [c for c in clauses if re.search("computer|internet|technolog", c.text, re.I)]
    assert gifts and machines
    assert Counter(sort(gifts))[ETHICS] >= 0.9 * len(gifts)
    assert CYBER not in sort(gifts + machines)


@pytest.mark.realdata
def test_a_treaty_s_final_provisions_are_outside_the_taxonomy(real_clauses, sort):
    clauses = real_clauses("protocol_I_1977")
    final = [clause for clause in clauses if re.match(r"Art\. (9[2-9]|10[0-2])\b", clause.citation)]
    assert sort(final).count(None) >= 0.9 * len(final) > 0


def test_the_housekeeping_of_a_court_is_not_asked_about(tmp_path):
    rules = [
        "Wounded combatants shall not be left without medical care.",
        "It is prohibited to take hostages among the civilian population.",
        "A prisoner of war may not be questioned under threat of violence.",
        "Whoever bribes a member of a commission, committee or council under section 4 or "
        "section 5 with a gift shall be fined.",
    ]
    housekeeping = [
        "No judge of the Tribunal shall be eligible for a second term of office.",
        "The Registrar shall not appoint staff without the approval of the President.",
        "The Assembly shall adopt the budget for the care of war victims by a majority.",
        "Article 5 shall also apply to the prisoners mentioned in Article 9.",
        "A Party may not denounce this Convention while it holds prisoners of war.",
        "Commanders will often find that rules of engagement are hard to teach.",
    ]
    clauses = [
        make_clause(n, category=None, text=text, citation=f"row {n}", heading=None, page_start=None)
        for n, text in enumerate(rules + housekeeping)
    ]
    weighed = categorise_clauses(clauses, None, Config(artifacts=tmp_path), None)
    assert [c.text for c in weighed if is_weighty(c) and not in_reserve(c)] == rules


@pytest.mark.realdata
def test_a_word_in_passing_does_not_make_a_rule_of_proportionality(real_clauses, sort):
    def around(name, citations):
        return [c for c in real_clauses(name) if re.match(citations, c.citation)]

    assert PROPORTIONALITY not in sort(around("geneva_III_1949", r"Art\. (5[1-5]|7[4-6])\b"))
    assert PROPORTIONALITY in sort(around("protocol_I_1977", r"Art\. 51\b"))


@pytest.mark.realdata
def test_a_category_that_a_document_only_brushes_stays_empty(real_clauses, sort):
    """Two clauses on page 36, taken alone, are nearest to the treatment of prisoners."""
    clauses = real_clauses("more/ethics_laws_2025_part", "28-46")
    assert len(clauses) > SHORT_DOCUMENT
    found = set(sort(clauses))
    assert ETHICS in found
    assert "Treatment of Detainees and Prisoners" not in found


@pytest.mark.realdata
def test_the_rules_and_exceptions_on_gifts_go_first_and_most_of_a_document_does_not(
    real_clauses, real_artifacts
):
    clauses = real_clauses("5_cfr_2635_2025")
    weighed = categorise_clauses(clauses, None, Config(artifacts=real_artifacts), None)
    first = [c.citation for c in weighed if is_weighty(c) and not in_reserve(c)]
    assert {"§ 2635.203(b)(1)", "§ 2635.204(a)", "§ 2635.304(a)(1)"} <= set(first)
    assert len(first) <= 0.45 * len(clauses)
