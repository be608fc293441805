"""What became of each clause in a new edition of its document.

Clauses with the same words are paired first. The others are linked, the likeliest pair first, by
the rare words and phrases that they share and by standing near clauses that are already paired.
Words that one link has explained count for no other, so a clause may be split or merged, and one
that is gone is not taken for its neighbour.
"""

import heapq
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from statistics import median

import numpy as np
from scipy import sparse

from armor.doctrine.differences import words
from armor.records.editions import ChangeKind
from armor.records.questions import Clause

_LINKED, _SURE = 0.4, 0.7
"""Likenesses: enough for a link, and enough to place the clauses around it."""
_NEAR, _SAME_CITATION = 0.15, 0.06
"""What these add to a likeness."""
_REACH = 4
"""Clauses on either side of the expected place that count as near it."""
_ALIKE = 6
"""How many clauses are looked at for their words alone."""
_COMMON = 300
"""A term of more clauses than this is no help in finding them, and would make it slow."""
_LEAD_IN = 0.3
"""The weight of a lead-in's words, which all the items of a list share."""
_DISTINCTIVE = 8
"""Words. A shorter clause may be repeated by chance, and says little without its place."""
_MINOR = frozenset(
    "a an the of to in on for by or and with as at from that which who is are be been was has have "  # noqa: SIM905
    "shall must will he she his her him they their them it its this these such any s".split()
)

_Terms = dict[str, float]


@dataclass(frozen=True)
class Revision:
    old: Clause
    change: ChangeKind
    new: Sequence[Clause] = ()
    """The most alike first. There are several where it was split."""
    new_text: str | None = None
    """Theirs, in the document's order."""

    @property
    def has_same_words(self) -> bool:
        return self.change in (ChangeKind.UNCHANGED, ChangeKind.MOVED)


def align(old: Sequence[Clause], new: Sequence[Clause]) -> dict[str, Revision]:
    """By the old clause's id. Both lists are in reading order."""
    return {
        revision.old.clause_id: revision
        for before, after in _editions(old, new)
        for revision in _Alignment(before, after).revisions()
    }


def _editions(
    old: Sequence[Clause], new: Sequence[Clause]
) -> Iterator[tuple[list[Clause], list[Clause]]]:
    """Treaties share whole articles, so a clause is sought only in its own document.

    That is the same file, else the same title. Documents with neither are sought in the newcomers.
    """
    files = {clause.document_sha256 for clause in old} & {clause.document_sha256 for clause in new}
    old_titles, new_titles = (
        {clause.document for clause in side if clause.document_sha256 not in files}
        for side in (old, new)
    )
    titles = old_titles & new_titles
    groups: defaultdict[str, tuple[list[Clause], list[Clause]]] = defaultdict(lambda: ([], []))
    for side, clauses in enumerate((old, new)):
        for clause in clauses:
            title = clause.document if clause.document in titles else ""
            key = clause.document_sha256 if clause.document_sha256 in files else title
            groups[key][side].append(clause)
    return (pair for pair in groups.values() if pair[0])


