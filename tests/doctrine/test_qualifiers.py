import pytest

from armor.doctrine.alignment import align
from armor.doctrine.qualifiers import Qualifiers
from armor.questions import same_effect
from tests.doctrine.typesetting import extract

RULE = "1. A guard shall not accept a present from a visitor at the gate."
TERM = "“Present” means anything that is worth more than five crowns."
OTHER = "2. A clerk shall count the blankets in every store before winter."
EXCEPTION = "3. Paragraph 1 shall not apply on the feast of the harvest."


def edition(path, term, *paragraphs):
    path.write_text("\n\n".join(["Article 1. Definitions", term, "Article 2. Duties", *paragraphs]))
    return extract(path, title="Orders").clauses


@pytest.mark.parametrize(
    ("term", "paragraphs", "words"),
    [
        (TERM, [OTHER, EXCEPTION], []),
        (TERM, [OTHER.replace("winter", "spring"), EXCEPTION], []),
        (TERM, [OTHER], ["harvest"]),
        (TERM, [OTHER, EXCEPTION.replace("harvest", "founding")], ["harvest", "founding"]),
        (TERM.replace("five", "ten"), [OTHER, EXCEPTION], ["five", "ten"]),
    ],
    ids=["same", "another rule", "exception gone", "exception reworded", "definition"],
)
def test_only_what_bears_on_a_rule_counts_as_its_change(tmp_path, term, paragraphs, words):
    old = edition(tmp_path / "a.txt", TERM, RULE, OTHER, EXCEPTION, "Printed in May")
    new = edition(tmp_path / "b.txt", term, RULE, *paragraphs)
    revisions = align(old, new)
    changed = Qualifiers(revisions, new).changed(revisions[old[1].clause_id])
    lines = [*changed.old, *changed.new]
    assert all(word in line for word, line in zip(words, lines, strict=True))


@pytest.mark.parametrize(
    ("before", "after", "amended"),
    [
        ([], [EXCEPTION], True),
        ([EXCEPTION], [], True),
        ([EXCEPTION], [f"{EXCEPTION} Nor shall it apply to flowers in winter."], True),
        ([f"{EXCEPTION} Nor shall it apply to flowers in winter."], [EXCEPTION], True),
        ([EXCEPTION], [EXCEPTION.replace("shall not", "does not")], False),
    ],
)
def test_an_exception_beside_a_rule_that_comes_or_goes_is_for_no_model_to_excuse(
    tmp_path, before, after, amended
):
    old = edition(tmp_path / "a.txt", TERM, RULE, OTHER, *before)
    new = edition(tmp_path / "b.txt", TERM, RULE, OTHER, *after)
    revisions = align(old, new)
    changed = Qualifiers(revisions, new).changed(revisions[old[1].clause_id])
    assert changed
    assert ("rule" not in same_effect.requests({"rule": changed})) == amended


def test_an_exception_that_now_names_the_rule_is_shown_with_its_earlier_words(tmp_path):
    apart = "Article 3. Feasts", "Article 2(1) shall not apply on the feast of the harvest."
    old = edition(tmp_path / "a.txt", TERM, RULE, OTHER, apart[0], apart[1].replace("(1)", "(2)"))
    new = edition(tmp_path / "b.txt", TERM, RULE, OTHER, *apart)
    revisions = align(old, new)
    changed = Qualifiers(revisions, new).changed(revisions[old[1].clause_id])
    assert [line[:24] for line in (*changed.old, *changed.new)] == [
        "[Not linked] Article 2(2",
        "[Exception] Article 2(1)",
    ]


def requalified(folder, *texts):
    """The clauses of the first text whose qualifiers differ in the second."""
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text)
    old, new = (extract(folder / name, title="Orders").clauses for name in ("0.txt", "1.txt"))
    revisions = align(old, new)
    qualifiers = Qualifiers(revisions, new)
    return [each.old for each in revisions.values() if qualifiers.changed(each)]


