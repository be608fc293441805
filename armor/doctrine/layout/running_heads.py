"""Running heads, page numbers and printer's lines: what stands at the same edge of many pages."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, pairwise
from statistics import median

from armor.doctrine.layout.page import (
    SMALLER,
    Baseline,
    Page,
    Span,
    longest,
    opens_an_enacted_section,
)
from armor.doctrine.prose.labels import DASHED, DECIMAL, Rank, is_a_label, read_label

NEARBY_PAGES = 4
"""A head is looked for this many pages before and after."""

_DEPTH = 5
"""Rows from the top or the bottom that may be furniture."""
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?i:page |p\. ?)?(?:(?:\w{1,2}[-–])?\d{1,4}|[ivx]{1,6})"
    r"(?: ?(?:of|/) ?\d+)?[-–—\]) ]*(?<!\d\))"
)


class _Edge:
    """The top or the bottom of a page, with its rows from the outside in."""

    def __init__(self, page: Page, from_top: bool) -> None:
        self.page, self.from_top = page, from_top
        self.rows = page.rows if from_top else page.rows[::-1]
        self.outer_rows = [row for row in self.rows[:_DEPTH] if self._inset(row) < page.height / 4]

    def level(self, row: Baseline) -> int:
        """How far from the edge, in steps of 3 points."""
        return round(self._inset(row) / 3)

    def in_margin(self, row: Baseline) -> bool:
        return self._inset(row) < 0.08 * self.page.height

    def gap(self, depth: int) -> float:
        """From a row to the next one in."""
        if depth + 1 == len(self.rows):
            return self.page.height
        return self._inset(self.rows[depth + 1]) - self._inset(self.rows[depth])

    def wording(self, body: float) -> set[tuple[str, int]]:
        return {(_wording(span, body), self.level(row)) for row in self.outer_rows for span in row}

    def stands_apart(self, depth: int, body: float) -> bool:
        """Lines of the body repeat too, in a text of set phrases. They keep to its spacing."""
        gaps = self._line_gaps(depth + 1)
        usual = max(1.5 * body, 1.25 * min(gaps, default=0))
        if self.in_margin(self.rows[depth]):
            return self.gap(depth) > usual
        if depth + 1 == len(self.rows):
            return depth == 0
        return self.gap(depth) > max(usual, 1.9 * body, 1.05 * median(gaps or [0]))

    def wraps(self, depth: int, body: float) -> bool:
        """Whether a row is a further line of the head above it."""
        size, above = longest(self.rows[depth]).size, longest(self.rows[depth - 1]).size
        return size == above < SMALLER * body and self.gap(depth - 1) < min(
            1.4 * size, self.gap(depth) - 1
        )

    def _line_gaps(self, depth: int) -> list[float]:
        """Between the next lines of one column: those of its neighbour may lie between them."""
        rows = self.rows[depth : depth + 16]
        # Notes in the margin are no column.
        lefts = [next((s for s in row if s.width > 12 * s.size), row[-1]).left for row in rows]
        x = min(lefts, default=0) + 40
        insets = [self._inset(row) for row, left in zip(rows, lefts, strict=True) if left < x]
        return [inner - outer for outer, inner in pairwise(insets)]

    def _inset(self, row: Baseline) -> float:
        y = longest(row).y
        return y if self.from_top else self.page.height - y


def remove_running_heads(pages: Sequence[Page], body: float, from_top: bool) -> None:
    edges = [_Edge(page, from_top) for page in pages]
    wording = [edge.wording(body) for edge in edges]
    repeats = []
    for index, edge in enumerate(edges):
        before = wording[max(0, index - NEARBY_PAGES) : index]
        nearby = set().union(*before, *wording[index + 1 : index + 1 + NEARBY_PAGES])
        repeats.append([_repeats(row, edge.level(row), nearby, body) for row in edge.outer_rows])
    bands = _bands(edges, repeats)
    annexes: set[str] = set()
    for edge, repeated in zip(edges, repeats, strict=True):
        count = _count_furniture(edge, repeated, bands, body)
        for depth, row in enumerate(edge.rows[:count]):
            if from_top and _opens_an_annex(row, body, annexes):
                count = min(count, depth)
        edge.page.rows = edge.rows[count:] if from_top else edge.rows[count:][::-1]


def _count_furniture(edge: _Edge, repeated: Sequence[bool], bands: set[int], body: float) -> int:
    count = 0
    for depth, row in enumerate(edge.outer_rows):
        if not edge.in_margin(row) and _is_part_of_a_rule(row, repeated[depth], body):
            break
        if count and any(map(opens_an_enacted_section, row)):
            break
        by_position = edge.level(row) in bands and not _opens_a_section(row, body)
        by_wording = repeated[depth] and (edge.level(row) in bands or edge.in_margin(row))
        is_small = longest(row).size < SMALLER * body and (count == depth or edge.in_margin(row))
        if _is_outermost(edge, depth) or (
            (by_position or by_wording) and (is_small or edge.stands_apart(depth, body))
        ):
            count = depth + 1
    while edge.from_top and 0 < count < len(edge.outer_rows) and edge.wraps(count, body):
        count += 1
    return count


def _is_part_of_a_rule(row: Baseline, repeats: bool, body: float) -> bool:
    """Whatever set phrase may repeat further in, at the same height."""
    span = row[0]
    if len(row) > 1 or span.size != body:
        return False
    if span.text[0].islower():
        return span.text.endswith(".") and " " in span.text
    label = not repeats and read_label(span.text)
    return bool(label and label.rank is Rank.SECTION and label.kind not in (DASHED, DECIMAL))


def _wording(span: Span, body: float) -> str:
    """Less its numbers, unless they are all that tells one article from the next."""
    label = read_label(span.text)
    if span.size >= SMALLER * body and (label or span.text.endswith(".")):
        return "" if label and label.rank is Rank.ITEM and is_a_label(span.text) else span.text
    return re.sub(r"\d+|^[ivxl]+$", "#", span.text)


def _repeats(row: Baseline, level: int, nearby: set[tuple[str, int]], body: float) -> bool:
    texts = {_wording(span, body) for span in row} - {""}
    return any((text, level + step) in nearby for text in texts for step in (-1, 0, 1))


def _bands(edges: Sequence[_Edge], repeats: Sequence[Sequence[bool]]) -> set[int]:
    """The levels at which most rows repeat. A row there is furniture even if its words are new."""
    rows: Counter[int] = Counter()
    repeated: Counter[int] = Counter()
    for edge, flags in zip(edges, repeats, strict=True):
        levels = [edge.level(row) for row in edge.outer_rows]
        rows.update(level + step for level in levels for step in (-1, 0, 1))
        repeated.update(compress(levels, flags))
    return {
        level
        for level in repeated
        if sum(repeated[level + step] for step in (-1, 0, 1)) > 0.6 * rows[level]
    }


def _opens_a_section(row: Baseline, body: float) -> bool:
    """Or says something. A first page often has text where the others have their head."""
    span = longest(row)
    return len(row) == 1 and span.size >= body and bool(read_label(span.text) or span.size > body)


def _opens_an_annex(row: Baseline, body: float, seen: set[str]) -> bool:
    """An annex of forms repeats its title on each page. The first is its heading."""
    label = read_label(row[0].text)
    if len(row) > 1 or not label or label.rank is not Rank.ANNEX or row[0].text in seen:
        return False
    seen.add(row[0].text)
    return row[0].size >= SMALLER * body


def _is_outermost(edge: _Edge, depth: int) -> bool:
    """What shows on one page alone: a page number, or small type far out in the margin."""
    row, inner = edge.rows[depth], edge.rows[depth + 1 : depth + 2]
    size = longest(row).size
    if depth > 1 or edge.gap(depth) < 1.5 * size:
        return False
    if any(_PAGE_NUMBER.fullmatch(end.text) for end in (row[0], row[-1])):
        return len(row) == 1 or (depth == 0 and (edge.in_margin(row) or _is_folio_and_title(row)))
    return bool(inner) and edge.in_margin(row) and size < SMALLER * longest(inner[0]).size


def _is_folio_and_title(row: Baseline) -> bool:
    """Farther apart than a section's number is from its heading."""
    is_apart = len(row) == 2 and row[1].left - row[0].right > 4 * row[0].size
    is_folio = any(span.text.isdigit() and len(span.text) > 1 for span in row)
    return is_apart and is_folio and longest(row).text.isupper()
