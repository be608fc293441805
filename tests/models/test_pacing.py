import asyncio
import random
import time
from dataclasses import replace
from heapq import heappop, heappush

import pytest
from hypothesis import given
from hypothesis import strategies as st

from armor.models.engine import Engine
from armor.models.pacing import LONGEST_WAIT_S, Deadlines, QueueGauge, Ticket, Window, backoff
from tests.models.asking import ask, in_turn, requests, tally
from tests.provider import RATE_LIMITED, Error


def limits(throttles, most=32):
    """The window's limit after each round, in which it is filled and `throttles(n)` decides."""

    async def rounds():
        window, seen = Window(most), []
        for number in range(60):
            tickets = [await window.enter() for _ in range(int(window.limit))]
            # A 429 comes back sooner than a reply.
            for served, _, ticket in sorted(
                (not throttles(number, ticket.in_flight), random.random(), ticket)
                for ticket in tickets
            ):
                (window.succeeded if served else window.throttled)(ticket)
                window.leave()
            seen.append(int(window.limit))
        return seen

    random.seed(0)
    return asyncio.run(rounds())


def test_the_window_shrinks_to_what_the_provider_takes_and_recovers():
    seen = limits(lambda round_, in_flight: round_ < 30 and in_flight > 4)
    assert seen[0] == 32
    assert all(4 <= limit <= 5 for limit in seen[5:30])
    assert seen[-1] == 32


def test_the_window_closes_to_one_while_everything_is_throttled():
    assert limits(lambda round_, in_flight: round_ > 0)[:7] == [32, 16, 8, 4, 2, 1, 1]


def test_429s_that_load_does_not_cause_leave_the_window_open():
    seen = limits(lambda round_, in_flight: round_ and random.random() < 0.3)
    assert sum(seen) / len(seen) > 24


def served_by(slots, seconds, calls=72, timeout=120):
    """The requests that so many replies take, and the most in flight. The clock is simulated."""
    gauge, draw = QueueGauge(32, timeout), random.Random(0)
    free, flying, now, last_cut = [0.0] * slots, [], 0.0, -1.0
    replies = sent = most = 0
    while replies < calls:
        while len(flying) + 1 <= gauge.limit and replies + len(flying) < calls:
            # The server works through a request even if nobody waits for it.
            ends = max(now, heappop(free)) + draw.uniform(*seconds)
            heappush(free, ends)
            heappush(flying, (min(ends, now + timeout), ends, now, len(flying) + 1))
            sent, most = sent + 1, max(most, len(flying))
        now, ends, sent_at, in_flight = heappop(flying)
        if ends <= now:
            replies += 1
            gauge.replied(in_flight, now - sent_at)
        elif sent_at > last_cut:
            last_cut = now
            gauge.timed_out(in_flight)
    return sent, most


@pytest.mark.parametrize("slots", [1, 2, 4])
@pytest.mark.parametrize("seconds", [(1, 10), (10, 10), (5, 30), (40, 40), (30, 60), (70, 70)])
def test_a_server_that_queues_is_sent_few_requests_twice(slots, seconds):
    assert served_by(slots, seconds)[0] <= 72 * 1.05


@pytest.mark.parametrize("seconds", [(1, 3), (5, 50), (70, 80)])
def test_a_slow_model_that_does_not_queue_gets_the_whole_concurrency(seconds):
    assert served_by(1000, seconds, calls=200) == (200, 32)


@pytest.mark.slow
def test_two_slots_are_not_asked_past_the_time_out(provider, direct, job):
    slots = asyncio.Semaphore(2)

    async def respond(model, prompt):
        async with slots:
            await asyncio.sleep(0.1)
        return "fine"

    provider.respond = respond
    assert tally(ask(direct(timeout=1.2), requests(60), "evaluate", job)) == {"reply": 60}
    assert len(provider.calls) <= 63


