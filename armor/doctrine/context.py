"""A provision with all that qualifies it: its exceptions, its definitions and what it refers to.

Writers, verifiers and the guard are shown all that may bear on a clause, and judge for themselves.
The comparison of editions has no such judge, so it reads more narrowly.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, takewhile
from typing import Literal

from rapidfuzz.distance import Prefix

from armor import english
from armor.doctrine.citations import OTHER_CODE, Steps, references_in, section_of, steps_of
from armor.records.questions import Clause

Role = Literal["exception", "reference", "definition", "same paragraph"]

CHARACTERS: dict[Role, int] = {
    "exception": 3600,
    "reference": 1500,
    "definition": 2000,
    "same paragraph": 1200,
}
"""How much of each a prompt shows. A provision that does not fit is left out, never cut."""

_NEIGHBOURS = 12
"""Clauses. Further off, an exception that names no provision is one to something else."""
_EXCEPTS = re.compile(rf"(?i)\b{english.EXCEPTS}\b")
_EXCEPTED = re.compile(rf"(?i)\b{english.EXCEPT}\b(?:[^.,;:]|\.(?=\w)|,(?= [(\d]))*")
_ENDS_IT = re.compile(r"protection\b.* shall (?:not |only )?cease")
_HEADS_EXCEPTIONS = re.compile(r"(?i)\b(?:exception|exemption|exclusion)s?\b")
_LIMITS = re.compile(rf"(?i)\b(?:not|only|{english.EXCEPT})\b")
_PLAINLY_LIMITS = re.compile(rf"(?i)\b(?:only|{english.EXCEPT}|{english.EXCEPTS})\b")
_CONFINES = re.compile(rf"{_PLAINLY_LIMITS.pattern}|\b(?:not?|if|appl(?:y|ies))\b")
_NEXT_STATEMENT = re.compile(r"(?:, and|;) (?=an? |the )")
_ITS_SECTION = re.compile(r"(?i)\b(?:by|of|in|^) ?(?:this|the present) (?:article|section|rule)\b")
_POINTS_BACK = re.compile(
    r"(?i)\bsuch\b(?!(?: \w+){0,3} as\b)|^(?:they|s?he|it|this|that)\b"
    r"|\b(?:these|said|aforesaid|latter|preceding|foregoing|above)\b"
)
_DEFINES = re.compile(
    r"(?:^|: )(?:An? |The term |The )?(?:[“\"‘]([^”\"’]{3,50})[”\"’](?: (?:and|or) \S[^”\"’]+\S)?"
    r"|([\w’' -]{3,50}?))(?: \([^()]+\))?,?"
    r" (?:(?:shall )?means?(?! (?:of|or)\b)|(?:is|are) defined as|has the meaning)\b"
    r"|[“\"‘]([^”\"’]{3,50})[”\"’] (?:means?|includes|refers to|is|are)\b"
)
_GLOSSARY = re.compile(r"(?i)defini|terminolog|glossary")
_ENTRY = re.compile(
    r"(?:An? )?([\w’' -]{3,50}?)(?: \([^()]+\))?(?:\.(?: |$)| (?:includes|refers|is an?y?) )"
)
_NO_TERM = re.compile(rf"(?:the )?term\b|{english.FUNCTION_WORD}\b|.*\b{english.FUNCTION_WORD}$")
_OVERRIDDEN = re.compile(r"(?i)\b(?:notwithstanding|by way of derogation)\b(?:[^,]|,(?= [(\d]))*")
_MENTIONED = re.compile(r"(?i)\b(?:waiver|exemption|exception)s?\b(?! (?:to|of|from|for)\b)")
_RELIED_ON = re.compile(
    r"(?i)\b(?:as (?:\w+ ){1,2}in|pursuant to|in accordance with|under) (?:§+|\w+(?= [(\d]))"
)
_SUCH_AGAIN = re.compile(r"(?i)\b(\w{4,}?)s?\b.*\bsuch (?=\1)")
_REPORTS_LAW = re.compile(rf"(?:[\w ]+, )?\d+ {OTHER_CODE}|[^.]+\(\d+ {OTHER_CODE}[^A-Za-z]*$")
_SCOPE = re.compile(r"(?i)purposes? of this (paragraph|section|article|subpart)\b")


@dataclass(frozen=True)
class Related:
    role: Role
    clause: Clause


class Contexts:
    """Finds, among the clauses of a clause's own document, those that change its meaning."""

    def __init__(self, clauses: Iterable[Clause], *, narrow: bool = False) -> None:
        documents = defaultdict(list)
        for clause in clauses:
            documents[clause.document_sha256, clause.document].append(clause)
        kind = _NarrowDocument if narrow else _Document
        self._documents = {key: kind(own) for key, own in documents.items()}

    def all_of(self, clause: Clause) -> list[Related]:
        """Every such clause, once, in the order of `Role` and then of its bearing."""
        document = self._documents[clause.document_sha256, clause.document]
        found: dict[Role, Iterable[Clause]] = {
            "exception": document.exceptions(clause),
            "reference": document.referred_to(clause),
            "definition": document.definitions(clause),
            "same paragraph": document.paragraph(clause),
        }
        related: dict[str, Related] = {}
        for role, others in found.items():
            for other in others:
                related.setdefault(other.clause_id, Related(role, other))
        related.pop(clause.clause_id, None)
        return [*related.values()]

    def of(self, clause: Clause) -> list[Related]:
        """As many of them as a prompt has room for. Items that follow another lose its lead-in."""
        shown: list[Related] = []
        for role, group in groupby(self.all_of(clause), lambda each: each.role):
            room, lead_in = CHARACTERS[role], None
            for each in group:
                own = each.clause.lead_in
                other = replace(each.clause, lead_in=None) if own == lead_in else each.clause
                if len(other.whole_text) <= room:
                    room, lead_in = room - len(other.whole_text), own
                    shown.append(Related(role, other))
        return shown


