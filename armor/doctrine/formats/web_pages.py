"""A saved web page, without what its site puts around it. Nothing is fetched or run."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from armor.doctrine.formats.markup import (
    BREAK,
    Element,
    Lines,
    Run,
    Text,
    broken,
    check_tags,
    counted,
    trusting_headings,
    whole_number,
    width,
)
from armor.doctrine.formats.typed_text import EMS_PER_LEVEL, plain_paragraphs
from armor.doctrine.prose.labels import read_label
from armor.doctrine.prose.paragraph import Paragraph
from armor.doctrine.prose.tables import Cell, table_paragraphs
from armor.errors import InputError
from armor.files import read_text

_BLOCKS = re.compile(
    r"p|div|h[1-6r]|[ou]l|li|d[ltd]|blockquote|section|article|main|header|footer|center|address"
    r"|details|summary|figure|figcaption|caption|form|fieldset|body|t[rdh]"
)
_NEVER_READ = "head script style noscript template svg iframe object select textarea rt"
_FURNITURE = re.compile(
    r"nav|navbar|navigation|menu|breadcrumbs?|banner|cookies?|consent|sidebar|footer|contentinfo"
    r"|dialog|search|toc|skip|complementary|(?:foot|end)notes?|example|headerlink"
)
_NO_TEXT = (
    "self::nav|self::footer|self::header[not(.//h1|ancestor::main|ancestor::article|ancestor::section)]"
    "|self::button[not(ancestor::h2|ancestor::h3|ancestor::h4)]"
)
_MAIN = "self::main or @role='main'"
_EMS = {"em": 1, "rem": 1, "px": 1 / 16, "pt": 1 / 12, "in": 6, "cm": 2.4}
_OFF_SCREEN = re.compile(
    r"clip\s*:\s*rect\((?:[\s,]*[01](?:px)?){4}\s*\)|inset\((?:50|100)%\)"
    r"|(?<![\w-])(?:left|top|text-indent)\s*:\s*-\d{3,}(?:\dpx|r?em)"
)
_FOR_SCREEN_READERS = re.compile(r"(?i)\bsr-only|visually-?hidden|screen-?reader|off-?screen")
_PROPERTIES = re.compile(
    rf"list-style|line-through|display\s*:|font-(?:weight|style)|{_OFF_SCREEN.pattern}"
)
_MOST_RULES = 400
_WIDEST_CELL = 20
"""Columns. Pages write colspan="100" to mean the whole row."""


def read_html(path: Path) -> Text:
    source = read_text(path)
    warnings = _check(source, path)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(source.encode(), parser)
    if root is None:
        raise InputError(f"{path}: the page is empty. Save it again.")
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(f"{path}: the page is damaged ({fatal[0].message}). Save it again.")
    title = " ".join((root.findtext("head/title") or "").split())
    _apply_style_sheets(root)
    etree.strip_elements(root, *_NEVER_READ.split(), with_tail=False)
    main = root.xpath(f"//*[{_MAIN}][not(@hidden|ancestor::*[{_MAIN}])]")
    content = main[0] if len(main) == 1 and _length(main[0]) else root
    _mark_furniture(content)
    heading = " ".join(" ".join(content.xpath("(.//h1)[1]//text()")).split())
    is_a_title = len(content.findall(".//h1")) == 1 and not read_label(heading)
    name = heading if is_a_title else title
    return replace(read_tree(content), title=name or None, warnings=warnings)


def read_tree(root: Element, fewest_headings: int = 3) -> Text:
    reader = _Reader()
    paragraphs = trusting_headings(reader.paragraphs(root, _Type()), fewest_headings)
    return Text(paragraphs, asides=reader.lines.asides)


def _check(source: str, path: Path) -> list[str]:
    check_tags(source.encode(), path)
    tags = re.findall(r"(?i)<(/?(?:html|body|main|div|table|[ou]l|p|pre|h\d))[\s>]", source)
    if "\0" in source or not tags:
        raise InputError(f"{path}: is not a web page. Give it the suffix of its kind.")
    if re.search(r"<(?:DLPSTEXTCLASS|ECFR|CFRDOC|CFRGRANULE|DIV\d)\b", source[:2000]):
        raise InputError(f"{path}: is the CFR's XML. End its name with .xml.")
    counts = Counter(map(str.lower, tags))
    if counts["/html"] or counts["/body"]:
        return []
    is_open = any(counts[t] > counts[f"/{t}"] for t in ("main", "div", "table", "ol", "ul", "pre"))
    if is_open or not source.rstrip().endswith((">", ".")):
        raise InputError(f"{path}: the page is cut short, before its </html>. Save it again.")
    # A page may leave out its closing tags, but few that have an <html> do.
    return ["has no </html>, so it may be cut short. Check its last clause."] * bool(counts["html"])


def _apply_style_sheets(root: Element) -> None:
    """Those in the page, later rules over earlier, as far as they hide, strike or number text."""
    sheet = re.sub(r"/\*.*?(?:\*/|\Z)", "", " ".join(root.xpath("//style/text()")), flags=re.S)
    used = {name for names in root.xpath("//@class|//@id") for name in names.split()}
    rules = [
        (selector, declared)
        for selectors, declared in _rules(sheet)
        for selector in selectors.split(",")
        if _PROPERTIES.search(declared) and used.issuperset(re.findall(r"[.#]([\w-]+)", selector))
    ]
    for selector, declared in rules[:_MOST_RULES][::-1]:
        with suppress(SelectorError, etree.XPathError):  # a pseudo-element, say
            for element in CSSSelector(selector, translator="html")(root):
                element.set("style", f"{' '.join(declared.split())};{element.get('style', '')}")


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """Less those for printers or small screens, which stand inside a further pair of braces."""
    depth, selectors = 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", sheet):
        if brace == "}" and depth == 1 and "@" not in selectors:
            yield selectors, text
        selectors = text.rpartition(";")[2] if not depth else selectors
        depth = max(0, depth + (1 if brace == "{" else -1))


def _mark_furniture(content: Element) -> None:
    """What only its name gives away is set aside, so that a rule in it is at least counted."""
    most, walk = _length(content) / 2, etree.iterwalk(content, events=("start",))
    for _, element in walk:
        if element.tag in ("nav", "footer", "header", "button") and element.xpath(_NO_TEXT):
            element.tag = "del"
        elif _is_only_read_aloud(element) or (
            _is_named_as_furniture(element) and _length(element) < most  # or it is "has-sidebar"
        ):
            element.tag = "aside"
        else:
            continue
        walk.skip_subtree()


def _is_named_as_furniture(element: Element) -> bool:
    """A section's id may come from its heading, and a rule may be on searches or consent."""
    names = f"{element.get('role', '')} {element.get('class', '')}"
    if element.get("id") and not element.xpath("self::section|self::h2|self::h3|h2|h3|h4"):
        names += f" {element.get('id')}"
    return any(map(_FURNITURE.fullmatch, re.findall("[a-z]+", names.lower())))


