"""Figures beside the text. Those that count lines go; those that count paragraphs open them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from armor.doctrine.layout.page import SMALLER, Baseline, Page, Span, longest
from armor.doctrine.prose.labels import PILCROW, is_a_label

_FIGURES = re.compile(r"(\d{1,5})(?: |$)", re.ASCII)
_PAUSES = (";", ":", ".", "—", "; and", "; or")


@dataclass(slots=True)
class _Number:
    value: int
    span: Span
    """It alone, or with the words that follow closely."""
    page: Page
    row: int

    @property
    def is_apart(self) -> bool:
        return self.span.text.isdigit()

    @property
    def is_in_the_margin(self) -> bool:
        """Apart, or at least left of the lines around it."""
        around = self.page.rows[max(0, self.row - 1) : self.row + 2]
        lefts = [row[0].left for row in around if row[0] is not self.span]
        return self.is_apart or self.span.left < min(lefts, default=0) - self.span.size

    def words(self, row: int = 0) -> str:
        """Of its row, or of one so many below, less their own numbers."""
        index = self.row + row
        spans = self.page.rows[index] if 0 <= index < len(self.page.rows) else []
        return " ".join(span.text for span in spans).strip("0123456789 ")

    def lines_up_with(self, other: "_Number") -> bool:
        return abs(self.span.left - other.span.left) < 1.6 * self.span.size


def remove_line_numbers(pages: Sequence[Page], body: float) -> None:
    """A page too short to show what its numbers count follows the others."""
    runs = [run for page in pages for run in _runs(page) if run[0].span.size < 1.3 * body]
    certain = [run for run in runs if _counts_lines(run)]
    is_usual = 3 * len({run[0].page.number for run in certain}) >= len(pages)
    margins = list({round(run[0].span.left): run[0] for run in certain}.values())
    likely = [
        run
        for run in (runs if is_usual else certain)
        if (len(run) > 1 or run[0].is_apart) and any(map(run[0].lines_up_with, margins))
    ]
    for number in (number for run in likely for number in run):
        span = number.span
        figures, _, span.text = span.text.partition(" ")
        span.left += 0.5 * span.size * (len(figures) + 1)
        span.emphasis = max(0, span.emphasis - len(figures) - 1)
    for page in {run[0].page.number: run[0].page for run in likely}.values():
        page.keep()


def _numbers(page: Page) -> Iterator[_Number]:
    for index, row in enumerate(page.rows):
        for span in row:
            figures = span.text[0] <= "9" and _FIGURES.match(span.text)
            if figures and (span is row[0] or span.text.isdigit()):
                yield _Number(int(figures[1]), span, page, index)


def _runs(page: Page) -> list[list[_Number]]:
    """Numbers below each other that count every line, or every fifth."""
    runs: list[list[_Number]] = []
    for number in _numbers(page):
        run = next((run for run in runs[:-5:-1] if _is_next_line(run[-1], number)), None)
        if run:
            run.append(number)
        else:
            runs.append([number])
    return runs


def _is_next_line(above: _Number, number: _Number) -> bool:
    step, rows = number.value - above.value, number.row - above.row
    if step in (5, 10) and not number.value % 5:
        is_due = step - 2 <= rows <= step + 2
        return is_due and number.is_in_the_margin and above.lines_up_with(number)
    # A figure in the text may open a line too, but hardly the next line as well.
    return (
        step == 1
        and 0 < rows <= (3 if number.is_apart or above.is_apart else 1)
        and above.lines_up_with(number)
    )


def _counts_lines(run: Sequence[_Number]) -> bool:
    """No paragraph begins in the middle of a sentence, or on an empty line."""
    if len(run) < 2:
        return False
    inside = sum(n.words()[:1].islower() and not n.words(-1).endswith(_PAUSES) for n in run)
    if run[1].value - run[0].value > 1:
        return len(run) > 2 or inside > 0
    empty = sum(not number.words() for number in run)
    return len(run) > 2 and (inside >= 0.15 * len(run) or empty > max(8, 0.5 * len(run)))


def seat_paragraph_numbers(pages: Sequence[Page], body: float) -> None:
    """Each goes to the start of its paragraph's first line, from wherever the printer put it."""
    for page in pages:
        _level_list_numbers(page)
    chains: list[list[_Number]] = []
    for number in (n for page in pages for n in _numbers(page) if _is_marginal(n, body)):
        chain = next((c for c in chains[:-9:-1] if 0 < number.value - c[-1].value < 3), None)
        if chain:
            chain.append(number)
        else:
            chains.append([number])
    seated = [number for chain in filter(_counts_paragraphs, chains) for number in chain]
    for number in seated:
        first = next(span for span in number.page.rows[number.row] if span is not number.span)
        prefix = f"{PILCROW} {number.value} "
        first.text, number.span.text = prefix + first.text, ""
        first.emphasis += len(prefix) if first.emphasis else 0
    for page in {number.page.number: number.page for number in seated}.values():
        page.keep()


def _is_marginal(number: _Number, body: float) -> bool:
    """Beside a line of the body: to its right, or to its left in smaller type."""
    row, span = number.page.rows[number.row], number.span
    line = longest(row)
    if not number.is_apart or line.size < SMALLER * body or line.width < 12 * body:
        return False
    if span is row[0]:
        return span.size < SMALLER * line.size
    return span is row[-1] and not row[-2].text.endswith("..")


def _counts_paragraphs(chain: Sequence[_Number]) -> bool:
    """Unlike the pages in a table of contents, they stand beside sentences that run on."""
    shares_a_page = any(a.page is b.page for a, b in pairwise(chain))
    runs_on = sum(number.words(1)[:1].islower() for number in chain)
    return len(chain) > 2 and shares_a_page and runs_on >= 0.4 * len(chain)


def _level_list_numbers(page: Page) -> None:
    """A number may be set large, and hang below the line that it opens."""
    moved = False
    for index, row in enumerate(page.rows):
        number = row[0]
        if len(number.text) > 7 or (len(row) > 1 and number.size < 1.3 * row[1].size):
            continue
        if not (number.text.isdigit() or is_a_label(number.text)):
            continue
        near = page.rows[max(0, index - 3) : index + 2]
        if line := next((each for each in near if _opens(number, each)), None):
            first = next(span for span in line if span is not number)
            row.remove(number)
            line.insert(0, Span(number.text, number.left, number.right, first.y, first.size))
            moved = True
            if not row:
                row.append(Span("", number.left, number.left, number.y, number.size))
    if moved:
        page.keep()


def _opens(number: Span, row: Baseline) -> bool:
    first = next((span for span in row if span is not number), None)
    if first is None or not first.text or number.size < SMALLER * first.size:
        return False
    is_level = -0.85 * number.size < first.y - number.y < 0.5 * first.size
    return is_level and -1 < first.left - number.right < 6 * first.size
