"""What a reader of any format hands to the cutting of clauses."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace

BLANK = "______"
"""Stands for a form's field that is not filled in."""
ITALIC_NUMBER = re.compile(r"(?:^|(?<=[.)—] )|(?<=[)—]))\((\d{1,2}|[ivx]{1,5})\)")
"""Where a number stands that a code may set in italics, to begin its fifth or sixth level."""


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Only `text` is needed. The rest is what the format shows of its place and type."""

    text: str
    """On one line, with its number or bullet."""
    place: str | None = None
    """Cited where the document has no numbering, like "line 12". Default: the page."""
    is_heading: bool = False
    """Known to be a heading, as by a bookmark or Markdown's `#`."""
    is_body: bool = False
    """Known to be no heading, since the document marks those that are."""
    indent: float = 0
    """Of its first line, in ems."""
    size: float = 1
    """Of its type, as a share of the body's."""
    emphasis: int = 0
    """How many of its first characters are bold or italic."""
    marginal_title: str | None = None
    pages: tuple[tuple[int, int], ...] = ()
    """For each page that it is on: where in `text` that page begins, and the page's number."""
    in_table: bool = False
    is_row: bool = False
    """A whole row of a table, and not the prose of one cell."""
    guess: str | None = None
    """What had to be assumed of the table that begins with this row."""
    italic_numbers: frozenset[str] = frozenset()

    def from_offset(self, start: int) -> "Paragraph":
        """The rest of it, as a paragraph of its own."""
        pages = tuple((max(0, offset - start), page) for offset, page in self.pages)
        emphasis = max(0, self.emphasis - start)
        return replace(self, text=self.text[start:], emphasis=emphasis, pages=pages)

    def continued(self, rest: "Paragraph") -> "Paragraph":
        pages = ((offset + len(self.text) + 1, page) for offset, page in rest.pages)
        return replace(self, text=f"{self.text} {rest.text}", pages=(*self.pages, *pages))

    def page_at(self, offset: int) -> int | None:
        if not self.pages:
            return None
        return self.pages[bisect_right(self.pages, offset, key=lambda page: page[0]) - 1][1]
