"""A Python that has imported armor and its libraries already, which is most of a command's time.

`PYTHON -m module` is a stand-in process (stand_in.py). It hands its arguments, environment and
files to a server (forking.py), whose fork runs the module. Signals, a kill and the exit status are
passed on. A test of what is imported, or of what happens during an import, uses
`sys.executable`.
"""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil

_HERE = Path(__file__).parent


def start(folder):
    """The server lasts as long as this process, and serves xdist's workers too."""
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{_HERE}/stand_in.py" "$0" "$@"\n')
    python.chmod(0o700)
    with socket.create_server(str(folder / "python.socket"), family=socket.AF_UNIX) as listener:
        server = subprocess.Popen(
            [sys.executable, "-P", _HERE / "forking.py", str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    os.environ["ARMOR_TESTS_PYTHON"] = str(python)
    return server


def python():
    return os.environ["ARMOR_TESTS_PYTHON"]


def import_everything():
    """At the server's next request. A whole suite needs it all, or a fork would import it too."""
    Path(f"{python()}.everything").touch()


def children(stand_in):
    """Of the fork that does the work."""
    fork = int(Path(f"{python()}.{stand_in.pid}").read_text())
    return psutil.Process(fork).children(recursive=True)
