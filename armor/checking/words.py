"""Words as they are compared: without typography, and for their numbers and negations."""

import re
import unicodedata
from collections.abc import Sequence

from armor.english import SPELLED_NUMBERS

_VALUES = {word: value for value, word in enumerate(SPELLED_NUMBERS)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}
_SLIPS = (
    *(("rn", "m"), ("1", "l"), ("i", "l"), ("0", "o")),  # of OCR
    *(("z", "s"), ("our", "or"), ("nce", "nse"), ("ll", "l")),  # of British spelling
)
# A number that only ends an aside, as in "(up to $20)", is no label.
_LABEL = re.compile(
    r"(?:\(\d\d?|(?:\(|(?<!\S))(?:[A-Za-z]|[ivx]{2,4})|(?:^|(?<=[:;.] ))\d\d?)\)(?!\w)|^\d\d?\. "
)
DENYING = {"not", "no", "never", "nor", "neither", "none", "nothing"}
_BANNING = re.compile(
    r"prohibit\w*|forbid\w*|forbade|bans?|banned|bars?|barred"
    r"|refrain\w*|abstain\w*|unlawful|illegal|exempt\w*|preclud\w*|exclud\w*|outlaw\w*|free"
)
_COMMON = re.compile(
    r"a|an|the|of|to|in|on|at|by|for|from|with|as|and|or|but|if|so|that|this|these|those|which|who"
    r"|whom|it|its|they|them|their|he|his|him|she|her|is|are|was|were|be|been|being|has|have|had"
    r"|do|does|shall|must|may|can|should|will|would|not|no|any|all|such|also|there|than|then|s|t"
    r"|about|under|into|when|where|what|how|i|we|you|like|just|even|each|other|some|certain"
)


def split(text: str) -> list[str]:
    plain = re.sub("[\u0300-\u036f\u00ad\ufffe]", "", unicodedata.normalize("NFKD", text).lower())
    plain = re.sub(r"\bcan(?:no|['’])t\b", "can not", plain)
    plain = re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)\.00\b", "", re.sub(r"n['’]t\b", " not", plain))
    return re.findall(r"[^\W_]+", plain)


def letters(text: str) -> str:
    """The same for two printings of one passage, however it is labelled, spaced or scanned."""
    joined = "".join(split(_LABEL.sub("", text)))
    for slip, same in _SLIPS:
        joined = joined.replace(slip, same)
    return joined


def stems(text: str) -> set[str]:
    """Of the words that carry its subject."""
    return {
        re.sub(r"(?<=\w{3})(?:ies|ing|ed|es|ly|s|e|y)$", "", word)[:6]
        for word in split(text)
        if not _COMMON.fullmatch(word)
    }


def negations(tokens: Sequence[str]) -> int:
    return sum(token in DENYING or bool(_BANNING.fullmatch(token)) for token in tokens)


def numbers(text: str) -> set[int]:
    """In figures or in words: "twenty-four" is 24."""
    found: set[int] = set()
    value: int | None = None
    for token in [*split(text), ""]:
        if token in _SCALES:
            value = (value or 1) * _SCALES[token]
        elif token in _VALUES and value and not value % 10 and _VALUES[token] < value:
            value += _VALUES[token]
        else:
            found |= set() if value is None else {value}
            figures = re.match(r"[0-9]{1,15}", token)
            value = int(figures[0]) if figures else _VALUES.get(token)
    return found
