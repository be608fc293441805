"""The lines of the body, in reading order, each measured against its column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from operator import attrgetter

from armor.doctrine.layout.columns import into_columns
from armor.doctrine.layout.contents import without_contents
from armor.doctrine.layout.footnotes import Footnotes
from armor.doctrine.layout.margin_numbers import remove_line_numbers, seat_paragraph_numbers
from armor.doctrine.layout.margins import split_margins
from armor.doctrine.layout.page import Page, Span
from armor.doctrine.layout.running_heads import remove_running_heads
from armor.doctrine.layout.tables import fold_tables
from armor.doctrine.layout.watermarks import remove_watermarks

_BESIDES_TEXT = attrgetter(*(each.name for each in fields(Span)[1:]))
_LETTER_SPACED = re.compile(
    r"(A R T I C L E|S E C T I O N|C H A P T E R|A N N E X|R U L E)((?: [\dIVXLC])+\.?)", re.I
)


@dataclass(slots=True, kw_only=True)
class Line(Span):
    page: int
    indent: float
    """From the left edge of its column."""
    room: float
    """Left free before the right edge."""
    drop: float | None
    """From the baseline above; None at the top of a column."""
    marginal_title: Sequence[Span] = ()


@dataclass(slots=True)
class _Column:
    page: int
    spans: list[Span]
    titles: dict[int, list[Span]]
    """By the `id` of the span that each stands beside."""

    @property
    def left(self) -> float:
        return min(span.left for span in self.spans)

    @property
    def right(self) -> float:
        return max(span.right for span in self.spans)


def body_lines(pages: Sequence[Page], body: float) -> list[Line]:
    columns = _body_columns(pages, body)
    frames = _common_frames(columns)
    return [line for column in columns for line in _measure(column, frames, body)]


def _body_columns(pages: Sequence[Page], body: float) -> list[_Column]:
    remove_watermarks(pages, body)
    remove_line_numbers(pages, body)
    for from_top in (True, False):
        remove_running_heads(pages, body, from_top)
    seat_paragraph_numbers(pages, body)
    footnotes = Footnotes(body)
    columns: list[_Column] = []
    for page in pages:
        table = columns[-1].spans[-1].cells if columns else ()
        rows = page.rows if table else without_contents(page.rows)
        rows, titles = split_margins(fold_tables(rows, len(table[0]) if table else 0), body)
        kept = footnotes.remove(page, into_columns(rows))
        spans = [span for column in kept for span in column]
        pairs = [(_nearest(spans, title[0]), title) for title in titles if spans]
        # A short footnote is clear of an indented text too, but far below it.
        beside = {id(span): title for span, title in pairs if title[0].y - span.y < 2 * body}
        columns += [_Column(page.number, column, beside) for column in kept]
    return columns


def _nearest(spans: Sequence[Span], title: Span) -> Span:
    return min(spans, key=lambda span: abs(span.y - title.y) + abs(span.left - title.left) / 100)


def _common_frames(columns: Sequence[_Column]) -> dict[tuple[int, int], int]:
    """The right edges that go with the usual left ones, on odd and on even pages."""
    lefts = Counter((column.page % 2, round(column.left)) for column in columns)
    rights: dict[tuple[int, int], list[float]] = {
        key: [] for key, count in lefts.items() if count >= 0.15 * max(lefts.values())
    }
    for column in columns:
        rights.get((column.page % 2, round(column.left)), []).append(column.right)
    return {key: round(sorted(edges)[len(edges) // 2]) for key, edges in rights.items()}


def _measure(column: _Column, frames: dict[tuple[int, int], int], body: float) -> list[Line]:
    # On a page that holds only list items, no line reaches the edges of the column.
    left, right = column.left, column.right
    near = [key for key in frames if key[0] == column.page % 2 and 0 < left - key[1] + 1 < 9 * body]
    if near:
        left = min(near)[1]
        if len(column.spans) < 4:
            right = max(right, frames[min(near)])
    return [
        Line(
            _closed_up(span.text),
            *_BESIDES_TEXT(span),
            page=column.page,
            indent=span.left - left,
            room=right - span.right,
            drop=span.y - above.y if above else None,
            marginal_title=column.titles.get(id(span), ()),
        )
        for above, span in zip([None, *column.spans], column.spans, strict=False)
    ]


def _closed_up(text: str) -> str:
    spaced = _LETTER_SPACED.fullmatch(text)
    return " ".join(word.replace(" ", "") for word in spaced.groups()) if spaced else text
