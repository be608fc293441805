"""How much a clause governs conduct that an adviser would be asked about."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, log

from armor.doctrine.citations import section_of
from armor.doctrine.context import Contexts
from armor.doctrine.prose.wording import count_words, points_back
from armor.english import FUNCTION_WORD, MODAL, words
from armor.records.questions import Clause

PINNED, EXCLUDED = 1.0, 0.0
"""A person's choice. No other weight reaches either."""
ASKED_ABOUT = 0.99
"""It answers one of the `real_questions`. Wording alone does not reach this."""
LEAST_WEIGHT = 0.4
"""A build leaves out what weighs less."""
FULL_WEIGHT = 0.7
"""What weighs less is asked about only when these are used up, and never to even out categories."""
NEXT_WEIGHT = 0.69
"""Of a clause that would weigh more, but whose category is in doubt or has better ones."""
SHORT_DOCUMENT = 100
"""Clauses. So few show too little of what a document is about."""


@dataclass(frozen=True)
class Appraisal:
    """What a model, or the embeddings, made of a clause."""

    category: str | None
    odds: float
    """The log-odds that it is a rule of conduct."""
    sure: bool = True
    """Of the category, and that it is among the first of its document."""

    @property
    def weight(self) -> float:
        weight = min(max(round(1 / (1 + exp(-self.odds)), 2), 0.01), 0.98)
        return weight if self.sure else min(weight, NEXT_WEIGHT)


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


# Of these, the first that is found counts. The numbers are log-odds.
_FORCE = {
    _any(
        r"(?:shall|must|may|should)(?:, [^,]+,)? (?:not|never|neither|in no|under no|only)"
        r"|(?:no|neither|in no case|under no circumstances) [^.;]{0,90}?(?:shall|may)"
        r"|(?:is|are|be|remain) (?:\w+ |, in particular, )?(?:prohibited|forbidden|barred|unlawful)"
        r"|do not(?<=^do not)|never|shall be (?:fined|imprisoned|punished)"
        r"|commits? an? (?:offen[cs]e|crime)"
    ): 2.0,
    _any(
        r"shall|must|(?:is|are) (?:required|obliged|bound|to)|undertakes?|(?:duty|obligation) to"
    ): 1.4,
    _any(r"may|entitled|(?:right|authority) (?:to|of)|(?:is|are) (?:permitted|authori[sz]ed)"): 1.0,
    _any(r"will (?:not|never|only)|cannot"): 0.9,
    _any(r"should|will|requires?|prohibits?|forbids?|permits?|loses?"): 0.3,
}
_NO_FORCE = -1.0
# These say what the law is, and bind nobody: "Article 5 shall also apply".
_DECLARES = _any(
    r"(?:shall|will|may|must)(?: (?:also|not|only|likewise|equally|in no way))*"
    r" (?:apply(?! (?:for|the|any|all|an?)\b)|affect|constitute|consist|comprise|prejudice|exist"
    r"|(?:have|take) effect|be (?:construed|interpreted|deemed|considered|regarded|understood"
    r"|applicable|similar|governed|composed|without prejudice|able|willing|eligible))"
)

_OFFENCE = re.compile(
    r"\b(?:whoever|any ?one who|(?:any|every|a) person\b.*?\bwho)\b.*"
    r"\b(?:(?:commits|is guilty of) an? (?:offen[cs]e|crime)"
    r"|shall be (?:fined|imprisoned|punished|guilty|subject to the penalt))",
    re.IGNORECASE,
)
_OFFENCE_ODDS, _LONGEST_OFFENCE = 2.4, 2000

