"""From one edition of a manual to the next, with writers and verifiers over HTTP."""

import csv
import json
import re
from contextlib import closing

import polars as pl
import pytest
from typer.testing import CliRunner

from armor import InputError, WorkRemains, Workspace
from armor.cli import app
from armor.config import load_taxonomy
from armor.lineage.story import story
from armor.questions import dedup
from armor.records.questions import Written
from armor.review.casebook import open_casebook
from armor.review.reviewing import Reviewing
from armor.review.roster import Roster
from tests.factories import meaningless_vectors, write_config
from tests.web.visiting import visitor_to

FIRST = {
    "1": "The quartermaster shall count the blankets in every store before each winter.",
    "2": "A sentry shall not leave the gate until a relief has signed the watch book.",
    "3": "The paymaster shall publish the scale of wages on the notice board of the camp.",
    "4": "A chaplain may accept a gift worth 350 crowns or less from a visiting delegation.",
    "5": "Pigeons shall be fed twice daily with barley by the signals platoon.",
    "6": "The surgeon shall inspect the kitchens weekly and report his findings to the commandant.",
}
SECOND = {
    "1": FIRST["1"],
    "3": FIRST["3"].replace("shall", "must"),
    "4": FIRST["4"].replace("350", "480"),
    "5": "Electronic messages must be encrypted whenever they name any detainee.",
    "6": FIRST["6"].replace("shall", "must").replace("his", "their"),
    "7": FIRST["2"],
}
EXCEPTED = FIRST | {"8": "Section 2 shall not apply during a fire."}
RECAST = FIRST | {"8": "Section 2 does not apply while there is a fire."}
pytestmark = pytest.mark.slow
KINDS = ["unchanged", "moved", "reworded", "reworded", "removed", "reworded"]


def respond(model, prompt):
    """The key quotes its clause's figures, and a verifier holds it to them."""
    found = re.search(r"<clause>\n(.*?)\n</clause>", prompt, re.DOTALL)
    if not found:
        return "Answer: [[B]]"
    figures = "".join(re.findall(r"\d+", found[1])).rjust(3, "0")
    if '"unambiguous"' in prompt:
        key = re.search(rf"^([ABC])\. right {figures}", prompt, re.MULTILINE)
        return json.dumps({"answer": key and key[1], "unambiguous": bool(key)})
    stem = f"What holds for {' '.join(found[1].split()[:2])} ({figures})?"
    options = ["wrong 111", f"right {figures}", "wrong 222"]
    return json.dumps({"question": stem, "options": options, "answer": "B", "evidence": found[1]})


class Study:
    def __init__(self, folder, provider):
        self.folder, self.provider = folder, provider
        self.keys = {
            "sources": [{"id": "manual", "path": "manual.csv"}],
            "writers": [provider.entry("writer", transport="direct")],
            "verifiers": [provider.entry("verifier", transport="direct")],
            "models": [provider.entry("model", transport="direct")],
            "questions": 6,
            "questions_per_clause": 1,
        }

    def publish(self, clauses, title="Camp Manual", name="manual.csv"):
        category = load_taxonomy()[0].name
        rows = [[title, f"§ {number}", category, text] for number, text in clauses.items()]
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["document", "citation", "category", "text"], *rows])

    def open(self, **keys):
        self.keys |= keys
        return Workspace(write_config(self.folder, **self.keys))

    def first(self, **keys):
        """Also notes the questions' ids, by the number of their clause."""
        self.publish(FIRST)
        built = self.open(**keys).build()
        cited = built.questions.join(built.clauses, on="clause_id")
        self.ids = {int(c[2:]): i for c, i in cited.select("citation", "question_id").iter_rows()}
        return built

    def second(self, clauses=SECOND, earlier="latest", **keys):
        self.publish(clauses, **keys)
        return self.open().build(earlier=earlier)

    def decide(self, decision, *numbers):
        sheet = self.folder / "review.csv"
        rows = "".join(f"{self.ids[n]},{decision},Read with care\n" for n in numbers)
        sheet.write_text("question_id,decision,note\n" + rows)
        self.open().import_review(sheet, reviewer="One")

    def asked(self, benchmark):
        """Of the first edition's questions."""
        return {n for n, i in self.ids.items() if i in benchmark.questions["question_id"]}

    def calls(self, model):
        return [call.prompt for call in self.provider.calls if call.model == model]

    def outcomes(self):
        with open_casebook(self.open().config) as book:
            by_id = {case.question.question_id: case.outcome for case in book}
        return {n: by_id[i] for n, i in self.ids.items() if i in by_id}


