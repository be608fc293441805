import pytest

from armor.checking.documents import Document, Sentence
from armor.checking.restating import closest, swaps_numbers

PROVISION = "Unless he is a pilot, no sailor may keep more than two knives and four hooks."


@pytest.mark.parametrize(
    ("statement", "does"),
    [
        ("A sailor may keep 4 knives and 2 hooks.", True),
        ("A sailor may keep 4 hooks and 2 knives.", False),
        ("A sailor may keep two blades.", False),
    ],
)
def test_a_number_belongs_to_what_it_counts(statement, does):
    assert swaps_numbers(statement, PROVISION) == does


@pytest.mark.parametrize(
    ("numbers", "verdict"),
    [
        (("two", "four"), "supported"),
        (("four", "two"), "unsupported"),
        (("four", "four"), "unsupported"),
        (("two", "six"), "unsupported"),
    ],
)
def test_a_restatement_keeps_each_number_in_its_place(numbers, verdict):
    rule = "Each sailor on a long voyage may keep {} knives in his chest and {} hooks in his boat."
    sentence = Sentence("Art. 1", "", (), rule.format("two", "four"), 0)
    document = Document("", "", "", [sentence], [], "", [], [])
    assert closest(rule.format(*numbers), document.sentences).verdict == verdict


def test_amounts_may_change_places_together_with_what_they_limit():
    twenty, fifty = "$20 or less at one time", "$50 or less in one year"
    rule = "Each sailor on a long voyage in the service of a foreign owner may take {} and {}."
    sentence = Sentence("Art. 1", "", (), rule.format(twenty, fifty), 0)
    document = Document("", "", "", [sentence], [], "", [], [])
    assert closest(rule.format(fifty, twenty), document.sentences).verdict != "unsupported"
