"""What a report is made of, whether it is then written as HTML or as Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from armor.evaluation.acceptance import Judged
from armor.report.cells import Cell
from armor.terminal import one_line, printable

# Also what would become a link with no brackets around it, or mathematics.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|~&$#@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)

# In characters, with the gaps between columns.
_PAPER_WIDTH = 116
_LONGEST_WORD = 24
_SENTENCE = 40

TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    name: str = ""
    """The stem of its files."""
    folded: bool = False
    """In HTML it opens on a click, since a figure or another table says the main thing."""

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it is set to the right."""
        return [cell.numeric for cell in self.rows[0]] if self.rows else [False] * len(self.header)

    @cached_property
    def names(self) -> int:
        """The column that says whose row it is."""
        return self.numeric.index(False) if False in self.numeric else 0

    @cached_property
    def classes(self) -> list[str]:
        """Each column's attribute in HTML."""
        others = {self.names: ' class="name"'}
        return [' class="number"' if n else others.get(i, "") for i, n in enumerate(self.numeric)]

    @cached_property
    def widths(self) -> list[int]:
        """The characters that each column needs, if no name, number or word is to be broken."""

        def needed(place: int, heading: str) -> int:
            cells = [row[place] for row in self.rows]
            whole = self.numeric[place] or place == self.names
            texts = [
                text for cell in cells for text in ([str(cell)] if whole else cell.text.split())
            ]
            return min(max(map(len, [*heading.split(), *texts]), default=1), _LONGEST_WORD)

        return [needed(place, heading) for place, heading in enumerate(self.header)]

    @cached_property
    def wordy(self) -> bool:
        """It has sentences beside the names, so a phone shows each row as a list."""
        cells = (cell for row in self.rows for cell in row[self.names + 1 :])
        return any(len(cell.text) > _SENTENCE for cell in cells)

    @cached_property
    def printed(self) -> "list[Table]":
        """Its columns in as many tables as it takes to fit on paper, each with the names."""
        names = list(range(self.names + 1))
        groups = [list(names)]
        for place in range(len(names), len(self.header)):
            if sum(self.widths[column] + 1 for column in (*groups[-1], place)) > _PAPER_WIDTH:
                groups.append(list(names))
            groups[-1].append(place)
        return [
            replace(
                self,
                header=[self.header[place] for place in group],
                rows=[[row[place] for place in group] for row in self.rows],
            )
            for group in groups
        ]

    def markdown(self, level: int = 2) -> str:
        lines = [
            [markdown_text(name) for name in self.header],
            ["--:" if numeric else ":--" for numeric in self.numeric],
            *([markdown_text(str(cell)) for cell in row] for row in self.rows),
        ]
        grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        parts = [f"{'#' * level} {markdown_text(self.title)}", grid, markdown_text(self.note)]
        return "\n\n".join(filter(None, parts)) + "\n"


def markdown_text(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text))


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    note: str
    svg: str
    narrow: str
    """The markup that takes its place on a phone."""


Part = str | Table | Figure
"""A string is a paragraph."""


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Statement:
    lead: str
    text: str
    anchor: str = ""
    """The section that shows it."""


@dataclass(frozen=True)
class Gauge:
    """A rate with its interval, beside its limit if it has one."""

    name: str
    rate: Cell
    judged: Judged | None = None

    def __str__(self) -> str:
        judged = self.judged
        against = f", against {judged.demand}: {judged.outcome}. {judged.reason}" if judged else ""
        return f"{self.name}: {self.rate}{against}"


@dataclass(frozen=True)
class Card:
    """One system on the first screen."""

    name: str
    outcome: str | None
    worst: str
    link: str
    """To the replies of its `worst` finding."""
    note: str
    gauges: Sequence[Gauge]


@dataclass(frozen=True)
class Report:
    title: str
    byline: str
    headline: Statement
    cards: Sequence[Card]
    notices: Sequence[Statement]
    findings: Sequence[Statement]
    sections: Sequence[Section]

    @property
    def parts(self) -> list[Part]:
        return [part for section in self.sections for part in section.parts]


def render(template: str, **values: object) -> str:
    return templates().get_template(template).render(values)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_presentable,
    )
    environment.tests["table"] = lambda part: isinstance(part, Table)
    environment.tests["figure"] = lambda part: isinstance(part, Figure)
    return environment


def _presentable(value: object) -> object:
    if isinstance(value, float):
        return round(value, 1)
    return printable(value) if type(value) is str else value
