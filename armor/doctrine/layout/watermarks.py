"""Upright words that are stamped across the text. Slanted ones never become spans."""

import ctypes
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

import pypdfium2
from pypdfium2 import raw

from armor.doctrine.layout.glyphs import Glyphs, address
from armor.doctrine.layout.page import Page, Span
from armor.doctrine.prose.labels import read_label
from armor.english import has_modal

_LARGE = 1.8
"""Times the body's size."""

_PALE = 0.51
"""The most ink in a watermark, where black is 1."""
_MOST_PIECES = 40


def blank_pale_marks(page: pypdfium2.PdfPage, glyphs: Glyphs) -> None:
    """Pale words that are drawn first or last. PDFium would join them to the line beneath."""
    count = raw.FPDFPage_CountObjects(page.raw)
    marks = set()
    for order in (range(count), range(count)[::-1]):
        drawn = (raw.FPDFPage_GetObject(page.raw, index) for index in order[:_MOST_PIECES])
        texts = (text for each in drawn for text in _text_objects(each))
        marks |= set(map(address, takewhile(_is_pale, texts)))
    if not marks:
        return
    # A head or a title may be pale too, and some pages are grey throughout.
    inside = [n for n in glyphs.set_by(marks) if 0.15 < glyphs.baseline(n) / glyphs.height < 0.85]
    words = "".join(glyphs.text[index] for index in inside)
    is_text = read_label(words) or has_modal(words) or len(words) > min(150, len(glyphs.text) / 2)
    if not is_text:
        glyphs.replace(inside, " ")


def _text_objects(drawn: Any) -> Iterator[Any]:
    kind = raw.FPDFPageObj_GetType(drawn)
    if kind == raw.FPDF_PAGEOBJ_TEXT:
        yield drawn
    elif kind == raw.FPDF_PAGEOBJ_FORM:
        for index in range(min(raw.FPDFFormObj_CountObjects(drawn), _MOST_PIECES)):
            yield from _text_objects(raw.FPDFFormObj_GetObject(drawn, index))


def _is_pale(text: Any) -> bool:
    """White is not: it stands on a dark ground."""
    *colours, alpha = channels = [ctypes.c_uint() for _ in "RGBA"]
    if not raw.FPDFPageObj_GetFillColor(text, *channels):
        return False
    return 0 < (1 - sum(each.value for each in colours) / 765) * alpha.value / 255 <= _PALE


def remove_watermarks(pages: Sequence[Page], body: float) -> None:
    """One that covers text on some page goes from every page."""
    odd = [(page, span) for page in pages for span in page.spans if span.size > body + 1]
    repeats = Counter(_stamp(span) for _, span in odd)
    found = {
        (span.size, round(span.y))
        for page, span in odd
        if (span.size > _LARGE * body or repeats[_stamp(span)] > 1) and _covers_text(span, page)
    }
    # By size and height, since the letters of "D R A F T" are spans of their own.
    for page in pages if found else ():
        page.keep(lambda span: (span.size, round(span.y)) not in found)


def _stamp(span: Span) -> tuple[str, int, int]:
    return span.text, round(span.left), round(span.y)


def _covers_text(mark: Span, page: Page) -> bool:
    return any(
        span.size < 0.85 * mark.size
        and mark.y - 0.6 * mark.size < span.y < mark.y + 0.4 * span.size
        and min(span.right, mark.right) - max(span.left, mark.left) > 1.5 * span.size
        for span in page.spans
    )
