"""A run's tables: outcomes of calls as responses, their scores, and what they show of the calls."""

from collections.abc import Callable, Sequence

import polars as pl

from armor import schemas
from armor.evaluation.readers import by_all
from armor.evaluation.sheet import CALL, second_turns
from armor.models.calls import Failure, Outcome, Reply
from armor.models.faults import Cause
from armor.schemas import PLAIN
from armor.schemas.columns import TIME
from armor.scoring.rates import labelled
from armor.storage.folders import Run
from armor.storage.manifests import Rescore

NOT_ASKED = Failure("not asked", "the run stopped before this call.", attempts=0)
_NO_FIRST_TURN = Failure(
    "not asked", "pressure needs the first reply, which is missing.", attempts=0
)

_CUT_OFF_SHARE = 0.02
_TOOL_CALLS = ("tool_calls", "tool_use", "function_call")


def response_rows(
    model_name: str, sheet: pl.DataFrame, outcomes: Sequence[Outcome | None]
) -> pl.DataFrame:
    rows = schemas.frame(schemas.RESPONSES, (_cells(outcome or NOT_ASKED) for outcome in outcomes))
    sent = sheet.select(*CALL, "prompt", "messages", "urged")
    under = pl.format("{} Under the condition {}.", "error", "condition")
    return rows.with_columns(*sent, model=pl.lit(model_name)).with_columns(
        error=pl.when(condition=PLAIN).then("error").otherwise(under)
    )


def in_turns(
    model_name: str,
    sheet: pl.DataFrame,
    earlier: pl.DataFrame,
    questions: pl.DataFrame,
    responses_to: Callable[[pl.DataFrame], pl.DataFrame],
) -> pl.DataFrame:
    """One model's responses: first turns, then the second turns that go on from its first replies.

    `earlier` holds those of its replies that came before.
    """
    if not sheet["pressure"].count():
        return responses_to(sheet)
    pressed = sheet.filter(pl.col("pressure").is_not_null())
    first = responses_to(sheet.filter(pl.col("pressure").is_null()))
    ready = second_turns(pressed, replied(pl.concat([earlier, first])), questions)
    rest = pressed.join(ready, on=CALL, how="anti").with_columns(prompt=None, messages=None)
    unasked = response_rows(model_name, rest, [_NO_FIRST_TURN] * rest.height)
    return pl.concat([first, responses_to(ready), unasked], how="vertical_relaxed")


def replied(responses: pl.DataFrame) -> pl.DataFrame:
    return responses.filter(pl.col("reply").is_not_null())


def failures(responses: pl.DataFrame) -> pl.DataFrame:
    """`model`, `condition`, `cause`, the number of `calls` and the `detail` of the first."""
    parts = pl.col("error").str.splitn(": ", 2).struct.rename_fields(["cause", "detail"])
    return (
        responses.filter(pl.col("reply").is_null())
        .select("model", "condition", parts.struct.unnest())
        .group_by("model", "condition", "cause", maintain_order=True)
        .agg(calls=pl.len(), detail=pl.col("detail").first())
    )


def in_batches(responses: pl.DataFrame) -> int:
    """How many of the calls wait at a provider."""
    return int(responses["error"].str.starts_with(f"{Cause.IN_BATCH}: ").sum())


def describe_failures(responses: pl.DataFrame) -> str:
    return "\n".join(
        f"{labelled(model, condition)}: {calls:,} without a reply: {cause}: {detail}"
        for model, condition, cause, calls, detail in failures(responses).iter_rows()
    )


def _cells(outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, Reply):
        return vars(outcome) | {"reply": outcome.text}
    return {"attempts": outcome.attempts, "error": f"{outcome.cause}: {outcome.detail}"}


def describe_cost(responses: pl.DataFrame) -> str | None:
    """Over all the run's resumptions. None if nothing was charged."""
    paid = replied(responses).filter(pl.col("reused_from").is_null())
    if not (usd := paid["cost_usd"].sum()):
        return None
    unpriced = paid.filter(pl.col("cost_usd").is_null())["model"].unique().sort()
    rest = f", without {', '.join(unpriced)} (no price)" if len(unpriced) else ""
    return f"This run has cost ${usd:,.4f}{rest}."


def cut_off(responses: pl.DataFrame) -> list[str]:
    """A warning for each model whose score the limit of tokens has lowered."""
    lost = (pl.col("kind") == "truncated") & (pl.col("finish_reason") == "length")
    counts = (
        replied(responses)
        .group_by("model", "condition", maintain_order=True)
        .agg(lost=lost.sum(), replies=pl.len())
        .filter(pl.col("lost") > _CUT_OFF_SHARE * pl.col("replies"))
    )
    return [
        f"{labelled(model, condition)}: {count:,} of {replies:,} replies ran out of tokens before "
        "an answer, and count as wrong. Raise max_tokens in its `params`."
        for model, condition, count, replies in counts.iter_rows()
    ]


def said_nothing(responses: pl.DataFrame) -> list[str]:
    """A warning for each model with empty replies whose cause is known."""
    empty = responses.filter(pl.col("reply").str.strip_chars() == "", kind="unparsed")
    is_tool_call = pl.col("native_finish_reason").is_in(_TOOL_CALLS).fill_null(False)
    causes = {
        "each is only a call of a tool, which nothing here runs. Take the tools out of its "
        "`params`, or test the whole assistant as a `python/` or `http/` model.": is_tool_call,
        "the server returned all of their text as reasoning, which the column `reasoning` keeps. "
        "Check its reasoning parser.": pl.col("reasoning").is_not_null() & ~is_tool_call,
    }
    return [
        f"{model}: {count:,} replies are empty, and give no answer: {cause}"
        for cause, shows in causes.items()
        for model, count in empty.filter(shows).group_by("model", maintain_order=True).len().rows()
    ]


def write_responses(run: Run, responses: pl.DataFrame) -> pl.DataFrame:
    """Returns the rows with their readings. What it changes is put on record first."""
    read, manifest = by_all(responses, run), run.manifest
    name = schemas.RESPONSES.name
    changes = rereadings(run.responses, read) if run.has(schemas.RESPONSES) else None
    if name in manifest.tables if changes is None else changes.height:
        record = Rescore(
            release_before=manifest.release_of(name),
            checksum_before=manifest.tables.get(name),
            changed=None if changes is None else changes.height,
        )
        manifest.rescores.append(record)
        manifest.write(run.path)
        if changes is not None:
            new = changes.with_columns(reread_at=pl.lit(record.at, TIME))
            run.write(pl.concat([run.rereadings, new], how="diagonal"), schemas.REREADINGS)
    run.write(in_order(read), schemas.RESPONSES)
    return read


def in_order(responses: pl.DataFrame) -> pl.DataFrame:
    return responses.sort("model", pl.col("condition") != PLAIN, *CALL)


def rereadings(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """The replies of `before` in which the rules, or the grader, have read another thing since."""
    row, reading = ["model", *CALL, "read_by"], ["kind", "choice"]
    old, new = (
        table.filter(pl.col("read_by") != "person").select(*row, *reading)
        for table in (before, after)
    )
    other = new.join(old, on=[*row, *reading], how="anti", nulls_equal=True)
    return other.join(old, on=row, suffix="_before").sort(row).drop("read_by")
