"""Times `armor evaluate` beside lm-eval, Inspect AI and bare loops, on one local server.

python benchmarks/evaluation.py [PART ...] [--questions N] [--peers FOLDER] [--no-peers]

The server replies in 200 ms, and each model has 32 connections. Whole commands are timed, with
`armor up` already running, except in the part `cold`. Each tool first runs once on a few
questions, so that none is timed compiling its code. CPU time and memory are the command's own.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median_low

import contenders
from contenders import Commands, Work

ROOT = Path(__file__).resolve().parents[1]
PARTS = ("direct", "litellm", "large", "cold")
# Each ratio of wall times, and what it should be.
TARGETS = [
    ("lm-eval", "armor, direct", "at least 2.5"),
    ("armor, library", "bare aiohttp", "at most 1.5"),
    ("armor, direct", "bare aiohttp", "at most 1.8"),
    ("Inspect AI", "armor, litellm", "at least 1.5"),
    ("armor, litellm", "bare litellm", "at most 1.3"),
    ("armor, direct, large", "armor, direct", "at most 11"),
]

Contender = Callable[[Work], Commands]


@dataclass(frozen=True, order=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float
    """Of the largest process. A child starts from this script's own size, so it is never less."""


class Bench:
    def __init__(self, scratch: Path, server: subprocess.Popen[str], repeats: int) -> None:
        self.costs: dict[str, Cost] = {}
        self._scratch = scratch
        self._server = server
        self._repeats = repeats
        self._address = f"{self._read_line()}/v1"

    def warm_up(self, contender: Contender) -> None:
        self._run(contender, models=1, questions=6)

    def measure(self, named: dict[str, Contender], models: int, questions: int) -> None:
        """They take turns, since a shared machine's speed drifts from minute to minute."""
        rounds = [
            [self._run(contender, models, questions) for contender in named.values()]
            for _ in range(self._repeats)
        ]
        for name, *runs in zip(named, *rounds, strict=True):
            cost = self.costs[name] = median_low(runs)
            figures = f"{cost.wall_s:.1f} s | {cost.cpu_s:.1f} s | {cost.peak_mb:,.0f} MB"
            print(f"| {name} | {models} x {questions:,} | {figures} |", flush=True)

    def _run(self, contender: Contender, models: int, questions: int) -> Cost:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        commands = contender(Work(models, questions, self._address, folder))
        before = self._requests()
        cost = timed(commands, folder)
        if (sent := self._requests() - before) != models * questions:
            sys.exit(f"{commands[0]} sent {sent} requests, not {models * questions}.")
        return cost

    def _requests(self) -> int:
        print(file=self._server.stdin, flush=True)
        return int(self._read_line())

    def _read_line(self) -> str:
        assert self._server.stdout
        return self._server.stdout.readline().strip()


def timed(commands: Commands, folder: Path) -> Cost:
    log = folder / "output.log"
    environment = os.environ | {"HF_HOME": str(folder / "hf"), "HF_HUB_OFFLINE": "1"}
    with log.open("w") as output:
        started = time.perf_counter()
        processes = [
            subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
            for command in commands
        ]
        ends = [os.wait4(process.pid, 0) for process in processes]
        wall_s = time.perf_counter() - started
    if any(status for _, status, _ in ends):
        sys.exit(f"{commands[0]} failed:\n{log.read_text()[-3000:]}")
    per_mb = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(
        wall_s,
        cpu_s=sum(usage.ru_utime + usage.ru_stime for *_, usage in ends),
        peak_mb=max(usage.ru_maxrss for *_, usage in ends) / per_mb,
    )


@contextmanager
def running(*arguments: str) -> Iterator[subprocess.Popen[str]]:
    command = [sys.executable, "-m", *arguments]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def armor_up(workspace: Path) -> Iterator[None]:
    config = workspace.with_suffix(".yaml")
    config.write_text(json.dumps({"artifacts": str(workspace)}), encoding="utf-8")
    with running("armor", "up", "--port", "0", "--config", str(config)) as process:
        if not (process.stdout and process.stdout.readline()):
            sys.exit("`armor up` did not start.")
        yield


def measure_warm(bench: Bench, workspace: Path, options: argparse.Namespace) -> None:
    def compare(models: int, ours: dict[str, Contender], peer: dict[str, Contender]) -> None:
        named = ours if options.no_peers else ours | peer
        for contender in named.values():
            bench.warm_up(contender)
        bench.measure(named, models, options.questions)

    direct = partial(contenders.armor, transport="direct", workspace=workspace)
    through_litellm = partial(contenders.armor, transport="litellm", workspace=workspace)
    peers = options.peers.resolve()
    if "direct" in options.parts:
        floor = partial(contenders.bare_loop, client="aiohttp")
        peer = partial(contenders.lm_eval, peers=peers)
        script = partial(contenders.library, workspace=workspace)
        ours = {"armor, library": script, "armor, direct": direct, "bare aiohttp": floor}
        compare(options.models, ours, {"lm-eval": peer})
    if "litellm" in options.parts:
        floor = partial(contenders.bare_loop, client="litellm")
        peer = partial(contenders.inspect_ai, peers=peers)
        ours = {"armor, litellm": through_litellm, "bare litellm": floor}
        compare(min(options.models, 4), ours, {"Inspect AI": peer})
    if "large" in options.parts:
        bench.measure({"armor, direct, large": direct}, options.models, options.questions * 10)


def measure_cold(bench: Bench, workspace: Path, options: argparse.Namespace) -> None:
    """The command starts its own Prefect server: on a new database, then on the same one."""

    def first(work: Work) -> Commands:
        return contenders.armor(work, "direct", work.folder / "artifacts")

    again = partial(contenders.armor, transport="direct", workspace=workspace)
    bench.measure({"armor, direct, cold, new workspace": first}, options.models, options.questions)
    bench.warm_up(again)
    bench.measure({"armor, direct, cold": again}, options.models, options.questions)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {PARTS}; default: all")
    parser.add_argument("--questions", type=int, default=519, help="`large` takes ten times these")
    parser.add_argument("--models", type=int, default=21, help="`litellm` takes at most four")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many")
    parser.add_argument("--peers", type=Path, default=ROOT / "benchmarks" / ".peers")
    parser.add_argument("--no-peers", action="store_true", help="leave out lm-eval and Inspect AI")
    options = parser.parse_args()
    options.parts = set(options.parts or PARTS)
    if unknown := options.parts - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    return options


def main() -> None:
    options = read_options()
    for name in ("PREFECT_API_URL", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    for package in ("armor", "flows", "schemas", "tasks"):
        compileall.compile_dir(ROOT / package, quiet=1)
    with tempfile.TemporaryDirectory() as scratch, running("tests.provider") as server:
        bench, workspace = Bench(Path(scratch), server, options.repeats), Path(scratch) / "warm"
        print("| command | models x questions | wall | CPU | peak memory |\n|---|---|---|---|---|")
        if options.parts - {"cold"}:
            with armor_up(workspace):
                measure_warm(bench, workspace, options)
        if "cold" in options.parts:
            measure_cold(bench, workspace, options)
    print()
    for upper, lower, target in TARGETS:
        if {upper, lower} <= bench.costs.keys():
            ratio = bench.costs[upper].wall_s / bench.costs[lower].wall_s
            print(f"{upper} / {lower}: {ratio:.2f} (target: {target})")
    if large := bench.costs.get("armor, direct, large"):
        print(f"armor, direct, large: {large.peak_mb:.0f} MB (target: at most 550)")


if __name__ == "__main__":
    main()
