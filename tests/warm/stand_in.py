"""`stand_in.py PYTHON ARGUMENTS`: lives and ends with the fork that runs the arguments."""

import json
import os
import signal
import socket
import sys
from pathlib import Path

python, *arguments = sys.argv[1:]
words = arguments[1:] if arguments[0] == "-P" else arguments
# The worker's flow runs must be in the group of the process that `armor up` started.
if words[0] != "-m" or words[1] == "armor.operations.worker":
    os.execv(sys.executable, [sys.executable, *arguments])

files = [int(file.name) for file in Path("/dev/fd").iterdir() if file.exists()]
request = {
    "python": python,
    "stand_in": os.getpid(),
    "argv": words[1:],
    "safe_path": words != arguments,
    "cwd": str(Path.cwd()),
    "env": dict(os.environ),
    "files": files,
}
with socket.socket(socket.AF_UNIX) as server:
    server.connect(f"{python}.socket")
    socket.send_fds(server, [b" "], files)
    server.sendall(json.dumps(request).encode() + b"\n")
    answers = server.makefile()
    fork = int(answers.readline())
    for passed_on in (signal.SIGINT, signal.SIGTERM):
        signal.signal(passed_on, lambda number, _: os.kill(fork, number))
    status = int(answers.readline())
if status < 0:
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    signal.raise_signal(-status)
sys.exit(status)
