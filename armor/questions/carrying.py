"""A benchmark's questions, carried over to a new edition of its documents.

A clause with the same words and qualifiers keeps its id wherever it now stands, and so all that is
filed under it still holds. A question on any other keeps its id too, so that replies to it are not
bought again. But reviews are filed under question and clause together, so it is approved anew.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
from rapidfuzz import fuzz

from armor import schemas
from armor.config import Category
from armor.doctrine.alignment import align
from armor.doctrine.differences import as_text, difference, is_style
from armor.doctrine.qualifiers import Qualifiers
from armor.ids import content_id, question_id
from armor.questions.screening import Rejected, Rejection, quote
from armor.records.editions import ChangeKind, ClauseChange, Requalified
from armor.records.questions import Clause
from armor.storage.folders import Benchmark

_Row = dict[str, Any]
Weigh = Callable[[Mapping[str, Requalified]], pl.DataFrame]
"""Gives verdicts on whether clauses with the same words and other qualifiers mean the same."""
_RECOGNISABLE = 50
"""Percent of the evidence that a reworded clause must have, for its words to be quoted instead."""


@dataclass(frozen=True)
class Held:
    """A question that a benchmark has, or may yet have when its review is over."""

    row: _Row
    outcome: str
    unconfirmed: ClauseChange | None = None
    """The rewording, in an edition before, for which it still waits."""
    is_contested: bool = False
    """Reviewers have rejected, disputed or edited it, so it is theirs to decide, and no model's."""


@dataclass(frozen=True)
class Edition:
    tables: Mapping[str, pl.DataFrame]
    """A draft, with `questions`, `reviews` and `changes`."""
    reworded: pl.DataFrame
    """Candidates that join it once they are verified again."""
    warnings: list[str]


