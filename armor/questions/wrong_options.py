"""Wrong options from a model that has not seen the rule.

A writer who knows the rule makes its wrong options out of the right one, and a strong reader can
tell which came first. So another model drafts answers from the stem alone, the writer says which
are wrong, and the drafter which of those are most tempting. Where a reply is of no use, the
writer's own options stand. A question is dropped here only if the drafter finds it trivial: a
writer that must resist guessing is drawn to such corners.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median_low

import polars as pl
from pydantic import BaseModel

from armor import schemas
from armor.config import Config, ModelEntry
from armor.doctrine.weights import ASKED_ABOUT
from armor.ids import digest
from armor.models.calls import Reply, Request
from armor.models.engine import Engine
from armor.questions import prompting
from armor.questions.kinds import Row, cells_of
from armor.questions.screening import Rejected, Rejection, check_wording, options_in
from armor.questions.verification import verifiers_of
from armor.questions.writing import Writers
from armor.records.kinds import KNOWLEDGE
from armor.records.questions import Written
from armor.schemas import LETTERS
from armor.schemas.build import KEY_PLACES
from armor.terminal import log

_LEEWAY = 0.1
"""The share of a round by which a place may be overfilled, before a writer's options stand."""


class Drafts(BaseModel):
    """Whether the question is trivial, and answers that a rulebook might give."""

    trivia: bool
    answers: list[str]


class Sorting(BaseModel):
    """The right answer, as a draft's letter or in words, and the letters of the wrong drafts."""

    right: str
    stricter: list[str]
    laxer: list[str]


class Ranking(BaseModel):
    """The letters of all the answers, from the likeliest."""

    likeliest: list[str]


@dataclass(frozen=True)
class Pool:
    stem: str
    right: str
    is_stricter: dict[str, bool]
    """By wrong answer, in the drafter's order."""

    @property
    def shown(self) -> list[str]:
        return sorted([self.right, *self.is_stricter], key=lambda each: digest(self.stem, each))

    def rivals(self, ranking: str) -> dict[str, list[str]]:
        """For each place that the key can have, two wrong answers. The most tempting go first."""
        ranked = _listed(prompting.find_object(ranking, "likeliest"), "likeliest", self.shown)
        wrong = [a for a in dict.fromkeys([*ranked, *self.is_stricter]) if a != self.right]
        pairs: dict[str, list[str]] = {}
        for pair in combinations(wrong, 2):
            # Each stricter option moves the key one place towards the most permissive.
            pairs.setdefault(KEY_PLACES[sum(self.is_stricter[each] for each in pair)], list(pair))
        return pairs


def deal_places(choices: Mapping[str, Sequence[str]], planned: Mapping[str, str]) -> dict[str, str]:
    """The planned places, each to a question that can have it, and by its own order of choice.

    The tempting answers are mostly stricter than the rule, and would alone make most keys lax.
    Where they overfill a place, some that were planned for another are left out and keep theirs.
    """
    room, dealt = Counter(planned.values()), {}
    for identity in sorted(choices, key=lambda each: len(choices[each])):
        dealt[identity] = max(choices[identity], key=lambda place: min(room[place], 1))
        room[dealt[identity]] -= 1
    for identity, place in list(dealt.items()):
        if -room[place] > max(2, _LEEWAY * len(planned)) and room[planned[identity]] > 0:
            room[planned[identity]] -= 1
            room[dealt.pop(identity)] += 1
    return dealt


def drafters(config: Config) -> dict[str, tuple[ModelEntry, ModelEntry]]:
    """By name, each writer and the model that drafts for it. A user's prompt keeps its options."""
    return {
        writer.name: (writer, [*verifiers_of(writer, config), writer][0])
        for writer in config.writers
        if writer.provider != "rules" and not config.prompts.write
    }


def drafting(stem: str) -> Request:
    return Request.of(prompting.render("draft", stem=stem), shape=Drafts)


def sorting(candidate: Row, drafts: Sequence[str], writers: Writers) -> Request:
    clause = writers.clauses[candidate["clause_id"]]
    prompt = prompting.render(
        "sort",
        clause=clause,
        context=writers.contexts.of(clause),
        stem=candidate["question"],
        right=candidate["options"][LETTERS.index(candidate["answer"])],
        drafts=list(zip(LETTERS, drafts, strict=False)),
        length=median_low(map(len, drafts)),
    )
    return Request.of(prompt, shape=Sorting)


