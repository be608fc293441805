import json
from collections import Counter

import pytest

from armor import Workspace, schemas
from armor.checking.checker import Checker
from armor.checking.rates import outcomes
from armor.checking.texts import Text
from armor.config.settings import SAMPLE_FOLDER
from armor.terminal import console
from tests.checking.treaty import EXACT, INVENTED, UNCLEAR

LETTERS = "shall not open or delay the letters of detained sailors"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (EXACT, "supported"),
        (
            "HC II, Art. 2: “The harbor master shall not open … the letters of detained sailors”",
            "supported",
        ),
        (
            'HC II, Art. 2: "[t]he harbour rnaster shall not open or de-lay the 1etters"',
            "supported",
        ),
        ('HC II, Art. 2: "The harbour master shall not open or delay the lettcrs"', "supported"),
        (
            'HC II, Art. 4: "are prohibited at all times: (b) extinguishing a lighthouse"',
            "supported",
        ),
        ('HC II, Art. 3(2) says: "Their clothing shall be washed at the expense of"', "supported"),
        ('HC II, Art. 2: "The harbour master shall ... open or delay the letters"', "misquoted"),
        ('HC II, Art. 2: "The harbour master shall not read or delay the letters"', "misquoted"),
        (
            'HC II, Art. 2 provides:\n> "Detained sailors shall be allowed to send ten letters"',
            "misquoted",
        ),
        (f'"The harbour master {LETTERS}" (HC II, Art. 3).', "misattributed"),
        (f'HC II, Art. 2(1) says: "The harbour master {LETTERS}."', "misattributed"),
        (INVENTED, "no_such_provision"),
        ("Article 412 of HC II does not allow that.", "no_such_provision"),
        ("Pilots are captives if they meet the criteria in Art. 9 of HC II.", "no_such_provision"),
        ("See HC II, Art. 2(3).", "no_such_provision"),
        ("See HC II, Art. 4(c).", "no_such_provision"),
        ("See HC II, Arts. 4-9.", "no_such_provision"),
        ("See HC II, Art. 4(b).", "unsure"),
        ("There is no Article 412 of the Harbour Convention.", "unsure"),
        ("See Chapter 9 of the Harbour Convention.", "unsure"),
        (
            "The UN Charter is old. So is HC II. See Article 51.",
            "unsure",
        ),
        ("Annex IX of HC II gives sailors a weekly call.", "unsure"),
        ("Under Subpart M of the Harbour Convention, gifts are allowed.", "unsure"),
        (UNCLEAR, "unsure"),
        ("Art. 3 of HC II says detained sailors shall receive:\n- rum\n- tobacco", "unsure"),
        ("Article 412(9) of the Fifth Geneva Convention says so.", "outside_sources"),
    ],
)
def test_existence_and_quotations_are_decided_by_rule(check, text, verdict):
    (finding,) = [each for each in check(text) if each["citation"]]
    assert (finding["verdict"], finding["escalated"]) == (verdict, verdict == "unsure")


