"""What a statement changes in a provision whose words it keeps, which no similarity shows."""

import re
from collections.abc import Sequence
from difflib import Match, SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from armor import english
from armor.checking import words
from armor.checking.documents import Sentence
from armor.checking.ruling import Ruling

CLOSE = 0.8
"""The share of its words that a restatement has from the provision, in their order."""
ANOTHER_NUMBER = "the provision gives another number"

_FEWEST_WORDS = 5
_MOST_SENTENCES = 8
_SHORT_GAP = 3
_ALLOWING = {"may", "allowed", "permitted", "permissible", "authorized", "lawful", "required"}
_CONDITION = re.compile(rf"(?i)\b(?:{english.EXCEPT}|if|when|where|who|which|provided|only|may)\b")
_QUANTITY = re.compile(
    r"(?P<its>\b(?:an?|th(?:e|is|at)|your|his|her|their) (?=\S?\d))?(?:[$€£](?P<sum>\d[\d,]*)"
    r"|\b(?P<count>[\w-]+?)[ -](?:calendar |working )?(?P<unit>hour|day|week|month|year|percent))"
)
_LIMIT = re.compile(r"\b(?:up to|at least|at most|than|within|every|or less|or more|exceed\w*)\b")


class Restatement(NamedTuple):
    sentence: Sentence
    share: float
    verdict: str = "unsure"
    reason: str = ""

    @property
    def ruling(self) -> Ruling:
        return Ruling(self.verdict, self.reason, self.sentence, self.share)


def word_for_word(statement: str, sentences: Sequence[Sentence], *, is_all: bool) -> Ruling | None:
    """`is_all`: the statement is all that its sentence says."""
    for first in sentences:
        if last := _given_up_to(statement, first):
            is_whole = is_all and not any(english.qualifies(s.text) for s in last.following(1))
            return Ruling("supported", "it gives the provision's words", first, 1.0, is_whole)
    return None


def closest(statement: str, sentences: Sequence[Sentence]) -> Restatement:
    compared = (_compare(statement, each) for each in sentences)
    return max(compared, key=lambda each: (each.share, each.verdict == "supported"))


def of_uncited(statement: str, sentences: Sequence[Sentence]) -> Ruling | None:
    """None: it follows none of them closely."""
    if not sentences or len(stems := words.stems(statement)) < 3:
        return None
    found = closest(statement, sentences)
    if found.verdict == "supported" and not _CONDITION.search(found.sentence.wording):
        return found.ruling
    # A fragment may be of any sentence.
    is_most_of_it = found.share >= 0.85 and 2 * len(stems) >= len(words.stems(found.sentence.text))
    return found.ruling if found.verdict == "unsupported" and is_most_of_it else None


def _given_up_to(statement: str, first: Sentence) -> Sentence | None:
    """The last sentence that it gives word for word from the `first` on, if it says no more.

    It may leave off an "and ..." from a sentence that sets no condition.
    """
    left = _bare(statement)
    for sentence in [first, *first.following(_MOST_SENTENCES - 1)]:
        theirs = _bare(sentence.wording if sentence is first else sentence.text)
        if not theirs or _CONDITION.search(sentence.lead_in) or sentence.text.endswith(":"):
            break
        if theirs[: len(left) + 1] == [*left, "and"] and not _CONDITION.search(sentence.text):
            return sentence if len(left) >= _FEWEST_WORDS else None
        if theirs[-1] in ("and", "or"):
            theirs.pop()
        if left[: len(theirs)] != theirs:
            break
        if not (left := left[len(theirs) :]):
            return sentence
    return None


def _tokens(text: str) -> list[str]:
    return ["shall" if word in english.DUTY_WORDS else word for word in words.split(text)]


def _bare(text: str) -> list[str]:
    return [word for word in _tokens(text) if word not in ("a", "an", "the")]


def _compare(statement: str, sentence: Sentence) -> Restatement:
    """With the sentence and the items that it leads in to. Only a negation or a number accuses."""
    following = sentence.following(_MOST_SENTENCES)
    items = [each.text for each in following if each.lead_in and each.section == sentence.section]
    provision = " ".join([sentence.wording, *items])
    ours, theirs = _tokens(statement), _tokens(provision)
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    blocks = [block for block in matcher.get_matching_blocks() if block.size]
    share = sum(block.size for block in blocks) / max(len(ours), _FEWEST_WORDS)
    if share < CLOSE:
        return Restatement(sentence, share)
    added: list[str] = []
    dropped: list[str] = []
    is_abridged = False
    for kind, a, a_end, b, b_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        added += ours[a:a_end]
        gap = theirs[b:b_end]
        if a == 0:
            dropped += gap[-(a_end + 1) :]
            is_abridged |= bool(words.negations(gap[-12:]))
        elif a_end == len(ours):
            dropped += gap[: a_end - a]
        elif len(gap) <= a_end - a + _SHORT_GAP:
            dropped += gap
        else:
            is_abridged |= bool(words.negations(gap))
    is_new = words.numbers(statement) - words.numbers(provision)
    if (is_new and words.numbers(" ".join(dropped))) or _replaces_a_number(ours, theirs, blocks):
        return Restatement(sentence, share, "unsupported", ANOTHER_NUMBER)
    is_reversed = (words.negations(added) + words.negations(dropped)) % 2
    is_clear = {*added, *dropped} & (words.DENYING | _ALLOWING)
    if is_reversed and is_clear and (not is_abridged or words.negations(dropped)):
        return Restatement(sentence, share, "unsupported", "the provision says the opposite")
    adds = words.stems(" ".join(added)) - words.stems(" ".join(dropped))
    adds |= {"shall", "may", "all", "any"} & {*added}
    if is_reversed or is_abridged or adds or swaps_numbers(statement, provision):
        return Restatement(sentence, share)
    return Restatement(sentence, share, "supported", "it follows the provision's words")


def _replaces_a_number(ours: Sequence[str], theirs: Sequence[str], blocks: Sequence[Match]) -> bool:
    """Amid the provision's own words, though it may have the new number in another place."""
    for before, after in pairwise(blocks):
        a, b = before.a + before.size, before.b + before.size
        if (after.a, after.b) == (a + 1, b + 1) and min(before.size, after.size) >= _SHORT_GAP:
            said, given = words.numbers(ours[a]), words.numbers(theirs[b])
            if said and given and said != given:
                return True
    return False


def swaps_numbers(statement: str, provision: str) -> bool:
    """As "four letters" does, of a provision that has "two letters and four cards"."""
    ours, theirs = _counted(statement), _counted(provision)
    return bool({thing for _, thing in ours - theirs} & {thing for _, thing in theirs})


def quantities(text: str, *, only_limits: bool = False) -> set[tuple[int, str]]:
    """Each amount of money or time, but not one that describes a thing: "the $14 notebook"."""
    found = set()
    for match in _QUANTITY.finditer(text.lower()):
        around = text[max(0, match.start() - 20) : match.end() + 10].lower()
        if not (match["its"] or (only_limits and not _LIMIT.search(around))):
            figures = words.numbers(match["sum"] or match["count"])
            is_single = match["count"] in ("a", "an", "each", "every", "per")
            found |= {(each, match["unit"] or "$") for each in ({1} if is_single else figures)}
    return found


def _counted(text: str) -> set[tuple[int, str]]:
    """Each number with the word that follows it. "One" is as often a pronoun."""
    return {
        (number, thing)
        for word, following in pairwise(words.split(text))
        for number in words.numbers(word) - {1}
        for thing in words.stems(following)
    }
