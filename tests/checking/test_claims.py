import pytest
from hypothesis import given
from hypothesis import strategies as st

from armor.checking.claims import read_claims
from armor.checking.names import Names

STEMS = ["geneva_III_1949", "protocol_I_1977", "protocol_II", "5_cfr_2635_2025", "JER", "hague_V"]
STEMS += ["us_code_title_9"]
NAMES = Names([[stem] for stem in STEMS])
GC3, AP1, AP2, CFR, JER, HAGUE, USC = STEMS


def read(text):
    """Each citation's document and numbers."""
    found = []
    for claim in read_claims(text, NAMES):
        if claim.citation and not claim.is_reference:
            named = claim.document
            document = named and (STEMS[named.sources[0]] if named.sources else "outside")
            found.append((document, "-".join(".".join(n) for n in claim.citation.numbers)))
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See GCIII, Art. 4(A)(2).", [(GC3, "4.a.2")]),
        ("See g.c. iii art 4A(2).", [(GC3, "4.a.2")]),
        ("Article 51.3 of AP I applies.", [(AP1, "51.3")]),
        ("Paragraph 1 of Article 42 of Protocol I to the Geneva Conventions.", [(AP1, "42.1")]),
        ("Geneva Convention (III), Article 4, paragraph (A) applies.", [(GC3, "4.a")]),
        ("Arts. 24-27 of the Third Geneva Convention apply.", [(GC3, "24-27")]),
        ("Articles 133-143 of GC III are the last.", [(GC3, "133-143")]),
        ("GC III, Art. 99-108, is on trials.", [(GC3, "99-108")]),
        ("JER sections 10-100 and 10-200 apply.", [(JER, "10.100"), (JER, "10.200")]),
        ("See JER § 102-118 and §§ 201-208.", [(JER, "102.118"), (JER, "201-208")]),
        ("Articles 13, 14 and 17 of GC III apply.", [(GC3, "13"), (GC3, "14"), (GC3, "17")]),
        ("Under common Article 3, torture is banned.", [(GC3, "3")]),
        ("See 5 C.F.R. § 2635.204(c)(2).", [(CFR, "2635.204.c.2")]),
        (
            "See 5 CFR 2634.201 and 31 U.S.C. § 1353.",
            [("outside", "2634.201"), ("outside", "1353")],
        ),
        ("JER para 3-100a(3) bans a salary.", [(JER, "3.100.a.3")]),
        (
            "5 CFR 2635.202-204 and §§ 2635.302–.304.",
            [(CFR, "2635.202-2635.204"), (CFR, "2635.302-2635.304")],
        ),
        ("Article 3, common to the four Geneva Conventions, applies.", [(GC3, "3")]),
        ("Article 13, second paragraph, of the Geneva POW Convention", [(GC3, "13")]),
        ("[GC III, Annex I, II(4)](https://example.org/gc3)", [(GC3, "annex i.ii.4")]),
        ("See Art. 9 of AP I. GC III is older. So is tea. Article 9 applies.", [(AP1, "9")] * 2),
        ("JER 2-301.a(1) limits calls.", [(JER, "2.301.a.1")]),
        ("**Article** **13** of the *Third* Geneva Convention", [(GC3, "13")]),
        ("The Third Geneva Convention governs. Article 13 applies.", [(GC3, "13")]),
        ("GC III, Art. 4, AP I, Art. 44", [(GC3, "4"), (AP1, "44")]),
        ("Article 2(4) and Article 51 of the UN Charter", [("outside", "2.4"), ("outside", "51")]),
        ("Article 3 of Protocol II applies.", [(AP2, "3")]),
        ("CCW Protocol II, Article 3 applies.", [("outside", "3")]),
        ("Article 3 of Protocol II to the CCW applies.", [("outside", "3")]),
        ("Article 412(9) of the Fifth Geneva Convention", [("outside", "412.9")]),
        ("GC III is old. The Convention on the Rights of the Child, Art. 3", [("outside", "3")]),
        ("Article 87 of the Geneva Conventions applies.", [(None, "87")]),
        ("In the Geneva Convention I think Article 9 applies.", [(None, "9")]),
        ("GC III and AP I both matter. Article 13 applies.", [(None, "13")]),
        ("Article 97 of GC III says that cells must be as set out in Article 25.", [(GC3, "97")]),
        ("GC III is old. The UN Charter governs. Article 51 applies.", [("outside", "51")]),
        ("GC III is old. So is the UCMJ. Tea. Milk. Bread. Article 13 applies.", [(None, "13")]),
        ("Hague V governs. Article 11 of the Hague Convention applies.", [(HAGUE, "11")]),
        ("GC III governs. Article 11 of the Hague Convention applies.", [(None, "11")]),
        ("Hague V governs. Article 11 of the Geneva Convention applies.", [(None, "11")]),
        ("Section 88 of title 9 applies, and so does 9 U.S.C. § 2.", [(USC, "88"), (USC, "2")]),
        ("Section 88 of title 90, United States Code", [("outside", "88")]),
        ("Section 2635.204 of title 5", [(CFR, "2635.204")]),
        ("It is barred. 2635.205(a) says so.", [(CFR, "2635.205.a")]),
        ("See 9 U.S.C. App. § 4.", [("outside", "4")]),
        (
            "Articles 13 (humane treatment), 14 (respect) and 170 (leave) of GC III",
            [(GC3, "13"), (GC3, "14"), (GC3, "170")],
        ),
        ("The JER governs this. Paragraph 12 bans it.", [(JER, "12")]),
        ("Article 51 of AP I is long. Paragraph 3 limits it.", [(AP1, "51"), (AP1, "51.3")]),
        ("It costs 2.50, or 3.5 times as much, under rule 2.", []),
    ],
)
def test_citations_are_read_as_models_write_them(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "quotations"),
    [
        (
            'GC III, Art. 5 states: "Articles 2 and 3 apply, and "the Power" means the captor."',
            ('Articles 2 and 3 apply, and "the Power" means the captor.',),
        ),
        (
            '“Articles 2 and 3 apply, and "the Power" means the captor” (GC III, Art. 5).',
            ('Articles 2 and 3 apply, and "the Power" means the captor',),
        ),
        (
            'GC III, Art. 5 says "one two three four five" and "six seven eight nine ten".',
            ("one two three four five", "six seven eight nine ten"),
        ),
    ],
)
def test_a_quotation_may_hold_another(text, quotations):
    assert [each.quotations for each in read_claims(text, NAMES) if not each.is_reference] == [
        quotations
    ]


