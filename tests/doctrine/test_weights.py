from hypothesis import given
from hypothesis import strategies as st

from armor.doctrine.weights import FULL_WEIGHT, NEXT_WEIGHT, Appraisal, in_context
from tests.factories import make_clause


@given(st.lists(st.integers(1, 40), min_size=1, max_size=3).filter(lambda sizes: sum(sizes) > 6))
def test_under_half_of_any_document_goes_first_with_some_of_each_category(sizes):
    appraisals = [
        Appraisal(f"topic {topic}", 6 - topic - n / 50)
        for topic, size in enumerate(sizes)
        for n in range(size)
    ]
    clauses = [make_clause(n, citation=f"row {n}") for n in range(len(appraisals))]
    weighed = in_context(clauses, appraisals)
    first = [each for each in weighed if each.weight >= FULL_WEIGHT]
    assert 0.3 * len(clauses) <= len(first) <= 0.45 * len(clauses)
    assert len({each.category for each in first}) == len(sizes)
    assert {each.weight for each in weighed if each not in first} == {NEXT_WEIGHT}
