"""The tasks of a run before and after its calls, and what the UI shows of them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from logging.handlers import MemoryHandler
from typing import TYPE_CHECKING, Any

import polars as pl
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.events import emit_event

from armor.evaluation.acceptance import Acceptance
from armor.evaluation.comparison import Comparison
from armor.evaluation.responses import failures, in_batches
from armor.models.faults import Cause
from armor.report.acceptance import acceptance_tables
from armor.report.comparison import comparison_markdown
from armor.scoring.differences import against_plain
from armor.scoring.rates import incomplete, overall
from armor.scoring.scores import ranked
from armor.storage.folders import Benchmark, Run
from armor.storage.store import Store
from armor.tasks import artifacts
from armor.tasks.asking import ask_models
from armor.tasks.flow_runs import (
    forwarded,
    remember_run,
    remembered,
    signature,
    this_flow_run,
    way_to_retry,
)
from armor.workspace import Workspace
from armor.workspace.evaluating import ACCEPT, COMPARE, READ, REPORT, Driver, Evaluation, evaluating
from armor.workspace.evaluating import start_run as start_planned

if TYPE_CHECKING:
    from armor.workspace.building import Made, Step

ACCURACY_DROPPED = "armor.accuracy.dropped"
FRR_ROSE = "armor.frr.rose"
WORSENED = "armor.measure.worsened"

_begun: ContextVar[tuple[Evaluation, MemoryHandler] | None] = ContextVar("begun", default=None)

_RUNS = {"before", "after", "doubts"}
_LEADERBOARD = ["rank", "model", "accuracy", "low", "high", "refusal_rate", "frr", "n", "failed"]


def begun_run(workspace: Workspace, reference: str | None = None) -> Run | None:
    """The run of this flow run's first attempt, else the one named."""
    reference = remembered("run") or reference
    if not reference:
        return None
    run = workspace.run(reference)
    remember_run(run)
    return run


@task(task_run_name="start the run", cache_policy=NO_CACHE)
def start_run(
    workspace: Workspace,
    benchmark: Benchmark,
    models: Sequence[str] | None = None,
    extend: str | None = None,
    limit: int | None = None,
    conditions: Sequence[str] | None = None,
    new: bool = False,
) -> Run:
    plan = workspace.plan(benchmark, models, extend, limit, conditions)
    plan.manifest.scheduled = this_flow_run().auto_scheduled
    run = start_planned(workspace.config, plan, new=new)
    remember_run(run)
    return run


@contextmanager
def taking_over(evaluation: Evaluation, early_log: MemoryHandler) -> Iterator[None]:
    """A flow that is called in the block finishes the calls that began before it."""
    token = _begun.set((evaluation, early_log))
    try:
        yield
    finally:
        _begun.reset(token)


def complete(workspace: Workspace, run: Run, wait: bool = True) -> None:
    with ExitStack() as stack:
        if early := _begun.get():
            evaluation, early_log = early
            stack.enter_context(forwarded(early_log))
            stack.enter_context(evaluation.resumable())
        else:
            evaluation = stack.enter_context(
                evaluating(run, workspace.config, retry=way_to_retry(), wait=wait)
            )
        evaluation.sign(signature())
        asked = run.benchmark.questions.join(
            evaluation.asking.plan.sheet, on="question_id", how="semi", maintain_order="left"
        )
        artifacts.questions(asked, run.benchmark, "that this run asks", run)
        evaluation.complete(_AsTasks(evaluation))


class _AsTasks(Driver):
    """Each step is a task, which also shows what came of it."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._shown = _SHOWN

    def ask(self, evaluation: Evaluation) -> pl.DataFrame:
        responses = ask_models(evaluation)
        if in_batches(responses):
            # Results would count the calls that wait as failed.
            self._shown = {READ: _show_failures}
        return responses

    def run(self, name: str, step: Callable[[], object]) -> None:
        @task(name=name, task_run_name=name, cache_policy=NO_CACHE)
        def run_and_show() -> None:
            result = step()
            if name in self._shown and result is not None:
                self._shown[name](self._evaluation, result)

        run_and_show()

    def cached(self, step: "Step") -> "Made":
        # Imported here, so that other runs do not wait for all that a build needs.
        from armor.tasks.caching import StepCache

        return StepCache(Store(self._evaluation.config.artifacts).cache).run(step)


def _show_failures(_: Evaluation, responses: pl.DataFrame) -> None:
    failed = failures(responses).filter(pl.col("cause") != Cause.IN_BATCH).to_dicts()
    artifacts.table("failures", failed, "Calls with no reply, by model, condition and cause")


def _show_results(evaluation: Evaluation, _: object) -> None:
    run, measures = evaluation.run, evaluation.run.measures
    leaderboard = ranked(run.scores, incomplete(measures)).select(_LEADERBOARD)
    rates = overall(measures).drop("category")
    effects = against_plain(run.replies) if run.manifest.conditions else pl.DataFrame()
    for key, table, description in (
        ("measures", rates, f"{artifacts.report(run)}. Each measure with its 95% interval."),
        ("leaderboard", leaderboard, f"{artifacts.report(run)}. Accuracy with its 95% interval."),
        ("effects", effects, "Each measure under a condition, less plain's."),
    ):
        artifacts.table(
            key, table.with_columns(pl.col(pl.Float64).round(4)).to_dicts(), description
        )


def _show_outcomes(evaluation: Evaluation, acceptance: Acceptance) -> None:
    tables = [table.markdown() for table in acceptance_tables(acceptance)]
    artifacts.markdown("acceptance", "\n".join(tables), artifacts.report(evaluation.run))
    for model, outcome in acceptance.outcomes.items():
        criteria = [judged.model_dump(mode="json") for judged in acceptance.of(model)]
        payload = {"run": acceptance.run, "model": model, "outcome": outcome, "criteria": criteria}
        _emit_once(evaluation, f"armor.acceptance.{outcome}", [model], payload)


def _show_comparison(evaluation: Evaluation, comparison: Comparison) -> None:
    artifacts.markdown("comparison", comparison_markdown(comparison))
    for model in comparison.models:
        side, runs = [model.model, model.condition], comparison.model_dump(include=_RUNS)
        payload = runs | model.model_dump(mode="json", exclude={"flips"})
        for event, happened in ((ACCURACY_DROPPED, model.dropped), (FRR_ROSE, model.refuses_more)):
            if happened:
                _emit_once(evaluation, event, side, payload)
        for measure in model.worse:
            _emit_once(evaluation, WORSENED, [*side, measure], payload | {"measure": measure})


def _emit_once(
    evaluation: Evaluation, event: str, about: list[str], payload: dict[str, Any]
) -> None:
    """`about` begins with the model."""
    if (alert := " ".join([event, *about])) not in evaluation.run.manifest.alerts:
        name = about[0]
        resource = {"prefect.resource.id": f"armor.model.{name}", "prefect.resource.name": name}
        emit_event(event, resource=resource, payload=payload)
        evaluation.note_alert(alert)


_SHOWN: dict[str, Callable[[Evaluation, Any], None]] = {
    READ: _show_failures,
    REPORT: _show_results,
    ACCEPT: _show_outcomes,
    COMPARE: _show_comparison,
}
