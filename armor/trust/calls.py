"""The ledger's rows behind a run's replies, and whether the two agree."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
import sqlalchemy as sa

from armor import schemas
from armor.config import Config
from armor.config.credentials import change_secrets, change_texts, hide
from armor.evaluation.grader import labelled_replies, requests_to_grade
from armor.models import ledger
from armor.models.completions import parse, storable
from armor.schemas.run import OUTCOME
from armor.scoring.rates import REPLY
from armor.storage import database
from armor.storage.folders import Run, table_path
from armor.storage.manifests import RunManifest
from armor.storage.migrations import address_without_credentials, without_echoed_keys
from armor.trust.portable import without_folder
from armor.trust.verification import Verification, calls_named, some

_ROWS_AT_ONCE = 5000
_PAIRED_BY = ["job", "model_id", "asked", "replied_at"]
_MESSAGES = pl.List(pl.Struct({"role": pl.String, "content": pl.String}))
_REPLIED = pl.col("reply").is_not_null()


def calls_behind(run: Run, responses: pl.DataFrame, config: Config) -> pl.DataFrame:
    """All of its own calls, and of other runs' calls those whose replies it uses."""
    manifest = run.manifest
    if manifest.is_carried:
        return _with_comparable_params(run.read(schemas.CALLS))
    others = responses["reused_from"].drop_nulls().unique().to_list() if manifest.extends else []
    rows = ledger.CALLS.c
    asked = rows.job.in_([manifest.id, *others]) & (rows.purpose == "evaluate")
    stored = _from_ledger(ledger_url(run, config), asked)
    every = pl.concat([schemas.frame(schemas.CALLS), *stored])
    own = pl.col("job") == manifest.id
    reused = pl.concat([every.filter(~own), *_carried_before(run)])
    # A run that came back as a bundle has its calls in both places.
    reused = reused.unique(["job", "name", "ask", "replied_at"], keep="first", maintain_order=True)
    calls = pl.concat([every.filter(own), used_by(responses, manifest, reused)])
    return without_echoed_keys(_with_comparable_params(calls), [manifest])


def used_by(responses: pl.DataFrame, manifest: RunManifest, calls: pl.DataFrame) -> pl.DataFrame:
    used = _of_calls(calls).join(_of_replies(responses, manifest), on=_PAIRED_BY, how="semi")
    return calls[used["call"].unique().sort()]


def ledger_url(run: Run, config: Config) -> str:
    """A run of another workspace is checked against the ledger that lies beside it."""
    root = run.path.parents[1]
    beside = root / "ledger.sqlite"
    elsewhere = root != config.artifacts.resolve() and beside.is_file()
    return f"sqlite:///{beside}" if elsewhere else config.ledger_url


def verify_replies(run: Run, config: Config, found: Verification) -> None:
    """Of the models that were asked, and not imported."""
    manifest, responses = run.manifest, run.responses
    file, calls = table_path(run.path, schemas.RESPONSES), calls_behind(run, responses, config)
    replies, stored = _of_replies(responses, manifest), _of_calls(calls)
    if replies.height and calls.is_empty():
        place = "calls.parquet" if manifest.is_carried else database.place(ledger_url(run, config))
        found.problem(
            file,
            f"none of its calls is in {place}. Name the run's own configuration with --config, or "
            "ask for the run as a bundle, which carries them.",
        )
        return
    pairs = replies.join(stored, on=_PAIRED_BY, suffix="_stored")
    if (unknown := replies.join(pairs, on="row", how="anti")).height:
        found.problem(
            file, f"replies that the ledger lacks, for that model and time: {calls_named(unknown)}."
        )
    differs = _differences(manifest)
    nearest = (
        pairs.with_columns(faults=pl.sum_horizontal(differs.values()))
        .sort("faults")
        .unique("row", keep="first")
    )
    for column, is_other in differs.items():
        if (rows := nearest.filter(is_other)).height:
            found.problem(file, f'rows whose "{column}" is not the ledger\'s: {calls_named(rows)}.')
    # Two processes can both get a reply to one call, and the table then holds the first.
    held = stored.join(pairs, on="call", how="semi")
    lacking = stored.join(held, on=["job", "name", "ask"], how="anti").unique("call").sort("call")
    if lacking.height:
        names = lacking.select(pl.format("{} on {}", "name", "ask")).to_series()
        retry = (
            "" if manifest.is_carried else " A retry that was stopped leaves that: run it again."
        )
        found.problem(file, f"the ledger has replies that it lacks: {some(names)}.{retry}")


def verify_gradings(run: Run, config: Config, found: Verification, *, is_ours: bool) -> None:
    """Another release may have worded the grader's prompts, and its trial, otherwise."""
    if run.manifest.is_carried:
        found.skipped.append("The grader's answers against the ledger, which was left behind.")
        return
    file, gradings = table_path(run.path, schemas.GRADINGS), run.read(schemas.GRADINGS)
    trial = run.read_if_any(schemas.GRADER_TRIAL)
    answers = pl.concat(table.select("replied_at", reply="answer") for table in (trial, gradings))
    if is_ours:
        if trial["stance"].to_list() != [each.stance for each in labelled_replies()]:
            found.problem(file, f"its trial is not the built-in one. Again: armor grade {run.id}")
            return
        replies = gradings.join(run.responses, on=REPLY, how="left", maintain_order="left")
        replies = replies.with_columns(pl.col("reply").fill_null(""))
        requests = requests_to_grade(replies, run.benchmark.questions)
        answers = answers.with_columns(prompt=pl.Series([storable(r.prompt) for r in requests]))
    rows, answers = ledger.CALLS.c, answers.drop_nulls("reply")
    times = sorted(time.isoformat() for time in answers["replied_at"].drop_nulls()) or [""]
    wanted = (rows.purpose == "grade") & rows.ended_at.between(times[0], times[-1])
    calls = [schemas.frame(schemas.CALLS), *_from_ledger(ledger_url(run, config), wanted)]
    if count := answers.join(pl.concat(calls), on=answers.columns, how="anti").height:
        found.problem(file, f"answers that the ledger lacks, for that reply and time: {count:,}.")


