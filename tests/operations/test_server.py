"""Commands as processes: the server that they start, and what they leave when they are stopped."""

import json
import os
import signal
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from armor import schemas
from armor.storage.store import Store
from tests import warm
from tests.commands import OWN_SERVER, gone, started
from tests.factories import make_benchmark, write_config
from tests.operations.holding import hang_after, wait_until_held
from tests.prefect_api import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def workspace(tmp_path, provider):
    write_config(tmp_path, models=[provider.entry("a", transport="direct", concurrency=1)])
    make_benchmark(tmp_path / "artifacts")
    return Store(tmp_path / "artifacts")


def test_a_killed_command_leaves_no_server_and_two_retries_repeat_only_the_call_in_flight(
    workspace, provider, tmp_path, prepare_home
):
    prepare_home(workspace.root / "prefect")
    home = tmp_path / "home"
    home.mkdir()
    env = OWN_SERVER | {"HOME": home}
    hang_after(provider, 5)
    with started("evaluate", cwd=tmp_path, env=env) as command:
        wait_until_held(provider, 6)
        servers = warm.children(command)
        command.kill()
    assert servers
    eventually(lambda: gone(servers))

    provider.delay = 0.1
    with (
        started("retry", "latest", cwd=tmp_path, env=env) as one,
        started("retry", "latest", cwd=tmp_path, env=env) as other,
    ):
        assert (one.wait(), other.wait()) == (0, 0), one.log.read_text() + other.log.read_text()
    assert len(provider.calls) == 12 + 1
    assert workspace.run("latest").read(schemas.RESPONSES)["reply"].count() == 12

    with closing(sqlite3.connect(workspace.root / "prefect" / "prefect.db")) as history:
        reports = history.execute("SELECT state_name FROM task_run WHERE name = 'report'")
        assert reports.fetchall() == [("Completed",)] * 2
    assert not (home / ".prefect").exists()


def test_ctrl_c_ends_with_the_command_that_resumes(workspace, provider, tmp_path, prefect_url):
    hang_after(provider, 5)
    with started("evaluate", "--json", cwd=tmp_path) as command:
        wait_until_held(provider, 6)
        os.kill(command.pid, signal.SIGINT)
        output, _ = command.communicate(timeout=60)
    run = workspace.run("latest")
    assert command.returncode == 1
    assert Path(json.loads(output)["run"]) == run.path
    assert command.log.read_text().endswith(f"armor retry {run.id}\n")
    assert "Traceback" not in command.log.read_text()


def test_a_server_that_does_not_answer_is_named_without_its_password(workspace, armor):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}/api"
        ended = armor("evaluate", env={"PREFECT_API_URL": f"http://me:hunter2@{place}"})
    assert ended.returncode == 2
    assert ended.stderr.startswith(f"PREFECT_API_URL: no Prefect server answers at http://{place}")
    assert "hunter2" not in ended.stderr
