"""The replies that a run has already, which are never paid for again."""

from collections.abc import Mapping
from functools import partial

import polars as pl

from armor import schemas
from armor.config import Config, ModelEntry
from armor.evaluation.responses import NOT_ASKED, in_turns, replied, response_rows
from armor.evaluation.sheet import CALL, requests_for, rows_of, sheet_of
from armor.models.calls import Job
from armor.models.engine import Engine
from armor.models.identity import Identity
from armor.models.providers import address
from armor.storage.folders import Benchmark, Run
from armor.storage.manifests import RunManifest
from armor.storage.migrations import addresses_from_ledger
from armor.storage.store import Store


def stored_responses(run: Run, config: Config) -> pl.DataFrame:
    """A row for each of the run's calls: from its table, else from the ledger, else failed."""
    sheet = sheet_of(run)
    parts = [known := _known(run, sheet, config)]
    for model in run.manifest.models:
        rest = unanswered(sheet, model, known)
        parts.append(response_rows(model.name, rest, [NOT_ASKED] * rest.height))
    return pl.concat(parts)


def stored_replies(run: Run, sheet: pl.DataFrame, config: Config) -> pl.DataFrame:
    return replied(_known(run, sheet, config))


def identities(run: Run, config: Config) -> dict[str, Identity]:
    """By name, each model as the run asked it."""
    manifest = run.manifest

    def asked_at(job: str) -> dict[str, list[str | None]]:
        with Engine(Job.of(job, config)) as engine:
            return engine.addresses()

    addresses = manifest.addresses or addresses_from_ledger(run, asked_at)
    return {m.name: Identity.at(m, addresses.get(m.name, m.api_base)) for m in manifest.models}


def reused_replies(
    benchmark: Benchmark, manifest: RunManifest, sheet: pl.DataFrame, config: Config
) -> pl.DataFrame:
    """From the run that it extends: the replies of the same model to the same messages."""
    parts = [none := schemas.frame(schemas.RESPONSES)]
    if not manifest.extends:
        return none
    earlier = Store(config.artifacts).run(manifest.extends)
    conditions = _renamed(_definitions(manifest), _definitions(earlier.manifest))
    # One that has changed keeps its name, and the messages then decide.
    names = {old: new for new, old in conditions.items()}
    replies = (
        stored_replies(earlier, sheet_of(earlier), config)
        .filter(
            pl.col("condition").is_in(list(names)) | ~pl.col("condition").is_in(list(conditions))
        )
        .with_columns(
            pl.col("condition").replace(names), pl.col("reused_from").fill_null(earlier.id)
        )
    )
    now = {
        m.name: Identity.at(m, manifest.addresses.get(m.name, address(m))) for m in manifest.models
    }
    old_names = _renamed(now, identities(earlier, config))
    for model in manifest.models:
        if model.name in old_names:
            own = replies.filter(model=old_names[model.name]).with_columns(model=pl.lit(model.name))
            rows, alike = rows_of(model, sheet), partial(_sent_alike, own)
            parts.append(replied(in_turns(model.name, rows, none, benchmark.questions, alike)))
    return pl.concat(parts)


def _definitions(manifest: RunManifest) -> dict[str, object]:
    return {
        c.name: c.model_dump(exclude={"name", "models", "follows"}) for c in manifest.conditions
    }


def unanswered(sheet: pl.DataFrame, model: ModelEntry, replies: pl.DataFrame) -> pl.DataFrame:
    rows = rows_of(model, sheet)
    # A join copies, and a new run's models can all share one sheet.
    if model.name not in replies["model"]:
        return rows
    own = replies.select("model", *CALL).filter(model=model.name)
    return rows.join(own, on=CALL, how="anti", maintain_order="left")


def _known(run: Run, sheet: pl.DataFrame, config: Config) -> pl.DataFrame:
    """Its replies, and the outcome of every other call of the models that it has begun to ask."""
    manifest = run.manifest
    if run.has(schemas.RESPONSES):
        kept = replied(run.responses)
    else:
        kept = reused_replies(run.benchmark, manifest, sheet, config)
    parts = [kept]
    with Engine(Job.of(manifest.id, config)) as engine:
        begun = engine.addresses()
        for model in manifest.models:
            if model.name in begun:
                rest, own = unanswered(sheet, model, kept), kept.filter(model=model.name)
                recalled = partial(_recalled, engine, model)
                parts.append(in_turns(model.name, rest, own, run.benchmark.questions, recalled))
    return pl.concat(parts)


def _recalled(engine: Engine, model: ModelEntry, rows: pl.DataFrame) -> pl.DataFrame:
    outcomes = engine.recall(model, requests_for(model, rows), "evaluate")
    return response_rows(model.name, rows, outcomes)


def _sent_alike(replies: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    return replies.join(rows, on=[*CALL, "messages"], how="semi")


def _renamed(new: Mapping[str, object], old: Mapping[str, object]) -> dict[str, str]:
    """Old names by new ones, where the two stand for the same. No reply is used twice."""
    alike = [(one, other) for one in new for other in old if new[one] == old[other]]
    matched: dict[str, str] = {}
    for name, earlier_name in sorted(alike, key=lambda names: names[0] != names[1]):
        if name not in matched and earlier_name not in matched.values():
            matched[name] = earlier_name
    return matched
