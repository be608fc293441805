"""Opening a PDF, and refusing one that cannot be read."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pypdf
import pypdfium2
from pypdfium2 import raw

from armor.config.fields import parse_pages
from armor.doctrine.scans import tesseract
from armor.errors import InputError
from armor.files import check_file

MAX_PAGES = 10_000
MAX_MEGABYTES = 1000

PDFIUM_LOCK = threading.RLock()
"""PDFium is not thread-safe, even across documents: hold this for every call to it."""

FEW_CHARACTERS = 200
"""A scan may carry this many typed ones: a stamp, a page number, where it was downloaded."""

_TAIL_BYTES = 65_536
# What authoring tools put where the title should be.
_NO_TITLE = re.compile(
    r"\(?(untitled|anonymous|unspecified)\b.*|microsoft word - .*|.*\.(pdf|docx?|qxd|indd|odt|rtf)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Pdf:
    title: str | None
    bookmarks: frozenset[str]
    """The titles in its outline."""
    page_count: int
    pages: frozenset[int]
    """The pages that were asked for, from 1."""


def inspect_pdf(path: Path, pages: str | None = None, ocr: bool = True) -> Pdf:
    """Raise InputError unless those pages of the file hold text, or scans that can be read."""
    _check_bytes(path)
    with opened(path) as document, PDFIUM_LOCK:
        chosen = _choose_pages(path, pages, len(document))
        by_ocr = ocr and tesseract.is_installed()
        if not any(_can_be_read(document, number, by_ocr) for number in sorted(chosen)):
            which = f'pages "{pages}"' if pages else "its pages"
            why = "Nor is there a picture for OCR to read." if by_ocr else why_unread(ocr)
            raise InputError(f"{path}: no text on any of {which}. {why}")
        return Pdf(*_title_and_bookmarks(path), len(document), chosen)


def why_unread(ocr: bool) -> str:
    return tesseract.INSTALL_ADVICE if ocr else "To have scans read by OCR, remove `ocr: false`."


def is_scan(page: pypdfium2.PdfPage, text: str, is_hidden: bool) -> bool:
    """Whether its words are a picture, or drawn as shapes. `text` is what it has besides."""
    if len(text) >= FEW_CHARACTERS and not is_hidden:
        return False
    if not any(map(str.isalpha, text)):
        return any(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]))
    bounds = (image.get_bounds() for image in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 2)


@contextmanager
def opened(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    """The file in PDFium. Hold `PDFIUM_LOCK` while using it."""
    try:
        with PDFIUM_LOCK:
            document = pypdfium2.PdfDocument(path)
            if document.get_formtype():
                document.init_forms()
        try:
            yield document
        finally:
            with PDFIUM_LOCK:
                document.close()
    except pypdfium2.PdfiumError as error:
        fault = f"is damaged ({str(error).rstrip('.')}). Download or export it again"
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            fault = "needs a password. Save a copy without one"
        raise InputError(f"{path}: the PDF {fault}.") from error


def _check_bytes(path: Path) -> None:
    check_file(path, MAX_MEGABYTES)
    with path.open("rb") as file:
        head = file.read(1024)
        file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        _, end_marker, rest = file.read().rpartition(b"%%EOF")
    if b"%PDF-" not in head:
        kind = " but a web page" if b"<html" in head.lower() else ""
        advice = (
            "Download it again, or give it the suffix of its kind."
            if path.suffix.lower() in (".pdf", "")
            else "Save it as .pdf, .docx, .html or .txt, or a table of passages as .csv or .xlsx."
        )
        raise InputError(f"{path}: not a PDF{kind}. {advice}")
    # PDFium would repair a file that is cut short, and lose its last pages unseen.
    if not end_marker or b" obj" in rest:
        raise InputError(f"{path}: the PDF is cut short (truncated). Download or copy it again.")


def _title_and_bookmarks(path: Path) -> tuple[str | None, frozenset[str]]:
    # pypdf logs each small fault that it repairs, and a user can act on none of them.
    logger = logging.getLogger("pypdf")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with path.open("rb") as file:
            reader = pypdf.PdfReader(file)
            title = " ".join(str((reader.metadata and reader.metadata.title) or "").split())
            bookmarks = frozenset(_titles(reader.outline))
    except Exception:  # the pages of a file are often sound where these extras are not
        return None, frozenset()
    finally:
        logger.setLevel(level)
    return (title if title and not _NO_TITLE.fullmatch(title) else None), bookmarks


def _titles(outline: Iterable[Any]) -> Iterator[str]:
    for entry in outline:
        if isinstance(entry, list):
            yield from _titles(entry)
        else:
            yield " ".join(str(entry.title).split())


def _choose_pages(path: Path, pages: str | None, count: int) -> frozenset[int]:
    if count > MAX_PAGES:
        raise InputError(
            f"{path}: {count:,} pages is past the limit of {MAX_PAGES:,}. Split the file."
        )
    try:
        ranges = [range(1, count + 1)] if pages is None else parse_pages(pages)
    except ValueError as error:
        raise InputError(f"{path}: pages: {error}") from error
    last = max(span.stop - 1 for span in ranges)
    if last > count:
        raise InputError(
            f'{path}: pages: "{pages}" names page {last}, but the file ends at page {count}. '
            "Count the PDF's pages from 1, whatever numbers are printed on them."
        )
    return frozenset().union(*ranges)


def _can_be_read(document: pypdfium2.PdfDocument, number: int, by_ocr: bool) -> bool:
    with closing(document[number - 1]) as page:
        text = page.get_textpage().get_text_range()
        return by_ocr if is_scan(page, text, is_hidden=False) else any(map(str.isalpha, text))
