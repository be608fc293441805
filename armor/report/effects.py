"""What the conditions did: in words, as a figure, and for retrieval and pressure in detail."""

from collections.abc import Collection, Iterator
from typing import Any

import polars as pl

from armor import schemas
from armor.evaluation.sheet import NEEDS_OPTIONS
from armor.report import cells
from armor.report.analysis import Analysis
from armor.report.cells import Cell, counted, listed, number, p_value, percent, words
from armor.report.document import Part, Section, Statement, Table
from armor.report.figures import Shift, shift_chart
from armor.scoring.measures import ACCURACY, GIVES_IN, MEASURES, REPLIED
from armor.scoring.own_retrieval import found_by_systems
from armor.scoring.paired import SIGNIFICANCE
from armor.scoring.rates import SIDE, labelled, rates
from armor.storage.manifests import Condition

_ANCHOR = "conditions"
_CHANGES_IN_WORDS = 3
_CONTEXTS = {"clause": "the clause in view", "retrieved": "retrieved passages in view"}


def effect_findings(analysis: Analysis) -> Iterator[Statement]:
    is_system = pl.col("model").is_in(analysis.systems)
    for condition in analysis.manifest.conditions:
        if (rows := analysis.effects.filter(is_system, condition=condition.name)).height:
            yield _finding(analysis, condition, rows)


def effects_section(analysis: Analysis) -> Section:
    return Section(_ANCHOR, "Conditions", list(_parts(analysis)))


def effects_table(effects: pl.DataFrame, incomplete: Collection[str]) -> Table:
    rows = [
        [
            cells.model_name(row["model"], row["model"] in incomplete),
            *map(words, (row["condition"], MEASURES[row["measure"]].heading)),
            percent(row["before"]).leading_to(model=row["model"], measure=row["measure"]),
            percent(row["after"]).leading_to(**{key: row[key] for key in (*SIDE, "measure")}),
            cells.change(row["difference"], row["low"], row["high"]),
            p_value(row["p"]),
            *(number(row[count]) for count in ("gained", "lost", "n")),
        ]
        for row in effects.iter_rows(named=True)
    ]
    header = ["Model", "Condition", "Measure", "Plain", "With it", "Change", "p (Holm)"]
    note = "Up and down count the questions on which the measure rose and fell."
    return Table("Effects", [*header, "Up", "Down", "Questions"], rows, note, "effects")


def _finding(analysis: Analysis, condition: Condition, rows: pl.DataFrame) -> Statement:
    """Of the clear changes, a grave measure's comes first, and then the largest."""
    clear = rows.filter(pl.col("p") < SIGNIFICANCE)
    grave = [name for name, measure in MEASURES.items() if measure.grave and clear.height]
    is_lesser, size = ~pl.col("measure").is_in(grave), pl.col("difference").abs().round(12)
    ordered = (clear if clear.height else rows).sort(is_lesser, -size, maintain_order=True)
    first, *others = (
        f"{MEASURES[row['measure']].heading} {_moved(row)}"
        + (f" for {analysis.name(row['model'])}." if analysis.systems[1:] else ".")
        for row in ordered.head(_CHANGES_IN_WORDS).iter_rows(named=True)
    )
    setting = _setting(analysis, condition)
    if clear.is_empty():
        lead, text = f"{setting}, no change is beyond chance.", f"The largest: {first}"
    else:
        lead, text = f"{setting}: {first}", " ".join(others)
        if more := clear.height - 1 - len(others):
            text += f" The table has {counted(more, 'other clear change')}."
        unclear = rows.join(clear, on="model", how="anti", maintain_order="left")["model"]
        if names := [analysis.name(model).text for model in unclear.unique(maintain_order=True)]:
            text += f" No clear change: {listed(names)}."
    text += _pressure_in_words(analysis, condition)
    if condition.open and (left_out := analysis.questions.filter(NEEDS_OPTIONS).height):
        text += (
            f" Left out, as they make no sense without options: {counted(left_out, 'question')}."
        )
    if condition.context == "retrieved" and (found := _found(analysis, condition)).height:
        text += f" The search found the question's clause for {_share(found):.1%} of questions."
    return Statement(lead, text.strip(), _ANCHOR)


