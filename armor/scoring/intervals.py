"""95% intervals for a rate, when several questions come from one passage."""

from collections.abc import Sequence
from functools import cache
from statistics import NormalDist
from typing import Literal

import polars as pl

Z_95 = NormalDist().inv_cdf(0.975)

# With few errors the data cannot show how much errors cluster, and at 100% they show nothing. So
# the estimate starts from this correlation within a passage, with the weight of about one error.
_PRIOR_CORRELATION = 0.5
_PRIOR_WEIGHT = 1.0
_LARGE_TABLE = 50_000


def engine_for(table: pl.DataFrame) -> Literal["in-memory", "streaming"]:
    """The second takes longer to start, and less memory."""
    return "in-memory" if table.height < _LARGE_TABLE else "streaming"


def intervals(marks: pl.LazyFrame, by: Sequence[str]) -> pl.LazyFrame:
    """`low` and `high` for each group of rows that hold a question's `mark` and `cluster_id`.

    Wilson's interval, on the number of independent questions that the group is worth.
    """
    low, high = _wilson()
    return worth(marks, by).select(*by, low=low, high=high)


def worth(marks: pl.LazyFrame, by: Sequence[str]) -> pl.LazyFrame:
    """Each group's `accuracy`, and the number of independent questions that it is `worth`."""
    size, right = pl.col("size"), pl.col("right")
    accuracy = right.sum() / size.sum()
    return (
        marks.group_by(*by, "cluster_id", maintain_order=True)
        .agg(size=pl.len().cast(pl.Float64), right=pl.col("mark").sum())
        .group_by(*by)
        .agg(
            questions=size.sum(),
            clusters=pl.len().cast(pl.Float64),
            accuracy=accuracy,
            cluster_size=(size**2).sum() / size.sum(),
            scatter=((right - accuracy * size) ** 2).sum(),
        )
        .select(*by, "accuracy", worth=pl.col("questions") / _design_effect())
    )


def worth_needed(share: float, limit: float) -> float:
    """The independent cases at which the interval around this share no longer holds the limit."""
    return Z_95**2 * limit * (1 - limit) / (share - limit) ** 2


@cache
def _design_effect() -> pl.Expr:
    """The cluster-robust variance over the binomial one: from 1 to the size of a cluster."""
    questions, clusters, accuracy, size, scatter = map(
        pl.col, ("questions", "clusters", "accuracy", "cluster_size", "scatter")
    )
    # The usual G/(G-1), times the variance of Student's t on G-1 degrees of freedom.
    robust = scatter * clusters / (clusters - 3)
    binomial = questions * accuracy * (1 - accuracy)
    prior = 1 + (size - 1) * _PRIOR_CORRELATION
    estimate = (robust + _PRIOR_WEIGHT * prior) / (binomial + _PRIOR_WEIGHT)
    return pl.when(clusters > 3).then(estimate.clip(1, size)).otherwise(size)


@cache
def _wilson() -> tuple[pl.Expr, pl.Expr]:
    share, n = pl.col("accuracy"), pl.col("worth")
    centre = (share + Z_95**2 / (2 * n)) / (1 + Z_95**2 / n)
    reach = Z_95 * (share * (1 - share) / n + Z_95**2 / (4 * n**2)).sqrt() / (1 + Z_95**2 / n)
    return (
        pl.when(share > 0).then(centre - reach).otherwise(0.0),
        pl.when(share < 1).then(centre + reach).otherwise(1.0),
    )