class _Document:
    def __init__(self, clauses: Sequence[Clause]) -> None:
        self.clauses = clauses
        self.places = {clause.clause_id: place for place, clause in enumerate(clauses)}

    def exceptions(self, clause: Clause) -> Iterator[Clause]:
        steps, section = steps_of(clause.citation), section_of(clause.citation)
        for each in [clause, *self._opening(clause)]:
            for words in _EXCEPTED.findall(each.whole_text):
                yield from self._all_named(words, each, clause)
        naming = [
            other
            for length in range(len(steps), 0, -1)
            for other in self._qualifying.get(steps[:length], ())
            if not _are_items_of_one_list(clause, other)
        ]
        yield from naming
        for other in self._beside(clause, range(1, _NEIGHBOURS + 1)):
            is_open = _EXCEPTS.search(other.text) and not any(references_in(other.text, ""))
            is_own = other.citation == clause.citation
            if (english.qualifies(other.text) or is_open) and (
                is_own or not (_are_items_of_one_list(clause, other) or _is_apart(clause, other))
            ):
                yield other
        within = self._under.get(section, [])
        yield from (c for c in within if c.heading != clause.heading and not _is_apart(clause, c))
        # A treaty ends a protection in the article after the one that grants it.
        after = self.places[within[-1].clause_id] + 1 if within else len(self.clauses)
        yield from (c for c in self.clauses[after : after + 1] if _ENDS_IT.search(c.text))
        # "This section makes exceptions to § 2": they stand in the rest of that section.
        for other in naming:
            theirs = section_of(other.citation)
            if (
                theirs != section
                and theirs == steps_of(other.citation)
                and self._opens_exceptions(other, clause)
            ):
                yield from _nearest_first(self._under.get(theirs, ()), clause)

    def referred_to(self, clause: Clause) -> Iterator[Clause]:
        last = clause
        for other in self._beside(clause, range(-1, -4, -1)):
            if not self._points_back(last.text):
                break
            yield (last := other)
        yield from self._all_named(clause.whole_text, clause, clause)
        yield from filter(self._governs, self._opening(clause))

    def definitions(self, clause: Clause) -> Iterator[Clause]:
        """Longer terms first, as the less obvious. Of a term's definitions, the nearest."""

        def distance(other: Clause) -> tuple[int, int]:
            shared = Prefix.similarity(clause.citation, other.citation)
            return -shared, abs(self.places[other.clause_id] - self.places[clause.clause_id])

        for term in self._terms_used(clause):
            if fitting := [each for each in self._terms[term] if _defines_for(each, clause)]:
                yield from self._whole_definition(min(fitting, key=distance))

    def paragraph(self, clause: Clause) -> Iterator[Clause]:
        for step in (-1, 1):
            near = self._beside(clause, range(step, step * _NEIGHBOURS, step))
            yield from (other for other in near if other.citation == clause.citation)

    def _points_back(self, text: str) -> bool:
        return bool(_POINTS_BACK.search(text))

    def _limited_by(self, clause: Clause, text: str) -> Iterable[Steps]:
        """One whose subject is a provision ("Paragraph 1 binds only ...") limits it in any way."""
        is_about_it = any(references_in(" ".join(text.split()[:2]), clause.citation))
        heads = _heads_exceptions(clause) and not clause.citation.endswith(")")
        return self._named(text, clause) if is_about_it or heads or _EXCEPTS.search(text) else ()

    def _opens_exceptions(self, opening: Clause, clause: Clause) -> bool:
        return _heads_exceptions(opening)

    def _governs(self, opening: Clause) -> bool:
        return any(self._named(opening.text, opening))

    def _limits_its_section(self, clause: Clause) -> bool:
        is_limit = _LIMITS.search(clause.text) and not any(references_in(clause.text, "§ 0"))
        return bool(is_limit and _ITS_SECTION.search(clause.text))

    def _terms_used(self, clause: Clause) -> list[str]:
        text = f" {_plain(clause.whole_text)} "
        return sorted((t for t in self._terms if f" {t} " in text), key=len, reverse=True)

    def _opening(self, clause: Clause) -> list[Clause]:
        """The words before a section's first paragraph govern all of it."""
        section = section_of(clause.citation)
        within = self._under.get(section, []) if steps_of(clause.citation) != section else []
        return [*takewhile(lambda other: steps_of(other.citation) == section, within)]

    def _whole_definition(self, first: Clause) -> Iterator[Clause]:
        """With its items and exclusions, up to the next term, and with one that it borrows."""
        yield first
        steps, term = steps_of(first.citation), _term_in(first)
        for other in self._beside(first, range(1, len(self.clauses))):
            is_under = steps_of(other.citation)[: len(steps)] == steps
            if _term_in(other) != term and (_term_in(other) or not is_under):
                break
            yield other
        if "has the meaning" in first.text:
            for named in self._named(first.text, first):
                yield from self._under[named]

    def _beside(self, clause: Clause, offsets: range) -> Iterator[Clause]:
        """As far as its section goes."""
        section = section_of(clause.citation)
        for place in (self.places[clause.clause_id] + offset for offset in offsets):
            if not (section and 0 <= place < len(self.clauses)):
                return
            if section_of(self.clauses[place].citation) != section:
                return
            yield self.clauses[place]

    def _all_named(self, text: str, within: Clause, clause: Clause) -> Iterator[Clause]:
        for steps in self._named(text, within):
            if steps != section_of(clause.citation):
                yield from _nearest_first(self._under[steps], clause)

    def _named(self, text: str, clause: Clause) -> Iterator[Steps]:
        for meanings in references_in(text, clause.citation):
            # A list that is one clause is cited as a whole, so its items are found under it.
            wider = [m[:-1] for m in meanings if m[:-1] in self._cited and len(m) > 2]
            if steps := next((m for m in (*meanings, *wider) if m in self._under), None):
                yield steps

    @cached_property
    def _cited(self) -> set[Steps]:
        return {steps_of(clause.citation) for clause in self.clauses}

    @cached_property
    def _under(self) -> dict[Steps, list[Clause]]:
        under = defaultdict(list)
        for clause in self.clauses:
            steps = steps_of(clause.citation)
            if section := section_of(clause.citation):
                for length in range(len(section), len(steps) + 1):
                    under[steps[:length]].append(clause)
        return dict(under)

    @cached_property
    def _qualifying(self) -> dict[Steps, list[Clause]]:
        """By the provision that they name and limit."""
        qualifying = defaultdict(list)
        for clause in self.clauses:
            for steps in self._limited_by(clause, _EXCEPTED.sub("", clause.whole_text)):
                qualifying[steps].append(clause)
            if self._limits_its_section(clause):
                qualifying[section_of(clause.citation)].append(clause)
        return qualifying

    @cached_property
    def _terms(self) -> dict[str, list[Clause]]:
        """For each term, the first clause of each of its definitions."""
        terms = defaultdict(list)
        for term, clauses in groupby(self.clauses, _term_in):
            if term:
                terms[term].append(next(clauses))
        return terms


