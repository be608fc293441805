"""What a sentence says of its citation, without the words that introduce it. ¤ is the citation."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from armor.checking import words
from armor.checking.citations import Citation
from armor.checking.names import Mention

SHORTEST_QUOTATION = 5
"""Words. Fewer are a term."""
QUOTED = re.compile(
    r"""  " ((?:[^"]|(?<=[ (])"\w[^"]*(?<!\s)")*) (?:"|$)
       | [“«] ((?:[^“”«»"]|“[^“”]*”|(?<=[ (])"\w[^"“”]*(?<!\s)")*) (?:[”»"]|$)
       | (?<!\w) ['‘] ((?:[^'‘’]|\b['’]\b){20,}) ['’] (?!\w)""",
    re.VERBOSE,
)
SAYS = re.compile(
    r"¤\)?(?: \([^()]{1,60}\))?,?(?: which| it)?(?: \w+ly| also)? (?:(?:say|state|read|provide"
    r"|specifie|stipulate|require|mandate)s,? that:?|(?:says(?! nothing)|states|reads)[:,]?"
    r"|provides:) |¤\)?: "
)
_SOURCE = re.compile(
    r"(?i)(?:\b(?:according to|per|under|in|by|of|see|pursuant to"
    r"|as(?: \w+ed| set out)?|and|source:|citation:) ){0,3}"
    r"(?:the )?(?:\d{4} )?¤"
)
_IS_SUBJECT = re.compile(r"(?:^|[,:] |\b[Tt]he )¤\)?(?:, which)? (?=[a-z])|¤\)?, which ")
_ENDS_WITH_IT = re.compile(r"(?:\([^()]{0,12}¤\)|(?:[.\"”]|, as) [\w: ]{0,16}¤)\W*$")
_CONCLUSION = re.compile(r"[,;] (?:and )?(?:so|therefore|thus|hence|which means) [^¤]*$")
_TRAILS = re.compile(r"(?i)[ ,.(—–-]*(?:see |per |source: |citation: )?(?:the )?¤")
_ABOUT_CITING = words.stems("see source citation reference authority rule says states provides")
# What this lacks is escalated, so it need never grow.
_FRAME = re.compile(
    r"according|to|per|under|in|by|of|see|pursuant|as|and|source|citation|the|which|it|also|that"
    r"|(?:say|state|read|provide|specifie|stipulate|require|mandate)[sd]|pows?|\d{4}"
)
_SHORT_FORMS = {r"\bPOWs\b": "prisoners of war", r"\bPOW\b": "prisoner of war"}


class Statement(NamedTuple):
    text: str
    part: Literal["reported", "subject", "authority", "mentioned"]
    """That of the citation: "¤ says that ...", "¤ bans ...", "Under ¤, ..." or any other."""
    is_all: bool
    """The sentence has no other words, such as a "Yes" before them."""

    @property
    def is_complete(self) -> bool:
        """It says something, and does not break off before a list."""
        return not (says_nothing(self.text) or self.text.endswith(":"))


def quoted_positions(sentence: str) -> set[int]:
    """Of the characters that follow a quotation's opening mark, to its end."""
    return {n for match in QUOTED.finditer(sentence) for n in range(match.start() + 1, match.end())}


def masked(
    sentence: str, spans: Sequence[Citation | Mention], start: int = 0, end: int | None = None
) -> str:
    """With ¤ for each citation and name, unless it is inside a quotation."""
    characters = list(sentence)
    quoted = quoted_positions(sentence)
    for span in spans:
        if span.start not in quoted:
            characters[span.start : span.end] = "¤" * (span.end - span.start)
    marked = re.sub(
        r"¤+(?:['’]s)?(?: (?:of )?\(?(?:19|20)\d\d\b\)?)?", "¤", "".join(characters[start:end])
    )
    return re.sub(r"¤(?:(?:[ ,(]|of |to |the |and |has |\d{4} ){1,6}¤)+", "¤", marked)


def says_nothing(statement: str) -> bool:
    return len(words.stems(statement) - _ABOUT_CITING) < 2


def statement_in(part: str) -> Statement:
    rule = _CONCLUSION.sub(".", part)
    # What the writer concludes from a rule is not put down to the provision.
    rule = part if says_nothing(rule) else rule
    before, _, after = rule.partition("¤")
    is_first = len(words.stems(before)) < 3
    if (says := SAYS.search(rule)) and not says_nothing(rule[says.end() :]):
        found = Statement(rule[says.end() :], "reported", False)
    elif rule.startswith(('"', "“")):
        found = Statement(rule, "reported", False)
    elif subject := _IS_SUBJECT.search(rule):
        found = Statement(f"The law {rule[subject.end() :]}", "subject", False)
    elif is_first and after.startswith((",", "),")):
        found = Statement(after.lstrip("),"), "authority", False)
    else:
        is_last = _ENDS_WITH_IT.search(rule)
        found = Statement(rule, "authority" if is_last else "mentioned", False)
    text, whole = _plain(found.text), _plain(SAYS.sub("¤ ", part))
    left_out = Counter(words.split(part)) - Counter(words.split(text))
    is_all = words.split(text) == words.split(whole) and all(map(_FRAME.fullmatch, left_out))
    return Statement(text, found.part, is_all)


def _plain(text: str) -> str:
    text = re.sub(r"\([ ,;]*\)|[\"“”]", "", _SOURCE.sub("", text))
    text = re.sub(r"(?<=[,:]) ?,| (?=[,.])", "", " ".join(text.split())).lstrip(",:;) ")
    for short, long in _SHORT_FORMS.items():
        text = re.sub(short, long, text)
    return text[:1].upper() + text[1:]


def quotations_in(part: str, asked: str) -> Iterator[str]:
    for match in QUOTED.finditer(part):
        quotation, before = match[1] or match[2] or match[3] or "", part[: match.start()]
        if len(words.split(quotation)) < SHORTEST_QUOTATION:
            continue
        is_given = "¤" in before or _TRAILS.match(part, match.end())
        is_title = before.endswith("(") or re.search(r"(?:titled|headed|called),? $", before[-12:])
        if not is_title and words.letters(quotation) not in asked and is_given:
            yield quotation
