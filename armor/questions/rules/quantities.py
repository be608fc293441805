"""Periods, ages, sums and counts in a provision, and other figures that could stand there."""

import re
from collections.abc import Iterator

from armor.english import SPELLED_NUMBERS
from armor.ids import digest
from armor.questions.rules.options import Blank, Option

# The figures that drafters choose: any other would be seen to be made up.
_ROUND = [digit * 10**power for power in range(1, 8) for digit in (1, 2, 5)]
_CUSTOMARY = {
    "minute": [2, 5, 10, 15, 20, 30, 45, 60, 90],
    "hour": [1, 2, 3, 4, 6, 8, 12, 24, 36, 48, 72, 96],
    "day": [1, 2, 3, 5, 7, 10, 14, 20, 30, 45, 60, 90, 120, 180, 270],
    "week": [1, 2, 3, 4, 6, 8, 12],
    "month": [1, 2, 3, 4, 6, 9, 12, 18, 24, 36],
    "year": [1, 2, 3, 4, 5, 7, 10, 12, 15, 16, 18, 21, 25, 30, 40],
}
_OTHERWISE = [2, 3, 4, 5, 7, *_ROUND]

_NUMBER = rf"[1-9]\d{{0,2}}(?:,\d{{3}}){{0,2}}|{'|'.join(reversed(SPELLED_NUMBERS[1:]))}"
_QUANTITY = re.compile(
    rf"""
    (?<![\w.,/(–-])(?P<currency>[$£€])?(?P<number>{_NUMBER})(?![\w/)–]|[.,]\d)
    (?:(?P<gap>[ -](?:(?:calendar|working|business|consecutive|full|clear)\ )?)
       (?P<unit>{"|".join(_CUSTOMARY)})s?\b
      |(?(currency)|(?=\ (?:per\ ?cent\b|(?:[a-z]+\ )?[a-z]{{3,}}s\b))))
    """,
    re.VERBOSE,
)
_NOT_A_FIGURE = re.compile(r"(?:\b(?:[A-Z]\w*|the|any|first|hundred|thousand|or)|\d) $")


def quantities(text: str) -> Iterator[Blank]:
    for match in _QUANTITY.finditer(text):
        number = match["number"]
        value = (
            SPELLED_NUMBERS.index(number) if number.isalpha() or "-" in number else _digits(number)
        )
        bare = not match["unit"] and not match["currency"]
        if bare and (value <= 2 or _NOT_A_FIGURE.search(text[: match.start()])):
            continue
        others = [_worded(other, match) for other in _neighbours(value, match)]
        yield Blank(match.start(), Option(match[0], match[0]), [Option(o, o) for o in others])


def _digits(number: str) -> int:
    return int(number.replace(",", ""))


def _neighbours(value: int, match: re.Match[str]) -> list[int]:
    """The right figure is as often the least, or the greatest, as the middle one."""
    scale = _CUSTOMARY.get(match["unit"], _OTHERWISE)
    if not match["number"][0].isdigit():
        scale = [figure for figure in scale if figure < len(SPELLED_NUMBERS)]
    less = [figure for figure in reversed(scale) if figure < value]
    more = [figure for figure in scale if figure > value]
    windows = [less[:3], less[:1] + more[:1], more[:3]]
    usable = [window for window in windows if len(window) >= 2]
    return usable[int(digest(match.string, value), 16) % len(usable)]


def _worded(value: int, like: re.Match[str]) -> str:
    number = f"{value:,}" if like["number"][0].isdigit() else SPELLED_NUMBERS[value]
    if not like["unit"]:
        return f"{like['currency'] or ''}{number}"
    plural = "s" if value > 1 and not like["gap"].startswith("-") else ""
    return f"{number}{like['gap']}{like['unit']}{plural}"