def _differences(manifest: RunManifest) -> dict[str, pl.Expr]:
    def differs(column: str) -> pl.Expr:
        return pl.col(column).ne_missing(pl.col(f"{column}_stored"))

    # A later run may give a model or a condition another name. A baseline reads no message.
    own, reads = pl.col("job") == manifest.id, ~pl.col("model_id").str.starts_with("baseline/")
    ask = (
        pl.when(condition=schemas.PLAIN)
        .then("asked")
        .otherwise(pl.format("{}/{}", "asked", "condition"))
    )
    return {
        **{column: differs(column) for column in (*OUTCOME, "params")},
        "messages": reads & differs("messages"),
        "model": own & (pl.col("model") != pl.col("name")),
        "condition": own & reads & (ask != pl.col("ask")),
    }


def _of_replies(responses: pl.DataFrame, manifest: RunManifest) -> pl.DataFrame:
    entries = pl.DataFrame(
        [(m.name, without_folder(m.model), _params(m.params)) for m in manifest.models],
        schema=dict.fromkeys(["model", "model_id", "params"], pl.String),
        orient="row",
    )
    return (
        responses.with_row_index("row")
        .filter(_REPLIED)
        .select(
            *("row", "model", "condition", "question_id", "rotation", "replied_at"),
            *_brief(responses),
            messages=_sent(pl.lit(None, pl.String)),
            job=pl.col("reused_from").fill_null(manifest.id),
            asked=pl.format("{}/{}", "question_id", "rotation"),
        )
        .join(entries, on="model")
    )


def _of_calls(calls: pl.DataFrame) -> pl.DataFrame:
    """A row for each way in which its `ask` can be cut before a condition's name."""
    ask = pl.col("ask")
    return (
        calls.with_row_index("call")
        .filter(_REPLIED)
        .select(
            *("call", "job", "name", "ask", "params", "replied_at"),
            *_brief(calls),
            messages=_sent("user\n" + pl.col("prompt")),
            model_id="model",
            asked=pl.concat_list(
                ask, ask.str.extract(r"^(.*/\d+)/"), ask.str.extract(r"^(.*?/\d+)/")
            ).list.unique(),
        )
        .explode("asked")
        .drop_nulls("asked")
    )


def _brief(table: pl.DataFrame) -> Iterator[pl.Expr]:
    """Texts as hashes, so that a join copies none."""
    for column in OUTCOME:
        yield pl.col(column).hash() if table.schema[column] == pl.String else pl.col(column)


def _sent(otherwise: pl.Expr) -> pl.Expr:
    """The same however the JSON is spelled. The ledger cannot hold NUL."""
    turn = pl.element().struct
    turns = pl.col("messages").str.json_decode(_MESSAGES)
    text = turns.list.eval(turn.field("role") + "\n" + turn.field("content")).list.join("\n\n")
    return pl.coalesce(text, otherwise).str.replace_all("\0", "\ufffd", literal=True).hash()


def _params(params: Any) -> str:
    """The same whichever release stored them, and after a key was renewed."""
    hidden = change_texts({"params": params}, hide)
    return json.dumps(change_secrets(hidden, lambda _: "")["params"], sort_keys=True)


def _with_comparable_params(calls: pl.DataFrame) -> pl.DataFrame:
    comparable = {params: _params(parse(params)) for params in calls["params"].unique()}
    return calls.with_columns(pl.col("params").replace(comparable))


def _carried_before(run: Run) -> Iterator[pl.DataFrame]:
    """A run that it extends may have come from elsewhere, with calls that the ledger lacks."""
    seen = set()
    while (earlier := run.manifest.extends) and earlier not in seen:
        seen.add(earlier)
        run = Run(run.path.with_name(earlier))
        if not run.path.is_dir():
            return
        if run.manifest.is_carried:
            yield run.read(schemas.CALLS)
            return


def _from_ledger(url: str, wanted: sa.ColumnElement[bool]) -> list[pl.DataFrame]:
    if not database.exists(url):
        return []
    rows = ledger.CALLS.c
    renamed = {"reply": rows.text, "error": rows.cause + ": " + rows.detail}
    renamed["replied_at"] = rows.ended_at
    types = {name: column.dtype for name, column in schemas.CALLS.columns.items()}
    query = (
        sa.select(*(renamed[name] if name in renamed else rows[name] for name in types))
        .where(wanted)
        .order_by(rows.id)
    )
    with database.transaction(url, ledger.CALLS) as connection:
        found = connection.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE})
        return [_as_table(part, types) for part in found.partitions()]


def _as_table(rows: Sequence[Sequence[Any]], types: dict[str, Any]) -> pl.DataFrame:
    table = pl.DataFrame(
        [*map(tuple, rows)], schema=types | {"replied_at": pl.String}, orient="row"
    )
    return table.with_columns(
        pl.col("replied_at").str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%:z", time_unit="us"),
        address_without_credentials(),
        pl.col("model").replace({m: without_folder(m) for m in set(table["model"])}),
    )
