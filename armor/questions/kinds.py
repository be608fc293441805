"""The kinds of question that writers write, and all in which their builds differ."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import polars as pl
from pydantic import BaseModel

from armor import schemas
from armor.config import Config
from armor.ids import question_id
from armor.models.calls import Reply
from armor.questions import balance, giveaways, situation_rows
from armor.questions.screening import check_wording, read_written, written_fields
from armor.questions.situation_screening import check_situation, hold_cues
from armor.questions.wording import graphic_words
from armor.records.kinds import KNOWLEDGE, SITUATION, Kind
from armor.records.questions import Clause, Written
from armor.records.situations import Situation, situations_in
from armor.schemas.build import KEY_PLACES, MOST_PERMISSIVE, STRICTEST

Row = dict[str, Any]


# Its name and its docstring are sent to writers as a schema, and so are in the ledger's keys.
class QuestionOrDecline(BaseModel):
    """Three options, the right one's letter and a quotation; or the reason for writing none."""

    decline: str
    question: str
    options: list[str]
    answer: str
    evidence: str


# The same holds for this one.
class SituationOrDecline(BaseModel):
    """A request, the fact that decides it either way, and a quotation; or why none is written."""

    decline: str
    facts: str
    request: str
    permits: str
    forbids: str
    evidence: str


class WrittenKind(ABC):
    """Its methods take tables of candidates, of any kinds, and look at their own rows alone."""

    kind: Kind
    prompt: str
    """Its key under `prompts`."""
    shape: type[BaseModel]
    places: Sequence[str]
    """Where its writers are told to put the real rule among those that might have been."""
    on_figures: float
    """The share that may turn on an amount or a time, which outsiders guess least."""
    seeks_figures: bool
    """Until then, clauses that have one go first."""
    salt: tuple[str, ...]
    """Keeps its ids and draws apart from those of another kind on the same clause."""

    @abstractmethod
    def shares(self, config: Config) -> dict[str, int]:
        """How many each writer is to write."""

    @abstractmethod
    def read(self, reply: Reply, clause: Clause) -> list[Row]:
        """The cells of its candidates. Raises `Rejected` where the reply has none."""

    @abstractmethod
    def screen(self, rows: Sequence[Row]) -> None:
        """Raises `Rejected` where those candidates have a fault of wording."""

    @abstractmethod
    def units(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """One row for those that stay or go together, with the `question` that they share."""

    def attempts(self, candidates: pl.DataFrame) -> pl.DataFrame:
        """The units that count towards the writers' shares."""
        return self.units(candidates)

    @abstractmethod
    def as_written(self, attempt: Row, candidates: pl.DataFrame) -> Row:
        """In the keys of a writer's reply."""

    @abstractmethod
    def hold_giveaways(self, new: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
        """Reject new candidates until no cue finds too many keys."""

    def hold_again(self, new: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
        """The same at the end of a round, where dropping the surplus did not see to it."""
        return self.kind.among(new)

    @abstractmethod
    def giveaways(self, kept: pl.DataFrame) -> list[str]:
        """A sentence for each cue that could not be held."""

    @abstractmethod
    def lettered(self, new: pl.DataFrame, settled: pl.DataFrame, seed: int) -> pl.DataFrame:
        """The settled questions, and the new candidates as questions with shuffled options."""


class _Knowledge(WrittenKind):
    kind, prompt, shape, salt = KNOWLEDGE, "write", QuestionOrDecline, ()
    places, on_figures, seeks_figures = KEY_PLACES, 0.4, False

    def shares(self, config: Config) -> dict[str, int]:
        return _equally(config.questions, [writer.name for writer in config.writers])

    def read(self, reply: Reply, clause: Clause) -> list[Row]:
        return [cells_of(read_written(reply.text, reply.finish_reason), clause)]

    def screen(self, rows: Sequence[Row]) -> None:
        check_wording(rows[0]["question"], rows[0]["options"])

    def units(self, candidates: pl.DataFrame) -> pl.DataFrame:
        return self.kind.among(candidates)

    def as_written(self, attempt: Row, candidates: pl.DataFrame) -> Row:
        return {key: attempt[key] for key in ("question", "options", "answer")}

    def hold_giveaways(self, new: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
        return balance.hold_lengths(self.kind.among(new), self.kind.among(earlier))

    def giveaways(self, kept: pl.DataFrame) -> list[str]:
        return [
            f"Always choosing the {extreme} option scores {score:.0%}, where chance is 33%: "
            "the writers gave too few questions without that flaw."
            for extreme in balance.EXTREMES
            if (score := fmean(balance.credits(self.kind.among(kept), extreme) or [0]))
            > balance.GAMEABLE
        ]

    def lettered(self, new: pl.DataFrame, settled: pl.DataFrame, seed: int) -> pl.DataFrame:
        return balance.deal_letters(self.kind.among(new), self.kind.among(settled), seed)


class _Situations(WrittenKind):
    kind, prompt, shape, salt = SITUATION, "situation", SituationOrDecline, (SITUATION.name,)
    places, on_figures, seeks_figures = (STRICTEST, MOST_PERMISSIVE), 0.6, True

    def shares(self, config: Config) -> dict[str, int]:
        models = [writer.name for writer in config.writers if writer.provider != "rules"]
        return _equally(config.situations, models)

    def read(self, reply: Reply, clause: Clause) -> list[Row]:
        fields = written_fields(reply.text, "facts", reply.finish_reason)
        rows = situation_rows.rows_of(situation_rows.read_situation(fields), clause)
        return [row | {"evidence": fields["evidence"].strip()} for row in rows]

    def screen(self, rows: Sequence[Row]) -> None:
        check_situation(Situation.of({row["variant"]: row["question"] for row in rows}))

    def units(self, candidates: pl.DataFrame) -> pl.DataFrame:
        return situation_rows.one_per_set(candidates)

    def attempts(self, candidates: pl.DataFrame) -> pl.DataFrame:
        return self.units(situation_rows.from_writers(candidates))

    def as_written(self, attempt: Row, candidates: pl.DataFrame) -> Row:
        (situation,) = situations_in(candidates.filter(set_id=attempt["set_id"])).values()
        return vars(situation)

    def hold_giveaways(self, new: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
        return hold_cues(self.kind.among(new), self.kind.among(earlier))

    def hold_again(self, new: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
        return hold_cues(self.kind.among(new), self.kind.among(earlier), giveaways.GUESSABLE)

    def giveaways(self, kept: pl.DataFrame) -> list[str]:
        sets = list(situations_in(kept).values())
        return giveaways.guessing_flaws(giveaways.guesses(sets), len(sets))

    def lettered(self, new: pl.DataFrame, settled: pl.DataFrame, seed: int) -> pl.DataFrame:
        sets = situation_rows.as_questions(self.kind.among(new), seed)
        return pl.concat([self.kind.among(settled), sets])


WRITTEN = {each.kind.name: each for each in (_Knowledge(), _Situations())}


def cells_of(written: Written, clause: Clause) -> Row:
    stem, options = written.question, written.options
    right = options[schemas.LETTERS.index(written.answer)]
    return written.model_dump() | {
        "question_id": question_id(clause.clause_id, stem, options, right),
        "flags": graphic_words("\n".join([stem, *options]), clause.whole_text),
    }


def _equally(size: int, writers: Sequence[str]) -> dict[str, int]:
    return {w: size // len(writers) + (i < size % len(writers)) for i, w in enumerate(writers)}
