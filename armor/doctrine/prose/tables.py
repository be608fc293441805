"""A table of any format as paragraphs: one for each row, with the heads of its columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile, zip_longest

from armor.doctrine.prose.labels import is_a_label, read_label
from armor.doctrine.prose.paragraph import Paragraph
from armor.doctrine.prose.wording import count_words

Cell = Sequence[Paragraph]
Row = Sequence[Cell]

CAPTION = re.compile(r"T(?i:able) [A-Z]{0,2}[-–.]?\d[\d.–-]*(?:$|[:—–]| [^a-z]| to )")

_DITTO = re.compile(r"\.{2,} ?[Dd]o\.?|Do\.|[Dd]itto\.?|〃")
_LONGEST_ROW = 110
"""Words past which a row is prose set side by side, and each cell is read by itself."""
_LONGEST_HEAD = 25


def table_paragraphs(rows: Sequence[Row], heads: int = 0) -> Iterator[Paragraph]:
    """The format marks the first `heads` rows as heads, and may end a group with a row of no cells.

    A merged cell is given in each place.
    """
    filled = [row for row in rows if any(row)]
    single = [_unmerged(row) for row in filled]
    heads = heads if 0 < heads < len(filled) else _emphatic_rows(single)
    if _only_places_text(single, heads):
        for row in single:
            yield from _as_text([paragraph for cell in row for paragraph in cell])
        return
    start = len([*takewhile(_names_a_group, single)])
    marked = len([*takewhile(lambda row: not _names_a_group(row), single[start:heads])])
    end = start + (marked or count_heads(single[start:]))
    guesses = {
        "no row is marked as its head": not marked,
        "a row of one cell was taken to head those below it": any(map(_is_alone, single[end:])),
    }
    guess = ", and ".join(each for each, is_made in guesses.items() if is_made)
    titles = [_words(row[0]) for row in single[:start]] if end > start else []
    above = {id(row) for row in filled[:end]} if end > start else set()
    body = [row for row in rows if id(row) not in above and (any(row) or not row)]
    for paragraph in _rows(body, _names(single[start:end]), titles):
        yield replace(paragraph, guess=guess) if guess else paragraph
        guess = ""


def count_heads(rows: Sequence[Row]) -> int:
    """Unmarked, the first row names the columns unless it has figures or sentences as data has."""
    names = len(rows) > 1 and all(
        _could_be_a_name(_words(cell))
        or _differs(cell, [row[column] for row in rows[1:] if row[column:]])
        for column, cell in enumerate(rows[0])
    )
    return _emphatic_rows(rows) or int(names)


def _rows(rows: Sequence[Row], names: dict[int, str], titles: list[str]) -> Iterator[Paragraph]:
    groups: list[str] = []
    above: dict[int, str] = {}
    runs = [(is_so, [*run]) for is_so, run in groupby(rows, lambda r: _names_a_group(_unmerged(r)))]
    for number, (are_groups, run) in enumerate(runs, 1):
        if are_groups and number < len(runs):
            groups[-len(run) :] = (_words(row[0]).rstrip(":.") for row in run)
            above[0] = _words(run[-1][0])
            continue
        for index, places in enumerate(run):
            row = _unmerged(places)
            texts = [
                above.get(column, text) if _DITTO.fullmatch(text) else text
                for column, text in enumerate(map(_words, row))
            ]
            above |= {column: text for column, text in enumerate(texts) if text}
            if not row:
                del groups[len(groups) - bool(index) :]
            elif _is_alone(row) or count_words(" ".join(texts)) > _LONGEST_ROW:
                yield from (replace(each, in_table=True) for cell in row for each in cell)
            else:
                named = (
                    ": ".join(filter(None, [_heads_over(row[column], places, names), text]))
                    for column, text in enumerate(texts)
                    if text
                )
                yield _as_row("; ".join([*titles, *groups, *named]), row)


def _as_row(text: str, row: Row) -> Paragraph:
    first = next(cell[0] for cell in row if cell)
    pages = [page for cell in row for each in cell for _, page in each.pages]
    ends = ((0, min(pages)), (len(text) - 1, max(pages))) if pages else ()
    return Paragraph(text, first.place, size=first.size, pages=ends, in_table=True, is_row=True)


def _unmerged(row: Row) -> Row:
    return [() if cell is left else cell for left, cell in pairwise([(), *row])]


def _is_alone(row: Row) -> bool:
    return sum(map(bool, row)) == 1


def _names_a_group(row: Row) -> bool:
    text = _words(row[0]) if _is_alone(row) else ""
    return bool(text) and (not text.endswith(".") or count_words(text) < 4)


def _differs(head: Cell, column: Sequence[Cell]) -> bool:
    """As "2024" or "Tier 1" does from "$20" and "$1,500", which have one form."""
    own, *others = (
        re.sub(r"\d[\d,.]*", "0", _words(cell)) for cell in (head, *filter(None, column))
    )
    return len(others) > 1 and len({*others}) == 1 and own != others[0] and "0" in others[0]


def _emphatic_rows(rows: Sequence[Row]) -> int:
    emphatic = (all(p.emphasis == len(p.text) for cell in row for p in cell) for row in rows)
    return next((index for index, is_so in enumerate(emphatic) if not is_so), 0)


def _could_be_a_name(text: str) -> bool:
    is_sentence = text.endswith((".", ";")) and count_words(text) > 3 and not text.endswith("..")
    return not (is_sentence or re.search(r"\d", text) or count_words(text) > _LONGEST_HEAD)


def _only_places_text(rows: Sequence[Row], heads: int) -> bool:
    """As one does that frames a page, or hangs each number beside its paragraph."""
    filled = [[cell for cell in row if cell] for row in rows]
    if all(len(row) < 2 or (len(row) == 2 and is_a_label(row[0][0].text)) for row in filled):
        return True
    return any(
        any(each.is_heading or each.in_table for each in cell)
        or (not heads and sum(_is_numbered(each) for each in cell) > 1)
        for row in filled[heads:]
        for cell in row
    )


def _as_text(paragraphs: Sequence[Paragraph]) -> Sequence[Paragraph]:
    if len(paragraphs) < 2 or not is_a_label(paragraphs[0].text):
        return paragraphs
    number, first, *rest = paragraphs
    emphasis = first.emphasis and first.emphasis + len(number.text) + 1
    return [replace(first, text=f"{number.text} {first.text}", emphasis=emphasis), *rest]


def _is_numbered(paragraph: Paragraph) -> bool:
    label = read_label(paragraph.text)
    return bool(label and label.number)


def _names(heads: Sequence[Row]) -> dict[int, str]:
    """By column. A head with nothing to its right, and heads below, stands over several."""
    parts: dict[int, list[str]] = {}
    columns = range(max(map(len, heads), default=0))
    for depth, row in enumerate(heads, 1):
        over = ""
        for column, cell in zip_longest(columns, row):
            over = _words(cell or ()) or (over if depth < len(heads) else "")
            parts.setdefault(column, []).append(over)
    return {
        column: " ".join(dict.fromkeys(filter(None, words))).rstrip(":")
        for column, words in parts.items()
    }


def _heads_over(cell: Cell, places: Row, names: dict[int, str]) -> str:
    own = (names.get(column) for column, each in enumerate(places) if each is cell)
    return ", ".join(dict.fromkeys(filter(None, own)))


def _words(cell: Cell) -> str:
    return " ".join(paragraph.text for paragraph in cell)
