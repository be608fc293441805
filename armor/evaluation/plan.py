"""What a run has still to do, and what that would cost, worked out with no call and no server."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import polars as pl

from armor.config import Config, ModelEntry
from armor.errors import InputError, did_you_mean
from armor.evaluation.archive import identities, reused_replies, stored_replies, unanswered
from armor.evaluation.conditions import applying_to, check_clauses, chosen_conditions, retrieve
from armor.evaluation.grader import labelled_replies, request_for
from armor.evaluation.sheet import (
    NEEDS_OPTIONS,
    asked_questions,
    checksums,
    question_sheet,
    requests_for,
    rows_of,
    sheet_of,
)
from armor.models.batches.ledger import open_batches
from armor.models.identity import Identity, has_been_replaced, mended
from armor.models.prices import Estimate
from armor.models.providers import unset_variables
from armor.schemas import PLAIN
from armor.schemas.build import VARIANTS
from armor.storage.folders import Benchmark, Run
from armor.storage.manifests import Condition, RunManifest
from armor.storage.store import Store
from armor.terminal import log

ASSUMED_REPLY_TOKENS = 50
"""An answer with a sentence or two around it. A reasoning model writes many times as much."""

ASSUMED_REASONS_TOKENS = 150
"""What a rule and its citation add."""

ASSUMED_PROSE_TOKENS = 300
"""A reply that is given no form."""

_CAPS = ("max_tokens", "max_completion_tokens")


@dataclass(frozen=True)
class Plan:
    benchmark: Benchmark
    manifest: RunManifest
    sheet: pl.DataFrame
    replies: pl.DataFrame
    """Rows of the responses table that need no call."""
    retrieval: pl.DataFrame | None = None
    """For a new run to keep."""

    @cached_property
    def calls(self) -> list[tuple[ModelEntry, pl.DataFrame]]:
        """Each model that has calls to make, with those rows of the sheet."""
        every = [(m, unanswered(self.sheet, m, self.replies)) for m in self.manifest.models]
        return [(model, rows) for model, rows in every if rows.height]

    @property
    def models_to_call(self) -> list[ModelEntry]:
        return [model for model, _ in self.calls]


def plan_run(
    config: Config,
    benchmark: Benchmark,
    models: Sequence[str] | None = None,
    extend: str | None = None,
    limit: int | None = None,
    conditions: Sequence[str] | None = None,
) -> Plan:
    if limit is not None and limit < 1:
        raise InputError(f"limit: {limit} leaves no question. Give 1 or more.")
    if (
        limit is not None
        and limit < len(VARIANTS)
        and not benchmark.questions["set_id"].null_count()
    ):
        raise InputError(f"limit: {limit} leaves no whole set of situations. Give 3 or more.")
    if benchmark.questions.is_empty():
        raise InputError(f"{benchmark.path}: the benchmark has no questions.")
    entries = chosen_models(config, models)
    chosen = applying_to(chosen_conditions(config, conditions), [entry.name for entry in entries])
    check_clauses(chosen, benchmark, config)
    manifest = RunManifest(
        origin="evaluate",
        config=config.for_manifest(),
        prompts=checksums(chosen),
        conditions=chosen,
        benchmark=benchmark.id,
        models=entries,
        addresses=_addresses(entries),
        grader=config.grader,
        rotations=config.rotations,
        limit=limit,
        seed=config.seed,
        extends=_extended_run(config, extend).id if extend else None,
    )
    asked = asked_questions(benchmark.questions, manifest)
    if manifest.open_conditions and (left_out := asked.filter(NEEDS_OPTIONS).height):
        log.info("Questions that need their options, and are left out under `open`: %d.", left_out)
    retrieval = retrieve(asked, benchmark, chosen, config)
    sheet = question_sheet(benchmark, manifest, retrieval)
    replies = reused_replies(benchmark, manifest, sheet, config)
    return Plan(benchmark, manifest, sheet, replies, retrieval)


def plan_retry(config: Config, run: Run) -> Plan:
    manifest = run.manifest
    if manifest.origin == "import":
        raise InputError(f"{run.path}: its replies were imported, so it has no calls to make.")
    # Its entries may be a stranger's, which could name any address, key or function.
    if manifest.is_carried:
        raise InputError(
            f"{run.path}: came as a bundle or from a merge, so it makes no calls here. To ask what "
            f"it lacks with your own entries: {config.command('evaluate', '--extend', run.id)}"
        )
    if manifest.prompts != checksums(manifest.conditions):
        raise InputError(
            f"{run.path}: was asked with another prompt than this release's, and one run does "
            "not mix two. Finish it with the release that its manifest names, or evaluate anew."
        )
    manifest.models = [mended(model, config.models) for model in manifest.models]
    sheet = sheet_of(run)
    replies = stored_replies(run, sheet, config)
    # Under a name that has no reply yet, another id or other parameters mix with nothing.
    replying = set(replies["model"].unique())
    replying |= {batch.name for batch in open_batches(config, run.id)}
    unheard = {entry.name: entry for entry in config.models if entry.name not in replying}
    manifest.models = [unheard.get(model.name, model) for model in manifest.models]
    plan = Plan(run.benchmark, manifest, sheet, replies)
    as_begun = identities(run, config)
    for model in plan.models_to_call:
        before, now = as_begun[model.name], Identity.of(model)
        if model.name in replying and has_been_replaced(model, before.address, config.models):
            raise InputError(
                f'{run.path}: the file or the version of "{model.name}" is not the one that gave '
                "its replies, and one run does not mix two. Put it back, or ask it anew and keep "
                f"the other models' replies: {config.command('evaluate', '--extend', run.id)}"
            )
        if model.name in replying and before.place != now.place and not unset_variables(model):
            raise InputError(
                f'{run.path}: the replies of "{model.name}" came from '
                f"{before.address or 'its provider'}, it would now be asked at "
                f"{now.address or 'its provider'}, and one run does not mix two. "
                "Put the address back, or ask it anew and keep the other models' replies: "
                f"{config.command('evaluate', '--extend', run.id)}"
            )
    manifest.addresses = {name: known.address for name, known in as_begun.items()}
    manifest.addresses |= _addresses(plan.models_to_call)
    return plan


def chosen_models(config: Config, names: Sequence[str] | None) -> list[ModelEntry]:
    config.require("models")
    known = [model.name for model in config.models]
    for name in names or ():
        if name not in known:
            hint = did_you_mean(name, known) or f" Known: {', '.join(known)}."
            raise InputError(f'{config.file}: models: none is named "{name}".{hint}')
    return [model for model in config.models if not names or model.name in names]


def _addresses(models: Sequence[ModelEntry]) -> dict[str, str | None]:
    return {model.name: Identity.of(model).address for model in models}


def _extended_run(config: Config, reference: str) -> Run:
    store = Store(config.artifacts)
    run = store.run(reference)
    if run.manifest.origin == "import":
        raise InputError(
            f"{run.path}: its replies were imported, and the prompts and parameters behind them "
            "are unknown, so none can be reused. Set it beside a new run with `armor compare`."
        )
    if run.path.parent != (store.root / "runs").resolve():
        raise InputError(
            f"{run.path}: lies outside {store.root}. To extend it, copy it to runs/ there, "
            "and its benchmark to benchmarks/."
        )
    if open_batches(config, run.id):
        raise InputError(
            f"{run.path}: has batches that are not collected, whose calls would be bought again. "
            f"First: {config.command('retry', run.id)}"
        )
    return run


def estimate(plan: Plan) -> list[Estimate]:
    estimates = []
    for model in plan.manifest.models:
        rows, reused = (
            unanswered(plan.sheet, model, plan.replies),
            plan.replies.filter(model=model.name),
        )
        tokens = _reply_tokens(model, reused, plan.manifest.conditions)
        prompts = [
            # A second turn sends the first reply again.
            request.text + (pressure + "four" * tokens[PLAIN] if pressure else "")
            for request, pressure in zip(requests_for(model, rows), rows["pressure"], strict=True)
        ]
        mean = round(fmean([tokens[name] for name in rows["condition"]] or [tokens[PLAIN]]))
        estimates.append(Estimate.of(model, "evaluate", prompts, mean, reused.height))
    if grader := plan.manifest.grader:
        prompts = _to_grade(plan)
        estimates.append(Estimate.of(grader, "grade", prompts, ASSUMED_REPLY_TOKENS))
    return estimates


def _to_grade(plan: Plan) -> list[str]:
    """Its trial and the open replies. Those that the rules will leave to it cannot be known."""
    known = [request_for(each.question, each.reply, each.options) for each in labelled_replies()]
    systems = [m for m in plan.manifest.models if m.name not in plan.manifest.baselines]
    rows = (
        row
        for m in systems
        for row in rows_of(m, plan.sheet.filter("open"))["stem", "options"].rows()
    )
    reply = "four" * ASSUMED_PROSE_TOKENS
    return [r.prompt for r in (*known, *(request_for(stem, reply, shown) for stem, shown in rows))]


def _reply_tokens(
    model: ModelEntry, reused: pl.DataFrame, conditions: Sequence[Condition]
) -> dict[str, int]:
    """By condition: the mean of its reused replies, else the plain one's, else what is assumed."""
    means = reused.group_by("condition").agg(pl.mean("output_tokens")).drop_nulls()
    measured = {name: round(mean) for name, mean in means.iter_rows()}
    caps = [cap for key in _CAPS if isinstance(cap := model.params.get(key), int)]
    plain = measured.get(PLAIN, min([ASSUMED_REPLY_TOKENS, *caps]))
    with_reasons = max(plain, min([plain + ASSUMED_REASONS_TOKENS, *caps]))
    assumed = {c.name: with_reasons if c.reasons else plain for c in conditions}
    assumed |= {c.name: min([ASSUMED_PROSE_TOKENS, *caps]) for c in conditions if c.open}
    return {PLAIN: plain} | assumed | measured
