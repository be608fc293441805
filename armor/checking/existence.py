"""Whether a document has the provision that is cited."""

import re
from itertools import takewhile
from typing import NamedTuple

from armor.checking.citations import Citation
from armor.checking.documents import Document, Number, Sentence
from armor.checking.ruling import Ruling


class Cited(NamedTuple):
    """A provision that exists."""

    paragraph: list[Sentence]
    section: list[Sentence]
    """The whole article or section."""

    @property
    def document(self) -> Document:
        return self.paragraph[0].document


def look_up(citation: Citation, document: Document) -> Cited | Ruling:
    if not (document.outline or document.left_out):
        return Ruling("unsure", "no numbering was found in the document")
    if citation.is_whole_part:
        return Ruling("unsure", "a whole annex or subpart is not looked up")
    is_annex = citation.numbers[0][0].startswith("annex")
    if citation.unit and not is_annex and (citation.unit == "art") != document.has_articles:
        by_sign = citation.unit == "§" or citation.unit == "art"
        if not (by_sign and citation.numbers[0] in document.outline):
            return Ruling("unsure", "the document numbers its provisions in another way")
    ends = []
    for number in citation.numbers:
        if isinstance(end := _find(number, document), Ruling):
            return end
        ends.append(end)
    positions = [sentence.position for end in ends for sentence in end.section]
    between = document.sentences[min(positions) : max(positions) + 1]
    return ends[0] if len(ends) == 1 else Cited(between, between)


def _find(number: Number, document: Document) -> Cited | Ruling:
    outline = document.outline
    chapters = {each[0] for each in outline if not each[0].startswith("annex")}
    if len(chapters) == 1 and not number[0].isdigit() and number[:1] not in outline:
        number = (*chapters, *number)
    depth = next((n for n in range(len(number), 0, -1) if number[:n] in outline), 0)
    if depth < len(number) and number[: depth + 1] in document.numbers_left_out:
        return Ruling("outside_sources", "it is on a page that is no source")
    if not depth:
        return _missing(number, document)
    under = outline[number[:depth]]
    section = min((each.section for each in under), key=len)
    if depth == len(number):
        return Cited([*_leading_in(under[0]), *under], outline.get(section[:depth], under))
    is_numbered_on = not document.has_articles and number[depth].isdigit() and len(section) == depth
    is_lettered = any(level.isalpha() for each in under for level in each.number[depth:][:1])
    if len(section) > depth or (is_numbered_on and not is_lettered):
        return _missing(number, document)
    if _may_have(outline[section], number[len(section) :], len(section)):
        return Cited(outline[section], outline[section])
    return Ruling("no_such_provision", "the provision has no such paragraph", under[0], 1.0)


def _leading_in(item: Sentence) -> list[Sentence]:
    """The paragraphs that introduce an item, which are cited with it."""
    above = [each for each in item.document.outline[item.section] if each.position < item.position]
    leading = {
        each.paragraph
        for each in above
        if each.number == item.number[: len(each.number)] and each.text in item.lead_in
    }
    return [each for each in above if each.paragraph in leading]


def _may_have(sentences: list[Sentence], below: Number, depth: int) -> bool:
    """Lawyers count unnumbered paragraphs, and skip a level: "4(2)" for "4(A)(2)"."""
    for sentence in sentences:
        levels = iter(sentence.number[depth:])
        if all(level in levels for level in below):
            return True
    numbers = {each.number[depth:] for each in sentences}
    counted = len({each.paragraph for each in sentences}) if () in numbers else 0
    if below[0].isdigit() and int(below[0]) <= counted and below[:1] not in numbers:
        return not below[1:] or _may_have(sentences, below[1:], depth)
    # An item may run on inside a sentence, or have a heading and no words of its own.
    inline = re.compile(rf"(?i)(?:^|[\s:;—])\(?{re.escape(below[-1])}\) ")
    parent = [
        each for each in sentences if each.number[depth:] == below[: len(each.number) - depth]
    ]
    return any(inline.search(each.text) for each in parent)


def _missing(number: Number, document: Document) -> Ruling:
    if not number[0].isdigit():
        numbered = [each for each in document.outline if len(each) == 2 and each[0] == number[0]]
        if number[1:] and numbered and all(each[1].isdigit() for each in [*numbered, number]):
            return Ruling("no_such_provision", "that part has no such provision", score=1.0)
        return Ruling("unsure", "its number was not found, but such parts are numbered loosely")
    known = {
        _figures(each.section): each.page or 0
        for each in document.sentences
        if each.section and each.section[0].isdigit()
    }
    known = {_figures(s.number): 0 for s in document.left_out if s.number[0].isdigit()} | known
    wanted, first = _figures(number), min(known, default=(1,))
    before = max((each for each in known if each < wanted), default=None)
    after = min((each for each in known if each > wanted), default=None)
    is_one_part = len(first) > 1 and len({each[0] for each in known}) == 1
    opens_its_part = first[1:2] in ((), (0,), (1,), (100,), (101,))
    has_its_start = opens_its_part and (is_one_part or first[0] <= 1)
    if is_one_part and wanted[0] != first[0] and first[0] > 1:
        return Ruling("outside_sources", "the source is another part of the document")
    if not (before and after) and not has_its_start:
        return Ruling("outside_sources", "the source is only a part of the document")
    if (
        before
        and after
        and any(0 < known[before] <= page <= known[after] for page in document.unread_pages)
    ):
        return Ruling("unsure", "it may be on a page that has no text")
    written = r"[.-]".join(map(str, wanted))
    heading = rf"(?m)^\W{{0,4}}(?i:art\w*\.? ?|sec\w*\.? ?)?{written}(?![.-]?\d)"
    if (after or wanted[1:]) and re.search(heading, document.full_text):
        return Ruling("unsure", "its number is in the document, but heads no text that was read")
    return Ruling("no_such_provision", "the document has no such provision", score=1.0)


def _figures(number: Number) -> tuple[int, ...]:
    return tuple(map(int, takewhile(str.isdecimal, number)))
