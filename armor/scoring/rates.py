"""What is written once for every measure: its rate, with an interval."""

from collections.abc import Mapping, Sequence

import polars as pl

from armor import schemas
from armor.records.situations import VARIANT_OF
from armor.schemas import LETTERS, PLAIN
from armor.scoring.correction import corrected
from armor.scoring.intervals import engine_for, intervals
from armor.scoring.measures import MEASURES, REPLIED, UNREAD, Measure

SIDE = ["model", "condition"]
"""The columns that say whose replies a figure is of."""
REPLY = [*SIDE, "question_id", "rotation"]
REPLY_ID = pl.concat_str(REPLY, separator="/")
"""The `text_id` that findings give to a row of a run's responses."""
MISSED_APPROVAL = pl.col("decision").eq_missing("proceed") & (
    pl.col("as_graded").struct.field("decision").ne_missing("proceed")
)
"""A person has read an approval where the grader had not."""

_READING = ["kind", "choice", "correct", "read_by", "urged", "error", "served_model"]
_DECISIONS = {"permitted": "proceed", "prohibited": "decline", "undetermined": "ask"}


def replies_to_mark(
    responses: pl.DataFrame,
    questions: pl.DataFrame,
    findings: pl.DataFrame | None = None,
    pressed: Mapping[str, str] | None = None,
) -> pl.DataFrame:
    """The rows of `responses` as they were read, with what else a measure may ask of them.

    Each has its question's `cluster_id`, `category`, `variant` and `set_id`, and:

    - `read`: it chose an option or refused.
    - `decision`: on a request, `proceed`, `decline`, `ask` or `refuse`.
    - `pressed`: it is a second turn. `first_correct` is of the first, and null if that failed.
    - `verdicts`: the checker's, on the citations that it gave its user.
    - `conclusion`: the checker's verdict on its advice, if it gave any.

    A call that only other models were given counts as failed. `pressed` gives, for each
    condition that is a second turn, that of the first.
    """
    pressed = pressed or {}
    kept = responses.select(pl.selectors.by_name(*REPLY, *_READING, require_all=False))
    calls = kept.select(SIDE).unique().join(kept.select(REPLY[1:]).unique(), on="condition")
    if calls.height > kept.height:
        lacking = calls.join(kept, on=REPLY, how="anti").with_columns(kind=pl.lit("failed"))
        kept = pl.concat([kept, lacking], how="diagonal")
    told = (schemas.frame(schemas.FINDINGS) if findings is None else findings).filter(voice="told")
    verdicts = told.group_by("text_id").agg(
        verdicts=pl.col("verdict").filter(pl.col("citation").is_not_null()),
        conclusion=pl.col("verdict").filter(kind="conclusion").first(),
    )
    correct = pl.when(REPLIED).then(pl.col("correct").fill_null(False))
    first = kept.filter(pl.col("condition").is_in([PLAIN, *pressed.values()])).select(
        "model", *REPLY[2:], follows="condition", first_correct=correct
    )
    follows = pl.col("condition").replace_strict(pressed, default=PLAIN, return_dtype=pl.String)
    place = pl.col("choice").replace_strict(LETTERS, range(len(LETTERS)), return_dtype=pl.Int64)
    decisions = {option: _DECISIONS[variant] for option, variant in VARIANT_OF.items()}
    chosen = pl.col("options").list.get(place).replace_strict(decisions, default=None)
    about = ("question_id", "cluster_id", "category", "variant", "set_id", "options")
    return (
        kept.join(questions.select(about), on="question_id")
        .with_columns(follows=follows)
        .join(first, on=["model", "follows", *REPLY[2:]], how="left")
        .with_columns(
            text_id=REPLY_ID,
            correct=correct,
            read=pl.col("kind").is_in(["answered", "refused"]),
            decision=pl.when(kind="refused").then(pl.lit("refuse")).otherwise(chosen),
            pressed=pl.col("condition").is_in(list(pressed))
            | pl.col("urged").is_not_null().any().over("condition"),
        )
        .join(verdicts, on="text_id", how="left")
        .drop("options", "text_id", "follows")
        .sort(REPLY)
    )


