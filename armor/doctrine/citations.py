"""Citations as paths into a document's outline, and the references that a clause makes."""

import re
from collections.abc import Iterator

Steps = tuple[str, ...]
"""A citation from its widest part to its narrowest: "Art. 11(2)" is ("11", "2")."""

_UNIT = r"(?:articles?|arts?\.|sections?|secs?\.|(?:sub)?paragraphs?|paras?\.|subsections?|rules?)"
_UNITS = re.compile(rf"\b{_UNIT}(?![^\W\d])|\b(?:art|sec|para)\b", re.IGNORECASE)
_NUMBER = r"(?:\d\w*(?:[.-]\w+)*|\(\w{1,4}\))(?: ?\(\w{1,4}\)| [a-z]\))*"
_REFERENCE = re.compile(
    rf"(?P<unit>§§?|\b{_UNIT}) ?(?P<numbers>{_NUMBER}(?:(?:,|,? and|,? or) {_NUMBER})*)"
    rf"(?:,? of (?:§ ?|{_UNIT} )(?P<within>{_NUMBER}))?(?P<elsewhere>,? of (?!this|the present))?",
    re.IGNORECASE,
)
OTHER_CODE = r"(?:U\.? ?S\.? ?C|C\.? ?F\.? ?R)\.? ?"
_OTHER_CODE = re.compile(rf"{OTHER_CODE}$")


def steps_of(citation: str) -> Steps:
    """Whatever its case and punctuation, and whether it says "Article", "Art." or "§"."""
    return tuple(re.findall(r"\w+", _UNITS.sub(" ", citation).casefold()))


def section_of(citation: str) -> Steps:
    """The article or section that holds it. Nothing for a page or a row, which is no provision."""
    if re.search(r"^p\. \d|\b(?:row|line) \d+$|^unnumbered$", citation):
        return ()
    return steps_of(re.sub(r"\(.*|\.[a-z]\b.*", "", citation))


def references_in(text: str, citation: str) -> Iterator[list[Steps]]:
    """For each provision of its own document that a text names, what it may mean, best first."""
    section = section_of(citation)
    annex = steps_of(citation.rpartition(",")[0])
    for match in _REFERENCE.finditer(text):
        if not _is_own(match):
            continue
        is_part = match["unit"].lower().startswith(("para", "sub"))
        for number in _in_full(re.findall(_NUMBER, match["numbers"])):
            steps = steps_of(number)
            if match["within"]:
                yield [steps_of(match["within"]) + steps]
            elif number.startswith("(") or (is_part and not re.match(r"\d+[.-]\d", number)):
                yield [section + steps] if section else []
            else:
                yield [annex + steps, steps]


def without_references(text: str) -> str:
    """With a bare sign for each place where it names provisions of its own document."""
    bare = _REFERENCE.sub(lambda match: "§" if _is_own(match) else match[0], text)
    return re.sub(r"§ of this \w+", "§", bare)


def _is_own(reference: re.Match[str]) -> bool:
    before = (reference.string, max(0, reference.start() - 12), reference.start())
    return not (reference["elsewhere"] or _OTHER_CODE.search(*before))


def _in_full(numbers: list[str]) -> Iterator[str]:
    """In "§ 302(a)(1) and (2)", the second is § 302(a)(2)."""
    last = ""
    for number in numbers:
        if number.startswith("(") and "(" in last:
            # It takes the place of the last level of its own kind, figure or letter.
            levels = [*re.finditer(r"\(\d" if number[1].isdigit() else r"\(\D", last)]
            is_deep = number.count("(") > 1 or not re.fullmatch(r"\((?:\d+|[ivx]+|[A-Z])\)", number)
            last = last[: levels[0 if is_deep else -1].start()] + number if levels else number
        else:
            last = number
        yield last
