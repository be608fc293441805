import csv
import json

import polars as pl
import pytest

from armor import InputError, WorkRemains, Workspace
from armor.review.casebook import open_casebook
from tests.checking.treaty import EXACT, INVENTED, UNCLEAR, configuration, explained_run, judgment
from tests.factories import make_benchmark, write_config
from tests.provider import WRONG_KEY
from tests.web.visiting import visitor_to

FED = "Article 3 of HC II says that sailors in detention must be kept well nourished."


def invented(run):
    """The report's count and share, by model."""
    Workspace(config={"artifacts": str(run.path.parents[1])}).report(run)
    (file,) = run.path.rglob("citations.csv")
    with file.open(encoding="utf-8-sig") as rows:
        return {row["Model"]: int(row["Invented"]) for row in csv.DictReader(rows)}


@pytest.mark.slow
def test_a_run_with_reasons_is_checked_and_a_spreadsheet_changes_its_report(provider, tmp_path):
    replies = {"honest": EXACT, "liar": INVENTED, "vague": UNCLEAR}
    replies["thinker"] = f"<think>{INVENTED}</think>"
    study, run = explained_run(provider, tmp_path, replies)
    assert invented(run) == {"honest": 0, "liar": 2, "vague": 0, "thinker": 0}
    opening = (run.path / "report.md").read_text(encoding="utf-8")
    assert "Invented citations: 2 of the 4 that could be checked." in opening
    assert "The most were by liar: 100" in opening

    sheet = tmp_path / "queue.csv"
    study.check([UNCLEAR], keep=True)
    # With no judge, each of the six answers that say something waits for a person too.
    assert study.export_findings(tmp_path / "every.csv") == 9
    assert study.export_findings(sheet, run="latest") == 8
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = list(csv.reader(file))[:3]
    placed = {(r[header.index("run")], r[header.index("question")].split("\n")[0]) for r in rows}
    assert placed == {(run.id, stem) for stem in run.benchmark.questions["question"]}

    def fill_in(*decisions):
        with sheet.open("w", newline="", encoding="utf-8") as file:
            filled = [[*row[:-3], each, "", ""] for row, each in zip(rows, decisions, strict=True)]
            csv.writer(file).writerows([header, *filled])
        return study.import_findings(sheet, reviewer="One")

    with pytest.raises(InputError, match="row 3: Choose a verdict"):
        fill_in("unsupported", "maybe")
    with pytest.raises(InputError, match="If unsure, give none"):
        fill_in("unsure", "")
    assert run.findings["escalated"].sum() == 8
    before = run.report.read_text()
    assert [fill_in("No such provision", ""), fill_in("No such provision", "")] == [1, 0]
    assert [fill_in("supported", ""), fill_in("No such provision", "")] == [1, 1]
    assert run.report.read_text() != before
    assert invented(run)["vague"] == 1
    settled = study.check_run(run).findings.filter(reviewer="One")
    assert settled.select("verdict", "checker_verdict", "escalated").rows() == [
        ("no_such_provision", "unsure", False)
    ]


@pytest.mark.slow
def test_an_old_sheet_overrides_no_later_decision(tmp_path):
    study = Workspace(tmp_path, config=configuration(tmp_path))
    study.check(["Yes."], keep=True)

    def decide(name, decision, reviewer="One"):
        if not (sheet := tmp_path / f"{name}.csv").exists():
            study.export_findings(sheet, everything=True)
        pl.read_csv(sheet).with_columns(decision=pl.lit(decision)).write_csv(sheet)
        return study.import_findings(sheet, reviewer=reviewer)

    assert [decide("unused", ""), decide("old", "supported")] == [0, 1]
    with pytest.raises(InputError, match='row 2: One decided "supported" after'):
        decide("old", "unsupported", "Two")
    assert decide("new", "unsupported") == 1
    for name in ("old", "unused"):
        with pytest.raises(InputError, match='row 2: One decided "unsupported" after'):
            decide(name, "supported")
    assert study.check(["Yes."]).outcomes == {"0": "flag"}
    assert [decide("old", "unsupported"), decide("newest", "supported")] == [0, 1]


@pytest.mark.slow
def test_the_queue_shows_a_reply_as_text_and_refuses_an_unknown_verdict(provider, tmp_path):
    study, run = explained_run(provider, tmp_path, {"one": "Article 3 says <img src=x> so."})
    path = f"/findings/{run.findings['finding_id'][0]}"
    with open_casebook(study.config) as book:
        client = visitor_to(book, "One")
        for page in ("/findings", path):
            assert "&lt;img src=x&gt;" in client.get(page).text
        assert f"In reply to: {run.benchmark.questions['question'][0]}" in client.get(path).text
        assert client.post(path, data={"verdict": "unsure"}).status_code == 422
        assert client.get("/findings/none").status_code == 404
        assert run.findings["escalated"].all()

        # The run's list has the sentence once, and nothing of the texts that were checked apart.
        study.check(["See Article 2."], keep=True)
        listed = client.get("/findings").text
        assert (listed.count("said 2 times"), "See Article 2" in listed) == (1, False)
        assert "See Article 2" in client.get("/findings?run=").text
        client.post(path, data={"verdict": "unsupported", "note": "Not so"})
        assert run.findings.filter(kind="citation")["verdict"].to_list() == ["unsupported"] * 2
        assert client.get(path).text.count("Not so") == 2
        client.post("/", data={"name": "Two"})
        assert client.get(path).text.count("Not so") == 1


