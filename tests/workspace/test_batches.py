"""Runs and builds through batches, as the library and the commands make them."""

import json
import signal

import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from armor import InputError, WorkRemains, Workspace
from armor.cli import app
from armor.models.batches import batcher
from armor.questions import dedup
from tests.commands import started
from tests.factories import make_benchmark, meaningless_vectors, write_config, write_passages
from tests.models.asking import wait_until
from tests.provider import REFUSAL, SERVER_ERROR
from tests.questions.panel import Panel

pytestmark = pytest.mark.slow

PRICE = {"input": 2, "output": 8}
PRESSED = [{"name": "pressed", "pressure": "doubt"}]


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(batcher, "FIRST_LOOK_S", 0.005)


@pytest.fixture
def study(tmp_path, provider):
    make_benchmark(tmp_path / "artifacts")

    def study(protocol="openai", batch=True, **keys):
        models = [provider.entry("m", protocol, batch=batch, price=PRICE)]
        return Workspace(write_config(tmp_path, models=models, **keys))

    return study


def varied(model, prompt):
    return REFUSAL if "item 3 " in prompt else f"Answer: [[{'ABC'[len(prompt) % 3]}]]"


@pytest.mark.parametrize("protocol", ["openai", "anthropic", "gemini"])
def test_a_run_with_second_turns_and_lost_rows_ends_as_an_ordinary_one(study, provider, protocol):
    provider.respond = varied
    ordinary = study(protocol, batch=False, conditions=PRESSED).evaluate()
    workspace = study(protocol, conditions=PRESSED)
    provider.respond = lambda *call: SERVER_ERROR if "item 5 " in call[1] else varied(*call)
    provider.batches.expires = lambda prompt: "item 7 " in prompt
    with pytest.raises(WorkRemains):
        workspace.evaluate()
    provider.respond, provider.batches.expires = varied, lambda prompt: False
    run = workspace.retry()

    own = ["latency_s", "replied_at", "attempts", "cost_usd"]
    assert_frame_equal(run.responses.drop(own), ordinary.responses.drop(own))
    assert run.responses["cost_usd"].sum() == pytest.approx(
        ordinary.responses["cost_usd"].sum() / 2
    )
    assert workspace.verify(run).problems == []


def invoke(workspace, *arguments):
    return CliRunner().invoke(app, [*arguments, "--json", "--config", str(workspace.config.file)])


def test_a_dry_run_gives_the_discount(study):
    whole = json.loads(invoke(study(batch=False), "evaluate", "--dry-run").stdout)["cost_usd"]
    halved = invoke(study(), "evaluate", "--dry-run")
    assert json.loads(halved.stdout)["cost_usd"] == pytest.approx(whole / 2)
    assert "atches" in halved.stderr


def test_a_run_in_batches_is_listed_so_and_cannot_be_extended_yet(study, provider):
    provider.batches.running, workspace = True, study()
    with pytest.raises(WorkRemains, match="12 of 12 calls are in batches"):
        workspace.evaluate(wait=False)
    (listed,) = workspace.listing().runs
    assert (listed.state, listed.cost_usd or 0) == ("in batches", 0)
    with pytest.raises(InputError, match="not collected"):
        workspace.evaluate(extend="latest")
    assert workspace.cancel_batches() == []
    assert [batch.cancelled for batch in provider.batches.made] == [True]


def test_a_provider_with_no_batches_is_refused_before_any_call(tmp_path, provider):
    make_benchmark(tmp_path / "artifacts")
    entry = provider.entry("m", batch=True) | {"model": "groq/m"}
    with pytest.raises(InputError, match=r"models\[0\].batch: no batch service"):
        Workspace(tmp_path, config={"models": [entry]}).evaluate()
    assert not provider.calls


def test_a_build_that_never_waits_ends_with_the_questions_of_an_ordinary_one(
    tmp_path, provider, monkeypatch
):
    monkeypatch.setattr(dedup, "embed", meaningless_vectors)

    def workspace(folder, **entry):
        write_passages(folder / "manual.csv", 40)
        sources = [{"id": "manual", "path": "manual.csv"}]
        writers = [provider.entry(name, transport="direct", **entry) for name in "abc"]
        return Workspace(write_config(folder, sources=sources, writers=writers, questions=6))

    provider.respond = Panel({})
    (tmp_path / "ordinary").mkdir()
    expected = workspace(tmp_path / "ordinary").build().questions
    bought, batched = len(provider.calls), workspace(tmp_path, batch=True)
    for _ in range(20):
        try:
            built = batched.build(wait=False)
            break
        except WorkRemains as remains:
            assert "in a batch" in str(remains)
    assert_frame_equal(built.questions, expected)
    assert len(provider.calls) == 2 * bought


@pytest.mark.usefixtures("prefect_url")
def test_ctrl_c_leaves_a_batch_running_and_retry_collects_it(study, provider, armor, tmp_path):
    provider.batches.running, workspace = True, study()
    with started("evaluate", cwd=tmp_path) as command:
        wait_until(lambda: "status" in provider.batches.steps)
        command.send_signal(signal.SIGINT)
        command.wait(120)
    run = workspace.run()
    assert f"armor batches {run.id} --cancel" in command.log.read_text()
    assert f"armor retry {run.id}" in command.log.read_text()

    assert armor("retry", "latest", "--no-wait").returncode == 1
    [listed] = json.loads(invoke(workspace, "batches").stdout)["batches"]
    assert (listed["job"], listed["calls"]) == (run.id, 12)
    provider.batches.running = False
    assert armor("retry", "latest").returncode == 0
    assert (workspace.run().responses["reply"].count(), len(provider.calls)) == (12, 12)
