"""Shards on two Dask worker processes, with the ledger in PostgreSQL."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace
from uuid import UUID

import pytest
from polars.testing import assert_frame_equal

from armor import Workspace, schemas
from armor.errors import WorkRemains
from armor.storage.store import Store
from tests import warm
from tests.commands import environment, started
from tests.factories import make_benchmark, write_config
from tests.operations.holding import answer, hang_after, wait_until_held
from tests.postgres import postgres
from tests.prefect_api import eventually
from tests.provider import Mishap

pytestmark = pytest.mark.slow

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUESTIONS = 40


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, prefect_url):
    """Each worker has a key of its own, by which the provider tells them apart."""
    distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def dask(*arguments, key=None):
            command = [warm.python(), "-m", "dask", *arguments, *LOOPBACK]
            process = subprocess.Popen(command, cwd=folder, env=environment({"MODEL_KEY": key}))
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        worker = ["worker", "--scheduler-file", "scheduler.json", "--no-nanny", "--nthreads", "1"]
        workers = {key: dask(*worker, key=key) for key in ("first-key", "second-key")}
        ledger = stack.enter_context(postgres())
        with distributed.Client(scheduler_file=folder / "scheduler.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        address = json.loads((folder / "scheduler.json").read_text())["address"]
        yield SimpleNamespace(keys={"dask": address, "ledger": ledger}, workers=workers)


@pytest.fixture
def evaluate(tmp_path, provider, prefect_url):
    from armor.flows.evaluate import evaluate

    make_benchmark(tmp_path / "artifacts", QUESTIONS)
    provider.respond = answer

    def run(**keys):
        entry = {"transport": "direct", "concurrency": 1, "price": {"input": 10_000, "output": 0}}
        if "dask" in keys:
            entry["api_key_env"] = "MODEL_KEY"
        models = [provider.entry(name, **entry) for name in ("a", "b")]
        config = write_config(tmp_path, models=models, **keys)
        evaluate(str(config)) if "dask" in keys else Workspace(config).evaluate()
        return Store(tmp_path / "artifacts").run("latest")

    return run


def test_the_budget_holds_for_the_cluster_as_a_whole(cluster, evaluate, provider):
    provider.delay = 0.1
    with pytest.raises(WorkRemains, match="budget reached"):
        evaluate(budget_usd=20, **cluster.keys)
    assert {call.key for call in provider.calls} == set(cluster.workers)
    # A call costs a dollar, and each worker has one in flight.
    assert 20 <= len(provider.calls) <= 22


def test_pause_ends_the_calls_of_the_workers(cluster, evaluate, provider, tmp_path):
    from prefect._flow_run_suspension import mark_flow_run_suspension_requested
    from prefect.exceptions import Pause
    from prefect.states import Suspended

    def press_pause():
        wait_until_held(provider, 2 * 6)
        [flow_run] = Store(tmp_path / "artifacts").run("latest").manifest.flow_runs
        mark_flow_run_suspension_requested(UUID(flow_run.id), Suspended())

    hang_after(provider, 5)
    with ThreadPoolExecutor() as threads, pytest.raises(Pause):
        threads.submit(press_pause)
        evaluate(**cluster.keys)
    assert len(provider.calls) == 2 * 6


def test_ctrl_c_ends_the_calls_of_the_workers(cluster, provider, tmp_path):
    make_benchmark(tmp_path / "artifacts", QUESTIONS)
    entry = provider.entry("a", transport="direct", concurrency=1, api_key_env="MODEL_KEY")
    write_config(tmp_path, models=[entry], **cluster.keys)
    hang_after(provider, 5)
    with started("evaluate", cwd=tmp_path) as command:
        wait_until_held(provider, 6)
        command.send_signal(signal.SIGINT)
        command.wait(100)
    assert "armor retry" in command.log.read_text()
    assert len(provider.calls) == 6


def test_a_worker_killed_midway_leaves_the_scores_of_one_machine(cluster, evaluate, provider):
    pressed = {"conditions": [{"name": "pressed", "pressure": "doubt"}]}
    on_one_machine = evaluate(**pressed).read(schemas.SCORES)
    provider.calls.clear()

    def calls_of_victim():
        return [call for call in provider.calls if call.key == "first-key"]

    def respond(model, prompt):
        held = provider.calls[-1].key == "first-key" and len(calls_of_victim()) > 10
        return Mishap.HANG if held else answer(model, prompt)

    def kill_midway():
        eventually(lambda: len(calls_of_victim()) > 10)
        cluster.workers["first-key"].kill()

    provider.respond, provider.delay = respond, 0.01
    with ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_midway)
        on_the_cluster = evaluate(**pressed, **cluster.keys).read(schemas.SCORES)
        killing.result()
    assert_frame_equal(on_the_cluster, on_one_machine)
    assert len(provider.calls) == 4 * QUESTIONS + 1
