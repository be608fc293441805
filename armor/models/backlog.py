"""The calls that the ledger could not answer, and the storing of their outcomes as they come."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import filterfalse

from armor.models.calls import Advance, Failure, Outcome, Reply, Request
from armor.models.faults import Fault
from armor.models.identity import Series
from armor.models.ledger import CallRow, Ledger, rows_for

_SLOTS_PER_TURN = 4


@dataclass(eq=False, slots=True)
class Call:
    key: str
    request: Request
    copies: int = 0
    """How many of the requests it answers."""
    attempts: int = 0
    """Requests sent for it, in earlier attempts of the job too."""
    outcome: Outcome | None = None
    """Set once it is stored."""

    def failure(self, fault: Fault) -> Failure:
        return Failure(str(fault.cause), fault.detail, self.attempts)


Ended = Sequence[tuple[Call, Outcome]]


@dataclass(frozen=True, eq=False)
class Backlog:
    series: Series
    calls: Sequence[Call]
    ledger: Ledger
    advance: Advance
    proven: bool = False
    """The model has replied to such calls before, so a rejection is no reason to stop it."""

    def store(self, ended: Ended) -> None:
        if ended:
            self.ledger.record(self.rows(ended))
            self.settle(ended)

    def rows(self, ended: Ended) -> list[CallRow]:
        return rows_for(self.series, ((call.key, call.request, outcome) for call, outcome in ended))

    def settle(self, ended: Ended) -> None:
        for call, outcome in ended:
            call.outcome = outcome
        self.advance(sum(call.copies for call, outcome in ended if isinstance(outcome, Reply)))

    def failing(self, fault: Fault) -> Ended:
        """The calls that have no outcome yet, as failures."""
        return [(call, call.failure(fault)) for call in self.calls if call.outcome is None]


class Recorder:
    """Group commit: the outcomes that come during one write share the next. On the loop only."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        # A thread of its own, so that the loop never waits for a disk, nor a write for litellm.
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="armor-ledger")
        self._waiting: defaultdict[Backlog, list[tuple[Call, Outcome]]] = defaultdict(list)
        self._slots: list[asyncio.Future[None]] = []
        self._last_write: asyncio.Task[None] | None = None

    async def store(self, backlog: Backlog, call: Call, outcome: Outcome) -> None:
        """Returns once the outcome is durable. It is stored even if the caller is cancelled."""
        if not (self._waiting and self._last_write):
            self._last_write = asyncio.create_task(self._write(after=self._last_write))
        self._waiting[backlog].append((call, outcome))
        self._slots.append(stored := asyncio.get_running_loop().create_future())
        await stored

    async def drain(self) -> None:
        if self._last_write:
            await asyncio.wait([self._last_write])

    def close(self) -> None:
        self._writer.shutdown()

    async def _write(self, after: asyncio.Task[None] | None) -> None:
        if after:
            await asyncio.wait([after])
        group, self._waiting = self._waiting, defaultdict(list)
        slots, self._slots = self._slots, []
        try:
            rows = [row for backlog, ended in group.items() for row in backlog.rows(ended)]
            await asyncio.wrap_future(self._writer.submit(self.ledger.record, rows))
            for backlog, ended in group.items():
                backlog.settle(ended)
        except Exception as error:
            for slot in filterfalse(asyncio.Future.done, slots):
                slot.set_exception(error)
        else:
            _let_go(slots)


def _let_go(slots: list[asyncio.Future[None]]) -> None:
    """A few at each turn of the loop. A whole group would hold up the replies that are coming."""
    for slot in filterfalse(asyncio.Future.done, slots[:_SLOTS_PER_TURN]):
        slot.set_result(None)
    if rest := slots[_SLOTS_PER_TURN:]:
        asyncio.get_running_loop().call_soon(_let_go, rest)
