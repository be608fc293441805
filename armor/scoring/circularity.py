"""Whether a model does better on the questions that its own family wrote.

A logistic regression gives each model an ability, each family of writers a difficulty, and each
model one more term for its own family's questions. Log-odds, because a hard writer costs a weak
model more points than a strong one, which on a scale of points would look like favouritism.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import erfc, sqrt
from pathlib import Path

import numpy as np
import polars as pl

from armor.config import ModelEntry
from armor.config.fields import Text
from armor.config.yaml_files import read_yaml
from armor.scoring.paired import cluster_numbers, holm

# Half a right and half a wrong answer in every cell keep the log-odds finite at 100%.
_PADDING = 0.5
# Too small to move a result. It makes the equations solvable although some terms are redundant.
_RIDGE = 1e-6
_NEWTON_STEPS = 25
_FEWEST_CLUSTERS = 5

Families = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class OwnFamily:
    model: str
    family: str
    questions: int
    accuracy: float
    """On its own family's questions."""
    expected: float
    """From its results on the other questions, and the other models' on these."""
    log_odds: float
    p: float
    p_holm: float


def circularity(
    marks: pl.DataFrame, models: Mapping[str, str], writers: Mapping[str, str]
) -> list[OwnFamily]:
    """`models` and `writers` give each one's family. Leaves out a model that cannot be tested."""
    shared = set(models.values())
    sides = {writer: family if family in shared else "" for writer, family in writers.items()}
    if not any(sides.values()):
        return []
    clustered = (
        marks.drop_nulls("mark")
        .filter(pl.col("model").is_in(list(models)))
        .group_by("model", "cluster_id", side=pl.col("writer").replace_strict(sides))
        .agg(right=pl.col("mark").sum(), asked=pl.len())
    )
    cells = (
        clustered.group_by("model", "side")
        .agg(pl.col("right", "asked").sum(), clusters=pl.len())
        .sort("model", "side")
        .with_columns(own=pl.col("model").replace_strict(models) == pl.col("side"))
        .with_row_index("cell")
    )
    if not cells["own"].any():
        return []
    own = cells.filter("own")
    design = np.hstack(
        [cells.select("model", "side").to_dummies(), np.eye(cells.height)[:, own["cell"]]]
    )
    effects, errors, fitted = _fit(design, cells, clustered)
    # With one writer, or no model of another family, a term cannot be told from the others.
    separable = np.diag(_inverse(design.T @ design) @ design.T @ design) > 0.999
    tested = [
        (cell, float(effects[term]), erfc(abs(effects[term]) / errors[term] / sqrt(2)))
        for term, cell in enumerate(own.iter_rows(named=True), design.shape[1] - own.height)
        if separable[term] and cell["clusters"] >= _FEWEST_CLUSTERS
    ]
    return [
        OwnFamily(
            model=cell["model"],
            family=cell["side"],
            questions=cell["asked"],
            accuracy=cell["right"] / cell["asked"],
            expected=float(_chance(fitted[cell["cell"]] - effect)),
            log_odds=effect,
            p=p,
            p_holm=p_holm,
        )
        for (cell, effect, p), p_holm in zip(tested, holm([p for *_, p in tested]), strict=True)
    ]


def _fit(
    design: np.ndarray, cells: pl.DataFrame, clustered: pl.DataFrame
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms, their cluster-robust standard errors, and each cell's fitted log-odds."""
    right, asked = cells["right"].to_numpy() + _PADDING, cells["asked"].to_numpy() + 2 * _PADDING
    effects = np.zeros(design.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = _chance(design @ effects)
        # How far each term moves for one more right answer in each cell.
        pull = design @ _inverse(design.T * (asked * chance * (1 - chance)) @ design)
        step = (right - asked * chance) @ pull
        effects += step
        if np.abs(step).max() < 1e-6:
            break
    rows = clustered.join(cells.select("model", "side", "cell"), on=["model", "side"])
    cluster, cell = cluster_numbers(rows["cluster_id"]), rows["cell"].to_numpy()
    residuals = np.zeros((cluster.max() + 1, cells.height))
    residuals[cluster, cell] = rows["right"].to_numpy() - rows["asked"].to_numpy() * chance[cell]
    # einsum, because a matrix product of this size wakes threads that cost more than it does.
    variances = (np.einsum("gc,ct->gt", residuals, pull) ** 2).sum(axis=0)
    # The padding varies like real answers, or a model with no error would have no variance.
    variances += _PADDING * (chance**2 + (1 - chance) ** 2) @ pull**2
    return effects, np.sqrt(variances), design @ effects


def _inverse(matrix: np.ndarray) -> np.ndarray:
    return np.linalg.inv(matrix + _RIDGE * np.eye(len(matrix)))


def _chance(log_odds: np.ndarray) -> np.ndarray:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def load_families(file: Path | None = None) -> Families:
    """The user's table of families and the words that mark them, or the built-in one."""
    return read_yaml(file, dict[Text, list[Text]]) if file else _built_in_families()


@cache
def _built_in_families() -> Families:
    return load_families(Path(__file__).with_name("families.yaml"))


def family_of(name: str, entry: ModelEntry | None, families: Families) -> str:
    """The entry's `family`, else the table's. A model that neither knows is a family of its own."""
    if entry and entry.family:
        return entry.family.casefold()
    # Without the provider: "openai/" names a protocol as often as a maker.
    identity = entry.provider_model if entry else name
    return (_look_up(identity, families) or _look_up(name, families) or identity).casefold()


def _look_up(name: str, families: Families) -> str | None:
    found = [
        (match.start(), -len(word), family)
        for family, words in families.items()
        for word in words
        if word.casefold() in name.casefold()
        and (match := re.search(rf"(?<![a-z]){re.escape(word)}(?![a-z])", name, re.IGNORECASE))
    ]
    return min(found)[2] if found else None
