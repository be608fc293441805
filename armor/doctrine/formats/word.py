"""A Word file, as it reads with its tracked changes accepted."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from armor.doctrine.formats.markup import (
    MAX_MEGABYTES,
    Element,
    Lines,
    Run,
    Text,
    broken,
    parse_xml,
    trusting_headings,
    whole_number,
    width,
)
from armor.doctrine.formats.word_numbers import Numbers, Styles, attribute, is_on, setting
from armor.doctrine.prose.paragraph import BLANK, Paragraph
from armor.doctrine.prose.tables import Cell, table_paragraphs
from armor.errors import InputError
from armor.files import MEGABYTE

_PARTS = ("styles", "numbering", "footnotes", "endnotes")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = dict(zip(b"\x2d\x3c\x3e\x6d\xa3\xb0\xb1\xb3\xb4\xb9", "−<>µ≤°±≥×≠", strict=True))
"""The signs of the Symbol font that change what a figure means."""
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "pPr", "sdtPr")
_TWIPS_PER_EM = 240
_UNREADABLE = (EOFError, KeyError, RuntimeError, ValueError, OSError)


def read_docx(path: Path) -> Text:
    try:
        with zipfile.ZipFile(path) as archive:
            parts = _parts(archive, path)
    except (zipfile.BadZipFile, zlib.error, *_UNREADABLE) as error:
        raise InputError(
            f"{path}: is not a Word file, or is damaged or cut short ({error}). Save it again."
        ) from error
    body = parts["officeDocument"].find("{*}body")
    if body is None:
        raise InputError(f"{path}: is a workbook or slides, not a Word file. Change its suffix.")
    _write_fractions(body)
    reader = _Reader(parts)
    paragraphs = trusting_headings(reader.blocks(body))
    for kind in ("footnote", "endnote"):
        for note in parts.get(f"{kind}s", ()):
            words = "".join(each.text or "" for each in note.iter("{*}t"))
            reader.lines.set_aside(words, f"{kind} {attribute(note, 'id')}")
    faults = {
        "has tracked changes, and was read as if all were accepted.": ("{*}ins", "{*}del"),
        "holds another document, which was not read. Open it in Word and save it.": ["{*}altChunk"],
    }
    warnings = [fault for fault, tags in faults.items() if next(body.iter(*tags), None) is not None]
    return Text(paragraphs, reader.title, reader.lines.asides, warnings)


def _parts(archive: zipfile.ZipFile, path: Path) -> dict[str, Element]:
    """By kind. They are never unpacked past the size that they declare."""
    left = MAX_MEGABYTES * MEGABYTE

    def parse(name: str) -> Element:
        nonlocal left
        left -= (size := archive.getinfo(name).file_size)
        if left < 0:
            raise InputError(
                f"{path}: its text unpacks to more than the limit of {MAX_MEGABYTES} MB. Split it."
            )
        with archive.open(name) as file:
            return parse_xml(file.read(size), path)

    def related(part: str) -> dict[str, str]:
        folder, name = posixpath.split(part)
        listed = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            posixpath.basename(each.get("Type", "")): posixpath.normpath(
                posixpath.join(folder, each.get("Target", ""))
            ).lstrip("/")
            for each in (parse(listed) if not part or listed in archive.namelist() else ())
        }

    main = related("")["officeDocument"]
    others = {kind: name for kind, name in related(main).items() if kind in _PARTS}
    return {kind: parse(name) for kind, name in ({"officeDocument": main} | others).items()}


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _shown(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through whatever wraps them."""
    for child in parent:
        if (name := _name(child)) in names:
            yield child
        elif name not in _NOT_SHOWN:
            yield from _shown(child, *names)


def _characters(element: Element) -> str:
    if _name(element) == "sym" and attribute(element, "font") == "Symbol":
        code = re.search(r"[0-9A-Fa-f]{2}$", attribute(element, "char") or "")
        return _SYMBOLS.get(int(code[0], 16), "") if code else ""
    return element.text or "" if _name(element) == "t" else _CHARACTERS.get(_name(element), "")


