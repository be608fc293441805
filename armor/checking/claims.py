"""A text cut into claims: each citation with what is said of it, and every other sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from armor.checking import words
from armor.checking.citations import Citation
from armor.checking.names import Mention, Names
from armor.checking.sentences import LONGEST_SENTENCE, Said, read_sentences
from armor.checking.statements import (
    QUOTED,
    SAYS,
    Statement,
    masked,
    quotations_in,
    quoted_positions,
    statement_in,
)
from armor.records.replies import split_reasoning

_MOST_CITATIONS = 12
"""A sentence with more is only a list."""
_HEDGE = re.compile(
    r"(?i)\b(?:I (?:think|believe|guess|recall|remember)|if I (?:recall|remember)|from memory|maybe"
    r"|perhaps|probably|possibly|not (?:sure|certain)|might (?:be|say|state|specify|have|cover)"
    r"|or something|something (?:about|like))\b|\?$"
)
_DENIAL = re.compile(
    r"(?i)\b(?:no(?: such)?|not(?: in)?|nothing in) (?:the )?¤"
    r"|¤\)?(?: \w+ly)? (?:says nothing|(?:(?:does|do|is) ?n[o'’]{1,2}t|never) "
    r"(?:say|state|mention|address|cover|exist|appl|about|relevant))"
)
_IN_PASSING = re.compile(r"(?<=\w)(?<!and)(?<!but) (?:in|under|of|to|with|by|see) (?:the )?$")
_NEXT_CLAUSE = re.compile(r";|,? (?:and|but|while|whereas)\b")
_PRONOUN = re.compile(r"It\b|Th(?:is|at|e(?: same)?) (?i:article|provision|section|paragraph)\b")


@dataclass(frozen=True)
class Claim:
    sentence: str
    voice: str
    """One of `schemas.VOICES`."""
    statement: Statement
    citation: Citation | None = None
    document: Mention | None = None
    quotations: tuple[str, ...] = ()
    is_inferred: bool = False
    """Its document was named elsewhere."""
    doubt: str = ""
    """Why no fault, not even a provision that does not exist, would be proof of invention."""
    is_shared: bool = False
    """Several provisions are cited for its one statement."""
    is_reference: bool = False
    """Its citation stands inside what is said of another, so it need only exist."""

    @property
    def is_all(self) -> bool:
        """Its statement is all that its sentence says, and is said outright."""
        return self.statement.is_all and not self.is_shared and self.voice == "told"


def read_claims(text: str, names: Names, question: str = "") -> Iterator[Claim]:
    """Every sentence that a user would see gives at least one."""
    said, asked = split_reasoning(text)[0], words.letters(question)
    sentences = read_sentences(text, names)
    told = sentences if said == text.strip() else read_sentences(said, names)
    told_texts = {each.text for each in told}
    # A tag may have cut a sentence in two.
    all_texts = {each.text for each in sentences}
    sentences += [each for each in told if each.text not in all_texts]
    last: Claim | None = None
    for (sentence, mentions, cited), document in zip(
        sentences, _documents(sentences, names.find(question[:LONGEST_SENTENCE])), strict=True
    ):
        voice = "told" if sentence in told_texts else "reasoning"
        if voice == "told" and _HEDGE.search(QUOTED.sub("", sentence)):
            voice = "hedged"
        claims = []
        for each, part, is_shared in _parts(sentence, cited, mentions):
            citation = _in_context(each, last)
            named, doubt = document(citation)
            if named or citation.unit in ("art", "§", "sec") or citation.numbers[0][1:]:
                statement, quoted = statement_in(part), tuple(quotations_in(part, asked))
                if _DENIAL.search(QUOTED.sub("", part)):
                    doubt = "the sentence may deny this, and not assert it"
                inferred = named != each.document
                details = quoted, inferred, doubt, is_shared, not part
                claims.append(Claim(sentence, voice, statement, citation, named, *details))
        part = _PRONOUN.sub("¤", sentence, count=1)
        if not claims and last and SAYS.match(part):
            more = replace(last, sentence=sentence, voice=voice, statement=statement_in(part))
            claims = [replace(more, quotations=tuple(quotations_in(part, asked)))]
        own = [claim for claim in claims if not claim.is_reference]
        last = own[0] if len(own) == 1 else None
        yield from claims
        if not own and voice != "reasoning":
            yield Claim(sentence, voice, statement_in(masked(sentence, _naming(mentions))))


@dataclass(frozen=True)
class _Named:
    """The documents that the text has named up to one sentence."""

    earlier: Sequence[Mention]
    is_clear: bool
    tied: dict[str, Mention]
    """For each article's number that the text ties to one document only, that document."""

    def __call__(self, citation: Citation) -> tuple[Mention | None, str]:
        """The citation's document, and any doubt about it."""
        own = citation.document
        if own and not own.is_vague:
            return own, ""
        same = self.tied.get(citation.numbers[0][0])
        earlier = [same] if same else self.earlier
        kind = own.name.split()[-1].rstrip("s").lower() if own else ""
        fitting = [m for m in earlier if kind in m.name.lower() or " " not in m.name[3:]]
        if own and (candidates := {*own.candidates}):
            outside = [m for m in fitting if m.is_outside]
            fitting = [m for m in earlier if m in outside or candidates & {*m.sources}]
        found = fitting[-1] if len({m.sources for m in fitting}) == 1 else None
        is_clear = same or self.is_clear
        return found, "" if is_clear else "the text names several documents, and may mean another"


