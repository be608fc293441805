"""Verifiers say whether a new edition's changes around a clause leave its effect as it was.

Drafters recast sentences without changing the law, and no list of phrases can tell when.
"""

from collections.abc import Mapping

from pydantic import BaseModel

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


def requests(changes: Mapping[str, Requalified]) -> dict[str | int, Request]:
    """By clause, and those of the trial by number. Some changes are for a reviewer alone."""
    slight = [
        (clause, change)
        for clause, change in changes.items()
        if not change.amended and sum(map(len, [*change.old, *change.new])) < _MOST_CHARACTERS
    ]
    asked: list[tuple[str | int, Requalified]] = [*enumerate(_TRIAL), *slight] if slight else []
    return {key: Request.of(_prompt(change), shape=Effect) for key, change in asked}


def of_same_effect(changes: Mapping[str, Requalified], config: Config, engine: Engine) -> set[str]:
    """The clauses of which every verifier that has a say finds so."""
    asked, models, found = requests(changes), verifying_models(config), []
    work = [(model, list(asked.values())) for model in models]
    for model, replies in zip(models, engine.ask_all(work, "verify"), strict=True):
        said = dict(zip(asked, map(_finding, replies), strict=True))
        if all(said.get(number, False) is False for number in range(len(_TRIAL))):
            found.append({clause for clause in changes if said.get(clause) is True})
        else:
            log.warning("%s missed a known change to a rule, so it judges no edition.", model.name)
    return set.intersection(*found) if found else set()


def _prompt(change: Requalified) -> str:
    marked = as_text(difference(" ".join(change.old), " ".join(change.new)))
    return prompting.render("requalify", clause=change.clause, difference=marked)


def _finding(outcome: Outcome) -> object:
    fields = isinstance(outcome, Reply) and prompting.find_object(outcome.text, "same_effect")
    return fields["same_effect"] if fields else None