@pytest.fixture
def study(tmp_path, provider, monkeypatch):
    monkeypatch.setattr(dedup, "embed", meaningless_vectors)
    provider.respond = respond
    return Study(tmp_path, provider)


def test_each_question_stays_waits_or_goes_as_its_clause_has_changed(study):
    first = study.first()
    study.provider.calls.clear()
    second = study.second()
    changes = {row["question_id"]: row for row in second.changes.to_dicts()}
    assert [changes[study.ids[n]]["change"] for n in range(1, 7)] == KINDS
    assert [n for n in range(1, 7) if changes[study.ids[n]]["style"]] == [3, 6]
    assert changes[study.ids[2]]["new_citation"] == "§ 7"
    assert "worth [-350-] {+480+} crowns" in changes[study.ids[4]]["difference"]

    assert study.asked(second) == {1, 2}
    assert (
        second.questions.join(first.questions, on=first.questions.columns, nulls_equal=True).height
        == 2
    )
    assert second.questions.join(second.verdicts, on="candidate_id").height == 4
    assert "right 480" in second.questions["options"].explode()
    verified = [prompt for prompt in study.calls("verifier") if "unambiguous" in prompt]
    assert (len(study.calls("writer")), len(verified)) == (2, 3 + 2)
    assert second.questions.join(second.verdicts, on="candidate_id")["guess_reply"].count() == 4
    assert study.open().benchmark() == second


def test_building_it_again_gives_the_same_at_no_call(study):
    first = study.first()
    second, calls = study.second(), len(study.provider.calls)
    assert (study.second(earlier=first), len(study.provider.calls)) == (second, calls)
    study.publish(FIRST)
    assert study.open().build() == first


def test_an_edition_can_be_topped_up_verified_and_carried_as_a_bundle(study):
    study.first()
    study.open(questions=5)
    second = study.second()
    assert "awaits review" in {row.state for row in study.open().listing().benchmarks}
    study.open().confirm_style("Two")
    study.open().apply_review()
    topped = study.open(questions=6).build(top_up=True)
    assert (topped.changes.equals(second.changes), topped.manifest.origin) == (True, "build")
    workspace, bundle = study.open(), study.folder / "run.zip"
    workspace.bundle(workspace.evaluate(), out=bundle)
    assert workspace.verify(bundle).problems == []


def test_a_dry_run_gives_the_changes_and_counts_their_calls(study):
    study.first()
    study.publish(SECOND)
    study.provider.calls.clear()
    found = study.open().preview(earlier="latest")
    assert sorted(found.changes["change"]) == sorted(KINDS)
    calls = {each.purpose: each.calls for each in found.estimates}
    assert calls == {"write": 1, "draft": 2, "verify": 4, "audit": 4}
    assert not study.provider.calls


@pytest.mark.parametrize("applied", [True, False])
def test_reviews_outlast_a_move_and_a_new_title_but_no_rewording(study, applied):
    study.first()
    study.decide("accept", 2, 3)
    study.decide("reject", 1)
    if applied:
        study.open().apply_review()
    study.second(title="Camp Manual, second edition")
    outcomes = study.outcomes()
    assert (outcomes[2], outcomes[3]) == ("accepted", "unreviewed")
    assert study.asked(study.open().apply_review()) == {2}


def test_confirming_style_gives_each_question_the_standing_that_it_had(study):
    study.first(verifiers=[])
    study.decide("accept", 3)
    study.second()
    assert [study.open().confirm_style("Two") for _ in range(2)] == [2, 0]
    outcomes = study.outcomes()
    assert [outcomes[n] for n in (3, 4, 6)] == ["accepted", "unreviewed", "unreviewed"]
    confirmed = study.open().apply_review()
    assert study.asked(confirmed) == {1, 2, 3, 6}
    assert confirmed.questions.filter(question_id=study.ids[3])["evidence"][0] == SECOND["3"]
    assert "People have reviewed 1 of" in study.open().evaluate().report.read_text()


def test_what_a_reviewer_rejected_is_not_confirmed_in_bulk(study):
    study.first()
    study.decide("reject", 3)
    study.second()
    assert study.open().confirm_style("Two") == 1
    assert study.asked(study.open().apply_review()) == {1, 2, 6}