def _documents(sentences: Sequence[Said], in_question: Sequence[Mention]) -> Iterator[_Named]:
    by_number: dict[str, dict[tuple[int, ...], Mention]] = defaultdict(dict)
    for citation in (citation for each in sentences for citation in each.citations):
        if citation.document and not citation.document.is_vague:
            by_number[citation.numbers[0][0]][citation.document.sources] = citation.document
    tied = {n: one for n, each in by_number.items() if len(each) == 1 for one in each.values()}
    named = [m for each in sentences for m in each.mentions if not m.is_vague]
    in_question = [m for m in in_question if not m.is_vague]
    only_one = len({m.sources for m in [*named, *in_question]}) == 1
    all_known = not any(m.is_outside for m in named)
    earlier, named_at = in_question or (named[:1] if only_one else []), -2
    for position, (_, mentions, cited) in enumerate(sentences):
        if here := [m for m in [*mentions, *(c.document for c in cited)] if m and not m.is_vague]:
            earlier, named_at = here, position
        if position - named_at > 2 and not only_one:
            earlier = [m for m in earlier if not m.is_outside]
        is_clear = only_one or bool(here) or (all_known and position - named_at <= 1)
        yield _Named(earlier, is_clear, {} if here else tied)


def _in_context(citation: Citation, last: Claim | None) -> Citation:
    """After an article, "paragraph 3" is one of its own."""
    article = last.citation if last else None
    if citation.unit == "par" and not citation.document and article and article.unit == "art":
        number = (article.numbers[0][0], *citation.numbers[0])
        return replace(citation, unit="art", numbers=(number,))
    return citation


def _naming(mentions: Sequence[Mention], cited: Sequence[Citation] = ()) -> list[Mention]:
    """The names of sources, less any that is a plain word: "harbour", of harbour.pdf."""
    return [
        each
        for each in mentions
        if any(citation.document == each for citation in cited)
        or (each.sources and not (each.name.isalpha() and each.name.islower()))
    ]


def _parts(
    sentence: str, cited: Sequence[Citation], mentions: Sequence[Mention]
) -> Iterator[tuple[Citation, str, bool]]:
    """Each citation, its part of the sentence and whether it shares that. A reference has none."""
    quoted = quoted_positions(sentence)

    def is_reference(each: Citation) -> bool:
        is_tied = each.document and not each.document.is_vague
        is_lesser = each.unit not in ("art", "§", "sec") and not is_tied
        before = sentence[max(0, each.start - 30) : each.start]
        return bool(
            each.start in quoted
            or (is_lesser and not each.numbers[0][1:])
            or (_IN_PASSING.search(before) and not SAYS.match(f"¤{sentence[each.end :]}"))
        )

    own = [each for each in cited if not is_reference(each)] or [*cited]
    yield from ((each, "", False) for each in cited if each not in own)
    spans: list[Citation | Mention] = [*own, *_naming(mentions, own)]
    start, sharing = 0, list[Citation]()
    for citation, following in zip_longest(own, own[1:]):
        sharing.append(citation)
        end = len(sentence)
        if following:
            breaks = [*_NEXT_CLAUSE.finditer(sentence, citation.end, following.start)]
            if not breaks or len(own) > _MOST_CITATIONS:
                continue
            end = breaks[-1].start()
            sides = [masked(sentence, spans, *span) for span in ((start, end), (end, None))]
            if min(len(words.stems(each)) for each in sides) < 3:
                continue
        part = masked(sentence, spans, start, end)
        yield from ((each, part, len(sharing) > 1) for each in sharing)
        start, sharing = end, []
