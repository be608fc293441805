"""A source as the checker sees it: every sentence, and not only its clauses, under its number."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from armor.checking import words
from armor.config import Source
from armor.doctrine.extraction import PASSAGE_SUFFIXES, cut_source
from armor.doctrine.layout.page import joined
from armor.doctrine.pdf import inspect_pdf
from armor.doctrine.prose.levels import Subdivision
from armor.doctrine.prose.numbering import Outline
from armor.english import split_sentences
from armor.ids import file_sha256
from armor.records.questions import Clause

Number = tuple[str, ...]
"""A provision's number, level by level: "Art. 4(A)(2)" and "Article 4.A.2" are ("4", "a", "2")."""

_ANNEX = re.compile(r"(?i)(?:annex|appendix|enclosure|schedule) ?(\w{0,5})(?:, |$)")
_UNIT = re.compile(r"(?i)\b(?:art|sec|section|para|ch|chapter|part|rule|clause|title)\b\.?|§")
_SECTION = re.compile(r"\d+[A-Za-z]*(?:[.-]\d+)*")
_NO_NUMBER = re.compile(r"p\. \d|line \d|(?:.*, )?row \d|unnumbered")


def number_of(citation: str) -> Number:
    annex = _ANNEX.match(citation)
    rest = _UNIT.sub(" ", citation[annex.end() if annex else 0 :]).lower()
    levels = tuple(level.lstrip("0") or "0" for level in re.findall(r"\d+|[a-z]+", rest))
    return (f"annex {annex[1].lower()}", *levels) if annex else levels


@dataclass(eq=False)
class Sentence:
    citation: str
    heading: str
    lead_ins: tuple[str, ...]
    """The sentences that introduce it as an item, outermost first."""
    text: str
    paragraph: int
    """Counted through the document."""
    page: int | None = None
    page_end: int | None = None
    clause_id: str | None = None
    document: "Document" = field(init=False, repr=False)
    position: int = field(init=False)

    def __post_init__(self) -> None:
        self.number = () if _NO_NUMBER.match(self.citation) else number_of(self.citation)
        self.lead_in = " ".join(filter(None, self.lead_ins))
        self.wording = f"{self.lead_in} {self.text}".strip()
        self.letters = words.letters(self.text)

    def following(self, count: int) -> list["Sentence"]:
        return self.document.sentences[self.position + 1 : self.position + 1 + count]

    @cached_property
    def section(self) -> Number:
        """The number of its article or section, without that of the paragraph."""
        last = self.citation.rpartition(", ")[2]
        found = _SECTION.match(_UNIT.sub("", last).strip())
        below = len(number_of(last)) - (len(number_of(found[0])) if found else 1)
        return self.number[: len(self.number) - below]


@dataclass(eq=False)
class Document:
    stem: str
    title: str
    sha256: str
    sentences: list[Sentence]
    left_out: list[Sentence]
    """Those with a number on pages that are no source."""
    full_text: str
    """With the headings, footnotes and all else that belongs to no provision."""
    unread_pages: Sequence[int]
    """Pages with no text, such as scans that were not read."""
    clauses: Sequence[Clause]

    def __post_init__(self) -> None:
        self.outline: dict[Number, list[Sentence]] = {}
        """For each number, the sentences under it."""
        for position, sentence in enumerate(self.sentences):
            sentence.document, sentence.position = self, position
            for number in _and_above(sentence.number):
                self.outline.setdefault(number, []).append(sentence)
        self.numbers_left_out = {n for each in self.left_out for n in _and_above(each.number)}
        cited = [each.citation.lower() for each in (*self.sentences, *self.left_out) if each.number]
        self.has_articles = 2 * sum("art" in c.replace("part", "") for c in cited) > len(cited)
        self.letters = words.letters(self.full_text)
        self.vocabulary = Counter(words.split(self.full_text))


def _and_above(number: Number) -> Iterator[Number]:
    return (number[:depth] for depth in range(1, len(number) + 1))


def read_document(source: Source, cache: Path | None = None) -> Document:
    """All pages are read, so that a provision on a page that is left out is known to exist."""
    path, is_pdf = source.path, source.path.suffix.lower() not in PASSAGE_SUFFIXES
    chosen = inspect_pdf(path, source.pages, source.ocr).pages if is_pdf else None
    cut = cut_source(source.model_copy(update={"pages": None}) if is_pdf else source, cache)
    if read := cut.reading:
        title, sentences = read.title, _sentences(read.outline, cut.clauses)
        lines = [(each.page_at(0), each.text) for each in read.paragraphs]
        rows = [(page.number, joined(row)) for page in read.pages for row in page.rows]
        lines += [(number, row.text) for number, row in rows if not row.is_struck]
    else:
        titles = {clause.document for clause in cut.clauses}
        title = titles.pop() if len(titles) == 1 else source.title or path.stem
        sentences = [
            Sentence(
                c.citation, c.heading or "", (c.lead_in or "",), c.text, n, clause_id=c.clause_id
            )
            for n, c in enumerate(cut.clauses)
        ]
        lines = [(None, each.wording) for each in sentences]
    kept = [each for each in sentences if not chosen or each.page in chosen]
    left_out = [each for each in sentences if chosen and each.page not in chosen and each.number]
    text = "\n".join(line for page, line in lines if not chosen or page in chosen)
    unread = read.unread_pages if read else ()
    return Document(path.stem, title, file_sha256(path), kept, left_out, text, unread, cut.clauses)


def _of_provisions(
    provisions: Sequence[Subdivision], lead_ins: tuple[str, ...]
) -> Iterator[Sentence]:
    for each in provisions:
        paragraph, text = each.paragraph, ""
        for start, end in split_sentences(paragraph.text, each.start):
            text, page = paragraph.text[start:end], paragraph.page_at(start)
            citation = each.citation or paragraph.place or (f"p. {page}" if page else "unnumbered")
            heading, last_page = each.heading or "", paragraph.page_at(end - 1)
            yield Sentence(citation, heading, lead_ins, text, each.order, page, last_page)
        yield from _of_provisions(each.items, (*lead_ins, text))


def _sentences(outline: Outline, clauses: Sequence[Clause]) -> list[Sentence]:
    by_page = defaultdict(list)
    for clause in clauses:
        for page in range(clause.page_start or 0, (clause.page_end or 0) + 1):
            by_page[page or clause.citation].append(clause)

    sentences = sorted(_of_provisions(outline.provisions, ()), key=lambda each: each.paragraph)
    for sentence in sentences:
        near = by_page[sentence.page or sentence.citation]
        near = sorted(near, key=lambda clause: clause.citation != sentence.citation)
        holding = [clause for clause in near if sentence.text in clause.text]
        holding += [clause for clause in near if sentence.text in (clause.lead_in or "")]
        sentence.clause_id = holding[0].clause_id if holding else None
    return sentences
