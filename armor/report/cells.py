"""How a value is shown to a person, with the value itself kept for CSV."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any
from urllib.parse import quote_plus

import polars as pl

from armor.scoring.measures import MEASURES
from armor.terminal import one_line

INCOMPLETE = "†"
MISSING = "–"

_quoted = lru_cache(quote_plus)


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    value: str | float | None
    numeric: bool = True
    interval: tuple[float, float] | None = None
    link: str = ""
    """In HTML, a click shows the replies behind it in the browser."""

    @property
    def detail(self) -> str:
        """Shown after the text, in a quieter voice."""
        if not self.interval:
            return ""
        low, high = self.interval
        dash = " to " if low < 0 or self.text[0] in "+-" else "–"
        return f"({100 * low:z.0f}{dash}{100 * high:z.0f})"

    def __str__(self) -> str:
        return f"{self.text} {self.detail}".strip()

    def leading_to(self, **filters: str | None) -> "Cell":
        query = "&".join(f"{name}={_quoted(value)}" for name, value in filters.items() if value)
        return replace(self, link=f"?{query}#questions")


def words(text: str | None) -> Cell:
    return Cell(one_line(text) if text else MISSING, text, numeric=False)


def model_name(name: str, incomplete: bool) -> Cell:
    return Cell(one_line(f"{name} {INCOMPLETE}" if incomplete else name), name, numeric=False)


def number(value: float | None, form: str = "{:,}") -> Cell:
    return Cell(MISSING if value is None else form.format(value), value)


def percent(share: float | None) -> Cell:
    # Rounded first, because the order in which shares were added must not change a digit.
    return Cell(MISSING if share is None else f"{round(share, 12):.1%}", share)


def estimate(share: float | None, low: float | None, high: float | None) -> Cell:
    if low is None or high is None:
        return percent(share)
    return Cell(percent(share).text, share, interval=(low, high))


def figure(row: Mapping[str, Any]) -> Cell:
    """A row of the measures table. It leads to the faults, else the unread cases, else all."""
    cell = estimate(row["value"], row["low"], row["high"])
    if not (row["n"] or row["unread"]):
        return cell
    has_faults = row["n"] and MEASURES[row["measure"]].share_of_faults(row["value"])
    return cell.leading_to(
        **{name: row.get(name) for name in ("model", "condition", "category", "measure")},
        marked=None if has_faults else "unread" if row["unread"] else "all",
        open="first",
    )


def points(difference: float | None) -> Cell:
    """A difference of two shares, in percentage points."""
    return Cell(MISSING if difference is None else f"{100 * difference:+z.1f}", difference)


def change(difference: float | None, low: float | None, high: float | None) -> Cell:
    interval = None if low is None or high is None else (low, high)
    return Cell(points(difference).text, difference, interval=interval)


def p_value(p: float | None) -> Cell:
    return number(p, "<0.001" if p is not None and p < 0.001 else "{:.3f}")


def dollars(amount: float | None) -> Cell:
    return number(amount, "${:.4f}" if amount and amount < 0.1 else "${:,.2f}")


def highest(rows: pl.DataFrame, rate: str) -> tuple[float, pl.DataFrame]:
    """The highest value of a rate, or 0 if there is none, and all the rows that share it."""
    top = rows.filter(pl.col(rate).round(12) == pl.col(rate).round(12).max())
    return (top[rate][0] if top.height else 0.0), top


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """Names as a sentence lists them: "a, b and c", or "a, b and 9 more"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
