"""`armor.Workspace` as a program or a notebook uses it."""

import asyncio
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from armor import InputError, WorkRemains, Workspace, schemas
from armor.storage.folders import table_path
from armor.workspace.evaluating import evaluating, start_run
from tests.factories import make_benchmark, write_config
from tests.provider import BAD_REQUEST, WRONG_KEY, Provider

pytestmark = pytest.mark.slow

UNTOUCHED = """
import gc, os, sys
import polars  # It sets a variable for its allocator.

def state():
    return dict(os.environ), gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()

before = state()
import armor

for _ in range(2):
    assert armor.Workspace(sys.argv[1]).evaluate().responses.height == 36
assert state() == before, state()[0].items() ^ before[0].items()
assert "prefect" not in sys.modules
from litellm.litellm_core_utils.litellm_logging import Logging

assert Logging.response_cost_calculator.__module__.startswith("litellm.")
"""


@pytest.fixture
def study(tmp_path, provider):
    def study(*names, folder=tmp_path, **changes):
        make_benchmark(folder / "artifacts")
        models = [provider.entry(name, transport="direct") | changes for name in names]
        return Workspace(folder, config={"models": models})

    return study


def test_a_run_has_its_tables_and_its_report(study):
    workspace = study("a", "b")
    run = workspace.evaluate(benchmark=workspace.benchmark(), models=["b"], limit=6)
    assert run.scores.filter(group="overall").select("model", "n").rows() == [("b", 6)]
    first = run.responses.row(0, named=True)
    assert json.loads(first["messages"]) == [{"role": "user", "content": first["prompt"]}]
    assert run.id in run.report.read_text()
    assert workspace.runs() == [run] == [workspace.run("latest")]


def test_a_folder_a_file_and_a_dictionary_give_the_same_workspace(tmp_path):
    file = write_config(tmp_path, artifacts="out")
    spaces = [
        Workspace(tmp_path),
        Workspace(str(file)),
        Workspace(tmp_path, config={"artifacts": "out"}),
    ]
    assert {workspace.config.artifacts for workspace in spaces} == {tmp_path / "out"}


def test_a_mistake_in_a_dictionary_names_its_key():
    with pytest.raises(InputError, match=r'<config>: modles: unknown key. Did you mean "models"'):
        Workspace(config={"modles": []})


def test_it_works_inside_a_running_event_loop(study):
    async def cell():
        return study("a").evaluate()

    assert asyncio.run(cell()).responses.height == 12


def test_failed_calls_are_work_that_remains_and_a_retry_makes_only_those(study, provider):
    provider.respond = lambda model, prompt: BAD_REQUEST if "item 7 " in prompt else "A"
    with pytest.raises(WorkRemains, match=r"1 of 12 calls.*Workspace.retry") as remains:
        study("a").evaluate()
    provider.respond = lambda model, prompt: "A"
    run = study("a").retry(remains.value.result["run"])
    assert (run.responses["reply"].null_count(), len(provider.calls)) == (0, 13)


def test_an_error_in_one_workspace_spares_the_calls_of_another(study, provider, tmp_path):
    provider.delay = 0.05
    steady, broken = study("a", concurrency=1), study("b", folder=tmp_path / "other")
    provider.respond = lambda model, prompt: WRONG_KEY if model == "b" else "A"
    with ThreadPoolExecutor() as threads:
        going = threads.submit(steady.evaluate)
        run = start_run(broken.config, broken.plan())
        with pytest.raises(ZeroDivisionError), evaluating(run, broken.config) as evaluation:
            evaluation.asking.ask_all(lambda shard: 1 / 0)
    assert going.result().responses["reply"].to_list() == ["A"] * 12


