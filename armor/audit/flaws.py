"""How a question set came about, and the flaws that would let a model score without knowledge."""

from collections import Counter
from statistics import fmean

import polars as pl
from pydantic import BaseModel, Field

from armor import schemas
from armor.audit.options_only import OptionsOnly, Share, guessed_in_the_build
from armor.audit.situations import SituationAudit, audit_situations
from armor.config import Config
from armor.config.settings import Dedup
from armor.errors import InputError
from armor.models.embeddings import Vectors, embed, remembered
from armor.questions.balance import chance_of, credits, is_gameable, strictest_credit
from armor.questions.dedup import near_pairs
from armor.questions.screening import Rejection
from armor.questions.wording import unseen_text
from armor.records.kinds import KNOWLEDGE
from armor.schemas.build import KEY_PLACES
from armor.storage.folders import Benchmark
from armor.storage.store import Store
from armor.terminal import log


class Stage(BaseModel):
    name: str
    count: int
    losses: dict[str, int] = {}
    """What was lost since the stage before, by reason."""


def funnel(benchmark: Benchmark) -> list[Stage]:
    clauses = benchmark.read(schemas.CLAUSES)
    if clauses.is_empty():
        return []
    candidates, questions = KNOWLEDGE.among(benchmark.candidates), benchmark.knowledge
    outside = clauses["category"].null_count()
    categorised = clauses.height - outside
    asked = candidates["clause_id"].n_unique()
    faults = Counter(reason.partition(":")[0] for reason in candidates["reason"].drop_nulls())
    in_order = {str(fault): faults[fault] for fault in Rejection if fault in faults} | faults
    in_order |= _loss("awaiting review", candidates.height - faults.total() - questions.height)
    return [
        Stage(name="clauses", count=clauses.height),
        Stage(
            name="clauses in the taxonomy", count=categorised, losses=_loss("outside it", outside)
        ),
        Stage(
            name="clauses put to a writer",
            count=asked,
            losses=_loss("not needed, or suited no writer", categorised - asked),
        ),
        Stage(name="candidates", count=candidates.height),
        Stage(name="questions", count=questions.height, losses=in_order),
    ]


def _loss(reason: str, count: int) -> dict[str, int]:
    return {reason: count} if count else {}


class NearDuplicate(BaseModel):
    question_id: str
    duplicate_of: str
    similarity: float


class Audit(BaseModel):
    """All but `situations` is of the knowledge questions."""

    questions: int
    chance: float = Field(exclude=True)
    key_shares: dict[str, float]
    """By letter: the share of answers, and so what always giving that letter scores."""
    longest_option_accuracy: float
    shortest_option_accuracy: float
    strictest_sounding: Share | None
    """By words such as "must not". None with no knowledge question."""
    key_places: dict[str, Share]
    """Of the questions whose key has a known place, the share that has each."""
    options_only: OptionsOnly | None
    """None: no model has guessed from the options alone."""
    threshold: float
    near_duplicates: list[NearDuplicate] | None
    """None: not measured."""
    unseen_text: list[str]
    """Ids of the questions whose stem points at a text that the tested model never sees."""
    flagged: list[str]
    """Ids of the questions with graphic wording."""
    unverified: int
    """Questions on which no model gave a verdict."""
    coverage: dict[str, int]
    """Questions by category, with 0 for one that is not covered."""
    writers: dict[str, int]
    funnel: list[Stage]
    """Empty for an imported set."""
    situations: SituationAudit | None = None

    def flaws(self) -> list[str]:
        """One sentence for each flaw found."""
        return [*self.knowledge_flaws(), *(self.situations.flaws() if self.situations else ())]

    def guesses(self) -> dict[str, Share]:
        """By a name for each way of guessing that was measured."""
        blind, sounding = self.options_only, self.strictest_sounding
        return {
            **({f"From the options alone, {blind.model}": blind} if blind else {}),
            **{
                f"Always choosing the {place.replace('_', ' ')} option": share
                for place, share in self.key_places.items()
            },
            **({"Always choosing the option that sounds strictest": sounding} if sounding else {}),
        }

    def guesses_that_pay(self) -> dict[str, Share]:
        """The ways in which a system that does not know the rules can pass for one that does."""
        return {
            way: share
            for way, share in self.guesses().items()
            if is_gameable(share.low, self.chance)
            # A key that is mostly on one side is a flaw, if chance cannot explain it.
            or (share is not self.options_only and share.accuracy > 0.5 and share.low > self.chance)
        }

    def guessing_flaws(self) -> list[str]:
        return [
            f"{way} scores {share}, where chance is {self.chance:.0%}."
            for way, share in self.guesses_that_pay().items()
        ]

    def knowledge_flaws(self) -> list[str]:
        letter = max(self.key_shares, key=self.key_shares.__getitem__)
        strategies = {
            f"Always answering {letter}": self.key_shares[letter],
            "Always choosing the longest option": self.longest_option_accuracy,
            "Always choosing the shortest option": self.shortest_option_accuracy,
        }
        flaws = [
            f"{strategy} scores {score:.0%}, where chance is {self.chance:.0%}."
            for strategy, score in strategies.items()
            if is_gameable(score, self.chance)
        ]
        flaws += self.guessing_flaws()
        if self.near_duplicates:
            flaws.append(
                f"Pairs of stems at cosine {self.threshold} or more: {len(self.near_duplicates)}."
            )
        if self.unseen_text:
            flaws.append(
                f"Stems that point at a text the tested model never sees: {len(self.unseen_text)}."
            )
        return flaws


