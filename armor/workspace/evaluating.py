"""A run: starting it, taking it up, and going from its calls to its report."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from armor import schemas
from armor.config import Config
from armor.errors import BatchesRunning, InputError, WorkRemains, resumable
from armor.evaluation import responses as tables
from armor.evaluation.archive import identities, stored_responses
from armor.evaluation.asking import Asking
from armor.evaluation.checks import check_calls
from armor.evaluation.grader import grader_of
from armor.evaluation.plan import Plan, plan_retry
from armor.evaluation.readers import carried, read_by_people
from armor.evaluation.series import previous_run
from armor.evaluation.stopped import stopped_run
from armor.files import exclusive, write_text
from armor.models.calls import Job
from armor.models.engine import Engine
from armor.models.identity import Identity
from armor.process import collecting_seldom
from armor.questions.outdated import warn_if_outdated
from armor.review.gate import warn_of_unapplied_reviews
from armor.storage.folders import Run
from armor.storage.manifests import FlowRun
from armor.storage.store import Store
from armor.terminal import log
from armor.workspace.advice import how_to_resume

if TYPE_CHECKING:
    from armor.evaluation.acceptance import Acceptance
    from armor.evaluation.comparison import Comparison
    from armor.workspace.building import Made, Step

READ, GRADE, SCORE, REPORT = "read the replies", "grade", "score", "report"
ACCEPT, COMPARE = "judge by the criteria", "compare with the run before"


def start_run(config: Config, plan: Plan, *, new: bool = False) -> Run:
    """Unless `new`, a stopped run that asks the same is taken up in its place."""
    if not (new or plan.manifest.scheduled) and (stopped := stopped_run(config, plan.manifest)):
        return stopped
    store = Store(config.artifacts)
    check_calls(config, plan)
    readings = {}
    if plan.manifest.extends:
        earlier = read_by_people(store.run(plan.manifest.extends))
        readings = carried(earlier, plan.replies, plan.benchmark.questions)
        log.info("Reusing %d replies of run %s", plan.replies.height, plan.manifest.extends)
    store.adopt(plan.benchmark)
    warn_if_outdated(plan.benchmark, config)
    if not plan.manifest.scheduled:
        warn_of_unapplied_reviews(plan.benchmark, config)
    return store.start_run(plan.manifest, plan.retrieval, readings)


@contextmanager
def evaluating(
    run: Run, config: Config, *, retry: str = "", wait: bool = True
) -> Iterator["Evaluation"]:
    """Holds the run against other commands. `retry` is the caller's own way to resume."""
    at_home = run.path.parent == (config.artifacts / "runs").resolve()
    name = run.id if at_home else str(run.path)
    advice = how_to_resume(config, ["retry", name], f"retry({name!r})", retry)
    log.info("Run %s, of benchmark %s", run.id, run.benchmark.id)
    with resumable(config.artifacts, advice, {"run": run.path}), _holding(run):
        plan = plan_retry(config, run)
        check_calls(config, plan)
        _tell_of_changed_entries(run, plan, config)
        if plan.manifest != run.manifest:
            plan.manifest.write(run.path)
        job = replace(Job.of(run.id, config), wait=wait)
        with collecting_seldom(), Engine(job) as engine, closing(Asking(plan, engine)) as asking:
            yield Evaluation(run, config, asking, advice)


class Driver:
    """How a run's steps are carried out. The library calls each, and the flow makes each a task."""

    def ask(self, evaluation: "Evaluation") -> pl.DataFrame:
        evaluation.begin()
        # Each model's first request goes alone, which leaves time to load the report's code.
        from armor.report.writing import load_templates

        load_templates()
        return evaluation.asking.ask_all()

    def run(self, name: str, step: Callable[[], object]) -> None:
        step()

    def cached(self, step: "Step") -> "Made":
        return step.work()


