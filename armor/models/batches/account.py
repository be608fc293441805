"""One model's dealings with its batch service. A kill between any two steps buys nothing twice.

The order is: intent in the ledger, upload, create, id in the ledger, wait, outcomes in the ledger.
An intent with no id is looked for at the provider before its calls may be sent again.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

from armor.config import ModelEntry
from armor.models.batches.ledger import QUEUE_FULL, Batch, BatchLedger, BatchRow
from armor.models.batches.rows import RowWriter, read_row
from armor.models.batches.service import (
    BatchService,
    BatchStatus,
    RowResponse,
    Undecided,
    as_faults,
)
from armor.models.calls import Failure, Outcome, Reply
from armor.models.completions import make_reply
from armor.models.dispatcher import Dispatcher
from armor.models.faults import TRANSIENT, Cause, Fault
from armor.models.identity import Series
from armor.models.ledger import rows_for
from armor.models.prices import cost_usd, price_of
from armor.models.providers import batch_protocol, unset_variables
from armor.models.redaction import Redaction
from armor.terminal import log

GRACE_S = 60
"""A request that the provider was still working on may show in its list only later."""

_BYTES_AROUND_A_BODY = 200
_CANCELLING = ("cancelling", "canceling")


class Account:
    """Its methods raise `Fault`, with no key in it."""

    def __init__(self, series: Series, batches: BatchLedger, dispatcher: Dispatcher) -> None:
        self._series = series
        # An entry that has since dropped `batch` still pays the price of one.
        self._model = series.model.model_copy(update={"batch": True})
        self._batches = batches
        self._dispatcher = dispatcher
        for _, variable in unset_variables(self._model):
            raise Fault(Cause.WRONG_KEY, f"{variable} is not set where calls are made.")
        self._redaction = Redaction(self._model)
        self._price = price_of(self._model)
        self._as_sent = self._model.expanded()
        self._writer = RowWriter(self._as_sent)
        with as_faults(self._model):
            self._service = _service_of(self._as_sent)

    def split(self, rows: Sequence[BatchRow]) -> Iterator[list[BatchRow]]:
        """At the provider's limits."""
        part: list[BatchRow] = []
        size = 0
        with as_faults(self._model):
            sizes = [len(self._writer.body(row)) + _BYTES_AROUND_A_BODY for row in rows]
        for row, own in zip(rows, sizes, strict=True):
            if len(part) == self._service.most_rows or (
                part and size + own > self._service.most_bytes
            ):
                yield part
                part, size = [], 0
            part.append(row)
            size += own
        if part:
            yield part

    def create(self, batch: Batch, rows: Sequence[BatchRow]) -> None:
        """After a `Fault` there is no batch, for certain, and the intent is withdrawn."""
        lines = [
            self._service.line(batch.row_id(number), json.loads(self._writer.body(row)))
            for number, row in enumerate(rows)
        ]
        try:
            with as_faults(self._model):
                batch.file_id = self._service.upload(batch, lines)
        except Fault as fault:
            raise self._withdraw(batch, fault) from None
        batch.sent_at = datetime.now(UTC)
        self._batches.update(batch)
        try:
            with as_faults(self._model):
                batch.provider_id = self._service.create(batch, lines, self._writer.headers)
        except Fault as fault:
            if fault.cause not in TRANSIENT or fault.cause == Cause.UNREACHABLE:
                raise self._withdraw(batch, fault) from None
            batch.error, batch.sent_at = fault.detail, datetime.now(UTC)
            self._batches.update(batch)
            log.warning("%s: its batch may or may not exist: %s", batch.name, fault.detail)
        else:
            self._note(batch, "sent")

    def look(self, batch: Batch) -> None:
        """Bring its status up to date and, if it has ended, store its outcomes."""
        if not (provider_id := batch.provider_id or self._find(batch)):
            return
        with as_faults(self._model):
            status = self._service.status(provider_id)
            responses = dict(self._service.results(provider_id, status)) if status.ended else {}
        if not status.ended:
            self._note(batch, status.word)
            return
        if status.queue_was_full:
            status = replace(status, word=QUEUE_FULL)
        rows, batch.status = self._batches.rows(batch), status.word
        if status.queue_was_full and batch.calls > 1:
            self._batches.close(batch)
            log.info("%s: %s. Smaller ones will follow each other.", batch.title, QUEUE_FULL)
            return
        block = cache(self._block_on_account)
        outcomes = [
            self._outcome(batch, row, responses.get(batch.row_id(number)), status, block)
            for number, row in enumerate(rows)
        ]
        self._store(batch, rows, outcomes)
        replies = sum(isinstance(outcome, Reply) for outcome in outcomes)
        log.info("%s: %s, with %s replies.", batch.title, status.word, f"{replies:,}")

    def is_running(self, batch: Batch) -> bool:
        """Known to be. Nothing is collected."""
        if not batch.provider_id:
            return False
        with as_faults(self._model):
            status = self._service.status(batch.provider_id)
        if not status.ended:
            self._note(batch, status.word)
        return not status.ended

    def cancel(self, batch: Batch) -> None:
        """It stays open until it has ended, since rows that were finished are paid for."""
        self._batches.mark_cancelled(batch)
        try:
            self.look(batch)
            if batch.provider_id and batch.status not in _CANCELLING and self._batches.rows(batch):
                with as_faults(self._model):
                    self._service.cancel(batch.provider_id)
                self.look(batch)
        except Fault as fault:
            if fault.cause != Cause.NO_BATCH:
                raise
            batch.status = "given up"
            self._batches.close(batch)

    def _find(self, batch: Batch) -> str | None:
        # Taken first: a slow list must not count as time in which the batch failed to show.
        overdue = batch.age_s >= GRACE_S
        others = self._batches.provider_ids()
        try:
            with as_faults(self._model):
                batch.provider_id = self._service.find(batch, others)
        except Undecided:
            self._note(batch, "not known until a running batch of its size ends")
            return None
        if batch.provider_id:
            self._note(batch, "found")
        elif overdue:
            batch.status = "never created"
            # With no error it was killed on the way, and its calls are as if never sent.
            rows = self._batches.rows(batch) if batch.error else []
            cause, detail = str(Cause.BATCH_FAILED), f"it was not created: {batch.error}"
            self._store(batch, rows, [Failure(cause, detail, row.attempts) for row in rows])
        return batch.provider_id

    def _outcome(
        self,
        batch: Batch,
        row: BatchRow,
        response: RowResponse | None,
        status: BatchStatus,
        block: Callable[[], Fault | None],
    ) -> Outcome:
        if self._dispatcher.interrupted.is_set():
            raise Fault(Cause.INTERRUPTED, "the command was stopped.")
        try:
            if response is None:
                ending = f"{status.word}: {status.reason}" if status.reason else status.word
                raise Fault(Cause.BATCH_FAILED, f"{batch.provider_id} has no result: {ending}")
            completion = self._dispatcher.on_loop(read_row(self._as_sent, row, response))
            if completion.may_be_block_on_account and (blocked := block()):
                return Failure(str(blocked.cause), blocked.detail, row.attempts)
        except Fault as fault:
            cause = Cause.SHAPE if row.extra and fault.cause == Cause.REJECTED else fault.cause
            billed = cost_usd(self._price, *fault.tokens) if self._price and fault.tokens else None
            return Failure(str(cause), self._redaction.of_fault(fault).detail, row.attempts, billed)
        self._redaction.hide_in(completion)
        return make_reply(completion, row.request, self._price, batch.age_s, row.attempts)

    def _block_on_account(self) -> Fault | None:
        caller = self._dispatcher.caller(self._model.model_copy(update={"batch": False}))
        return self._dispatcher.on_loop(caller.block_on_account())

    def _store(self, batch: Batch, rows: Sequence[BatchRow], outcomes: Sequence[Outcome]) -> None:
        ended = [(row.key, row.request, each) for row, each in zip(rows, outcomes, strict=True)]
        # Rejections that are stored after a model's last reply count against the model.
        ended.sort(key=lambda call: isinstance(call[2], Reply))
        self._batches.close(batch, rows_for(self._series, ended))

    def _withdraw(self, batch: Batch, fault: Fault) -> Fault:
        batch.status, batch.error = "refused", fault.detail
        self._batches.close(batch)
        if fault.cause == Cause.NO_BATCH:
            advice = "Check the model's id. If its server takes no batches, remove `batch`."
            return Fault(fault.cause, f"{fault.detail} {advice}")
        # Else a build would take it for a prompt that the model rejects, and go on without it.
        return Fault(Cause.BATCH_FAILED, fault.detail) if fault.cause == Cause.REJECTED else fault

    def _note(self, batch: Batch, status: str) -> None:
        if status != batch.status:
            batch.status = status
            self._batches.update(batch)
            log.info("%s: %s.", batch.title, status)


def _service_of(model: ModelEntry) -> BatchService:
    match batch_protocol(model):
        case "anthropic":
            from armor.models.batches.anthropic import AnthropicBatches

            return AnthropicBatches(model)
        case "gemini":
            from armor.models.batches.gemini import GeminiBatches

            return GeminiBatches(model)
        case "openai":
            from armor.models.batches.openai import OpenAIBatches

            return OpenAIBatches(model)
    raise Fault(Cause.NO_BATCH, f'"{model.model}" has none. Remove `batch`.')
