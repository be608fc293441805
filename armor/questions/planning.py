"""Who writes about which clause in the next round."""

import heapq
import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from math import ceil, sqrt
from typing import Any, NamedTuple

import polars as pl

from armor.config import Config
from armor.doctrine.citations import without_references
from armor.doctrine.weights import (
    ASKED_ABOUT,
    FULL_WEIGHT,
    NEXT_WEIGHT,
    PINNED,
    band,
    in_reserve,
    is_weighty,
    provision_of,
)
from armor.english import SPELLED_NUMBERS
from armor.ids import digest
from armor.questions.kinds import WRITTEN, WrittenKind
from armor.questions.screening import Rejection
from armor.records.kinds import KNOWLEDGE
from armor.records.questions import Clause

MOST_ROUNDS = 8
ATTEMPTS_PER_CLAUSE = 3
"""Rejections after which a model is not asked about a clause again."""
FAILURES_PER_CLAUSE = 4
"""Rejections, among all models, after which a clause that has given no question is given up."""

_HOPELESS = 12
_BENEFIT_OF_DOUBT = 3
"""Successes added to a writer's record, so that a few early faults do not swell a round."""
# Standard deviations to ask for beyond the expected need, by round. A wasted call costs less
# than a benchmark that ends short, so the margin grows as the rounds run out.
_MARGINS = (0, 0, 0.5, 1, 2, 3, 4, 5)

Stock = Mapping[str, Mapping[str, int]]
"""For each `rules/` writer, how many questions it can make of each clause."""
_SPREAD = 3
"""Provisions take turns until each has this many. After that the long ones get more."""
_FIGURE = re.compile(rf"(?i)\d|\b(?:{'|'.join(SPELLED_NUMBERS[2:])})\b")
_PIN, _REAL_QUESTION, _REWRITE = -3, -2, -1


class _Rank(NamedTuple):
    """The lowest goes first. A clause's rank only rises as a round is planned."""

    in_reserve: bool
    turn: int
    """How many questions the clause has, unless there is cause to take it sooner."""
    can_wait: bool
    """It is no clause with a figure, or enough of those have been taken."""
    of_provision: int
    band: int


_ASKED_FOR = (pl.col("kind") == KNOWLEDGE.name) | pl.col("prompt").is_not_null()
_PASSED = (pl.col("status") == "kept") | pl.col("reason").str.contains(
    f"^(?:{Rejection.SURPLUS}|{Rejection.REVIEW})"
)


@dataclass(frozen=True)
class Assignment:
    """A row of the assignments table, whose schema describes each field."""

    clause_id: str
    category: str
    writer: str
    round: int
    ask: int
    earlier: list[str]
    last_fault: str | None = None
    last_attempt: str | None = None
    kind: str = KNOWLEDGE.name
    key_place: str | None = None
    on_figure: bool | None = None

    @property
    def lot(self) -> int:
        """From 0 to 3, so that a prompt can ask something of a share of the clauses."""
        return int(digest(self.clause_id, self.writer)[:4], 16) % 4


def plan(
    clauses: Sequence[Clause],
    candidates: pl.DataFrame,
    config: Config,
    stock: Stock,
    number: int = 1,
) -> list[Assignment]:
    """Ask for enough to get what is missing, at each writer's yield so far.

    `number` counts this build's rounds. An empty plan means that no more can be had.

    The writer with the fewest questions goes next, and takes the category in which it has the
    fewest. So categories are as even as their clauses allow, and no writer owns a topic. But no
    document or provision is given far more than its part while others have clauses to offer.
    """
    return [
        assignment
        for kind in WRITTEN.values()
        if any(kind.shares(config).values())
        for assignment in _Planner(clauses, candidates, config, stock, kind).plan(
            _MARGINS[number - 1]
        )
    ]


@lru_cache(maxsize=2**16)
def _has_figure(text: str) -> bool:
    """Each round asks it again of every clause."""
    return bool(_FIGURE.search(without_references(text)))


