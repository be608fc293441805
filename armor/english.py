"""English wording: texts as they are compared, words of duty and exception, and sentences.

The strings named in capitals are patterns without groups, from which to build others.
"""

import re
import unicodedata

DUTY_WORDS = ("shall", "must")
DUTY = rf"(?:{'|'.join(DUTY_WORDS)})"
MODAL = rf"(?:{'|'.join(DUTY_WORDS)}|may|will)"
"""The verbs with which a rule binds or permits."""
AUXILIARY = rf"(?:{MODAL}|should|can|could|would|is|are|was|were|has|have|had)"
PREPOSITIONS = (
    "about|above|across|after|against|among|amongst|as|at|before|between|beyond|by|concerning"
    "|during|for|from|in|including|into|of|on|over|regarding|through|throughout|to|towards|under"
    "|until|upon|with|within|without"
)
FUNCTION_WORD = (
    rf"(?:{PREPOSITIONS}|{AUXILIARY}|a|an|the|all|any|each|every|no|such|this|that|these|those|his"
    "|her|its|their|and|or|nor|but|not|if|unless|when|where|while|whether|which|who|whom|whose"
    "|be|been|being|it|they|he|she|them|him|than)"
)
EXCEPT = r"(?:except|unless|subject to|save)"
"""Opens an exception within a rule's own sentence."""
EXCEPTS = (
    r"(?:notwithstanding|exceptions?|exempt(?:ed|ions?)?|by way of derogation|waive[drs]?"
    r"|(?:does|do|shall|will) not (?:apply|extend|prevent|prohibit|preclude|bar)"
    r"|nothing in th\w+|shall (?:only )?cease"
    r"|(?:loses?|forfeits?) (?:\w+ ){1,2}(?:protection|right))"
)
"""Shows that a provision makes an exception to another."""

_SMALL = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
    " fifteen sixteen seventeen eighteen nineteen",
)
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
SPELLED_NUMBERS = _SMALL + [
    f"{tens}-{unit}".removesuffix("-zero") for tens in _TENS for unit in _SMALL[:10]
]
"""From zero to ninety-nine."""

_ANY_MODAL = re.compile(rf"\b(?:{MODAL}|should|cannot|SHALL|MUST|MAY|WILL)\b(?! \d)")
_OPENING_MODAL = re.compile(r"(?:Shall|Must|May|Should|Will),? [a-z][^?]*$")
_QUALIFICATION = re.compile(
    r"(?:However|Nevertheless|Nonetheless|But|Yet|Otherwise|Provided|PROVIDED|Even so"
    r"|An exception|Exception(?:s|ally)?|Notwithstanding (?:this|that|the (?:fore|prece"
    r"|above))|Failing)\b"
    r"|(?:\S+ ){0,6}\S+ (?:however|nevertheless),? "
    r"|.{0,50}?\b(?i:this|these|the (?:foregoing|preceding|above))\b.{0,40}? (?:does|do|shall) not "
    r"(?:apply|extend|prevent|prohibit|preclude)"
)

_UNSEEN = re.compile("[\0\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")

