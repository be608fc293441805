"""Wrong options from a model that has not seen the rule.

A writer who knows the rule makes its wrong options out of the right one, and a strong reader can
tell which came first. So another model drafts answers from the stem alone, and the writer chooses
among them. Where either reply is of no use, the writer's own options stand.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl
from pydantic import BaseModel

from armor import schemas
from armor.config import Config, ModelEntry
from armor.models.calls import Reply, Request
from armor.models.engine import Engine
from armor.questions import prompting
from armor.questions.kinds import cells_of
from armor.questions.screening import Rejected, check_wording, options_in
from armor.questions.verification import verifiers_of
from armor.questions.writing import Writers
from armor.records.kinds import KNOWLEDGE
from armor.records.questions import Written
from armor.schemas import LETTERS

Row = dict[str, Any]


class Drafts(BaseModel):
    """Answers that a rulebook might give."""

    answers: list[str]


class Choice(BaseModel):
    """The right option, as a draft's letter or in words, and the letters of two wrong drafts."""

    right: str
    wrong: list[str]


def drafters(config: Config) -> dict[str, tuple[ModelEntry, ModelEntry]]:
    """By name, each writer and the model that drafts for it. A user's prompt keeps its options."""
    return {
        writer.name: (writer, [*verifiers_of(writer, config), writer][0])
        for writer in config.writers
        if writer.provider != "rules" and not config.prompts.write
    }


def drafting_prompt(stem: str) -> str:
    return prompting.render("draft", stem=stem)


def choosing_prompt(candidate: Row, drafts: Sequence[str], writers: Writers) -> str:
    clause = writers.clauses[candidate["clause_id"]]
    return prompting.render(
        "choose",
        clause=clause,
        context=writers.contexts.of(clause),
        stem=candidate["question"],
        right=candidate["options"][LETTERS.index(candidate["answer"])],
        drafts=list(zip(LETTERS, drafts, strict=False)),
        key_place=candidate["key_place"],
    )


def redraft(
    candidates: pl.DataFrame, writers: Writers, config: Config, engine: Engine
) -> pl.DataFrame:
    """The candidates, with new options for the kept questions that models wrote."""
    models = drafters(config)
    kept = KNOWLEDGE.among(candidates).filter(pl.col("writer").is_in(models), status="kept")
    rows = {row["candidate_id"]: row for row in candidates.to_dicts()}
    blind = {
        identity: (models[writer][1], Request.of(drafting_prompt(stem), shape=Drafts))
        for identity, writer, stem in kept["candidate_id", "writer", "question"].rows()
    }
    drafts = {i: found for i, reply in _ask(blind, engine).items() if (found := _drafts_in(reply))}
    choosing = {
        i: (
            models[rows[i]["writer"]][0],
            Request.of(choosing_prompt(rows[i], drafts[i], writers), shape=Choice),
        )
        for i in drafts
    }
    for identity, reply in _ask(choosing, engine).items():
        row = rows[identity]
        row |= {"options_prompt": choosing[identity][1].prompt, "options_reply": reply}
        if options := _chosen(reply, row["question"], drafts[identity]):
            written = Written(
                question=row["question"], options=options, answer="A", evidence=row["evidence"]
            )
            row |= cells_of(written, writers.clauses[row["clause_id"]])
    return schemas.frame(schemas.CANDIDATES, rows.values())


def _ask(work: Mapping[str, tuple[ModelEntry, Request]], engine: Engine) -> dict[str, str]:
    """The text of each reply, under the key of its request."""
    keys = defaultdict(list)
    for key, (model, _) in work.items():
        keys[model.name].append(key)
    asked = [(work[own[0]][0], [work[key][1] for key in own]) for own in keys.values()]
    return {
        key: reply.text
        for own, replies in zip(keys.values(), engine.ask_all(asked, "draft"), strict=True)
        for key, reply in zip(own, replies, strict=True)
        if isinstance(reply, Reply)
    }


def _drafts_in(reply: str) -> list[str]:
    """None, unless there are enough to choose from."""
    answers = (prompting.find_object(reply, "answers") or {}).get("answers")
    drafts = options_in(answers)[: len(LETTERS)] if isinstance(answers, list) else []
    return drafts if len(drafts) > 2 else []


def _chosen(reply: str, stem: str, drafts: Sequence[str]) -> list[str] | None:
    """The right option, and then the two wrong ones."""
    fields = prompting.find_object(reply, "wrong") or {}
    right, wrong = fields.get("right"), fields.get("wrong")
    if not isinstance(wrong, list) or len(wrong) != 2:
        return None
    letters = [prompting.letter_of(each, drafts) for each in (right, *wrong)]
    if None in letters[1:]:
        return None
    options = options_in([drafts[LETTERS.index(each)] if each else right for each in letters])
    try:
        check_wording(stem, options)
    except Rejected:
        return None
    return options if len(options) == len(letters) else None