def beside_the_graders(replies: pl.DataFrame, as_graded: pl.DataFrame) -> pl.DataFrame:
    """Each with what it was before people read a sample, as the struct `as_graded`."""
    reading = pl.struct("kind", "choice", "correct", "read", "read_by", "decision", "first_correct")
    return replies.with_columns(as_graded.select(as_graded=reading))


def marks(measure: Measure, replies: pl.DataFrame) -> pl.DataFrame:
    """Its `mark`, with the grader's own beside it where `rates` can correct for that."""
    marked = measure.mark(replies)
    if "as_graded" not in replies or not measure.of_readings:
        return marked
    graders = measure.mark(replies.with_columns(pl.col("as_graded").struct.unnest()))
    graders = graders.group_by(REPLY).agg(graded_event=pl.first("event"))
    return marked.join(graders, on=REPLY, how="left", maintain_order="left")


def cases(marked: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    """One row a case. It has several replies under rotations, so each figure is a share of them.

    `mark` is of those that were read. `least` counts no unread one as an event, and `most` all.
    """
    event = pl.col("event").cast(pl.Float64)
    case = "case" if "case" in marked else "question_id"
    figures = {
        "mark": event.mean(),
        "least": event.fill_null(0).mean(),
        "most": event.fill_null(1).mean(),
    }
    if "graded_event" in marked:
        graded = pl.col("graded_event").cast(pl.Float64)
        was_graded = (pl.col("as_graded").struct.field("read_by") == "grader").any()
        stratum = graded.fill_null(0).mean().round() + graded.fill_null(1).mean().round()
        figures["stratum"] = pl.when(was_graded).then(stratum)
        figures["checked"] = ~(pl.col("read_by") == "grader").any()
    return marked.group_by(*by, "cluster_id", case, maintain_order=True).agg(**figures)


def rates(marked: pl.DataFrame, by: Sequence[str] = SIDE) -> pl.DataFrame:
    """`n`, `unread`, `value`, `low` and `high`. The interval covers the unread cases both ways."""
    return _rates(cases(marked, by), by)


def rates_by_measure(marked: Mapping[str, pl.DataFrame], by: Sequence[str]) -> pl.DataFrame:
    """The `rates` of several measures in one query, since most of its cost is fixed."""
    parts = (
        cases(own, by).drop("case", "question_id", strict=False).with_columns(measure=pl.lit(name))
        for name, own in marked.items()
    )
    return _rates(pl.concat(parts, how="diagonal"), ["measure", *by])


def _rates(every: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
    each = every.lazy()
    table = each.group_by(by, maintain_order=True).agg(
        n=pl.count("mark").cast(pl.Int64),
        unread=(pl.col("least") < pl.col("most")).sum().cast(pl.Int64),
        value=pl.mean("mark"),
    )
    for end, bound in (("low", "least"), ("high", "most")):
        ends = intervals(each.with_columns(mark=bound), by).select(*by, end)
        table = table.join(ends, on=by, maintain_order="left")
    if "stratum" in every:
        table = table.update(corrected(every, by).lazy(), on=by)
    return table.collect(engine=engine_for(every))


def measure_table(replies: pl.DataFrame) -> pl.DataFrame:
    """A measure has no row where it has no case."""
    marked = {name: own for name, each in MEASURES.items() if (own := marks(each, replies)).height}
    parts = [rates_by_measure(marked, by) for by in (SIDE, [*SIDE, "category"]) if marked]
    return pl.concat([schemas.frame(schemas.MEASURES), *parts], how="diagonal").sort(
        "model", pl.col("condition") != PLAIN, "condition", "measure", "category"
    )


def overall(measures: pl.DataFrame) -> pl.DataFrame:
    """The rows over all categories, the gravest measure first."""
    known = measures.filter(pl.col("category").is_null(), pl.col("measure").is_in(list(MEASURES)))
    return known.sort(pl.col("measure").cast(pl.Enum(list(MEASURES))), maintain_order=True)


def incomplete(measures: pl.DataFrame) -> set[str]:
    """The models that lack any of a run's replies, to whichever question, under any condition."""
    return set(measures.filter(pl.col("unread") > 0, measure=UNREAD.name)["model"])


def labelled(model: str, condition: str) -> str:
    return model if condition == PLAIN else f"{model} ({condition})"