_STOP = re.compile(r"[.?!][”’\"')\]]* (?=[“‘\"'(\[]*[A-ZÀ-Þ\d§])")
# These stand before a name or a number, so they end no sentence.
_BEFORE_A_NAME = re.compile(
    r"(?<![\w’'-])(?:Mrs?|Ms|Dr|Prof|St|Lt|Col|Gen|Maj|Capt|Sgt|Adm|Cdr|Hon|Pub|Exec|Fed|Ex|Supp"
    r"|Stat|Cong|Sess|Rev|Doc|Res|Dept|Ord|vs?|[Cc]f|viz|[Ee]\.g|[Ii]\.e|Pub\. L)\Z"
)
_BEFORE_A_NUMBER = re.compile(
    r"\b(?i:arts?|paras?|pars?|secs?|subsecs?|nos?|pp?|ch|chap|vol|pt|regs?|fig|app|encl|ed|seq"
    r"|approx|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|div|tit|cl|comp)\Z"
)
_NUMBER = re.compile(r"[\d§(]|[IVX]+\b|[A-Z]\b(?! [a-z])")
# These may end one: "in the U.S. The rule", but "the U.S. Government".
_INITIALS = re.compile(r"(?<![\w’'-])(?:(?:[A-Za-z]\.)*[A-Za-z]|Inc|Co|Corp|Ltd|Jr|Sr|etc)\Z")
_ABBREVIATED = re.compile(r"(\()?\b(?:(?:[A-Za-z]\.)+[A-Za-z]|(?<=\()[A-Za-z]{1,6}|seq|etc)\Z")
_LETTERED_PART = re.compile(r"(?i:annex|appendix|enclosure|part|schedule|protocol|class|AP) \w\Z")
_OPENER = re.compile(
    r"(?:The|An?|Any|Each|Every|No|All|This|These|Such|It|They|He|She|If|In|When|Where|For|However)"
    r"[ ,]"
)
_LOOK_BACK = 14


def visible(text: str) -> str:
    """As it looks: one code for each letter, and no soft hyphens or other unseen marks."""
    return unicodedata.normalize("NFC", _UNSEEN.sub("", text))


def folded(text: str) -> str:
    """Without its case, ligatures and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words(text: str) -> list[str]:
    """Without its case, spacing, quotes and punctuation."""
    return re.findall(r"\w+", folded(text))


def spaced(text: str) -> str:
    """Its `words` with a space around each, so that `in` finds only whole ones."""
    return f" {' '.join(words(text))} "


def letters(text: str) -> str:
    """Its letters and digits alone, which are the same however it is spaced or hyphenated."""
    return re.sub(r"[\W_]+", "", folded(text))


def has_modal(text: str) -> bool:
    """Whether it has a verb of duty or permission. The month of May is none."""
    return bool(_ANY_MODAL.search(text) or _OPENING_MODAL.match(text))


def qualifies(sentence: str) -> bool:
    """An exception to the sentence before, which would mislead without it."""
    return bool(_QUALIFICATION.match(sentence))


def sentences(text: str) -> list[str]:
    plain = " ".join(text.split())
    return [plain[start:end] for start, end in split_sentences(plain)]


def split_sentences(text: str, start: int = 0) -> list[tuple[int, int]]:
    """The start and end of each sentence of `text[start:]`."""
    sentences = []
    scanned, depth = start, 0
    for stop in _STOP.finditer(text, start):
        depth = max(0, depth + _brackets_opened(text[scanned : stop.end()]))
        scanned = stop.end()
        if (depth and _closes_soon(text, scanned)) or not _ends_sentence(text, stop):
            continue
        sentences.append((start, stop.end() - 1))
        start, depth = stop.end(), 0
    return [*sentences, (start, len(text))] if start < len(text) else sentences


def _brackets_opened(text: str) -> int:
    return sum(map(text.count, "([“")) - sum(map(text.count, ")]”"))


def _closes_soon(text: str, position: int) -> bool:
    """An aside or a quotation stays whole, but a bracket that never closes holds nothing."""
    return _brackets_opened(text[position : position + 400]) < 0


def _is_an_aside(text: str, stop: re.Match[str]) -> bool:
    """Whether the brackets that close here hold a sentence of their own."""
    opening = text.rfind("(", 0, stop.start())
    return opening < 2 or text[opening - 2] in ".?!"


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    before = (text, max(0, stop.start() - _LOOK_BACK), stop.start())
    if stop[0] == ".) " and (short := _ABBREVIATED.search(*before)):  # "Order (E.O.) 12674"
        return not short[1] and bool(_OPENER.match(text, stop.end())) and _is_an_aside(text, stop)
    if stop[0] != ". ":
        return True
    if _BEFORE_A_NAME.search(*before):
        return False
    if _BEFORE_A_NUMBER.search(*before) and _NUMBER.match(text, stop.end()):
        return False
    if _INITIALS.search(*before) and not _LETTERED_PART.search(*before):
        return bool(_OPENER.match(text, stop.end()))
    return True
