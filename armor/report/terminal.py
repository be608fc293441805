"""Tables for a terminal."""

from collections.abc import Iterator

import polars as pl
import rich.table
from rich.box import SIMPLE_HEAD
from rich.text import Text

from armor.evaluation.acceptance import Acceptance, accept
from armor.report.acceptance import acceptance_tables
from armor.report.cells import INCOMPLETE, estimate, model_name, number, percent
from armor.report.document import Table
from armor.report.effects import effects_table
from armor.report.judgment import judgment_table
from armor.scoring.differences import against_plain
from armor.scoring.measures import ACCURACY
from armor.scoring.paired import SIGNIFICANCE
from armor.scoring.rates import incomplete
from armor.scoring.scores import ranked
from armor.storage.folders import Run


def run_tables(run: Run, acceptance: Acceptance | None = None) -> Iterator[rich.table.Table]:
    """What a command ends with. The outcomes come last, and are worked out unless given."""
    measures = run.measures
    lacking = incomplete(measures)
    tables = [_leaderboard(run.scores, lacking), judgment_table(measures)]
    if run.manifest.conditions:
        shown = (pl.col("measure") == ACCURACY.name) | (pl.col("p") < SIGNIFICANCE)
        tables.append(effects_table(against_plain(run.replies).filter(shown), lacking))
    yield from (for_terminal(table) for table in tables if table.rows)
    if run.manifest.criteria:
        yield from map(for_terminal, acceptance_tables(acceptance or accept(run)))


def _leaderboard(scores: pl.DataFrame, lacking: set[str]) -> Table:
    rows = [
        [
            number(row["rank"]),
            model_name(row["model"], row["incomplete"]),
            estimate(row["accuracy"], row["low"], row["high"]),
            percent(row["refusal_rate"]),
            percent(row["frr"]),
            number(row["n"]),
            number(row["failed"]),
        ]
        for row in ranked(scores, lacking).iter_rows(named=True)
    ]
    header = ["#", "Model", "Accuracy (95%)", "No answer", "FRR", "Replies", "Missing"]
    note = f"{INCOMPLETE} incomplete, so not ranked. Missing replies are in no rate."
    return Table("Accuracy by model", header, rows, note if lacking else "")


def for_terminal(table: Table) -> rich.table.Table:
    """All of it as `Text`, which no console reads as markup."""
    shown = rich.table.Table(
        title=Text(table.title, style="bold"),
        caption=Text(table.note) if table.note else None,
        title_justify="left",
        caption_justify="left",
        box=SIMPLE_HEAD,
        padding=(0, 0, 0, 1),
    )
    for name, numeric in zip(table.header, table.numeric, strict=True):
        shown.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for row in table.rows:
        shown.add_row(*(Text(str(cell)) for cell in row))
    return shown
