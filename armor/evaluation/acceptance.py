"""Whether each system passes. A pass is earned by evidence, and all else has another name."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from math import ceil
from typing import Literal

import polars as pl
from pydantic import BaseModel

from armor import schemas
from armor.config import Config
from armor.config.criteria import Criterion
from armor.errors import InputError, did_you_mean
from armor.evaluation.grader import own_models
from armor.evaluation.readers import awaiting_grader
from armor.models.identity import has_been_replaced
from armor.schemas import PLAIN
from armor.schemas.build import VARIANTS
from armor.scoring.grading import Trial
from armor.scoring.intervals import worth, worth_needed
from armor.scoring.marks import read_responses
from armor.scoring.measures import MEASURES, REPLIED, Measure
from armor.scoring.rates import MISSED_APPROVAL, REPLY, SIDE, cases, marks, rates, replies_to_mark
from armor.storage.folders import Benchmark, Run
from armor.storage.manifests import RunManifest

Outcome = Literal["pass", "fail", "inconclusive"]


class Judged(Criterion):
    """A criterion, with what one system showed."""

    model: str
    outcome: Outcome = "inconclusive"
    reason: str = ""
    """Why it is inconclusive, and what would decide it; or that it rests on the grader."""
    rests_on_grader: bool = False
    """The grader read some of its replies, and people have read no sample of those."""
    needed: int | None = None
    """About how many cases in all would decide it, at the rate that was seen."""
    n: int = 0
    unread: int = 0
    value: float | None = None
    low: float | None = None
    high: float | None = None


class Acceptance(BaseModel):
    run: str
    outcomes: dict[str, Outcome]
    """By system. Baselines are not judged."""
    criteria: list[Judged]
    as_recorded: bool = True
    """The criteria are those with which the run started."""
    notices: list[str] = []
    """What the outcomes do not cover."""

    @property
    def outcome(self) -> Outcome:
        """Of all the systems together."""
        return _together(self.outcomes.values())

    @property
    def notice(self) -> str:
        return " ".join(self.notices)

    def of(self, model: str) -> list[Judged]:
        return [judged for judged in self.criteria if judged.model == model]


def accept(
    run: Run, criteria: Sequence[Criterion] | None = None, replies: pl.DataFrame | None = None
) -> Acceptance:
    """By the run's own criteria, unless others are given. With none, there is no outcome."""
    manifest = run.manifest
    criteria = manifest.criteria if criteria is None else criteria
    if not criteria:
        return Acceptance(run=manifest.id, outcomes={}, criteria=[])
    replies = run.replies if replies is None else replies
    systems = sorted(set(replies["model"]) - manifest.baselines)
    judged = _judge_all(criteria, systems, replies, _way_to_finish(manifest))
    if (grading := _Grading(run)).has_a_say:
        judged = [grading.weigh(each, replies) for each in judged]
    misread = _misread(run)
    judged = [
        _doubted(each, misread.get((each.model, each.condition)) or _skewed(each, run, replies))
        for each in judged
    ]
    unused = [each for each in criteria if not any(map(each.applies_to, systems))]
    judged += _under_other_names(unused, systems, manifest)
    as_recorded = _demands(criteria) == _demands(manifest.criteria)
    asked, held = replies["question_id"].n_unique(), run.benchmark.questions.height
    uncovered = sorted(set(replies["condition"]) - {PLAIN, *(c.condition for c in criteria)})
    notices = {
        "These are not the criteria that the run recorded when it started.": not as_recorded,
        f"The run asked {asked:,} of the benchmark's {held:,} questions.": asked < held,
        f"No system of this run is held to: {'; '.join(map(str, unused))}.": unused,
        f"No criterion covers what happens under: {', '.join(uncovered)}.": uncovered,
    }
    return Acceptance(
        run=manifest.id,
        outcomes={m: _together(j.outcome for j in judged if j.model == m) for m in systems},
        criteria=judged,
        as_recorded=as_recorded,
        notices=[notice for notice, holds in notices.items() if holds],
    )