def test_where_review_is_required_a_confirmation_is_no_first_review(study):
    study.first(review="required")
    study.decide("accept", 1, 3)
    study.open().apply_review()
    study.second()
    study.open().confirm_style("Two")
    assert study.asked(study.open().apply_review()) == {1, 3}
    study.decide("accept", 2, 6)
    assert study.asked(study.open().apply_review()) == {1, 2, 3, 6}


def test_a_question_still_waits_after_a_further_edition(study):
    study.first(verifiers=[])
    study.second()
    third = study.second(SECOND | {"8": "Lamps must be dimmed after the evening bell."})
    assert study.asked(third) == {1, 2}
    assert "[-350-] {+480+}" in third.changes.filter(question_id=study.ids[4])["difference"][0]


def test_an_edit_that_awaits_its_second_reader_goes_on_waiting(study):
    study.first()
    with open_casebook(study.open().config) as book:
        case = book.cases[study.ids[2]]
        reviewing, old = Reviewing(book, case, "One"), case.question
        reviewing.answer([old.answer], old.category)
        wording = Written(**old.wording.model_dump() | {"question": "When may a sentry leave?"})
        reviewing.edit(wording, old.category, "Clearer")
    study.open().apply_review()
    assert study.asked(study.second()) == {1}
    with open_casebook(study.open().config) as book:
        (edit,) = (case for case in book if case.editor == "One")
    assert (edit.fate.waits, edit.clause.citation) == (True, "§ 7")


@pytest.mark.parametrize("number", [2, 3], ids=["moved", "reworded"])
def test_after_an_edition_nobody_gets_their_own_edit_or_is_blind_to_a_known_key(study, number):
    study.first(verifiers=[], review_overlap={"share": 1})
    with open_casebook(study.open().config) as book:
        case = book.cases[study.ids[number]]
        editing, old = Reviewing(book, case, "One"), case.question
        editing.answer([old.answer], old.category)
        editing.edit(old.wording.model_copy(update={"question": "And now?"}), old.category, "")
        judging = Reviewing(book, case.edits[0], "Two")
        judging.answer([old.answer], old.category)
        judging.accept(old.category, "", True, True)
    study.open().apply_review()
    study.second()
    with open_casebook(study.open().config) as book:
        (edit,) = (case for case in book if case.question.question == "And now?")
        assert (edit.editor, edit in Roster(book).queue("One")) == ("One", False)
        assert (edit.key_shown_to("Two"), edit.key_shown_to("Three")) == (True, False)


@pytest.mark.parametrize("applied", [True, False])
def test_every_objection_and_category_outlasts_an_edition(study, applied):
    rules = {**FIRST, "7": "The cook shall boil all water.", "8": "A driver shall dim the lamps."}
    study.publish(rules)
    built = study.open(verifiers=[], questions=8).build()
    cited = built.questions.join(built.clauses, on="clause_id")
    study.ids = {int(c[2:]): i for c, i in cited.select("citation", "question_id").iter_rows()}
    other = load_taxonomy()[1].name
    with open_casebook(study.open().config) as book:
        for number in range(1, 9):
            case = book.cases[study.ids[number]]
            reviewing, old = Reviewing(book, case, "One"), case.question
            wrong = next(letter for letter in old.letters if letter != old.answer)
            reviewing.answer([wrong if number > 6 else old.answer], other)
            if number < 3:
                wording = old.wording.model_copy(update={"question": f"And now, {number}?"})
                reviewing.edit(wording, other, "Clearer")
            elif number < 5:
                reviewing.accept(other, "", True, True)
    study.decide("reject", 5, 6)
    if applied:
        study.open().apply_review()
    study.second(
        {
            n: text.replace("shall", "must").replace("350", "480") if int(n) % 2 == 0 else text
            for n, text in rules.items()
        }
    )
    with open_casebook(study.open().config) as book:
        edits = [case for case in book if case.parent]
        assert {(c.question.question, c.editor, c.fate.waits) for c in edits} == {
            (f"And now, {number}?", "One", True) for number in (1, 2)
        }
        assert all(case.question.evidence in case.clause.text for case in edits)
        ours = [case for case in book if case.question.question_id in (study.ids[3], study.ids[4])]
        assert [case.category for case in ours] == [other, other]
    outcomes = study.outcomes()
    assert [outcomes.get(n, "rejected") for n in range(1, 9)] == [
        *("edited", "edited", "accepted", "unreviewed"),
        *("rejected", "rejected", "disputed", "disputed"),
    ]
    assert study.asked(study.open().apply_review()) == {3}