class _Alignment:
    """Clauses go by their places in the two lists."""

    def __init__(self, old: Sequence[Clause], new: Sequence[Clause]) -> None:
        self._old, self._new = old, new
        self._same: dict[int, int] = {}
        self._links: defaultdict[int, list[int]] = defaultdict(list)
        self._anchors: list[tuple[int, int]] = []

    def revisions(self) -> Iterator[Revision]:
        self._pair_the_same()
        if len(self._same) < min(len(self._old), len(self._new)):
            self._link_the_rest()
        for i, clause in enumerate(self._old):
            if i in self._same:
                same = self._new[self._same[i]]
                change = (
                    ChangeKind.UNCHANGED if same.citation == clause.citation else ChangeKind.MOVED
                )
                yield Revision(clause, change, [same], same.whole_text)
            elif links := self._links.get(i):
                text = _read_together([self._new[j] for j in sorted(links)])
                yield Revision(clause, ChangeKind.REWORDED, [self._new[j] for j in links], text)
            else:
                yield Revision(clause, ChangeKind.REMOVED)

    def _pair_the_same(self) -> None:
        places: defaultdict[tuple[str, ...], tuple[list[int], list[int]]]
        places = defaultdict(lambda: ([], []))
        for side, clauses in enumerate((self._old, self._new)):
            for place, clause in enumerate(clauses):
                places[words(clause.whole_text)][side].append(place)
        doubtful = []
        for wording, (before, after) in places.items():
            if len(before) == len(after) == 1 and len(wording) >= _DISTINCTIVE:
                self._same[before[0]] = after[0]
            elif before and after:
                doubtful.append((before, after))
        self._anchors = sorted(self._same.items())
        for before, after in doubtful:
            self._pair_by_place(before, after)

    def _pair_by_place(self, before: Sequence[int], after: Sequence[int]) -> None:
        """Words that stand in several places are the same rule only under the same heading."""
        free = set(after)
        for likeness in (
            lambda clause: (clause.citation, clause.heading),
            lambda clause: clause.heading,
            lambda clause: clause.citation,
        ):
            waiting = defaultdict(list)
            for j in sorted(free):
                waiting[likeness(self._new[j])].append(j)
            for i in before:
                mark = likeness(self._old[i])
                if i not in self._same and mark and waiting[mark]:
                    self._take(i, waiting[mark].pop(0), free)
        for i in before:
            if i not in self._same and (near := free.intersection(self._near(i))):
                self._take(i, min(near), free)

    def _take(self, i: int, j: int, free: set[int]) -> None:
        self._same[i] = j
        free.remove(j)

    def _near(self, i: int) -> set[int]:
        """Where it would stand if it had stayed with the paired clause before it, or after it."""
        at = bisect_left(self._anchors, (i, -1))
        after = self._anchors[at] if at < len(self._anchors) else (len(self._old), len(self._new))
        ends = self._anchors[at - 1] if at else (-1, -1), after
        near: set[int] = set()
        for anchor, partner in ends:
            expected = partner + i - anchor
            near.update(range(expected - _REACH, expected + _REACH + 1))
        if (first := ends[0][1]) < ends[1][1] < first + 10 * _REACH:
            near.update(range(first, ends[1][1]))
        return {j for j in near if 0 <= j < len(self._new)}

    def _link_the_rest(self) -> None:
        taken = set(self._same.values())
        weigh = _Weigher([*self._old, *self._new])
        old = {i: weigh.clause(c) for i, c in enumerate(self._old) if i not in self._same}
        new = {j: weigh.clause(c) for j, c in enumerate(self._new) if j not in taken}
        lead_ins = {
            j: weigh.text(clause.lead_in)
            for j, clause in enumerate(self._new)
            if clause.lead_in and (j == 0 or clause.lead_in != self._new[j - 1].lead_in)
        }
        pool = _Pool(old, new, lead_ins)
        alike = list(_most_alike(old, new))
        self._link(pool, {(i, j): self._bonus(i, j, False) for i, j in alike}, _SURE)
        self._anchors = sorted([*self._same.items(), *((i, j[0]) for i, j in self._links.items())])
        bonuses = {(i, j): self._bonus(i, j, False) for i, j in alike}
        bonuses |= {(i, j): self._bonus(i, j, True) for i in old for j in self._near(i) if j in new}
        self._link(pool, bonuses, _LINKED)

    def _bonus(self, i: int, j: int, is_near: bool) -> float:
        return _NEAR * is_near + _SAME_CITATION * (self._old[i].citation == self._new[j].citation)

    def _link(self, pool: "_Pool", bonuses: dict[tuple[int, int], float], least: float) -> None:
        """A likeness only falls as words are explained, so one that still leads is the best."""
        queue = [(-pool.likeness(i, j) - bonus, i, j) for (i, j), bonus in bonuses.items()]
        queue = [entry for entry in queue if -entry[0] >= least]
        heapq.heapify(queue)
        while queue:
            _, i, j = heapq.heappop(queue)
            score = pool.likeness(i, j) + bonuses[i, j]
            if score < least or j in self._links.get(i, ()):
                continue
            if queue and score < -queue[0][0]:
                heapq.heappush(queue, (-score, i, j))
            else:
                self._links[i].append(j)
                pool.explain(i, j)


