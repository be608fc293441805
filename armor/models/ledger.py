"""The ledger: every call's outcome, stored as it returns, and what each job has spent."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import fields
from datetime import UTC, datetime
from itertools import chain
from operator import attrgetter

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from armor.models.calls import Failure, Job, Outcome, Reply, Request
from armor.models.completions import storable
from armor.models.faults import Cause, Fault
from armor.models.identity import Series
from armor.storage.database import cannot_be_used, connect, is_disk_full

CallRow = tuple[object, ...]
"""The values of `_STORED`."""

_KEYS_PER_QUERY = 900
# SQLite keeps each size of statement that it has seen, with the texts last bound to it.
_ROWS_PER_INSERT = 64
_REPLY_FIELDS = [field.name for field in fields(Reply) if field.name != "replied_at"]

_tables = sa.MetaData()
CALLS = sa.Table(
    "calls",
    _tables,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("key", sa.Text, nullable=False, index=True),
    sa.Column("job", sa.Text, nullable=False, index=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("purpose", "name", "model")),
    sa.Column("address", sa.Text),
    sa.Column("params", sa.Text, nullable=False),
    sa.Column("ask", sa.Text, nullable=False),
    sa.Column("prompt", sa.Text, nullable=False),
    sa.Column("text", sa.Text),
    sa.Column("finish_reason", sa.Text),
    sa.Column("native_finish_reason", sa.Text),
    sa.Column("served_model", sa.Text),
    sa.Column("input_tokens", sa.Integer),
    sa.Column("output_tokens", sa.Integer),
    sa.Column("cost_usd", sa.Double),
    sa.Column("latency_s", sa.Double),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("cause", sa.Text),
    sa.Column("detail", sa.Text),
    sa.Column("ended_at", sa.Text, nullable=False),
    # Null where `prompt` is all that was sent.
    sa.Column("messages", sa.Text),
    sa.Column("reasoning", sa.Text),
    sa.Column("passages", sa.Text),
)
JOBS = sa.Table(
    "jobs",
    _tables,
    sa.Column("id", sa.Text, primary_key=True),
    # How often a command or a worker has taken it up.
    sa.Column("attempt", sa.Integer, nullable=False),
    # Its calls' costs and what its open batches hold, kept as they are stored: a budget reads it
    # after every call.
    sa.Column("spent_usd", sa.Double, nullable=False),
)
BATCHES = sa.Table(
    "batches",
    _tables,
    sa.Column("id", sa.Text, primary_key=True),
    *(
        sa.Column(name, sa.Text, nullable=False)
        for name in ("job", "series", "purpose", "name", "model", "sent_at", "status")
    ),
    *(sa.Column(name, sa.Text) for name in ("address", "file_id", "provider_id", "error")),
    sa.Column("calls", sa.Integer, nullable=False),
    sa.Column("cancelled", sa.Boolean, nullable=False, default=False),
    sa.Column("held_usd", sa.Double, nullable=False),
    # Null once their outcomes are in `calls`.
    sa.Column("requests", sa.Text),
)

_OUTCOME_COLUMNS = [*_REPLY_FIELDS, "cause", "detail", "ended_at"]
_CALL_COLUMNS = ["job", "purpose", "name", "model", "address", "params", "key", "ask", "prompt"]
_STORED = [*_CALL_COLUMNS, "messages", *_OUTCOME_COLUMNS]
_COST = _STORED.index("cost_usd")
_reply_values = attrgetter(*_REPLY_FIELDS)
_RECALL = (
    sa.select(CALLS.c.key, CALLS.c.job, *(CALLS.c[name] for name in _OUTCOME_COLUMNS))
    .where(CALLS.c.key.in_(sa.bindparam("keys", expanding=True)))
    .order_by(CALLS.c.id)
)
_JOIN = sa.text(
    "INSERT INTO jobs VALUES (:job, 1, 0) "
    "ON CONFLICT (id) DO UPDATE SET attempt = jobs.attempt + 1 RETURNING spent_usd"
)
_SPEND = sa.text("UPDATE jobs SET spent_usd = spent_usd + :usd WHERE id = :job RETURNING spent_usd")


class Ledger:
    """The ledger as one job sees it. Its methods raise `Fault` when the database fails."""

    def __init__(self, job: Job) -> None:
        self.database = connect(job.ledger_url, CALLS, JOBS, BATCHES)
        self.spent_usd = 0.0
        """By all processes, as of this one's last cost."""
        self._job, self._url = job.id, job.ledger_url
        self._joined = False
        self._writing = threading.Lock()

    def close(self) -> None:
        self.database.dispose()

    def join(self) -> None:
        """Make ready to record."""
        with self._writing:
            if not self._joined:
                with self.transaction() as connection:
                    self.spent_usd = connection.scalar(_JOIN, {"job": self._job})
                self._joined = True

    def spent(self) -> float:
        """As of now. Nothing, if the database fails, which the next write then reports."""
        query = sa.select(JOBS.c.spent_usd).where(JOBS.c.id == self._job)
        with suppress(Fault), self.transaction() as connection:
            return connection.scalar(query) or 0.0
        return 0.0

    def wasted(self) -> float:
        """The part of that which bought no reply."""
        failed = CALLS.c.job == self._job, CALLS.c.cause.is_not(None)
        with suppress(Fault), self.transaction() as connection:
            return connection.scalar(sa.select(sa.func.sum(CALLS.c.cost_usd)).where(*failed)) or 0.0
        return 0.0

    def last_call(self) -> datetime | None:
        """When the job last stored an outcome."""
        query = sa.select(sa.func.max(CALLS.c.ended_at)).where(CALLS.c.job == self._job)
        with suppress(Fault), self.transaction() as connection:
            if ended_at := connection.scalar(query):
                return datetime.fromisoformat(ended_at)
        return None

    def recall(self, keys: Sequence[str]) -> dict[str, Outcome]:
        """For each key its first reply or, if it has none, this job's last failure."""
        replies: dict[str, Outcome] = {}
        failures: dict[str, Outcome] = {}
        with self.transaction() as connection:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                rows = connection.execute(_RECALL, {"keys": keys[start : start + _KEYS_PER_QUERY]})
                for key, made_for, *reply, reasoning, passages, cause, detail, ended_at in rows:
                    if cause is None:
                        reply += datetime.fromisoformat(ended_at), reasoning, passages
                        replies.setdefault(key, Reply(*reply))
                    elif made_for == self._job:
                        failures[key] = Failure(cause, detail, attempts=reply[-1])
        return failures | replies

    def recall_by_name(self, name: str, requests: Sequence[Request]) -> list[Outcome | None]:
        """For each request, this run's reply from the model of that name, else its last failure."""
        own = CALLS.c.job == self._job, CALLS.c.name == name, CALLS.c.purpose == "evaluate"
        query = sa.select(CALLS.c.key, CALLS.c.ask, CALLS.c.prompt, CALLS.c.messages).where(*own)
        with self.transaction() as connection:
            rows = connection.execute(query.order_by(CALLS.c.cause.is_(None), CALLS.c.id))
            keys = {tuple(asked): key for key, *asked in rows}
        known = self.recall(list(keys.values()))
        return [known.get(keys.get(_asked(request), "")) for request in requests]

    def addresses(self) -> dict[str, list[str | None]]:
        """By name, where this job has asked each model, in the order of their first use."""
        used = (CALLS.c.name, CALLS.c.address)
        query = sa.select(*used).where(CALLS.c.job == self._job).group_by(*used)
        found = defaultdict(list)
        with self.transaction() as connection:
            for name, address in connection.execute(query.order_by(sa.func.min(CALLS.c.id))):
                found[name].append(address)
        return dict(found)

    def track_record(self, series: Series) -> tuple[int, int]:
        """A model's replies for a purpose, and the prompts first rejected since the last."""
        own = _calls_like(series)
        replied = sa.select(sa.func.count(), sa.func.max(CALLS.c.id))
        rejected = sa.select(CALLS.c.key).where(own, CALLS.c.cause == str(Cause.REJECTED))
        with self.transaction() as connection:
            replies, last = connection.execute(replied.where(own, CALLS.c.cause.is_(None))).one()
            since = rejected.group_by(CALLS.c.key).having(sa.func.min(CALLS.c.id) > (last or 0))
            return replies, len(connection.execute(since).all())

    def usage(self, series: Series) -> Sequence[int]:
        """A model's replies for a purpose: their number, their tokens in and out, the most out."""
        written = sa.func.coalesce(CALLS.c.output_tokens, sa.func.length(CALLS.c.text))
        sums = sa.func.sum(CALLS.c.input_tokens), sa.func.sum(written), sa.func.max(written)
        query = sa.select(sa.func.count(), *sums).where(
            _calls_like(series), CALLS.c.cause.is_(None)
        )
        with self.transaction() as connection:
            return [int(value or 0) for value in connection.execute(query).one()]

    def charge(self, usd: float) -> None:
        """For a request that is none of the job's calls."""
        with self._writing, self.transaction() as connection:
            self.spend(connection, self._job, usd)

    def record(self, rows: Sequence[CallRow]) -> None:
        """Durable when it returns."""
        with self._writing, self.transaction() as connection:
            self.insert(connection, rows)

    def insert(self, connection: sa.Connection, rows: Sequence[CallRow]) -> None:
        usd = sum(cost for row in rows if isinstance(cost := row[_COST], float))
        # Many rows to a statement: for each statement this thread must win the interpreter back.
        mark = "?" if self.database.name == "sqlite" else "%s"
        columns, marks = ", ".join(_STORED), f"({', '.join([mark] * len(_STORED))})"
        for start in range(0, len(rows), _ROWS_PER_INSERT):
            part = rows[start : start + _ROWS_PER_INSERT]
            connection.exec_driver_sql(
                f"INSERT INTO calls ({columns}) VALUES {', '.join([marks] * len(part))}",
                tuple(chain.from_iterable(part)),
            )
        if usd:
            self.spend(connection, self._job, usd)

    def spend(self, connection: sa.Connection, job: str, usd: float) -> float:
        """Returns the job's new sum."""
        spent: float = connection.scalar(_SPEND, {"job": job, "usd": usd})
        if job == self._job:
            self.spent_usd = spent
        return spent

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self.database.begin() as connection:
                yield connection
        except DBAPIError as error:
            cause = Cause.DISK_FULL if is_disk_full(error) else Cause.LEDGER
            raise Fault(cause, cannot_be_used(self._url, error)) from None


def _calls_like(series: Series) -> sa.ColumnElement[bool]:
    return sa.and_(
        CALLS.c.purpose == series.purpose,
        CALLS.c.model == series.identity.model,
        CALLS.c.address == series.identity.address,
        CALLS.c.params == series.stored_params,
    )


def rows_for(series: Series, ended: Iterable[tuple[str, Request, Outcome]]) -> list[CallRow]:
    """From each call's key, request and outcome."""
    model, address = series.model, series.identity.address
    own = series.job.id, series.purpose, model.name, model.model, address, series.stored_params
    return [
        (*own, key, *_asked(request), *_outcome_values(outcome)) for key, request, outcome in ended
    ]


def _asked(request: Request) -> tuple[str, str, str | None]:
    messages = None if request.is_plain else json.dumps(request.messages)
    return storable(request.ask), storable(request.prompt), messages


def _outcome_values(outcome: Outcome) -> Sequence[object]:
    if isinstance(outcome, Reply):
        return (*_reply_values(outcome), None, None, outcome.replied_at.isoformat())
    values = vars(outcome) | {"ended_at": datetime.now(UTC).isoformat()}
    return [values.get(name) for name in _OUTCOME_COLUMNS]
