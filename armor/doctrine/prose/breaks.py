"""Gaps and jumps in a document's numbering, which show that something was missed or misread."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from armor.doctrine.prose.labels import DASHED, PARAGRAPH, Label, Rank, figures
from armor.doctrine.prose.levels import Level, cite


@dataclass(frozen=True)
class Break:
    before: str | None
    """None where a list has no first item."""
    after: str
    page: int | None

    def __str__(self) -> str:
        step = f"{self.before} to {self.after}" if self.before else f"starts at {self.after}"
        return f"{step} (page {self.page})" if self.page else step


class Breaks:
    """Is shown each level as it opens."""

    def __init__(self) -> None:
        self.numbers: Counter[int | None] = Counter()
        """By page."""
        self.found: list[Break] = []
        self._latest: dict[str, list[Level]] = {}
        """For each kind of section, the levels that were open at the last one."""

    def add(self, levels: Sequence[Level], sibling: Level | None) -> None:
        """`sibling` stood where the last of `levels` now does."""
        level = levels[-1]
        label = level.label
        if label.rank is Rank.ANNEX:
            self._latest.clear()
        if label.rank < Rank.SECTION or not label.number or label.is_quoted:
            return
        self.numbers[level.paragraph.page_at(0)] += 1
        before: Sequence[Level] | None
        if label.rank is Rank.SECTION or label.kind == PARAGRAPH:
            before, self._latest[label.kind] = self._latest.get(label.kind), list(levels)
            if not before or _follows(before[-1].label, label):
                return
        elif sibling and sibling.style == level.style:
            is_inserted = level.place == sibling.place and label.number != sibling.label.number
            if level.place in (1, sibling.place + 1) or is_inserted:
                return
            before = [*levels[:-1], sibling]
        elif level.place == 1 or self.numbers.total() == 1:  # an excerpt may begin anywhere
            return
        else:
            before = None
        self.found.append(
            Break(_name(before) if before else None, _name(levels), level.paragraph.page_at(0))
        )


def _name(levels: Sequence[Level]) -> str:
    return cite(levels) or f"({levels[-1].label.number})"


def _follows(last: Label, label: Label) -> bool:
    """By one at some level, or to the start of a later group: § 16, then § 201."""
    before, after = figures(last.number), figures(label.number)
    if not before or not after:  # numerals and words
        return True
    if label.kind == DASHED and len(after) > 2:  # a state's code leaves room for later rules
        return after > before
    if after == before:
        return label.number != last.number  # "8 bis"
    for depth, (old, new) in enumerate(zip(before, after, strict=False)):
        if old != new:
            opens_a_group = new // 100 > old // 100 and new % 100 < 2 and new - old > 3
            starts_again = new == 1 and len(after) == 1
            steps = new == old + 1 or opens_a_group or starts_again
            return steps and all(each % 100 < 2 for each in after[depth + 1 :])
    return len(after) > len(before) and all(each < 2 for each in after[len(before) :])