@given(st.lists(st.tuples(st.booleans(), st.integers(1, 8), st.integers(0, 3))))
def test_the_window_stays_between_one_and_the_concurrency(events):
    window = Window(8)
    for served, in_flight, cuts in events:
        (window.succeeded if served else window.throttled)(Ticket(in_flight, cuts))
        assert 1 <= window.limit <= 8


@given(st.integers(1, 10_000), st.floats(0.001, 300))
def test_a_wait_is_bounded_and_never_shorter_than_asked(failures, asked):
    assert 0 < backoff(failures, None) <= LONGEST_WAIT_S
    assert asked <= backoff(failures, asked) <= asked + 1


def test_waits_are_jittered():
    assert len({backoff(3, None) for _ in range(9)}) == 9


def test_the_probe_goes_alone_and_then_the_whole_concurrency_is_used(provider, direct, job):
    full = asyncio.Event()

    async def hold_until_full(model, prompt):
        if len(provider.calls) == 6:
            full.set()
        await (full.wait() if len(provider.calls) > 1 else asyncio.sleep(0.05))
        return "fine"

    provider.respond = hold_until_full
    ask(direct(concurrency=5), requests(40), "evaluate", job)
    in_flight = [call.in_flight for call in provider.calls]
    assert in_flight[:6] == [1, 1, 2, 3, 4, 5]
    assert max(in_flight) == 5


def test_429s_use_up_no_retries(provider, direct, job):
    provider.respond = in_turn("fine", *[RATE_LIMITED] * 6, "fine")
    outcomes = ask(direct(concurrency=1), requests(2), "evaluate", replace(job, retries=0))
    assert [reply.text and reply.attempts for reply in outcomes] == [1, 7]


def test_retry_after_is_honoured_by_the_probe_and_by_later_calls(provider, direct, job):
    wait = Error("rate limited", retry_after=0.2)
    provider.respond = in_turn(wait, "fine", wait, "fine")
    ask(direct(), requests(2), "evaluate", job)
    times = [call.time for call in provider.calls]
    assert min(times[1] - times[0], times[3] - times[2]) >= 0.2


def test_the_models_of_an_account_share_its_limit(provider, direct, job):
    models = [direct(name, account="team", requests_per_minute=3000) for name in "abc"]
    started = time.monotonic()
    with Engine(job) as engine:
        outcomes = engine.ask_all([(model, requests(8)) for model in models], "evaluate")
    assert all(tally(each) == {"reply": 8} for each in outcomes)
    assert all(call.time - started >= 0.019 * turn for turn, call in enumerate(provider.calls))


def test_requests_that_share_a_timer_each_get_their_whole_time_and_no_more():
    async def request(deadlines, start, length):
        await asyncio.sleep(start)
        sent, timeout = time.monotonic(), asyncio.timeout(None)
        try:
            async with timeout:
                deadlines.watch(timeout)
                await asyncio.sleep(length)
        except TimeoutError:
            return "in full" if time.monotonic() - sent >= 0.2 else "early"
        finally:
            deadlines.forget(timeout)
        await asyncio.sleep(0.3)
        return "replied"

    async def all_of_them():
        deadlines = Deadlines(0.2)
        # The first, for which the timer was set, is answered. The last comes after a lull.
        plans = [(0, 0), (0.05, 60), (0.15, 60), (0.15, 0), (0.5, 60)]
        return await asyncio.gather(*(request(deadlines, *plan) for plan in plans))

    assert asyncio.run(all_of_them()) == ["replied", "in full", "in full", "replied", "in full"]


def test_a_request_that_comes_as_a_place_is_freed_waits_behind_those_before_it():
    async def order():
        window, entered = Window(1), []

        async def request(name):
            await window.enter()
            entered.append(name)
            window.leave()

        await window.enter()
        waiting = [asyncio.create_task(request(name)) for name in "ab"]
        await asyncio.sleep(0)
        window.leave()
        await request("c")
        await asyncio.gather(*waiting)
        return entered

    assert asyncio.run(order()) == ["a", "b", "c"]