def test_a_new_exception_makes_a_rule_with_the_same_words_wait(study):
    study.first(verifiers=[])
    study.decide("accept", 2, 3)
    for clauses in (EXCEPTED, EXCEPTED | {"9": "Lamps must be dimmed after the evening bell."}):
        edition = study.second(clauses)
        assert study.asked(edition) == {1, 3, 4, 5, 6}
        (change,) = edition.changes.filter(change="reworded").to_dicts()
        assert change["difference"].endswith(f"book. {{+[Exception] {EXCEPTED['8']}+}}")
    assert (study.outcomes()[2], study.outcomes()[3]) == ("unreviewed", "accepted")


def test_a_site_that_is_left_running_takes_no_decision_on_the_earlier_edition(study):
    study.first(verifiers=[])
    with open_casebook(study.open().config) as book:
        client = visitor_to(book, "Two")
        study.second()
        form = {"answer": "A", "category": load_taxonomy()[0].name}
        stale = client.post(f"/questions/{study.ids[4]}/judge/answer", data=form)
        assert "nothing was stored" in stale.text
        assert "Reworded since the question was written" in client.get("/next").text
    assert study.open().review_status().reviewers == []


def test_an_edition_in_which_all_waits_is_not_evaluated(study, logged_warnings):
    first = study.first(verifiers=[])
    second = study.second({n: f"In wartime, {text}" for n, text in FIRST.items()})
    with pytest.raises(WorkRemains, match=r"awaits review.*review serve"):
        study.open().evaluate(benchmark=second)
    assert study.open().evaluate().benchmark.id == first.id
    assert f"Benchmark {second.id} is of the present ones" in logged_warnings[-1]


def test_a_writer_that_has_left_still_has_its_questions_verified(study):
    study.first()
    study.open(writers=[study.provider.entry("successor", transport="direct")])
    second = study.second()
    reasons = second.candidates.filter(question_id=study.ids[4])["reason"]
    assert reasons[0].startswith("failed verification")


def test_extending_a_run_asks_only_what_is_new_and_compares_on_the_rest(study):
    study.first()
    before = study.open().evaluate()
    study.second()
    study.open().confirm_style("Two")
    study.open().apply_review()
    study.provider.calls.clear()
    after = study.open().evaluate(extend=before)
    assert (after.responses.height, len(study.calls("model"))) == (6, 2)
    assert study.open().compare(before, after).questions == 4


@pytest.mark.parametrize("name", ["manual.csv", "manual_2025.csv"])
def test_a_changed_source_stops_a_top_up_and_is_named_by_the_rest(study, logged_warnings, name):
    first = study.first()
    study.publish(SECOND, name=name)
    workspace = study.open(sources=[{"id": "manual", "path": name}])
    said = rf"sources have changed.*{name}.*build --from {first.id}"
    with pytest.raises(InputError, match=said):
        workspace.build(top_up=True)
    for command in (workspace.estimate, workspace.evaluate, workspace.build):
        logged_warnings.clear()
        command()
        assert any(re.search(said, warning) for warning in logged_warnings)


def test_a_source_that_was_renamed_or_is_not_at_hand_has_not_changed(study, logged_warnings):
    first = study.first()
    (study.folder / "manual.csv").rename(study.folder / "renamed.csv")
    for name in ("manual.csv", "renamed.csv"):
        workspace = study.open(sources=[{"id": "manual", "path": name}])
        assert workspace.build(top_up=True) == first
        workspace.estimate()
    assert not [warning for warning in logged_warnings if "sources have" in warning]


def test_a_plain_build_says_that_it_leaves_an_edition_behind(study, logged_warnings):
    study.first()
    study.second()
    assert "starts anew" in study.open().preview().warnings[0]


