"""Two wordings of a rule, word by word: whether they differ, where, and whether only in style."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

# A figure keeps its stops and its sign, and a symbol counts as a word.
_WORD = re.compile(
    r"(?:(?<![\w)])[-−])?\.?\d+(?:[.,:/⁄]\d+)*|[^\W\d_]+(?:['’][^\W\d_]+)*|[^\w\s.,;:!?()\[\]"
    r"“”‘’\"'‐‑–—-]"
)
_SYNONYMS = {
    # "Shall" is also written "will", but that can turn a duty into a forecast.
    "shall": "must",
    "where": "when",
    "upon": "on",
    "which": "that",
    "pursuant to": "under",
    "prior to": "before",
    "subsequent to": "after",
    "in order to": "to",
    **dict.fromkeys(["his or her", "his", "her", "him or her", "him", "them"], "their"),
    **dict.fromkeys(["he or she", "he", "she"], "they"),
    **dict.fromkeys(["himself or herself", "himself", "herself"], "themselves"),
}
_STYLE = re.compile(rf"\b(?:{'|'.join(sorted(_SYNONYMS, key=len, reverse=True))})\b")


@dataclass(frozen=True)
class Piece:
    """A stretch of both wordings. Where the words are the same, `old` is spelled as `new`."""

    old: str
    new: str

    @property
    def is_changed(self) -> bool:
        return self.old != self.new


def words(text: str) -> tuple[str, ...]:
    """Without case, spacing and punctuation, in which printings of one rule differ."""
    return tuple(_WORD.findall(unicodedata.normalize("NFC", text).casefold().replace("’", "'")))


def difference(old: str, new: str) -> list[Piece]:
    before, after = old.split(), new.split()
    matcher = SequenceMatcher(None, [*map(words, before)], [*map(words, after)], autojunk=False)
    pieces, i, j = [], 0, 0
    for a, b, size in matcher.get_matching_blocks():
        pieces.append(Piece(" ".join(before[i:a]), " ".join(after[j:b])))
        pieces.append(Piece(*[" ".join(after[b : b + size])] * 2))
        i, j = a + size, b + size
    return [piece for piece in pieces if piece.old or piece.new]


def as_text(pieces: Sequence[Piece]) -> str:
    """Like "a gift of [-$350-] {+$480+} or less", as wdiff and git write it."""
    marked = (
        (p.old and f"[-{p.old}-]", p.new and f"{{+{p.new}+}}") if p.is_changed else [p.new]
        for p in pieces
    )
    return " ".join(part for parts in marked for part in parts if part)


def is_style(old: str, new: str) -> bool:
    """Whether all that changed is on a short list of what drafters modernise."""
    return _plain(old) == _plain(new)


def _plain(text: str) -> str:
    return _STYLE.sub(lambda found: _SYNONYMS[found[0]], " ".join(words(text)))
