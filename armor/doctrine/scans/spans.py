"""Scanned words as spans, measured as evenly as those of a typeset page.

The layout's rules compare sizes and places exactly, and a scan gives each a little wrong. So every
measure is moved to the commonest one near it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import median

from armor.doctrine.layout.page import Page, Span, into_rows
from armor.doctrine.scans.misreadings import correct_labels, corrected
from armor.doctrine.scans.reading import PrintedWord, Scan

# By a word's tallest letter, with its usual height in ems.
_HEIGHTS = [
    (re.compile(r"[a-z]*[bdfhkl][a-z]*[.,;:-]?|[A-Z][a-z]*[bdhkl][a-z]*[.,;:-]?"), 0.70),
    (re.compile(r"[A-Z][A-Za-z]*[.,;:-]?|\(?\d+[.,)]?"), 0.66),
    (re.compile(r"[acegmnopqrsuvwxyz]+[.,;:-]?"), 0.46),
]
_WIDE_GAP = 0.75
"""In ems: more than a space, less than the gutter between columns."""
_SAME_SIZE = 0.075
_BOLD = 1.24
"""Strokes this much thicker than the usual ones."""
_DRIFT = 9
"""Points that a sheet may lie out of place in the scanner."""

_Run = list[PrintedWord]


def scanned_pages(scans: Mapping[int, Scan]) -> list[Page]:
    gauge = _Type(scans.values())
    runs = {number: list(_runs(scan, gauge)) for number, scan in scans.items()}
    measured = [(gauge.size(run, scans[n]), run) for n in runs for run in runs[n]]
    sizes = _commonest(
        ((size, sum(len(word.text) for word in run)) for size, run in measured),
        lambda size: _SAME_SIZE * size,
    )
    pages = []
    for number, scan in scans.items():
        spans = [gauge.span(run, scan, sizes[gauge.size(run, scan)]) for run in runs[number]]
        lefts = _commonest(((span.left, 1) for span in spans), lambda _: 1.5)
        even = (replace(span, left=lefts[span.left]) for span in spans if span.text)
        pages.append(Page(number, scan.height / scan.scale, into_rows(even), set()))
    _register([page for page in pages if page.rows])
    correct_labels([span for page in pages for span in page.spans])
    return pages


class _Type:
    """The proportions of a document's letters."""

    def __init__(self, scans: Iterable[Scan]) -> None:
        words = [(word, scan) for scan in scans for line in scan.lines for word in line]
        heights: list[list[float]] = [[] for _ in _HEIGHTS]
        for word, scan in words:
            if (kind := _kind(word)) is not None:
                heights[kind].append((word.baseline - word.top) / scan.scale)
        self._ems = [usual for _, usual in _HEIGHTS]
        if min(len(heights[0]), len(heights[2])) > 20:
            self._ems[2] = self._ems[0] * median(heights[2]) / median(heights[0])
        self._usual = max(3, median(heights[0]) / self._ems[0]) if heights[0] else 10
        strokes = (word.stroke / scan.scale for word, scan in words)
        self._stroke = median(strokes) if words else 1

    def size(self, run: _Run, scan: Scan) -> float:
        sizes = [
            (word.baseline - word.top) / scan.scale / self._ems[kind]
            for word in run
            if (kind := _kind(word)) is not None
        ]
        size = median(sizes or [self._usual])
        # A word or two is too little to tell a size that is nearly the usual one.
        is_usual = len(sizes) < 3 and abs(size / self._usual - 1) < 1.5 * _SAME_SIZE
        return round(self._usual if is_usual else max(size, 3), 1)

    def span(self, run: _Run, scan: Scan, size: float) -> Span:
        bold = _BOLD * self._stroke * scan.scale * max(1, size / self._usual)
        text = corrected(" ".join(word.text for word in run))
        stressed = _stressed([(w.is_slanted or w.stroke > bold, len(w.text)) for w in run])
        return Span(
            text=text,
            left=round(run[0].left / scan.scale, 1),
            right=run[-1].right / scan.scale,
            y=median(word.baseline for word in run) / scan.scale,
            size=size,
            emphasis=len(text) if stressed == len(run) else len(" ".join(text.split()[:stressed])),
        )


def _kind(word: PrintedWord) -> int | None:
    return next((n for n, (form, _) in enumerate(_HEIGHTS) if form.fullmatch(word.text)), None)


def _stressed(words: Sequence[tuple[bool, int]]) -> int:
    """How many of the first words are bold or italic. A short one may look either way."""
    if sum(length for is_so, length in words if is_so) > 0.7 * sum(n for _, n in words):
        return len(words)
    opening = list(takewhile(lambda word: word[0] or word[1] < 4, words))
    while opening and not opening[-1][0]:
        opening.pop()
    return len(opening) if sum(length for is_so, length in opening if is_so) > 3 else 0


def _runs(scan: Scan, gauge: _Type) -> Iterator[_Run]:
    for line in scan.lines:
        gaps = [after.left - word.right for word, after in pairwise(line)]
        # A typewriter's spaces are all wide, and so are those of a loosely justified line.
        usual = median(gaps) if len(gaps) > 2 else 0
        wide = max(_WIDE_GAP * gauge.size(line, scan) * scan.scale, 1.5 * usual)
        breaks = [index for index, gap in enumerate(gaps, 1) if gap > wide]
        yield from (line[start:end] for start, end in pairwise([0, *breaks, len(line)]))


def _register(pages: Sequence[Page]) -> None:
    """Lay the pages over each other, by their first row and the left edge of their text."""
    tops = [round(page.rows[0][0].y) for page in pages]
    level = _commonest(((top, 1) for top in tops), lambda _: _DRIFT)
    edges = [round(_left_edge(page)) for page in pages]
    flush = _commonest(((edge, 1) for edge in edges), lambda _: _DRIFT)
    for page, top, edge in zip(pages, tops, edges, strict=True):
        down, across = level[top] - page.rows[0][0].y, flush[edge] - _left_edge(page)
        for span in page.spans:
            span.y, span.left, span.right = span.y + down, span.left + across, span.right + across


def _left_edge(page: Page) -> float:
    widest = max(span.width for span in page.spans)
    return min(span.left for span in page.spans if 2 * span.width >= widest)


def _commonest(
    measures: Iterable[tuple[float, int]], reach: Callable[[float], float]
) -> dict[float, float]:
    """For each measure, the weightiest within reach of it."""
    weights: Counter[float] = Counter()
    for measure, weight in measures:
        weights[measure] += weight

    def support(centre: float) -> float:
        return sum(n * max(0, 1 - abs(m - centre) / reach(centre)) for m, n in weights.items())

    nearest: dict[float, float] = {}
    for centre in sorted(weights, key=support, reverse=True):
        if centre not in nearest:
            near = (m for m in weights if m not in nearest and abs(m - centre) <= reach(centre))
            nearest |= dict.fromkeys(near, centre)
    return nearest
