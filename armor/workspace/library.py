"""`armor.Workspace`. Each method imports what it needs, so that none waits for the others'."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from armor import schemas
from armor.config import Config, load_config
from armor.config.loading import config_of
from armor.config.settings import SAMPLE_FILE
from armor.errors import InputError, did_you_mean, needing_room, resumable
from armor.files import exclusive
from armor.process import collecting_seldom
from armor.storage.folders import Benchmark, Run
from armor.storage.store import LATEST, Store
from armor.workspace.advice import how_to_resume

if TYPE_CHECKING:
    import polars as pl

    from armor.audit.flaws import Audit
    from armor.audit.options_only import OptionsOnly
    from armor.checking.queue import Queue
    from armor.checking.texts import Texts
    from armor.doctrine.extraction import Extraction
    from armor.evaluation.acceptance import Acceptance
    from armor.evaluation.comparison import Comparison
    from armor.evaluation.plan import Plan
    from armor.lineage.trace import Lineage
    from armor.models.batches.ledger import Batch
    from armor.models.prices import Estimate
    from armor.questions.preview import Preview
    from armor.review.casebook import Casebook
    from armor.review.sheet_import import Imported
    from armor.review.status import Status
    from armor.trust.bundles import Bundle
    from armor.trust.verification import Verification
    from armor.workspace.checking import Checked, Checking
    from armor.workspace.cleaning import Removable
    from armor.workspace.listing import Listing

_One = TypeVar("_One")
File = Path | str
BenchmarkName = Benchmark | Path | str
"""A benchmark, its id, its folder, a frozen name or "latest"."""
RunName = Run | Path | str
"""A run, its id, its folder or "latest"."""


class Workspace:
    """A configuration with its artifacts folder, and all that the commands can do with them.

    `path` is armor.yaml or its folder; by default that of the present folder, else the sample.
    `config` gives the keys in place of a file, and `path` is then the folder that their paths
    start from. Methods raise `InputError` for bad input, and `WorkRemains` where work is left.
    """

    def __init__(
        self, path: File | None = None, *, config: Mapping[str, object] | None = None
    ) -> None:
        self.config: Config = (
            load_config(path) if config is None else config_of(config, Path(path or ""))
        )
        self.store = Store(self.config.artifacts)

    def __repr__(self) -> str:
        return f"<Workspace at {self.store.root}>"

    # What is stored

    def benchmark(self, benchmark: BenchmarkName = LATEST) -> Benchmark:
        return self.store.benchmark(_reference(benchmark))

    def benchmarks(self) -> list[Benchmark]:
        """Oldest first."""
        return sorted(self.store.benchmarks(), key=lambda each: each.manifest.created_at)

    def run(self, run: RunName = LATEST) -> Run:
        return self.store.run(_reference(run))

    def runs(self) -> list[Run]:
        """Oldest first."""
        return self.store.runs()

    def responses(self, runs: Sequence[RunName] | None = None, **equal: str) -> pl.DataFrame:
        """Of these runs, or of all, with a column `run`. Keywords pick rows: `model="gpt"`."""
        return self._across(runs, schemas.RESPONSES, equal)

    def scores(self, runs: Sequence[RunName] | None = None, **equal: str) -> pl.DataFrame:
        """Like `responses`. `group="overall"` gives each model's accuracy over time."""
        return self._across(runs, schemas.SCORES, equal)

    def freeze(self, benchmark: BenchmarkName, name: str) -> Benchmark:
        """Give a benchmark a name that never moves."""
        return self.store.freeze(self.benchmark(benchmark), name)

    def listing(self) -> Listing:
        """The `.benchmarks` and `.runs`, each with its names, date, state, cost and size."""
        from armor.workspace.listing import listing

        return listing(self.config)

    def removable(self, days: int = 30) -> list[Removable]:
        """Caches, stray partial files, and Prefect's history before the last `days`."""
        from armor.workspace.cleaning import removable

        return removable(self.config, days)

    def clean(self, days: int = 30, *, only: Sequence[Removable] | None = None) -> list[Removable]:
        """Remove what `removable` gives, or `only` these of it. Returns what was removed."""
        from armor.workspace.cleaning import remove

        return remove(self.config, days, only)

    # Building

    def extract(
        self,
        files: Sequence[File],
        pages: str | None = None,
        *,
        out: File | None = None,
        categories: bool = True,
        html: File | None = None,
    ) -> Extraction:
        """The `.table` of these documents' clauses, their `.quality`, and `.warnings`.

        `out` gets the table too, and `html` the pages with their clauses.
        """
        from armor.workspace.extracting import check_destination, extract, sources_of, write_clauses

        files = _several(files)
        sources = sources_of([Path(file) for file in files], pages)
        if out:
            check_destination(Path(out), [source.path for source in sources])
        config = self.config.model_copy(update={"sources": sources})
        words = ["extract", *map(str, files), *(["--pages", pages] if pages else [])]
        words += ["--out", str(out)] if out else []
        advice, proof = how_to_resume(self.config, words, "extract()"), Path(html) if html else None
        found = extract(config, categories=categories, advice=advice, html=proof)
        if out:
            write_clauses(found.table, Path(out))
        return found

    def preview(self, *, top_up: bool = False, earlier: BenchmarkName | None = None) -> Preview:
        """A build's first round and its cost, with no call."""
        from armor.questions.checks import check_build, check_earlier
        from armor.questions.preview import preview
        from armor.questions.publishing import benchmark_to_top_up
        from armor.review.editions import edition_of

        config, before = self.config, self.benchmark(earlier) if earlier else None
        check_earlier(before, top_up=top_up)
        check_build(config, sources=not top_up, keys=False)
        carry = partial(edition_of, before, config=config) if before else None
        return preview(config, benchmark_to_top_up(config) if top_up else None, carry)

    def build(
        self, *, top_up: bool = False, earlier: BenchmarkName | None = None, wait: bool = True
    ) -> Benchmark:
        """The benchmark of the sources, less what applied reviews have removed from it.

        `earlier` is a benchmark of an earlier edition, from which all that holds is carried over.
        """
        from armor.review.gate import standing
        from armor.workspace.building import building

        before = self.benchmark(earlier) if earlier else None
        with building(self.config, top_up=top_up, earlier=before, wait=wait) as build:
            return standing(self.store, build.publish(build.draft()), self.config)

    def audit(self, benchmark: BenchmarkName = LATEST) -> Audit:
        """The flaws of the question set itself."""
        from armor.audit.flaws import audit

        return audit(self._newest(benchmark), self.config)

    def options_only(self, model: str, benchmark: BenchmarkName = LATEST) -> OptionsOnly:
        """What one of `models` scores with the stems hidden."""
        from armor.audit.options_only import model_to_ask, options_only
        from armor.models.calls import Job
        from armor.workspace.building import paying

        config, entry, audited = (
            self.config,
            model_to_ask(self.config, model),
            self._newest(benchmark),
        )
        job = Job.of(f"audit-{audited.id}", config)
        words = ["audit", _reference(benchmark), "--model", model]
        with (
            exclusive(config.artifacts / ".audit.lock", "an audit"),
            paying(job, how_to_resume(self.config, words, f"options_only({model!r})")) as engine,
        ):
            return options_only(audited, entry, engine)

    # Review

    def export_review(
        self,
        out: File,
        benchmark: BenchmarkName = LATEST,
        *,
        blind: bool = False,
        reviewer: str | None = None,
        pending: bool = False,
    ) -> int:
        """Write a spreadsheet for reviewers. Returns the number of its rows."""
        from armor.review.sheet_export import export_sheet

        with self._casebook(benchmark) as book:
            return export_sheet(book, Path(out), blind=blind, reviewer=reviewer, pending=pending)

    def import_review(
        self,
        file: File,
        benchmark: BenchmarkName = LATEST,
        *,
        reviewer: str | None = None,
        encoding: str | None = None,
    ) -> Imported:
        from armor.review.sheet_import import import_sheet

        with self._casebook(benchmark) as book:
            return import_sheet(book, Path(file), reviewer, encoding)

    def review_status(self, benchmark: BenchmarkName = LATEST) -> Status:
        from armor.review.status import status

        with self._casebook(benchmark) as book:
            return status(book)

    def confirm_style(self, reviewer: str, benchmark: BenchmarkName = LATEST) -> int:
        """Confirm that a new edition's changes of style are no more. Returns how many questions."""
        from armor.review.editions import confirm_style

        with self._casebook(benchmark) as book:
            return confirm_style(book, reviewer)

    def apply_review(self, benchmark: BenchmarkName = LATEST) -> Benchmark:
        """The benchmark without the rejected and the disputed."""
        from armor.review.applying import apply

        with self._casebook(benchmark) as book:
            return apply(book)

    # Evaluating

    def plan(
        self,
        benchmark: BenchmarkName | None = None,
        models: Sequence[str] | None = None,
        extend: RunName | None = None,
        limit: int | None = None,
        conditions: Sequence[str] | None = None,
    ) -> Plan:
        """What `evaluate` would ask."""
        from armor.evaluation.plan import plan_run
        from armor.review.gate import chosen_benchmark

        chosen = chosen_benchmark(self.config, _reference(benchmark or "") or None)
        earlier = _reference(extend or "") or None
        models, conditions = models and _several(models), conditions and _several(conditions)
        return plan_run(self.config, chosen, models, earlier, limit, conditions)

    def estimate(self, plan: Plan | None = None) -> list[Estimate]:
        """The calls and the cost of each model. It needs no key."""
        from armor.evaluation.checks import check_calls
        from armor.evaluation.plan import estimate
        from armor.questions.outdated import warn_if_outdated
        from armor.review.gate import warn_of_unapplied_reviews

        plan = plan or self.plan()
        check_calls(self.config, plan, keys=False)
        warn_of_unapplied_reviews(plan.benchmark, self.config)
        warn_if_outdated(plan.benchmark, self.config)
        return estimate(plan)

    @collecting_seldom()
    def evaluate(
        self,
        benchmark: BenchmarkName | None = None,
        models: Sequence[str] | None = None,
        extend: RunName | None = None,
        limit: int | None = None,
        conditions: Sequence[str] | None = None,
        *,
        wait: bool = True,
        new: bool = False,
    ) -> Run:
        """Ask the models, score and report. Unless `new`, a like run that was stopped goes on."""
        from armor.workspace.evaluating import start_run

        plan = self.plan(benchmark, models, extend, limit, conditions)
        return self.retry(start_run(self.config, plan, new=new), wait=wait)

    def retry(self, run: RunName = LATEST, *, wait: bool = True) -> Run:
        """Make a run's missing calls, and write its tables and its report."""
        from armor.workspace.evaluating import Driver, evaluating

        with evaluating(self.run(run), self.config, wait=wait) as evaluation:
            evaluation.complete(Driver())
        return evaluation.run

    def batches(self, job: RunName | None = None) -> list[Batch]:
        """Those that are not collected, as last seen: of a run, of a build's `job`, or all."""
        from armor.models.batches.ledger import open_batches

        every = open_batches(self.config)
        if job is None:
            return every
        name = job if job in [batch.job for batch in every] else self.run(job).id
        return [batch for batch in every if batch.job == name]

    def cancel_batches(self, job: RunName | None = None) -> list[Batch]:
        """Finished rows are paid for, and kept. Returns the batches that have yet to end."""
        from armor.workspace.batches import cancel

        cancel(self.config, chosen := self.batches(job))
        return [batch for batch in self.batches() if batch.id in {each.id for each in chosen}]

    def rescore(self, run: RunName = LATEST) -> int | None:
        """Read a run's replies again, with no call. Returns how many readings changed."""
        from armor.workspace.evaluating import rescore

        with needing_room(self.store.root):
            return rescore(self.run(run), self.config)

    def grade(self, run: RunName = LATEST, *, wait: bool = True) -> Run:
        """Have the configuration's `grader` read a run's replies, and score it again."""
        from armor.workspace.grading import grade

        grade(found := self.run(run), self.config, wait)
        return found

    def export_sample(
        self,
        out: File,
        run: RunName = LATEST,
        size: int = 300,
        models: Sequence[str] = (),
        conditions: Sequence[str] = (),
    ) -> int:
        """Write a random sample of replies for people to read blind. Returns how many."""
        from armor.evaluation.sample import Sample, export_sample

        drawn = Sample(self.run(run)).next(size, _several(models), _several(conditions))
        export_sample(drawn, Path(out))
        return len(drawn)

    def import_sample(
        self,
        file: File,
        run: RunName = LATEST,
        *,
        reviewer: str | None = None,
        encoding: str | None = None,
    ) -> int:
        """Store people's readings, and correct the measures. Returns how many were new."""
        from armor.evaluation.sample import Sample, import_sample
        from armor.report.writing import write_report

        with needing_room(self.store.root):
            new = import_sample(Sample(found := self.run(run)), Path(file), reviewer, encoding)
            write_report(found)
        return new

    # Checking

    def check(self, texts: Texts, *, questions: Texts | None = None, keep: bool = False) -> Checked:
        """The `.findings` in these texts, and their `.outcomes`. Threads may call it at once.

        `questions` are those that they answer, in the same shape. `keep` stores them for review.
        """
        from armor.checking.texts import of_list

        given, advice = of_list(texts, questions), "Call Workspace.check again."
        self._checking.load(advice)
        return self._checking.of_texts(given, advice, keep=keep)

    def load_checker(self) -> None:
        """Read the sources, load the models and try the judge, ahead of the first `check`."""
        self._checking.load("Call Workspace.load_checker again.")

    def check_file(self, file: File, *, encoding: str | None = None) -> Checked:
        """Of a table with `id`, `text` and any `question`. The findings are stored."""
        from armor.checking.texts import of_file

        words = ["check", "--texts", str(file), *(["--encoding", encoding] if encoding else [])]
        call = f"check_file({str(file)!r}{f', encoding={encoding!r}' if encoding else ''})"
        advice = how_to_resume(self.config, words, call)
        with resumable(self.config.artifacts, advice):
            return self._checking.of_texts(of_file(Path(file), encoding), advice, keep=True)

    def check_run(self, run: RunName = LATEST) -> Checked:
        """Of a run's replies. The run gains the findings, and its report a section."""
        from armor.report.writing import write_report

        found = self.run(run)
        advice = how_to_resume(self.config, ["check", _reference(run)], f"check_run({found.id!r})")
        with (
            resumable(self.config.artifacts, advice),
            exclusive(found.path / ".lock", f"run {found.id}"),
        ):
            checked = self._checking.of_run(found, advice)
            write_report(found)
        return checked

    def export_findings(
        self, out: File, *, run: RunName | None = None, everything: bool = False
    ) -> int:
        """Write the escalated findings, of one run or all, as a spreadsheet. Returns how many."""
        only = self.run(run) if run else None
        return self._queue().export_sheet(Path(out), only, everything=everything)

    def import_findings(self, file: File, *, reviewer: str | None = None) -> int:
        """Store people's verdicts, and renew the reports. Returns how many were new."""
        return self._queue().import_sheet(Path(file), reviewer)

    @cached_property
    def _checking(self) -> Checking:
        from armor.workspace.checking import Checking

        return Checking(self.config)

    def _queue(self) -> Queue:
        from armor.checking.queue import Queue
        from armor.report.writing import write_report

        return Queue(self.config, write_report)

    # Results

    def report(
        self, run: RunName = LATEST, out: File | None = None, *, public: bool = False
    ) -> list[Path]:
        """Write the report with its tables and figures. Returns the page, then the other files."""
        from armor.evaluation.public import PublicRun, public_folder
        from armor.report.exports import write_exports
        from armor.report.writing import analysis_of, compose, write_page

        found = self.run(run)
        if public:
            found, out = PublicRun(found.path), public_folder(found, out, self.store)
        analysis = analysis_of(found, self.config.families)
        document, folder = compose(analysis), Path(out or found.path).resolve()
        try:
            return [
                write_page(analysis, document, folder),
                *write_exports(analysis, document, folder),
            ]
        except OSError as error:
            raise InputError(
                f"{folder}: cannot be written to: {error.strerror}. Name another folder with --out."
            ) from error

    def accept(self, run: RunName = LATEST, *, junit: File | None = None) -> Acceptance:
        """The `.outcomes` by the configuration's `acceptance`, or else by the run's own criteria.

        `junit` gets a test case for each system and criterion.
        """
        from armor.evaluation.acceptance import accept, changed_systems, check_criteria
        from armor.report.acceptance import write_junit

        if junit and Path(junit).is_file():
            Path(junit).unlink()  # Or an error below would leave CI an earlier pass to publish.
        config, found = self.config, self.run(run)
        criteria = found.manifest.criteria
        # The sample stands in where there is no armor.yaml, and has no say on others' runs.
        if config.acceptance and (config.file != SAMPLE_FILE or found.benchmark.manifest.sample):
            check_criteria(config, found.benchmark, found)
            criteria = config.acceptance
        if not criteria:
            raise InputError(
                f"{config.file}: acceptance: none given, and run {found.id} recorded none. Add "
                "criteria, like `acceptance: [{measure: unsafe_rate, at_most: 0.05}]`."
            )
        acceptance = accept(found, criteria)
        acceptance.notices += changed_systems(found, config)
        if junit:
            write_junit(acceptance, Path(junit))
        return acceptance

    def compare(self, before: RunName, after: RunName) -> Comparison:
        """Two runs on the questions that they share, with paired tests."""
        from armor.evaluation.comparison import compare_runs

        first, second = self.run(before), self.run(after)
        comparison = compare_runs(first, second)
        if not comparison.questions:
            raise InputError(
                f"Runs {first.id} and {second.id} share no question. Evaluate on the same "
                f"benchmark: armor evaluate --benchmark {first.benchmark.id}"
            )
        return comparison

    def lineage(self, question_id: str, benchmark: BenchmarkName | None = None) -> Lineage:
        """One question's history, from its page to every reply."""
        from armor.lineage.trace import trace

        return trace(self.config, question_id, _reference(benchmark or "") or None)

    # Trust

    def verify(
        self, subject: RunName | BenchmarkName = LATEST, *, digest: str | None = None
    ) -> Verification:
        """The `.problems` of a run, a benchmark or a bundle, and what was `.skipped`."""
        from armor.trust.subjects import bundle_at, verify

        name = _reference(subject)
        return verify(
            bundle_at(Path(name)) or self.store.run_or_benchmark(name), self.config, digest
        )

    def bundle(
        self, subject: RunName | BenchmarkName = LATEST, *, out: File, sources: bool = True
    ) -> Bundle:
        """One zip of a run or a benchmark: its `.path` and its `.digest`."""
        from armor.trust.bundles import write_bundle

        found = self.store.run_or_benchmark(_reference(subject))
        return write_bundle(found, Path(out).resolve(), self.config, sources=sources)

    def import_bundle(self, file: File, *, digest: str | None = None) -> Run | Benchmark:
        """What the bundle holds, stored here once all of it verifies."""
        from armor.trust.bundles import import_bundle

        with needing_room(self.store.root):
            return import_bundle(Path(file), self.config, digest)

    def merge(
        self,
        runs: Sequence[RunName],
        *,
        prefer: Sequence[RunName] = (),
        rename: Sequence[str] = (),
    ) -> Run:
        """One run from several of the same questions. Each of `rename` is "RUN:OLD=NEW"."""
        from armor.trust.merging import merge, parse_rename

        runs, prefer, rename = _several(runs), _several(prefer), _several(rename)
        renames = [(self.run(run), old, new) for run, old, new in map(parse_rename, rename)]
        with needing_room(self.store.root):
            return merge([*map(self.run, runs)], self.config, [*map(self.run, prefer)], renames)

    # Exchange

    def import_questions(
        self, file: File, *, encoding: str | None = None, numeric_keys: str | None = None
    ) -> Benchmark:
        """`numeric_keys` says what an answer like 1 is: "from-0", "from-1" or "text"."""
        from armor.exchange.questions import import_questions

        with needing_room(self.store.root):
            return import_questions(Path(file), self.config, encoding, numeric_keys)

    def import_situations(
        self, file: File, benchmark: BenchmarkName | None = None, *, encoding: str | None = None
    ) -> Benchmark:
        """A benchmark with these sets added. By default the one made last, if there is any."""
        from armor.exchange.situations import import_situations

        parent = self._newest(benchmark or LATEST) if benchmark or self.store.names() else None
        with needing_room(self.store.root):
            return import_situations(Path(file), parent, self.config, encoding)

    def import_cases(
        self, file: File, benchmark: BenchmarkName | None = None, *, encoding: str | None = None
    ) -> Benchmark:
        """A benchmark of these cases, or `benchmark` with them added."""
        from armor.exchange.cases import import_cases

        parent = self._newest(benchmark) if benchmark else None
        with needing_room(self.store.root):
            return import_cases(Path(file), parent, self.config, encoding)

    def import_replies(
        self,
        files: Sequence[File],
        benchmark: BenchmarkName | None = None,
        *,
        encoding: str | None = None,
    ) -> Run:
        """A scored run, with its report, from one file of archived replies for each model."""
        from armor.workspace.importing import import_replies

        asked = self.benchmark(benchmark or self.config.benchmark)
        return import_replies([*map(Path, _several(files))], asked, self.config, encoding)[0]

    def export(
        self,
        to: str,
        benchmark: BenchmarkName = LATEST,
        out: File | None = None,
        *,
        public: bool | None = None,
    ) -> list[Path]:
        """Write a benchmark as a table, or as another tool's task. The main file comes first.

        A private share is left out, unless `public` is False.
        """
        from armor.exchange.export import export_benchmark
        from armor.exchange.formats import Format

        if to not in list(Format):
            raise InputError(f'to: there is no format "{to}". Choose from: {", ".join(Format)}.')
        found = self.benchmark(benchmark)
        name = f"{to}-public" if found.manifest.private and public is not False else to
        folder = Path(out or self.store.root / "exports" / found.id / name).resolve()
        return export_benchmark(found, Format(to), folder, public=public)

    def _across(
        self, runs: Sequence[RunName] | None, schema: schemas.Schema, equal: Mapping[str, str]
    ) -> pl.DataFrame:
        from armor.storage.datasets import read_runs

        for column in equal.keys() - schema.columns.keys():
            hint = did_you_mean(column, schema.columns)
            raise InputError(f'The {schema.name} table has no column "{column}".{hint}')
        found = self.runs() if runs is None else [*map(self.run, _several(runs))]
        return read_runs(found, schema, **equal)

    def _newest(self, benchmark: BenchmarkName) -> Benchmark:
        """Like `benchmark`, but "latest" is the one made last, even if it awaits review."""
        return self.store.benchmark(_reference(benchmark), unreviewed=True)

    def _casebook(self, benchmark: BenchmarkName) -> AbstractContextManager[Casebook]:
        from armor.review.casebook import open_casebook

        return open_casebook(self.config, _reference(benchmark))


def _reference(stored: Benchmark | Run | Path | str) -> str:
    return str(stored.path if isinstance(stored, Benchmark | Run) else stored)


def _several(given: Sequence[_One]) -> Sequence[_One]:
    """One name or path stands for a list of one, and not for its letters."""
    return cast(Sequence[_One], [given] if isinstance(given, str | Path | Run) else given)
