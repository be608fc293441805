"""Whether words that are given as a quotation stand in the provision."""

import re
from bisect import bisect
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from armor.checking import words
from armor.checking.documents import Document, Sentence
from armor.checking.existence import Cited
from armor.checking.ruling import Ruling

_GAP = re.compile(r"\[?(?:\. ?){3,4}\]?|\[?…\]?|\[[^\]]{2,60}\]")
_FEWEST_WORDS = 4
"""In a row. Fewer could be found anywhere."""


def check_quotation(quotation: str, cited: Cited, documents: Sequence[Document]) -> Ruling:
    """The score of a misquotation is its likeness to the nearest real wording."""
    pieces = _pieces(quotation)
    if found := _place(pieces, cited.paragraph):
        return Ruling("supported", "the quotation is exact", found, 1.0)
    if found := _place(pieces, cited.section):
        return Ruling("misattributed", "the words are in another paragraph", found, 1.0)
    nearest, likeness = _nearest(quotation, cited.section)
    if likeness > 0.8 and len(pieces) == 1 and _differs_by_slips(quotation, cited):
        return Ruling("supported", "the quotation is exact but for a slip", nearest, likeness)
    for document in dict.fromkeys([cited.document, *documents]):
        found = _begins([max(pieces, key=len)], document.sentences)
        if found and _place(pieces, document.outline.get(found.section, [found])):
            return Ruling("misattributed", "the words are in another provision", found, 1.0)
    if len(pieces) == 1 and pieces[0] in cited.document.letters:
        return Ruling("unsure", "the words are in a note or a heading", nearest, likeness)
    return Ruling("misquoted", "these words are not in the provision", nearest, likeness)


def find_quotation(quotation: str, sentences: Sequence[Sentence]) -> Sentence | None:
    is_telling = any(len(words.split(piece)) >= _FEWEST_WORDS for piece in _GAP.split(quotation))
    return _place(_pieces(quotation), sentences) if is_telling else None


def _pieces(quotation: str) -> list[str]:
    """The letters between its gaps. One with no letters is found nowhere."""
    return [*filter(None, map(words.letters, _GAP.split(quotation)))] or ["…"]


def _place(pieces: Sequence[str], sentences: Sequence[Sentence]) -> Sentence | None:
    """A lead-in is quoted with any one of its items, or with one and all that follow it."""
    if found := _begins(pieces, sentences):
        return found
    for n, item in enumerate(sentences):
        rest = "".join(each.letters for each in sentences[n : n + 12])
        if item.lead_in and _start(pieces, words.letters(item.lead_in) + rest) is not None:
            return item
    return None


def _begins(pieces: Sequence[str], sentences: Sequence[Sentence]) -> Sentence | None:
    """The sentence where the pieces begin, if they follow each other there."""
    start = _start(pieces, "".join(each.letters for each in sentences))
    ends = accumulate(len(each.letters) for each in sentences)
    return None if start is None else sentences[bisect([*ends], start)]


def _start(pieces: Sequence[str], text: str) -> int | None:
    start, end = text.find(pieces[0]), 0
    for piece in pieces:
        found = text.find(piece, end)
        # An ellipsis that hides only a negation reverses the rule.
        if found < 0 or (end and text[end:found] in ("not", "no", "never")):
            return None
        end = found + len(piece)
    return start


def _nearest(quotation: str, sentences: Sequence[Sentence]) -> tuple[Sentence, float]:
    shortest = min(len(quotation), max(len(each.wording) for each in sentences)) // 2
    likeness = {
        each: fuzz.partial_ratio(quotation.lower(), each.wording.lower()) / 100
        for each in sentences
        if len(each.wording) >= shortest
    }
    return max(likeness.items(), key=lambda pair: pair[1])


def _differs_by_slips(quotation: str, cited: Cited) -> bool:
    """A slip is one wrong letter that makes no word of the document's, on either side."""
    document, quoted = cited.document, words.split(_GAP.sub(" ", quotation))
    real = words.split(" ".join(each.text for each in cited.paragraph))

    def is_slip(ours: str, theirs: str) -> bool:
        if words.letters(ours) == words.letters(theirs):
            return True
        is_odd = ours not in document.vocabulary or document.vocabulary[theirs] == 1
        is_long = len(theirs) > 4 and (ours + theirs).isalpha()
        return is_odd and is_long and Levenshtein.distance(ours, theirs) == 1

    match = SequenceMatcher(None, quoted, real, autojunk=False).find_longest_match()
    start = match.b - match.a
    facing = real[max(start, 0) : start + len(quoted)]
    return len(facing) == len(quoted) and all(map(is_slip, quoted, facing))