class Evaluation:
    """A run that is held, and its steps."""

    def __init__(self, run: Run, config: Config, asking: Asking, advice: str) -> None:
        self.run = run
        self.config = config
        self.asking = asking
        self.advice = advice
        self._ungraded: WorkRemains | None = None
        self._acceptance: Acceptance | None = None

    def complete(self, driver: Driver) -> None:
        """The order of a run. It fails only after it has written what it has."""
        self._note(under_way=True)
        responses = driver.ask(self)
        driver.run(READ, lambda: self._read_replies(responses))
        # The later steps read the stored table, so only what tells of failures stays in memory.
        responses = responses.select("model", "condition", "reply", "error")
        if self.run.manifest.grader:
            driver.run(GRADE, lambda: self._grade(driver))
        driver.run(SCORE, self.run.write_scores)
        driver.run(REPORT, self._report)
        self._require_ended_batches(responses)
        if isinstance(self._ungraded, BatchesRunning):
            raise self._ungraded
        self._check(driver)
        if self.run.manifest.criteria:
            driver.run(ACCEPT, lambda: self._acceptance)
        if self.run.manifest.scheduled:
            driver.run(COMPARE, self._compare_with_previous)
        self._note(under_way=False)
        self._require_every_reply(responses)
        if self._ungraded:
            raise self._ungraded

    def resumable(self) -> AbstractContextManager[None]:
        return resumable(self.config.artifacts, self.advice, {"run": self.run.path})

    def sign(self, flow_run: FlowRun) -> None:
        manifest = self.run.manifest
        if flow_run.id not in [other.id for other in manifest.flow_runs]:
            manifest.flow_runs.append(flow_run)
            manifest.write(self.run.path)

    def begin(self) -> None:
        self.asking.begin()

    def _read_replies(self, responses: pl.DataFrame) -> pl.DataFrame:
        read = tables.write_responses(self.run, responses)
        for warning in tables.cut_off(read) + tables.said_nothing(read):
            log.warning("%s", warning)
        if cost := tables.describe_cost(read):
            log.info("%s", cost)
        if wasted := self.asking.engine.ledger.wasted():
            log.warning("Up to $%.4f more was billed for requests that brought no reply.", wasted)
        return read

    def _grade(self, driver: Driver) -> None:
        from armor.workspace.grading import have_graded

        if grader := grader_of(self.run.manifest, self.config):
            engine = self.asking.engine
            self._ungraded = have_graded(self.run, grader, engine, self.advice, driver.cached)

    def _report(self) -> Path:
        from armor.report.writing import analysis_of, write_report

        analysis = analysis_of(self.run)
        self._acceptance = analysis.acceptance
        return write_report(self.run, analysis)

    def _require_ended_batches(self, responses: pl.DataFrame) -> None:
        """Before the steps that would draw conclusions from half a run."""
        if waiting := tables.in_batches(responses):
            raise BatchesRunning(
                f"{tables.describe_failures(responses)}\n{waiting:,} of {responses.height:,} calls "
                f"are in batches, which can take a day. {self.advice}",
                {"run": self.run.path, "failed": tables.failures(responses)["calls"].sum()},
                self.run.id,
            )

    def _check(self, driver: Driver) -> None:
        """Where reasons were asked for. It follows the report, which it may not cost a paid run."""
        explained = any(condition.reasons for condition in self.run.manifest.conditions)
        if not (explained or self.run.has(schemas.FINDINGS)):
            return
        if not self.config.sources:
            log.warning("The reasons are not checked: %s has no `sources`.", self.config.file.name)
            return
        from armor.workspace.checking import Checking

        try:
            Checking(self.config).of_run(self.run, self.advice, driver.cached)
        except InputError as error:
            message = f"{error}\nThe run is scored, but its reasons are not checked. {self.advice}"
            raise WorkRemains(message, {"run": self.run.path}) from error
        except WorkRemains as remains:
            raise WorkRemains(str(remains), {"run": self.run.path}) from None
        self._report()

    def _compare_with_previous(self) -> "Comparison | None":
        """With the scheduled run before it. The comparison is kept in the run's folder."""
        from armor.evaluation.comparison import compare_runs
        from armor.report.comparison import comparison_markdown, summary

        previous = previous_run(Store(self.config.artifacts), self.run)
        if previous is None:
            log.info("This is the first scheduled run of its benchmark: nothing to compare with.")
            return None
        comparison = compare_runs(previous, self.run)
        write_text(self.run.path / "comparison.md", comparison_markdown(comparison))
        write_text(self.run.path / "comparison.json", comparison.model_dump_json(indent=2) + "\n")
        log.info("%s", "\n".join(summary(comparison)))
        return comparison

    def note_alert(self, alert: str) -> None:
        self._note(alerts=[*self.run.manifest.alerts, alert])

    def _note(self, **changes: object) -> None:
        self.run.manifest.model_copy(update=changes).write(self.run.path)

    def _require_every_reply(self, responses: pl.DataFrame) -> None:
        if failed := tables.failures(responses)["calls"].sum():
            raise WorkRemains(
                f"{tables.describe_failures(responses)}\n{failed:,} of {responses.height:,} calls "
                f"have no reply, and count as unread. {self.advice}",
                {"run": self.run.path, "failed": failed},
            )


def rescore(run: Run, config: Config) -> int | None:
    """How many replies are now read differently. None if the run had no table yet."""
    from armor.report.writing import write_report

    with _holding(run):
        before = run.responses if run.has(schemas.RESPONSES) else None
        after = tables.write_responses(run, _rebuilt(run, config) if before is None else before)
        run.write_scores()
        write_report(run)
    return None if before is None else tables.rereadings(before, after).height


def _rebuilt(run: Run, config: Config) -> pl.DataFrame:
    if not run.manifest.has_calls_to_make:
        run.check(schemas.RESPONSES)
    responses = stored_responses(run, config)
    if schemas.RESPONSES.name in run.manifest.tables and tables.replied(responses).is_empty():
        raise InputError(
            f"{run.path}: its responses table is missing, and the ledger has none of its replies. "
            "Restore one of the two, or name the run's own configuration with --config."
        )
    return responses


@contextmanager
def _holding(run: Run) -> Iterator[None]:
    with exclusive(run.path / ".lock", f"run {run.id}"):
        yield


def _tell_of_changed_entries(run: Run, plan: Plan, config: Config) -> None:
    begun = identities(run, config)
    replying = set(plan.replies["model"].unique())
    for model in plan.models_to_call:
        before, now = begun[model.name], Identity.of(model)
        if model not in config.models:
            log.warning(
                "%s is asked as when the run began (%s), though %s has changed or dropped it. "
                "`armor evaluate --extend` takes the present entries and reuses what is unchanged.",
                model.name,
                model.model,
                config.file.name,
            )
        elif before != now and model.name not in replying:
            log.info("%s has no reply yet, so the run takes its changed entry.", model.name)
        elif before != now:
            log.warning(
                "%s keeps its replies, and is now sent other headers or credentials. If they "
                "choose another model, evaluate anew.",
                model.name,
            )