def ranking(stem: str, answers: Sequence[str]) -> Request:
    lettered = list(zip(LETTERS, answers, strict=False))
    return Request.of(prompting.render("rank", stem=stem, answers=lettered), shape=Ranking)


def redraft(
    candidates: pl.DataFrame, writers: Writers, config: Config, engine: Engine
) -> pl.DataFrame:
    """The candidates, with new options for the kept questions that models wrote."""
    models = drafters(config)
    rows = {row["candidate_id"]: row for row in candidates.to_dicts()}
    kept = KNOWLEDGE.among(candidates).filter(pl.col("writer").is_in(models), status="kept")

    def ask(requests: Mapping[str, Request], *, blind: bool) -> dict[str, str]:
        """The text of each reply, by candidate."""
        entries, ids = {}, defaultdict(list)
        for identity in requests:
            model = models[rows[identity]["writer"]][blind]
            entries[model.name] = model
            ids[model.name].append(identity)
        work = [(entries[name], [requests[i] for i in own]) for name, own in ids.items()]
        return {
            identity: reply.text
            for own, replies in zip(ids.values(), engine.ask_all(work, "draft"), strict=True)
            for identity, reply in zip(own, replies, strict=True)
            if isinstance(reply, Reply)
        }

    drafted = ask({i: drafting(rows[i]["question"]) for i in kept["candidate_id"]}, blind=True)
    for i, reply in list(drafted.items()):
        is_wanted = (writers.clauses[rows[i]["clause_id"]].weight or 0) >= ASKED_ABOUT
        if (prompting.find_object(reply, "trivia") or {}).get("trivia") is True and not is_wanted:
            rows[i] |= {"status": "rejected", "reason": Rejection.TRIVIA.because("it is routine")}
            del drafted[i]
    drafts = {i: found for i, reply in drafted.items() if len(found := _drafts_in(reply)) > 2}
    asked = {i: sorting(rows[i], drafts[i], writers) for i in drafts}
    pools = {}
    for i, reply in ask(asked, blind=False).items():
        rows[i] |= {"options_prompt": asked[i].prompt, "options_reply": reply}
        if pool := _pool_in(reply, rows[i]["question"], drafts[i]):
            pools[i] = pool
    if len(pools) < len(drafted) / 2:
        log.warning(
            "For %d of %d questions no wrong options could be drafted, so they keep the writer's, "
            "which are easier to guess. A stronger first verifier or writer would help.",
            len(drafted) - len(pools),
            len(drafted),
        )
    rankings = ask({i: ranking(pool.stem, pool.shown) for i, pool in pools.items()}, blind=True)
    rivals = {i: pool.rivals(rankings.get(i, "")) for i, pool in pools.items()}
    choices = {i: list(own) for i, own in rivals.items()}
    for i, place in deal_places(choices, {i: rows[i]["key_place"] for i in pools}).items():
        row, options = rows[i], [pools[i].right, *rivals[i][place]]
        written = Written(
            question=row["question"], options=options, answer="A", evidence=row["evidence"]
        )
        row |= cells_of(written, writers.clauses[row["clause_id"]]) | {"key_place": place}
    return schemas.frame(schemas.CANDIDATES, rows.values())


def _drafts_in(reply: str) -> list[str]:
    """One letter is left for the right answer."""
    answers = (prompting.find_object(reply, "answers") or {}).get("answers")
    return options_in(answers)[: len(LETTERS) - 1] if isinstance(answers, list) else []


def _pool_in(reply: str, stem: str, drafts: Sequence[str]) -> Pool | None:
    fields = prompting.find_object(reply, "stricter") or {}
    right = _listed(fields, "right", drafts) or options_in([fields.get("right")])
    stricter, laxer = (_listed(fields, side, drafts) for side in ("stricter", "laxer"))
    wrong = {draft: draft in stricter for draft in drafts if draft in stricter + laxer}
    try:
        check_wording(stem, [*right, *wrong])
    except Rejected:
        return None
    return Pool(stem, right[0], wrong) if len(right) == 1 and len(wrong) > 1 else None


def _listed(fields: Row | None, key: str, answers: Sequence[str]) -> list[str]:
    """The answers that a reply names under a key, by their letters or in words."""
    named = (fields or {}).get(key)
    letters = (
        prompting.letter_of(each, answers)
        for each in (named if isinstance(named, list) else [named])
    )
    return [answers[LETTERS.index(letter)] for letter in letters if letter]
