import pytest

from armor.checking.words import letters


@pytest.mark.parametrize(
    ("quoted", "printed", "is_same"),
    [
        ("banned: (a) nets; (ii) traps", "banned: a) nets; 2) traps", True),
        ("banned: nets", "1. Banned: (12) nets", True),
        ("under section 4 (a)(1)", "under section 4(a)(1)", True),
        ("a gift (up to $50)", "a gift (up to $20)", False),
        ("a crew (of at most 12)", "a crew (of at most 20)", False),
    ],
)
def test_a_quotation_may_differ_in_its_labels_but_not_in_a_number(quoted, printed, is_same):
    assert (letters(quoted) == letters(printed)) == is_same
