"""How many requests may be in flight, how often they may start, and how long to wait."""

import asyncio
import math
import random
import time
from collections import deque
from typing import NamedTuple

FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 30

_REMEMBERED = 32
_REPLIES_AFTER_A_TIME_OUT = 100


def backoff(failures: int, retry_after: float | None) -> float:
    """Doubles with each failure. The jitter keeps calls that failed together from returning so."""
    if retry_after:
        return retry_after + random.uniform(0, min(retry_after / 4, 1))
    longest = min(FIRST_WAIT_S * 2.0 ** min(failures - 1, 20), LONGEST_WAIT_S)
    return random.uniform(longest / 2, longest)


class Ticket(NamedTuple):
    in_flight: int
    """When the request was sent, itself included."""
    cuts: int


class QueueGauge:
    """How many requests a server answers in time. One with few slots queues, and sends no 429."""

    def __init__(self, most: int, timeout: float) -> None:
        self.limit = 1.0
        self._most = most
        self._timeout = timeout
        self._aim = timeout / 2
        self._latency: float | None = None
        self._ceiling = most
        self._replies_under_ceiling = 0

    def replied(self, in_flight: int, latency: float) -> None:
        latency = max(latency, 1e-6)
        if self._latency is None:
            # The probe. The server may take one request at a time, and the next ones be longer.
            self._latency, limit = latency, self._timeout / latency / 6
            # A model that is slow when alone is not slow from our load.
            self._aim = max(self._aim, min(1.25 * latency, 0.9 * self._timeout))
        else:
            self._latency += (latency - self._latency) / 8
            limit = self.limit
        # In a queue, latency grows with the requests ahead.
        fitting = in_flight * self._aim / latency
        fitting = max(fitting, in_flight + 1) if latency < self._aim else fitting
        limit += min(max(fitting - limit, -1), 1)
        self._replies_under_ceiling += 1
        if self._replies_under_ceiling > _REPLIES_AFTER_A_TIME_OUT:
            self._ceiling = self._most
        self.limit = min(max(limit, 1), self._ceiling)

    def timed_out(self, in_flight: int) -> None:
        self.limit = max(1, self.limit / 2)
        # Among quick replies, it is one request that hangs.
        if (self._latency or 0) > self._timeout / 3:
            self._ceiling, self._replies_under_ceiling = max(1, in_flight - 1), 0


class Window:
    """A model's concurrency: one request until the probe succeeds, then as many as it takes."""

    def __init__(self, most: int, timeout: float = math.inf) -> None:
        self.limit = 1.0
        """As far as 429s go."""
        self._queue = QueueGauge(most, timeout)
        self.probing = True
        self.throttled_in_a_row = 0
        self._most = most
        self._in_flight = self._waiting = 0
        self._cuts = 0
        self._successes_since_cut = 0
        self._lately_served: deque[int] = deque(maxlen=_REMEMBERED)
        self._entrance = asyncio.Lock()
        self._changed = asyncio.Event()

    async def enter(self) -> Ticket:
        if self._waiting or self._is_full():
            self._waiting += 1
            try:
                async with self._entrance:
                    while self._is_full():
                        self._changed.clear()
                        await self._changed.wait()
            finally:
                self._waiting -= 1
        self._in_flight += 1
        return Ticket(self._in_flight, self._cuts)

    def _is_full(self) -> bool:
        return self._in_flight + 1 > min(self.limit, self._queue.limit)

    def leave(self) -> None:
        self._in_flight -= 1
        self._changed.set()

    def succeeded(self, ticket: Ticket, latency: float = 0) -> None:
        self._queue.replied(ticket.in_flight, latency)
        self.throttled_in_a_row = 0
        self._successes_since_cut += 1
        self._lately_served.append(ticket.in_flight)
        if self.limit == self._most and not self.probing:
            return
        # One more for each full window, and faster the longer the last 429 is past.
        growth = max(1, self._successes_since_cut / self.limit) / self.limit
        # Never fewer than the provider has lately served at once, or 429s that have nothing to do
        # with our load would grind the window down to one.
        served = self._most if self.probing else max(self._lately_served)
        self.limit = min(max(self.limit + growth, served), self._most)
        self.probing = False

    def throttled(self, ticket: Ticket) -> None:
        self.throttled_in_a_row += 1
        self._lately_served.append(0)
        # Requests sent before the last cut say nothing about the present limit.
        if ticket.cuts == self._cuts:
            self._cuts += 1
            self._successes_since_cut = 0
            self.limit = max(1, self.limit / 2)

    def timed_out(self, ticket: Ticket) -> None:
        if ticket.cuts == self._cuts:
            self._cuts += 1
            self._queue.timed_out(ticket.in_flight)


class Deadlines:
    """A model's time-outs share one timer, since uvloop is slow to set and cancel one."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._due: dict[asyncio.Timeout, float] = {}
        self._is_set = False

    def watch(self, timeout: asyncio.Timeout) -> None:
        self._due[timeout] = time.monotonic() + self._seconds
        if not self._is_set:
            self._expire()

    def forget(self, timeout: asyncio.Timeout) -> None:
        self._due.pop(timeout, None)

    def _expire(self) -> None:
        """They are all of one length, so the oldest is due first."""
        self._is_set = False
        for timeout, due in list(self._due.items()):
            if (left := due - time.monotonic()) > 0:
                asyncio.get_running_loop().call_later(left, self._expire)
                self._is_set = True
                return
            del self._due[timeout]
            timeout.reschedule(0)


class RateLimit:
    """Spaces evenly the requests of the models that share it."""

    def __init__(self, per_minute: float) -> None:
        self._interval = 60 / per_minute
        self._next = 0.0

    def reserve(self) -> float:
        """The seconds until the caller's turn."""
        now = time.monotonic()
        turn = max(now, self._next)
        self._next = turn + self._interval
        return turn - now
