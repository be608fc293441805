"""What a page has besides its text: ruled lines, marks that strike words out, and form fields."""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise, repeat
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from armor.doctrine.layout.glyphs import Glyphs, address, by_address

_THIN = 2.5
"""In points: the thickest bar that is a line, and the most that a line may lean."""
_MOST_SEGMENTS = 4000
"""A page with more is a drawing, or has its letters drawn as shapes."""
_STRETCH = re.compile(r"\S(?:.{0,90}\S)?")
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_WITH_WORDS = (
    raw.FPDF_FORMFIELD_TEXTFIELD,
    raw.FPDF_FORMFIELD_COMBOBOX,
    raw.FPDF_FORMFIELD_LISTBOX,
)
_object = by_address(raw.FPDFPage_GetObject, ctypes.c_void_p, ctypes.c_int)
_type = by_address(raw.FPDFPageObj_GetType, ctypes.c_int)

_Point = tuple[float, float]


class Ruling(NamedTuple):
    """A line across the page or down it."""

    at: float
    start: float
    end: float


class Field(NamedTuple):
    value: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass
class Drawings:
    across: list[Ruling] = field(default_factory=list)
    down: list[Ruling] = field(default_factory=list)
    strikes: list[Ruling] = field(default_factory=list)
    """Annotations, as lines through the middle of their words."""
    fields: list[Field] = field(default_factory=list)
    insertions: list[str] = field(default_factory=list)
    """Words that an annotation proposes to put in."""

    def add_line(self, first: _Point, second: _Point) -> None:
        (left, right), (top, bottom) = map(sorted, zip(first, second, strict=True))
        if bottom - top <= _THIN < right - left:
            self.across.append(Ruling((top + bottom) / 2, left, right))
        elif right - left <= _THIN < bottom - top:
            self.down.append(Ruling((left + right) / 2, top, bottom))


def read_drawings(page: pypdfium2.PdfPage, glyphs: Glyphs) -> Drawings:
    found, budget = Drawings(), _MOST_SEGMENTS
    bounds = left, bottom, right, top = [ctypes.c_float() for _ in range(4)]
    for drawn in _besides_text(page)[:_MOST_SEGMENTS]:
        raw.FPDFPageObj_GetBounds(drawn, *bounds)
        is_thin = min(right.value - left.value, top.value - bottom.value) < _THIN / 2
        if is_thin and raw.FPDFPath_CountSegments(drawn) in (2, 5):  # a line or a bar, as most are
            found.add_line(
                glyphs.upright(left.value, top.value), glyphs.upright(right.value, bottom.value)
            )
            continue
        for path, matrix in _paths_in(drawn, pypdfium2.PdfMatrix()):
            budget -= raw.FPDFPath_CountSegments(path)
            for ends in _lines(path) if budget > 0 else ():
                found.add_line(*(glyphs.upright(*matrix.on_point(*end)) for end in ends))
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            _add_annotation(found, annotation, page, glyphs)
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def struck_characters(glyphs: Glyphs, drawings: Drawings) -> set[int]:
    """Those with a line through their middle. An underline passes below it."""
    text, lines = glyphs.text, sorted([*drawings.across, *drawings.strikes])
    levels = [line.at for line in lines]

    def crossed(indexes: Sequence[int]) -> Iterator[tuple[int, Ruling, float]]:
        for index, left, right, top, bottom in glyphs.upright_boxes(indexes):
            high, low = (bisect_left(levels, top + share * (bottom - top)) for share in (0.3, 0.75))
            yield from ((index, line, (left + right) / 2) for line in lines[high:low])

    # Most lines underline or divide, and the ends of each row of text are enough to show that.
    rows = [each.span() for each in _STRETCH.finditer(text)] if lines else []
    ends = {index for index, *_ in crossed([n for start, end in rows for n in (start, end - 1)])}
    near = (range(start, end) for start, end in rows if start in ends or end - 1 in ends)
    return {
        index
        for index, line, middle in crossed([n for row in near for n in row if text[n] != " "])
        if line.start < middle < line.end
        and text[index] not in "_"
        and 0.1 < (glyphs.baseline(index) - line.at) / glyphs.size(index) < 0.6
    }


