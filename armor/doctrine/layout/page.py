"""Text with its place on a page. Lengths are in points; `y` is a baseline, and grows downwards."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from armor.doctrine.prose.labels import read_label

SMALLER = 0.93
"""Type under this share of another's size is smaller type, and not a rounding of it."""


@dataclass(slots=True)
class Span:
    """Words on one baseline with no wide gap between them."""

    text: str
    left: float
    right: float
    y: float
    size: float
    emphasis: int = 0
    """How many of its first characters are bold or italic."""
    opening_mark: str | None = None
    """The raised footnote mark that it began with."""
    cells: Sequence[Sequence[Sequence["Span"]]] = ()
    """Where it stands for a whole table: for each row, the lines of each cell."""
    italic_numbers: frozenset[str] = frozenset()
    is_struck: bool = False
    """All of it is struck out. It keeps its place, so that the lines around it stay together."""

    @property
    def width(self) -> float:
        return self.right - self.left


Baseline = list[Span]
"""The spans on one baseline, from the left."""


@dataclass(slots=True)
class Page:
    number: int
    height: float
    rows: list[Baseline]
    marks: set[str]
    """The footnote marks that were taken out of its sentences."""
    is_scan: bool = False
    """Its words are a picture, for OCR to read."""
    is_redlined: bool = False
    insertions: Sequence[str] = ()
    """Words that its annotations would put in."""

    @property
    def spans(self) -> list[Span]:
        return [span for row in self.rows for span in row]

    @property
    def has_text(self) -> bool:
        """A scan may carry a typed page number."""
        return any(letter.isalpha() for span in self.spans for letter in span.text)

    def keep(self, is_kept: Callable[[Span], object] = lambda span: span.text) -> None:
        self.rows = [kept for row in self.rows if (kept := [*filter(is_kept, row)])]


def into_rows(spans: Iterable[Span]) -> list[Baseline]:
    rows: list[Baseline] = []
    for span in sorted(spans, key=lambda span: span.y):
        if rows and span.y - rows[-1][0].y < 0.35 * min(span.size, rows[-1][0].size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda span: span.left) for row in rows]


def is_bold(cells: Iterable[Sequence[Span]]) -> bool:
    """Or italic, all of it."""
    return all(span.emphasis == len(span.text) for cell in cells for span in cell)


def longest(row: Baseline) -> Span:
    """The span whose size and baseline stand for the row's."""
    return row[0] if len(row) == 1 else max(row, key=lambda span: len(span.text))


def joined(row: Baseline) -> Span:
    """A row of one column, as one line."""
    if len(row) == 1:
        return row[0]
    text, emphasis, live = "", 0, [span for span in row if not span.is_struck] or row
    for previous, span in zip([None, *live], live, strict=False):
        # A number or a bullet is seldom set like the heading that follows it.
        unbroken = emphasis == len(text) or (previous is live[0] and len(text) < 8)
        if previous and span.left - previous.right > 0.12 * span.size and not _is_stop(span):
            text += " "
        if unbroken and span.emphasis:
            emphasis = len(text) + span.emphasis
        text += span.text
    main, right = longest(row), max(span.right for span in row)
    line = Span(text, row[0].left, right, main.y, main.size, emphasis, row[0].opening_mark)
    line.is_struck = live[0].is_struck
    line.italic_numbers = live[0].italic_numbers
    return line


def _is_stop(span: Span) -> bool:
    """Punctuation that a footnote mark parted from its word."""
    return span.text[:2].rstrip() in (".", ",", ";", ":", ")")


def opens_an_enacted_section(span: Span) -> bool:
    """Such a heading is bold, and often smaller than the text: "SEC. 4. GIFTS."."""
    label = span.emphasis and read_label(span.text)
    return bool(label and label.kind in ("Sec.", "§") and label.end + 3 < len(span.text))


def name_pages(numbers: Sequence[int]) -> str:
    """Like "pages 6, 7, 20-35"."""
    names = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        names += run if len(run) < 4 else [f"{run[0]}-{run[-1]}"]
    return f"page{'s' if len(numbers) > 1 else ''} {', '.join(names)}"


def body_size(pages: Sequence[Page]) -> float:
    """The largest type that much of the text is set in, above the footnotes of each page."""
    characters: Counter[float] = Counter()
    for page in pages:
        for row in page.rows:
            if row[0].opening_mark in page.marks:
                break
            for span in row:
                characters[span.size] += len(span.text)
    most = max(characters.values(), default=0)
    return max((size for size, count in characters.items() if count >= 0.3 * most), default=10)