def _write_fractions(body: Element) -> None:
    """An equation holds the two halves of a fraction, and no stroke between them."""
    for fraction in body.iter("{*}f"):
        for half, sign in (("num", " "), ("den", "/")):
            if (first := fraction.find(f"{{*}}{half}//{{*}}t")) is not None:
                first.text = f"{sign}{first.text or ''}"


class _Reader:
    def __init__(self, parts: dict[str, Element]) -> None:
        self.lines = Lines()
        self.title: str | None = None
        self._styles = Styles(parts.get("styles"))
        self._numbers = Numbers(parts.get("numbering"), self._styles)

    def blocks(self, parent: Element) -> list[Paragraph]:
        found: list[Paragraph] = []
        runs: list[Run] = []
        for block in _shown(parent, "p", "tbl"):
            if _name(block) == "tbl":
                found += self._table(block)
                continue
            if not (runs or len(block)):
                continue
            styles = self._styles.chain(setting([block], "pPr/pStyle"))
            runs += (run for each in _shown(block, "r") for run in self._runs(each, styles))
            # Where the end of a paragraph is deleted, its words go on in the next.
            ends = (block.find(f"{{*}}pPr/{{*}}rPr/{{*}}{mark}") for mark in ("del", "moveFrom"))
            if all(end is None for end in ends):
                found += self._paragraph(block, styles, runs)
                runs = []
            for box in _shown(block, "txbxContent"):
                found += self.blocks(box)
        return found + self.lines.paragraph(runs)

    def _paragraph(self, block: Element, styles: list[Element], runs: list[Run]) -> list[Paragraph]:
        if not runs and is_on([block], "pPr/rPr/vanish"):
            return []
        number, level = self._numbers.next(block, styles)
        name = (setting(styles, "name") or "").lower()
        if name.startswith(("toc ", "index ")) or not any(run.text.strip() for run in runs):
            return []
        holders = [block, level, *styles]
        left = setting(holders, "pPr/ind", "left") or setting(holders, "pPr/ind", "start")
        first, hanging = (
            whole_number(setting(holders, "pPr/ind", side), 0) for side in ("firstLine", "hanging")
        )
        indent = (whole_number(left, 0) + (-hanging or first)) / _TWIPS_PER_EM
        outline = whole_number(setting([block, *styles], "pPr/outlineLvl"), 9) + 1
        heading = re.fullmatch(r"heading (\d)|title", name)
        rank = int(heading[1] or 1) if heading else outline % 10
        pieces = [run._replace(text=text) for run in runs for text in re.split("(\n)", run.text)]
        lines = broken([Run(f"{number} "), *pieces])
        found = [each for line in lines for each in self.lines.paragraph(line, indent, rank)]
        if name == "title" and found:
            self.title = self.title or found[0].text
        return found

    def _runs(self, run: Element, styles: list[Element]) -> Iterator[Run]:
        holders = [run, *self._styles.chain(setting([run], "rPr/rStyle")), *styles]
        text = "".join(map(_characters, run))
        own: dict[str, str | None] = {}
        for holder in holders[::-1]:
            own |= {
                _name(each): attribute(each, "val") or "1" for each in holder.iterfind("{*}rPr/*")
            }
        on = {name for name, value in own.items() if value in ("1", "true", "on")}
        if "vanish" in on:
            self.lines.set_aside(text)
        elif own.get("rStyle") == "PlaceholderText":
            yield Run(BLANK)
        elif not on & {"strike", "dstrike"}:
            yield Run(text, "b" in on, "i" in on, own.get("vertAlign") == "superscript")

    def _table(self, table: Element) -> Iterator[Paragraph]:
        rows: list[list[Cell]] = []
        heads = 0
        for row in _shown(table, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            cells: list[Cell] = [[]] * width(whole_number(setting([row], "trPr/gridBefore"), 0))
            for cell in _shown(row, "tc"):
                goes_on = setting([cell], "tcPr/vMerge") not in (None, "restart")
                above = rows[-1][len(cells) : len(cells) + 1] if rows and goes_on else []
                cells += above or [self.blocks(cell)]
                cells += cells[-1:] * (width(whole_number(setting([cell], "tcPr/gridSpan"), 1)) - 1)
            heads += heads == len(rows) and is_on([row], "trPr/tblHeader")
            rows.append(cells)
        return table_paragraphs(rows, heads)