def _besides_text(page: pypdfium2.PdfPage) -> list[Any]:
    objects = list(map(_object, repeat(address(page.raw)), range(raw.FPDFPage_CountObjects(page))))
    others = compress(objects, map(raw.FPDF_PAGEOBJ_TEXT.__ne__, map(_type, objects)))
    return [ctypes.cast(each, raw.FPDF_PAGEOBJECT) for each in others]


def _paths_in(drawn: Any, outer: pypdfium2.PdfMatrix) -> Iterator[tuple[Any, pypdfium2.PdfMatrix]]:
    kind, own = raw.FPDFPageObj_GetType(drawn), raw.FS_MATRIX()
    if kind not in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM):
        return
    raw.FPDFPageObj_GetMatrix(drawn, own)
    matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
    if kind == raw.FPDF_PAGEOBJ_PATH:
        yield drawn, matrix
        return
    for index in range(raw.FPDFFormObj_CountObjects(drawn)):
        yield from _paths_in(raw.FPDFFormObj_GetObject(drawn, index), matrix)


def _lines(path: Any) -> Iterator[tuple[_Point, _Point]]:
    """The sides of a shape that is outlined, or else its diagonal: a line, if it is thin."""
    is_filled, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, is_filled, is_stroked)
    x, y = ctypes.c_float(), ctypes.c_float()
    shapes: list[list[_Point]] = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:  # an ornament
            return
        if not shapes or kind == raw.FPDF_SEGMENT_MOVETO:
            shapes.append([])
        shapes[-1].append((x.value, y.value))
    for shape in shapes:
        if is_stroked:
            yield from pairwise(shape)
        elif is_filled:
            xs, ys = zip(*shape, strict=True)
            yield (min(xs), min(ys)), (max(xs), max(ys))


def _add_annotation(
    found: Drawings, annotation: Any, page: pypdfium2.PdfPage, glyphs: Glyphs
) -> None:
    kind, form = raw.FPDFAnnot_GetSubtype(annotation), page.pdf.formenv
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        for left, top, right, bottom in _boxes(annotation, glyphs):
            found.strikes.append(Ruling((top + bottom) / 2, left, right))
    elif kind == raw.FPDF_ANNOT_LINE:
        ends = raw.FS_POINTF(), raw.FS_POINTF()
        if raw.FPDFAnnot_GetLine(annotation, *ends):
            found.add_line(*(glyphs.upright(end.x, end.y) for end in ends))
    elif kind == raw.FPDF_ANNOT_CARET:
        found.insertions.append(_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    elif form and raw.FPDFAnnot_GetFormFieldType(form, annotation) in _WITH_WORDS:
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
        found.fields.append(Field(value, *next(_boxes(annotation, glyphs))))


def _boxes(annotation: Any, glyphs: Glyphs) -> Iterator[tuple[float, float, float, float]]:
    """One for each line that it marks, or else its own."""
    quad, box, shapes = raw.FS_QUADPOINTSF(), raw.FS_RECTF(), []
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        shapes.append([(getattr(quad, f"x{n}"), getattr(quad, f"y{n}")) for n in "1234"])
    raw.FPDFAnnot_GetRect(annotation, box)
    for corners in shapes or [[(box.left, box.top), (box.right, box.bottom)]]:
        xs, ys = zip(*(glyphs.upright(*corner) for corner in corners), strict=True)
        yield min(xs), min(ys), max(xs), max(ys)


def _string(read: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(read(*arguments, None, 0))
    read(*arguments, ctypes.cast(buffer, raw.FPDF_WIDESTRING), len(buffer))
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "ignore").split())
