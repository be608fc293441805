"""A small disk, in a mount namespace, fills under the ledger and the Prefect server."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import environment

pytestmark = pytest.mark.slow

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
INSIDE = """
import json, os, shutil, subprocess, sys
from contextlib import suppress
from pathlib import Path
from armor import Workspace
from tests.factories import make_benchmark, write_config
from tests.provider import Provider

def respond(model, prompt):
    if len(provider.calls) == 6:
        with suppress(OSError):
            Path("artifacts/filler").write_bytes(bytes(2**26))
    return "Answer: [[A]]"

Path("artifacts").mkdir()
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", "artifacts"], check=True)
shutil.copytree("home", "artifacts/prefect")
make_benchmark(Path("artifacts"), 40)
with Provider(respond) as provider:
    write_config(Path(), models=[provider.entry("a", transport="direct", concurrency=1)])
    command, env = [sys.executable, "-m", "armor", "evaluate"], os.environ | {"PREFECT_API_URL": ""}
    stopped = subprocess.run(command, env=env, capture_output=True, text=True)
    Path("artifacts/filler").unlink()
    replies = Workspace().retry().responses["reply"].count()
    print(json.dumps([stopped.returncode, stopped.stderr, replies, len(provider.calls)]))
"""


def test_a_full_disk_is_named_and_costs_only_the_call_in_flight(tmp_path, prepare_home):
    if not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "true"], check=False).returncode:
        pytest.skip("this system does not allow a mount namespace")
    prepare_home(tmp_path / "home")
    ended = subprocess.run(
        [*OWN_MOUNTS, sys.executable, "-c", INSIDE],
        cwd=tmp_path,
        env=environment({"PYTHONPATH": Path(__file__).parents[2]}),
        capture_output=True,
        text=True,
        check=False,
    )
    assert ended.returncode == 0, ended.stderr
    status, message, replies, calls = json.loads(ended.stdout)
    assert status == 1, message
    assert "the disk is full" in message
    assert "armor retry " in message
    assert "Traceback" not in message
    assert replies == 40
    assert calls <= 40 + 1
