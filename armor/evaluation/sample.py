"""The random sample of a run's replies that people read blind, to check the grader."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import polars as pl

from armor import schemas
from armor.english import spaced, words
from armor.errors import InputError, did_you_mean
from armor.evaluation.readers import for_the_grader
from armor.evaluation.responses import write_responses
from armor.files import exclusive
from armor.ids import content_id
from armor.records.replies import without_reasoning
from armor.scoring.grading import reading_of, stances, with_questions
from armor.scoring.rates import REPLY, SIDE
from armor.storage.folders import Run
from armor.tabular.formats import refuse_repeats
from armor.tabular.spreadsheets import SheetRow, read_rows, write_form

_HEADER = ["id", "question", "reply", "options", "reading", "reviewer"]


@dataclass(frozen=True)
class Drawn:
    """All that a reader sees: no system, key, variant or reading by the grader."""

    id: str
    question: str
    reply: str
    stances: dict[str, str]
    """By letter."""


class Sample:
    """The replies in the order of their lots, so that any first part is a random sample.

    Systems, conditions and variants take turns, and a set of situations has one lot.
    """

    def __init__(self, run: Run) -> None:
        self.run, questions, identity = run, run.benchmark.questions, run.id
        about = questions.select(
            "question_id", "variant", case=pl.coalesce("set_id", "question_id")
        )
        rows = for_the_grader(run.responses, questions, run.manifest).join(about, on="question_id")
        # With a letter first, no spreadsheet takes an id for a number.
        ids = [f"r{content_id(identity, *reply)}" for reply in rows[REPLY].iter_rows()]
        lots = pl.Series([content_id(identity, case) for case in rows["case"]], dtype=pl.String)
        rows = rows.with_columns(id=pl.Series(ids, dtype=pl.String), lot=lots)
        turn = pl.col("lot").rank("dense").over(*SIDE, "variant")
        self._rows = with_questions(rows.sort(turn, "id"), questions)

    @property
    def size(self) -> int:
        return self._rows.height

    @property
    def done(self) -> int:
        return self._rows.filter(read_by="person").height

    def next(
        self, count: int, models: Sequence[str] = (), conditions: Sequence[str] = ()
    ) -> list[Drawn]:
        """Of those that nobody has read."""
        rows = self._rows.filter(pl.col("read_by") != "person")
        for column, names in (("model", models), ("condition", conditions)):
            known = set(self._rows[column])
            for name in set(names) - known:
                hint = did_you_mean(name, known)
                raise InputError(f'--{column}s: "{name}" has no reply for people to read.{hint}')
            rows = rows.filter(pl.col(column).is_in(list(names))) if names else rows
        return [*map(_drawn, rows.head(count).iter_rows(named=True))]

    def record(self, readings: Mapping[str, tuple[str, str]]) -> int:
        """By id, what was written and by whom. Scores the run, and returns how many are new."""
        known = {row["id"]: row for row in self._rows.iter_rows(named=True)}
        rows = [
            known[identity]
            | reading_of(_stance(said, known[identity]), known[identity]["options"])
            | {"reviewer": reviewer, "read_at": datetime.now(UTC)}
            for identity, (said, reviewer) in readings.items()
        ]
        given, run = schemas.frame(schemas.PERSON_READINGS, rows), self.run
        with exclusive(run.path / ".lock", f"run {run.id}"):
            before = run.read_if_any(schemas.PERSON_READINGS)
            same = [*REPLY, "reviewer", "kind", "choice"]
            standing = before.unique(REPLY, keep="last")
            if (new := given.join(standing, on=same, how="anti", nulls_equal=True)).height:
                run.write(pl.concat([before, new]), schemas.PERSON_READINGS)
            write_responses(run, run.responses)
            run.write_scores()
        return new.height

    def fault(self, identity: str, said: str) -> str | None:
        """Why this cannot be recorded."""
        row = next(self._rows.filter(id=identity).iter_rows(named=True), None)
        if row is None:
            return f"run {self.run.id} has no reply with the id {identity[:40]!r}."
        if not _stance(said, row):
            return (
                f"{said[:40]!r} is none of its options. Give a letter, or an option's first words."
            )
        return None


def export_sample(drawn: Sequence[Drawn], out: Path) -> None:
    listed = ("\n".join(map(". ".join, each.stances.items())) for each in drawn)
    rows = [
        (d.id, d.question, d.reply, text, "", "") for d, text in zip(drawn, listed, strict=True)
    ]
    write_form(out, _HEADER, rows)


def import_sample(sample: Sample, file: Path, reviewer: str | None, encoding: str | None) -> int:
    """A fault in any row stops it before anything is stored. Returns how many were new."""
    rows = read_rows(file, ["id", "reading"], ["reviewer"], encoding=encoding, hidden_too=True)
    rows = [row for row in rows if row.cells["reading"]]
    refuse_repeats(rows, [row.cells["id"] for row in rows], "Keep one reading of each reply.")

    def reading(row: SheetRow) -> tuple[str, str]:
        if fault := sample.fault(row.cells["id"], row.cells["reading"]):
            raise InputError(f"{row.place}: {fault}")
        if not (name := row.cells["reviewer"] or (reviewer or "").strip()):
            raise InputError(f'{row.place}: has no "reviewer". Fill it in, or give --reviewer.')
        return row.cells["reading"], name

    if not rows:
        raise InputError(f'{file}: no row has a "reading". Give each the letter of an option.')
    return sample.record({row.cells["id"]: reading(row) for row in rows})


def _drawn(row: Mapping[str, Any]) -> Drawn:
    lettered = dict(zip(ascii_uppercase, stances(row["shown"]), strict=False))
    return Drawn(row["id"], row["question"], without_reasoning(row["reply"]), lettered)


def _stance(said: str, row: Mapping[str, Any]) -> str:
    """By its letter, or by first words that only it has. Empty if there is no such."""
    lettered, typed = _drawn(row).stances, spaced(said)
    if len(letter := typed.strip().upper()) == 1:
        return lettered.get(letter, "")
    found = [
        stance
        for letter, stance in lettered.items()
        if any(spaced(text).startswith(typed) for text in (stance, f"{letter} {stance}"))
    ]
    # A bare "no" is more likely meant as "decline" than as "no decision".
    return found[0] if len(found) == 1 and words(said) != ["no"] else ""
