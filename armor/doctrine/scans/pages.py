"""A document's scanned pages take their place among its typeset ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from armor.config import Source
from armor.doctrine.layout.page import Page, body_size, name_pages
from armor.doctrine.pdf import FEW_CHARACTERS, why_unread
from armor.records.questions import Clause

_DOUBTFUL = 85
"""The engine's mean confidence is about 95 on a clean page."""


@dataclass(frozen=True)
class ScannedPages:
    pages: list[Page]
    by_ocr: frozenset[int]
    """The pages whose words came from OCR, ours or the file's own."""
    warnings: list[str]

    def marked(self, clause: Clause) -> Clause:
        own = range(clause.page_start or 0, (clause.page_end or 0) + 1)
        return clause if self.by_ocr.isdisjoint(own) else replace(clause, ocr=True)


def with_scans(
    pages: Sequence[Page], source: Source, chosen: frozenset[int], cache: Path | None
) -> ScannedPages:
    """Text that a scanner hid behind a picture has no sound sizes, so that page is read anew."""
    wanted = [page.number for page in pages if page.is_scan]
    read, doubtful = _read(pages, source.path, wanted, cache) if wanted and source.ocr else ({}, [])
    pages = [read.get(page.number, page) for page in pages]
    unread = [
        page.number
        for page in pages
        if page.is_scan and page.number not in read and not _is_full(page)
    ]
    blank = [page.number for page in pages if not page.has_text and page.number not in unread]
    warnings = [
        f"{source.path}: {fault.format(name_pages(named))}"
        for fault, numbers in [
            (f"no text on {{}}. {why_unread(source.ocr)}", unread),
            ("no text on {}.", blank),
            ("OCR read {} badly. Look at their clauses, or find a better scan.", doubtful),
        ]
        if (named := [number for number in numbers if number in chosen])
    ]
    return ScannedPages(pages, frozenset(wanted) - frozenset(unread), warnings)


def _read(
    pages: Sequence[Page], path: Path, wanted: Sequence[int], cache: Path | None
) -> tuple[dict[int, Page], list[int]]:
    # Imported late: they are slow to load, and most documents have no scan.
    from armor.doctrine.scans.reading import read_scans
    from armor.doctrine.scans.spans import scanned_pages

    scans = read_scans(path, wanted, cache)
    read = scanned_pages(scans)
    if typeset := [page for page in pages if page.number not in scans and _is_full(page)]:
        # Else a scan in slightly smaller type would be all footnote, and in larger all heading.
        body, own = body_size(typeset), body_size(read)
        for span in (span for page in read for span in page.spans):
            span.size = round(span.size * body / own, 1)
    doubtful = [n for n in sorted(scans) if scans[n].lines and scans[n].confidence < _DOUBTFUL]
    return {page.number: page for page in read}, doubtful


def _is_full(page: Page) -> bool:
    return sum(len(span.text) for span in page.spans) >= FEW_CHARACTERS
