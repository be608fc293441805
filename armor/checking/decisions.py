"""People's verdicts on findings: rows of the ledger's database, added and never changed."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import polars as pl
import sqlalchemy as sa

from armor import schemas
from armor.errors import InputError, did_you_mean
from armor.storage import database

CHOICES = tuple(verdict for verdict in schemas.FINDING_VERDICTS if verdict != "unsure")

_COLUMNS = ("finding_id", "verdict", "reviewer", "note")
_DECISIONS = sa.Table(
    "finding_reviews",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True),
    *(sa.Column(name, sa.Text) for name in (*_COLUMNS, "created_at")),
)


@dataclass(frozen=True)
class FindingReview:
    finding_id: str
    verdict: str
    reviewer: str
    note: str | None = None

    def __post_init__(self) -> None:
        if self.verdict not in CHOICES:
            is_open = self.verdict == "unsure"
            hint = " If unsure, give none." if is_open else did_you_mean(self.verdict, CHOICES)
            raise InputError(f"Choose a verdict from: {', '.join(CHOICES)}.{hint}")


def record(url: str, reviews: Sequence[FindingReview]) -> None:
    """All of them or none."""
    now = {"created_at": datetime.now(UTC).isoformat()}
    with database.transaction(url, _DECISIONS) as connection:
        connection.execute(_DECISIONS.insert(), [asdict(review) | now for review in reviews])


def history(url: str) -> list[FindingReview]:
    """Oldest first."""
    if not database.exists(url):
        return []
    query = sa.select(*(_DECISIONS.c[name] for name in _COLUMNS)).order_by(_DECISIONS.c.id)
    with database.transaction(url, _DECISIONS) as connection:
        return [FindingReview(*row) for row in connection.execute(query)]


def decided(findings: pl.DataFrame, reviews: Sequence[FindingReview]) -> pl.DataFrame:
    """The last decision on a finding overrides its verdict."""
    last = {review.finding_id: asdict(review) for review in reviews}
    table = pl.DataFrame([*last.values()], schema=dict.fromkeys(_COLUMNS, pl.String))
    return findings.update(table.with_columns(escalated=False), "finding_id", include_nulls=True)
