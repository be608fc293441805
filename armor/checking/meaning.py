"""With no judge: whether a provision says what is claimed, by its words and then by entailment.

A small entailment model doubts many a fair summary, and knows nothing of applying a rule to facts.
So its doubt alone accuses only a sentence that says what the provision says.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest

import numpy as np

from armor import english
from armor.checking import restating, words
from armor.checking.documents import Sentence
from armor.checking.entailment import Entailment
from armor.checking.existence import Cited
from armor.checking.ruling import OF_MEANING, Ruling
from armor.checking.statements import Statement

_READ = 8
"""Sentences of the cited provision, at most: a summary draws on several."""
_SURE = 0.7
"""The probability at which the entailment model is believed."""
_SOUND, _UNSOUND = 0.72, 0.3
"""Between these chances that a claim is sound, a person decides."""
_MARGIN = 0.12
"""By which a sentence must fit better than another, to count as the better."""
_NEAR = 0.15
"""A sentence that fits worse than the best by more than this only slows a small model."""
_POOR = 0.35
"""The fit of a document's best sentence, where it is silent on the subject."""
_CLOSE = 0.56
"""The fit from which two sentences are about the same rule."""
_LONGEST_PREMISE, _LONGEST_LEAD_IN = 1000, 250
_SECOND_CLAUSE = re.compile(r"^[^:]*;|, (?:and|but)\b")
_APPLIES_IT = re.compile(r"(?i)\b(?:your?|s?he|him|her)\b")
_EXCEPTS = re.compile(rf"\b(?:{english.EXCEPT}|provided that|but)\b")


def chance_of(signals: Sequence[float]) -> float:
    """That a claim is sound, by a logistic regression: `benchmarks/checking.py fit`."""
    return 1 / (1 + math.exp(-1.21 - float(np.dot(signals, (0.3, -3.94, -8.57, -8.12, -3.96)))))


def weigh(
    said: Statement,
    cited: Cited,
    fits: dict[Sentence, float],
    model: Callable[[str, str], Entailment],
    question: str,
) -> Ruling:
    """`fits` are those of the statement to each sentence of the sources."""
    text, fit = said.text, fits.__getitem__
    paragraph, section = map(set, cited)
    inside = nlargest(_READ, cited.paragraph, fit)
    rivals = nlargest(_READ, (each for each in fits if each not in paragraph), fit)
    own, best = restating.closest(text, inside), inside[0]
    if ruling := _by_its_words(text, own, best, rivals):
        return ruling
    answer = model(_excerpt([each for each in inside if fit(each) >= fit(best) - _NEAR]), text)
    entails, is_entailed = min(max(answer.entails, 0.003), 0.997), answer.entails >= _SURE
    nearby = max(map(fit, paragraph | section))
    # By how much another provision fits better. In a short document, the best may still be poor.
    lead = max([_POOR, *(fit(s) for s in cited.document.sentences if s not in section)]) - nearby
    wording = " ".join(each.wording for each in cited.section)
    # "One" is as often a pronoun.
    is_new = bool(words.numbers(text) - words.numbers(wording) - {1})
    leads = max(lead, -2 * _MARGIN), nearby - fit(best)
    chance = chance_of([math.log(entails / (1 - entails)), answer.contradicts, *leads, is_new])
    # A few changed words, or an exception of its own, leave it as like the provision as ever.
    is_altered = not is_entailed and (own.share >= restating.CLOSE or _EXCEPTS.search(text))
    if chance >= _SOUND and not (is_new or is_altered or restating.swaps_numbers(text, wording)):
        reason = "the provision entails it" if is_entailed else "this provision fits it best"
        return Ruling("supported", reason, best, chance)
    if not is_entailed and _moves_a_limit(said, cited, question):
        return Ruling("unsupported", restating.ANOTHER_NUMBER, best, 1 - chance)
    if chance <= _UNSOUND and _may_be_accused(said, answer, lead, fit(best)):
        for rival in rivals[:2]:
            is_better = fit(rival) >= max(_CLOSE, fit(best) + _MARGIN / 2)
            if is_better and model(_excerpt([rival]), text).entails >= _SURE:
                return Ruling("misattributed", OF_MEANING["misattributed"], rival, 1 - chance)
        if said.part == "reported" or lead >= fit(best) or not _SECOND_CLAUSE.search(text):
            return Ruling("unsupported", OF_MEANING["unsupported"], best, 1 - chance)
    return Ruling("unsure", OF_MEANING["unsure"], best, chance)


def _by_its_words(
    text: str, own: restating.Restatement, best: Sentence, rivals: Sequence[Sentence]
) -> Ruling | None:
    at_home_first = sorted(rivals, key=lambda each: each.document is not best.document)
    other = restating.closest(text, [*at_home_first, best])
    if own.verdict == "supported" or (own.verdict != "unsure" and own.share >= other.share - 0.1):
        return own.ruling
    # The citation may be one that the restated sentence itself makes.
    refers = rf"(?:Articles?|[Ss]ections?|§) [\d, ]*\b{re.escape('.'.join(best.section))}\b"
    is_theirs = other.verdict == "supported"
    if other.share >= restating.CLOSE and re.search(refers, other.sentence.wording):
        verdict = "supported" if is_theirs else "unsure"
        return Ruling(verdict, "the source itself refers to it there", other.sentence, other.share)
    is_far = own.share < restating.CLOSE and len(words.stems(text)) > 4
    if is_theirs and other.share > 0.9 and is_far:
        reason = "these are another provision's words"
        return Ruling("misattributed", reason, other.sentence, other.share)
    return None


def _may_be_accused(said: Statement, answer: Entailment, lead: float, fit: float) -> bool:
    """The less that a sentence puts in the provision's mouth, the more it takes."""
    if said.part == "mentioned":
        return lead >= fit and len(words.stems(said.text)) > 3
    is_denied = answer.contradicts >= _SURE and not _APPLIES_IT.search(said.text)
    return said.part == "reported" or is_denied or lead >= _MARGIN


def _moves_a_limit(said: Statement, cited: Cited, question: str) -> bool:
    """It has days or dollars that the provision and the question lack, and none that it has."""
    ours = restating.quantities(said.text, only_limits=said.part not in ("reported", "subject"))
    # An example's amounts are no limits, and it is in no clause.
    theirs, anywhere = (
        restating.quantities(" ".join(each.wording for each in sentences if each.clause_id))
        for sentences in cited
    )
    kept = {unit for number, unit in anywhere if number in words.numbers(said.text)}
    new = {unit for number, unit in ours - anywhere if number not in words.numbers(question)}
    return bool((new - kept) & {unit for _, unit in theirs})


def _excerpt(sentences: Sequence[Sentence]) -> str:
    """The first, and each other that still fits, in the document's order."""

    def parts(own: Sentence) -> list[str]:
        """An item says nothing without its lead-ins, nor a lead-in without its first items."""
        items = [each.text for each in own.following(3) if each.lead_in.endswith(own.text)]
        return [*(each[-_LONGEST_LEAD_IN:] for each in own.lead_ins if each), own.text, *items]

    def joined(some: Iterable[Sentence]) -> str:
        in_order = sorted(some, key=lambda each: each.position)
        return " ".join(dict.fromkeys(part for each in in_order for part in parts(each)))

    kept = [sentences[0]]
    for each in sentences[1:]:
        if len(joined([*kept, each])) <= _LONGEST_PREMISE:
            kept.append(each)
    return joined(kept)[:_LONGEST_PREMISE]
