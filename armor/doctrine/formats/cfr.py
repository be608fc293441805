"""The Code of Federal Regulations in GPO's XML: the eCFR's, and that of the annual editions.

Both are turned into the HTML that means the same. GPO's guides to them are at
github.com/usgpo/bulk-data.
"""

import re
from dataclasses import replace
from pathlib import Path

from lxml import etree

from armor.doctrine.formats.markup import Element, Text, parse_xml, whole_number
from armor.doctrine.formats.web_pages import read_tree
from armor.errors import InputError

_APPARATUS = (
    "HEADER FDSYS FMTR BMTR TOC CFRTOC CONTENTS AMDDATE EAR LRH RRH "
    "AUTH SECAUTH PARAUTH SOURCE CITA APPRO XREF PRTPAGE FTREF GPH"
)
_AS_HTML = {
    **dict.fromkeys(["EXAMPLE", "EDNOTE", "EFFDNOT", "EFFDNOTP", "CROSSREF", "FTNT"], "aside"),
    **dict.fromkeys(["I", "E"], "i"),
    **dict.fromkeys(["FR", "AC", "SUBJECT", "LI"], "span"),
    **{name: name.lower() for name in ("B", "SUP", "SUB", "EM", "STRONG", "BR", "A")},
    **{name: name.lower() for name in ("TABLE", "CAPTION", "THEAD", "TR", "TH", "TD")},
    **{"SU": "sup", "GPOTABLE": "table", "TTITLE": "caption", "ROW": "tr", "ENT": "td"},
    **{"HEAD": "h3", "SECTNO": "h3", "RESERVED": "h3", "HD": "h4"},
    **{f"HD{level}": "h4" for level in range(1, 7)},
}
_TYPEFACES = {"02": "b", "04": "span", "51": "sup", "52": "sub", "53": "sup", "54": "sub"}


def read_cfr(path: Path) -> Text:
    root = parse_xml(path.read_bytes(), path)
    if next(root.iter("DIV8", "DIV9", "SECTNO"), None) is None:
        raise InputError(
            f"{path}: is not the CFR's XML: <{etree.QName(root).localname}> has no section. "
            "Save another kind of document as PDF, Word or HTML."
        )
    title = _title(root)
    etree.strip_elements(root, *_APPARATUS.split(), with_tail=False)
    for number in root.iter("SECTNO"):
        _join(number, "SUBJECT", "RESERVED")
    for heading in root.xpath("//NOTE/HED|//NOTE/HD"):
        _join(heading, "P", "PSPACE")
        heading.tag = "P"
    for table in list(root.iter("GPOTABLE")):
        _lay_out(table)
    for element in root.iter():
        tag = str(element.tag).upper()
        if tag in ("FR", "LI"):
            element.text = f" {element.text or ''}"
        element.tag = (
            _TYPEFACES.get(element.get("T", ""), "i") if tag == "E" else _AS_HTML.get(tag, "div")
        )
    return replace(read_tree(root, fewest_headings=0), title=title)


def _title(root: Element) -> str | None:
    """Such as "5 CFR part 2635", where the file holds one part."""
    number = re.search(r"\d+", root.xpath("string(//IDNO[@TYPE='title']|//CFRTITLE|//TITLENUM)"))
    sections = root.xpath("//DIV8/@N|//SECTION/SECTNO/text()")
    parts = {part for each in sections for part in re.findall(r"(\d+)\.", each)[:1]}
    return f"{number[0]} CFR part {parts.pop()}" if number and len(parts) == 1 else None


def _join(first: Element, *tags: str) -> None:
    """With the element after it, which is the rest of its line."""
    rest = first.getnext()
    if rest is not None and rest.tag in tags:
        rest.tag, rest.text = "SUBJECT", f" {rest.text or ''}"
        first.append(rest)


def _lay_out(table: Element) -> None:
    """Its heads are a list, in which each gives its depth. Its notes follow it."""
    names: list[list[str]] = []
    for head in table.iterfind("BOXHD/CHED"):
        above = names[-1][: whole_number(head.get("H"), 1) - 1] if names else []
        if names and above == names[-1]:
            names.pop()
        etree.strip_elements(head, "SU", with_tail=False)
        names.append([*above, " ".join(head.itertext())])
    etree.strip_elements(table, "BOXHD")
    row = etree.Element("TR")
    for name in names:
        etree.SubElement(row, "TH").text = " ".join(name)
    table.insert(0, row)
    for note in table.findall("TNOTE")[::-1]:
        table.addnext(note)
