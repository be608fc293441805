"""Giving each clause one category of the taxonomy, or none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from rich.console import Console, ConsoleOptions
from rich.table import Column, Table
from rich.text import Text

from armor.config import Category, Config, load_taxonomy
from armor.config.settings import DEFAULT_EMBEDDING_MODEL
from armor.config.taxonomy import named_category
from armor.doctrine.categoriser import ask_categories
from armor.doctrine.nearest_category import nearest_categories, read_clauses
from armor.doctrine.passages import given_categories
from armor.doctrine.weights import (
    EXCLUDED,
    FULL_WEIGHT,
    LEAST_WEIGHT,
    PINNED,
    Appraisal,
    odds_by_wording,
)
from armor.errors import InputError
from armor.models.engine import Engine
from armor.records.questions import Clause
from armor.storage.store import Store


def categorise(texts: Sequence[str], taxonomy: Path | str | None = None) -> list[str | None]:
    """A category's name for each text, or None where it lies outside the taxonomy.

    Local embeddings choose, with no key. `taxonomy` is a YAML file that replaces the built-in one.
    """
    if isinstance(texts, str):
        raise TypeError("categorise() takes a list of texts. For one, pass [text].")
    categories = load_taxonomy(Path(taxonomy) if taxonomy else None)
    return nearest_categories(list(texts), categories, DEFAULT_EMBEDDING_MODEL, None)


def categorise_clauses(
    clauses: Sequence[Clause], allowed: Sequence[str] | None, config: Config, engine: Engine | None
) -> list[Clause]:
    """One source's clauses, each with a weight and a category of those `allowed`.

    A person's choice is kept. With no engine, local embeddings stand in for a categoriser.
    """
    taxonomy = _limited(load_taxonomy(config.taxonomy), allowed, f"{config.file}: categories")
    given = {
        clause: named_category(
            clause.category, taxonomy, f"{clause.document}: {clause.citation}"
        ).name
        for clause in clauses
        if clause.category
    }
    rest = [clause for clause in clauses if not clause.category]
    if rest and config.categoriser and engine:
        read = ask_categories(rest, taxonomy, config.categoriser, engine)
    else:
        read = read_clauses(rest, taxonomy, config.dedup.model, Store(config.artifacts).cache)
    found = {c: (each.category, each.weight) for c, each in zip(rest, read, strict=True)}
    for c, name in given.items():  # a person who gave it a category meant it to be asked about
        found[c] = name, max(FULL_WEIGHT, Appraisal(name, odds_by_wording(c)).weight)
    return [replace(c, category=found[c][0], weight=found[c][1]) for c in clauses]


def check_categories(config: Config) -> None:
    """Refuse a bad taxonomy, and a category outside it in a source's entry or its spreadsheet."""
    if config.categoriser and config.categoriser.provider in ("rules", "baseline"):
        raise InputError(
            f'{config.file}: categoriser.model: "{config.categoriser.model}" reads no prompt. '
            "Name a language model, or remove `categoriser` to use local embeddings."
        )
    taxonomy = load_taxonomy(config.taxonomy)
    for source in config.sources:
        allowed = _limited(taxonomy, source.categories, f"{config.place(source)}.categories")
        for name, place in given_categories(source).items():
            if named_category(name, taxonomy, place) not in allowed:
                raise InputError(
                    f'{place}: "{name}" is not among the categories of its source. '
                    f"Change it, or add it to {config.place(source)}.categories."
                )


def _limited(taxonomy: list[Category], names: Sequence[str] | None, place: str) -> list[Category]:
    if names is None:
        return taxonomy
    allowed = [named_category(name, taxonomy, place) for name in names]
    return [category for category in taxonomy if category in allowed]


def coverage_table(clauses: pl.DataFrame, taxonomy: Sequence[Category]) -> "_Coverage":
    """A row for every category, so that a gap shows, and a column for each source."""
    sources = clauses["source_id"].unique(maintain_order=True).to_list()
    counts = Counter(clauses.select("category", "source_id").iter_rows())
    names = [category.name for category in taxonomy]
    groups: list[Sequence[str | None]] = [*([name] for name in names), names, [None]]
    rows = [[sum(counts[name, s] for name in group) for s in sources] for group in groups]
    labels = [*names, "With a category", "Outside the taxonomy"]
    cells = [[f"{n:,}" for n in (*row, sum(row))] for row in rows]
    weights = clauses.drop_nulls("category")["weight"]
    light = ((weights < LEAST_WEIGHT) & (weights != EXCLUDED)).sum()
    pinned, excluded = ((clauses["weight"] == each).sum() for each in (PINNED, EXCLUDED))
    notes = []
    if light:
        notes.append(f"Of those with a category, {light:,} weigh too little to be asked about.")
    if pinned or excluded:
        notes.append(f"Clauses that `overrides` pins: {pinned:,}; excludes: {excluded:,}.")
    return _Coverage(sources, labels, cells, notes)


@dataclass(frozen=True)
class _Coverage:
    """Where the console is too narrow, sources go by number, and then into further tables."""

    sources: list[str]
    labels: list[str]
    rows: list[list[str]]
    notes: list[str]

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[Table | Text]:
        room = options.max_width - max(map(len, self.labels)) - len("|  |")
        digits = max(len("All"), *(len(row[-1]) for row in self.rows))
        headings = [*self.sources, "All"]
        numbered = sum(max(len(heading), digits) + len("  |") for heading in headings) > room
        each = max(room // (digits + len("  |")), 1) if numbered else len(headings)
        if numbered:
            headings[:-1] = (str(number) for number, _ in enumerate(self.sources, 1))
        for start in range(0, len(headings), each):
            shown = slice(start, start + each)
            table = Table(
                "Category",
                *(Column(Text(heading), justify="right") for heading in headings[shown]),
                title=None if start else "Clauses by category and source",
            )
            for place, (label, row) in enumerate(zip(self.labels, self.rows, strict=True), 1):
                table.add_row(Text(label), *row[shown], end_section=place == len(self.rows) - 2)
            yield table
        if numbered:
            yield from (Text(f"{n:>3}: {source}") for n, source in enumerate(self.sources, 1))
        yield from map(Text, self.notes)
