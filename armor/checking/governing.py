"""The provisions that govern an answer: those that it cites, those that a search finds for its
question, and all that qualifies them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby

import numpy as np

from armor.checking.documents import Document, Sentence
from armor.checking.existence import Cited
from armor.checking.passages import Passages
from armor.doctrine.context import Contexts, Role
from armor.models.embeddings import Vectors

CHARACTERS = 24_000
"""How much a judge is shown. A provision that does not fit is left out, never cut."""

_LONGEST = 5000
"""Characters. A longer section is taken by its paragraphs."""
_FOUND = 6
"""The search's best provisions, which come with their qualifiers as those that are cited do."""
_CITED = 1.5
"""Its weight, where the best that the search finds has 1."""
_COST = 0.1 / _LONGEST
"""Of each character, so that one long provision does not crowd out several that fit as well."""
_ITSELF = 0.5
_BEARING: dict[Role, float] = {
    "same paragraph": 0.3,
    "exception": 0.2,
    "reference": 0.2,
    "definition": 0.15,
}
"""What each of these adds to a provision's fit, by which the room is given out."""


@dataclass(frozen=True, eq=False)
class Provision:
    """A whole article or section or, of a long one, a paragraph with its items and examples."""

    sentences: list[Sentence]

    @cached_property
    def text(self) -> str:
        first = self.sentences[0]
        lines = [", ".join(filter(None, [first.document.title, first.heading])), first.lead_in]
        for (citation, _), same in groupby(self.sentences, lambda s: (s.citation, s.paragraph)):
            lines.append(f"[{citation}] {' '.join(each.text for each in same)}")
        return "\n".join(filter(None, lines))


class Provisions:
    def __init__(self, documents: Sequence[Document], passages: Passages) -> None:
        self._passages = passages
        self._all = [each for document in documents for each in _cut(document)]
        self._at = {s: p for p in self._all for s in p.sentences}
        self._holding = {s.clause_id: p for p in self._all for s in p.sentences if s.clause_id}
        self._clauses = {c.clause_id: c for each in documents for c in each.clauses}
        self._context_of = cache(Contexts(self._clauses.values()).all_of)

    def governing(
        self, queries: Sequence[str], vectors: Vectors, cited: Sequence[Cited]
    ) -> list[Provision]:
        """In the order of the sources."""
        fits = np.array([self._fits(*each) for each in zip(queries, vectors, strict=True)])
        fit: dict[Provision, float] = dict(zip(self._all, fits.max(axis=0).tolist(), strict=True))
        weights: dict[Provision, float] = {}
        for rank, best in enumerate(np.argsort(-fits, kind="stable").T[:_FOUND]):
            weights = {self._all[n]: 1 - rank / _FOUND for n in best} | weights
        for each in cited:
            within = dict.fromkeys(self._at[sentence] for sentence in each.paragraph)
            weights |= dict.fromkeys(sorted(within, key=fit.__getitem__)[-3:], _CITED)
        bonus: dict[Provision, float] = defaultdict(float)
        for provision, weight in weights.items():
            for bearing, other in self._read_with(provision):
                bonus[other] = max(bonus[other], weight * bearing)

        def rank_of(each: Provision) -> float:
            return len(each.text) * _COST - fit[each] - bonus[each]

        chosen, room = set(), CHARACTERS
        for provision in sorted(self._all, key=rank_of)[:60]:
            if len(provision.text) <= room:
                chosen.add(provision)
                room -= len(provision.text)
        return [each for each in self._all if each in chosen]

    def qualifiers(self, sentences: Sequence[Sentence]) -> list[tuple[Role, Provision]]:
        identities = dict.fromkeys(each.clause_id for each in sentences if each.clause_id)
        return [
            (related.role, self._holding[related.clause.clause_id])
            for identity in identities
            for related in self._context_of(self._clauses[identity])
            if related.clause.clause_id in self._holding
        ]

    def _read_with(self, provision: Provision) -> Iterator[tuple[float, Provision]]:
        # An example comes with the rule that it illustrates.
        first = provision.sentences[0]
        rule = self._at[first.document.outline.get(first.number, [first])[0]]
        yield from ((_ITSELF, provision), (_ITSELF, rule))
        for role, other in self.qualifiers([*rule.sentences, *provision.sentences]):
            yield _BEARING[role], other
            # The words that open a section of exceptions name the rule that they are to.
            further = self.qualifiers(other.sentences if role == "reference" else ())
            yield from ((_BEARING[role], named) for kind, named in further if kind == role)

    def _fits(self, query: str, vector: Vectors) -> list[float]:
        """Of each provision, that of its best sentence."""
        fits = self._passages.fits(query, vector)
        return [max(fits[each] for each in provision.sentences) for provision in self._all]


def _cut(document: Document) -> list[Provision]:
    sizes = {n: sum(len(each.text) for each in under) for n, under in document.outline.items()}
    groups = defaultdict(list)
    for sentence in document.sentences:
        depths = range(max(1, len(sentence.section)), len(sentence.number) + 1)
        wholes = (sentence.number[:n] for n in depths if sizes[sentence.number[:n]] <= _LONGEST)
        groups[next(wholes, sentence.paragraph)].append(sentence)
    return [*map(Provision, groups.values())]