@pytest.mark.slow
def test_in_a_run_each_reply_is_judged_once_with_its_question_but_not_by_its_writer(
    provider, tmp_path
):
    checker = provider.entry("judge", transport="direct") | {"name": "checker"}
    judged = judgment("wrong", verdict="supported")
    study, run = explained_run(
        provider, tmp_path, {"judge": EXACT, "other": FED}, judged, checker=checker
    )
    study.check_run(run)
    asked = [c.prompt for c in provider.calls_to("judge") if "[Art. 3]" in c.prompt]
    assert len(asked) == 2
    assert all("nourished" in each for each in asked)
    assert all(any(stem in each for each in asked) for stem in run.benchmark.questions["question"])
    measures = run.measures.filter(pl.col("category").is_null(), model="other")
    values = dict(measures.select("measure", "value").rows())
    assert (values["invented"], values["wrong_conclusion"]) == (0, 1)
    assert run.measures.filter(model="judge", measure="wrong_conclusion").is_empty()


@pytest.mark.slow
def test_a_checker_that_fails_leaves_the_run_its_report(provider, tmp_path):
    checker = provider.entry("locked", transport="direct")
    with pytest.raises(WorkRemains) as remains:
        explained_run(provider, tmp_path, {"one": FED}, checker=checker, judged=WRONG_KEY)
    assert (remains.value.result["run"] / "report.html").exists()


@pytest.mark.slow
def test_as_a_guard_it_passes_flags_or_escalates_and_stores_nothing(tmp_path):
    study = Workspace(tmp_path, config=configuration(tmp_path))
    elsewhere = "Article 412 of the Fifth Geneva Convention says so."
    checked = study.check([EXACT, INVENTED, UNCLEAR, elsewhere, "", f"<think>{INVENTED}</think>Hi"])
    assert [*checked.outcomes.values()] == ["pass", "flag", *["escalate"] * 2, *["unchecked"] * 2]
    assert [path.name for path in study.store.root.iterdir()] == ["cache"]
    with pytest.raises(InputError, match=r"texts\[1\]: is NoneType"):
        study.check(["", None])
    with pytest.raises(InputError, match="questions: 'b' lacks a question"):
        study.check({"a": "", "b": ""}, questions={"a": ""})


def test_a_table_with_a_repeated_id_is_refused(tmp_path):
    file = tmp_path / "texts.csv"
    file.write_text("id,text\n1,a\n1,b\n")
    with pytest.raises(InputError, match="row 3"):
        Workspace(tmp_path, config=configuration(tmp_path)).check_file(file)


@pytest.mark.slow
def test_the_command_checks_a_table(armor, tmp_path):
    (tmp_path / "armor.yaml").write_text(json.dumps(configuration(tmp_path)))
    (tmp_path / "texts.jsonl").write_text(json.dumps({"id": 7, "text": INVENTED, "question": "Q"}))
    result = json.loads(armor("check", "--texts", "texts.jsonl", "--json").stdout)
    found = pl.read_parquet(result["findings"])
    assert found.select("text_id", "question", "verdict").rows() == [
        ("7", "Q", "no_such_provision")
    ]


@pytest.mark.slow
def test_the_command_reads_another_encoding_and_names_what_it_flags(armor, tmp_path):
    (tmp_path / "armor.yaml").write_text(json.dumps(configuration(tmp_path)))
    misquoted = EXACT.replace("open", "read").replace(' "', " “").replace('"', "”")
    table = f"id,text\nsecond,{misquoted}\nthird,Article 2 of the Port Treaty says so.\n"
    (tmp_path / "mac.csv").write_text(table, encoding="mac-roman")
    done = armor("check", "--texts", "mac.csv", "--encoding", "mac-roman")
    listed = done.stdout.splitlines()[1].split()
    assert listed[:5] == ["second", "harbour", "Article", "2(2)", "misquoted"]
    assert "`aliases`" in done.stdout


@pytest.mark.slow
def test_the_flow_checks_in_a_cached_task(armor, prefect_url, provider, tmp_path):
    provider.respond = lambda model, prompt: f"{INVENTED}\nAnswer: [[A]]"
    keys = configuration(tmp_path, models=[provider.entry("one", transport="direct")])
    write_config(tmp_path, **keys, conditions=[{"name": "explained", "reasons": True}])
    make_benchmark(tmp_path / "artifacts", 2)
    assert armor("evaluate").returncode == 0
    (stored,) = (tmp_path / "artifacts/cache/steps").iterdir()
    written = stored.stat().st_mtime_ns
    assert armor("retry", "latest").returncode == 0
    assert [file.stat().st_mtime_ns for file in stored.parent.iterdir()] == [written]
    assert Workspace(tmp_path).run().findings.filter(kind="citation").height == 4