def test_a_sheet_shows_the_change_and_one_of_the_earlier_edition_is_refused(study):
    study.first(verifiers=[])
    old, new = study.folder / "old.csv", study.folder / "new.csv"
    study.open().export_review(old)
    study.second()
    study.open().export_review(new)
    assert "[-350-] {+480+}" in pl.read_csv(new)["change"].drop_nulls().str.join()[0]
    for sheet in (old, new):
        rows = pl.read_csv(sheet, infer_schema=False)
        rows = rows.filter(question_id=study.ids[4]).with_columns(decision=pl.lit("accept"))
        rows.write_csv(sheet)
    with pytest.raises(InputError, match="clause: is the earlier edition's"):
        study.open().import_review(old, reviewer="One")
    assert study.open().import_review(new, reviewer="One").stored == 1


def test_reviewers_see_the_difference_and_confirm_what_they_tick(study):
    study.first(verifiers=[])
    study.second(SECOND | {"4": SECOND["4"].replace("gift", "<b>gift</b>")})
    with open_casebook(study.open().config) as book:
        keys = {case.question.question_id: case.key for case in book}
        client = visitor_to(book, "Two")
        with closing(client):
            for path in ("/changes", f"/questions/{keys[study.ids[4]]}/judge"):
                page = client.get(path).text
                assert "<del>350</del> <ins>480</ins>" in page
                assert "<b>gift" not in page
            assert client.post("/changes", data={"keys": keys[study.ids[4]]}).status_code == 422
            assert "Changes (2)" in client.post("/changes", data={"keys": keys[study.ids[6]]}).text
            assert client.get("/history").status_code == 200
    assert study.asked(study.open().apply_review()) == {1, 2, 6}


def test_the_commands_show_each_change_word_by_word(study):
    study.first()
    study.publish(SECOND)

    def run(line):
        return CliRunner().invoke(app, [*line.split(), "--config", str(study.open().config.file)])

    assert "[-350-] {+480+}" in run("build --from latest --dry-run").stdout
    assert "Leave out --top-up" in run("build --from latest --top-up").stderr
    study.second()
    assert "[-shall-] {+must+}" in run("review changes").stdout
    assert run("review changes --confirm-style").exit_code == 2
    done = run("review changes --confirm-style --reviewer Two --json")
    assert json.loads(done.stdout)["confirmed"] == 2
    told = story(study.open().lineage(study.ids[3]))["Since the earlier edition"]
    assert "[-shall-] {+must+}" in told[-1].text


def judging(findings):
    """By model, what it says of the recast exception, and of the built-in trial."""

    def respond_or_judge(model, prompt):
        if '"same_effect"' not in prompt:
            return respond(model, prompt)
        return json.dumps(
            {"reason": "Mere words.", "same_effect": findings[model]["keeper" in prompt]}
        )

    return respond_or_judge


@pytest.mark.parametrize(
    ("findings", "stays"),
    [
        ({"verifier": (True, False)}, True),
        ({"verifier": (False, False)}, False),
        ({"verifier": ("perhaps", False)}, False),
        ({"verifier": (True, True)}, False),
        ({"verifier": (True, None)}, False),
        ({"verifier": (True, False), "other": (False, False)}, False),
        ({"verifier": (True, False), "other": (False, True)}, True),
    ],
)
def test_a_recast_exception_costs_no_review_if_all_able_verifiers_find_it_the_same(
    study, findings, stays
):
    study.provider.respond = judging(findings)
    study.publish(EXCEPTED)
    verifiers = [study.provider.entry(name, transport="direct") for name in findings]
    first = study.open(questions=7, verifiers=verifiers).build()
    (asked,) = first.questions.join(first.clauses.filter(citation="§ 2"), on="clause_id").to_dicts()

    study.publish(RECAST)
    estimate = study.open().preview(earlier=first).estimates[0]
    second = study.second(RECAST)
    is_able = findings["verifier"][1] is False
    weighed = [prompt for prompt in study.calls("verifier") if '"same_effect"' in prompt]
    assert (estimate.purpose, estimate.calls, len(weighed)) == ("verify", 4, 3 + is_able)
    (change,) = second.changes.filter(question_id=asked["question_id"]).to_dicts()
    assert change["change"] == ("unchanged" if stays else "reworded")
    assert "{+while there is+}" in change["difference"]
    assert (asked["question_id"] in second.questions["question_id"]) == stays
    shown = CliRunner().invoke(app, ["review", "changes", "--config", str(study.folder)]).output
    assert ("unchanged in effect" in shown) == stays
    told = json.dumps(story(study.open().lineage(asked["question_id"])), default=vars)
    assert ("Mere words." in shown) == ("Mere words." in told) == is_able