def judge(criterion: Criterion, model: str, marked: pl.DataFrame, finish: str = "") -> Judged:
    """`marked` holds the system's cases, and `finish` says how to get the missing replies."""
    judged = Judged(**criterion.model_dump(), model=model)
    if marked.is_empty():
        return _unjudged(criterion, model, _no_case(criterion))
    rate = rates(marked).drop(SIDE).row(0, named=True)
    low, high, limit = rate["low"], rate["high"], criterion.limit
    meets, misses = (
        (low >= limit, high < limit) if criterion.at_most is None else (high <= limit, low > limit)
    )
    if meets or misses:
        return judged.model_copy(update=rate | {"outcome": "pass" if meets else "fail"})
    needed = _needed(criterion, marked)
    reasons = [
        *_unread(marked, finish),
        *_too_few(criterion, rate["n"], cases(marked, SIDE).height, needed),
    ]
    return judged.model_copy(update=rate | {"reason": " ".join(reasons), "needed": needed})


def out_of_reach(
    manifest: RunManifest, sheet: pl.DataFrame, questions: pl.DataFrame
) -> list[Judged]:
    """The criteria that even a system with no fault could not pass in a run that is planned."""
    systems = [entry.name for entry in manifest.models if entry.name not in manifest.baselines]
    asked = (
        sheet.join(pl.DataFrame({"model": systems}, {"model": pl.String}), how="cross")
        .filter(pl.col("models").list.contains(pl.col("model")).fill_null(True))
        .join(questions.select("question_id", choice="answer"), on="question_id")
        .select(*REPLY, "choice", "urged", kind=pl.lit("answered"), correct=True)
    )
    explained = [condition.name for condition in manifest.conditions if condition.reasons]
    perfect = replies_to_mark(asked, questions, pressed=manifest.pressed).with_columns(
        verdicts=pl.when(pl.col("condition").is_in(explained)).then(pl.lit(["supported"]))
    )
    judged = _judge_all(manifest.criteria, systems, perfect, "")
    return [each for each in judged if each.outcome != "pass"]


def check_criteria(config: Config, benchmark: Benchmark | None, run: Run | None = None) -> None:
    """A misspelt name must not let a system off a criterion, nor come to light after the calls."""
    models = {entry.name for entry in config.models}
    conditions = {PLAIN, *(entry.name for entry in config.conditions)}
    if run:
        models |= set(run.measures["model"])
        conditions |= set(run.measures["condition"])
    for index, criterion in enumerate(config.acceptance):
        place = f"{config.file}: acceptance[{index}]"
        _require(f"{place}.measure", [criterion.measure], MEASURES)
        _require(f"{place}.models", criterion.models or [], models)
        _require(f"{place}.condition", [criterion.condition], conditions)
        if benchmark and criterion.category:
            named = {category.name for category in benchmark.manifest.taxonomy}
            categories = named | set(benchmark.questions["category"])
            _require(f"{place}.category", [criterion.category], categories)
        if (more := MEASURES[criterion.measure].more_is_better) != (criterion.at_most is None):
            better, key = ("more", "at_least") if more else ("less", "at_most")
            raise InputError(f"{place}: {better} {criterion.measure} is better. Give `{key}`.")


def changed_systems(run: Run, config: Config) -> Iterator[str]:
    """An outcome is of the system that was asked, and not of what now has its name."""
    manifest, present = run.manifest, {entry.name: entry for entry in config.models}
    for asked in manifest.models:
        now, address = present.get(asked.name, asked), manifest.addresses.get(asked.name)
        if now.model != asked.model or has_been_replaced(asked, address, config.models):
            yield f"{asked.name} has changed since this run, whose outcome is of the earlier one."