def with_verified(
    draft: Mapping[str, pl.DataFrame], candidates: pl.DataFrame, verdicts: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """An edition's draft with its reworded candidates, and without the questions that failed."""
    failed = candidates.filter(status="rejected")
    return {
        **draft,
        "candidates": pl.concat([draft["candidates"], candidates]),
        "verdicts": pl.concat([draft["verdicts"], verdicts]),
        "questions": draft["questions"].join(failed, on="candidate_id", how="anti"),
    }


def carry(
    parent: Benchmark,
    held: Sequence[Held],
    clauses: Sequence[Clause],
    taxonomy: Sequence[Category],
    weigh: Weigh,
) -> Edition:
    return _Carrier(parent, clauses, {category.name for category in taxonomy}, weigh).carry(held)


class _Carrier:
    def __init__(
        self,
        parent: Benchmark,
        clauses: Sequence[Clause],
        categories: Collection[str],
        weigh: Weigh,
    ) -> None:
        self._parent, self._categories = parent, categories
        self._revisions = align(Clause.all_in(parent.clauses), clauses)
        qualifiers = Qualifiers(self._revisions, clauses)
        asked = {*parent.candidates["clause_id"], *parent.questions["clause_id"]}
        self._around = {
            old: changed
            for old, revision in self._revisions.items()
            if old in asked and (changed := qualifiers.changed(revision))
        }
        in_doubt = {i: c for i, c in self._around.items() if self._revisions[i].has_same_words}
        passed = pl.col("passed")
        finding = pl.when(passed).then(pl.lit("the same")).otherwise(pl.lit("not the same"))
        said = pl.format("{}: {}. {}", "verifier", finding, "reason").str.join("\n")
        weighed = weigh(in_doubt).group_by("candidate_id").agg(passed.all(), said=said)
        self._said = dict(weighed["candidate_id", "said"].iter_rows())
        self._requalified = self._around.keys() - set(weighed.filter(passed)["candidate_id"])
        same = {
            r.new[0].clause_id: content_id(old, vars(self._around[old]))
            if old in self._requalified
            else old
            for old, r in self._revisions.items()
            if r.has_same_words
        }
        taken = {*same.values(), *self._revisions}
        self._clauses = {
            c.clause_id: replace(c, clause_id=same.get(c.clause_id) or _free(c.clause_id, taken))
            for c in clauses
        }
        """By the id that extraction gave."""

    def carry(self, held: Sequence[Held]) -> Edition:
        earlier = {row["candidate_id"]: row for row in self._parent.candidates.to_dicts()}
        listed = set(self._parent.questions["question_id"])
        questions, changes = [], []
        reworded: list[_Row] = []
        contested: list[_Row] = []
        for each in held:
            row = each.row
            if candidate := earlier.get(row["candidate_id"]):
                candidate["category"] = row["category"]
            change = self._change(each)
            if row["question_id"] in listed or change.change == ChangeKind.REWORDED:
                changes.append(change)
            if self._holds(row):
                questions.append(self._placed(row))
            elif change.change == ChangeKind.REWORDED:
                questions.append(self._placed(row))
                if candidate:
                    (contested if each.is_contested else reworded).append(self._placed(candidate))
        ids = {row["question_id"] for row in questions}
        staying = [
            self._placed(row)
            for row in earlier.values()
            if self._holds(row)
            and (row["status"] == "rejected" or row["parent_id"] or row["question_id"] in ids)
        ]
        tables = {
            "clauses": schemas.frame(schemas.CLAUSES, map(vars, self._clauses.values())),
            "candidates": schemas.frame(
                schemas.CANDIDATES, staying + contested + self._turned_down(earlier, ids)
            ),
            "questions": schemas.frame(schemas.QUESTIONS, questions),
            "changes": schemas.frame(schemas.CHANGES, map(vars, changes)).sort("question_id"),
            **self._records(staying, [each.row for each in held if self._holds(each.row)]),
        }
        again = schemas.frame(schemas.CANDIDATES, reworded)
        return Edition(tables, again, self._dated_wording(held))

    def _holds(self, row: _Row) -> bool:
        """Whether its clause has the same words and qualifiers, or it has no clause."""
        revision = self._revisions.get(row["clause_id"])
        return revision is None or (
            revision.has_same_words and row["clause_id"] not in self._requalified
        )

    def _clause_of(self, row: _Row) -> Clause:
        """Of the parts of a clause that was split, the one with the evidence."""
        parts, evidence = self._revisions[row["clause_id"]].new, row["evidence"] or ""
        part = max(parts, key=lambda c: fuzz.partial_ratio(evidence, c.whole_text))
        return self._clauses[part.clause_id]

    def _placed(self, row: _Row) -> _Row:
        """A question or a candidate, on its clause in the new edition."""
        if row["clause_id"] not in self._revisions:
            return row
        clause = self._clause_of(row)
        placed = row | {"source_id": clause.source_id, "clause_id": clause.clause_id}
        if row["category"] not in self._categories and clause.category:
            placed["category"] = clause.category
        if self._holds(row):
            return placed
        if row["cluster_id"] == row["clause_id"]:
            placed["cluster_id"] = clause.clause_id
        if row["candidate_id"]:
            placed["candidate_id"] = content_id(row["candidate_id"], clause.clause_id)
        return placed | {"evidence": requoted(row["evidence"], clause)}

    def _change(self, held: Held) -> ClauseChange:
        row, before = held.row, held.unconfirmed
        revision = self._revisions.get(row["clause_id"])
        if revision is None:
            kind = ChangeKind.UNCHANGED
            return ClauseChange(row["question_id"], kind, earlier_review=held.outcome)
        old, around = revision.old, self._around.get(row["clause_id"], Requalified())
        change = before or ClauseChange(
            row["question_id"],
            ChangeKind.REWORDED if old.clause_id in self._requalified else revision.change,
            old_text=old.whole_text,
            old_citation=old.citation,
            document=old.document,
            old_page=old.page_start,
            earlier_review=held.outcome,
        )
        if revision.change is ChangeKind.REMOVED:
            gone = dict.fromkeys(["new_text", "new_citation", "new_page", "difference", "weighed"])
            return replace(change, change=revision.change, style=False, **gone)  # type: ignore[arg-type]
        # What an edition before had changed around it is still to be seen, too.
        unseen = (change.new_text or "").split("\n")[1:]
        texts = (
            "\n".join(
                [change.old_text or "", *(each for each in around.old if each not in unseen)]
            ),
            "\n".join(
                [
                    revision.new_text or "",
                    *(each for each in unseen if each not in around.old),
                    *around.new,
                ]
            ),
        )
        new = self._clause_of(row)
        change = replace(
            change,
            old_text=texts[0],
            new_text=texts[1],
            new_citation=new.citation,
            new_page=new.page_start,
            weighed=self._said.get(old.clause_id),
        )
        is_reworded = change.change == ChangeKind.REWORDED
        marked = as_text(difference(*texts)) if is_reworded or around else None
        return replace(change, difference=marked, style=is_reworded and is_style(*texts))

    def _turned_down(self, earlier: Mapping[str, _Row], carried: Collection[str]) -> list[_Row]:
        """A change of style must not bring back, under a new id, what reviewers rejected."""
        rows = []
        for row in earlier.values():
            revision = self._revisions.get(row["clause_id"])
            by_review = (row["reason"] or "").startswith(Rejection.REVIEW)
            is_left = by_review and not self._holds(row) and row["question_id"] not in carried
            if is_left and revision and is_style(revision.old.whole_text, revision.new_text or ""):
                placed = self._placed(row)
                right = row["options"][schemas.LETTERS.index(row["answer"])]
                identity = question_id(placed["clause_id"], row["question"], row["options"], right)
                rows.append(placed | {"question_id": identity})
        return rows

    def _records(
        self, candidates: Sequence[_Row], questions: Sequence[_Row]
    ) -> dict[str, pl.DataFrame]:
        """The verdicts, duplicates and reviews of those whose clause has the same words."""
        parent, own = self._parent, [row["candidate_id"] for row in candidates]
        reviewed = [row["question_id"] for row in (*candidates, *questions) if row["question_id"]]
        is_own = pl.col("candidate_id").is_in(own)
        return {
            "verdicts": parent.verdicts.filter(is_own),
            "duplicates": parent.duplicates.filter(is_own, pl.col("duplicate_of").is_in(own)),
            "reviews": parent.reviews.filter(pl.col("question_id").is_in(reviewed)),
        }

    def _dated_wording(self, held: Sequence[Held]) -> list[str]:
        dated = []
        for row in (each.row for each in held if self._holds(each.row)):
            if revision := self._revisions.get(row["clause_id"]):
                old, new = revision.old, revision.new[0]
                names = [(old.document, new.document), (old.citation, new.citation)]
                wording = " ".join([row["question"], *row["options"]])
                if any(was in wording and was != now for was, now in names):
                    dated.append(row["question_id"])
        if not dated:
            return []
        return [
            f"{len(dated)} of the questions that stay name their document or provision as the "
            f"earlier edition did, like {dated[0]}. Reviewers can edit them."
        ]


def _free(identity: str, taken: Collection[str]) -> str:
    """A clause may stand, word for word, where another stood that has moved."""
    return _free(content_id(identity), taken) if identity in taken else identity


def requoted(evidence: str | None, clause: Clause) -> str | None:
    """The words that now stand in its place."""
    text = clause.whole_text
    try:
        return evidence and quote(evidence, clause)
    except Rejected:
        found = fuzz.partial_ratio_alignment(evidence or "", text, score_cutoff=_RECOGNISABLE)
    if found is None:
        return None
    start, end = text.rfind(" ", 0, found.dest_start + 1) + 1, text.find(" ", found.dest_end - 1)
    return text[start : end if end > start else None]
