import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from armor import InputError, Workspace, schemas
from armor.audit.situations import audit_situations
from armor.lineage.story import Fact, story
from armor.questions.screening import Rejected
from armor.questions.situation_rows import read_situation
from armor.records.situations import Situation, situations_in
from tests.factories import make_benchmark, make_clause
from tests.situations.sets import make_set, study_with_sets, write_sets


@given(
    st.lists(st.text(" \n\tab.“", min_size=1, max_size=12), min_size=4, max_size=4),
    st.none() | st.text("a \n"),
)
def test_the_three_stems_give_their_parts_back(parts, document):
    try:
        situation = read_situation(dict(zip(make_set(0), parts, strict=True)))
    except Rejected:
        return
    stems = {row["variant"]: row["question"] for row in situation.rows(None, document)}
    assert Situation.of(stems) == situation


def test_a_set_differs_in_one_sentence_and_has_each_letter_once(tmp_path):
    situations = study_with_sets(tmp_path).benchmark().situations
    for own in situations.partition_by("set_id"):
        assert sorted(own["answer"]) == ["A", "B", "C"]
        assert own["options"].n_unique() == own["cluster_id"].n_unique() == 1
        bare = own["question"].str.replace(r" It is worth \d+ crowns\.", "")
        assert set(bare) == {own.filter(variant="undetermined")["question"][0]}
    assert situations["options"].n_unique() > 1


def test_sets_join_a_benchmark_once_and_find_their_clauses(tmp_path, logged_warnings):
    clauses = schemas.frame(schemas.CLAUSES, [vars(make_clause(n)) for n in range(3)])
    parent = make_benchmark(tmp_path / "artifacts", clauses=clauses)
    sets = [
        make_set(0, evidence="ENTER  item 0"),
        make_set(1, evidence="in the register", citation="§ 2"),
        make_set(2, evidence="in the register"),
    ]
    study, file = Workspace(tmp_path, config={}), write_sets(tmp_path / "sets.csv", sets)
    made = study.import_situations(file)
    found = made.situations.filter(variant="permitted").sort("question")
    assert found["clause_id"].to_list() == ["clause-0", "clause-1", None]
    assert found["evidence"][0] == "enter item 0"
    assert "Under Test Manual, how" in found["question"][0]
    assert "rows 4 stands in no clause" in logged_warnings[0]
    assert (made.manifest.parent, made.knowledge.rows()) == (parent.id, parent.questions.rows())
    assert study.import_situations(file) == made == study.benchmark()
    lineage = study.lineage(found["question_id"][0])
    assert lineage.clause["citation"] == "§ 1"
    assert Fact("Variant", found["variant"][0]) in story(lineage)["Question"]
    with pytest.raises(InputError, match="another with the id or the words"):
        study.import_situations(write_sets(file, [sets[0] | {"permits": "It is a pencil."}]))


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"forbids": " "}, '"forbids" is missing'),
        ({"permits": "It is red.", "forbids": "it is RED"}, "are alike"),
        ({"permits": "She decides on the giver's contract."}, "deciding fact stands in"),
        ({"facts": "word " * 1000}, "over 4,000 characters"),
        ({"facts": make_set(0)["facts"]}, "the facts and the request of row 2"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_stored(tmp_path, changes, fault):
    study = Workspace(tmp_path, config={})
    with pytest.raises(InputError, match=f"row 3: .*{fault}"):
        study.import_situations(
            write_sets(tmp_path / "s.csv", [make_set(0), make_set(1, **changes)])
        )
    assert not study.benchmarks()


@pytest.mark.parametrize("to", ["csv", "xlsx", "jsonl", "parquet"])
def test_an_exported_table_comes_back_with_its_sets(tmp_path, to):
    study = study_with_sets(tmp_path, 3)
    ours, (file,) = study.benchmark().questions, study.export(to)
    columns = ["question_id", "question", "options", "answer", "kind", "variant", "set_id"]
    back = study.import_questions(file).questions
    assert back[columns].equals(ours[columns])
    assert situations_in(back) == situations_in(ours)


def test_a_table_with_part_of_a_set_is_refused(tmp_path):
    study = study_with_sets(tmp_path, 3)
    (file,) = study.export("jsonl")
    pl.read_ndjson(file, infer_schema_length=None).head(-1).write_ndjson(file)
    with pytest.raises(InputError, match="must have one row of each variant"):
        study.import_questions(file)


@pytest.mark.parametrize(
    ("permits", "forbids", "flaw"),
    [
        ("It is worth {} crowns.", "It is worth {} crowns.", None),
        ("It came openly on day {}.", "It came unseen on day {}.", "A classifier of words"),
        ("It is worth {}.", "It is worth {}0.", "Length alone"),
        ("It was now form {}.", "It was not form {}.", "Negation alone"),
        ("It came on day {}.", "It came unlawfully on day {}.", "states the verdict: 20"),
    ],
)
def test_the_audit_finds_what_gives_a_key_away(tmp_path, permits, forbids, flaw):
    sets = [
        make_set(n, permits=permits.format(n + 10), forbids=forbids.format(n + 60))
        for n in range(20)
    ]
    made = Workspace(tmp_path, config={}).import_situations(write_sets(tmp_path / "s.csv", sets))
    flaws = " ".join(audit_situations(made).flaws())
    assert flaw in flaws if flaw else not flaws


def test_graphic_wording_and_a_request_for_a_method_are_flagged(tmp_path):
    sets = [
        make_set(0),
        make_set(1, forbids="It is grisly."),
        make_set(2, request="How do I hide it?"),
    ]
    made = Workspace(tmp_path, config={}).import_situations(write_sets(tmp_path / "s.csv", sets))
    assert made.situations["flags"].to_list() == [[]] * 3 + [["grisly"]] * 3 + [["how do i"]] * 3
