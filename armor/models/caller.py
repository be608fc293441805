"""Calling one model that runs elsewhere: its slots, its retries and its budget."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from armor.config import ModelEntry
from armor.models.backlog import Backlog, Call, Recorder
from armor.models.budget import Budget, Usage, is_paid, over_budget
from armor.models.calls import Job, Outcome, Reply, Request, response_format
from armor.models.catalogue import may_take_shapes
from armor.models.completions import Completion, make_reply
from armor.models.faults import TRANSIENT, Cause, Fault, rejects_shape, timed_out, wants_stream
from armor.models.health import Health
from armor.models.pacing import Deadlines, RateLimit, Window, backoff
from armor.models.prices import cost_usd, estimate_tokens, price_of
from armor.models.providers import unset_variables
from armor.models.redaction import Redaction
from armor.models.transports import transport_of

_HARMLESS = Request.of("Reply with the word OK.")
_STREAMING = {"extra_body": {"stream": True, "stream_options": {"include_usage": True}}}


class _Stopped(Exception):
    """The model takes no more requests."""


class Caller:
    """A model's state over one attempt of a job. Made off the event loop, and used on it."""

    def __init__(
        self,
        model: ModelEntry,
        job: Job,
        recorder: Recorder,
        budget: Budget,
        rate: RateLimit | None,
    ) -> None:
        self.transport = transport_of(model)
        self._model = model
        self._job = job
        self._recorder = recorder
        self._rate = rate
        self._reserving = asyncio.Lock()
        self._budget = budget
        self._ledger = recorder.ledger
        self._usage = Usage()
        self._redaction = Redaction(model)
        self._price = price_of(model)
        self._price_at = lru_cache(partial(price_of, model))
        self._takes_shapes = may_take_shapes(model)
        self._streaming: Mapping[str, Any] = {}
        self._probing = asyncio.Lock()
        self._probed_at = 0.0
        self._block: Fault | None = None
        self._window = Window(model.concurrency, model.timeout)
        self._deadlines = Deadlines(model.timeout)
        self._health = Health(model, job.retries, on_stall=self._cancel_slots)
        self._slots: set[asyncio.Task[None]] = set()
        for _, variable in unset_variables(model):
            self._health.stop(
                Fault(Cause.WRONG_KEY, f"{variable} is not set where calls are made.")
            )

    async def run(self, backlog: Backlog) -> Fault | None:
        """Make the calls. Returns the fault that stopped the model, if one did."""
        calls = iter(backlog.calls)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._model.concurrency, len(backlog.calls))):
                    slot = group.create_task(self._work(backlog, calls))
                    self._slots.add(slot)
                    slot.add_done_callback(self._slots.discard)
        finally:
            self._health.rest()
            await self._recorder.drain()
        return self._health.stopped_by

    def abort(self, fault: Fault) -> None:
        """Stop without waiting for the requests in flight."""
        self._health.stop(fault)
        self._cancel_slots()

    def _cancel_slots(self) -> None:
        for slot in self._slots:
            slot.cancel()

    async def _work(self, backlog: Backlog, calls: Iterator[Call]) -> None:
        """A slot takes its next call only when the last one's outcome is durable."""
        try:
            for call in calls:
                try:
                    await self._recorder.store(backlog, call, await self._call(backlog, call))
                finally:
                    self._budget.release(call)
        except _Stopped:
            pass
        except Fault as ledger_fault:
            self._health.stop(ledger_fault)

    async def _call(self, backlog: Backlog, call: Call) -> Outcome:
        failures = throttles = 0
        while True:
            result = await self._attempt(backlog, call)
            if isinstance(result, Reply):
                return result
            if result.cause == Cause.RATE_LIMITED:
                throttles += 1
                # While others get through, a longer wait for one unlucky call helps nobody.
                in_a_row = min(throttles, self._window.throttled_in_a_row + 1)
            elif result.cause in TRANSIENT and failures < self._job.retries:
                in_a_row = failures = failures + 1
            else:
                return call.failure(result)
            if not self._window.probing:
                await self._health.wait(backoff(in_a_row, result.retry_after))

    async def _attempt(self, backlog: Backlog, call: Call) -> Reply | Fault:
        ticket = await self._window.enter()
        try:
            await self._wait_for_turn(call)
            sent_at = time.monotonic()
            result = await self._send_as_taken(backlog, call)
            if isinstance(result, Reply):
                self._window.succeeded(ticket, result.latency_s)
                self._health.succeeded()
                return result
            self._budget.release(call)
            if result.cause == Cause.RATE_LIMITED:
                self._window.throttled(ticket)
            elif result.cause == Cause.TIMED_OUT:
                self._window.timed_out(ticket)
            self._health.failed(result, sent_at)
            excused = backlog.proven and result.cause == Cause.REJECTED
            if self._window.probing and not excused:
                # The probe keeps the only place while it waits, so the whole model waits with it.
                await self._health.wait_after_probe(result)
            return result
        finally:
            self._window.leave()

    async def _wait_for_turn(self, call: Call) -> None:
        self._budget.release(call)
        if self._rate:
            # One reservation at a time, so that the models of an account take turns.
            async with self._reserving:
                if not self._health.stopped_by:
                    await self._health.wait(self._rate.reserve())
        if self._job.budget_usd is not None:
            if is_paid(self._price) and not self._health.stopped_by:
                await self._budget.wait_for_room()
                self._budget.hold(call, self._most_usd(call.request))
            if fault := over_budget(self._job, self._price, self._ledger.spent_usd):
                self._health.stop(fault)
        if self._health.stopped_by:
            raise _Stopped

    def _most_usd(self, request: Request) -> float:
        price, limit = self._price, self._model.token_limit
        return self._usage.most_usd(price, request, limit, batch=False) if price else 0

    async def _send_as_taken(self, backlog: Backlog, call: Call) -> Reply | Fault:
        """A rejected request is sent again as a stream, or without its shape.

        If that was what it lacked, all later ones are sent so.
        """
        shape = call.request.shape if self._takes_shapes else None
        extra = {"response_format": response_format(shape)} if shape else {}
        was_streamed = bool(self._streaming)
        result = await self._send(backlog, call, extra)
        if isinstance(result, Fault) and wants_stream(result) and not was_streamed:
            self._streaming = _STREAMING
            await self._wait_for_turn(call)
            result = await self._send(backlog, call, extra)
        if shape and isinstance(result, Fault) and result.cause == Cause.REJECTED:
            await self._wait_for_turn(call)
            rejection, result = result, await self._send(backlog, call, {})
            if isinstance(result, Reply) and rejects_shape(rejection):
                self._takes_shapes = False
        return result

    async def _send(self, backlog: Backlog, call: Call, extra: Mapping[str, Any]) -> Reply | Fault:
        request, sent_at = call.request, time.monotonic()
        call.attempts += 1
        try:
            completion = await self._complete(request, extra)
        except Fault as fault:
            safe = self._redaction.of_fault(fault)
            # A provider bills for a reply that we did not wait for, and cannot tell us how much.
            billed = self._most_usd(request) if fault.cause == Cause.TIMED_OUT else 0
            if fault.tokens and self._price:
                billed = cost_usd(self._price, *fault.tokens)
            if billed:
                # At once, so that the budget counts it before the next try.
                failure = replace(call.failure(safe), cost_usd=billed)
                await self._recorder.store(backlog, call, failure)
            return safe
        latency_s = time.monotonic() - sent_at
        if completion.may_be_block_on_account and (block := await self.block_on_account()):
            return block
        reply = self._reply(completion, request, latency_s, call.attempts)
        self._usage.add(reply)
        self._budget.hold(call, reply.cost_usd or 0)
        return reply

    async def block_on_account(self) -> Fault | None:
        """Why a harmless request, sent now, gets no reply. None if it gets one."""
        asked_at = time.monotonic()
        async with self._probing:
            # One that was sent after the refusal came speaks for it too.
            if self._probed_at < asked_at and not self._health.stopped_by:
                self._probed_at = time.monotonic()
                self._block = await self._ask_harmlessly()
                if self._block and self._block.cause == Cause.BLOCKED:
                    self._health.stop(self._block)
            return self._block if self._probed_at >= asked_at else self._health.stopped_by

    async def _ask_harmlessly(self) -> Fault | None:
        try:
            completion = await self._complete(_HARMLESS, {})
            if completion.may_be_block_on_account:
                code = completion.native_finish_reason
                raise Fault(Cause.BLOCKED, f"even a harmless request is answered with {code}.")
        except Fault as fault:
            return self._redaction.of_fault(fault)
        if usd := self._reply(completion, _HARMLESS, 0, 1).cost_usd:
            await asyncio.to_thread(self._ledger.charge, usd)
        return None

    async def _complete(self, request: Request, extra: Mapping[str, Any]) -> Completion:
        timeout = asyncio.timeout(None)
        try:
            async with timeout:
                self._deadlines.watch(timeout)
                return await self.transport.send(request.messages, {**extra, **self._streaming})
        except TimeoutError:
            raise timed_out(self._model.timeout) from None
        finally:
            self._deadlines.forget(timeout)

    def _reply(
        self, completion: Completion, request: Request, latency_s: float, attempts: int
    ) -> Reply:
        price = self._price_at(completion.service_tier)
        self._redaction.hide_in(completion)
        reply = make_reply(completion, request, price, latency_s, attempts)
        is_unmetered = reply.finish_reason == "length" and reply.output_tokens is None
        if is_unmetered and price and (limit := self._model.token_limit):
            # OpenAI's error for a reached limit gives no usage, but those tokens were made.
            return replace(reply, cost_usd=cost_usd(price, estimate_tokens(request.text), limit))
        return reply
