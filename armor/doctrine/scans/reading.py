"""The words of scanned pages, read once and then remembered."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from statistics import median

import pypdfium2
from PIL import Image
from pydantic import TypeAdapter, ValidationError
from scipy import ndimage

from armor.doctrine.pdf import opened
from armor.doctrine.scans import tesseract
from armor.doctrine.scans.pictures import Ink, Picture, is_slanted, opens_with_a_stem, stroke
from armor.doctrine.scans.tesseract import Layout, Word, confidence, read_lines
from armor.errors import InputError
from armor.files import write_text
from armor.ids import file_sha256
from armor.terminal import bar

_VERSION = 3
"""Of the cached files. Raise it when the same page would be read differently."""
_MOST_AT_ONCE = 8
_LEGIBLE = 55
"""A line under this confidence is a signature, a drawing or dirt; a page is turned."""

_Box = tuple[int, int, int, int]


@dataclass(frozen=True, slots=True)
class PrintedWord(Word):
    stroke: float
    is_slanted: bool


@dataclass(frozen=True)
class Scan:
    """A page's words, placed on its straightened picture."""

    lines: list[list[PrintedWord]]
    width: int
    height: int
    scale: float
    angle: float
    confidence: float
    """Over all that was read, with the lines that were then left out."""
    halves: tuple[float, float] = (0, 0)
    gutter: int = 0

    def characters(self) -> Iterator[tuple[str, tuple[float, float, float, float]]]:
        """Each with its left, top, right and bottom, in points from the centre of the page."""
        for line in self.lines:
            height = max(word.baseline - word.top for word in line)
            for word in line:
                step = (word.right - word.left) / len(word.text)
                for index, character in enumerate(f"{word.text} "):
                    left = word.left + index * step
                    x1, y1 = self._on_the_page(left, word.baseline - 1.1 * height)
                    x2, y2 = self._on_the_page(left + step, word.baseline + 0.35 * height)
                    yield character, (min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))

    def _on_the_page(self, x: float, y: float) -> tuple[float, float]:
        is_right = x >= self.gutter
        centre = (self.gutter + self.width * is_right) / 2
        x, y = _turned(x - centre, y - self.height / 2, self.halves[is_right])
        return _turned((x + centre - self.width / 2) / self.scale, y / self.scale, self.angle)


def _turned(x: float, y: float, degrees: float) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos - y * sin, x * sin + y * cos


_SCAN = TypeAdapter(Scan)


def read_scans(path: Path, numbers: Sequence[int], cache: Path | None) -> dict[int, Scan]:
    """Without the engine, only the pages that `cache` holds. Each is kept as soon as it is read."""
    folder = cache and cache / "ocr" / f"{file_sha256(path)}.{_VERSION}"
    scans = {number: scan for number in numbers if (scan := _recall(folder, number))}
    unread = [number for number in numbers if number not in scans]
    if not unread or not tesseract.is_installed():
        return scans
    with opened(path) as document, bar(f"Reading scans of {path.name}", len(unread)) as advance:

        def read(number: int) -> Scan:
            try:
                scan = _read_page(document, number)
            except InputError as error:
                raise InputError(
                    f"{path}: page {number}: {error} Leave the page out with `pages`, "
                    "or set `ocr: false`."
                ) from error
            if folder:
                with suppress(OSError):  # a workspace may be read-only
                    write_text(folder / f"{number}.json", _SCAN.dump_json(scan).decode())
            advance(1)
            return scan

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE)) as pool:
            return scans | dict(zip(unread, pool.map(read, unread), strict=True))


def _recall(folder: Path | None, number: int) -> Scan | None:
    with suppress(OSError, ValidationError):
        return _SCAN.validate_json((folder / f"{number}.json").read_bytes()) if folder else None
    return None


def _read_page(document: pypdfium2.PdfDocument, number: int) -> Scan:
    """Upright, or failing that on its side or its head."""
    picture, tried = Picture.of(document, number), []
    for quarter_turns in (0, 3, 1, 2):
        tried.append(_read_picture(picture.straightened(quarter_turns)))
        if tried[-1].confidence > _LEGIBLE:
            break
    return max(tried, key=lambda scan: scan.confidence)


