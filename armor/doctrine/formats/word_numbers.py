"""Word's styles, and its automatic numbers: a file holds how to count, and not the numbers.

The rules are those of ECMA-376, part 1, 17.7 and 17.9.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from armor.doctrine.formats.markup import Element, counted, whole_number

_LEVELS = 9


def attribute(element: Element, name: str) -> str | None:
    """Transitional and strict files differ in their namespace alone."""
    return element.get(f"{str(element.tag).rpartition('}')[0]}}}{name}")


def setting(holders: Iterable[Element | None], path: str, name: str = "val") -> str | None:
    """From the first that has it. A switch with no value is on."""
    for holder in holders:
        found = None if holder is None else holder.find(_in_any_namespace(path))
        if found is not None and (
            value := attribute(found, name) or "1" * (name == "val" and not found.attrib)
        ):
            return value
    return None


def is_on(holders: Iterable[Element | None], path: str) -> bool:
    return setting(holders, path) in ("1", "true", "on")


@cache
def _in_any_namespace(path: str) -> str:
    return "/".join(f"{{*}}{step}" for step in path.split("/"))


def _by(name: str, parent: Element | None, tag: str) -> dict[str | None, Element]:
    children = () if parent is None else parent.iterchildren(f"{{*}}{tag}")
    return {attribute(child, name): child for child in children}


class Styles:
    def __init__(self, styles: Element | None) -> None:
        self._styles = _by("styleId", styles, "style")

    def chain(self, name: str | None) -> list[Element]:
        """A style, and those that it is based on."""
        found: list[Element] = []
        while name and (style := self._styles.get(name)) is not None and style not in found:
            found.append(style)
            name = setting([style], "basedOn")
        return found


class Numbers:
    """Is shown a document's paragraphs in order."""

    def __init__(self, numbering: Element | None, styles: Styles) -> None:
        self._lists = _by("numId", numbering, "num")
        self._schemes = _by("abstractNumId", numbering, "abstractNum")
        self._styles = styles
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        """Lists of one scheme count on from each other, unless they say where to start."""
        self._started: set[tuple[Element, int]] = set()

    def next(self, paragraph: Element, styles: list[Element]) -> tuple[str, Element | None]:
        """Its number as printed, and the level that gives it."""
        own = self._lists.get(setting([paragraph, *styles], "pPr/numPr/numId"))
        scheme = self._scheme(own)
        if own is None or scheme is None:
            return "", None
        overrides = _by("ilvl", own, "lvlOverride")
        defined = _by("ilvl", scheme, "lvl")
        for override in overrides.values():
            defined |= _by("ilvl", override, "lvl")
        levels = [defined.get(str(depth)) for depth in range(_LEVELS)]
        depth = _depth(paragraph, styles, levels)
        counts = self._counts[scheme]
        start = setting([overrides.get(str(depth))], "startOverride")
        if start and (own, depth) not in self._started:
            self._started.add((own, depth))
            counts[depth] = whole_number(start, 1) - 1
        for above in range(depth + 1):
            first = whole_number(setting([levels[above]], "start"), 0)
            counts[above] = counts[above] + (above == depth) if above in counts else first
        for below in [each for each in counts if each > depth]:
            if depth < whole_number(setting([levels[below]], "lvlRestart"), below):
                del counts[below]
        return _printed(levels, depth, counts), levels[depth]

    def _scheme(self, own: Element | None) -> Element | None:
        scheme = self._schemes.get(setting([own], "abstractNumId"))
        if linked := self._styles.chain(setting([scheme], "numStyleLink")):
            own = self._lists.get(setting(linked, "pPr/numPr/numId"))
            return self._schemes.get(setting([own], "abstractNumId"))
        return scheme


def _depth(paragraph: Element, styles: list[Element], levels: list[Element | None]) -> int:
    """A level may name the style that it numbers."""
    named = [setting([level], "pStyle") for level in levels]
    linked = (named.index(name) for each in styles if (name := attribute(each, "styleId")) in named)
    inherited = next(linked, whole_number(setting(styles, "pPr/numPr/ilvl"), 0))
    return min(max(whole_number(setting([paragraph], "pPr/numPr/ilvl"), inherited), 0), _LEVELS - 1)


def _printed(levels: list[Element | None], depth: int, counts: dict[int, int]) -> str:
    own = levels[depth]
    if setting([own], "numFmt") == "bullet":
        return "•"

    def written(place: re.Match[str]) -> str:
        level = int(place[1]) - 1
        kind, number = setting([levels[level]], "numFmt") or "", counts.get(level, 1)
        if kind == "decimalZero":
            return f"{number:02}"
        return str(number) if is_on([own], "isLgl") else counted(number, kind) * (kind != "none")

    number = re.sub(r"%([1-9])", written, (setting([own], "lvlText") or "")[:100]).strip()
    # With a stop it is plainly a number, whatever words follow.
    return f"{number}." if number[-1:].isalnum() else number
