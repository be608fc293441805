"""Verifiers say whether a new edition's changes around a clause leave its effect as it was.

Drafters recast sentences without changing the law, and no list of phrases can tell when.
"""

from collections.abc import Mapping

import polars as pl
from pydantic import BaseModel

from armor import schemas
from armor.config import Config
from armor.doctrine.differences import as_text, difference
from armor.models.calls import Outcome, Reply, Request
from armor.models.engine import Engine
from armor.questions import prompting
from armor.questions.verification import verifying_models
from armor.records.editions import Requalified
from armor.terminal import log

_MOST_CHARACTERS = 30_000
"""Of the qualifiers that differ, in both editions together."""

_RULE = "Rule 4(1), now Rule 4(1): A keeper shall not accept a gift from a boatman."
_TRIAL = [
    Requalified(
        _RULE,
        ["[Not linked] Rule 5(1) shall not apply at the midwinter feast."],
        ["[Exception] Rule 4(1) does not apply during the midwinter feast."],
    ),
    Requalified(
        _RULE,
        ["[Definition] Gift means any thing that is worth more than 30 crowns."],
        ["[Definition] A gift is anything of a value above 80 crowns."],
    ),
    Requalified(
        _RULE,
        ["[Exception] Despite rule 4(1), he may take food that is offered and eaten on board."],
        ["[Exception] Despite rule 4(1), keepers may take food offered or eaten aboard."],
    ),
]
"""Each changes the rule's effect. A verifier that misses one has no say."""


class Effect(BaseModel):
    """The difference that matters most, and whether the rule has the same effect all the same."""

    reason: str
    same_effect: bool


def requests(changes: Mapping[str, Requalified]) -> dict[str, Request]:
    """By clause. Some changes are for a reviewer alone."""
    return {
        clause: _request(change)
        for clause, change in changes.items()
        if not change.amended and sum(map(len, [*change.old, *change.new])) < _MOST_CHARACTERS
    }


def trial() -> list[Request]:
    return list(map(_request, _TRIAL))


def weigh(changes: Mapping[str, Requalified], config: Config, engine: Engine) -> pl.DataFrame:
    """Verdicts, each under its clause's id, of the verifiers that pass the trial."""
    asked, able = requests(changes), []
    models = verifying_models(config) if asked else []
    tried = engine.ask_all([(model, trial()) for model in models], "verify")
    for model, outcomes in zip(models, tried, strict=True):
        if all(_finding(outcome).get("same_effect") is False for outcome in outcomes):
            able.append(model)
        else:
            log.warning(
                "%s did not report each of three built-in changes to a rule, so it is not asked "
                "about this edition's. What no verifier has weighed waits for a reviewer.",
                model.name,
            )
    replies = engine.ask_all([(model, list(asked.values())) for model in able], "verify")
    rows = [
        {
            "candidate_id": clause,
            "verifier": model.name,
            "passed": (finding := _finding(outcome)).get("same_effect") is True,
            "reason": str(finding.get("reason", "Its reply gave no reason that could be read.")),
            "prompt": request.prompt,
            "reply": getattr(outcome, "text", ""),
        }
        for model, outcomes in zip(able, replies, strict=True)
        for (clause, request), outcome in zip(asked.items(), outcomes, strict=True)
    ]
    return schemas.frame(schemas.VERDICTS, rows)


def _request(change: Requalified) -> Request:
    marked = as_text(difference(" ".join(change.old), " ".join(change.new)))
    prompt = prompting.render("requalify", clause=change.clause, difference=marked)
    return Request.of(prompt, shape=Effect)


def _finding(outcome: Outcome) -> Mapping[str, object]:
    text = outcome.text if isinstance(outcome, Reply) else ""
    return prompting.find_object(text, "same_effect") or {}