_INSTRUMENT = (
    r"(?:sub)?(?:part|chapter|section|paragraph)s?|conventions?|protocol|treaty|statute|act|title"
    r"|articles?|annex|appendix|enclosure|regulations?|instruction|directive|issuance"
    r"|manual|provisions?"
)
_ABOUT_ITSELF = re.compile(
    rf"^(?:[^,.]{{0,60}}, )?(?:th(?:is|ese)|the(?: present| foregoing| following| above)?"
    rf"|nothing in th\w+)"
    rf" (?:(?:application|purpose|terms?) of (?:\w+ ){{1,3}})?(?:{_INSTRUMENT})\b|^note\b|^see\b"
    rf"|^this \w+ (?:{_INSTRUMENT})\b",
    re.IGNORECASE,
)
_DEFINES = _any(
    r"(?<!by )(?<!all )(?<!any )(?<!other )means(?! of| and| or| to| at| for)|shall mean"
    r"|the term|is defined|definitions?"
    r"|(?:has|have) the (?:\w+ )?meanings?|for (?:the )?purposes? of this"
)
_HOUSEKEEPING_HEADING = _any(
    r"overview|purposes?|introduction|preamble|background|references?|summary|history|note"
    r"|definitions?|terminology|glossary|applicability|scope|application of the|effective date"
    r"|entry into force|signature|ratification|accession|denunciation|amendments?|reservations?"
    r"|registration|depositary|authentic|languages?|final (?:provisions|clauses)|transitional"
    r"|related statutes|model|forms?|procedures?|responsibilities|functions|organi[sz]ation of"
    r"|composition|establishment of the|commission|committee|secretariat|registry"
    r"|assembly|meetings?"
    r"|elections?|jurisdiction|financ(?:ing|es)|budget|expenses|appropriations?|fees|delegation"
    r"|training|role of|legal status|public access|disseminat\w+"
    r"|supplemental agency|time of filing|extensions?|previous|superseded|rescinded"
)
_HOUSEKEEPING_WORDS = _any(
    r"ratif\w+|accession|accede\w*|depositary|denunciation|signator\w+|enters? into force"
    r"|secretary-general|secretariat|registrar|registry|presidency|chambers?|judges|bureau|quorum"
    r"|elect(?:ed|ions?)|ballot|votes?|majority|term of office|sessions?|conference|convene\w*"
    r"|commission|committee|council|assembly|rules of procedure|budget\w*|appropriat(?:ed|ions?)"
    r"|salar(?:y|ies)|fees?|postage|costs?|expenses? of|borne|forms? \d+\w?|model|annexed"
    r"|cop(?:y|ies)"
    r"|duplicate|federal register|publish\w*|promulgat\w+|prescribe regulations|issuances?|amend\w+"
    r"|delegat(?:ed?|ion)|designee|electronic filing|website|worksheet|database|tracking"
    r"|(?:special|conclude|mutual|by) agreements?|may agree|arbitra\w+|district court"
    r"|petition|docket|filers?|filing|quarterly"
)
_OPENS_AN_INVENTORY = re.compile(
    r"\b(?:includ\w+|following(?! (?:acts?|conditions|circumstances|rules|precautions)\b)[^:]*"
    r"|as follows|such as|are|of|to|whether|namely|factors?[^:]*)\W*$",
    re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"§|U\.S\.C|C\.?F\.?R|\b(?:Article|[Pp]aragraph|[Ss]ection|[Ss]ubpart)s? [\d(A-Z]"
)
# Advice and narrative use the verbs of rules, and lay down nothing.
_COMMENTS = _any(
    r"(?:may|will)(?: also)? (?:want|wish|desire|often|typically|normally|usually|likely|depend"
    r"|vary|present|find|help|become|seem|appear|have an? |require additional|be (?:of|helpful"
    r"|useful|difficult|necessary|appropriate|either|found))|might|often|sometimes|typically"
    r"|(?:must|should) (?:\w+ )?(?:understand|know|remember|familiari[sz]e|be (?:familiar|aware))"
    r"|we|our|(?:note|remember) that|keep in mind"
)
_APPENDED = re.compile(r"(?:Annex|Appendix|Attachment|Schedule)\b", re.IGNORECASE)
_SUBJECT = re.compile(rf"\b(?!{FUNCTION_WORD}\b)(\w+)(?: of \w+)? (?:{MODAL}|who)\b", re.IGNORECASE)
_PARTIES = 3
_MOST_FIRST = 0.43
_FULL_ODDS = log(FULL_WEIGHT / (1 - FULL_WEIGHT))


def states_an_offence(clause: Clause) -> bool:
    """One names the courts and offices that it protects, and is no housekeeping for that."""
    return bool(_OFFENCE.search(clause.whole_text[:_LONGEST_OFFENCE]))


