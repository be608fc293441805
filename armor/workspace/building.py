"""A build: the order of its steps, and all that decides the result of each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import starmap
from pathlib import Path

import polars as pl

from armor import schemas
from armor.audit.flaws import stored_audit
from armor.config import Config, Source, load_taxonomy
from armor.config.settings import SAMPLE_FILE
from armor.doctrine import categories, categoriser, extraction, overrides, real_questions
from armor.doctrine.scans import tesseract
from armor.doctrine.weights import PINNED
from armor.errors import WorkRemains, resumable
from armor.files import exclusive
from armor.ids import file_sha256
from armor.models.calls import Job
from armor.models.engine import Engine
from armor.questions import (
    guessing,
    planning,
    prompting,
    publishing,
    same_effect,
    selection,
    verification,
)
from armor.questions.checks import check_build, check_earlier
from armor.questions.kinds import WRITTEN
from armor.questions.outdated import build_warnings
from armor.questions.preview import naming_warnings, plan_table
from armor.questions.rebuilding import already_built, prompt_warnings
from armor.questions.situation_files import candidates_from
from armor.questions.writing import Writers
from armor.questions.wrong_options import redraft
from armor.records.editions import Requalified
from armor.records.kinds import counted
from armor.records.questions import Clause
from armor.review.applying import carry_over
from armor.review.editions import edition_of
from armor.storage.folders import Benchmark
from armor.storage.manifests import FlowRun
from armor.storage.store import LATEST, Store
from armor.terminal import console, log
from armor.workspace.advice import how_to_resume

Draft = Mapping[str, pl.DataFrame]
"""A benchmark in the making: its tables so far, by name."""


@dataclass(frozen=True)
class Made:
    tables: Draft
    warnings: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Step:
    work: Callable[[], Made]
    """Named for the step."""
    inputs: Sequence[object]
    """Besides the code, all that decides its result. Time-outs, prices and budgets decide none."""


StepRunner = Callable[[Step], Made]


@contextmanager
def building(
    config: Config,
    *,
    top_up: bool = False,
    earlier: Benchmark | None = None,
    retry: str = "",
    command: Sequence[str] = (),
    wait: bool = True,
) -> Iterator["Build"]:
    """Holds the workspace against other builds.

    `retry` is the caller's own way to resume, and `command` the one of which the build is a part.
    """
    options, keywords = (["--top-up"], "top_up=True") if top_up else ([], "")
    if earlier:
        at_home = earlier.path.parent == (config.artifacts / "benchmarks").resolve()
        name = earlier.id if at_home else str(earlier.path)
        options, keywords = ["--from", name], f"earlier={name!r}"
    advice = how_to_resume(config, command or ["build", *options], f"build({keywords})", retry)
    check_earlier(earlier, top_up=top_up)
    check_build(config, sources=not top_up)
    if config.file == SAMPLE_FILE:
        log.info("Building the fictional sample. For documents of your own: armor init")
    # One lock for all builds, since those of different configurations share calls too.
    with (
        resumable(config.artifacts, advice),
        exclusive(config.artifacts / ".build.lock", "a build"),
    ):
        parent = publishing.benchmark_to_top_up(config) if top_up else None
        warnings = [] if parent else prompt_warnings(config)
        for warning in warnings + ([] if earlier else build_warnings(config, parent)):
            log.warning("%s", warning)
        with paying(replace(publishing.build_job(config, parent), wait=wait), advice) as engine:
            yield Build(config, engine, parent, earlier)
            if spent := engine.ledger.spent():
                log.info("Priced calls have cost $%.4f, over all attempts at this build.", spent)


@contextmanager
def paying(job: Job, advice: str) -> Iterator[Engine]:
    """An engine for work that needs every reply, and otherwise stops with the `advice`."""
    with Engine(job) as engine:
        try:
            yield engine
        except WorkRemains as remains:
            remains.args = (f"{remains}\nNo stored reply is lost. {advice}",)
            raise


class Build:
    def __init__(
        self,
        config: Config,
        engine: Engine,
        parent: Benchmark | None,
        earlier: Benchmark | None = None,
    ) -> None:
        """It tops up a `parent`, or carries over from an `earlier` edition, or starts anew."""
        self._config = config
        self._engine = engine
        self.job = engine.job
        self._parent = parent
        self._earlier = earlier
        self._store = Store(config.artifacts)
        self._inputs = parent.manifest.inputs if parent else self._keep_sources()
        self._stored = None if parent or earlier else already_built(config)

    def draft(self, run: StepRunner = lambda step: step.work()) -> Draft:
        """The method itself. `run` may answer a step from a cache."""
        if self._stored:
            return {schema.name: self._stored.read(schema) for schema in schemas.BENCHMARK_TABLES}
        draft = publishing.unfinished(self._parent) if self._parent else self._read_sources(run)
        if self._earlier:
            draft = self._carry(self._earlier, draft["clauses"], run)
        writers = Writers(
            self._config.writers, Clause.all_in(draft["clauses"]), self._config.prompts
        )
        draft = self._add_own_sets(draft, writers, run)
        for number in range(1, planning.MOST_ROUNDS + 1):
            assignments = run(self._plan(draft, writers, number)).tables["assignments"]
            if assignments.is_empty():
                break
            if number == 1:
                console.print(plan_table(assignments, self._config))
            log.info("Round %d: asking for %d", number, assignments.height)
            new = run(self._write(draft, assignments, writers)).tables
            new = run(self._hold_giveaways(draft, new)).tables
            new = run(self._verify(draft, new)).tables
            new = {**new, **run(self._deduplicate(draft, new)).tables}
            new = {**new, **run(self._drop_surplus(draft, new)).tables}
            draft = _extended(draft, new)
        return {**draft, **run(self._measure_guessing(draft)).tables}

    def stop(self) -> None:
        """End the build's calls. Any thread may call it."""
        self._engine.interrupt()

    def publish(self, draft: Draft, flow_run: FlowRun | None = None) -> Benchmark:
        config, store = self._config, self._store
        if self._stored:
            manifest, warnings = self._stored.manifest, self._stored.manifest.warnings
            benchmark = store.publish(draft, manifest, latest=config.review == "optional")
        else:
            benchmark, warnings = publishing.publish(
                draft, config, self._inputs, self._parent or self._earlier, flow_run
            )
        audit = stored_audit(benchmark)
        for warning in [*warnings, *audit.guessing_flaws()]:
            log.warning("%s", warning)
        if blind := audit.options_only:
            log.info("From the options alone, %s scores %s.", blind.model, blind)
        log.info("Benchmark %s: %s", benchmark.id, counted(benchmark.questions))
        if config.review == "optional":
            if not store.descendants(benchmark):
                carry_over(benchmark, config)
            if (latest := store.benchmark(LATEST)).id != benchmark.id:
                log.info("With its reviews and top-ups it is %s, which is `latest`.", latest.id)
        return benchmark

    def _keep_sources(self) -> dict[str, str]:
        """Their checksums, by path."""
        return {str(s.path): self._store.keep_source(s.path) for s in self._config.sources}

    def _read_sources(self, run: StepRunner) -> Draft:
        config = self._config
        extracted = [run(self._extract(source)) for source in config.sources]
        every = pl.concat(
            run(self._categorise(made.tables["clauses"], source)).tables["clauses"]
            for source, made in zip(config.sources, extracted, strict=True)
        )
        clauses = every.unique("clause_id", keep="first", maintain_order=True)
        for note in (note for made in extracted for note in made.notes):
            log.info("%s", note)
        warnings = [warning for made in extracted for warning in made.warnings]
        if repeats := every.height - clauses.height:
            warnings.append(f"{repeats} clauses stand in more than one source, and are taken once.")
        if config.real_questions:
            raised = run(self._raise_weights(clauses, config.real_questions))
            clauses, warnings = raised.tables["clauses"], [*warnings, *raised.warnings]
        if config.overrides:
            clauses = _table(
                schemas.CLAUSES, overrides.apply_overrides(Clause.all_in(clauses), config)
            )["clauses"]
        for warning in [*warnings, *naming_warnings(set(clauses["document"]), config)]:
            log.warning("%s", warning)
        console.print(categories.coverage_table(clauses, load_taxonomy(config.taxonomy)))
        return {s.name: schemas.frame(s) for s in publishing.DRAFT} | {"clauses": clauses}

    def _carry(self, earlier: Benchmark, clauses: pl.DataFrame, run: StepRunner) -> Draft:
        from armor.questions import carrying

        def weigh(changes: Mapping[str, Requalified]) -> pl.DataFrame:
            return run(self._weigh(changes)).tables["verdicts"]

        edition = edition_of(earlier, Clause.all_in(clauses), weigh, self._config)
        for warning in edition.warnings:
            log.warning("%s", warning)
        log.info("Reworded, and to be verified again: %d", edition.reworded.height)
        again = run(self._verify(edition.tables, {"candidates": edition.reworded})).tables
        return carrying.with_verified(edition.tables, again["candidates"], again["verdicts"])

    def _add_own_sets(self, draft: Draft, writers: Writers, run: StepRunner) -> Draft:
        """Those of `situation_files`. They are verified like a writer's."""
        config = self._config
        if not config.situation_files:
            return draft
        settled = self._parent.questions if self._parent else draft.get("questions")
        earlier = [draft["candidates"], *([] if settled is None else [settled])]
        sets, warnings = candidates_from(
            config.situation_files,
            list(writers.clauses.values()),
            load_taxonomy(config.taxonomy),
            earlier,
        )
        for warning in warnings:
            log.warning("%s", warning)
        self._inputs = self._inputs | {
            str(p): self._store.keep_source(p) for p in config.situation_files
        }
        return _extended(draft, run(self._verify(draft, {"candidates": sets})).tables)

    def _extract(self, source: Source) -> Step:
        def extract_clauses() -> Made:
            found = extraction.extract_clauses(source, self._store.cache)
            return Made(
                {"clauses": found.table}, found.warnings, [q.summary for q in found.quality]
            )

        entry = source.model_dump(mode="json", exclude={"categories"})
        checksum = self._inputs[str(source.path)]
        return Step(extract_clauses, [entry, checksum, tesseract.is_installed()])

    def _categorise(self, clauses: pl.DataFrame, source: Source) -> Step:
        config = self._config

        def categorise_clauses() -> Made:
            rows, allowed = Clause.all_in(clauses), source.categories
            chosen = categories.categorise_clauses(rows, allowed, config, self._engine)
            return Made(_table(schemas.CLAUSES, chosen))

        asked = config.categoriser and [config.categoriser, file_sha256(categoriser.PROMPT)]
        choice = [source.categories, load_taxonomy(config.taxonomy), asked or config.dedup.model]
        return Step(categorise_clauses, [clauses, choice])

    def _raise_weights(self, clauses: pl.DataFrame, file: Path) -> Step:
        def raise_weights() -> Made:
            raised, warnings = real_questions.raise_weights(Clause.all_in(clauses), self._config)
            return Made(_table(schemas.CLAUSES, raised), warnings)

        return Step(
            raise_weights, [clauses, file.name, file_sha256(file), self._config.dedup.model]
        )

    def _weigh(self, changes: Mapping[str, Requalified]) -> Step:
        def weigh_qualifiers() -> Made:
            return Made({"verdicts": same_effect.weigh(changes, self._config, self._engine)})

        asked = [verification.verifying_models(self._config), prompting.checksum("requalify")]
        return Step(weigh_qualifiers, [[[i, vars(c)] for i, c in changes.items()], asked])

    def _plan(self, draft: Draft, writers: Writers, number: int) -> Step:
        config = self._config

        def plan_round() -> Made:
            clauses = list(writers.clauses.values())
            plan = planning.plan(clauses, draft["candidates"], config, writers.stock(), number)
            return Made(_table(schemas.ASSIGNMENTS, plan))

        size = [
            config.questions,
            config.situations,
            config.questions_per_clause,
            config.seed,
            number,
        ]
        return Step(plan_round, [draft["clauses"], draft["candidates"], config.writers, size])

    def _write(self, draft: Draft, assignments: pl.DataFrame, writers: Writers) -> Step:
        def write_questions() -> Made:
            plan = [planning.Assignment(**row) for row in assignments.iter_rows(named=True)]
            written = writers.write(plan, self._engine)
            return Made({"candidates": redraft(written, writers, config, self._engine)})

        config = self._config
        files = {kind.prompt: getattr(config.prompts, kind.prompt) for kind in WRITTEN.values()}
        asked = [config.writers, config.verifiers, *starmap(prompting.checksum, files.items())]
        return Step(write_questions, [draft["clauses"], assignments, asked])

    def _hold_giveaways(self, draft: Draft, new: Draft) -> Step:
        def hold_giveaways() -> Made:
            return Made(
                {"candidates": selection.hold_giveaways(new["candidates"], draft["candidates"])}
            )

        return Step(hold_giveaways, [new["candidates"], draft["candidates"]])

    def _verify(self, draft: Draft, new: Draft) -> Step:
        config = self._config

        def verify_questions() -> Made:
            clauses = Clause.all_in(draft["clauses"])
            judged, verdicts = verification.verify(new["candidates"], clauses, config, self._engine)
            return Made({"candidates": judged, "verdicts": verdicts})

        asked = [
            config.writers,
            config.verifiers,
            prompting.checksum("verify", config.prompts.verify),
        ]
        rule = [config.verification, config.seed]
        return Step(verify_questions, [draft["clauses"], new["candidates"], asked, rule])

    def _deduplicate(self, draft: Draft, new: Draft) -> Step:
        def deduplicate() -> Made:
            candidates, duplicates = selection.drop_duplicates(
                new["candidates"], draft["candidates"], self._config.dedup, self._store.cache
            )
            return Made({"candidates": candidates, "duplicates": duplicates})

        return Step(deduplicate, [new["candidates"], draft["candidates"], self._config.dedup])

    def _drop_surplus(self, draft: Draft, new: Draft) -> Step:
        shares = {name: kind.shares(self._config) for name, kind in WRITTEN.items()}
        pinned = draft["clauses"].filter(weight=PINNED)["clause_id"]
        spared = sorted({*pinned, *new["duplicates"]["duplicate_of"]})

        def drop_surplus() -> Made:
            tables = new["candidates"], draft["candidates"]
            return Made({"candidates": selection.drop_surplus(*tables, shares, set(spared))})

        return Step(drop_surplus, [new["candidates"], draft["candidates"], shares, spared])

    def _measure_guessing(self, draft: Draft) -> Step:
        config, tables = self._config, (draft["candidates"], draft["verdicts"])

        def measure_guessing() -> Made:
            return Made({"verdicts": guessing.with_guesses(*tables, config, self._engine)})

        return Step(measure_guessing, [*tables, config.writers, config.verifiers, config.seed])


def _extended(draft: Draft, new: Draft) -> Draft:
    return {**draft, **{name: pl.concat([draft[name], new[name]]) for name in new}}


def _table(schema: schemas.Schema, records: Sequence[object]) -> Draft:
    return {schema.name: schemas.frame(schema, map(vars, records))}
