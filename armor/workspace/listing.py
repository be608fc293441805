"""What a workspace holds: its benchmarks and runs, each with its state, cost and size."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

import polars as pl
import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from armor import schemas
from armor.config import Config
from armor.errors import InputError
from armor.files import is_locked, size_of
from armor.models.ledger import BATCHES, CALLS, JOBS
from armor.review.gate import has_unseen_changes
from armor.storage import database
from armor.storage.folders import Benchmark, Run
from armor.storage.store import LATEST, Store
from armor.terminal import log

State = Literal[
    "ready",
    "reviewed",
    "awaits review",
    "running",
    "in batches",
    "stopped",
    "incomplete",
    "finished",
    "damaged",
]


@dataclass
class Listed:
    id: str
    path: Path
    bytes: int
    state: State = "damaged"
    names: list[str] = field(default_factory=list)
    created_at: datetime | None = None
    origin: str | None = None
    cost_usd: float | None = None
    """None where no call has a known price."""


@dataclass
class ListedBenchmark(Listed):
    parent: str | None = None
    questions: int | None = None
    private: int | None = None


@dataclass
class ListedRun(Listed):
    benchmark: str | None = None
    models: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Listing:
    """Oldest first."""

    benchmarks: list[ListedBenchmark]
    runs: list[ListedRun]


@dataclass
class _Spending:
    by_job: dict[str, float] = field(default_factory=dict)
    by_call: dict[int, tuple[str, float]] = field(default_factory=dict)
    """The job and cost of a writer's or verifier's call, by the hash of its prompt and reply."""
    in_batches: set[str] = field(default_factory=set)
    on_the_whole: dict[str, float] = field(default_factory=lambda: defaultdict(float))


def listing(config: Config) -> Listing:
    store, spending = Store(config.artifacts), _spending(config.ledger_url)
    benchmarks, runs, names = [], [], store.names()
    for benchmark in store.benchmarks():
        folder = benchmark.path
        benchmarks.append(row := ListedBenchmark(folder.name, folder, size_of(folder)))
        row.names = sorted(name for name, named in names.items() if named == row.id)
        _despite_damage(_describe_benchmark, row, benchmark, spending, config)
    for run in store.runs():
        runs.append(ListedRun(run.path.name, run.path, size_of(run.path)))
        _despite_damage(_describe_run, runs[-1], run, spending)
    if runs:
        runs[-1].names = [LATEST]
    benchmarks.sort(key=lambda row: row.created_at.timestamp() if row.created_at else 0)
    return Listing(benchmarks, runs)


def _despite_damage(describe: Callable[..., None], *arguments: object) -> None:
    """One damaged folder must not hide the others."""
    try:
        describe(*arguments)
    except InputError as error:
        log.warning("%s", error)


def _describe_benchmark(
    row: ListedBenchmark, benchmark: Benchmark, spending: _Spending, config: Config
) -> None:
    manifest = benchmark.manifest
    row.created_at, row.origin, row.parent = manifest.created_at, manifest.origin, manifest.parent
    row.questions = benchmark.questions.height
    row.private = int(benchmark.questions["cluster_id"].is_in(manifest.private).sum())
    # Builds share their calls, so a benchmark's are found by what was said, and not by job.
    said = pl.concat(t["prompt", "reply"] for t in (benchmark.candidates, benchmark.verdicts))
    calls = [*filter(None, map(spending.by_call.get, {*map(hash, said.iter_rows())}))]
    if calls:
        whole = sum(spending.on_the_whole[job] for job in {job for job, _ in calls})
        row.cost_usd = sum(usd for _, usd in calls) + whole
    waits = config.review == "required" and LATEST not in row.names
    waits = waits or has_unseen_changes(benchmark)
    row.state = "reviewed" if manifest.origin == "review" else "awaits review" if waits else "ready"


def _describe_run(row: ListedRun, run: Run, spending: _Spending) -> None:
    manifest = run.manifest
    row.created_at, row.origin = manifest.created_at, manifest.origin
    row.benchmark, row.models = manifest.benchmark, [model.name for model in manifest.models]
    row.cost_usd = spending.by_job.get(row.id) or None
    if is_locked(run.path / ".lock"):
        row.state = "running"
    elif row.id in spending.in_batches:
        row.state = "in batches"
    elif not (run.has(schemas.RESPONSES) and run.has(schemas.SCORES)):
        row.state = "stopped"
    else:
        responses = run.responses
        row.models = responses["model"].unique().sort().to_list()
        costs = responses.filter(pl.col("reused_from").is_null())["cost_usd"].drop_nulls()
        # The ledger also knows what a retry spent before it was stopped.
        row.cost_usd = max(float(costs.sum()), row.cost_usd or 0) if len(costs) else row.cost_usd
        ended: State = "finished" if run.report.exists() and not manifest.under_way else "stopped"
        row.state = "incomplete" if responses["reply"].has_nulls() else ended


def _spending(url: str) -> _Spending:
    spending = _Spending()
    if not database.exists(url):
        return spending
    paid = sa.select(*CALLS.c["purpose", "job", "prompt", "text", "cost_usd"]).where(
        CALLS.c.purpose.in_(["categorise", "write", "draft", "verify", "audit"]),
        CALLS.c.cost_usd.is_not(None),
    )
    try:
        engine = database.connect(url, BATCHES, CALLS, JOBS)
    except InputError as error:
        log.warning("%s Costs may be missing.", error)
        return spending
    try:
        with engine.connect() as connection:
            spending.by_job = {job: usd for job, _, usd in connection.execute(sa.select(JOBS))}
            waiting = sa.select(*BATCHES.c["job", "held_usd"]).where(
                BATCHES.c.requests.is_not(None)
            )
            for job, held in connection.execute(waiting):
                spending.in_batches.add(job)
                # The budget sets this aside, but nothing is spent until the batch ends.
                spending.by_job[job] = max(0.0, round(spending.by_job.get(job, 0.0) - held, 9))
            for purpose, job, prompt, text, usd in connection.execute(paid):
                if purpose in ("categorise", "draft", "audit"):
                    spending.on_the_whole[job] += usd
                else:
                    _, others = spending.by_call.get(key := hash((prompt, text)), (job, 0.0))
                    spending.by_call[key] = job, others + usd
    except DBAPIError as error:
        log.warning("The ledger cannot be read: %s Costs may be missing.", database.explain(error))
    finally:
        engine.dispose()
    return spending
