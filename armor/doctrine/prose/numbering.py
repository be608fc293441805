"""Following a document's numbering, to give each paragraph its citation and its lead-in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile

from armor.doctrine.prose import levels
from armor.doctrine.prose.breaks import Break, Breaks
from armor.doctrine.prose.commands import is_command, is_predicate
from armor.doctrine.prose.headings import (
    is_display_heading,
    is_fragment,
    is_title_case,
    split_heading,
)
from armor.doctrine.prose.labels import DASHED, DECIMAL, PARAGRAPH, Label, Rank, figures, readings
from armor.doctrine.prose.levels import Level, Subdivision
from armor.doctrine.prose.nesting import (
    depth_of_item,
    depth_of_section,
    depth_of_unnumbered,
    goes_on,
)
from armor.doctrine.prose.paragraph import Paragraph
from armor.doctrine.prose.places import Item, choose_readings
from armor.doctrine.prose.schemes import Numbered, Opening, read_numbers
from armor.doctrine.prose.tables import CAPTION
from armor.doctrine.prose.wording import (
    announces_a_list,
    announces_a_table,
    is_illustration,
    is_proviso,
    is_unfinished,
    states_a_rule,
)
from armor.english import has_modal

_UNNUMBERED = Label(Rank.DIVISION, "", "", 0)
_GLOSSARY = Label(Rank.ANNEX, "Glossary", "", 0)
_OPENS_A_LIST = re.compile(r"(?:[:—–]|[ :]-|forbidden|prohibited)$")
_RUNS_ON = re.compile(r"(?:[;,]|\b(?:and|or))$")
_NOTE = re.compile(
    r"(?i:note)(?: \d+)?(?: (to|TO) (?:(?i:paragraph) ?((?:\(\w+\))+)|[^:]{1,60}))?[:.] "
)
_NAMES_A_TERM = re.compile(r"[^.]{0,100}?\b(?:means?|includes?|terms?|purposes?|is|are)\b")
_DUTIES = re.compile(r"(?i)responsibilit|duties|^(?:actions?|roles|tasks)$")


@dataclass(frozen=True)
class Outline:
    provisions: list[Subdivision]
    """Those that stand by themselves, each holding the items that it leads in to."""
    numbers: Mapping[int | None, int]
    """How many sections and items have one, on each page."""
    breaks: list[Break]


def read_outline(paragraphs: Sequence[Paragraph]) -> Outline:
    outline, numbered = _Outline(), read_numbers(paragraphs)
    openings = [each.openings() for each in numbered]
    _settle_items(numbered, openings)
    labels = [each[0].label if each else None for each in openings]
    upcoming = labels.copy()
    for index in reversed(range(len(labels) - 1)):
        upcoming[index] = labels[index] or upcoming[index + 1]
    for index, paragraph in enumerate(each.paragraph for each in numbered):
        below = numbered[index + 1 : index + 3]
        if paragraph.in_table:
            outline.add_to_table(paragraph)
        elif CAPTION.match(paragraph.text) and any(each.paragraph.is_row for each in below):
            outline.add_caption(paragraph)
        elif openings[index]:
            outline.add_numbered(paragraph, openings[index], labels[index + 1 : index + 12])
        elif is_display_heading(paragraph) and not (
            outline.expects_an_item(paragraph) or outline.goes_on_inside(upcoming[index])
        ):
            outline.add_heading(paragraph)
        else:
            outline.add_unnumbered(paragraph, next(filter(None, labels[index : index + 4]), None))
    return Outline(outline.provisions, outline.breaks.numbers, outline.breaks.found)


def _settle_items(numbered: Sequence[Numbered], openings: Sequence[list[Opening]]) -> None:
    sections: list[list[tuple[Opening, Item]]] = [[]]
    is_announced = False
    for each, own in zip(numbered, openings, strict=True):
        for depth, opening in enumerate(own):
            if opening.label.rank < Rank.ITEM or opening.label.kind == PARAGRAPH:
                sections.append([])
            elif opening.label.number:
                indent = None if depth else each.paragraph.indent
                sections[-1].append((opening, Item(opening.label, indent, is_announced)))
        is_announced = each.paragraph.text.endswith((":", "—"))
    for section in sections:
        chosen = choose_readings([item for _, item in section])
        for (opening, _), reading in zip(section, chosen, strict=True):
            opening.label = replace(opening.label, reading=reading)


class _Outline:
    def __init__(self) -> None:
        self.provisions: list[Subdivision] = []
        self.breaks = Breaks()
        self._root = Level(_UNNUMBERED, Paragraph(""))
        self._open: list[Level] = []
        self._depth = 0
        """How many of the open levels the last paragraph was inside."""
        self._order = count()
        self._main_numbers: dict[str, list[int]] = {}
        self._table: list[Subdivision] = []
        """The list that the last row went into."""
        self._caption = "", -2
        """With its place in the document, or that of the last row below it."""

    def add_numbered(
        self, paragraph: Paragraph, openings: Sequence[Opening], ahead: Sequence[Label | None]
    ) -> None:
        for opening in openings:
            above, label, start = self._innermost(), opening.label, opening.start
            level = self._open_level(paragraph, opening, ahead)
            level.heading = opening.heading
            if start == len(paragraph.text) and _is_a_bare_item(level, above, ahead):
                level.heading, start = None, label.end
            if label.rank is Rank.SECTION and above.label is _UNNUMBERED and not above.latest:
                level.heading = level.heading or above.heading
            self._take_marginal_title(paragraph)
        if start < len(paragraph.text):
            term = None if paragraph.text.endswith("—", 0, start) else level.heading
            if term and _is_defined_by(term, self._open[:-1], paragraph.text[start:]):
                start = label.end
            level.latest = self._provision(paragraph, start, is_numbered=True)
            level.inner_indent = paragraph.indent + 0.3
            (self.provisions if level.siblings is None else level.siblings).append(level.latest)

    def add_caption(self, paragraph: Paragraph) -> None:
        self._caption = paragraph.text.rstrip("."), next(self._order)

    def add_to_table(self, paragraph: Paragraph) -> None:
        """Its rows hang on the sentence that announces it, and nothing after it does."""
        part = self._provision(paragraph, 0, is_numbered=False)
        last = self._table[-1] if self._table else None
        if not (last and last.paragraph.in_table and last.order == part.order - 1):
            self._table = self._rows_under(self._innermost())
        caption, order = self._caption
        if order == part.order - 1:
            self._caption, part.heading = (caption, part.order), caption
        self._table.append(part)

    def _rows_under(self, level: Level) -> list[Subdivision]:
        latest = level.latest
        if not latest or latest.items or not announces_a_table(latest.text):
            return self.provisions
        level.latest = replace(latest, start=len(latest.paragraph.text), items=[])
        return latest.items

    def add_heading(self, paragraph: Paragraph) -> None:
        last = self._open[-1] if self._open else None
        follows_an_annex = last and self._open[0].label.rank is Rank.ANNEX
        is_titled = last and (len(self._open) > 1 or last.latest or last.heading)
        if follows_an_annex and is_titled and paragraph.text.lower() == "glossary":
            self._open, self._depth = [Level(_GLOSSARY, paragraph, paragraph.text)], 1
            return
        if last and last.label is not _UNNUMBERED and not last.latest:
            last.heading = last.heading or paragraph.text.rstrip(".")
            return
        sections = [level for level in self._open if level.label.rank is Rank.SECTION]
        kept = [level for level in self._open if level.label is not _UNNUMBERED]
        if not sections or _outranks(paragraph, sections[0].paragraph):
            self._open = [level for level in kept if level.label.rank < Rank.SECTION]
        else:
            self._open = [level for level in kept if level.label.rank < Rank.ITEM]
        self._open.append(Level(_UNNUMBERED, paragraph, paragraph.text.rstrip(".")))
        self._depth = len(self._open)

    def add_unnumbered(self, paragraph: Paragraph, following: Label | None) -> None:
        self._take_marginal_title(paragraph)
        lead_in = self._lead_in_of_unnumbered(paragraph)
        above = self._innermost().latest
        # A colon ties a proviso to the paragraph above, however each is indented.
        is_tied = above and above.text.endswith(":") and is_proviso(paragraph.text)
        if not (lead_in or is_tied):
            self._depth = depth_of_unnumbered(self._open, paragraph, following)
        level = self._innermost()
        if level.inner_indent is None:
            level.inner_indent = min(paragraph.indent, level.paragraph.indent + 0.6) - 0.3
        term, start = (
            (None, 0) if is_illustration(paragraph.text) else split_heading(paragraph, None)
        )
        # A defined term stays in its definition, which would name nothing without it.
        keep = levels.is_enacted(self._open) and not re.match(r"(?i)note\b", paragraph.text)
        provision = self._provision(paragraph, 0 if keep else start, is_numbered=False)
        if term and start and not keep:
            provision.heading = term
        if not provision.text:
            return
        if provision.is_enacted and (note := _NOTE.match(paragraph.text)):
            self._cite_note(provision, note)
            self.provisions.append(provision)
        elif lead_in := lead_in or self._list_closed_by(paragraph, following):
            lead_in.items.append(provision)
        else:
            self.provisions.append(provision)
            if not is_illustration(paragraph.text) or is_unfinished(paragraph.text):
                level.latest = provision

    def expects_an_item(self, paragraph: Paragraph) -> bool:
        plain = not (paragraph.is_heading or paragraph.emphasis or paragraph.text.isupper())
        return plain and paragraph.size <= 1 and bool(self._lead_in_of_unnumbered(paragraph))

    def goes_on_inside(self, following: Label | None) -> bool:
        """A heading between "(c)(5)" and "(6)" is of a form or a list there, and ends nothing."""
        items = [level for level in self._open if level.label.rank is Rank.ITEM]
        inner = any(goes_on(level, following) for level in items[1:])
        return inner and not goes_on(items[0], following)

    def _cite_note(self, note: Subdivision, opening: re.Match[str]) -> None:
        """To the provision that it names, or else the one that it follows."""
        note.start, above = opening.end(), note.citation
        section = levels.cite([level for level in self._open if level.label.rank < Rank.ITEM])
        if section and above:
            named = section + (opening[2] or "") if opening[1] else above
            # Small capitals hide the case of "(a)".
            last = levels.cite(self._open) or ""
            named = last[: len(named)] if last.lower().startswith(named.lower()) else named
            note.citation = f"{named} note"

    def _innermost(self) -> Level:
        return self._open[self._depth - 1] if self._depth else self._root

    def _provision(self, paragraph: Paragraph, start: int, is_numbered: bool) -> Subdivision:
        inside = self._open[: self._depth]
        place = next(self._order), levels.cite(inside), levels.heading(inside)
        return Subdivision(paragraph, start, *place, is_numbered, levels.is_enacted(inside))

    def _open_level(
        self, paragraph: Paragraph, opening: Opening, ahead: Sequence[Label | None]
    ) -> Level:
        label = self._as_section(opening.label, ahead)
        level = Level(label, paragraph)
        if label.rank is Rank.ITEM:
            level.style, level.place = readings(label)[0]
            depth = depth_of_item(self._open, self._depth, level)
        else:
            self._leave_annex_for(label)
            depth = depth_of_section(self._open, label)
        sibling = self._open[depth] if depth < len(self._open) else None
        self._open[depth:], self._depth = [], depth
        is_item = label.rank is Rank.ITEM and label.kind != PARAGRAPH
        if is_item and sibling and sibling.style == level.style and level.place > 1:
            level.siblings = sibling.siblings
        elif is_item or label.kind == DECIMAL == self._innermost().label.kind:
            self._take_subject_from_heading(
                paragraph.text[opening.start :] or paragraph.text[label.end :]
            )
            level.siblings = _list_under(self._innermost(), paragraph.text[label.end :])
        self._open.append(level)
        self._depth += 1
        self.breaks.add(self._open, sibling)
        return level

    def _take_subject_from_heading(self, item: str) -> None:
        """Where an item begins "Shall…", the heading above it says who."""
        parent = self._innermost()
        if parent.latest or not parent.heading or parent.label.rank < Rank.SECTION:
            return
        if parent.label.rank is Rank.SECTION and levels.is_enacted([parent]):
            return
        words = parent.paragraph.text[parent.label.end :]
        if words.rstrip(".:") != parent.heading or _DUTIES.search(words):
            return
        in_duties = any(_DUTIES.search(level.heading or "") for level in self._open)
        if is_predicate(item) or (in_duties and is_command(item)):
            parent.latest = self._provision(parent.paragraph, parent.label.end, is_numbered=True)
            (self.provisions if parent.siblings is None else parent.siblings).append(parent.latest)

    def _as_section(self, label: Label, ahead: Sequence[Label | None]) -> Label:
        """The label "2." is a section before "2.1", and after "1.4" unless it is in a list."""
        if label.kind != "." or not label.number.isdigit():
            return label
        section = replace(label, rank=Rank.SECTION, kind=DECIMAL)
        sections = [level.label for level in self._open if level.label.kind == DECIMAL]
        if _leads_to_decimals(label, [next(filter(None, ahead), None)] if sections else ahead):
            return section
        if not sections:
            return label
        number = int(label.number)
        items = takewhile(lambda level: level.label.kind != DECIMAL, reversed(self._open))
        in_list = any(level.style == "1." and level.place == number - 1 for level in items)
        follows = figures(sections[-1].number)[0] == number - 1
        return section if follows and not in_list else label

    def _leave_annex_for(self, label: Label) -> None:
        """Regulations and handbooks put appendices between their parts, and then count on."""
        number = figures(label.number)
        if not self._open or self._open[0].label.rank is not Rank.ANNEX:
            self._main_numbers[label.kind] = number
            return
        counts_on = number > self._main_numbers.get(label.kind, number)
        has_its_own = any(level.label.kind == label.kind for level in self._open)
        if label.kind in ("§", "Ch.", DASHED) and counts_on and not has_its_own:
            self._open.clear()

    def _take_marginal_title(self, paragraph: Paragraph) -> None:
        if paragraph.marginal_title:
            outer = [level for level in self._open if level.label.rank is Rank.SECTION]
            for level in outer[-1:] or self._open[-1:]:
                level.heading = paragraph.marginal_title

    def _lead_in_of_unnumbered(self, paragraph: Paragraph) -> Subdivision | None:
        """A quotation or a list without bullets hangs on the open sentence before it."""
        latest = self._innermost().latest
        if not latest or not _OPENS_A_LIST.search(latest.text[-12:]):
            return None
        if is_illustration(paragraph.text) or is_proviso(paragraph.text):
            return None
        if not latest.items:
            return latest
        last = latest.items[-1]
        aligned = latest.paragraph.indent + 0.3 < paragraph.indent < last.paragraph.indent + 0.3
        return latest if not last.is_numbered and (aligned or _RUNS_ON.search(last.text)) else None

    def _list_closed_by(self, paragraph: Paragraph, following: Label | None) -> Subdivision | None:
        """The lead-in whose sentence this finishes: "…; shall be punished as a court directs"."""
        in_list = self._innermost().siblings is not None
        if not (paragraph.text[0].islower() or (in_list and is_proviso(paragraph.text))):
            return None
        for level in reversed(self._open):
            if _closes_within(level, paragraph, following):
                return level.latest
        inside, left = (
            [level.latest for level in part if level.latest and level.latest.items]
            for part in (self._open[: self._depth], self._open[self._depth :])
        )
        if not any(level.label.rank < Rank.ITEM for level in self._open) and self._root.latest:
            inside = [self._root.latest] * bool(self._root.latest.items) + inside
        # A code indents only first lines, so closing words stand an em left of their lead-in.
        near = [
            lead_in
            for lead_in in left
            if lead_in.paragraph.indent < paragraph.indent + 1.7 and not lead_in.text[0].islower()
        ]
        return next(iter(near[-1:] or inside[-1:] or left), None)


def _closes_within(item: Level, closing: Paragraph, following: Label | None) -> bool:
    """Whether closing words belong to the list inside an item, and not to the item's own list."""
    own = item.latest
    if not (item.siblings and own and own.items and own.text[0].islower()):
        return False
    if following and following.reading == (item.style, item.place + 1):
        return True
    # Semicolons part the outer list, so a comma does not end it.
    by_semicolons = len(item.siblings) > 1 and ";" in item.siblings[-2].text[-6:]
    return by_semicolons and own.items[-1].text.endswith(",") and not has_modal(closing.text)


