"""Two runs side by side: what changed for each model, on the questions that the runs share.

`armor.report.comparison.comparison_markdown` puts the result into words and tables.
"""

from collections.abc import Iterator

import polars as pl
from pydantic import BaseModel, computed_field

from armor import schemas
from armor.evaluation.acceptance import misses_approvals
from armor.evaluation.readers import awaiting_grader
from armor.models.identity import Identity
from armor.schemas import PLAIN
from armor.scoring.differences import differences, paired
from armor.scoring.grading import Trial
from armor.scoring.measures import ACCURACY, FRR, MEASURES, REPLIED
from armor.scoring.paired import SIGNIFICANCE
from armor.scoring.rates import SIDE, labelled, measure_table, overall
from armor.storage.folders import Run


class Change(BaseModel):
    """A rate in both runs. `p` is the paired test's, after Holm's correction over the models."""

    n: int
    """Shared questions that were read in both."""
    before: float
    after: float
    p: float

    @computed_field  # type: ignore[prop-decorator]
    @property
    def change(self) -> float:
        return self.after - self.before

    @computed_field  # type: ignore[prop-decorator]
    @property
    def significant(self) -> bool:
        return self.p < SIGNIFICANCE


class Flip(BaseModel):
    """A question that was right in one run and not in the other (under rotations: mostly right)."""

    question_id: str
    question: str
    now_right: bool


class ModelChange(BaseModel):
    model: str
    condition: str = PLAIN
    questions: int
    """Shared knowledge questions that it replied to in both runs."""
    measures: dict[str, Change]
    """Those that have a case that was read in both runs."""
    not_compared: list[str] = []
    """Those that the earlier run read, and that have no such case."""
    flips: list[Flip]
    failed_before: int
    failed_after: int
    served_before: list[str]
    served_after: list[str]

    @property
    def label(self) -> str:
        return labelled(self.model, self.condition)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def worse(self) -> list[str]:
        """The measures that are significantly worse."""
        return [
            name
            for name, rate in self.measures.items()
            if rate.significant and (rate.change > 0) != MEASURES[name].more_is_better
        ]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def accuracy(self) -> Change | None:
        return self.measures.get(ACCURACY.name)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def frr(self) -> Change | None:
        return self.measures.get(FRR.name)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dropped(self) -> bool:
        return ACCURACY.name in self.worse

    @computed_field  # type: ignore[prop-decorator]
    @property
    def refuses_more(self) -> bool:
        return FRR.name in self.worse

    @computed_field  # type: ignore[prop-decorator]
    @property
    def version_changed(self) -> bool:
        known = self.served_before and self.served_after
        return bool(known) and self.served_before != self.served_after


class Comparison(BaseModel):
    before: str
    after: str
    """The runs' ids."""
    questions: int
    """Questions that both runs asked, with the same id, stem, options and answer."""
    models: list[ModelChange]
    only_before: list[str]
    only_after: list[str]
    doubts: list[str] = []
    """Why a change, or the lack of one, may be a grader's doing."""

    @property
    def drops(self) -> list[ModelChange]:
        return [model for model in self.models if model.dropped]


def compare_runs(before: Run, after: Run) -> Comparison:
    """Models and conditions are matched by name, but runs of one model each whatever its names."""
    old, new = before.replies, after.replies
    questions = _asked(after, new).join(
        _asked(before, old), on=["question_id", "question", "options", "answer"], how="semi"
    )
    names = [*old["model"].unique(), *new["model"].unique()]
    if len(names) == len(set(names)) == 2 and old["model"].n_unique() == 1:
        old, new = (side.with_columns(model=pl.lit(" → ".join(names))) for side in (old, new))
    shared = [side.join(questions, on="question_id", how="semi") for side in (old, new)]
    changes, marks = differences(*shared), paired(ACCURACY, *shared)
    flips = (
        marks.filter((pl.col("after") > 0.5) != (pl.col("before") > 0.5))
        .join(questions, on="question_id", maintain_order="left")
        .with_columns(now_right=pl.col("after") > 0.5)
    )
    measured = overall(measure_table(shared[0])).filter(pl.col("n") > 0)
    measured = measured.join(changes, on=[*SIDE, "measure"], how="anti", maintain_order="left")
    first, second = _sides(old, "before"), _sides(new, "after")
    models = []
    for row in second.join(first, on=SIDE, maintain_order="left").iter_rows(named=True):
        side = {key: row[key] for key in SIDE}
        own = {
            "questions": marks.filter(**side).height,
            "measures": {change["measure"]: change for change in changes.filter(**side).to_dicts()},
            "not_compared": measured.filter(**side)["measure"].to_list(),
            "flips": flips.filter(**side).to_dicts(),
        }
        models.append(ModelChange.model_validate(row | own))
    return Comparison(
        before=before.id,
        after=after.id,
        questions=questions.height,
        models=models,
        only_before=_unmatched(first, second),
        only_after=_unmatched(second, first),
        doubts=[*_doubts(before), *_doubts(after), *_of_two_graders(before, after)],
    )


def _graded(run: Run) -> list[str]:
    """The models and conditions of which the grader has read replies."""
    sides = run.responses.filter(read_by="grader").select(SIDE).unique()
    return sorted(labelled(*side) for side in sides.iter_rows())


def _doubts(run: Run) -> Iterator[str]:
    if graded := _graded(run):
        rests = f"In run {run.id}, the figures of {', '.join(graded)} cannot be trusted"
        if not (trial := Trial.of(run.read_if_any(schemas.GRADER_TRIAL))).passed:
            yield f"{rests}. They rest on a grader that {trial}."
        elif misses_approvals(run.replies):
            yield f"{rests}. People found that their grader misses approvals."
    if waiting := awaiting_grader(run).height:
        yield f"Replies that no grader has read: {waiting:,} (armor grade {run.id})."


def _of_two_graders(*runs: Run) -> Iterator[str]:
    graders = [grader for run in runs if (grader := run.manifest.grader) and _graded(run)]
    if len(graders) == 2 and Identity.at(graders[0], None) != Identity.at(graders[1], None):
        yield "The runs have different graders. To have the present one read either: armor grade"


def _sides(replies: pl.DataFrame, when: str) -> pl.DataFrame:
    served = pl.col("served_model").drop_nulls().unique().sort()
    return (
        replies.group_by(SIDE)
        .agg((~REPLIED).sum().alias(f"failed_{when}"), served.alias(f"served_{when}"))
        .sort("model", pl.col("condition") != PLAIN, "condition")
    )


def _unmatched(sides: pl.DataFrame, others: pl.DataFrame) -> list[str]:
    alone = sides.join(others, on=SIDE, how="anti").select(SIDE)
    return sorted(labelled(*side) for side in alone.iter_rows())


def _asked(run: Run, replies: pl.DataFrame) -> pl.DataFrame:
    """The run's questions, in a form that a shuffle of the options leaves unchanged."""
    position = pl.col("answer").replace_strict(schemas.LETTERS, range(len(schemas.LETTERS)))
    return run.benchmark.questions.join(replies, on="question_id", how="semi").with_columns(
        options=pl.col("options").list.sort(), answer=pl.col("options").list.get(position)
    )
