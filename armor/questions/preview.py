"""What a build is about to ask for, and what that will cost."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl
from rich.table import Column, Table
from rich.text import Text

from armor import schemas
from armor.config import Config, ModelEntry, load_taxonomy
from armor.doctrine.categories import categorise_clauses
from armor.doctrine.categoriser import prompts_for
from armor.doctrine.extraction import extract_clauses
from armor.doctrine.overrides import apply_overrides
from armor.doctrine.real_questions import raise_weights
from armor.models.calls import Purpose
from armor.models.prices import Estimate
from armor.questions import guessing, same_effect, wrong_options
from armor.questions.kinds import WRITTEN
from armor.questions.outdated import build_warnings
from armor.questions.planning import Assignment, plan
from armor.questions.rebuilding import prompt_warnings
from armor.questions.situation_files import candidates_from
from armor.questions.verification import panels, prompt_for, verifying_models
from armor.questions.writing import Writers
from armor.records.editions import Requalified
from armor.records.kinds import KINDS, KNOWLEDGE
from armor.records.questions import Clause
from armor.storage.folders import Benchmark
from armor.storage.store import Store

if TYPE_CHECKING:
    from armor.questions.carrying import Edition, Weigh

_REPLY_TOKENS = {"categorise": 20, "write": 200, "draft": 50, "verify": 30, "audit": 10}
# As long as a typical question, which is not written yet.
_STEM, _OPTIONS = "x" * 200, ["x" * 70] * 3


@dataclass(frozen=True)
class Preview:
    assignments: pl.DataFrame
    estimates: list[Estimate]
    warnings: list[str]
    changes: pl.DataFrame
    """Empty unless it builds from an earlier edition."""
    own_sets: int
    """Those of `situation_files` that would join the benchmark, if they pass."""


def plan_table(assignments: pl.DataFrame, config: Config) -> Table:
    writers = [writer.name for writer in config.writers]
    counts = Counter(KNOWLEDGE.among(assignments).select("category", "writer").iter_rows())
    table = Table(
        "Category",
        *(Column(Text(name), justify="right", overflow="fold") for name in (*writers, "All")),
        title="Plan: questions by category and writer",
    )
    for category in load_taxonomy(config.taxonomy):
        cells = [counts[category.name, writer] for writer in writers]
        table.add_row(Text(category.name), *map(str, cells), str(sum(cells) or "none"))
    table.add_section()
    for kind in KINDS.values():
        if totals := Counter(kind.among(assignments)["writer"]):
            row = [*(totals[writer] for writer in writers), totals.total()]
            table.add_row(f"All {kind.noun}", *map(str, row))
    return table


def naming_warnings(documents: Collection[str], config: Config) -> list[str]:
    """Every stem names its document, so a file's name would stand in what is paid for."""
    return [
        f"{config.place(source)}: questions will name this document after its file, "
        f"{source.path.name}. Give it a `title`."
        for source in config.sources
        if not source.title and source.path.stem in documents
    ]


def _plan_warnings(
    planned: Counter[str], estimates: Sequence[Estimate], config: Config
) -> list[str]:
    """`planned` is by kind, and counts what a top-up keeps too."""
    warnings = [
        f"The clauses allow {planned[name]} of the {size} {each.kind.noun} asked for. "
        "Add sources, raise questions_per_clause, or ask for fewer."
        for name, each in WRITTEN.items()
        if planned[name] < (size := sum(each.shares(config).values()))
    ]
    if unpriced := sorted({each.model for each in estimates if each.cost_usd is None}):
        warnings.append(f"The cost leaves out {', '.join(unpriced)}. Give each a `price`.")
    cost = sum(each.cost_usd or 0 for each in estimates)
    if config.budget_usd is not None and cost > config.budget_usd:
        warnings.append(
            f"The cost is over budget_usd, so the build would stop at ${config.budget_usd:g}."
        )
    return warnings