class _Pool:
    """The terms of unpaired clauses that no link has explained yet."""

    def __init__(
        self, old: dict[int, _Terms], new: dict[int, _Terms], lead_ins: dict[int, _Terms]
    ) -> None:
        """A sentence may have become a lead-in, which the first item of its list stands for."""
        self._old, self._new, self._lead_ins = dict(old), dict(new), lead_ins
        self._old_weight = {i: sum(terms.values()) for i, terms in old.items()}
        self._new_weight = {j: sum(terms.values()) for j, terms in new.items()}
        self._usual = median([*self._old_weight.values(), *self._new_weight.values()]) or 1

    def likeness(self, i: int, j: int) -> float:
        likeness = self._likeness(i, self._new[j], self._new_weight[j])
        if lead_in := self._lead_ins.get(j):
            return max(likeness, self._likeness(i, lead_in, sum(lead_in.values())) - _NEAR)
        return likeness

    def explain(self, i: int, j: int) -> None:
        old, new = self._old[i], self._new[j]
        self._old[i] = {t: w - new.get(t, 0) for t, w in old.items() if w > new.get(t, 0)}
        self._new[j] = {t: w - old.get(t, 0) for t, w in new.items() if w > old.get(t, 0)}

    def _likeness(self, i: int, new: _Terms, weight: float) -> float:
        """From 0 to 1. One may lie within the other, but a short one may do so by chance."""
        old = self._old[i]
        shared = sum(min(old[term], new[term]) for term in old.keys() & new.keys())
        less, more = sorted((self._old_weight[i], weight))
        within = 0.45 + 0.4 * min(1, less / self._usual)
        return shared and float(shared / (less**within * more ** (1 - within)))


class _Weigher:
    """Gives words and pairs of words, the rarer among the clauses the heavier."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        self._terms = cache(_terms)
        spread = Counter(term for clause in clauses for term in self._terms(clause.text))
        self._rarity = {term: math.log(1 + len(clauses) / n) for term, n in spread.items()}
        self._rarest = math.log(1 + len(clauses) / 2)

    def text(self, text: str) -> _Terms:
        return {t: n * self._rarity.get(t, self._rarest) for t, n in self._terms(text).items()}

    def clause(self, clause: Clause) -> _Terms:
        terms = self.text(clause.text)
        for term, weight in self.text(clause.lead_in or "").items():
            terms[term] = terms.get(term, 0) + _LEAD_IN * weight
        return terms


def _terms(text: str) -> _Terms:
    stems = [word.removesuffix("'s").rstrip("s")[:6] for word in words(text) if word not in _MINOR]
    terms: defaultdict[str, float] = defaultdict(float, Counter(stems))
    for first, second in pairwise(stems):
        terms[f"{first} {second}"] += 0.5
    return terms


def _most_alike(old: dict[int, _Terms], new: dict[int, _Terms]) -> Iterator[tuple[int, int]]:
    spread = Counter(term for terms in new.values() for term in terms)
    columns = {term: n for n, term in enumerate(t for t in spread if spread[t] <= _COMMON)}
    before, after = (_matrix(list(side.values()), columns) for side in (old, new))
    rows, places, after = list(old), list(new), after.T.tocsr()
    for start in range(0, len(rows), 512):
        cosines = before[start : start + 512] @ after
        for i, (first, end) in zip(rows[start:], pairwise(cosines.indptr), strict=False):
            alike = cosines.indices[first:end]
            if len(alike) > _ALIKE:
                alike = alike[np.argpartition(-cosines.data[first:end], _ALIKE)[:_ALIKE]]
            yield from ((i, places[j]) for j in alike)


def _matrix(clauses: Sequence[_Terms], columns: dict[str, int]) -> sparse.csr_array:
    values: list[float] = []
    indices: list[int] = []
    ends = [0]
    for terms in clauses:
        length = math.hypot(*terms.values())
        known = [term for term in terms if term in columns]
        values += (terms[term] / length for term in known)
        indices += (columns[term] for term in known)
        ends.append(len(values))
    return sparse.csr_array((values, indices, ends), (len(clauses), len(columns)), np.float32)


def _read_together(clauses: Sequence[Clause]) -> str:
    """A lead-in that they share is said once."""
    texts = [clauses[0].whole_text]
    for before, clause in pairwise(clauses):
        texts.append(clause.text if clause.lead_in == before.lead_in else clause.whole_text)
    return " ".join(texts)
