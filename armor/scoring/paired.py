"""Whether two sets of results on the same questions differ by more than chance."""

from collections.abc import Sequence
from itertools import combinations
from math import lcm

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from armor.schemas import LETTERS

SIGNIFICANCE = 0.05

# A mark is a share of at most one reply for each option, so it is a whole number of these steps.
_STEPS = lcm(*range(1, len(LETTERS) + 1))
_LONGEST_ARRAY = 1 << 15
_NEGLIGIBLE = 1e-15


def paired_p(differences: ArrayLike, clusters: ArrayLike) -> float:
    """The exact two-sided p of a sign-flip test on each cluster's summed difference of marks.

    `clusters` numbers each question's cluster from 0. With one question in each, this is
    McNemar's exact test.
    """
    sums = np.bincount(np.asarray(clusters), weights=np.asarray(differences))
    steps = np.rint(sums * _STEPS).astype(int)
    if not steps.sum():
        return 1.0
    steps //= np.gcd.reduce(steps)
    sizes, counts = np.unique(abs(steps[steps != 0]), return_counts=True)
    test = _by_distribution if sizes @ counts < _LONGEST_ARRAY else _by_series
    return float(np.clip(test(sizes, counts, int(abs(steps.sum()))), 0, 1))


def _by_distribution(sizes: np.ndarray, counts: np.ndarray, lead: int) -> float:
    """The chance that clusters of these sizes, with random signs, sum to ±`lead` or beyond."""
    # By chance, a cluster adds its size to one side or not at the toss of a coin. The distribution
    # of that sum is a convolution, which is a product of Fourier transforms.
    total = int(sizes @ counts)
    length = 1 << total.bit_length()
    turns = np.arange(length // 2 + 1) / length
    transform = np.ones(len(turns), dtype=complex)
    for size, count in zip(sizes, counts, strict=True):
        transform *= ((1 + np.exp(-2j * np.pi * turns * size)) / 2) ** count
    return float(2 * np.fft.irfft(transform, length)[: (total - lead) // 2 + 1].sum())


def _by_series(sizes: np.ndarray, counts: np.ndarray, lead: int) -> float:
    """The same where the distribution is too long to hold, from its transform, a piece at a time.

    The chance of a sum between ±`lead` is the mean, over a period's frequencies, of the transform
    times Dirichlet's kernel. The two short cuts below move it by less than 1e-13.
    """
    # By Hoeffding's bound, a sum lies beyond nine standard deviations with a chance under 1e-17.
    reach = min(int(sizes @ counts), int(9 * np.sqrt(sizes.astype(float) ** 2 @ counts)) + 1)
    if lead > reach:
        return 0.0
    period = reach | 1

    def angle(turns: np.ndarray) -> np.ndarray:
        return np.asarray(np.pi * (turns % (2 * period)) / period)

    between, end = lead - 1.0, period // 2 + 1
    commonest_first = np.argsort(-counts)
    for start in range(1, end, _LONGEST_ARRAY):
        turns = np.arange(start, min(start + _LONGEST_ARRAY, end))
        transform = np.ones(len(turns))
        for index in commonest_first:
            transform *= np.cos(angle(turns * sizes[index])) ** counts[index]
            # No later factor exceeds 1, and the kernel's weights add up to about log(period).
            matters = abs(transform) > _NEGLIGIBLE
            turns, transform = turns[matters], transform[matters]
            if not len(turns):
                break
        between += 2 * (transform * np.sin(angle(turns * (lead - 1))) / np.sin(angle(turns))).sum()
    return 1 - between / period


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, raised so that the chance of any false finding among them stays as stated."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in adjusted]


def cluster_numbers(cluster_ids: pl.Series) -> np.ndarray:
    return (cluster_ids.rank("dense").cast(pl.Int64) - 1).to_numpy()


def compare_models(marks: pl.DataFrame, models: Sequence[str]) -> pl.DataFrame:
    """Each pair, on the questions that both replied to. `difference` is first less second."""
    questions = marks.select("question_id", "cluster_id").unique("question_id").sort("question_id")
    clusters = cluster_numbers(questions["cluster_id"])
    grid = {model: np.full(questions.height, np.nan) for model in models}
    placed = marks.select("model", "mark", place=pl.col("question_id").rank("dense") - 1)
    for (model,), own in placed.group_by("model"):
        grid[model][own["place"].to_numpy()] = own["mark"].to_numpy()
    rows = []
    for first, second in combinations(models, 2):
        differences = grid[first] - grid[second]
        shared = ~np.isnan(differences)
        if shared.any():
            p = paired_p(differences[shared], clusters[shared])
            rows.append((first, second, int(shared.sum()), float(differences[shared].mean()), p))
    types = {"first": str, "second": str, "questions": int, "difference": float, "p": float}
    pairs = pl.DataFrame(rows, schema=types, orient="row")
    return pairs.with_columns(p_holm=pl.Series(holm(pairs["p"].to_list()), dtype=pl.Float64))
