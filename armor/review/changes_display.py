"""What a new edition changed, for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Group
from rich.text import Text

from armor.doctrine.differences import Piece, as_text, difference
from armor.records.editions import ChangeKind, ClauseChange
from armor.terminal import one_line

_CONTEXT = 6
"""Words on either side of a change."""


def tally(changes: Sequence[ClauseChange]) -> dict[str, int]:
    counts = Counter(change.change for change in changes)
    return {str(kind): counts[kind] for kind in ChangeKind}


def summary(changes: Sequence[ClauseChange]) -> str:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in tally(changes).items())
    style = sum(change.style for change in changes)
    rest = f" Of the reworded, {style:,} differ only in style." if style else ""
    if same := sum(change.has_same_effect for change in changes):
        rest += (
            f" {same:,} stay because verifiers found that their reworded qualifiers mean the same."
        )
    return f"The clauses of {len(changes):,} earlier questions: {counts}.{rest}"


def changes_display(changes: Sequence[ClauseChange]) -> Group:
    """Each clause once, those that changed in substance first."""
    clauses: dict[tuple[object, ...], list[ClauseChange]] = {}
    for change in sorted(
        changes, key=lambda c: (c.has_same_effect, c.style, c.document or "", c.old_page or 0)
    ):
        if change.change != ChangeKind.UNCHANGED or change.difference:
            clauses.setdefault((change.old_citation, change.old_text), []).append(change)
    return Group(*(line for alike in clauses.values() for line in _lines(alike)))


def _lines(alike: Sequence[ClauseChange]) -> Iterator[Text]:
    change = alike[0]
    place = " → ".join(dict.fromkeys(filter(None, [change.old_citation, change.new_citation])))
    kind = f"{change.change} in style" if change.style else change.change
    kind += " in effect, by the verifiers' word" if change.has_same_effect else ""
    ids = ", ".join(each.question_id for each in alike)
    yield Text.assemble("\n", (one_line(f"{place}: {kind}"), "bold"), " ", one_line(f"({ids})"))
    if change.change == ChangeKind.REMOVED:
        yield Text(one_line(change.old_text or ""), "red")
    elif change.difference:
        pieces = difference(change.old_text or "", change.new_text or "")
        line = Text(one_line(as_text([_shortened(piece) for piece in pieces])))
        line.highlight_regex(r"\[-.*?-\]", "red")
        line.highlight_regex(r"\{\+.*?\+\}", "green")
        yield line
    yield from (Text(one_line(said), "dim") for said in (change.weighed or "").splitlines())


def _shortened(piece: Piece) -> Piece:
    words = piece.new.split()
    if piece.is_changed or len(words) <= 3 * _CONTEXT:
        return piece
    return Piece(*[" ".join([*words[:_CONTEXT], "…", *words[-_CONTEXT:]])] * 2)
