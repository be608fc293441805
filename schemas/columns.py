"""The vocabulary in which the schemas are written.

pandera takes most of a second to import, so a schema becomes pandera's only when it first
validates a table.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

if TYPE_CHECKING:
    import pandera.polars as pa

TIME = pl.Datetime("us", "UTC")


@dataclass(frozen=True, eq=False)
class Rule:
    """A check of a column's values. A null passes: `required` refuses those."""

    name: str
    holds: Callable[[pl.Expr], pl.Expr]


@dataclass(frozen=True)
class Column:
    dtype: Any
    description: str
    rules: Sequence[Rule]
    nullable: bool
    unique: bool = False
    default: object = None


@dataclass(frozen=True, eq=False)
class Schema:
    name: str
    description: str
    columns: Mapping[str, Column]
    unique: Sequence[str] = ()

    def holds_for(self, table: pl.DataFrame) -> bool:
        """Without pandera, for a table that we have just made, and so expect to be sound."""
        if any(table.schema.get(name) != c.dtype for name, c in self.columns.items()):
            return False
        if any(table[name].has_nulls() for name, c in self.columns.items() if not c.nullable):
            return False
        return all(table.select(self._checks).row(0))

    @cached_property
    def _checks(self) -> list[pl.Expr]:
        columns = self.columns.items()
        keys = [[name] for name, c in columns if c.unique] + [list(self.unique)]
        checks = [pl.lit(True), *(pl.struct(key).is_unique() for key in keys if key)]
        checks += (rule.holds(pl.col(name)) for name, c in columns for rule in c.rules)
        return [check.all().alias(str(number)) for number, check in enumerate(checks)]

    @cached_property
    def pandera(self) -> "pa.DataFrameSchema":
        import pandera.polars as pa

        def check(rule: Rule) -> pa.Check:
            def holds(data: pa.PolarsData) -> pl.LazyFrame:
                return data.lazyframe.select(rule.holds(pl.col(data.key)).fill_null(True))

            return pa.Check(holds, error=rule.name)

        columns = {
            name: pa.Column(c.dtype, [*map(check, c.rules)], nullable=c.nullable, unique=c.unique)
            for name, c in self.columns.items()
        }
        return pa.DataFrameSchema(columns, name=self.name, unique=list(self.unique) or None)


NOT_BLANK = Rule("must not be blank", lambda value: value.str.strip_chars() != "")


def required(
    dtype: Any, description: str, *rules: Rule, unique: bool = False, default: object = None
) -> Column:
    return Column(dtype, description, rules, nullable=False, unique=unique, default=default)


def optional(dtype: Any, description: str, *rules: Rule) -> Column:
    return Column(dtype, description, rules, nullable=True)


def one_of(values: Sequence[str]) -> Rule:
    return Rule(f"must be one of {', '.join(values)}", lambda value: value.is_in(values))


def at_least(low: int) -> Rule:
    return Rule(f"must be {low} or more", lambda value: value >= low)


def between(low: int, high: int) -> Rule:
    return Rule(f"must be from {low} to {high}", lambda value: value.is_between(low, high))


def frame(schema: Schema, rows: Iterable[Mapping[str, Any]] = ()) -> pl.DataFrame:
    """Rows as a table with the schema's columns and types. A key left out is its default."""
    columns = schema.columns.items()
    return pl.DataFrame(list(rows), schema={name: c.dtype for name, c in columns}).with_columns(
        pl.col(name).fill_null(c.default) for name, c in columns if c.default is not None
    )
