"""Lines become paragraphs, whole across columns and pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from armor.doctrine.layout.hyphens import SOFT_HYPHEN, Spelling
from armor.doctrine.layout.lines import Line, body_lines
from armor.doctrine.layout.page import SMALLER, Page, Span, body_size, is_bold
from armor.doctrine.prose.labels import PARAGRAPH, PILCROW, Label, Rank, is_a_label, read_label
from armor.doctrine.prose.paragraph import Paragraph
from armor.doctrine.prose.tables import Cell, Row, count_heads, table_paragraphs
from armor.english import DUTY

_PAUSE = re.compile(r"(?:[.:;?!—–][”’\"')\]]*|[;,] (?:and|or|and/or|but),?|:-)$")
_SENTENCE = re.compile(rf"(?:[;,—]|; (?:and|or)|\b(?:{DUTY}|may|means)\b.*[.:])$|^\(\w+\) [a-z]")
_RUNNING_NUMBER = re.compile(r"\d{1,5} [A-Z][a-z ](?!\w*,? \d)")
_STOP_ALONE = re.compile(r"[.,;:](?:$| [^.])")
_END_OF_CATCHLINE = re.compile(r"[^a-z]+\.—")
_BEFORE_A_REFERENCE = (" in", " of", " to", " under", " with", " by", " at", " see")


def read_paragraphs(pages: Sequence[Page], bookmarks: Collection[str]) -> list[Paragraph]:
    body = body_size(pages)
    lines = body_lines(pages, body)
    spelling = Spelling(line.text for line in lines)
    paragraphs: list[Paragraph] = []
    for is_table, groups in groupby(_group(lines), lambda group: bool(group[0].cells)):
        if is_table:
            paragraphs += _tables([group[0] for group in groups], spelling, body)
        else:
            live = ([line for line in group if not line.is_struck] for group in groups)
            paragraphs += [_paragraph(group, spelling, body) for group in live if group]
    return _with_bookmarks(paragraphs, bookmarks)


def _with_bookmarks(paragraphs: list[Paragraph], bookmarks: Collection[str]) -> list[Paragraph]:
    """A bookmark names a heading, unless the file has them for its sentences too."""
    marked = [paragraph.text for paragraph in paragraphs if paragraph.text in bookmarks]
    headings = {text for text in marked if not _SENTENCE.search(text)}
    if 5 * sum(text not in headings for text in marked) > len(marked):
        return paragraphs
    return [replace(p, is_heading=True) if p.text in headings else p for p in paragraphs]


def _tables(parts: Sequence[Line], spelling: Spelling, body: float) -> Iterator[Paragraph]:
    """A table may go on over the page, with its heads again or without."""

    def words(rows: Sequence[Row]) -> list[str]:
        return [each.text for row in rows for cell in row for each in cell]

    table: list[Row] = []
    for above, part in zip([None, *parts], parts, strict=False):
        rows: list[Row] = [
            [list(_cell(lines, part.page, spelling, body)) for lines in row] for row in part.cells
        ]
        if above and part.drop is None and len(above.cells[0]) == len(rows[0]):
            heads = count_heads(rows)
            first, *rest = rows[heads * (words(rows[:heads]) == words(table[:heads])) :]
            if not first[0]:  # the row itself goes on
                first = list(map(_continued, table.pop(), first))
            table += [first, *rest]
        else:
            yield from table_paragraphs(table)
            table = list(rows)
    yield from table_paragraphs(table)


def _continued(cell: Cell, rest: Cell) -> Cell:
    if cell and rest and not (_PAUSE.search(cell[-1].text) or read_label(rest[0].text)):
        return [*cell[:-1], cell[-1].continued(rest[0]), *rest[1:]]
    return [*cell, *rest]


def _cell(lines: Sequence[Span], page: int, spelling: Spelling, body: float) -> Iterator[Paragraph]:
    live = [line for line in lines if not line.is_struck]
    gaps = (n for n, (a, b) in enumerate(pairwise(live), 1) if b.y - a.y > 1.7 * b.size)
    for start, end in pairwise([0, *gaps, len(live)] if live else []):
        own = live[start:end]
        text = "".join(_joinable([line.text for line in own], spelling))
        emphasis = len(text) * is_bold([own])
        yield Paragraph(text, size=own[0].size / body, emphasis=emphasis, pages=((0, page),))


def _group(lines: Sequence[Line]) -> Iterator[list[Line]]:
    leading = _leadings(lines)
    group: list[Line] = []
    first_lines = None
    """Where the last paragraph of several lines began, if only its first was indented."""
    for line in lines:
        if group and (
            _starts_paragraph(group, line, leading.get(line.size, 1.3 * line.size))
            or (len(group) == 1 and _is_indented_again(group[0], line, first_lines))
        ):
            yield group
            if len(group) > 1:
                is_indented = group[0].indent - group[1].indent > 0.6 * line.size
                first_lines = group[0].indent if is_indented else None
            group = []
        group.append(line)
    if group:
        yield group


def _is_indented_again(above: Line, line: Line, first_lines: float | None) -> bool:
    """A paragraph of one full line shows its end only by the indent of the next."""
    if first_lines is None or not (above.text.endswith(".") and line.text[0].isupper()):
        return False
    return abs(above.indent - first_lines) + abs(line.indent - first_lines) < 1


def _leadings(lines: Sequence[Line]) -> dict[float, float]:
    """For each size of type, the distance between lines that are plainly one sentence."""
    drops: defaultdict[float, Counter[float]] = defaultdict(Counter)
    for above, line in pairwise(lines):
        if (
            line.drop
            and line.text[:2].isalpha()
            and line.text[0].islower()
            and _is_full(above, line)
        ):
            drops[line.size][round(line.drop, 1)] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in drops.items()}


def _is_full(above: Line, line: Line) -> bool:
    """Whether the first word of `line` had no room on the line above."""
    letters = len(line.text.split(" ", 1)[0]) + 2
    return above.room < letters * line.width / len(line.text) + above.size


def _starts_paragraph(group: Sequence[Line], line: Line, leading: float) -> bool:
    above = group[-1]
    if above.cells or line.cells:
        return True
    paused, full = bool(_PAUSE.search(above.text[-12:])), _is_full(above, line)
    spaced = line.drop is not None and line.drop > leading + 0.15 * line.size
    if label := read_label(line.text):
        return spaced or _opens_with_label(group, line, label, paused, full)
    if not (paused or spaced) and above.text.isupper() and _END_OF_CATCHLINE.match(line.text):
        return False
    if line.text[0].islower():
        # The closing words of a list go back to its margin.
        outdented = paused and not full and line.indent < above.indent - 0.5 * line.size
        is_set_off = above.text.endswith(",") and line.indent < above.indent - 1.2 * line.size
        return outdented or (spaced and (paused or is_set_off or not full))
    if spaced or min(line.size, above.size) < SMALLER * max(line.size, above.size):
        is_title = _is_emphatic(above) or above.size > 1.15 * line.size
        return paused or not full or is_title or (line.drop or 0) > 1.3 * leading
    if not paused:
        return _is_heading_above(group, line, full)
    if _RUNNING_NUMBER.match(line.text):
        return True
    shift = line.indent - above.indent
    hangs = len(group) == 1 and (read_label(above.text) or above.emphasis)
    return not full or (
        abs(shift) > 0.6 * line.size and (len(group) > 1 or (shift > 0 and not hangs))
    )


def _is_emphatic(line: Line) -> bool:
    return line.emphasis == len(line.text)


def _opens_with_label(
    group: Sequence[Line], line: Line, label: Label, paused: bool, full: bool
) -> bool:
    """A reference such as "Article 57." or "(2) of this section" may also begin a line."""
    above = group[-1]
    if label.kind == PARAGRAPH and line.text.startswith(f"{PILCROW} "):
        return paused or not full or not above.text[-1].islower()
    if _is_emphatic(above) or not label.number or above.text.isupper():
        return label.kind not in "—–-o" or paused or not full or line.indent < above.indent - 1
    if label.rank < Rank.ITEM and line.emphasis:
        return True
    if line.text.startswith("1. ") and not re.search(r"\b[a-z]", above.text):  # after a letterhead
        return True
    moved = abs(line.indent - above.indent) > 0.6 * line.size
    if moved and (len(group) > 1 or line.drop is None):
        return len(group) > 1 or paused or not full or line.indent > above.indent
    if paused:
        return not (full and re.search(r"\b(?:[A-Z]\.[A-Z]|Art|para|No|Sec)\.$", above.text[-8:]))
    first = read_label(above.text)
    sibling = bool(first and first.kind == label.kind and not moved)
    return sibling or above.room > 0.15 * above.width + 4 * above.size


def _is_heading_above(group: Sequence[Line], line: Line, full: bool) -> bool:
    """Whether a line that ends with no stop ends its paragraph all the same."""
    above = group[-1]
    if above.text.endswith((",", "-", SOFT_HYPHEN)):
        return False
    # A word processor moves a whole reference, "5 C.F.R. Part 3601", to the next line.
    if line.text[0] in "123456789§" and above.text.endswith(_BEFORE_A_REFERENCE):
        return False
    if all(_is_emphatic(each) or each.text.isupper() for each in (above, line)):
        return is_a_label(above.text)
    if is_bold([group]) and not line.emphasis:
        return True
    if line.drop is None and _is_emphatic(line) and not above.emphasis:
        return not full
    return not full and (
        above.room > 0.3 * above.width + above.indent
        or above.text.isupper()
        or (len(group) == 1 and above.room > 8 * above.size)
    )


def _paragraph(lines: Sequence[Line], spelling: Spelling, body: float) -> Paragraph:
    texts = _joinable([line.text for line in lines], spelling)
    pages: dict[int, int] = {}
    length = emphasis = 0
    for line, text in zip(lines, texts, strict=True):
        pages.setdefault(line.page, length)
        if line.emphasis and emphasis >= length - 1:
            emphasis = length + min(line.emphasis, len(text))
        length += len(text)
    title = [span for line in lines for span in line.marginal_title]
    text = "".join(texts)
    return Paragraph(
        text=text,
        indent=lines[0].indent / body,
        size=median(line.size for line in lines) / body,
        emphasis=emphasis,
        marginal_title="".join(_joinable([span.text for span in title], spelling)) or None,
        pages=tuple((start, page) for page, start in pages.items()),
        italic_numbers=frozenset().union(*(line.italic_numbers for line in lines)),
    )


def _joinable(lines: Sequence[str], spelling: Spelling) -> list[str]:
    # A line begins with a stop where the words before it were struck out.
    texts = [
        line if _STOP_ALONE.match(following) else spelling.continued(line, following)
        for line, following in pairwise(lines)
    ]
    return [text.replace(SOFT_HYPHEN, "") for text in (*texts, *lines[-1:])]