class _NarrowDocument(_Document):
    """Without that which helps a reader, but on which the clause's meaning does not depend."""

    def exceptions(self, clause: Clause) -> Iterator[Clause]:
        """Also a subpart that it excepts, and what the rest of a definition leaves out of it."""
        yield from (each for each in super().exceptions(clause) if self._reaches(each, clause))
        excepted = " ".join(_EXCEPTED.findall(clause.whole_text))
        for letter in re.findall(r"\b[Ss]ubpart ([A-Z])\b", excepted):
            hundred = "".join(section_of(clause.citation)[:1]) + f".{ord(letter) - 64}"
            yield from (each for each in self.clauses if _number(each)[:-2] == hundred)
        if _term_in(clause):
            yield from (each for each in super().paragraph(clause) if _LIMITS.search(each.text))

    def referred_to(self, clause: Clause) -> Iterator[Clause]:
        """Also what its section denies, and the paragraph above it if that gave it no lead-in."""
        steps, section = steps_of(clause.citation), section_of(clause.citation)
        opening, within = self._opening(clause), self._under.get(section, ())
        for other in super().referred_to(clause):
            if other not in opening or self._reaches(other, clause):
                yield other
        for other in filter(super()._limits_its_section, within):
            if not _are_items_of_one_list(clause, other) and self._reaches(other, clause):
                yield other
        if not (clause.lead_in or clause.citation.endswith(" note")) and steps[:-1] != section:
            yield from (each for each in within if steps_of(each.citation) == steps[:-1])

    def paragraph(self, clause: Clause) -> Iterator[Clause]:
        """Another rule of the same paragraph does not change what this one requires."""
        return iter(())

    def _reaches(self, other: Clause, clause: Clause) -> bool:
        """What limits a section's rules leaves its definitions and notes as they are.

        That is, unless one names the other, they stand together, or it speaks of the term defined.
        """
        steps, term = steps_of(clause.citation), _term_in(clause)
        speaks_of_it = term and f" {term} " in f" {_plain(other.whole_text)} "
        if speaks_of_it or other in self._all_named(clause.whole_text, clause, clause):
            return True
        named = [s for s in self._named(other.whole_text, other) if s == steps[: len(s)]]
        if not named and _defines(other) and _term_in(other):
            return False
        places = (*named, steps_of(other.citation.removesuffix(" note")))
        depth = len(section_of(clause.citation))
        is_near = any(len(s) > depth and s[: len(steps)] == steps[: len(s)] for s in places)
        is_advice = clause.citation.endswith(" note") and not english.has_modal(clause.text)
        return is_near or not (is_advice or _defines(clause))

    def _points_back(self, text: str) -> bool:
        """In "a claim, or any such claim" it points no further than its own words."""
        return super()._points_back(_SUCH_AGAIN.sub(lambda m: m[0][:-5], text))

    def _limited_by(self, clause: Clause, text: str) -> Iterable[Steps]:
        """To speak of "a waiver under § 2" is to rely on § 2, and makes no exception to it."""
        rest = _OVERRIDDEN.sub("", text)
        if not _EXCEPTS.search(_MENTIONED.sub("", rest)):
            text = " ".join([*_OVERRIDDEN.findall(text), _RELIED_ON.sub("", rest)])
        return super()._limited_by(clause, text)

    def _opens_exceptions(self, opening: Clause, clause: Clause) -> bool:
        """They are exceptions to what its words of exception name, not to all that it mentions."""
        parts = [part for part in _NEXT_STATEMENT.split(opening.text) if _EXCEPTS.search(part)]
        named = [steps for part in parts for steps in self._named(part, opening)]
        own = steps_of(clause.citation)
        return _heads_exceptions(opening) and (not named or any(own[: len(s)] == s for s in named))

    def _governs(self, opening: Clause) -> bool:
        """One that only sums up its section, or points elsewhere, does not."""
        return super()._governs(opening) and bool(_CONFINES.search(opening.text))

    def _limits_its_section(self, clause: Clause) -> bool:
        """Also through its lead-in. A mere "not" may deny anything, and makes it a reference."""
        limits = super()._limits_its_section
        readings = clause, replace(clause, text=clause.lead_in or "")
        return any(_PLAINLY_LIMITS.search(each.text) and limits(each) for each in readings)

    def _terms_used(self, clause: Clause) -> list[str]:
        """To say "agency designee" is not to say "agency". Another code has its own terms."""
        if _REPORTS_LAW.match(clause.text) and not english.has_modal(clause.text):
            return []
        text, used = f" {_plain(clause.whole_text)} ", []
        for term in super()._terms_used(clause):
            if f" {term} " in text and any(_defines_for(d, clause) for d in self._terms[term]):
                text = text.replace(f" {term} ", " | ")
                used.append(term)
        return used


