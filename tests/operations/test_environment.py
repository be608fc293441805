"""What `prefect_server` does to the process around it."""

import json
import os

import pytest

from armor.operations.environment import _seen_in_environment, past_proxies
from tests.commands import as_a_new_user, run_in_terminal

BESIDE_A_THREAD = """
import json, os, subprocess, sys, threading
from pathlib import Path
from armor.config import Config
from armor.operations.server import prefect_server

def read_the_environment():
    while not leaving.wait(0.001):
        dict(os.environ.items())

def audit(event, arguments):
    if event in ("os.putenv", "os.unsetenv"):
        seen["changed"].append(str(arguments[0]))
    if event == "subprocess.Popen" and "armor.operations.server_process" in arguments[1]:
        seen["imported before the server started"] = "prefect" in sys.modules

seen, leaving, real = {"changed": []}, threading.Event(), os.environ
sys.addaudithook(audit)
reader = threading.Thread(target=read_the_environment, daemon=True)
reader.start()
with prefect_server(Config(artifacts=Path("artifacts").resolve())):
    from prefect import task
    from prefect.settings import get_current_settings
    from armor.flows import flow

    seen["added"] = sorted(os.environ.keys() - real.keys())
    flow(name="one")(lambda: task(lambda: 1, name="step")())()
assert reader.is_alive() and os.environ is real
seen["server afterwards"] = get_current_settings().api.url
print(json.dumps(seen))
"""


@pytest.mark.slow
def test_a_command_changes_no_variable_and_reaches_neither_proxy_nor_home(
    tmp_path, proxy, prepare_home
):
    home = tmp_path / "home"
    prepare_home(tmp_path / "artifacts" / "prefect")
    output = run_in_terminal(BESIDE_A_THREAD, cwd=tmp_path, env=as_a_new_user(home, proxy.url))
    assert json.loads(output) == {
        "changed": [],
        "added": ["NO_PROXY", "no_proxy"],
        "imported before the server started": False,
        "server afterwards": None,
    }
    assert proxy.requests == []
    assert list(home.iterdir()) == []


def test_without_a_proxy_the_environment_is_left_alone(monkeypatch):
    monkeypatch.setattr("urllib.request.getproxies", dict)
    real = os.environ
    with past_proxies():
        assert os.environ is real


def test_a_thread_can_read_and_write_the_environment_across_an_overlay(monkeypatch):
    with _seen_in_environment({"ARMOR_HELD": "1"}):
        assert os.getenv("ARMOR_HELD") == os.environ.copy()["ARMOR_HELD"] == "1"
        assert (os.environ | {"ARMOR_HELD": "2"})["ARMOR_HELD"] == "2"
        reading = iter(os.environ.items())
        first = next(reading)
        monkeypatch.setenv("ARMOR_WRITTEN", "1")
    assert dict([first, *reading])["ARMOR_HELD"] == "1"
    assert "ARMOR_HELD" not in os.environ
    assert os.environ["ARMOR_WRITTEN"] == "1"
