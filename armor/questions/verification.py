"""Models other than the writer answer each candidate, with its clause in view and no key."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import BaseModel, ValidationError

from armor import schemas
from armor.config import Config, ModelEntry
from armor.config.settings import VerificationRule
from armor.doctrine.context import Contexts, Related
from armor.ids import digest
from armor.models.calls import Failure, Request
from armor.models.engine import Engine
from armor.models.identity import Identity
from armor.questions import prompting
from armor.questions.prompting import find_object, letter_of
from armor.questions.screening import Rejection, reject, units
from armor.records.kinds import KINDS, KNOWLEDGE
from armor.records.questions import Clause
from armor.schemas import LETTERS, WRITER_LETTERS
from armor.schemas.build import MIDDLE, MOST_PERMISSIVE, STRICTEST

_ASKS = 2
"""A reply that cannot be read is asked for once more before it counts against the candidate."""
_UNREADABLE = "its reply could not be read"


class Judgement(BaseModel):
    """The letter of the best option, and whether the clause supports it alone."""

    answer: str
    unambiguous: bool


class RankedJudgement(Judgement):
    """The best option's letter, whether the clause supports it alone, and the two extremes'."""

    strictest: str
    most_permissive: str


@dataclass(frozen=True)
class _Check:
    candidate_id: str
    prompt: str
    options: list[str]
    key: str
    shape: type[Judgement]


def verifying_models(config: Config) -> list[ModelEntry]:
    models = config.writers if config.verifiers is None else config.verifiers
    return [model for model in models if model.provider != "rules"]


def verifiers_of(writer: ModelEntry, config: Config) -> list[ModelEntry]:
    return [
        verifier
        for verifier in verifying_models(config)
        # Under another name, the same model is still the writer.
        if verifier.name != writer.name and _server_and_model(verifier) != _server_and_model(writer)
    ]


def panels(candidates: pl.DataFrame, config: Config) -> dict[str, list[ModelEntry]]:
    """By writer, its verifiers. That of an earlier edition's question may have left `writers`."""
    present = {writer.name: verifiers_of(writer, config) for writer in config.writers}
    return present | {
        name: [model for model in verifying_models(config) if model.name != name]
        for name in sorted(set(candidates["writer"]) - present.keys())
    }


def _server_and_model(entry: ModelEntry) -> tuple[str | None, str]:
    identity = Identity.of(entry)
    return identity.place, identity.model


