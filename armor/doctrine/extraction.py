"""From a source of any kind to its clauses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from armor import schemas
from armor.config import Source
from armor.doctrine.formats import READERS, read_document
from armor.doctrine.layout.page import Page, name_pages
from armor.doctrine.layout.paragraphs import read_paragraphs
from armor.doctrine.layout.running_heads import NEARBY_PAGES
from armor.doctrine.layout.spans import read_page
from armor.doctrine.pdf import inspect_pdf, opened
from armor.doctrine.prose.apparatus import body_only
from armor.doctrine.prose.clauses import clauses_of
from armor.doctrine.prose.numbering import Outline, read_outline
from armor.doctrine.prose.paragraph import Paragraph
from armor.doctrine.quality import Quality, assess, lines_with_duties
from armor.doctrine.scans.pages import with_scans
from armor.errors import InputError
from armor.records.questions import Clause

PASSAGE_SUFFIXES = {".csv", ".tsv", ".xlsx", *READERS}
"""Of the sources that have no pages."""


@dataclass(frozen=True)
class Reading:
    """All that was read of a document, and not only its clauses."""

    title: str
    paragraphs: Sequence[Paragraph]
    outline: Outline
    pages: Sequence[Page] = ()
    """Before any OCR."""
    unread_pages: Sequence[int] = ()


@dataclass(frozen=True)
class Cut:
    """One document's clauses, and how well the cutting went."""

    path: Path
    clauses: list[Clause]
    warnings: list[str]
    quality: Quality | None = None
    """None for a spreadsheet, which a person cut."""
    pages: Sequence[int] = ()
    """Of a PDF: those that were chosen."""
    reading: Reading | None = None


@dataclass(frozen=True)
class Extraction:
    clauses: list[Clause]
    warnings: list[str]
    documents: Sequence[Cut] = ()

    @property
    def quality(self) -> list[Quality]:
        return [each.quality for each in self.documents if each.quality]

    @property
    def table(self) -> pl.DataFrame:
        return schemas.frame(schemas.CLAUSES, map(vars, self.clauses))


def check_source(source: Source) -> int:
    """Raise InputError if the source cannot be read, or else count its chosen pages.

    Quick enough to precede any work.
    """
    if source.path.suffix.lower() in PASSAGE_SUFFIXES:
        _cut_passages(source)
        return 0
    return len(inspect_pdf(source.path, source.pages, source.ocr).pages)


def extract_clauses(source: Source, cache: Path | None = None) -> Extraction:
    cut = cut_source(source, cache)
    return Extraction(cut.clauses, cut.warnings, [replace(cut, reading=None)])


def cut_source(source: Source, cache: Path | None = None) -> Cut:
    """`cache` is a folder that keeps the words of scanned pages."""
    is_pdf = source.path.suffix.lower() not in PASSAGE_SUFFIXES
    return _cut_pdf(source, cache) if is_pdf else _cut_passages(source)


def _cut_pdf(source: Source, cache: Path | None) -> Cut:
    pdf = inspect_pdf(source.path, source.pages, source.ocr)
    # A citation depends on all the pages before it, and a running head on those around it.
    last = min(pdf.page_count, max(pdf.pages) + NEARBY_PAGES)
    with opened(source.path) as document:
        pages = [read_page(document, number) for number in range(1, last + 1)]
    read = with_scans(pages, source, pdf.pages, cache)
    lines = lines_with_duties(read.pages, pdf.pages)
    paragraphs = read_paragraphs(read.pages, pdf.bookmarks)
    outline = read_outline(body_only(paragraphs))
    title = source.title or pdf.title or source.path.stem
    clauses = [
        read.marked(clause)
        for clause in clauses_of(outline, source, title)
        if {clause.page_start, clause.page_end} <= pdf.pages
    ]
    quality = assess(source.path, paragraphs, outline, clauses, pdf.pages, lines)
    warnings = read.warnings + _redlines(source.path, [p for p in pages if p.number in pdf.pages])
    if not clauses:
        warnings.append(f"{source.path}: no duty, prohibition, permission or definition was found.")
    unread = [page.number for page in read.pages if not page.has_text]
    whole = Reading(title, paragraphs, outline, pages, unread)
    return Cut(source.path, clauses, warnings + quality.warnings, quality, sorted(pdf.pages), whole)


def _redlines(path: Path, pages: Sequence[Page]) -> list[str]:
    faults = {
        "words that are struck out on {} were left out.": [
            p.number for p in pages if p.is_redlined
        ],
        "annotations on {} propose words that are in no clause. Put them in the text.": [
            page.number for page in pages if any(page.insertions)
        ],
    }
    return [f"{path}: {fault.format(name_pages(on))}" for fault, on in faults.items() if on]


def _cut_passages(source: Source) -> Cut:
    path = source.path
    if source.pages:
        raise InputError(f"{path}: only a PDF has pages. Remove `pages` from its entry.")
    if path.suffix.lower() not in READERS:
        # Imported late: the readers of workbooks are slow to load, and most sources are PDFs.
        from armor.doctrine.passages import row_clauses

        return Cut(path, row_clauses(source), [])
    text = read_document(path)
    outline = read_outline(body_only(text.paragraphs))
    whole = Reading(source.title or text.title or path.stem, text.paragraphs, outline)
    clauses = clauses_of(outline, source, whole.title)
    if not clauses:
        raise InputError(
            f"{path}: no sentence in it states a duty, a prohibition, a permission or a "
            "definition. To use passages as they are, put them in a CSV with a column `text`."
        )
    quality = assess(path, text.paragraphs, outline, clauses, lines=text.asides)
    warnings = [f"{path}: {each}" for each in text.warnings] + quality.warnings
    return Cut(path, clauses, warnings, quality, reading=whole)
