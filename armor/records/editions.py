"""What a new edition did to a question's clause."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


class ChangeKind(StrEnum):
    UNCHANGED = "unchanged"
    MOVED = "moved"
    REWORDED = "reworded"
    REMOVED = "removed"


@dataclass(frozen=True)
class Requalified:
    """The provisions that differ, as each edition words them, each after its role."""

    clause: str = ""
    """That which they qualify, after its citation in each edition."""
    old: Sequence[str] = ()
    new: Sequence[str] = ()
    amended: bool = False
    """An exception in the clause's own section has gained or lost a whole sentence."""

    def __bool__(self) -> bool:
        return bool(self.old or self.new)


@dataclass(frozen=True)
class ClauseChange:
    """A row of the changes table, whose schema describes each field."""

    question_id: str
    change: str
    old_text: str | None = None
    new_text: str | None = None
    new_citation: str | None = None
    old_citation: str | None = None
    document: str | None = None
    old_page: int | None = None
    new_page: int | None = None
    difference: str | None = None
    style: bool = False
    earlier_review: str = "unreviewed"
    weighed: str | None = None

    @property
    def has_same_effect(self) -> bool:
        """Its qualifiers differ, and verifiers found that this changes nothing."""
        return bool(self.weighed) and self.change != ChangeKind.REWORDED

    @classmethod
    def all_in(cls, table: "pl.DataFrame") -> list["ClauseChange"]:
        return [cls(**row) for row in table.iter_rows(named=True)]


def any_reworded(questions: "pl.DataFrame", changes: "pl.DataFrame") -> bool:
    reworded = changes.filter(change=ChangeKind.REWORDED.value)
    return not questions.join(reworded, on="question_id", how="semi").is_empty()
