"""The number or bullet that opens a paragraph: "Article 5", "6-101.", "(b)", "•"."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum


class Rank(IntEnum):
    ANNEX = 1
    DIVISION = 2
    """Parts and chapters: they group sections, which are cited without them."""
    SECTION = 3
    ITEM = 4


@dataclass(frozen=True, slots=True)
class Label:
    rank: Rank
    kind: str
    """Its word ("Art.", "Chapter"), or its form ("decimal", "()", ".", "•")."""
    number: str
    end: int
    """Where the words after it begin."""
    reading: tuple[str, int] | None = None
    """Of an item, once it is settled: the list that it belongs to, and its place there."""
    within: str = ""
    """Of an annex: the kind of part that it names as its own, as "Annex A to Appendix B" does."""

    @property
    def is_quoted(self) -> bool:
        """In the words that an Act puts into another. They are cited to the amending paragraph."""
        return self.kind.startswith(_QUOTE)

    def quoted(self) -> "Label":
        if self.rank < Rank.ITEM:
            return Label(Rank.ITEM, _QUOTE + self.kind, "", self.end)
        return self if self.is_quoted else replace(self, kind=_QUOTE + self.kind)


DECIMAL, DASHED, BULLETS = "decimal", "dashed", "•◦▪▫■□●○‣⁃∙·►▸➢✓*–—−-"
POINT, DEGREE = "point", "°"
PARAGRAPH, PILCROW = "para.", "¶"
"""The kind and the sign of a number that runs through a whole commentary or judgment."""

_QUOTE = "“"
_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_UNITS = (
    r"one|two|three|four|five|six|seven|eight|nine|first|second|third|(?:four|fif|six|seven|eigh"
    r"|nin)th"
)
_SPELLED = (
    rf"(?i:(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:ieth|y(?:[- ](?:{_UNITS}))?)|{_UNITS}"
    r"|(?:ten|eleven|(?:thir|four|fif|six|seven|eigh|nine)teen)(?:th)?|twel(?:ve|fth))"
)
_INSERTED = r"[- ]?(?:bis|ter|quater|(?:quinqu|sex|sept|oct|no[vn]|dec)ies)\b|[-/][A-Z]\b"
_FIGURES = rf"\d{{1,5}}[A-Za-z]{{0,2}}(?:[.\-–]\d{{1,5}}[a-z]?)*(?:{_INSERTED})?"
_ANY_NUMBER = rf"(?:{_FIGURES}|{_ROMAN}|{_SPELLED}|[A-Z](?:-?\d+)?)"
# A label is set off from its words. "Article 5 shall apply" and "§ 3(b) governs" only refer to one.
_SET_OFF = (
    r"(?:[.:]? ?(?:[—–]|--?(?= )) ?|[.:](?: |$|(?=[A-Z(]))|$"
    r"| (?=[A-Z“\"‘\[]|\(\w{1,3}\) [A-Z]|\([A-Z][a-z]{2}[^()]*\)$))"
)
_TO_A_PART = rf" (?i:to) ((?i:(?:sub)?part|chapter|enclosure|annex|appendix)) {_ANY_NUMBER}"
_OF_A_PART = rf"(?:(?:{_TO_A_PART}){{1,3}}(?: of Part \d+)?)?"
# The rest of a line in title case, which no sentence about an annex is.
_TITLE = r"(?: (?:[A-Z\d]\S*|to|on|of|the|and|for|this|present)){1,14}(?<![.,;:])$"

_WORDS = {"article": "Art.", "art": "Art.", "sec": "Sec.", "chapter": "Ch."}
_PATTERNS = [
    (
        Rank.ANNEX,
        r"(?:E\d\d?\. )?(?P<kind>A(?i:nnexe?|ppendix|ttachment)|S(?i:chedule)|E(?i:nclosure))"
        rf"(?: (?P<number>{_ANY_NUMBER}){_OF_A_PART}{_SET_OFF}|$| ?[—–:] ?)",
    ),
    (
        Rank.ANNEX,
        rf"(?P<kind>A(?i:nnex))(?: (?P<number>{_ANY_NUMBER}))?(?: (?i:to){_TITLE}| \([a-z]+\)$)",
    ),
    (Rank.ANNEX, rf"(?P<kind>A(?i:nnex)) (?P<number>(?i:on){_TITLE})"),
    (
        Rank.ANNEX,
        rf"(?:T(?i:he) )?(?P<kind>(?=[A-Z]){_SPELLED} S(?i:chedule)|T(?i:echnical annex))"
        r"(?P<number>)$",
    ),
    (
        Rank.DIVISION,
        r"(?P<kind>P(?i:art)|C(?i:hapter)|T(?i:itle)|B(?i:ook)|S(?i:ub(?:part|chapter|title)))"
        rf" (?P<number>{_ANY_NUMBER}){_SET_OFF}",
    ),
    (Rank.DIVISION, rf"(?P<kind>S(?i:ection)) (?P<number>{_ROMAN}|[A-Z]){_SET_OFF}"),
    (
        Rank.SECTION,
        r"(?P<kind>A(?i:rticle|rt)|S(?i:ection|ec|tandard)|R(?i:ule|egulation)|P(?i:rinciple)"
        r"|C(?i:anon|lause)|G(?i:uideline)|§)\.? ?"
        rf"(?P<number>{_FIGURES}|(?<= )(?:{_ROMAN}|(?=[A-Z]){_SPELLED}|[A-Z](?! \w))){_SET_OFF}",
    ),
    # A compilation names the code before each section: "18 U.S.C. § 202. Definitions".
    (
        Rank.SECTION,
        r"(?P<code>\d{1,3} (?:U\. ?S\. ?C\.(?:A\.)?|USC|C\. ?F\. ?R\.|CFR)"
        r"(?: [Aa]pp\.(?: \d)?)? §{0,2}"
        r"|(?:Pub\. ?L\.|P\. ?L\.|Public Law)(?: No\.)? \d+[-–]\d+,? §§?"
        r"|(?:\d{1,3} )?(?:[A-Z][A-Za-z.']{0,8}\. ){1,4}(?:(?:Code|Laws?) (?:Ann\. )?)?§) ?"
        rf"(?P<number>{_FIGURES}(?: note(?=\.))?)"
        # It may say which subsections it reprints, and of which Act.
        r"(?:(?:[-–]?\(\w{1,3}\))*(?: \([A-Z][^()]{1,60}\))?\. |: | ?[—–] ?| - | )"
        r"(?=[A-Z“\"][A-Za-z -])",
    ),
    # A regulation may be named for the statute that it serves: "§ 1.401(a)-1T".
    (Rank.SECTION, rf"(?P<kind>§) ?(?P<number>\d+\.\d+\w?(?:\(\w+\))*[-–]\d+[A-Z]?){_SET_OFF}"),
    (Rank.SECTION, rf"(?P<kind>A(?i:rticle)) (?:No\. ?|[(\[])(?P<number>{_FIGURES})[)\]]?$"),
    (
        Rank.SECTION,
        rf"(?P<{DECIMAL}>(?:[A-Z]{{0,2}}\d{{1,4}}|[A-Z])(?:\.\d{{1,4}}){{1,7}})"
        rf"(?:{_SET_OFF}|(?<=\.\d\.\d) )",
    ),
    (Rank.SECTION, rf"(?P<{DASHED}>(?:\d{{1,2}}|[A-Z])[-–]\d{{1,4}})(?:\.(?: |$)| (?=[A-Z]))"),
    # A state's code counts title, chapter and rule: "123-450-0010", "WAC 296-20-010", "18.2-57".
    (
        Rank.SECTION,
        rf"(?:[A-Z]{{2,6}} )?(?P<{DASHED}>[A-Z]?\d{{1,3}}[A-Z]?(?:[-–.:]\d{{1,4}}[A-Za-z]?){{2,4}})"
        r"(?:[.:](?: |$)| ?[—–] ?| - | (?=[A-Z“\"\[]|\(\w\) )|$)",
    ),
]
_HEADS = [(rank, re.compile(pattern)) for rank, pattern in _PATTERNS]
# Few lines match any of them, and one call finds that out.
_ANY_HEAD = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(pattern for _, pattern in _PATTERNS)))

_COUNTER = rf"\d{{1,3}}[A-Za-z]?|[a-zA-Z]|(?P<twice>[a-zA-Z])(?P=twice)|{_ROMAN}|{_ROMAN.lower()}"
_ITEM = re.compile(
    rf"(?P<open>\( ?)?(?P<number>{_COUNTER}|\d{{4}}(?=\. [A-Z]))"
    r"(?(open) ?\)(?:[-–]\(\w+\)(?= \[))?(?: |$|(?=[(A-Z]))|(?P<close>[.)])(?: |$|—))"
)
_PARAGRAPH = re.compile(rf"\[?{PILCROW} ?(\d{{1,5}})[.\]]? (?=[A-Z“‘\"(\[\d])")
# Maritime conventions count ".1", and treaties from the French "1°".
_POINT = re.compile(r"\.([1-9]\d?) |(\d{1,2})[°º][.)]? (?![CFNSEW]\b|\d)")
# Word's second bullet is the letter o, and symbol fonts put theirs in the private-use area.
_BULLET = re.compile(rf"([\ue000-\uf8ff\x7f{BULLETS[:-5]}]) ?|([o{BULLETS[-5:]}]) ")
# Most lines begin so, and are spared the other patterns.
_PLAIN_WORD = re.compile(r"[a-z]{2,}[ ,]")
# A consolidated statute opens a bracket before each provision that was put in later,
# and a code before each section that was repealed.
_AMENDED = re.compile(r"\[(?:F\d+ ?)?(?=\(\w{1,4}\) |§)")
_QUOTED = re.compile(r"(?:‘‘|''|``|[“\"])(?=\(\w{1,4}\)[ (]|SEC\. |§)")
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


def read_label(text: str, start: int = 0) -> Label | None:
    """The label at `start`, if there is one."""
    if _PLAIN_WORD.match(text, start):
        return None
    if amended := _AMENDED.match(text, start):
        start = amended.end()
    elif quote := _QUOTED.match(text, start):
        label = read_label(text, quote.end())
        return label and label.quoted()
    return _read_head(text, start) if _ANY_HEAD.match(text, start) else _read_item(text, start)


def is_a_label(text: str) -> bool:
    """And nothing besides."""
    return bool((label := read_label(text)) and label.end >= len(text))


def _read_head(text: str, start: int) -> Label | None:
    for rank, pattern in _HEADS:
        if match := pattern.match(text, start):
            parts = match.groupdict()
            if "code" in parts:
                return Label(rank, parts["code"].rstrip("§, ") + " §", parts["number"], match.end())
            if "kind" not in parts:
                ((form, number),) = parts.items()
                return Label(rank, form, number, match.end())
            word = _WORDS.get(parts["kind"].lower(), parts["kind"].title())
            outer = rank is Rank.ANNEX and re.search(_TO_A_PART, match[0])
            within = outer[1].title() if outer else ""
            return Label(rank, word, parts["number"] or "", match.end(), within=within)
    return None


def _read_item(text: str, start: int) -> Label | None:
    if match := _ITEM.match(text, start):
        return Label(Rank.ITEM, match["close"] or "()", match["number"], match.end())
    if match := _PARAGRAPH.match(text, start):
        return Label(Rank.ITEM, PARAGRAPH, match[1], match.end())
    if match := _POINT.match(text, start):
        return Label(Rank.ITEM, POINT if match[1] else DEGREE, match[1] or match[2], match.end())
    if match := _BULLET.match(text, start):
        return Label(Rank.ITEM, match[1] or match[2], "", match.end())
    return None


def readings(label: Label) -> list[tuple[str, int]]:
    """Each list that an item could belong to, and its place there: "(i)" is first or ninth."""
    number = label.number
    if label.reading:
        return [label.reading]
    if not number:
        return [(label.kind, 1)]
    if number[0].isdigit():
        return [(f"1{label.kind}", figures(number)[0])]
    letter, numeral = ("A", "I") if number.isupper() else ("a", "i")
    found = []
    if re.fullmatch(_ROMAN, number.upper()):
        found.append((numeral + label.kind, _roman_value(number.lower())))
    if len(set(number)) == 1:
        place = ord(number[0].lower()) - ord("a") + 1 + 26 * (len(number) - 1)
        found.append((letter + label.kind, place))
        if len(number) == 2:  # a code's "(aa)" opens a level of its own below "(I)"
            found.append((2 * letter + label.kind, place - 26))
    return sorted(found, key=lambda reading: reading[1])


def figures(number: str) -> list[int]:
    """For ordering: "2635.202" gives [2635, 202]."""
    return [int(part) for part in re.findall(r"\d+", number)]


def _roman_value(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in numeral]
    following = [*values[1:], 0]
    return sum(-a if a < b else a for a, b in zip(values, following, strict=True))