def _is_defined_by(term: str, outer: Sequence[Level], words: str) -> bool:
    """Whether a heading is a defined term that its definition does not repeat."""
    if not outer or not levels.is_glossary(outer[-1]):
        return False
    names_it = term.lower() in words[: len(term) + 40].lower() or _NAMES_A_TERM.match(words)
    return not (names_it or has_modal(words[:80]))


def _leads_to_decimals(label: Label, ahead: Sequence[Label | None]) -> bool:
    """Whether "1." is followed by "1.1", or by "2." and "2.1"."""
    number = int(label.number)
    for following in filter(None, ahead):
        if following.kind == DECIMAL:
            return following.number == f"{number}.1"
        if (following.kind, following.number) != (".", str(number + 1)):
            return False
        number += 1
    return False


def _is_a_bare_item(item: Level, above: Level, ahead: Sequence[Label | None]) -> bool:
    """Whether "4) Confinement." is an entry in a list, and heads nothing."""
    paragraph, following = item.paragraph, next(iter(ahead), None)
    if item.siblings is None or paragraph.is_heading or paragraph.emphasis > item.label.end:
        return False
    if item.label.rank is not Rank.ITEM:
        is_parent = not following or following.number.startswith(f"{item.label.number}.")
        is_last = not ahead and bool(item.siblings)
        return is_last or not (is_parent or (following and following.rank is Rank.ITEM))
    if following is None:
        return bool(item.siblings) and above.style == item.style and not above.heading
    return following.rank < Rank.ITEM or readings(following)[0][1] > 1


def _list_under(parent: Level, first_item: str) -> list[Subdivision] | None:
    """The list that a new item joins, if the words before it lead in to one."""
    latest = parent.latest
    if latest is None:
        return parent.siblings
    words = latest.text[-250:]
    leads_in = is_unfinished(words) or announces_a_list(words) or is_title_case(words)
    needs_it = is_fragment(first_item) or is_predicate(first_item)
    is_subject = is_command(first_item) and len(words) < 100 and not states_a_rule(words)
    return latest.items if words and (leads_in or needs_it or is_subject) else None


def _outranks(heading: Paragraph, section: Paragraph) -> bool:
    """Whether a heading with no number ends the section, or only divides it."""
    if abs(heading.size - section.size) > 0.05:
        return heading.size > section.size
    return heading.is_heading or (heading.text.isupper() and not section.text.isupper())