def _is_only_read_aloud(element: Element) -> bool:
    """Such words stay where they are all that a table says: in its heads, or for a cell's icon."""
    names = element.get("class", "")
    is_named = _FOR_SCREEN_READERS.search(names) and "not-sr-only" not in names
    if not (is_named or _OFF_SCREEN.search(element.get("style", ""))):
        return False
    cell = element.xpath("ancestor-or-self::*[self::td|self::th|self::tr|self::thead][1]")
    letters = [sum(map(str.isalnum, "".join(each.itertext()))) for each in (element, *cell)]
    return letters[1:] != letters[:1]


def _length(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _style(element: Element) -> dict[str, str]:
    pairs = (each.partition(":") for each in element.get("style", "").lower().split(";"))
    return {name.strip(): value.replace("!important", "").strip() for name, _, value in pairs}


@dataclass(frozen=True)
class _Type:
    """What an element hands down to the text inside it."""

    run: Run = BREAK
    indent: float = 0
    level: int = 0
    is_link: bool = False

    def inside(self, element: Element, style: dict[str, str]) -> "_Type":
        tag, run = str(element.tag), self.run
        is_bold = tag in ("b", "strong", "th") or style.get("font-weight") in ("bold", "700")
        is_italic = tag in ("i", "em", "dfn") or style.get("font-style") == "italic"
        is_raised = tag == "sup" or style.get("vertical-align") == "super"
        margins = " ".join(style.get(name, "") for name in ("margin-left", "padding-left"))
        shift = sum(
            float(n) * _EMS[unit]
            for n, unit in re.findall(r"(\d+(?:\.\d+)?)(r?em|p[xt]|in|cm)", margins)
        )
        return _Type(
            Run("", run.is_bold or is_bold, run.is_italic or is_italic, run.is_raised or is_raised),
            self.indent + (shift or EMS_PER_LEVEL * (tag in ("ol", "ul", "dd", "blockquote"))),
            int(tag[1]) if re.fullmatch("h[1-6]", tag) else self.level,
            self.is_link or (tag == "a" and "href" in element.attrib),
        )


class _Reader:
    def __init__(self) -> None:
        self.lines = Lines()
        self._found: list[Paragraph] = []
        self._runs: list[Run] = []
        self._marker = ""
        self._in_a_cell = self._has_links = self._has_own_words = False
        """A block that is all links is a menu, or an entry of the contents."""

    def paragraphs(self, element: Element, outer: _Type) -> list[Paragraph]:
        around, self._found = self._found, []
        self._read(element, outer)
        self._end(outer)
        own, self._found = self._found, around
        return own

    def _read(self, element: Element, outer: _Type) -> None:
        style = _style(element)
        if self._is_left_out(element, style):
            return
        own = outer.inside(element, style)
        is_block = element.tag in ("table", "pre") or _BLOCKS.fullmatch(str(element.tag))
        if is_block:
            self._end(outer)
        if element.tag == "br":
            self._runs.append(BREAK)
        elif element.tag == "input" and element.get("type", "text") in ("text", "number", "date"):
            self._add(element.get("value"), own)
        elif element.tag == "img" and re.fullmatch(r"[<>≤≥±×°§¼-¾]", element.get("alt", "")):
            self._add(element.get("alt"), own)
        elif element.tag == "table":
            self._table(element, own)
        elif element.tag == "pre":
            for each in plain_paragraphs("".join(element.itertext())):
                self._found += self.lines.paragraph([Run(each.text)], each.indent)
        else:
            self._children(element, own)
        if is_block:
            self._end(own)

    def _children(self, element: Element, own: _Type) -> None:
        self._add(element.text, own)
        step = -1 if "reversed" in element.attrib else 1
        number = whole_number(element.get("start"), 1 if step > 0 else len(element)) - step
        for child in element:
            if child.tag == "li" and not _is_hidden(child, _style(child)):
                self._end(own)
                number = whole_number(child.get("value"), number + step)
                self._marker = _marker(element, child, number)
            self._read(child, own)
            self._marker = "" if child.tag == "li" else self._marker
            self._add(child.tail, own)

    def _is_left_out(self, element: Element, style: dict[str, str]) -> bool:
        is_struck = (
            "line-through" in f"{style.get('text-decoration')}{style.get('text-decoration-line')}"
        )
        if element.tag in ("del", "s", "strike") or is_struck:
            return True
        if is_aside := element.tag == "aside" or _is_hidden(element, style):
            self.lines.set_aside("".join(element.itertext()))
        return is_aside

    def _add(self, text: str | None, own: _Type) -> None:
        if text:
            self._runs.append(own.run._replace(text=text.replace("\n", " ")))
            self._has_own_words |= not own.is_link and any(map(str.isalpha, text))
            self._has_links |= own.is_link

    def _end(self, own: _Type) -> None:
        runs, self._runs = self._runs, []
        is_a_menu = self._has_links and not (self._has_own_words or own.level)
        self._has_links = self._has_own_words = False
        for line in broken(runs):
            words = "".join(run.text for run in line).strip()
            if is_a_menu and not (words.endswith((".", ";", ":")) or self._in_a_cell):
                continue
            marker, self._marker = "" if read_label(words) else self._marker, ""
            self._found += self.lines.paragraph([Run(marker), *line], own.indent, own.level)

    def _table(self, table: Element, own: _Type) -> None:
        for caption in table.iterchildren("caption"):
            self._read(caption, own)
        rows: list[list[Cell]] = []
        above: dict[int, tuple[Cell, int]] = {}
        """By column: a cell that reaches down, and the row where it ends."""
        heads, was_in_a_cell, self._in_a_cell = 0, self._in_a_cell, True
        for row in table.xpath("tr|*/tr"):
            if self._is_left_out(row, _style(row)):
                continue
            if len(rows) > heads and next(row.itersiblings("tr", preceding=True), None) is None:
                rows.append([])
            cells = {column: cell for column, (cell, end) in above.items() if end > len(rows)}
            column, elements = 0, list(row.iterchildren("td", "th"))
            for element in elements:
                while column in cells:
                    column += 1
                cell = self.paragraphs(element, own)
                end = len(rows) + whole_number(element.get("rowspan"), 1)
                span = max(whole_number(element.get("colspan"), 1), 1)
                for each in range(width(column), column + min(span, _WIDEST_CELL)):
                    cells[each], above[each] = cell, (cell, end)
                column += span
            heads += heads == len(rows) and (
                row.getparent().tag == "thead" or all(each.tag == "th" for each in elements)
            )
            rows.append([cells.get(n, []) for n in range(width(max(cells, default=0) + 1))])
        self._in_a_cell = was_in_a_cell
        self._found += table_paragraphs(rows, heads)


def _is_hidden(element: Element, style: dict[str, str]) -> bool:
    is_hidden = element.get("hidden") not in (None, "until-found")
    return is_hidden or style.get("display") == "none" or style.get("visibility") == "hidden"


def _marker(items: Element, item: Element, number: int) -> str:
    style = _style(items) | _style(item)
    kinds = f"{style.get('list-style-type', '')} {style.get('list-style', '')}".split()
    kinds = kinds or [item.get("type") or items.get("type") or ""]
    if items.tag != "ol":
        return "" if "none" in kinds else "• "
    # With "none", a style sheet draws the number, or the item has it among its words.
    kind = next((each for each in kinds if re.fullmatch("[aAiI]|(lower|upper)-.*", each)), "")
    return f"{counted(number, kind) if number > 0 else number}. "