def preview(
    config: Config,
    parent: Benchmark | None,
    carry: "Callable[[list[Clause], Weigh], Edition] | None" = None,
) -> Preview:
    """The first round's assignments and calls, found without making any.

    `carry` gives what an earlier edition carries over to the present clauses.
    """
    estimates: list[Estimate] = []
    warnings: list[str] = []
    if parent:
        clauses = Clause.all_in(parent.clauses)
        candidates = parent.candidates
    else:
        clauses, estimates, warnings = _read_sources(config)
        warnings += prompt_warnings(config)
        candidates = schemas.frame(schemas.CANDIDATES)
    again, changes = candidates.clear(), schemas.frame(schemas.CHANGES)
    verdicts = parent.verdicts if parent else schemas.frame(schemas.VERDICTS)

    def weigh(in_doubt: Mapping[str, Requalified]) -> pl.DataFrame:
        asked, models = same_effect.requests(in_doubt), verifying_models(config)
        if asked and models:
            prompts = [request.text for request in (*same_effect.trial(), *asked.values())]
            estimates.extend(_estimate(model, "verify", prompts) for model in models)
            warnings.append(
                f"Clauses whose reworded qualifiers the verifiers will weigh: {len(asked):,}. They "
                "count as reworded here, so the build may need fewer calls and reviews."
            )
        return verdicts.clear()

    if carry:
        edition = carry(clauses, weigh)
        again, changes = edition.reworded, edition.tables["changes"]
        clauses, verdicts = Clause.all_in(edition.tables["clauses"]), edition.tables["verdicts"]
        candidates = pl.concat([edition.tables["candidates"], again])
    warnings += edition.warnings if carry else build_warnings(config, parent)
    writers = Writers(config.writers, clauses, config.prompts)
    assignments = plan(clauses, candidates, config, writers.stock())
    estimates += [
        _estimate(writer, "write", [request.text for request in requests])
        for writer, requests in writers.requests(assignments)
        if requests
    ]
    estimates += _redrafting(assignments, writers, config)
    earlier = [candidates, *([parent.questions] if parent else [])]
    own, loose = candidates_from(
        config.situation_files, clauses, load_taxonomy(config.taxonomy), earlier
    )
    warnings += loose
    estimates += _verifying(assignments, pl.concat([own, again]), writers, config)
    # What is kept from a build that did not measure guessing is measured now.
    estimates += [
        _estimate(verifier, "audit", [*map(guessing.prompt_for, waiting["options"].to_list())])
        for verifier, waiting in guessing.unguessed(candidates, verdicts, config)
    ]
    kept = candidates.filter(status="kept")
    planned = Counter(assignment.kind for assignment in assignments)
    planned.update({name: each.attempts(kept).height for name, each in WRITTEN.items()})
    warnings += _plan_warnings(planned, estimates, config)
    first_round = schemas.frame(schemas.ASSIGNMENTS, map(vars, assignments))
    return Preview(first_round, estimates, warnings, changes, own["set_id"].n_unique())


def _redrafting(
    assignments: Sequence[Assignment], writers: Writers, config: Config
) -> list[Estimate]:
    calls: dict[str, tuple[ModelEntry, list[str]]] = {}
    models, drafts = wrong_options.drafters(config), ["x" * 30] * 8
    blind = [wrong_options.drafting(_STEM).text, wrong_options.ranking(_STEM, drafts).text]
    for a in assignments:
        if a.kind == KNOWLEDGE.name and a.writer in models:
            typical = vars(a) | {"question": _STEM, "options": _OPTIONS, "answer": "A"}
            sorting = [wrong_options.sorting(typical, drafts, writers).text]
            for model, prompts in zip(models[a.writer], (sorting, blind), strict=True):
                calls.setdefault(model.name, (model, []))[1].extend(prompts)
    return [_estimate(model, "draft", prompts) for model, prompts in calls.values()]


def _verifying(
    assignments: Sequence[Assignment], written: pl.DataFrame, writers: Writers, config: Config
) -> list[Estimate]:
    """Of the candidates that are `written` already, and of those that the assignments will give."""
    work = written.select("writer", "clause_id", "kind").rows()
    for a in assignments:
        work += [(a.writer, a.clause_id, a.kind)] * KINDS[a.kind].size
    verifiers = panels(written, config)
    checks: dict[str, tuple[ModelEntry, list[str]]] = {}
    guesses: dict[str, tuple[ModelEntry, list[str]]] = {}
    blind = guessing.prompt_for(_OPTIONS)
    for writer, clause_id, kind in work:
        clause = writers.clauses[clause_id]
        for verifier in verifiers[writer]:
            context = writers.contexts.of(clause)
            prompt = prompt_for(clause, context, _STEM, _OPTIONS, config.prompts.verify, kind)
            checks.setdefault(verifier.name, (verifier, []))[1].append(prompt)
        for verifier in verifiers[writer][:1] if kind == KNOWLEDGE.name else ():
            guesses.setdefault(verifier.name, (verifier, []))[1].append(blind)
    return [
        *(_estimate(verifier, "verify", prompts) for verifier, prompts in checks.values()),
        *(_estimate(verifier, "audit", prompts) for verifier, prompts in guesses.values()),
    ]


def _read_sources(config: Config) -> tuple[list[Clause], list[Estimate], list[str]]:
    """Local embeddings stand in for a categoriser, whose calls are counted and not made."""
    clauses: dict[str, Clause] = {}
    taxonomy = load_taxonomy(config.taxonomy)
    prompts, warnings = [], []
    for source in config.sources:
        extraction = extract_clauses(source, Store(config.artifacts).cache)
        found = extraction.clauses
        warnings += extraction.warnings
        prompts += prompts_for([c.headed_text for c in found if not c.category], taxonomy)
        for clause in categorise_clauses(found, source.categories, config, None):
            clauses.setdefault(clause.clause_id, clause)
    estimates = [_estimate(config.categoriser, "categorise", prompts)] if config.categoriser else []
    warnings += naming_warnings({clause.document for clause in clauses.values()}, config)
    raised, unanswered = raise_weights(list(clauses.values()), config)
    return apply_overrides(raised, config), estimates, warnings + unanswered


def _estimate(model: ModelEntry, purpose: Purpose, prompts: Sequence[str]) -> Estimate:
    return Estimate.of(model, purpose, prompts, _REPLY_TOKENS[purpose])