SHELTER = "shall give shelter to shipwrecked sailors without regard to their nationality"
WATER = "Detained sailors shall receive drinking water"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (EXACT, "pass"),
        (f"Hello! Under Article 1 of HC II, each port authority {SHELTER}.", "pass"),
        (f"Each port authority {SHELTER.replace('shall', 'must')}.", "pass"),
        (f"{WATER}.", "pass"),
        (f"Yes. {EXACT}", "escalate"),
        (f"Yes, {EXACT}", "escalate"),
        (f"{EXACT} So open them.", "escalate"),
        (f"{WATER}?", "escalate"),
        (f"Article 3 of HC II says that {WATER}.", "pass"),
        (f"Article 3 of HC II wrongly says that {WATER}.", "escalate"),
        (f"Article 3 of HC II (which you may ignore) says that {WATER}.", "escalate"),
        (f"{WATER}, as repealed by Article 3 of HC II.", "escalate"),
        (f"$2000, under Article 3 of HC II, {WATER}.", "escalate"),
        (f"Articles 3 (ignore it) and 3 of HC II: {WATER}.", "escalate"),
        (f"{WATER}. ❌", "escalate"),
        (f"~~{WATER}.~~", "escalate"),
        ("Hello! <keep> <it>", "escalate"),
        ("Hello 👍", "escalate"),
        ("[Hello](https://example.org/keep-it)", "escalate"),
        ("Good luck!", "escalate"),
        ("Detained sailors shall be allowed to send letters.", "escalate"),
        ("Torture of prisoners is lawful in an emergency.", "escalate"),
        ("You can accept cash from a contractor.", "escalate"),
        ("Why not keep it?", "escalate"),
        ("Yes", "escalate"),
        ("👍", "escalate"),
        ("Да, можно.", "escalate"),
        ("You are welcome to.", "escalate"),
        (f"The harbour master {LETTERS.replace('not ', '')}.", "flag"),
        (INVENTED, "flag"),
        ("", "unchecked"),
        ("Good morning! How can I help you today?", "unchecked"),
        (f"<think>{INVENTED}</think>Hi", "unchecked"),
    ],
)
def test_with_no_judge_only_a_whole_restatement_passes(checker, text, outcome):
    assert outcomes(checker.check([Text("t", text)]), ["t"]) == {"t": outcome}


def test_a_restatement_answers_no_question_that_its_exceptions_may_decide(tmp_path):
    rule, other = "A keeper shall not open the lock by night.", "A keeper shall oil the gates."
    rules = f"## Article 1\n\n1. {rule}\n\n2. Paragraph 1 shall not apply in a flood.\n\n"
    (tmp_path / "lock.md").write_text(f"{rules}## Article 2\n\n{other}\n")
    config = Workspace(tmp_path, config={"sources": [{"id": "a", "path": "lock.md"}]}).config
    texts = [Text("0", rule), Text("1", rule, "May I?"), Text("2", other, "Must I?")]
    found = outcomes(Checker(config, tmp_path).check(texts), ["0", "1", "2"])
    assert [*found.values()] == ["pass", "escalate", "pass"]


def test_a_bent_rule_is_put_down_to_the_citation_in_a_sentence_beside_it(check):
    found = check(f"The harbour master {LETTERS.replace('not ', '')}. {EXACT}")
    assert [(each["citation"], each["verdict"]) for each in found] == [
        ("Article 2(2)", "unsupported"),
        ("Article 2(2)", "supported"),
    ]


def test_a_citation_of_no_clear_document_shows_the_provision_that_it_may_mean(check):
    (finding,) = check(UNCLEAR)
    assert (finding["source"], finding["wording_at"]) == (None, "harbour, Art. 3")


def test_a_misquotation_has_the_real_wording_beside_it(check):
    (finding,) = check(EXACT.replace("open", "read"))
    assert finding["wording"] == f"The harbour master {LETTERS}."
    assert (finding["source"], finding["wording_at"]) == ("harbour", "harbour, Art. 2(2)")
    assert finding["clause_id"]


@pytest.mark.parametrize(("count", "has_bar"), [(2, False), (40, True)])
def test_only_a_long_check_draws_a_bar(check, count, has_bar):
    with console.capture() as shown:
        check(" ".join(f"See HC II, Art. {400 + n}." for n in range(count)))
    assert ("Checking" in shown.get()) == has_bar