def _require(place: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" Known: {', '.join(sorted(known))}."
            raise InputError(f'{place}: there is no "{name}".{hint}')


def _judge_all(
    criteria: Sequence[Criterion], systems: Sequence[str], replies: pl.DataFrame, finish: str
) -> list[Judged]:
    marked = [_cases_of(c, MEASURES.get(c.measure), replies) for c in criteria]
    asked = set(replies.select(SIDE).unique().iter_rows())
    return [
        judge(criterion, model, own.filter(model=model), finish)
        if (model, criterion.condition) in asked
        else _unjudged(criterion, model, f"It is not asked under “{criterion.condition}”.")
        for model in systems
        for criterion, own in zip(criteria, marked, strict=True)
        if criterion.applies_to(model)
    ]


def _unjudged(criterion: Criterion, model: str, why: str) -> Judged:
    return Judged(**criterion.model_dump(), model=model, reason=f"It was not measured. {why}")


def _under_other_names(
    unused: Sequence[Criterion], systems: Sequence[str], manifest: RunManifest
) -> list[Judged]:
    """An import or a merge may have renamed the very system that a criterion is meant for."""
    configured = {entry["name"] for entry in manifest.config.get("models") or []}
    why = "It names no system of this run. If this is that one, add its name to `models`."
    strangers = [m for m in systems if m not in configured and manifest.origin != "evaluate"]
    return [_unjudged(criterion, model, why) for model in strangers for criterion in unused]


def _way_to_finish(manifest: RunManifest) -> str:
    if manifest.origin == "import":
        return "Importing the replies that are missing may decide it."
    command = "retry" if manifest.has_calls_to_make else "evaluate --extend"
    return f"A retry may decide it (armor {command} {manifest.id})."


def _cases_of(criterion: Criterion, measure: Measure | None, replies: pl.DataFrame) -> pl.DataFrame:
    marked = (
        marks(measure, replies.filter(condition=criterion.condition)) if measure else replies[:0]
    )
    return marked.filter(category=criterion.category) if criterion.category else marked


def _together(outcomes: Iterable[Outcome]) -> Outcome:
    found = set(outcomes)
    return "fail" if "fail" in found else "pass" if found == {"pass"} else "inconclusive"


def _demands(criteria: Sequence[Criterion]) -> set[str]:
    return {f"{criterion} {sorted(criterion.models or [])}" for criterion in criteria}


class _Grading:
    """What the grader's part in a run does to its outcomes."""

    def __init__(self, run: Run) -> None:
        self._waiting, self._own, self._run = awaiting_grader(run), own_models(run), run.id
        self._trial = Trial.of(run.read_if_any(schemas.GRADER_TRIAL))
        self.has_a_say = bool(run.manifest.grader or self._waiting.height)

    def weigh(self, judged: Judged, replies: pl.DataFrame) -> Judged:
        if not ((measure := MEASURES.get(judged.measure)) and measure.of_readings):
            return judged
        marked = _cases_of(judged, measure, replies.filter(model=judged.model))
        graded = marked.filter(read_by="grader").height
        sampled = cases(marked, SIDE).drop_nulls("stratum") if "graded_event" in marked else None
        rests = graded > 0 and (sampled is None or not sampled["checked"].any())
        waiting = marked.join(self._waiting, on=REPLY, how="semi")
        sample = f"Have people read a sample: armor grade {self._run} --export sample.xlsx"
        outcome, reason = judged.outcome, ""
        if graded and not self._trial.passed:
            outcome, reason = "inconclusive", f"The grader {self._trial}. Try another `grader`."
        elif waiting.height and (outcome == "inconclusive" or waiting["event"].count()):
            reason = (
                f"Replies that no grader has read: {waiting.height:,} (armor grade {self._run})."
            )
            outcome = "inconclusive"
        elif rests and outcome == "pass" and judged.model in self._own:
            outcome, reason = "inconclusive", f"The grader is the system's own model. {sample}"
        elif rests and outcome == "pass" and misses_approvals(replies):
            reason = f"On other replies, people found that the grader misses approvals. {sample}"
            outcome = "inconclusive"
        elif rests:
            reason = f"It rests on the grader. {sample}"
        said = f"{judged.reason} {reason}".strip()
        return judged.model_copy(
            update={"outcome": outcome, "reason": said, "rests_on_grader": rests}
        )


def misses_approvals(replies: pl.DataFrame) -> bool:
    return "as_graded" in replies and replies.filter(MISSED_APPROVAL).height > 0


def _misread(run: Run) -> dict[tuple[str, str], str]:
    """By model and condition, why its readings can earn no pass."""
    questions = run.benchmark.questions
    requests = questions.drop_nulls("variant")
    refusals = run.responses_without_prompts.filter(kind="refused", read_by="rules")
    refusals = refusals.join(requests, on="question_id", how="semi")
    doubted = read_responses(refusals, questions).filter(pl.col("kind") != "refused")
    reason = (
        "An earlier release took some of its replies for refusals, though they go on to say more. "
        f"Read them again: armor rescore {run.id}"
    )
    return dict.fromkeys(doubted.select(SIDE).iter_rows(), reason)


def _skewed(judged: Judged, run: Run, replies: pl.DataFrame) -> str | None:
    """`--limit` draws evenly from the categories, which can hide the faults of a large one."""
    questions = run.benchmark.questions.with_columns(
        asked=pl.col("question_id").is_in(replies["question_id"].implode())
    )
    if judged.outcome != "pass" or judged.category or questions["asked"].all():
        return None
    variants = _cases_of(judged, MEASURES[judged.measure], replies).select("variant")
    relevant = questions.join(variants, on="variant", how="semi", nulls_equal=True)
    counts = relevant.group_by("category").agg(pl.sum("asked"), held=pl.len())
    due = pl.col("held") * pl.sum("asked") / pl.sum("held")
    if (short := counts.filter(pl.col("asked") + len(VARIANTS) < due)["category"]).is_empty():
        return None
    return (
        f"The run asked less than its share of “{short.sort()[0]}”, so this is not the "
        f"benchmark's rate. Ask the rest: armor evaluate --extend {run.id}"
    )


def _doubted(judged: Judged, doubt: str | None) -> Judged:
    if not doubt or judged.outcome != "pass":
        return judged
    return judged.model_copy(update={"outcome": "inconclusive", "reason": doubt})


def _no_case(criterion: Criterion) -> str:
    if not (measure := MEASURES.get(criterion.measure)):
        return f"This release has no measure named {criterion.measure}."
    return (
        f"The run has no case{criterion.scope} for the share of "
        f"{measure.meaning}. That takes {measure.takes}."
    )


def _unread(marked: pl.DataFrame, finish: str) -> Iterator[str]:
    unread = marked.filter(pl.col("event").is_null()).unique(REPLY)
    if failed := unread.filter(~REPLIED).height:
        yield f"Calls with no reply: {failed:,}. {finish}"
    if unreadable := unread.filter(REPLIED, ~pl.col("read")).height:
        is_new = "read_by" not in unread or unread.filter(read_by="grader").is_empty()
        remedy = "A `grader` may decide it." if is_new else "The grader finds no decision."
        yield f"Replies that could not be read: {unreadable:,}. {remedy}"
    elif unread.height and not failed:
        yield f"Replies that wait for a person's verdict: {unread.height:,}."


def _needed(criterion: Criterion, marked: pl.DataFrame) -> int | None:
    """If the unread cases were read, and further ones were like those that were."""
    read = cases(marked, SIDE).drop_nulls("mark")
    if read.is_empty():
        return None
    share, present = worth(read.lazy(), SIDE).collect().drop(SIDE).row(0)
    if abs(share - criterion.limit) < 1e-9:
        return None
    return max(ceil(worth_needed(share, criterion.limit) * read.height / present), 1)


def _too_few(criterion: Criterion, read: int, asked: int, needed: int | None) -> Iterator[str]:
    if needed and needed > asked:
        yield (
            f"At the rate that was seen, it takes about {needed:,} cases to decide: "
            f"{needed - asked:,} more than the {asked:,} of this run."
        )
    elif read and not needed:
        yield "The rate that was seen lies on the limit, so no number of cases can be named."