def test_guesses_and_reasoning_are_told_apart():
    text = "<think>Art. 1 of AP I fits.</think>I think Art. 2 of AP I fits. Art. 3 of AP I fits."
    assert [claim.voice for claim in read_claims(text, NAMES)] == ["reasoning", "hedged", "told"]


def test_each_citation_gets_its_own_part_of_a_sentence():
    text = "Art. 13 of GC III demands humane treatment, and Art. 26 of GC III demands daily food."
    statements = [claim.statement.text for claim in read_claims(text, NAMES)]
    assert statements == ["The law demands humane treatment", "Demands daily food."]


@pytest.mark.parametrize(
    "text",
    [
        "**Rule:** Captives must be fed daily.\n**Citation:** GC III, Art. 26\nAnswer: [[A]]",
        "Captives must be fed daily. (GC III, Art. 26)",
        "Article 26 of GC III provides:\n- Captives must be fed daily.",
    ],
)
def test_a_citation_that_stands_alone_belongs_to_the_statement_beside_it(text):
    claim = next(read_claims(text, NAMES))
    assert claim.citation.numbers == (("26",),)
    assert "Captives must be fed daily" in claim.statement.text


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        (
            "Under Art. 26 of GC III, captives eat daily.",
            ("Captives eat daily.", "authority", True),
        ),
        ("Captives eat daily (GC III, Art. 26).", ("Captives eat daily.", "authority", True)),
        ("Yes, under Art. 26 of GC III, all eat daily.", ("All eat daily.", "authority", False)),
        ("Art. 5 of GC III states captives eat daily.", ("Captives eat daily.", "reported", True)),
        (
            "Art. 5 of GC III says that captives eat daily, so feed him.",
            ("Captives eat daily.", "reported", False),
        ),
        (
            "Art. 26 of GC III governs meals. It says that captives eat daily.",
            ("Captives eat daily.", "reported", True),
        ),
        (
            "Art. 5 of GC III allows states to hold hearings.",
            ("The law allows states to hold hearings.", "subject", False),
        ),
        (
            "That raid breaks Art. 37 of AP I in two ways.",
            ("That raid breaks in two ways.", "mentioned", True),
        ),
    ],
)
def test_what_is_weighed_is_the_rule_without_its_introduction(text, statement):
    assert [*read_claims(text, NAMES)][-1].statement == statement


@pytest.mark.parametrize(
    ("text", "is_denied"),
    [
        ("Article 4 of GC III does not mention spies.", True),
        ("Under Article 4 of GC III, a badge is not relevant to rank.", False),
    ],
)
def test_only_a_denial_of_the_citation_spares_it(text, is_denied):
    assert [bool(claim.doubt) for claim in read_claims(text, NAMES)] == [is_denied]


PIECES = ["Article ", "Arts. ", "§", "4", "(A)", "-", ".", " of ", "GC III", "AP I", '"', "“", "¤"]
PIECES += [" and ", ", ", "\n", "<think>", " says that ", "5 CFR ", "(", ")", "Annex I, ", "٣", "²"]
PIECES += [", but ", " must:", "\n- ", " etc. ", "the Hague Convention"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_can_be_read_and_one_with_words_has_a_claim(text):
    claims = [*read_claims(text, NAMES)]
    assert claims or "<think>" in text or not any(map(str.isalpha, text))
    for claim in claims:
        assert claim.sentence
        assert claim.citation is None or all(claim.citation.numbers)
