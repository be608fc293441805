"""Signs that a document was cut badly: lost duties, bare page citations, broken numbering."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from armor.doctrine.layout.page import SMALLER, Page, body_size, name_pages
from armor.doctrine.prose.breaks import Break
from armor.doctrine.prose.numbering import Outline
from armor.doctrine.prose.paragraph import Paragraph
from armor.doctrine.prose.wording import is_illustration
from armor.english import DUTY, split_sentences
from armor.records.questions import Clause

MOST_BY_PAGE, MOST_BREAKS = 0.25, 0.05
"""The shares past which a warning is given."""
_FEWEST = 2
"""One fault is no sign, however short the document."""
_NAMED = 3

_DUTY = re.compile(rf"(?i)\b(?:{DUTY}|may (?:not|only)|(?:is|are) (?:prohibited|forbidden))\b")
_PARTS_OF_A_DUTY = ("shall", "must", "may not", "may only", "prohibited", "forbidden")
_LAST_WORDS = re.compile(r"(?:\b[a-z]{2,} ){0,3}\Z")
_NEXT_WORDS = re.compile(r"(?:,? [a-z]{2,}){0,3}")
# Far enough to tell set phrases apart, and short of a run-in item or a source credit.
_REST_OF_SENTENCE = re.compile(r"[^—:(\[]{0,120}(?<! )")
_BY_PLACE = re.compile(r"(?:p\.|lines?) \d|unnumbered")


@dataclass(frozen=True)
class Missed:
    """What looks like a rule and is in no clause: a sentence, a line of one, or a table's row."""

    text: str
    page: int | None
    is_aside: bool
    """In an example, a running head or small type, which are left out on purpose."""
    place: str | None = None
    """Where there are no pages."""


@dataclass(frozen=True)
class Quality:
    path: Path
    clauses: int
    duties: int
    """Sentences with a word of duty or prohibition, and tables' rows that have a figure."""
    missed: list[Missed]
    by_page: int
    """Clauses whose citation is only a page, or a text file's line."""
    numbers: int
    breaks: list[Break]

    @property
    def lost(self) -> list[Missed]:
        return [each for each in self.missed if not each.is_aside]

    @property
    def figures(self) -> dict[str, object]:
        return {
            "file": self.path,
            "clauses": self.clauses,
            "duties": self.duties,
            "missed": len(self.missed),
            "lost": len(self.lost),
            "by_page": self.by_page,
            "numbers": self.numbers,
            "breaks": list(map(str, self.breaks)),
        }

    @property
    def findings(self) -> list[str]:
        asides = len(self.missed) - len(self.lost)
        return [
            f"duties in no clause: {_share(len(self.missed), self.duties)}"
            + (f", {asides:,} of them in notes or examples" if asides else ""),
            f"citations that are only a page: {_share(self.by_page, self.clauses)}",
            f"gaps or jumps in the numbering: {_share(len(self.breaks), self.numbers)}",
        ]

    @property
    def summary(self) -> str:
        return "\n  ".join([f"{self.path}: {self.clauses:,} clauses", *self.findings])

    @property
    def warnings(self) -> list[str]:
        faults = []
        if self.missed:
            asides = [each for each in self.missed if each.is_aside]
            parts = {"in the body": self.lost, "in notes, examples or margins": asides}
            counts = (f"{len(own):,} {part} ({_where(own)})" for part, own in parts.items() if own)
            faults.append(
                f"of {self.duties:,} sentences and rows that look like rules, some are in no "
                f"clause: {' and '.join(counts)}"
            )
        if _is_high(self.by_page, self.clauses, MOST_BY_PAGE):
            faults.append(
                f"{_share(self.by_page, self.clauses)} citations are only a page or a line, "
                "since no numbering was found there"
            )
        if _is_high(len(self.breaks), self.numbers, MOST_BREAKS):
            faults.append(
                f"the numbering has gaps or jumps at {_share(len(self.breaks), self.numbers)} "
                f"numbers, so citations may be wrong: {some(self.breaks)}"
            )
        return [f"{self.path}: {fault}. Look with `armor extract --html`." for fault in faults]


def lines_with_duties(pages: Sequence[Page], chosen: Collection[int]) -> list[Paragraph]:
    """Taken before the pages lose their furniture, since a rule may be lost with it."""
    body = body_size(pages)
    return [
        Paragraph(span.text, size=span.size / body, pages=((0, page.number),))
        for page in pages
        if page.number in chosen
        for span in page.spans
        if _may_hold_a_duty(span.text) and not span.is_struck
    ]