def test_evaluating_again_goes_on_with_a_stopped_run_once(study, provider, logged_warnings):
    workspace = study("a")
    stopped = start_run(workspace.config, workspace.plan())
    with evaluating(stopped, workspace.config) as evaluation:
        evaluation.asking.ask_all()
    assert (workspace.evaluate(), len(provider.calls)) == (stopped, 12)
    assert f"Going on with run {stopped.id}" in logged_warnings[0]
    assert (workspace.evaluate() != stopped, len(provider.calls)) == (True, 24)


def test_a_run_that_its_budget_stopped_goes_on_and_spends_the_cap_once(tmp_path, provider):
    make_benchmark(tmp_path / "artifacts")
    models = [provider.entry("a", transport="direct", price={"input": 1e6, "output": 1e6})]
    for _ in range(2):
        with pytest.raises(WorkRemains, match="budget reached"):
            Workspace(tmp_path, config={"models": models, "budget_usd": 1}).evaluate()
    assert len(provider.calls) == 1
    raised = Workspace(tmp_path, config={"models": models})
    assert ([raised.evaluate()], len(provider.calls)) == (raised.runs(), 12)


def test_a_run_goes_on_where_the_budget_stopped_its_grader(tmp_path, provider):
    make_benchmark(tmp_path / "artifacts")
    provider.respond = lambda *_: "It depends."
    free, dear = ({"input": usd, "output": usd} for usd in (0, 1e6))
    keys = {
        "models": [provider.entry("a", transport="direct", price=free)],
        "grader": provider.entry("g", transport="direct", price=dear),
        "budget_usd": 1,
    }
    for _ in range(2):
        with pytest.raises(WorkRemains, match="budget reached"):
            Workspace(tmp_path, config=keys).evaluate()
    assert len(provider.calls) == 13


def test_a_run_that_ended_with_rejected_calls_is_named_and_left(study, provider, logged_warnings):
    provider.respond = lambda _, prompt: BAD_REQUEST if "item 3 " in prompt else "A"
    workspace = study("a")
    for _ in range(2):
        with pytest.raises(WorkRemains):
            workspace.evaluate()
    first, _ = workspace.runs()
    assert f"{first.id} asks the same but ended with failed calls" in " ".join(logged_warnings)


def test_extending_reuses_nothing_from_another_address_in_the_environment(
    study, provider, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    workspace = study("a", api_base=None)
    with Provider() as other:
        for server in (provider, provider, other):
            monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
            workspace.evaluate(extend="latest" if workspace.runs() else None)
        assert (len(provider.calls), len(other.calls)) == (12, 12)


def test_the_tables_of_many_runs_are_read_as_one(study):
    workspace = study("a", "b")
    first, second = workspace.evaluate(), workspace.evaluate(limit=3)
    start_run(workspace.config, workspace.plan())
    assert workspace.responses([second]).drop("run").equals(second.responses)
    assert workspace.responses(second.id).equals(workspace.responses([second]))
    overall = workspace.scores(group="overall", model="a")
    assert overall.select("run", "n").rows() == [(first.id, 12), (second.id, 3)]
    with pytest.raises(InputError, match=r'no column "modle"\. Did you mean "model"'):
        workspace.responses(modle="a")
    table_path(first.path, schemas.SCORES).write_bytes(b"junk")
    with pytest.raises(InputError, match=rf"{first.id}/scores\.parquet: the scores table cannot"):
        workspace.scores()


def test_it_changes_nothing_global_and_imports_no_prefect(tmp_path, provider):
    make_benchmark(tmp_path / "artifacts")
    models = [provider.entry(name, name) for name in ("openai", "anthropic", "gemini")]
    write_config(tmp_path, models=models)
    (tmp_path / ".env").write_text("FROM_THE_FILE=1")
    done = subprocess.run(
        [sys.executable, "-c", UNTOUCHED, tmp_path], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert not any(word in done.stderr for word in ("Warning", "Traceback", "Unclosed", "Task"))


def test_the_manual_names_every_public_method():
    manual = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")
    public = {name for name in vars(Workspace) if not name.startswith("_")}
    assert public - set(re.findall(r"(\w+)\(", manual)) == set()