def _closed_clauses(every: pl.DataFrame, candidates: pl.DataFrame) -> set[str]:
    """Those that a writer declined, and those whose `candidates`, of one kind, keep failing."""
    reason = pl.col("reason")
    declined = every.filter(reason.str.starts_with(Rejection.DECLINED))
    # These faults are the writer's and not the clause's. `rules/` writers have no second attempt.
    of_form = f"^(?:{Rejection.UNREADABLE}|{Rejection.OPTIONS}|{Rejection.LENGTH})"
    judged = candidates.filter(
        ~reason.fill_null("").str.contains(of_form), pl.col("prompt").is_not_null()
    )
    failing = (
        judged.group_by("clause_id")
        .agg(hopeless=(pl.len() >= FAILURES_PER_CLAUSE) & ~_PASSED.any())
        .filter("hopeless")
    )
    return {*declined["clause_id"], *failing["clause_id"]}


class _Planner:
    def __init__(
        self,
        clauses: Sequence[Clause],
        every: pl.DataFrame,
        config: Config,
        stock: Stock,
        kind: WrittenKind,
    ) -> None:
        """It plans for one `kind`, and counts a set as one question."""
        candidates = kind.attempts(every)
        self.every = every
        self.kind = kind
        self.shares = kind.shares(config)
        self.config = config
        self.stock = stock
        self.round = max(every.filter(_ASKED_FOR)["round"], default=0) + 1
        kept = candidates.filter(status="kept")
        # These count what is planned as well as what is kept.
        self.by_writer = Counter(kept["writer"])
        self.by_category = Counter(kept["category"])
        self.by_cell = Counter(kept.select("writer", "category").iter_rows())
        self.by_clause = Counter(kept["clause_id"])
        self.by_place = Counter(kept["key_place"])
        self.clauses = {c.clause_id: c for c in clauses}
        self.with_figure = {c.clause_id for c in clauses if _has_figure(c.whole_text)}
        self.provisions = {c.clause_id: provision_of(c) for c in clauses}
        self.by_provision = Counter(map(self.provisions.get, kept["clause_id"]))
        self.by_document = Counter[str]()
        for clause in clauses:
            self.by_document[clause.document] += self.by_clause[clause.clause_id]
        usable = [c for c in clauses if is_weighty(c)]
        size = sum(self.shares.values())
        taken = kept["clause_id"].is_in(self.with_figure).sum()
        self.figures_wanted = ceil(kind.on_figures * size) - taken
        # Half of the questions with three documents, and a quarter with seven.
        self.most_per_document = ceil(2 * size / (len({c.document for c in usable}) + 1))
        provisions = {self.provisions[c.clause_id] for c in usable}
        self.most_per_provision = 1 + ceil(3 * size / max(len(provisions), 1))

        written = candidates.filter(pl.col("parent_id").is_null()).sort("ask")
        self.asks = Counter(written.select("writer", "clause_id").iter_rows())
        written = written.filter(~pl.col("reason").fill_null("").str.starts_with(Rejection.SURPLUS))
        self.rejections = Counter(
            written.filter(status="rejected").select("writer", "clause_id").iter_rows()
        )
        self.closed = _closed_clauses(every, candidates)
        self.judged = Counter(candidates["writer"])
        self.passed = Counter(candidates.filter(_PASSED)["writer"])
        self.last: dict[tuple[str, str], dict[str, Any]] = {}
        self.stems: dict[str, list[str]] = defaultdict(list)
        for row in written.drop("prompt", "reply").iter_rows(named=True):
            if (row["reason"] or "").startswith((Rejection.REQUEST, Rejection.GUESSABLE)):
                # The provider, or the writer, would say the same again.
                self.rejections[row["writer"], row["clause_id"]] = ATTEMPTS_PER_CLAUSE
            self.last[row["writer"], row["clause_id"]] = row
            if row["status"] == "kept" or row["reason"].startswith(Rejection.REVIEW):
                self.stems[row["clause_id"]].append(row["question"])

        # A short order's other rules are worth more than a second question on its best ones.
        barren = self.closed | {
            c for (_, c), n in self.rejections.items() if n >= ATTEMPTS_PER_CLAUSE
        }
        enough = sum(not in_reserve(c) and c.clause_id not in barren for c in usable) >= size
        self.least_first = FULL_WEIGHT if enough else NEXT_WEIGHT

        # A model's calls cost money, so one whose questions keep failing is given up on.
        spent = Counter(written["writer"])
        self.allowance = {
            writer: 10 + 3 * (share + self.by_writer[writer]) - spent[writer]
            for writer, share in self.shares.items()
        }
        self.queues = {writer: self._queues(writer, clauses) for writer in self.shares}

    def plan(self, margin: float) -> list[Assignment]:
        wanting = self._targets(margin)
        assignments: list[Assignment] = []
        while wanting:
            writer = min(wanting, key=self.by_writer.__getitem__)
            affordable = writer in self.stock or self.allowance[writer] > 0
            if (
                self.by_writer[writer] < wanting[writer]
                and affordable
                and (found := self._next(writer))
            ):
                assignments.append(self._assign(writer, *found))
            else:
                del wanting[writer]
        return self._with_places(assignments)

    def _with_places(self, assignments: Sequence[Assignment]) -> list[Assignment]:
        """Each place equally often, among the kept questions and those that models are to write.

        Each takes the first place with room in an order of its own. Dealt in turn, one clause more
        would change every later prompt, and all would be paid for again.
        """
        places, seed = self.kind.places, self.config.seed
        lots = {
            digest(seed, a.clause_id, a.writer, a.ask): row
            for row, a in enumerate(assignments)
            if a.writer not in self.stock
        }
        room = Counter[str]()
        for _ in lots:
            room[min(places, key=lambda place: self.by_place[place] + room[place])] += 1
        placed = list(assignments)
        for lot, row in sorted(lots.items()):
            _, place = min((digest(lot, place), place) for place in +room)
            room[place] -= 1
            placed[row] = replace(placed[row], key_place=place)
        return placed

    def _targets(self, margin: float) -> dict[str, int]:
        """How many questions each writer is to have, kept and asked for together."""
        share, missing = self.shares, Counter[str]()
        for _ in range(sum(share.values()) - self.by_writer.total()):
            short = (w for w in share if self.by_writer[w] + missing[w] < share[w])
            missing[min(short, key=lambda w: self.by_writer[w] + missing[w])] += 1
        targets = {}
        for writer in share:
            passed, judged = self.passed[writer], self.judged[writer]
            rate = (passed + _BENEFIT_OF_DOUBT) / (judged + _BENEFIT_OF_DOUBT)
            if not passed and judged >= _HOPELESS:  # More would only spend its allowance sooner.
                rate = 1
            enough = (missing[writer] + margin * sqrt(missing[writer] * (1 - rate))) / rate
            targets[writer] = self.by_writer[writer] + round(enough)
        return targets

    def _queues(
        self, writer: str, clauses: Sequence[Clause]
    ) -> dict[tuple[str, str], list[tuple[_Rank, str, str]]]:
        """A heap of clauses for each category and document.

        Each writer draws in an order of its own, so that a clause more or less in a document
        leaves the other assignments, and so the calls already paid for, as they were.
        """
        queues = defaultdict(list)
        for clause in clauses:
            if clause.category and is_weighty(clause) and clause.clause_id not in self.closed:
                lot = digest(self.config.seed, writer, clause.clause_id)
                lot = reduce(digest, self.kind.salt, lot)
                queues[clause.category, clause.document].append(
                    (self._rank(writer, clause.clause_id), lot, clause.clause_id)
                )
        return {key: sorted(queues[key]) for key in sorted(queues)}

    def _rank(self, writer: str, clause_id: str) -> _Rank:
        clause, turn = self.clauses[clause_id], self.by_clause[clause_id]
        of_provision = min(self.by_provision[self.provisions[clause_id]], _SPREAD)
        if clause.weight == PINNED and not turn:
            turn = _PIN
        elif clause.weight == ASKED_ABOUT and not of_provision:
            turn = _REAL_QUESTION
        elif self._last_rejected(writer, clause_id):
            turn = _REWRITE
        is_sought = self.kind.seeks_figures and self._on_figure(clause_id)
        reserve = in_reserve(clause, self.least_first)
        return _Rank(reserve, turn, not is_sought, of_provision, band(clause))

    def _on_figure(self, clause_id: str) -> bool | None:
        return self.figures_wanted > 0 if clause_id in self.with_figure else None

    def _last_rejected(self, writer: str, clause_id: str) -> dict[str, Any] | None:
        last = self.last.get((writer, clause_id))
        return last if last and last["status"] == "rejected" else None

    def _is_open(self, writer: str, clause_id: str) -> bool:
        if self.by_clause[clause_id] >= self.config.questions_per_clause:
            return False
        if writer in self.stock:
            return self.asks[writer, clause_id] < self.stock[writer].get(clause_id, 0)
        return self.rejections[writer, clause_id] < ATTEMPTS_PER_CLAUSE

    def _next(self, writer: str) -> tuple[str, str] | None:
        queues = self.queues[writer]
        for queue in queues.values():
            while queue:
                rank, lot, clause_id = queue[0]
                if not self._is_open(writer, clause_id):
                    heapq.heappop(queue)
                elif rank != self._rank(writer, clause_id):
                    heapq.heapreplace(queue, (self._rank(writer, clause_id), lot, clause_id))
                else:
                    break

        def order(key: tuple[str, str]) -> tuple[Any, ...]:
            (category, document), (rank, lot, clause_id) = key, queues[key][0]
            # A thin category is not filled from the reserve while others have better.
            reserve = (rank.turn, rank.band) if rank.in_reserve else ()
            crowded = (
                self.by_document[document] >= self.most_per_document,
                self.by_provision[self.provisions[clause_id]] >= self.most_per_provision,
            )
            evenness = self.by_cell[writer, category], self.by_category[category]
            within = rank.turn, rank.can_wait, rank.of_provision, self.by_document[document]
            return (
                min(rank.turn, _REWRITE),
                reserve,
                crowded,
                evenness,
                category,
                within,
                rank.band,
                lot,
            )

        key = min((key for key, queue in queues.items() if queue), key=order, default=None)
        return (key[0], queues[key][0][2]) if key else None

    def _assign(self, writer: str, category: str, clause_id: str) -> Assignment:
        rejected = self._last_rejected(writer, clause_id)
        attempt = None
        if rejected and rejected["question"]:
            attempt = json.dumps(self.kind.as_written(rejected, self.every), ensure_ascii=False)
        assignment = Assignment(
            clause_id=clause_id,
            category=category,
            writer=writer,
            round=self.round,
            ask=self.asks[writer, clause_id],
            earlier=sorted(self.stems[clause_id]),
            last_fault=rejected["reason"] if rejected else None,
            last_attempt=attempt,
            kind=self.kind.kind.name,
            on_figure=self._on_figure(clause_id),
        )
        self.figures_wanted -= clause_id in self.with_figure
        self.last.pop((writer, clause_id), None)
        self.asks[writer, clause_id] += 1
        self.allowance[writer] -= 1
        self.by_writer[writer] += 1
        self.by_category[category] += 1
        self.by_cell[writer, category] += 1
        self.by_clause[clause_id] += 1
        self.by_provision[self.provisions[clause_id]] += 1
        self.by_document[self.clauses[clause_id].document] += 1
        return assignment