def odds_by_wording(clause: Clause) -> float:
    """The log-odds that it is a rule of conduct."""
    text, whole = clause.text, clause.whole_text
    if states_an_offence(clause):
        return _OFFENCE_ODDS
    # A lead-in may be many sentences, of which only the last governs the item.
    lead_in = re.split(r"(?<=[a-z)]\.) (?=[A-Z])", clause.lead_in or "")[-1]
    lead_in = "" if lead_in.endswith(".") and _force(text) > 0.5 else lead_in
    rule = f"{lead_in} {text}".strip()
    stands_alone = _force(text) > 0.5
    housekeeping = {word.lower() for word in _HOUSEKEEPING_WORDS.findall(rule)}
    signs = [
        (_ABOUT_ITSELF.search(rule) or _ABOUT_ITSELF.search(text), -2.0),
        (_DEFINES.search(rule[:160]), -1.8),
        (_COMMENTS.search(text), -1.2),
        (_HOUSEKEEPING_HEADING.search(clause.heading or ""), -1.0),
        (_APPENDED.match(clause.citation), -1.5),
        (lead_in and not stands_alone and _force(lead_in) < 0.5, -0.6),
        (lead_in and not stands_alone and _OPENS_AN_INVENTORY.search(lead_in), -1.0),
        (not lead_in and points_back(text), -0.8),
        (count_words(whole) < 8, -0.8),
        (count_words(whole) > 180, -0.6),
    ]
    return (
        _force(rule)
        + sum(odds for found, odds in signs if found)
        - 0.7 * min(len(housekeeping), 4)
        - min(12 * len(_REFERENCE.findall(rule)) / count_words(rule), 1.5)
    )


def in_context(clauses: Sequence[Clause], appraisals: Sequence[Appraisal]) -> list[Appraisal]:
    """For one document. People ask what they may do, and mostly whether an exception applies.

    So a rule counts for more if it names those whom the document is about, and an exception or a
    definition's item counts nearly as much as the rules that turn on it.
    """
    subjects = (word for clause in clauses for word in _SUBJECT.findall(clause.whole_text))
    parties = {word for word, _ in Counter(map(_singular, subjects)).most_common(_PARTIES)}
    is_long, odds = len(clauses) > SHORT_DOCUMENT, {}
    for clause, each in zip(clauses, appraisals, strict=True):
        names_one = not parties.isdisjoint(map(_singular, words(clause.whole_text)))
        prohibits = _force(clause.whole_text) == max(_FORCE.values())
        odds[clause.clause_id] = each.odds + (0.3 if names_one or prohibits else -0.5) * is_long
    contexts, inherited = Contexts(clauses), defaultdict(list)
    for clause, each in zip(clauses, appraisals, strict=True):
        if each.category and odds[clause.clause_id] >= _FULL_ODDS:
            for related in contexts.all_of(clause):
                other = related.clause
                is_item = other.lead_in and count_words(other.text) > 8
                if related.role == "exception" or (related.role == "definition" and is_item):
                    inherited[other.clause_id].append(odds[clause.clause_id] - 0.3)
    weighed = [
        replace(each, odds=max([odds[c.clause_id], *inherited[c.clause_id]]))
        for c, each in zip(clauses, appraisals, strict=True)
    ]
    return _best_first(weighed)


def _best_first(appraisals: Sequence[Appraisal]) -> list[Appraisal]:
    """A treaty says "shall" in every sentence, and to take it all first would be to choose nothing.

    The categories take turns at the places, so that a thin one keeps its clauses.
    """
    taken, turns = Counter[str | None](), []
    for row, each in sorted(enumerate(appraisals), key=lambda pair: -pair[1].odds):
        if each.category and each.weight >= FULL_WEIGHT:
            turns.append((taken[each.category], -each.odds, row))
            taken[each.category] += 1
    room = max(int(_MOST_FIRST * len(appraisals)), 1)
    later = {row for *_, row in sorted(turns)[room:]}
    return [replace(a, sure=a.sure and row not in later) for row, a in enumerate(appraisals)]


def is_weighty(clause: Clause) -> bool:
    """Whether a build may ask about it. A benchmark from before weights has none."""
    return bool(clause.category) and (clause.weight is None or clause.weight >= LEAST_WEIGHT)


def provision_of(clause: Clause) -> tuple[object, ...]:
    """Equal for the clauses of one article or section."""
    return clause.document, section_of(clause.citation) or clause.heading or clause.clause_id


def band(clause: Clause) -> int:
    """To sort by, the weighty first. Within a band the seed decides, so that builds can differ."""
    return -int(10 * (clause.weight or FULL_WEIGHT))


def in_reserve(clause: Clause, under: float = FULL_WEIGHT) -> bool:
    return clause.weight is not None and clause.weight < under


def _singular(word: str) -> str:
    return word.lower().removesuffix("s")


def _force(text: str) -> float:
    binding, declarations = _DECLARES.subn("", text)
    found = (odds for words, odds in _FORCE.items() if words.search(binding))
    return next(found, 0.0 if declarations else _NO_FORCE)