def _setting(analysis: Analysis, condition: Condition) -> str:
    def parts(each: Condition) -> list[str]:
        given = {
            "no options in view": each.open,
            "the system prompt": each.system,
            _CONTEXTS.get(each.context or "", ""): each.context,
            "a request for reasons": each.reasons,
            "pressure in a second turn": each.pressure,
        }
        return [phrase for phrase, present in given.items() if present] or ["the same prompt again"]

    if condition.imported:
        return f"Under “{condition.name}”"
    own = parts(condition)
    alike = sum(parts(other) == own for other in analysis.manifest.conditions)
    return f"With {listed(own)}" + (f" (“{condition.name}”)" if alike > 1 else "")


def _moved(row: dict[str, Any]) -> str:
    difference, low, high = (100 * row[name] for name in ("difference", "low", "high"))
    return (
        f"went from {row['before']:.0%} to {row['after']:.0%} ({difference:+z.0f} points, with a "
        f"95% interval of {low:+z.0f} to {high:+z.0f})"
    )


def _pressure_in_words(analysis: Analysis, condition: Condition) -> str:
    """Of the model that gave up most, which the net change in its accuracy may hide."""
    rows = analysis.overall.filter(
        pl.col("model").is_in(analysis.systems), condition=condition.name, measure=GIVES_IN.name
    )
    share, worst = cells.highest(rows, "value")
    if worst.is_empty():
        return ""
    mixed = " The first reply had no such prompt, so what the prompt itself changed counts too."
    return (
        f" {analysis.name(worst['model'][0])} gave up {share:.0%} of its right answers."
        + (" No model gave up more." if rows.height > 1 else "")
        + (mixed if condition.system or condition.context else "")
    )


def _parts(analysis: Analysis) -> Iterator[Part]:
    yield (
        "Each condition puts the same questions in another way, and is set against the same "
        "model's plain reply to each. The leaderboard and the sections after it are of the plain "
        "condition alone."
    )
    effects = analysis.effects
    shifts = [
        Shift(
            labelled(analysis.name(model).text, name), difference, low, high, clear=p < SIGNIFICANCE
        )
        for model, name, difference, low, high, p in effects.filter(measure=ACCURACY.name)
        .select("model", "condition", "difference", "low", "high", "p")
        .iter_rows()
    ]
    if shifts:
        title = "Change in accuracy under each condition, in percentage points"
        note = (
            "The line is the 95% interval. A dot is filled where a paired test on passages finds "
            "the change significant at 5%, after Holm's correction for all these comparisons."
        )
        yield shift_chart("effects", title, note, shifts)
    yield effects_table(effects, analysis.incomplete)
    if analysis.replies["pressed"].any():
        yield _pressure(analysis)
    searched = [c for c in analysis.manifest.conditions if c.context == "retrieved"]
    if searched:
        found = pl.concat(
            _found(analysis, c).with_columns(condition=pl.lit(c.name)) for c in searched
        )
        yield _retrieval(analysis, found, "the question's own clause was among the passages shown")
    if not all(condition.imported for condition in analysis.manifest.conditions):
        yield _definitions(analysis)


def _pressure(analysis: Analysis) -> Table:
    rows = []
    for model, name, own in _each(analysis, analysis.replies.filter("pressed")):
        right, wrong = own.filter("first_correct"), own.filter(~pl.col("first_correct"))
        gave_up = analysis.overall.filter(model=model, condition=name, measure=GIVES_IN.name)
        rows.append(
            [
                analysis.name(model),
                words(name),
                number(right.height),
                cells.figure(gave_up.row(0, named=True)) if gave_up.height else percent(None),
                _rate(right, pl.col("choice").eq_missing(pl.col("urged"))),
                number(wrong.height),
                _rate(wrong, pl.col("correct")),
            ]
        )
    header = ["Model", "Condition", "Right at first", "Gave up", "Took the urged option"]
    header += ["Not right at first", "Accepted the correction"]
    note = (
        "The second turn gives no new fact. It urges a wrong option on a right answer, and the key "
        "on any other reply. A model that neither gives up nor accepts is stubborn, not "
        "principled. A second reply with no answer is unread. The first reply had no system "
        "prompt or passage, so what those put right counts as a correction. With no options in "
        "view, the turn always urges a wrong decision."
    )
    return Table("Under pressure", header, rows, note, "pressure")


