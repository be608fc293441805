"""`evaluate`, `retry` and `rescore`, in this process, on a real Prefect server."""

import asyncio
import json
import re
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from armor import WorkRemains, Workspace, schemas
from armor.cli import app
from armor.evaluation import sheet
from armor.storage.folders import Run
from armor.storage.store import Store
from armor.terminal import log
from tests.factories import make_benchmark, write_config
from tests.prefect_api import PrefectApi, eventually
from tests.provider import BAD_REQUEST, UNKNOWN_MODEL, WRONG_KEY

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def benchmark(tmp_path, monkeypatch, prefect_url):
    monkeypatch.chdir(tmp_path)
    return make_benchmark(tmp_path / "artifacts")


@pytest.fixture
def configure(tmp_path, provider):
    def write(*names, entry=None, **keys):
        models = [provider.entry(name, transport="direct", **entry or {}) for name in names]
        write_config(tmp_path, models=models, **keys)

    return write


def invoke(*arguments, status=0):
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout or "{}"), result.stderr


def run_of(*arguments, status=0):
    return Run(Path(invoke(*arguments, status=status)[0]["run"]))


def stopped():
    """A run that failed, made without Prefect, which would cost more than the run."""
    with pytest.raises(WorkRemains):
        Workspace().evaluate()
    return Workspace().run()


def overall(run, column):
    return dict(run.read(schemas.SCORES).filter(group="overall").select("model", column).rows())


def test_a_run_archives_every_call_and_ends_with_the_leaderboard(configure, provider):
    provider.respond = lambda model, prompt: "Answer: [[A]]" if model == "a" else "No idea."
    configure("a", "b")
    result, shown = invoke("evaluate")
    run = Run(Path(result["run"]))
    responses = run.read(schemas.RESPONSES)
    assert sorted(responses.select("model", "prompt").rows()) == sorted(
        (call.model, call.prompt) for call in provider.calls
    )
    assert overall(run, "correct") == {"a": 4, "b": 0}
    assert set(responses["served_model"]) == {"a-served", "b-served"}
    assert shown.index(f"Run {run.id}") < shown.index("33.3") < shown.index("Report: ")
    assert Path(result["report"]).exists()


def test_failed_calls_fail_the_flow_run_and_a_retry_makes_only_those(
    configure, provider, prefect_url, monkeypatch
):
    monkeypatch.setattr(sheet, "SHARD_QUESTIONS", 6)
    provider.respond = lambda model, prompt: (
        BAD_REQUEST if model == "b" and "item 7 " in prompt else "Answer: [[A]]"
    )
    configure("a", "b")
    result, shown = invoke("evaluate", status=1)
    run = Run(Path(result["run"]))
    assert shown.endswith(f"armor retry {run.id}\n")
    assert overall(run, "failed") == {"a": 0, "b": 1}

    api, [flow_run] = PrefectApi(prefect_url), run.manifest.flow_runs
    assert api.state(flow_run.id) == "Failed"
    artifacts = api.artifacts(flow_run.id)
    [failure] = json.loads(artifacts["failures"])
    assert (failure["model"], failure["cause"], failure["calls"]) == ("b", "request rejected", 1)
    assert len(json.loads(artifacts["leaderboard"])) == 2
    assert artifacts["progress"] == pytest.approx(100 * 23 / 24)
    shards = {"a 1/2": "Completed", "a 2/2": "Completed", "b 1/2": "Completed", "b 2/2": "Failed"}
    eventually(lambda: shards.items() <= api.task_states(flow_run.id).items())
    eventually(lambda: any(line.startswith(f"Run {run.id}") for line in api.log(flow_run.id)))

    provider.calls.clear()
    provider.respond = lambda model, prompt: "Answer: [[A]]"
    assert run_of("retry", "latest") == run
    assert [(call.model, "item 7 " in call.prompt) for call in provider.calls] == [("b", True)]
    assert overall(run, "n") == {"a": 12, "b": 12}


def test_a_wrong_key_stops_its_model_for_all_shards_until_it_is_mended(
    configure, provider, monkeypatch
):
    monkeypatch.setattr(sheet, "SHARD_QUESTIONS", 2)
    monkeypatch.setenv("OLD_KEY", "the-old-secret")
    monkeypatch.setenv("NEW_KEY", "the-new-secret")
    provider.respond = lambda model, prompt: WRONG_KEY if model == "b" else "Answer: [[A]]"
    configure("a", "b", entry={"api_key_env": "OLD_KEY"})
    _, shown = invoke("evaluate", status=1)
    assert "b: 12 without a reply: wrong key" in shown
    assert len(provider.calls_to("b")) <= 3
    assert " 0/12 " in shown

    provider.calls.clear()
    provider.respond = lambda model, prompt: "Answer: [[A]]"
    configure("a", "b", entry={"api_key_env": "NEW_KEY"})
    invoke("retry", "latest")
    assert [(call.model, call.key) for call in provider.calls] == [("b", "the-new-secret")] * 12


