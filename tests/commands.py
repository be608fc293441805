"""Fixtures for tests that run flows or the `armor` command."""

import os
import pty
import shutil
import signal
import socketserver
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from filelock import FileLock

from armor.config import Config
from armor.operations.environment import DEFAULT_PORT, client_settings, workspace_settings
from armor.operations.server import prefect_server
from tests import warm

OWN_SERVER = dict.fromkeys(["PREFECT_API_URL", "PREFECT_API_AUTH_STRING", "PREFECT_HOME"])
"""The `env` of a command that must not use the tests' shared server."""
ODD_NAME = r"my%20study? #1 $PREFECT_HOME ${HOME} [a] {{b}} {c} *é研 'x' a\b :memory:"
"""A folder's name with all that means something in a URL, a pattern or a template."""

# Before any test module imports Prefect, which would make ~/.prefect and report its use.
_scratch = tempfile.TemporaryDirectory(prefix="armor-tests-")
os.environ.update(workspace_settings(Path(_scratch.name)))
os.environ.pop("PREFECT_API_URL", None)
if "PYTEST_XDIST_WORKER" not in os.environ:
    _forking = warm.start(Path(_scratch.name))
ARMOR = [warm.python(), "-m", "armor"]
_EMPTY = Path(warm.python()).with_name("empty.db")


def environment(changes=None):
    """This process's environment with changes; None removes a variable."""
    merged = os.environ | (changes or {})
    return {name: str(value) for name, value in merged.items() if value is not None}


def as_a_new_user(home, proxy):
    """The `env` of someone who has set nothing for Prefect, behind a proxy that records."""
    ours = ("PREFECT_", "DO_NOT_TRACK", "NO_PROXY")
    # Prefect reports nothing where it finds a variable of CI.
    from prefect._internal.analytics.ci_detection import CI_ENV_VARS

    unset = [name for name in os.environ if name.upper().startswith(ours) or name in CI_ENV_VARS]
    proxied = [case(f"{s}_proxy") for s in ("http", "https", "all") for case in (str, str.upper)]
    home.mkdir(exist_ok=True)
    return dict.fromkeys(unset) | dict.fromkeys(proxied, proxy) | {"HOME": home}


def run_in_terminal(script, *, cwd, env):
    """Prefect reports its use only from a terminal. Returns the script's standard output."""
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", script]
    env = environment(env | {"PYTHONPATH": Path(__file__).parents[1]})
    with subprocess.Popen(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=terminal, text=True
    ) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
        os.close(screen)
        output, _ = process.communicate()
    assert process.returncode == 0, shown.decode()
    return output


@pytest.fixture
def proxy():
    """A proxy on loopback that passes nothing on. `requests` holds each one's first line."""

    class Recorder(socketserver.StreamRequestHandler):
        def handle(self):
            server.requests.append(self.rfile.readline().decode().strip())
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Recorder) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def run_armor(*arguments, cwd, env=None, timeout=500):
    return subprocess.run(
        [*ARMOR, *map(str, arguments)],
        cwd=cwd,
        env=environment(env),
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )


@pytest.fixture(scope="session")
def prefect_url():
    """One server for all tests. Flows in this process and `armor` subprocesses both use it."""
    artifacts = Path(_scratch.name)
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        with FileLock(_EMPTY.with_suffix(".lock")), pytest.MonkeyPatch.context() as starting:
            starting.setattr(sys, "executable", warm.python())
            if _EMPTY.exists():
                _copy_empty_database(artifacts / "prefect")
            stack.enter_context(prefect_server(Config(artifacts=artifacts)))
            if not _EMPTY.exists():
                with closing(sqlite3.connect(artifacts / "prefect" / "prefect.db")) as history:
                    history.execute("VACUUM INTO ?", [str(_EMPTY)])
        from prefect.context import refresh_global_settings_context
        from prefect.settings import PREFECT_API_URL

        port = urlsplit(PREFECT_API_URL.value()).port
        for name, value in client_settings(artifacts, port, DEFAULT_PORT).items():
            patch.setenv(name, value)
        # For tests that run a flow in a thread of their own.
        refresh_global_settings_context()
        yield PREFECT_API_URL.value()


@pytest.fixture(scope="session")
def prepare_home(prefect_url):
    """Puts an empty database in a Prefect home. To make one is half of a server's first start."""
    return _copy_empty_database


def _copy_empty_database(home):
    home.mkdir(parents=True, exist_ok=True)
    shutil.copy(_EMPTY, home / "prefect.db")


@pytest.fixture
def armor(tmp_path):
    """Runs the command, by default in `tmp_path`. Add `prefect_url` if it starts a flow."""

    def run(*arguments, cwd=tmp_path, env=None):
        return run_armor(*arguments, cwd=cwd, env=env)

    return run


@contextmanager
def started(*arguments, cwd, env=None):
    """The command in the background. Its standard error goes to the file `process.log`."""
    descriptor, log = tempfile.mkstemp(".log", dir=_scratch.name)
    process = subprocess.Popen(
        [*ARMOR, *map(str, arguments)],
        cwd=cwd,
        env=environment(env),
        stdout=subprocess.PIPE,
        stderr=descriptor,
        text=True,
        # A shell starts background jobs deaf to Ctrl-C, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(descriptor)
    process.log = Path(log)
    with process:
        try:
            yield process
        finally:
            process.kill()


def gone(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))
