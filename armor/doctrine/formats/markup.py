"""What the readers of Word, HTML and XML share: safe parsing, and runs of type as a paragraph."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from lxml import etree

from armor.doctrine.prose.labels import read_label
from armor.doctrine.prose.paragraph import ITALIC_NUMBER, Paragraph
from armor.doctrine.prose.wording import count_words
from armor.english import has_modal, visible
from armor.errors import InputError

Element = etree._Element

MAX_MEGABYTES = 50
"""Of text or markup, unpacked."""
_MOST_TAGS = 3_000_000
_MOST_COLUMNS = 100

_NOTE_SIZE = 0.8
_NOTE_MARK = re.compile(r"\s*[\[(]?(?:[\d*†‡]{1,4}(?:, ?\d+)*|[a-z])[\])]?\s*")
# Deleted words, and markup that was laid out to be read, leave spaces beside punctuation.
_LOOSE_SPACE = re.compile(r"(?<=[\w)]) (?=[.,;](?: [^.]|$)|\))|(?<=\() ")
_UNIT = re.compile(r"\d\s?(?:[kcm]?m|ft|yd)\Z|\b10\Z")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_NUMERALS = {"c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


@dataclass(frozen=True)
class Text:
    paragraphs: list[Paragraph]
    title: str | None = None
    asides: list[Paragraph] = field(default_factory=list)
    """Notes, examples and hidden text, which give no clause and are counted if they hold a duty."""
    warnings: list[str] = field(default_factory=list)


def trusting_headings(paragraphs: Sequence[Paragraph], fewest: int = 3) -> list[Paragraph]:
    """Where so many are marked, a short line in plain type is not one more."""
    if sum(each.is_heading for each in paragraphs) < fewest:
        return list(paragraphs)
    return [replace(p, is_body=not (p.emphasis or p.text.isupper())) for p in paragraphs]


class Run(NamedTuple):
    text: str
    is_bold: bool = False
    is_italic: bool = False
    is_raised: bool = False


BREAK = Run("\n")


class Lines:
    """Makes a document's paragraphs. With no pages to cite, each is a line, counted from 1."""

    def __init__(self) -> None:
        self._count = 0
        self.asides: list[Paragraph] = []

    def paragraph(self, runs: Iterable[Run], indent: float = 0, level: int = 0) -> list[Paragraph]:
        """None if it is empty. `level` is that of a heading, from 1."""
        printed = _without_note_marks(runs)
        text = _words(printed)
        if not text:
            return []
        # Drafters use the styles of headings to number whole sentences, too.
        is_sentence = text.endswith((".", ":", ";")) and (has_modal(text) or count_words(text) > 15)
        self._count += 1
        own = Paragraph(text, f"line {self._count}", indent=indent)
        if level and not is_sentence:
            size = 1.42 - 0.06 * min(level, 6)
            return [replace(own, is_heading=True, emphasis=len(text), size=size)]
        italic = {word for run in printed if run.is_italic for word in re.findall(r"\w+", run.text)}
        numbers = frozenset(italic.intersection(ITALIC_NUMBER.findall(text)))
        return [replace(own, emphasis=_emphasis(printed), italic_numbers=numbers)]

    def set_aside(self, text: str, place: str | None = None) -> None:
        place = place or f"line {self._count + 1}"
        self.asides.append(Paragraph(" ".join(text.split()), place, size=_NOTE_SIZE))


def check_tags(markup: bytes, path: Path) -> None:
    if markup.count(b"<") > _MOST_TAGS:
        raise InputError(f"{path}: has more than the limit of {_MOST_TAGS:,} tags. Split it.")


def parse_xml(markup: bytes, path: Path) -> Element:
    """No entity is expanded, and nothing that the file names is opened."""
    check_tags(markup, path)
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(markup, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"{path}: its XML is damaged or cut short ({error.msg}). Download or save it again."
        ) from error
    if (entity := next(root.iter(etree.Entity), None)) is not None:
        raise InputError(f"{path}: uses the entity {entity.text}, which is not read. Replace it.")
    return root


def width(columns: int) -> int:
    """Of a table's row. A few merged cells could claim any number."""
    if columns > _MOST_COLUMNS:
        raise OverflowError(f"a table has more than {_MOST_COLUMNS} columns")
    return columns


def counted(number: int, kind: str) -> str:
    """`kind` is as Word, CSS or HTML names it: "upperRoman", "upper-roman" or "I"."""
    written = "" if re.search("(?i)^i$|roman$", kind) else str(number)
    for sign, value in _NUMERALS.items() if not written else ():
        times, number = divmod(number, value)
        written += sign * min(times, 9)
    if re.search("(?i)^a$|(?:letter|alpha|latin)$", kind):  # as drafters count: z, aa, bb
        written = ascii_lowercase[(number - 1) % 26] * min((number + 25) // 26, 9)
    return written.upper() if kind.isupper() or kind.startswith("upper") else written


def broken(runs: list[Run]) -> Iterator[list[Run]]:
    """A line break ends a paragraph, unless the sentence goes on after it."""
    line: list[Run] = []
    last = ""
    for is_break, group in groupby(runs, lambda run: run.text == BREAK.text):
        part = list(group)
        words = "".join(run.text for run in part).strip()
        if is_break or not words:
            line.append(Run(" "))
            continue
        is_a_title = all(run.is_bold for run in line if run.text.strip())
        if last and (
            read_label(words) or is_a_title or (last[-1] in ".:;" and not words[0].islower())
        ):
            yield line
            line = []
        line += part
        last = words
    if last:
        yield line


def whole_number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text.strip()) else default


def _without_note_marks(runs: Iterable[Run]) -> list[Run]:
    kept: list[Run] = []
    for run, after in pairwise([*(run for run in runs if run.text), Run("")]):
        if not (run.is_raised and _NOTE_MARK.fullmatch(run.text)):
            kept.append(run)
        elif run.text.isdigit() and re.match(r"[/⁄](?:\d|$)", after.text):
            kept.append(Run(f" {run.text}"))
        elif kept and _UNIT.search(kept[-1].text[-8:]):
            kept.append(Run(run.text.translate(_RAISED)))
        elif run.text[-1].isspace():
            kept.append(Run(" "))
    return kept


def _words(runs: Iterable[Run]) -> str:
    text = " ".join(visible("".join(run.text for run in runs)).split())
    return _LOOSE_SPACE.sub("", text)


def _emphasis(runs: Sequence[Run]) -> int:
    """Up to the end of the first bold or italic words, if only a number stands before them."""
    plain = "".join(
        run.text if not (run.is_bold or run.is_italic) else "\0" * len(run.text) for run in runs
    )
    opening = re.match(r"[\s(]*(?:\w{1,4}[.)][\d.]*\s*|[\d.]+\s+)?\0(?:[\s.:()]*\0)*[.:]?", plain)
    printed = "".join(run.text for run in runs)[: opening.end() if opening else 0]
    return len(_words([Run(printed)]))