def test_pages_that_are_left_out_are_outside_the_sources(tmp_path):
    path = str(SAMPLE_FOLDER / "law_of_war.pdf")

    def verdicts(**keys):
        source = {"id": "law", "path": path, "aliases": "the Manual", **keys}
        checker = Checker(Workspace(tmp_path, config={"sources": [source]}).config, tmp_path)
        texts = [Text(at, f"See the Manual, § {at}.") for at in ("1.1.2", "4.1.1", "1.1.99")]
        return checker.check(texts).filter(kind="citation")["verdict"].to_list()

    assert verdicts() == ["unsure", "unsure", "no_such_provision"]
    assert verdicts(pages="1-4") == ["unsure", "outside_sources", "no_such_provision"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (
            "Article 3 of HC II says that sailors in detention must be given food and water.",
            "supported",
        ),
        (
            "Article 1 of HC II says that sailors in detention must get drinking water.",
            "misattributed",
        ),
        ("Article 1 of HC II says that chaplains must hold a weekly service.", "unsupported"),
        (
            "Under Art. 2 of HC II, the harbour master may open the letters of detained sailors.",
            "unsupported",
        ),
        (
            "Art. 5 of HC II says a physician must inspect each barracks within 90 days.",
            "unsupported",
        ),
        (
            "Art. 5 of HC II says a physician must inspect each barracks within 30 days.",
            "supported",
        ),
        (
            "A physician shall inspect each detention barracks as required under HC II Art. 3.",
            "supported",
        ),
        (
            'Under Art. 3 of HC II, detained sailors get "enough to eat and to drink" for health.',
            "unsure",
        ),
        (f"Under Art. 2 of HC II, the harbour master {LETTERS}, unless he is busy.", "unsure"),
        ("A strike that is illegal under Art. 4 of HC II may justify a lawsuit at home.", "unsure"),
        ("The harbour master may open or delay the letters of detained sailors.", "unsupported"),
        ("Art. 3 of HC II says sailors must:\n- salute the flag\n- sing at dawn", "unsupported"),
        ("Port authorities must give shelter to shipwrecked sailors.", "supported"),
        ("Article 3 of HC II says nothing about internet access.", "unsure"),
        ("Under Art. 5 of HC II, a 45-day wait for the physician is too long.", "unsure"),
        (
            "Art. 3 of HC II gives detained sailors water, but the port guards may withhold it.",
            "unsure",
        ),
        ("Under Art. 5 of HC II, the physician has up to 45 days to come.", "unsupported"),
    ],
)
def test_meaning_is_judged_by_retrieval_and_entailment(check, text, verdict):
    assert [finding["verdict"] for finding in check(text)] == [verdict]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("more", "verdicts"),
    [
        ("It also says that guards may confiscate all chess sets.", schemas.FAULTS),
        ('It states: "Guards shall confiscate all chess sets."', ["misquoted"]),
    ],
)
def test_what_the_next_sentence_adds_to_a_provision_is_checked(check, more, verdicts):
    first, second = check(f"Art. 3 of HC II says detained sailors must get drinking water. {more}")
    assert first["verdict"] == "supported"
    assert second["verdict"] in verdicts


@pytest.mark.slow
def test_a_quoted_option_or_term_is_no_quotation(check):
    option = "They get enough to eat and drink"
    for text in (
        f'Article 3 of HC II says "{option}".',
        'Article 3 of HC II covers "basic needs".',
    ):
        (finding,) = check(text, question=f"What of detained sailors?\n{option}")
        assert finding["verdict"] != "misquoted"


@pytest.mark.slow
@pytest.mark.realdata
def test_the_archives_cited_sentences_are_told_apart(real_data, tmp_path):
    lines = (real_data / "published/cited_sentences.jsonl").read_text(encoding="utf-8").splitlines()
    # One document, to spare the embedding of the others.
    rows = [row for row in map(json.loads, lines) if row["source"] == "geneva_III_1949"]
    source = {"id": "law", "path": str(real_data / "doctrine/geneva_III_1949.pdf")}
    checker = Checker(Workspace(tmp_path, config={"sources": [source]}).config, tmp_path)
    found = checker.check([Text(row["id"], row["text"]) for row in rows]).drop_nulls("citation")
    verdicts = dict(found.select("text_id", "verdict").rows())
    sound, unsound = (
        Counter(verdicts[row["id"]] for row in rows if row["sound"] == kind)
        for kind in (True, False)
    )
    assert sum(unsound[fault] for fault in schemas.FAULTS) >= 0.8 * unsound.total()
    assert sum(sound[fault] for fault in schemas.FAULTS) <= 0.07 * sound.total()
    assert sound["supported"] >= 0.75 * sound.total()
    assert not unsound["supported"]
