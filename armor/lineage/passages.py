"""A clause among the paragraphs around it, in a document that has no pages to show."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby
from pathlib import Path

from armor.doctrine.formats import READERS, read_document
from armor.doctrine.prose.apparatus import body_only
from armor.doctrine.prose.numbering import read_outline
from armor.doctrine.prose.paragraph import Paragraph
from armor.doctrine.prose.requirements import find_requirements
from armor.records.questions import Clause

Pieces = list[tuple[str, str]]
"""A paragraph's words, each stretch with its part: `clause`, `lead-in` or none."""

_AROUND = 3
_LEAD_IN_REACH = 30


def surroundings(file: Path, clause: Clause) -> list[Pieces]:
    """Nothing for a spreadsheet, whose rows stand alone."""
    if file.suffix.lower() not in READERS:
        return []
    paragraphs, text, starts, cited = _read(file, file.stat().st_mtime_ns)
    first = cited.get((clause.citation, clause.lead_in, clause.text), 0)
    # A clause may skip a number, or the items between its own and the words that close the list.
    start = text.find(clause.text.partition(" … ")[0][:60], starts[first])
    start = start if start >= 0 else starts[first]
    end = text.find(clause.text[-30:], start + max(0, len(clause.text) - 30))
    end = (
        end + len(clause.text[-30:])
        if 0 <= end < start + 2 * len(clause.text)
        else start + len(clause.text)
    )
    if not (first or text.startswith(clause.text[:30], start)):
        return []
    top, bottom = (bisect_right(starts, place) - 1 for place in (start, end - 1))
    marks = dict.fromkeys(range(start, end), "clause")
    ending = (clause.lead_in or "")[-60:]
    found = text.rfind(ending, starts[max(0, top - _LEAD_IN_REACH)], start) if ending else -1
    if found >= 0:
        top = bisect_right(starts, found) - 1
        stop = found + len(ending)
        marks |= dict.fromkeys(
            range(max(starts[top], stop - len(clause.lead_in or "")), stop), "lead-in"
        )

    def pieces(index: int) -> Iterator[tuple[str, str]]:
        letters = enumerate(paragraphs[index].text, starts[index])
        for part, own in groupby(letters, lambda pair: marks.get(pair[0], "")):
            yield "".join(letter for _, letter in own), part

    shown = range(len(paragraphs))[max(0, top - _AROUND) : bottom + _AROUND + 1]
    return [list(pieces(index)) for index in shown]


@lru_cache(maxsize=4)
def _read(
    file: Path, _written: int
) -> tuple[list[Paragraph], str, list[int], dict[tuple[str | None, str | None, str], int]]:
    """The paragraphs, as one text with the start of each, and the paragraph of each clause."""
    paragraphs = read_document(file).paragraphs
    places = {each.place: index for index, each in reversed(list(enumerate(paragraphs)))}
    cited = {
        (own.citation or own.paragraph.place, rule.lead_in, rule.text): places[own.paragraph.place]
        for rule in find_requirements(read_outline(body_only(paragraphs)).provisions)
        for own in [rule.provision]
    }
    starts = list(accumulate((len(each.text) + 1 for each in paragraphs), initial=0))
    return paragraphs, " ".join(each.text for each in paragraphs), starts, cited