def verify(
    candidates: pl.DataFrame, clauses: Sequence[Clause], config: Config, engine: Engine
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The candidates, less those that fail, and the verdicts on those that were still kept.

    A failed call is no verdict. It raises or, if the provider rejects that prompt alone, costs
    the candidate.
    """
    by_id = {clause.clause_id: clause for clause in clauses}
    contexts = Contexts(clauses)
    models: dict[str, ModelEntry] = {}
    pending: dict[str, list[_Check]] = defaultdict(list)
    for writer, verifiers in panels(candidates, config).items():
        theirs = candidates.filter(status="kept", writer=writer).to_dicts()
        for verifier in verifiers:
            models[verifier.name] = verifier
            pending[verifier.name] += [
                _check(row, by_id[row["clause_id"]], contexts, verifier, config) for row in theirs
            ]
    verdicts, unasked = {}, {}
    for ask in range(_ASKS):
        work = [
            (model, [Request.of(c.prompt, f"{name}/{ask}", shape=c.shape) for c in pending[name]])
            for name, model in models.items()
        ]
        for name, replies in zip(models, engine.ask_all(work, "verify"), strict=True):
            for check, reply in zip(pending.pop(name), replies, strict=True):
                if isinstance(reply, Failure):
                    unasked[check.candidate_id] = Rejection.REQUEST.because(
                        f"{name}: {reply.detail}"
                    )
                    continue
                objection = _objection(reply.text, check)
                verdicts[check.candidate_id, name] = {
                    "candidate_id": check.candidate_id,
                    "verifier": name,
                    "passed": objection is None,
                    "reason": objection,
                    "prompt": check.prompt,
                    "reply": reply.text,
                    "key_place": _key_place(reply.text, check),
                }
                if objection == _UNREADABLE:
                    pending[name].append(check)
    table = schemas.frame(schemas.VERDICTS, verdicts.values()).sort("candidate_id", "verifier")
    judged = apply_verdicts(_as_ranked(candidates, table), table, config.verification)
    return reject(judged, unasked), table


def _as_ranked(candidates: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """A writer may not have put the key where it was told to, so the verifiers' word counts."""
    ranked = verdicts.drop_nulls("key_place").group_by("candidate_id")
    places = ranked.agg(pl.col("key_place").mode().sort().last())
    return candidates.update(places, on="candidate_id")


def _key_place(reply: str, check: _Check) -> str | None:
    fields = find_object(reply, "unambiguous") or {}
    ends = {letter_of(fields.get(end), check.options): end for end in (STRICTEST, MOST_PERMISSIVE)}
    return ends.get(check.key, MIDDLE) if len(ends.keys() - {None}) == 2 else None


def apply_verdicts(
    candidates: pl.DataFrame, verdicts: pl.DataFrame, rule: VerificationRule
) -> pl.DataFrame:
    """Reject the candidates that too few of their verifiers passed. One passes a set only whole."""
    passed = pl.col("passed")
    enough = {"all": passed.all(), "majority": passed.mean() > 0.5, "any": passed.any()}[rule]
    judged = candidates.select("candidate_id", "variant", units(candidates))
    reason = pl.coalesce(pl.concat_str("variant", "reason", separator=": "), "reason")
    failed = (
        verdicts.join(judged, on="candidate_id")
        .with_columns(passed.all().over("unit", "verifier"), reason=reason)
        .group_by("unit")
        .agg(
            enough,
            pl.col("candidate_id").first(),
            pl.col("reason").drop_nulls().unique().sort().str.join("; "),
        )
        .filter(~passed)
        .select("candidate_id", "reason")
    )
    return reject(
        candidates, {i: Rejection.VERIFIERS.because(why) for i, why in failed.iter_rows()}
    )


def prompt_for(
    clause: Clause,
    context: Sequence[Related],
    stem: str,
    options: Sequence[str],
    prompt: Path | None,
    kind: str = KNOWLEDGE.name,
) -> str:
    lettered = list(zip(WRITER_LETTERS, options, strict=True))
    return prompting.render(
        "verify",
        prompt,
        clause=clause,
        context=context,
        stem=stem,
        options=lettered,
        situation=KINDS[kind].is_request,
    )


def _check(
    candidate: Mapping[str, Any],
    clause: Clause,
    contexts: Contexts,
    verifier: ModelEntry,
    config: Config,
) -> _Check:
    seed = digest(config.seed, verifier.name)
    options = sorted(candidate["options"], key=lambda o: digest(seed, candidate["question"], o))
    key = options.index(candidate["options"][LETTERS.index(candidate["answer"])])
    prompt = prompt_for(
        clause,
        contexts.of(clause),
        candidate["question"],
        options,
        config.prompts.verify,
        candidate["kind"],
    )
    shape = RankedJudgement if f'"{MOST_PERMISSIVE}"' in prompt else Judgement
    return _Check(candidate["candidate_id"], prompt, options, LETTERS[key], shape)


def _objection(reply: str, check: _Check) -> str | None:
    fields = find_object(reply, "unambiguous") or {}
    try:
        # Where no option is supported, a model may well give no letter.
        judgement = Judgement.model_validate(fields | {"answer": fields.get("answer") or ""})
    except ValidationError:
        return _UNREADABLE
    if not judgement.unambiguous:
        return "the clause does not support exactly one option"
    letter = letter_of(judgement.answer, check.options)
    if letter is None:
        return _UNREADABLE
    return (
        None
        if letter == check.key
        else f'the clause supports "{check.options[LETTERS.index(letter)]}"'
    )
