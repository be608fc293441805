"""The paragraphs of a text or Markdown file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise, repeat, starmap, takewhile

from markdown_it import MarkdownIt
from markdown_it.token import Token

from armor.doctrine.layout.hyphens import Spelling
from armor.doctrine.prose.labels import Rank, read_label
from armor.doctrine.prose.paragraph import Paragraph
from armor.doctrine.prose.tables import Cell, Row, table_paragraphs
from armor.english import visible

_WIDEST_WRAP = 120
_EMS_PER_SPACE = 0.5
EMS_PER_LEVEL = 2
_ENDED = re.compile(r"(?:[.:;?!—][”’\")\]]*|[;,] (?:and|or))\Z")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_FOOTNOTE = re.compile(
    r"^\[\^[^\]\s]{1,40}\]:.*(?:\n[ \t]+\S.*)*|\[\^[^\]\s]{1,40}\]|<sup>[^<]{0,40}</sup>", re.M
)
_HTML = re.compile(r"<!--.*?(?:-->|\Z)|</?[A-Za-z][^<>]*>", re.S)
_STRUCK_OUT = re.compile(r"<(del|s|strike)>.{0,5000}?</\1>", re.S)
# An entry of the contents is all one link into the file. A box is a task's, or an alert's kind.
_CONTENTS_ENTRY = re.compile(r"[\d. ]*\[[^\]]*\]\(#[^)]*\)")
_BOX = re.compile(r"\A\[(?:[ xX]|![A-Za-z]+)\] ?")


@dataclass(frozen=True)
class _Line:
    number: int
    text: str
    indent: float


@dataclass(frozen=True)
class _Block:
    """Lines that make one paragraph."""

    lines: list[_Line]
    is_heading: bool = False
    emphasis: int = 0


def plain_paragraphs(text: str) -> list[Paragraph]:
    """Paragraphs may be wrapped or on one line each, with or without blank lines between."""
    typed = _tidy(text).expandtabs(4).split("\n")
    lines = [
        _Line(number, " ".join(line.split()), (len(line) - len(line.lstrip())) * _EMS_PER_SPACE)
        for number, line in enumerate(typed, 1)
    ]
    width = min(max(len(line.text) for line in lines), _WIDEST_WRAP)
    return _joined([_Block(group) for group in _groups(lines, width)])


def markdown_paragraphs(text: str) -> list[Paragraph]:
    """The words without markup, front matter, contents, footnotes, code or what is struck out."""
    for apparatus in (_FRONT_MATTER, _FOOTNOTE, _STRUCK_OUT):
        text = apparatus.sub(_line_ends, _tidy(text))
    # Indented lines are sub-paragraphs far more often than code.
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code").parse(text)
    blocks = list(_blocks(tokens))
    paragraphs = _joined([block for block in blocks if isinstance(block, _Block)])[::-1]
    return [
        each
        for block in blocks
        for each in (
            [paragraphs.pop()] if isinstance(block, _Block) else table_paragraphs(block, 1)
        )
    ]


def _blocks(tokens: list[Token]) -> Iterator[_Block | list[Row]]:
    lists: list[Iterator[str]] = []
    marker, is_heading = "", False
    rest = iter(tokens)
    for token in rest:
        if token.type == "table_open":
            yield _rows(takewhile(lambda each: each.type != "table_close", rest))
        elif token.tag in ("ol", "ul"):
            lists = [*lists, _markers(token)] if token.nesting == 1 else lists[:-1]
        elif token.type == "list_item_open":
            marker = next(lists[-1])
        elif not is_heading and all(map(_CONTENTS_ENTRY.fullmatch, token.content.split("\n"))):
            marker = ""
        elif token.map and token.type in ("inline", "html_block"):
            words, emphasis = _words(token)
            emphasis += len(marker) if emphasis else 0
            lines = [
                _Line(number, " ".join(line.split()), len(lists) * EMS_PER_LEVEL)
                for number, line in enumerate((marker + words).split("\n"), token.map[0] + 1)
            ]
            for group in _groups(lines, width=0):
                yield _Block(group, is_heading, emphasis)
                marker, emphasis = "", 0
        is_heading = token.type == "heading_open"


def _rows(tokens: Iterable[Token]) -> list[Row]:
    rows: list[list[Cell]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and token.map:
            words = " ".join(_words(token)[0].split())
            rows[-1].append([Paragraph(words, f"line {token.map[0] + 1}")] if words else [])
    return list(rows)


def _markers(opening: Token) -> Iterator[str]:
    """As a reader sees them: a list that is typed 1, 1, 1 is shown 1, 2, 3."""
    if opening.tag == "ul":
        return repeat("• ")
    return (f"{number}{opening.markup} " for number in count(int(opening.attrs.get("start", 1))))


def _line_ends(match: re.Match[str]) -> str:
    """What stays of text that is left out, so that later lines keep their numbers."""
    return "\n" * match[0].count("\n")


def _tidy(text: str) -> str:
    return visible(re.sub(r"\r\n?", "\n", text))


def _words(token: Token) -> tuple[str, int]:
    """A block's text, and how many of its first characters are bold or italic."""
    if token.type == "html_block":
        return _HTML.sub(lambda match: " " + _line_ends(match), token.content), 0
    parts: list[str] = []
    emphasis, is_open, struck = 0, False, 0
    for child in token.children or ():
        if child.tag == "s":
            struck += child.nesting
        elif child.type in ("text", "code_inline") and child.content and not struck:
            parts.append(child.content)
        elif child.tag == "br" or child.content.lower().startswith("<br"):
            parts.append("\n")
        elif child.tag in ("strong", "em") and child.level == 0:
            emphasis = sum(map(len, parts)) if is_open else emphasis
            is_open = not parts
    return _BOX.sub("", "".join(parts)), emphasis


def _groups(lines: Iterable[_Line], width: int) -> Iterator[list[_Line]]:
    group: list[_Line] = []
    for line in lines:
        if group and (not line.text or _starts_paragraph(line.text, group, width)):
            yield group
            group = []
        if line.text:
            group.append(line)
    if group:
        yield group


def _starts_paragraph(line: str, group: list[_Line], width: int) -> bool:
    above = group[-1].text
    # A wrapped line ends only where the next word would not fit.
    ends_early = len(above) + len(line.partition(" ")[0]) < 0.8 * width
    if label := read_label(line):
        # Else it is a reference that the wrapping put first: "under paragraph | (b) of".
        is_bullet = not label.number and label.rank == Rank.ITEM
        return is_bullet or ends_early or bool(_ENDED.search(above)) or _opens_list(group)
    is_unwrapped = len(above) > width > 0
    return (ends_early or is_unwrapped) and not line[0].islower()


def _opens_list(group: list[_Line]) -> bool:
    """A short item or a heading needs no stop at its end."""
    return len(group) == 1 and read_label(group[0].text) is not None and len(group[0].text) < 60


def _joined(blocks: list[_Block]) -> list[Paragraph]:
    spelling = Spelling(line.text for block in blocks for line in block.lines)
    paragraphs = []
    for block in blocks:
        lines, first = [line.text for line in block.lines], block.lines[0]
        text = "".join(starmap(spelling.continued, pairwise(lines))) + lines[-1]
        paragraphs.append(
            Paragraph(
                text,
                place=f"line {first.number}",
                is_heading=block.is_heading,
                indent=first.indent,
                emphasis=block.emphasis,
            )
        )
    return paragraphs
