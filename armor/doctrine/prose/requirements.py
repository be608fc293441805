"""Cutting provisions into single requirements, each with what changes its meaning."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from armor.doctrine.prose import wording
from armor.doctrine.prose.commands import is_command, is_predicate
from armor.doctrine.prose.headings import is_title_case
from armor.doctrine.prose.levels import Subdivision
from armor.english import has_modal, qualifies, split_sentences

_LONG = 110
"""Words past which a sentence that only points back starts a requirement of its own."""
_LONGEST_LIST = 220
"""Words past which a list of conditions is cut into its items after all."""
_LONGEST_SENTENCE = 600
"""The same for conditions whose verb comes after them. Each item then takes the verb."""
_SHORT_LIST = 110
"""The same for alternatives whose verb comes after them."""
_FINISHED = re.compile(r"[.;:!][”’\"')\]]*$")
_AND = re.compile(r"[;,] and,?$")
_OR = re.compile(r"[;,] or,?$")
_LAST_BUT_ONE = re.compile(r"[;,] (?:and|or),?$")
_ENTRY = re.compile(r"(?:[a-z][\w-]* ){0,4}[a-z][\w-]*(?: \(\w+\))?(?:\.| ?(?:--|[—–])) ?[A-Z]")
"""Of a glossary that gives its terms in small letters."""
_OPEN_PROVISO = re.compile(r"\b(?:provided|except)(?:,? (?:however|further))?,? that[:—]?$")
_OFFENDER = re.compile(r"(?i)\bwho(?:so)?ever\b")
_SUBJECT_ALONE = re.compile(r"\b(?:[Ww]hoever|who|[Ii]f|[Ww]here)\b")


@dataclass(frozen=True, slots=True)
class Requirement:
    provision: Subdivision
    """Where it begins, and so how it is cited."""
    lead_in: str | None
    text: str
    page_start: int | None
    page_end: int | None
    is_first: bool = False
    """Of its paragraph, so that it goes on from the lead-in."""


def find_requirements(provisions: Sequence[Subdivision]) -> list[Requirement]:
    """In reading order, though a list may be interrupted by a paragraph that is no part of it."""
    rules = sorted(_of_provisions(provisions, None), key=lambda rule: rule.provision.order)
    # A proviso may have the next number: "…; provided, however, that", "(3) An employee may not…".
    return [
        _extended(rule, following) if _OPEN_PROVISO.search(rule.text[-30:]) else rule
        for rule, following in pairwise(rules)
    ] + rules[-1:]


def _of_provisions(provisions: Sequence[Subdivision], lead_in: str | None) -> list[Requirement]:
    found: list[Requirement] = []
    previous: Subdivision | None = None
    # Items are parallel, so one verb that is known vouches for the others.
    are_duties = bool(lead_in) and any(is_command(each.text) for each in provisions)
    for provision in provisions:
        if wording.is_illustration(provision.text):
            previous = None
            continue
        passages = _passages(provision)
        opening = passages.pop() if provision.items else None
        follows = bool(found and previous and _is_next_paragraph(found[-1], previous, provision))
        for passage in passages:
            if lead_in and _goes_on_from(lead_in, passage):
                passage = replace(passage, lead_in=lead_in)
            if follows and passage.is_first and _belongs_with(found[-1].text, passage.text):
                found[-1] = _extended(found[-1], passage)
            elif _counts(passage) or (are_duties and _is_an_item(passage)):
                found.append(passage)
        if opening and provision.items[0].paragraph.in_table:
            # Unlike a list, a table may follow a sentence that is a rule by itself.
            opening = replace(opening, lead_in=lead_in if opening.is_first else None)
            whole = " ".join(filter(None, [lead_in, opening.text]))
            rows = _of_provisions(provision.items, whole)
            is_a_rule = opening.text.endswith(".") or not any(row.lead_in for row in rows)
            found += [opening, *rows] if is_a_rule and _counts(opening) else rows
        elif opening:
            subject = None if lead_in else _first_subject(previous, provision)
            if subject and found and found[-1].text == subject:
                found.pop()
            found += _of_list(provision, lead_in or subject, opening.text)
        previous = provision
    return found


def _is_an_item(passage: Requirement) -> bool:
    text = wording.without_tag(passage.text)
    is_worded = wording.count_words(text) > 2 and _FINISHED.search(text[-4:])
    return bool(is_worded) and passage.is_first and passage.provision.is_numbered


def _goes_on_from(lead_in: str, passage: Requirement) -> bool:
    """A later sentence of an item keeps the lead-in, unless the first has used it up."""
    if passage.provision.paragraph.in_table:
        return passage.provision.paragraph.is_row
    if wording.restates_the_subject(passage.text, lead_in):
        return False
    is_used_up = wording.wants_an_object(lead_in) or is_predicate(passage.provision.text)
    is_whole = has_modal(passage.text[1:]) or wording.states_a_rule(passage.text)
    needs_it = (
        is_command(passage.text) or is_predicate(passage.text) or wording.points_back(passage.text)
    )
    return passage.is_first or not (is_used_up and is_whole) or needs_it


def _first_subject(previous: Subdivision | None, provision: Subdivision) -> str | None:
    """Two paragraphs may share a verb: "Whoever takes…; or", "Whoever pays…—", "Shall be fined"."""
    is_open = previous and not previous.items and not provision.is_numbered
    return previous.text if previous and is_open and _OR.search(previous.text) else None


def _passages(provision: Subdivision) -> list[Requirement]:
    """Its sentences, each joined to the one before if it needs it."""
    paragraph = provision.paragraph
    if paragraph.is_row:
        pages = paragraph.page_at(0), paragraph.page_at(len(paragraph.text))
        return [Requirement(provision, None, paragraph.text, *pages, is_first=True)]
    passages: list[Requirement] = []
    for start, end in split_sentences(paragraph.text, provision.start):
        text = paragraph.text[start:end]
        pages = paragraph.page_at(start), paragraph.page_at(end - 1)
        sentence = Requirement(provision, None, text, *pages, is_first=not passages)
        leads_in = bool(provision.items) and end == len(paragraph.text)
        if passages and _belongs_with(passages[-1].text, text, leads_in):
            passages[-1] = _extended(passages[-1], sentence)
        else:
            passages.append(sentence)
    return passages


def _belongs_with(before: str, sentence: str, leads_in: bool = False) -> bool:
    if wording.count_words(before) < 4 or sentence.startswith(("(", "[", "and ", "or ")):
        return True
    if before.endswith(".") and is_title_case(before):  # a term, and then its definition
        return True
    if leads_in and has_modal(before):  # or that rule would be in no clause of its own
        return False
    if qualifies(sentence) or (not leads_in and wording.narrows_a_term(sentence)):
        return True
    length = wording.count_words(before) + wording.count_words(sentence)
    return length <= _LONG and wording.points_back(sentence)


def _is_next_paragraph(last: Requirement, previous: Subdivision, provision: Subdivision) -> bool:
    if provision.paragraph.in_table or previous.paragraph.in_table:
        return False
    adjacent = not previous.items and last.text.endswith(previous.text[-20:])
    same_place = (previous.citation, previous.heading) == (provision.citation, provision.heading)
    return adjacent and not provision.is_numbered and (same_place or provision.text[0].islower())


def _extended(first: Requirement, second: Requirement) -> Requirement:
    return replace(first, text=f"{first.text} {second.text}", page_end=second.page_end)


def _counts(passage: Requirement) -> bool:
    text, enacted = passage.text, passage.provision.is_enacted
    if not re.search(r"[^\W\d]{3}", text) or re.search(r"(?:[._…] ?){6}|^\[.*\]\.?$", text):
        return False  # a blank in a form, or an editor's note
    if passage.provision.paragraph.in_table:
        return _counts_in_a_table(passage)
    if passage.lead_in and passage.is_first:
        is_duty = is_predicate(text) or is_command(text)
        return enacted or is_duty or wording.states_a_rule(f"{passage.lead_in} {text}")
    if text.endswith("?"):  # No rule, unless one leads up to it: "Officers must ask: Is it needed?"
        return ": " in text and has_modal(text.rpartition(": ")[0][1:])
    if wording.count_words(text) < 3 or re.fullmatch(r"\(.*\)\.?", text):
        return False
    is_entry = enacted and passage.is_first and _ENTRY.match(text)
    if text[0].islower() and not (passage.provision.is_numbered or is_entry):
        return False
    if not _FINISHED.search(wording.without_tag(text)[-4:]):
        return has_modal(text) and wording.count_words(text) > 4
    if enacted and wording.count_words(text) > 4:
        return True
    return wording.states_a_rule(text) or (passage.provision.is_numbered and is_command(text))


def _counts_in_a_table(passage: Requirement) -> bool:
    text, provision = passage.text, passage.provision
    if not provision.paragraph.is_row:
        is_whole = text[0].isupper() and "." in text[-3:]
        return is_whole and has_modal(text[1:]) and wording.count_words(text) > 4
    is_law = provision.is_enacted or (provision.citation or "").startswith("Schedule")
    if is_law and (passage.lead_in or re.search(r": [^;]*\d", text)):
        return True
    return has_modal(text) or wording.states_a_rule(passage.lead_in or "")


def _of_list(provision: Subdivision, outer: str | None, opening: str) -> list[Requirement]:
    """`opening` is the sentence that leads in to the items, and `outer` what leads in to that."""
    lead_in = " ".join(filter(None, [outer, opening]))
    end = _end_of_sentence(provision.items)
    items, after = provision.items[:end], _of_provisions(provision.items[end:], outer)
    parts = [part for item in items for part in (item, *_descendants(item))]
    text = " ".join(part.paragraph.text for part in parts)
    if wording.count_words(text) <= _longest_whole(items, lead_in, opening):
        first, last = parts[0].paragraph, parts[-1].paragraph
        pages = first.page_at(0), last.page_at(len(last.text))
        whole = Requirement(provision, lead_in, text, *pages, is_first=True)
        return [whole, *after] if _counts(whole) else after
    if _has_closing_words(items, opening):
        return _each_closed(items, lead_in, outer) + after
    return _of_provisions(items, lead_in) + after


def _end_of_sentence(items: Sequence[Subdivision]) -> int:
    """Paragraphs may be numbered on after the full stop of "(1) …; or (2) …."."""
    for index in range(2, len(items)):
        before, last, item = items[index - 2 : index + 1]
        has_ended = not last.items and last.text.endswith(".") and _LAST_BUT_ONE.search(before.text)
        is_sentence = item.is_numbered and item.text[0].isupper() and has_modal(item.text)
        if has_ended and is_sentence:
            return index
    return len(items)


def _has_closing_words(items: Sequence[Subdivision], opening: str) -> bool:
    is_closed = items[0].is_numbered and not items[-1].is_numbered
    return is_closed and wording.closes_a_list(items[-1].text, opening)


def _longest_whole(items: Sequence[Subdivision], lead_in: str, opening: str) -> int:
    """Up to how many words the list stays whole, since one item alone would misstate it."""
    *earlier, last = items
    if not earlier or not earlier[0].is_numbered:
        return 0
    if _has_closing_words(items, opening):
        joint = _last_words(earlier[-2]) if len(earlier) > 1 else ""
        # With neither "and" nor "or", offences are alternatives and conditions are not.
        alternatives = _OR.search(joint) or (_OFFENDER.search(opening) and not _AND.search(joint))
        return _SHORT_LIST if alternatives else _LONGEST_SENTENCE
    if not last.is_numbered:
        return 0
    has_a_verb = has_modal(opening) or any(has_modal(e.text) for e in earlier)
    is_subject = not has_a_verb and opening[0].isupper() and _SUBJECT_ALONE.search(opening)
    if is_subject and wording.ends_with_the_verb(_last_words(last)):
        return _LONGEST_SENTENCE
    if any(not each.is_numbered and each.text.endswith((":", "—")) for each in earlier):
        return _LONGEST_SENTENCE  # its verb stands between two lists
    cumulative = bool(_AND.search(earlier[-1].text)) or "following conditions" in lead_in
    is_one = wording.opens_exceptions(lead_in) or (cumulative and wording.opens_conditions(lead_in))
    return _LONGEST_LIST if is_one else 0


def _each_closed(
    items: Sequence[Subdivision], lead_in: str, outer: str | None
) -> list[Requirement]:
    """Each item, followed by the words that close the list. Dots stand for the items between."""
    closing, *rest = _passages(items[-1])
    found = []
    for rule in _of_provisions(items[:-1], lead_in):
        if rule.is_first and rule.lead_in:
            is_last = rule.text.endswith(_last_words(items[-2])[-40:]) and not _LAST_BUT_ONE.search(
                rule.text
            )
            words = closing.text if is_last else f"… {closing.text}"
            rule = _extended(rule, replace(closing, text=words))
        found.append(rule)
    return found + [rule for each in rest if _counts(rule := replace(each, lead_in=outer))]


def _last_words(item: Subdivision) -> str:
    return _last_words(item.items[-1]) if item.items else item.text


def _descendants(provision: Subdivision) -> Iterator[Subdivision]:
    for item in provision.items:
        yield item
        yield from _descendants(item)