def _term_in(clause: Clause) -> str:
    """That which it defines, or helps its lead-in to define."""
    match = _DEFINES.search(clause.text[:200]) or _DEFINES.search(clause.lead_in or "")
    if not match and _GLOSSARY.search(clause.heading or ""):
        match = _ENTRY.match(clause.lead_in or "") or _ENTRY.match(clause.text)
    term = match[match.lastindex or 0].lower() if match else ""
    return "" if _NO_TERM.match(term) else _plain(term)


def _defines(clause: Clause) -> bool:
    """And lays down no rule besides."""
    is_defining = _term_in(clause) or _GLOSSARY.search(clause.heading or "")
    return bool(is_defining) and not english.has_modal(clause.text)


def _number(clause: Clause) -> str:
    """Of its section. The hundred tells its subpart, as in the Code of Federal Regulations."""
    return ".".join(section_of(clause.citation))


def _defines_for(definition: Clause, clause: Clause) -> bool:
    scope = _SCOPE.search(definition.whole_text)
    ours, theirs = _number(clause), _number(definition)
    return not scope or (ours[:-2] == theirs[:-2] if scope[1] == "subpart" else ours == theirs)


def _are_items_of_one_list(one: Clause, other: Clause) -> bool:
    return bool(one.lead_in and (other.lead_in or "").startswith(one.lead_in))


def _is_apart(clause: Clause, other: Clause) -> bool:
    """A paragraph under another heading treats another thing, unless it is of exceptions."""
    own = (other.heading or "").partition(": ")[2]
    return clause.heading != other.heading and not _HEADS_EXCEPTIONS.search(own)


def _heads_exceptions(clause: Clause) -> bool:
    return bool(_HEADS_EXCEPTIONS.search(clause.heading or ""))


def _nearest_first(others: Sequence[Clause], clause: Clause) -> list[Clause]:
    """In reading order if all will fit, and else by the words that they share with the clause."""
    if sum(len(other.text) for other in others) <= CHARACTERS["exception"] * 0.75:
        return list(others)
    own = set(_plain(clause.whole_text).split())

    def overlap(other: Clause) -> float:
        words = set(_plain(other.text).split())
        return len(words & own) / (len(words | own) or 1)

    return sorted(others, key=overlap, reverse=True)


def _plain(text: str) -> str:
    return " ".join(word.removesuffix("s") for word in english.words(text))