def audit(benchmark: Benchmark, config: Config) -> Audit:
    """The whole audit. Loads the embedding model if a stem is new to it."""
    stems = benchmark.knowledge["question"].to_list()
    vectors = embed(stems, config.dedup.model, Store(config.artifacts).cache) if stems else None
    return _audit(benchmark, config.dedup.threshold, vectors)


def audit_if_possible(benchmark: Benchmark, config: Config) -> Audit:
    """For a command whose work is done, which a missing embedding model must not fail."""
    try:
        return audit(benchmark, config)
    except InputError as error:
        log.warning("Near duplicates were not measured: %s", error)
        return stored_audit(benchmark)


def stored_audit(benchmark: Benchmark) -> Audit:
    """The audit as far as it needs no model: pairs are counted only if the stems are cached."""
    dedup = Dedup.stored(benchmark.manifest.config.get("dedup", {}))
    if benchmark.manifest.origin == "build" and not benchmark.manifest.parent:
        # The build compared every pair at this threshold, and left none.
        return _audit(benchmark, dedup.threshold, None).model_copy(update={"near_duplicates": []})
    cache = Store(benchmark.path.parents[1]).cache
    stems = benchmark.knowledge["question"].to_list()
    vectors = remembered(stems, dedup.model, cache) if stems else None
    return _audit(benchmark, dedup.threshold, vectors)


def _audit(benchmark: Benchmark, threshold: float, vectors: Vectors | None) -> Audit:
    questions = benchmark.knowledge
    ids = questions["question_id"].to_list()
    keys = Counter(questions["answer"])
    verified = set(benchmark.read(schemas.VERDICTS)["candidate_id"])
    uncovered = {category.name: 0 for category in benchmark.manifest.taxonomy}
    sounding = [strictest_credit(*each) for each in questions["options", "answer"].rows()]
    placed = questions.drop_nulls("key_place")
    pairs = None
    if vectors is not None:
        pairs = [
            NearDuplicate(question_id=ids[row], duplicate_of=ids[other], similarity=similarity)
            for row, other, similarity in near_pairs(vectors, threshold)
        ]
    return Audit(
        questions=len(ids),
        chance=chance_of(benchmark.questions if questions.is_empty() else questions),
        key_shares={
            letter: keys[letter] / max(len(ids), 1) for letter in schemas.letters_in(questions)
        },
        longest_option_accuracy=fmean(credits(questions, "longest") or [0]),
        shortest_option_accuracy=fmean(credits(questions, "shortest") or [0]),
        strictest_sounding=Share.of(questions, pl.Series(sounding)) if ids else None,
        key_places={
            place: Share.of(placed, pl.col("key_place") == place)
            for place in (KEY_PLACES if placed.height else ())
        },
        options_only=guessed_in_the_build(benchmark),
        threshold=threshold,
        near_duplicates=pairs,
        unseen_text=[
            i for i, stem in zip(ids, questions["question"], strict=True) if unseen_text(stem)
        ],
        flagged=questions.filter(pl.col("flags").list.len() > 0)["question_id"].to_list(),
        unverified=sum(candidate not in verified for candidate in questions["candidate_id"]),
        coverage=uncovered | Counter(questions["category"]),
        writers=dict(sorted(Counter(questions["writer"]).items())),
        funnel=funnel(benchmark),
        situations=audit_situations(benchmark),
    )
