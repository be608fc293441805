"""Flows that are called from Python, by someone who has set nothing."""

import json
import os

import pytest

from armor.storage.store import Store
from tests.commands import as_a_new_user, run_in_terminal
from tests.factories import make_benchmark, write_config
from tests.prefect_api import PrefectApi

pytestmark = pytest.mark.slow

# Reports leave in the background and may miss a short run, so both senders are asked as well.
SCRIPT = """
import httpx, json, os

def ask_the_server():
    client = get_client(sync_client=True)
    seen["server"] = client.request("GET", "/admin/settings").json()["server"]["analytics_enabled"]
    seen["stranger"] = httpx.get(f"{{client.api_url}}admin/settings").status_code

before, seen = dict(os.environ), {{}}
{start}
from armor.flows.evaluate import evaluate
from prefect import Flow, get_client
from prefect._internal.analytics.service import AnalyticsService

assert isinstance(evaluate, Flow)
{call}
added = [name for name in os.environ.keys() - before if "PREFECT" in name or "TRACK" in name]
reports = {{"client": AnalyticsService.instance()._started, "added": added}}
print(json.dumps(reports | seen))
"""
NOTHING = {"client": False, "server": False, "added": [], "stranger": 401}


@pytest.fixture
def run(tmp_path, provider, proxy, prepare_home):
    write_config(tmp_path, models=[provider.entry("a", transport="direct")])
    make_benchmark(tmp_path / "artifacts")
    # Not in its home, where Prefect would take it for the sign of an old user and report nothing.
    prepare_home(tmp_path / "history")
    ready = {
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{tmp_path}/history/prefect.db",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": False,
        "no_proxy": "127.0.0.1",
    }

    def run(call, start="", **changes):
        env = as_a_new_user(tmp_path / "home", proxy.url) | ready | changes
        script = SCRIPT.format(start=start, call=call)
        return json.loads(run_in_terminal(script, cwd=tmp_path, env=env))

    return run


def test_the_temporary_server_has_a_login_and_neither_it_nor_the_client_reports(
    run, proxy, provider
):
    call = """
renamed = evaluate.with_options(name="renamed", on_completion=[lambda *_, **__: ask_the_server()])
renamed("armor.yaml")
"""
    assert run(call) == NOTHING
    assert len(provider.calls) == 12
    assert proxy.requests == []


def test_the_proxy_sees_what_a_plain_flow_reports(run, proxy):
    call = """
import prefect
prefect.flow(ask_the_server)()
"""
    limit = {"PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": 300}
    seen = run(call, start="import prefect", **limit)
    assert seen == {"client": True, "server": True, "added": [], "stranger": 200}
    assert proxy.requests


def test_the_users_server_is_used_and_a_flow_is_a_subflow_there(run, proxy, prefect_url, tmp_path):
    profile = tmp_path / "profiles.toml"
    profile.write_text(f'active = "team"\n[profiles.team]\nPREFECT_API_URL = "{prefect_url}"\n')
    call = """
import prefect
prefect.flow(lambda: evaluate("armor.yaml"), name="theirs")()
ask_the_server()
"""
    login = os.environ["PREFECT_API_AUTH_STRING"]
    assert run(call, PREFECT_PROFILES_PATH=profile, PREFECT_API_AUTH_STRING=login) == NOTHING
    [flow_run] = Store(tmp_path / "artifacts").run("latest").manifest.flow_runs
    assert PrefectApi(prefect_url).request("GET", f"flow_runs/{flow_run.id}")["parent_task_run_id"]
    assert proxy.requests == []
