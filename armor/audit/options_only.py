"""What can be scored without reading a stem: by a model, or by always taking one side."""

import polars as pl
from pydantic import BaseModel

from armor.config import Config, ModelEntry
from armor.errors import InputError, did_you_mean
from armor.models.checks import check_models
from armor.models.engine import Engine
from armor.scoring.intervals import intervals
from armor.storage.folders import Benchmark


class Share(BaseModel):
    """Of the questions, those that a way of guessing gets right, with the 95% interval."""

    accuracy: float
    low: float
    high: float
    questions: int

    @classmethod
    def of(cls, questions: pl.DataFrame, right: pl.Expr | pl.Series) -> "Share":
        marks = questions.with_columns(mark=right.cast(pl.Float64), group=0)
        ends = intervals(marks.lazy(), ["group"]).collect().row(0, named=True)
        accuracy = marks["mark"].sum() / marks.height
        return Share(accuracy=accuracy, low=ends["low"], high=ends["high"], questions=marks.height)

    def __str__(self) -> str:
        return f"{self.accuracy:.0%} (95% interval {self.low:.0%} to {self.high:.0%})"


class OptionsOnly(Share):
    model: str
    answered: float
    """The share of replies that chose an option. The others count against the accuracy."""

    @classmethod
    def from_guesses(cls, guesses: pl.DataFrame, model: str) -> "OptionsOnly":
        share = Share.of(guesses, pl.col("guessed").fill_null(False))
        return cls(**vars(share), model=model, answered=guesses["guessed"].count() / guesses.height)


def guessed_in_the_build(benchmark: Benchmark) -> OptionsOnly | None:
    asked = benchmark.verdicts.drop_nulls("guess_reply")["candidate_id", "verifier", "guessed"]
    guesses = benchmark.knowledge.join(asked, on="candidate_id", maintain_order="left")
    models = ", ".join(sorted(set(guesses["verifier"])))
    return OptionsOnly.from_guesses(guesses, models) if guesses.height else None


def model_to_ask(config: Config, name: str) -> ModelEntry:
    """An entry of `models`, checked for all that would stop its calls."""
    entries = {entry.name: entry for entry in config.models}
    if name not in entries:
        hint = did_you_mean(name, entries)
        raise InputError(f'--model: {config.file} has no "{name}" under `models`.{hint}')
    check_models(config, [entries[name]])
    return entries[name]


def options_only(benchmark: Benchmark, model: ModelEntry, engine: Engine) -> OptionsOnly:
    # Imported here, so that a report does not wait for all that a build needs.
    from armor.questions.guessing import guess

    if benchmark.knowledge.is_empty():
        raise InputError(
            f"--model: benchmark {benchmark.id} has only situations, whose options are alike."
        )
    guesses = guess(model, benchmark.knowledge.with_columns(ask="question_id"), engine)
    return OptionsOnly.from_guesses(guesses, model.name)