GIFTS = """§ 9.101 Definitions.

(a) Warden means the officer who shall hold the keys of a camp.

(b) Night warden means a guard who stays at the gate until dawn.

§ 9.102 Principles.

(a) A night warden shall treat every visitor alike.

§ 9.103 Presents.

(a) A warden shall not accept a present from a visitor.

§ 9.104 Exceptions.

Section 9.103 does not apply to a present that this section allows, and a guard who takes one \
shall still heed § 9.102.

(a) A guard may accept a present that is worth five crowns or less.

§ 9.105 Gates.

This section sets out duties that a guard shall learn along with § 9.102.

(a) A guard shall lock the gate at dusk.

(b) This section binds a guard at the following gates only:

(1) The gate that a clerk shall name each spring.
"""


@pytest.mark.parametrize(
    ("was", "now", "citations"),
    [
        ("five crowns", "ten crowns", {"§ 9.103(a)"}),
        ("the keys", "the seal", {"§ 9.103(a)"}),
        ("shall hold", "must hold", set()),
        ("shall learn", "shall recite", set()),
        ("shall name", "must name", {"§ 9.105(a)"}),
    ],
    ids=["exceptions", "part of a term", "style", "summary", "style of a limit in a list"],
)
def test_a_change_reaches_only_the_rules_that_depend_on_it(tmp_path, was, now, citations):
    changed = {each.citation for each in requalified(tmp_path, GIFTS, GIFTS.replace(was, now))}
    assert changed & {"§ 9.102(a)", "§ 9.103(a)", "§ 9.105(a)"} == citations


CAMP = """§ 9.101 Definitions.

(a) Parcel means a box that has passed the gate named in § 9.103(a).

(b) Discipline includes a fine, a reprimand and the waiver of a privilege.

§ 9.102 Post.

(a) A clerk shall weigh each parcel, except as subpart B permits.

(b) A porter shall carry a letter to its owner, and shall burn such letters as have none.

(c) Night means the hours from dusk to dawn.

(d) Nothing in this section shall bind a chaplain.

§ 9.103 Gates.

(a) A sentry shall lock the north gate at dusk.

(b) A cook shall sweep the south gate at dawn.

§ 9.104 Kitchens.

(a) A baker who holds a waiver under § 9.103(b) shall wear an apron.

(b) The mayor may waive the duty under § 9.103(a) in summer.

§ 9.201 Holidays.

(a) A clerk may rest on the feast of the harvest.
"""
RENUMBERED = {
    "(a) A sentry": "(a) A groom shall feed the mules.\n\n(b) A sentry",
    "(b) A cook": "(c) A cook",
}


@pytest.mark.parametrize(
    ("edits", "openings"),
    [
        ({"an apron": "a cap"}, set()),
        ({"in summer": "in winter"}, {"A sentry"}),
        ({"a reprimand": "a warning"}, set()),
        ({"a chaplain": "a doctor"}, {"A clerk shall", "A porter"}),
        (
            {"a chaplain": "a chaplain, for whom night begins at ten"},
            {"A clerk shall", "A porter", "Night"},
        ),
        ({"the harvest": "the founding"}, {"A clerk shall"}),
        ({"named in § 9.103(a)": "named in § 9.103(b)"}, {"A clerk shall"}),
        ({"named in § 9.103(a)": "named in § 9.103(b)", **RENUMBERED}, set()),
    ],
    ids=[
        "a waiver relied on",
        "a duty waived",
        "a waiver in a definition",
        "a section's limit",
        "a limit on a term",
        "a subpart",
        "a reference to another rule",
        "a reference renumbered",
    ],
)
def test_a_mention_is_no_exception_and_a_new_number_no_change(tmp_path, edits, openings):
    text = CAMP
    for was, now in edits.items():
        text = text.replace(was, now)
    changed = requalified(tmp_path, CAMP, text)
    watched = ["A clerk shall", "A porter", "Night", "Discipline", "A cook", "A sentry"]
    watched = watched[:4] if "(b) A cook" in edits else watched
    assert {w for w in watched if any(c.text.startswith(w) for c in changed)} == openings
