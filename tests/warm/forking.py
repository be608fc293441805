"""`forking.py SOCKET`: imports the libraries when first asked, and forks for each stand-in."""

import atexit
import fcntl
import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import threading
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path

# Some at each request, so that a single test does not wait for the largest.
LIBRARIES = [
    "prefect.artifacts prefect.flow_engine prefect.server.api.server prefect.task_engine uvloop",
    "armor.cli armor.flows.benchmark armor.operations.running armor.report.writing graphviz",
    "hypothesis pandas pandera.polars scipy.stats",
    "litellm",
    "sentence_transformers",
]
# As armor imports them: with no download, and with nothing of Prefect's on the terminal.
QUIET = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_HANDLERS_DEBUG_LEVEL": "CRITICAL",
}
OFFLINE = {"LITELLM_OFFLINE_MODE": "true", "LITELLM_MODE": "PRODUCTION", "TIKTOKEN_CACHE_DIR": ""}


def next_fork(listener):
    """Returns in each fork, with its stand-in's connection."""
    signal.signal(signal.SIGCHLD, lambda *_: reap())
    waves = iter(LIBRARIES)
    while True:
        if sys.stdin in select.select([sys.stdin, listener], [], [])[0]:
            os._exit(0)
        everything = Path(listener.getsockname()).with_suffix(".everything").exists()
        with warnings.catch_warnings(action="ignore"):
            for library in (" ".join(waves) if everything else next(waves, "")).split():
                import_module(library)
        threads = [name.read_text() for name in Path("/proc/self/task").glob("*/comm")]
        assert "polars-0\n" not in threads, "An import ran a query. A fork would lack its threads."
        gc.freeze()
        connection, _ = listener.accept()
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            listener.close()
            return connection
        connection.close()


def reap():
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def watch(fork, connection):
    """Tells the stand-in how the fork ended, or kills the fork if the stand-in goes first."""

    def follow_the_stand_in():
        with suppress(OSError):
            connection.recv(1)
        with suppress(ProcessLookupError):
            os.kill(fork, signal.SIGKILL)

    threading.Thread(target=follow_the_stand_in, daemon=True).start()
    with suppress(OSError):
        connection.sendall(b"%d\n" % fork)
    status = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
    with suppress(OSError):
        connection.sendall(b"%d\n" % status)
    os._exit(0)


def become(request, files):
    Path(f"{request['python']}.{request['stand_in']}").write_text(str(os.getpid()))
    out_of_the_way = [fcntl.fcntl(file, fcntl.F_DUPFD, max(request["files"]) + 1) for file in files]
    for file in files:
        os.close(file)
    for file, number in zip(out_of_the_way, request["files"], strict=True):
        os.dup2(file, number)
        os.close(file)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.executable, sys.argv = request["python"], request["argv"]
    folders = [not request["safe_path"] and request["cwd"], *os.getenv("PYTHONPATH", "").split(":")]
    sys.path[:0] = filter(None, folders)
    if "PREFECT_HOME" in os.environ:
        import_module("prefect.context").refresh_global_settings_context()
    if QUIET.keys() <= os.environ.keys():
        import_module("prefect.logging.configuration").setup_logging(incremental=False)
    gc.set_threshold(50_000)
    gc.enable()


def main():
    status = 1

    # The first is called last. To take all the libraries apart would take a second.
    @atexit.register
    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)

    gc.disable()
    os.environ.update(QUIET | OFFLINE)
    runpy.run_path(Path(__file__).with_name("certificates.py"))["read_when_needed"]()
    connection = next_fork(socket.socket(fileno=int(sys.argv[1])))
    _, files, _, _ = socket.recv_fds(connection, 1, 64)
    with connection.makefile() as lines:
        request = json.loads(lines.readline())
    if fork := os.fork():
        for file in files:
            os.close(file)
        watch(fork, connection)
    connection.close()
    become(request, files)
    try:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        status = 0
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise


if __name__ == "__main__":
    main()
