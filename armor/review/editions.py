"""Review across editions: which questions go on to the next, and confirming changes of style."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import polars as pl

from armor import schemas
from armor.config import Config, load_taxonomy
from armor.errors import InputError
from armor.records.questions import Clause
from armor.review.case import Case, Standing
from armor.review.casebook import Casebook, open_casebook
from armor.review.question import Question, edited_id
from armor.review.reviews import Decision, Review
from armor.storage import database
from armor.storage.folders import Benchmark

if TYPE_CHECKING:
    from armor.questions.carrying import Edition, Held, Weigh

_NOTE = "It had been accepted, and its clause has changed only in style."


def edition_of(
    earlier: Benchmark, clauses: Sequence[Clause], weigh: "Weigh", config: Config
) -> "Edition":
    """What a benchmark carries over to these clauses."""
    # Imported late: alignment is slow to load, and the review site needs none.
    from armor.questions.carrying import carry

    applied = now = Casebook(earlier, config, None)
    if database.exists(config.ledger_url):
        with open_casebook(config, str(earlier.path)) as now:
            pass
    held = dict(_held(applied, now))
    edition = carry(earlier, list(held.values()), clauses, load_taxonomy(config.taxonomy), weigh)
    placed = {row["question_id"]: Question(**row) for row in edition.tables["questions"].to_dicts()}
    by_id = {clause.clause_id: clause for clause in Clause.all_in(edition.tables["clauses"])}
    objections = [
        asdict(record)
        for case in held
        if (new := placed.get(case.question.question_id)) and new.key != case.key
        for record in _objections(case, new, by_id[new.clause_id or ""])
    ]
    objections.sort(key=lambda record: record["created_at"])
    reviews = pl.concat([edition.tables["reviews"], schemas.frame(schemas.REVIEWS, objections)])
    return replace(edition, tables={**edition.tables, "reviews": reviews})


def _held(applied: Casebook, now: Casebook) -> "Iterator[tuple[Case, Held]]":
    """A benchmark's questions, and those that it leaves out while their review goes on."""
    from armor.questions.carrying import Held

    own = {Question(**row).key: row for row in applied.benchmark.questions.iter_rows(named=True)}
    for before in applied:
        case = now.cases[before.key]
        is_open = any(v.outcome is Standing.DISPUTED or not v.fate.removal for v in case.versions)
        is_waiting = is_open and not case.parent and not any(v.key in own for v in case.versions)
        if case.key in own or is_waiting or not (case.parent or before.fate.removal):
            row = (own.get(case.key) or asdict(case.question)) | {"category": case.category}
            unconfirmed = before.rewording if before.fate.waits else None
            yield case, Held(row, str(case.outcome), unconfirmed, _is_opposed(case))


def _is_opposed(case: Case) -> bool:
    opposed = (Standing.REJECTED, Standing.DISPUTED, Standing.EDITED)
    return case.outcome in opposed or bool(case.fate.waits and case.edits)


def _objections(case: Case, question: Question, clause: Clause) -> Iterator[Review]:
    """Its reviews, filed under the question on its new clause, unless they approved it.

    An approval was of the earlier words. A rejection, a dispute or an edit still stands.
    """
    from armor.questions.carrying import requoted

    edits = {edit.question.question_id: edit for edit in case.edits}
    for record in case.records if _is_opposed(case) else ():
        if record.decision == Decision.ACCEPT and case.outcome is not Standing.DISPUTED:
            continue
        edit = (
            edits.pop(edited_id(case.question.clause_id, record.edit), None)
            if record.edit
            else None
        )
        wording = record.edit and json.loads(record.edit)
        if wording:
            wording["evidence"] = requoted(wording["evidence"], clause) or ""
        text = json.dumps(wording) if wording else None
        yield replace(
            record, question_id=question.question_id, question_key=question.key, edit=text
        )
        if edit and text:
            yield from _objections(
                edit, question.edited(text, record.category, clause.whole_text), clause
            )


def awaiting(book: Casebook) -> list[Case]:
    """The questions on reworded clauses that nobody has decided on or confirmed yet."""
    return [
        case
        for case in book
        if case.rewording and case.outcome is Standing.UNREVIEWED and not case.confirmations
    ]


def can_be_confirmed(case: Case) -> bool:
    """What reviewers had objected to needs a whole review, however slight the change."""
    change = case.rewording
    unopposed = (Standing.ACCEPTED, Standing.UNREVIEWED)
    return bool(change and change.style and change.earlier_review in unopposed)


def next_steps(book: Casebook) -> str:
    waiting, command = awaiting(book), book.config.command
    style = sum(map(can_be_confirmed, waiting))
    lines = [f"Questions on reworded clauses that wait for a reviewer: {len(waiting):,}."]
    if style:
        in_bulk = command("review", "changes", "--confirm-style", "--reviewer", "NAME")
        lines.append(f"{style:,} changed only in style, and can be confirmed together: {in_bulk}")
    if waiting:
        lines.append(f"To review them: {command('review', 'serve')}")
    return "\n".join(lines)


def confirm_style(book: Casebook, reviewer: str, keys: Sequence[str] | None = None) -> int:
    """Each question then stands as it did: accepted, or not yet reviewed. Returns how many.

    `keys` chooses among the changes of style, and a set goes with any of its questions.
    """
    name, waiting = book.reviewer(reviewer), awaiting(book)
    for key in keys or ():
        if key not in book.cases or not can_be_confirmed(book.cases[key]):
            raise InputError("Only a change of style can be confirmed without a review.")
    chosen = None if keys is None else {c.key for key in keys for c in book.cases[key].together}
    cases = [c for c in waiting if can_be_confirmed(c) and (chosen is None or c.key in chosen)]
    book.store([_confirmation(case, name) for case in cases])
    return len(cases)


def _confirmation(case: Case, reviewer: str) -> Review:
    about = case.question.question_id, case.key, reviewer
    if case.rewording and case.rewording.earlier_review == Standing.ACCEPTED:
        return Review(*about, decision=Decision.ACCEPT, note=_NOTE)
    return Review(*about, decision=Decision.CONFIRM)