def assess(
    path: Path,
    paragraphs: Sequence[Paragraph],
    outline: Outline,
    clauses: Sequence[Clause],
    chosen: Collection[int | None] = (None,),
    lines: Sequence[Paragraph] = (),
) -> Quality:
    """`chosen` are the pages that count, and `lines` what a PDF held before it was read."""
    paragraphs = [each for each in paragraphs if each.is_row or _may_hold_a_duty(each.text)]
    kept = _Wording((c.whole_text, _between(c.page_start, c.page_end)) for c in clauses)
    duties, missed = 0, []
    for paragraph in paragraphs:
        for sentence, page, words in _duties(paragraph):
            duties += page in chosen
            if page in chosen and not kept.holds(words, page):
                is_aside = paragraph.size < SMALLER or is_illustration(paragraph.text)
                missed.append(Missed(sentence, page, is_aside, paragraph.place))
    dropped = list(_dropped(lines, paragraphs))
    return Quality(
        path=path,
        clauses=len(clauses),
        duties=duties + len(dropped),
        missed=sorted([*missed, *dropped], key=lambda each: each.page or 0),
        by_page=sum(bool(_BY_PLACE.match(clause.citation)) for clause in clauses),
        numbers=sum(count for page, count in outline.numbers.items() if page in chosen),
        breaks=[each for each in outline.breaks if each.page in chosen],
    )


class _Wording:
    """Texts by their pages. Without pages, they are searched on from the last find."""

    def __init__(self, texts: Iterable[tuple[str, Iterable[int | None]]]) -> None:
        by_page = defaultdict(list)
        for text, pages in texts:
            for page in pages:
                by_page[page].append(text)
        self._texts = {page: "\n".join(own) for page, own in by_page.items()}
        self._position = 0

    def holds(self, words: str, page: int | None) -> bool:
        if page:  # a lead-in may stand on the page before its first item
            return any(words in self._texts.get(each, "") for each in (page, page + 1))
        start = max(0, self._position - 5000)
        found = self._texts.get(None, "").find(words, start, self._position + 100_000)
        self._position = max(found, self._position)
        return found >= 0


def _between(first: int | None, last: int | None) -> Iterable[int | None]:
    return range(first, last + 1) if first and last else [None]


def _may_hold_a_duty(text: str) -> bool:
    return any(map(text.lower().__contains__, _PARTS_OF_A_DUTY))


def _duties(paragraph: Paragraph) -> Iterator[tuple[str, int | None, str]]:
    """Each sentence, its page, and the words to look for: not its number or heading."""
    text = paragraph.text
    if paragraph.is_row:
        if _DUTY.search(text) or re.search(r": [^;]*\d", text):
            yield text, paragraph.page_at(0), text
        return
    for start, end in split_sentences(text):
        if verb := _DUTY.search(text, start, end):
            words = _around(verb, start, end, _REST_OF_SENTENCE)
            yield text[start:end], paragraph.page_at(verb.start()), words


def _around(verb: re.Match[str], start: int, end: int, rest: re.Pattern[str] = _NEXT_WORDS) -> str:
    before = _LAST_WORDS.search(verb.string, max(start, verb.start() - 30), verb.start())
    after = rest.match(verb.string, verb.end(), end)
    return verb.string[before.start() if before else verb.start() : (after or verb).end()]


def _dropped(lines: Sequence[Paragraph], paragraphs: Sequence[Paragraph]) -> Iterator[Missed]:
    """The lines that reached no paragraph. A running head counts once."""
    read = _Wording((each.text, [page for _, page in each.pages]) for each in paragraphs)
    repeats = defaultdict(list)
    for line in lines:
        verb = _DUTY.search(line.text)
        if verb and not read.holds(_around(verb, 0, len(line.text)), line.page_at(0)):
            repeats[line.text].append(line)
    for first, *others in repeats.values():
        is_aside = first.size < SMALLER or len(others) > 1
        yield Missed(first.text, first.page_at(0), is_aside, first.place)


def _where(missed: Sequence[Missed]) -> str:
    pages = sorted({each.page for each in missed if each.page})
    return name_pages(pages) if pages else some(dict.fromkeys(each.place for each in missed))


def _is_high(count: int, total: int, most: float) -> bool:
    return count >= _FEWEST and count > most * total


def _share(count: int, total: int) -> str:
    return f"{count:,} of {total:,}" + (f" ({count / total:.0%})" if count else "")


def some(things: Collection[object]) -> str:
    names = [str(thing) for thing in things]
    return ", ".join(names[:_NAMED]) + (", …" if len(names) > _NAMED else "")