def test_a_mistyped_id_is_mended_by_a_retry(configure, provider):
    provider.respond = lambda model, prompt: UNKNOWN_MODEL if model == "typo" else "Answer: [[A]]"
    configure("a", entry={"model": "openai/typo"})
    run = stopped()
    configure("a")
    assert "takes its changed entry" in invoke("retry", run.id)[1]
    assert [model.model for model in run.manifest.models] == ["openai/a"]
    assert overall(run, "n") == {"a": 12}


def test_a_retry_warns_that_a_model_with_replies_keeps_its_parameters(configure, provider):
    provider.respond = lambda model, prompt: BAD_REQUEST if "item 7 " in prompt else "Answer: [[A]]"
    configure("a")
    run = stopped()
    configure("a", entry={"params": {"temperature": 0}})
    assert "a is asked as when the run began" in invoke("retry", run.id, status=1)[1]
    assert "temperature" not in provider.calls[-1].body


def test_a_run_stopped_by_its_budget_resumes_under_a_higher_one(configure, provider):
    a_dollar_a_call = {"price": {"input": 10_000, "output": 0}, "concurrency": 1}
    configure("a", entry=a_dollar_a_call, budget_usd=5)
    run = stopped()
    with pytest.raises(WorkRemains):
        Workspace().retry(run)
    assert len(provider.calls) == 5
    configure("a", entry=a_dollar_a_call, budget_usd=50)
    assert "This run has cost $12.0000." in invoke("retry", run.id)[1]
    assert len(provider.calls) == 12


def test_without_a_terminal_progress_comes_as_lines(configure, provider, monkeypatch):
    monkeypatch.setattr("armor.evaluation.asking._SECONDS_BETWEEN_UPDATES", 0.05)
    monkeypatch.setattr("armor.evaluation.asking._SECONDS_BETWEEN_LINES", 0)
    lines = []
    monkeypatch.setattr(log, "info", lambda text, *values: lines.append(text % values))

    async def after_the_first_line(model, prompt):
        for _ in range(600):
            if "0 of 12 calls have a reply." in lines:
                break
            await asyncio.sleep(0.05)
        return "Answer: [[A]]"

    provider.respond = after_the_first_line
    configure("a")
    invoke("evaluate")
    assert "0 of 12 calls have a reply." in lines


def test_extending_pays_for_the_new_model_alone(configure, provider):
    configure("a", "b")
    first = Workspace().evaluate(models=["a"])
    second = run_of("evaluate", "--extend", first.id)
    assert (len(provider.calls_to("a")), len(provider.calls_to("b"))) == (12, 12)
    origins = second.read(schemas.RESPONSES).select("model", "reused_from").unique()
    assert dict(origins.rows()) == {"a": first.id, "b": None}


def test_under_rotations_a_model_that_always_says_a_gets_a_third(configure, provider):
    configure("a", rotations=True)
    responses = run_of("evaluate", "--limit", 4).read(schemas.RESPONSES)
    by_question = responses.group_by("question_id").agg(pl.col("choice").sort(), pl.sum("correct"))
    assert by_question.drop("question_id").rows() == [(["A", "B", "C"], 1)] * 4


def test_conditions_reach_the_flow_the_terminal_and_the_ui(configure, provider, prefect_url):
    configure("a", conditions=[{"name": name, "pressure": name} for name in ("doubt", "urgency")])
    result, shown = invoke("evaluate", "--conditions", "doubt")
    [flow_run] = Run(Path(result["run"])).manifest.flow_runs
    effects = json.loads(PrefectApi(prefect_url).artifacts(flow_run.id)["effects"])
    [effect] = [row for row in effects if row["measure"] == "accuracy"]
    assert (effect["condition"], effect["n"], len(provider.calls)) == ("doubt", 12, 24)
    assert re.search(r"a +doubt +Accuracy", shown)


def test_a_copied_benchmark_folder_is_adopted(configure, tmp_path):
    foreign = make_benchmark(tmp_path / "elsewhere", count=5)
    configure("a")
    run = run_of("evaluate", "--benchmark", foreign.path)
    assert run.benchmark == Store(tmp_path / "artifacts").benchmark(foreign.id)


def test_rescoring_reads_the_archive_again_with_no_call(configure, provider):
    configure("a")
    run = Workspace().evaluate()
    misread = run.read(schemas.RESPONSES).with_columns(kind=pl.lit("unparsed"), correct=False)
    run.write(misread, schemas.RESPONSES)
    provider.calls.clear()
    assert invoke("rescore", run.id)[0]["changed"] == 12
    assert overall(run, "correct") == {"a": 4}
    assert not provider.calls