def _read_picture(picture: Picture) -> Scan:
    ink = picture.ink()
    if not ink.any():
        return Scan([], *picture.image.size, picture.scale, picture.angle, confidence=100)
    lines = read_lines(picture.image, Layout.ANY)
    overall = round(confidence([word for line in lines for word in line]), 1)
    if overall > _LEGIBLE:
        lines = _with_missed_letters(picture, ink, lines)
    printed = [
        [_printed(word, ink) for word in line] for line in lines if confidence(line) > _LEGIBLE
    ]
    place = (*picture.image.size, picture.scale, picture.angle)
    return Scan(printed, *place, overall, picture.halves, picture.gutter)


def _printed(word: Word, ink: Ink) -> PrintedWord:
    own = ink[word.top : word.bottom, word.left : word.right]
    if word.text[0] == "J" and word.text[1:].islower():  # the engine's commonest slip
        above = ink[word.top : round(word.baseline), word.left : word.right]
        descends = ink[round(word.baseline) + 3 : word.bottom, word.left : word.left + 8].any()
        if opens_with_a_stem(above) and not descends:
            word = replace(word, text=f"l{word.text[1:]}")
    return PrintedWord(*astuple(word), round(stroke(own), 2), is_slanted(own))  # type: ignore[call-arg]


def _with_missed_letters(picture: Picture, ink: Ink, lines: list[list[Word]]) -> list[list[Word]]:
    """In finding columns the engine drops hanging numbers. Their lines are read again, as one."""
    em = round(1.3 * median(word.bottom - word.top for line in lines for word in line))
    boxes = [_around([(w.left, w.top, w.right, w.bottom) for w in line]) for line in lines]
    long = [box for box in boxes if box[2] - box[0] > 3 * em]
    # By itself, a number is read as anything.
    whole = [
        line
        for line, box in zip(lines, boxes, strict=True)
        if box in long or not any(_is_beside(box, other, em) for other in long)
    ]
    missed = _unread_letters(ink, whole, em)
    if not missed:
        return lines
    again = list(missed)
    for box in boxes:
        if beside := [letter for letter in missed if _is_beside(letter, box, em)]:
            again.append(_around([box, *beside]))
    sheet = Image.new("L", picture.image.size, picture.paper())
    for left, top, right, bottom in again:
        padded = left - em // 4, top - 2, right + em // 4, bottom + 2
        sheet.paste(picture.image.crop(padded), padded[:2])
    reread = [line for line in read_lines(sheet, Layout.ONE_COLUMN) if confidence(line) > _LEGIBLE]
    words = [word for line in reread for word in line]
    # A line keeps its first reading unless the second covers it, and none is read twice.
    return reread + [line for line in lines if not _is_covered(line, words)]


def _unread_letters(ink: Ink, lines: list[list[Word]], em: int) -> list[_Box]:
    unread = ink.copy()
    for word in (word for line in lines for word in line):
        unread[max(0, word.top - 3) : word.bottom + 3, max(0, word.left - 3) : word.right + 3] = 0
    blots = ndimage.find_objects(ndimage.label(unread)[0])
    return [
        (across.start, down.start, across.stop, down.stop)
        for down, across in blots
        if 0.35 * em < down.stop - down.start < 1.5 * em and 3 < across.stop - across.start < 4 * em
    ]


def _is_beside(letter: _Box, line: _Box, em: int) -> bool:
    level = line[1] < (letter[1] + letter[3]) / 2 < line[3]
    return level and max(line[0] - letter[2], letter[0] - line[2]) < 3 * em


def _is_covered(line: list[Word], others: list[Word]) -> bool:
    centres = [((word.left + word.right) / 2, (word.top + word.bottom) / 2) for word in line]
    covered = sum(
        any(other.left <= x <= other.right and other.top <= y <= other.bottom for other in others)
        for x, y in centres
    )
    return 2 * covered >= len(line)


def _around(boxes: Sequence[_Box]) -> _Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