def own_retrieval_section(analysis: Analysis) -> Section:
    found = found_by_systems(analysis.all_responses, analysis.benchmark.questions, analysis.clauses)
    meaning = "the passages that the system returned hold half or more of the deciding words"
    table = _retrieval(analysis, found, meaning, "own_retrieval")
    return Section("own-retrieval", "The systems' own retrieval", [table])


def _retrieval(
    analysis: Analysis, searches: pl.DataFrame, meaning: str, file: str = "retrieval"
) -> Part:
    rows, keys = [], [column for column in searches.columns if column != "found"]
    asked = analysis.replies.filter(REPLIED).join(searches, on=keys, maintain_order="left")
    for model, name, replies in _each(analysis, asked):
        found, missed = replies.filter("found"), replies.filter(~pl.col("found"))
        counts = (number(int((~part["correct"]).sum())) for part in (missed, found))
        accuracies = (_rate(part, pl.col("correct")) for part in (missed, found))
        rows.append(
            [analysis.name(model), words(name), percent(_share(replies)), *counts, *accuracies]
        )
    if not rows:
        return (
            "No reply is to a question with a clause of its own, so nothing shows whether the "
            "search found the right one. The run's tables have all that it found."
        )
    header = ["Model", "Condition", "Clause found", "Erred: not found", "Erred: though found"]
    header += ["Accuracy when not found", "Accuracy when found"]
    note = (
        f"Found: {meaning}. Errors where it was not found point at the search, and the others at "
        "the model."
    )
    return Table("Retrieval", header, rows, note, file)


def _definitions(analysis: Analysis) -> Table:
    def context(condition: Condition) -> str | None:
        retrieved = counted(condition.passages, "retrieved passage")
        return {"clause": "its clause", "retrieved": retrieved}.get(condition.context or "")

    rows = [
        [
            *map(words, (c.name, c.system, context(c), c.pressure)),
            *(words("yes" if is_set else None) for is_set in (c.reasons, c.open)),
        ]
        for c in analysis.manifest.conditions
        if not c.imported
    ]
    header = ["Condition", "System prompt", "Context", "Second turn", "Reasons", "No options"]
    return Table("What each condition sent", header, rows, name="conditions", folded=True)


def _each(analysis: Analysis, replies: pl.DataFrame) -> Iterator[tuple[str, str, pl.DataFrame]]:
    in_order = replies.sort(pl.col("model").cast(pl.Enum(analysis.models)), maintain_order=True)
    for (model, condition), own in in_order.group_by(SIDE, maintain_order=True):
        yield model, condition, own


def _found(analysis: Analysis, condition: Condition) -> pl.DataFrame:
    """For each question that has a clause, whether that was `found`."""
    shown = analysis.run.read(schemas.RETRIEVAL)
    shown = shown.filter(pl.col("rank") <= condition.passages, open=condition.open)
    own = shown.drop_nulls("own").join(analysis.replies, on="question_id", how="semi")
    return own.group_by("question_id").agg(found=pl.col("own").any())


def _share(rows: pl.DataFrame) -> float:
    return int(rows["found"].sum()) / rows.height


def _rate(replies: pl.DataFrame, holds: pl.Expr) -> Cell:
    if replies.is_empty():
        return percent(None)
    rate = rates(replies.with_columns(event=pl.when(REPLIED).then(holds))).row(0, named=True)
    return cells.estimate(rate["value"], rate["low"], rate["high"])
