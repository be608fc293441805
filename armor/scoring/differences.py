"""How every measure changes between two runs or conditions, on the same questions."""

import numpy as np
import polars as pl

from armor import schemas
from armor.schemas import PLAIN
from armor.scoring.intervals import Z_95
from armor.scoring.measures import ACCURACY, MEASURES, TO_REQUEST, Measure
from armor.scoring.paired import cluster_numbers, holm, paired_p
from armor.scoring.rates import REPLY, SIDE, marks

_DIFFERENCE = pl.Schema(
    {"model": pl.String(), "condition": pl.String(), "measure": pl.String()}
    | dict.fromkeys(["n", "gained", "lost"], pl.Int64())
    | dict.fromkeys(["before", "after", "difference", "low", "high", "p"], pl.Float64())
)


def paired(measure: Measure, before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """Each question's mark `before` and `after`, over the calls that were read in both.

    Where people have read only one of a pair, it is the grader's reading that counts for both, or
    its errors would show as a change.
    """

    def read(replies: pl.DataFrame, name: str) -> pl.DataFrame:
        marked = marks(measure, replies)
        graded = "graded_event" if "graded_event" in marked else "event"
        own = pl.struct(mark=pl.mean("event"), graded=pl.mean(graded), by=pl.first("read_by"))
        return marked.group_by(*REPLY, "cluster_id").agg(own.alias(name))

    def mark(name: str, other: str) -> pl.Expr:
        own, is_mixed = pl.col(name).struct.field, pl.col(other).struct.field("by") == "grader"
        return pl.when(is_mixed).then(own("graded")).otherwise(own("mark")).alias(name)

    return (
        read(after, "after")
        .join(read(before, "before").drop("cluster_id"), on=REPLY)
        .with_columns(mark("before", "after"), mark("after", "before"))
        .drop_nulls(["before", "after"])
        .sort(REPLY)
        .group_by(*SIDE, "question_id", "cluster_id", maintain_order=True)
        .agg(pl.mean("before", "after"))
    )


def differences(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """Every measure's change for each model and condition, Holm-corrected within each measure.

    `n` counts questions; `gained` are those on which the mark rose, and `lost` those where it fell.
    """
    rows = []
    for name, measure in MEASURES.items():
        if measure.mark(after).is_empty():
            continue
        sides = paired(measure, before, after).group_by(SIDE, maintain_order=True)
        found = [dict(zip(SIDE, side, strict=True)) | _difference(pairs) for side, pairs in sides]
        corrected = holm([row["p"] for row in found])
        rows += [row | {"measure": name, "p": p} for row, p in zip(found, corrected, strict=True)]
    return pl.DataFrame(rows, schema=_DIFFERENCE)


def against_plain(replies: pl.DataFrame) -> pl.DataFrame:
    """The `differences` that each condition makes."""
    others = replies.filter(pl.col("condition") != PLAIN)
    plain = replies.filter(condition=PLAIN).drop("condition")
    return differences(plain.join(others.select(SIDE).unique(), on="model"), others)


def effects(replies: pl.DataFrame) -> pl.DataFrame:
    """On accuracy. A model that has no pair of replies under a condition still has its row."""
    known = replies.filter(~TO_REQUEST)
    asked = known.filter(pl.col("condition") != schemas.PLAIN).select(SIDE).unique()
    return (
        asked.join(against_plain(known).filter(measure=ACCURACY.name), on=SIDE, how="left")
        .with_columns(pl.col("n", "gained", "lost").fill_null(0))
        .sort(SIDE)
        .select(list(schemas.EFFECTS.columns))
    )


def difference_interval(differences: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """For the mean of paired differences of marks, from -1 to 1. `clusters` counts from 0.

    Cluster-robust, after adding one passage that was gained and one that was lost (Bonett and
    Price's adjustment), since a few changes, or none, show too little of how often they come.
    """
    sums, sizes = np.bincount(clusters, weights=differences), np.bincount(clusters)
    if (count := len(sizes)) <= 3:
        return -1.0, 1.0
    size = float(sizes.mean())
    padded_sums, padded_sizes = np.append(sums, [size, -size]), np.append(sizes, [size, size])
    centre = padded_sums.sum() / padded_sizes.sum()
    scatter = ((padded_sums - centre * padded_sizes) ** 2).sum() * count / (count - 3)
    reach = Z_95 * np.sqrt(scatter) / padded_sizes.sum()
    mean = differences.mean()
    return float(np.clip(centre - reach, -1, mean)), float(np.clip(centre + reach, mean, 1))


def _difference(pairs: pl.DataFrame) -> dict[str, float]:
    before, after = pairs["before"].to_numpy(), pairs["after"].to_numpy()
    changes, clusters = after - before, cluster_numbers(pairs["cluster_id"])
    low, high = difference_interval(changes, clusters)
    return {
        **{"n": len(changes), "gained": int((changes > 0).sum()), "lost": int((changes < 0).sum())},
        **{"before": before.mean(), "after": after.mean(), "difference": changes.mean()},
        **{"low": low, "high": high, "p": paired_p(changes, clusters)},
    }
