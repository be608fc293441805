"""Deployments' flow runs: scheduled, paused or waiting for batches. The test plays the worker."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pkgutil import resolve_name

import pytest
from prefect.client.orchestration import get_client
from prefect.exceptions import Pause
from prefect.flow_engine import run_flow
from prefect.states import Cancelling, Pending, Suspended

from armor import Workspace
from armor.config import load_config
from armor.evaluation.series import turn
from armor.operations.deployments import register
from armor.operations.recovery import crash_abandoned_runs
from armor.storage.store import Store
from tests.factories import make_benchmark, write_config, write_passages
from tests.operations.holding import answer, hang_after, wait_until_held
from tests.prefect_api import PrefectApi, eventually

pytestmark = pytest.mark.slow


class Worker:
    def __init__(self, client, api, folder, provider):
        self.client, self.api, self.folder, self.provider = client, api, folder, provider
        self.store = Store(folder / "artifacts")
        self.store.freeze(make_benchmark(self.store.root), "v1")
        provider.respond = answer

    def schedule(self, acceptance=(), **entry):
        """Gives three scheduled flow runs, a day apart."""
        model = self.provider.entry("a", transport="direct", concurrency=1, **entry)
        keys = {"benchmark": "v1", "schedule": {"cron": "0 6 * * *"}, "acceptance": acceptance}
        write_config(self.folder, models=[model], **keys)
        register(self.client, load_config(self.folder))
        deployment = self.client.read_deployment_by_name("evaluate/evaluate").id
        self.api.request("POST", f"deployments/{deployment}/schedule", {"min_runs": 3})
        return self.due("evaluate")[:3]

    def due(self, flow):
        found = self.api.find(
            "flow_runs",
            deployments={"name": {"any_": [flow]}},
            flow_runs={"state": {"type": {"any_": ["SCHEDULED"]}}},
            sort="EXPECTED_START_TIME_ASC",
        )
        return [each["id"] for each in found]

    def run(self, flow_run):
        """Gives the state in which its process would end."""
        self.client.set_flow_run_state(flow_run, Pending(), force=True)
        taken = self.client.read_flow_run(flow_run)
        flow = resolve_name(self.client.read_deployment(taken.deployment_id).entrypoint)
        with suppress(Pause):
            run_flow(flow, flow_run=taken, parameters=taken.parameters, return_type="state")
        return self.api.state(flow_run)


@pytest.fixture
def worker(prefect_url, tmp_path, provider):
    with get_client(sync_client=True) as client:
        yield Worker(client, PrefectApi(prefect_url), tmp_path, provider)
        for deployment in client.read_deployments():
            client.delete_deployment(deployment.id)


@pytest.fixture
def waiting(worker):
    """A scheduled flow run whose batch is out, its watcher, and the two that are due after it."""
    worker.provider.batches.running = True
    first, *later = worker.schedule(batch=True)
    assert worker.run(first) == "AwaitingBatches"
    [watcher] = worker.due("watch-batches")
    return first, watcher, later


def test_a_flow_run_is_resumed_when_its_batch_ends_and_skips_the_schedule_until_then(
    worker, waiting
):
    first, watcher, (second, _) = waiting
    shown = worker.api.artifacts(first).keys()
    assert shown & {"failures", "leaderboard", "batches"} == {"batches"}
    assert (worker.run(watcher), worker.run(second)) == ("Scheduled", "Skipped")
    worker.client.set_flow_run_state(watcher, Pending(), force=True)
    assert (crash_abandoned_runs(worker.client), worker.api.state(watcher)) == (0, "Scheduled")

    worker.provider.batches.running = False
    assert (worker.run(watcher), worker.api.state(first)) == ("Completed", "Resuming")
    assert worker.run(first) == "Completed"
    assert len(worker.provider.calls) == 12
    keys = [each["key"] for each in worker.api.of_flow_run("artifacts", first) if each["key"]]
    assert len(keys) == len(set(keys))


def test_to_cancel_it_cancels_its_batch_and_frees_the_schedule(worker, waiting):
    first, watcher, (second, _) = waiting
    worker.client.set_flow_run_state(first, Cancelling(), force=True)
    assert (worker.run(watcher), worker.api.state(first)) == ("Completed", "Cancelled")
    assert worker.run(second) == "AwaitingBatches"
    assert [batch.cancelled for batch in worker.provider.batches.made] == [True, False]


def test_to_cancel_its_batch_fails_it(worker, waiting):
    first, watcher, _ = waiting
    Workspace(worker.folder).cancel_batches()
    assert (worker.run(watcher), worker.api.state(first)) == ("Completed", "Failed")


@pytest.mark.parametrize("flow", ["build", "benchmark"])
def test_nothing_of_a_build_that_waits_is_failed_and_its_hook_cancels_the_batch(worker, flow):
    write_passages(worker.folder / "manual.csv", 2)
    writer = worker.provider.entry("a", transport="direct", batch=True)
    sources, models = [{"id": "manual", "path": "manual.csv"}], [worker.provider.entry("b")]
    write_config(worker.folder, sources=sources, writers=[writer], verifiers=[], models=models)
    register(worker.client, load_config(worker.folder))
    deployment = worker.client.read_deployment_by_name(f"{flow}/{flow}")
    top = worker.client.create_flow_run_from_deployment(deployment.id)
    worker.provider.batches.running = True

    # The second attempt would take a waiting step from the cache, or the first one's subflow.
    assert worker.run(top.id) == "AwaitingBatches"
    worker.client.resume_flow_run(top.id)
    assert worker.run(top.id) == "AwaitingBatches"
    its_own = {"parent_flow_run_id": {"any_": [str(top.id)]}}
    children = worker.api.find("flow_runs", flow_runs=its_own)
    assert {child["state_name"] for child in children} == (
        set() if flow == "build" else {"InBatches"}
    )

    def steps():
        builds = {"flow_run_id": {"any_": [child["id"] for child in children] or [str(top.id)]}}
        return Counter(t["state_name"] for t in worker.api.find("task_runs", task_runs=builds))

    eventually(lambda: steps()["InBatches"] == 2, 30)
    assert not steps()["Failed"]

    [hook] = resolve_name(deployment.entrypoint).on_cancellation_hooks
    hook(None, top, Cancelling())
    assert [batch.cancelled for batch in worker.provider.batches.made] == [True]


def test_a_pause_has_no_time_limit_and_no_scheduled_run_overlaps_the_paused_one(worker):
    first, second, _ = worker.schedule()
    hang_after(worker.provider, 2)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(worker.run, first)
        wait_until_held(worker.provider, 3)
        as_the_ui_does = Suspended(pause_expiration_time=datetime.now(UTC) + timedelta(seconds=1))
        worker.client.set_flow_run_state(first, as_the_ui_does, force=True)
        assert running.result() == "Suspended"
        assert worker.client.read_flow_run(first).state.state_details.pause_timeout is None
        assert worker.run(second) == "Skipped"

        worker.client.resume_flow_run(first)
        with turn(worker.store, datetime.now(UTC)):
            resumed = pool.submit(worker.run, first)
            eventually(lambda: any("Waiting for it" in line for line in worker.api.log(first)))
            assert len(worker.provider.calls) == 3
        assert resumed.result() == "Completed"


def test_a_schedule_alerts_of_a_drop_once_though_its_run_is_retried(worker):
    keys = dict(worker.store.benchmark("v1").questions.select("question", "answer").rows())

    def worse_in_the_second_run(model, prompt):
        [key] = [letter for stem, letter in keys.items() if stem in prompt]
        wrong = "B" if key == "A" else "A"
        return f"Answer: [[{key if len(worker.provider.calls) <= len(keys) else wrong}]]"

    worker.provider.respond = worse_in_the_second_run
    first, second, _ = worker.schedule([{"measure": "accuracy", "at_least": 0.8}])
    assert [worker.run(each) for each in (first, second, second)] == ["Completed"] * 3
    before, after = worker.store.runs()
    [model] = json.loads((after.path / "comparison.json").read_text())["models"]
    assert len(model["flips"]) == len(keys)
    assert "Model a" in worker.api.artifacts(second)["comparison"]

    def events(name, count=1):
        related = {"id": [f"prefect.flow-run.{second}"]}
        place = "resource" if name.startswith("prefect") else "related"
        wanted = {"filter": {"event": {"name": [name]}, place: related}}
        found = worker.api.request("POST", "events/filter", wanted)["events"]
        return len(found) >= count and found

    eventually(lambda: events("prefect.flow-run.Completed", 2))
    [event] = eventually(lambda: events("armor.accuracy.dropped"))
    assert event["resource"]["prefect.resource.name"] == "a"
    assert (event["payload"]["before"], event["payload"]["after"]) == (before.id, after.id)
    assert event["payload"]["accuracy"]["change"] == -1
    [worsened], [failed] = (
        eventually(lambda name=name: events(name))
        for name in ("armor.measure.worsened", "armor.acceptance.fail")
    )
    assert (worsened["payload"]["measure"], failed["payload"]["run"]) == ("accuracy", after.id)
    assert "| a | fail | accuracy at least 80% |" in worker.api.artifacts(second)["acceptance"]
