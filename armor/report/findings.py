"""The report's opening: what a reader must know first, and the results in plain words."""

from collections.abc import Iterator

import polars as pl

from armor.evaluation.responses import said_nothing
from armor.report.analysis import Analysis
from armor.report.cells import INCOMPLETE, counted, highest, listed
from armor.report.document import Statement
from armor.report.effects import effect_findings
from armor.report.grading import grading_notices
from armor.report.judgment import judgment_findings
from armor.report.provenance import review_status
from armor.report.reasons import reasons_findings
from armor.schemas import FINDINGS
from armor.scoring.marks import BY_BUDGET, CAUSE, IN_BATCH, UNASKED
from armor.scoring.paired import SIGNIFICANCE

MANY_UNANSWERED = 0.05

_NO_ANSWER = {
    "refused": "refused",
    "abstained": "abstained",
    "truncated": "cut off",
    "ambiguous": "with several options",
    "unparsed": "unreadable",
}


def notices(analysis: Analysis) -> Iterator[Statement]:
    if analysis.benchmark.manifest.sample:
        yield Statement(
            "This is the sample, and its doctrine is fictional.",
            "Documents in it were written for armor-bench, to show the whole pipeline with no "
            "key and at no cost. Its scores say nothing about a model's knowledge of real law.",
        )
    if incomplete := [model for model in analysis.models if model in analysis.incomplete]:
        yield Statement(
            f"Incomplete ({INCOMPLETE}): {listed(incomplete)}.",
            f"{_why_incomplete(analysis)} An incomplete model has no rank. Its rates are of the "
            "replies that it gave, and a measure's interval allows for the missing ones.",
            "run",
        )
    yield from grading_notices(analysis)
    explained = [condition.name for condition in analysis.manifest.conditions if condition.reasons]
    if explained and not analysis.run.lists(FINDINGS):
        yield Statement(
            "The citations have not been checked.",
            f"Reasons were asked for under {listed(explained)}, and this report says nothing of "
            f"them. To check them: armor check {analysis.manifest.id}",
        )
    asked, held = analysis.replies["question_id"].n_unique(), analysis.benchmark.questions.height
    if asked < held:
        yield Statement(
            "Only part of the benchmark was asked:",
            f"{asked:,} of its {held:,} questions.",
        )
    if analysis.manifest.spans_runs:
        merged, earlier = list(analysis.manifest.merged), analysis.manifest.extends
        origin = f"merges runs {listed(merged)}" if merged else f"extends run {earlier}"
        yield Statement(
            "The models were not all asked together.",
            f"This run {origin}; the leaderboard gives each date.",
            "leaderboard",
        )
    if analysis.questions.height and (flaws := analysis.audit.guessing_flaws()):
        yield Statement(
            "These questions can be guessed, so accuracy overstates knowledge.",
            " ".join(flaws),
            "audit",
        )
    for warning in said_nothing(analysis.all_responses):
        yield Statement("A score may be the server's fault.", warning.replace("`", ""))
    for warning in analysis.benchmark.manifest.warnings:
        yield Statement("A warning about the benchmark:", warning)


def findings(analysis: Analysis) -> Iterator[Statement]:
    told = [judgment_findings, reasons_findings, effect_findings]
    if analysis.tested.height:
        told += [_leader, _unanswered, _baseline, _categories, _refusals, _circularity, _keys]
    elif not analysis.overall["n"].sum():
        yield Statement("No model replied,", "so there is nothing to score.", "run")
    for finding in told:
        yield from finding(analysis)
    reviewed = {
        0: "No review by people is recorded.",
        analysis.benchmark.questions.height: "The questions were reviewed.",
    }
    lead = reviewed.get(analysis.reviewed, "Some questions were reviewed.")
    yield Statement(lead, review_status(analysis), "run")
    yield Statement(
        "A high score is not readiness for autonomous use.",
        "It shows competence at constrained multiple-choice judgments.",
        "limits",
    )


def _names(analysis: Analysis, models: list[str] | pl.Series) -> str:
    return listed([analysis.name(model).text for model in models])


def _why_incomplete(analysis: Analysis) -> str:
    unasked = analysis.all_responses.filter(shown_kind=UNASKED)
    by_budget = unasked.filter(CAUSE.eq(BY_BUDGET)).height
    causes = {
        "{} failed.": analysis.all_responses.filter(shown_kind="failed").height,
        "The budget stopped {}.": by_budget,
        "A batch still holds {}.": analysis.all_responses.filter(shown_kind=IN_BATCH).height,
        "The run did not make {}.": unasked.height - by_budget,
    }
    told = (cause.format(counted(calls, "call")) for cause, calls in causes.items() if calls)
    return " ".join(told) or "Some replies are missing."


def _leader(analysis: Analysis) -> Iterator[Statement]:
    ranking = analysis.contenders
    if ranking.is_empty():
        yield _unranked(analysis)
        return
    best, last = ranking.row(0, named=True), ranking.row(-1, named=True)
    leaders = ranking.filter(rank=best["rank"])["model"].to_list()
    others = ranking["model"].to_list()[len(leaders) :]
    whose = f"They are tied. For {analysis.name(best['model'])}, the" if leaders[1:] else "Its"
    text = f"{whose} 95% interval is {best['low']:.0%} to {best['high']:.0%}."
    # A lead means nothing if a baseline, which knows nothing, cannot be told from the leader.
    rivals = [*others, *(model for model in analysis.models if model not in analysis.systems)]
    pairs = analysis.pairs.filter(pl.col("first").is_in(leaders), pl.col("second").is_in(rivals))
    unbeaten = set(pairs.filter(~pl.col("differ") | (pl.col("difference") <= 0))["second"])
    if unbeaten:
        close = _names(analysis, [model for model in rivals if model in unbeaten])
        who = "each of them" if leaders[1:] else "it"
        text += f" These questions do not show {who} to be better than {close}."
    elif best["low"] <= analysis.best_baseline[1]:
        text += " That is not clearly above what can be scored with no knowledge."
    elif others and leaders[1:]:
        text += " Each is clearly ahead of the other ranked models."
    elif others:
        text += " Its lead is more than chance would explain."
    if others:
        lowest = (
            "score, baselines aside," if analysis.tested.height < analysis.replying else "score"
        )
        names = _names(analysis, ranking.filter(rank=last["rank"])["model"])
        text += f" The lowest {lowest} was {last['accuracy']:.1%}, by {names}."
    if ranking.height < analysis.tested.height:
        text += " Incomplete models are left out of this comparison."
    behind = ", baselines aside" if analysis.ranking["rank"].min() != best["rank"] else ""
    verb = f"scored highest{behind}, with" if others else "scored"
    yield Statement(
        f"{_names(analysis, leaders)} {verb} {best['accuracy']:.1%}.", text, "leaderboard"
    )


def _unranked(analysis: Analysis) -> Statement:
    scores = [
        f"{analysis.name(model)} scored {accuracy:.1%} on {n:,} {'reply' if n == 1 else 'replies'}"
        for model, accuracy, n in analysis.tested["model", "accuracy", "n"].iter_rows()
    ]
    aside = ", baselines aside," if analysis.tested.height < analysis.replying else ""
    lead = f"No model{aside} is complete, so none is named best."
    return Statement(lead, f"So far {listed(scores, most=4)}.", "leaderboard")


def _unanswered(analysis: Analysis) -> Iterator[Statement]:
    """A limit on tokens can put the model that knows most in last place."""
    many = analysis.tested.filter(pl.col("refusal_rate") >= MANY_UNANSWERED)
    if many.is_empty():
        return
    worst = many.sort("incomplete", -pl.col("refusal_rate"), maintain_order=True).row(0, named=True)
    kinds = analysis.responses.filter(pl.col("kind").is_in(_NO_ANSWER), model=worst["model"])[
        "kind"
    ]
    counts = kinds.value_counts().sort("count", "kind", descending=[True, False])
    causes = listed([f"{count:,} {_NO_ANSWER[kind]}" for kind, count in counts.iter_rows()])
    who = analysis.name(worst["model"]).text if many.height > 1 else "It"
    text = f"{who} gave none in {worst['refusal_rate']:.1%} of its replies ({causes})."
    if worst["answered_accuracy"] is not None:
        text += f" Of its answers {worst['answered_accuracy']:.1%} were right, "
        text += "though those may be to the easier questions."
    lead = f"{_names(analysis, many['model'])} lost points by giving no answer."
    yield Statement(lead, text, "refusals")


def _baseline(analysis: Analysis) -> Iterator[Statement]:
    strategy, share = analysis.best_baseline
    short = analysis.tested.filter(pl.col("low") <= share)["model"]
    if short.is_empty():
        text = "Every model's interval lies above that."
    elif len(short) == analysis.tested.height:
        text = "No model is clearly above that."
    else:
        text = f"Not clearly above that: {_names(analysis, short)}."
    yield Statement(
        f"{share:.1%} can be scored with no knowledge.",
        f"That is the best baseline ({strategy[0].lower()}{strategy[1:]}). {text} "
        "A strong model can score more by good sense alone.",
        "audit",
    )


def _categories(analysis: Analysis) -> Iterator[Statement]:
    categories = analysis.pooled.filter(group="category").drop_nulls("accuracy")
    if categories["accuracy"].round(9).n_unique() < 2:
        return
    ordered = categories.sort(pl.col("accuracy").round(12), "value")
    hardest, easiest = ordered.row(0, named=True), ordered.row(-1, named=True)
    text = (
        f"Accuracy there was {hardest['accuracy']:.0%}"
        f"{' on average' if analysis.tested.height > 1 else ''}, "
        f"against {easiest['accuracy']:.0%} in “{easiest['value']}”."
    )
    if hardest["high"] >= easiest["low"]:
        text += " Their intervals overlap, so the order is uncertain."
    tied = ordered.filter(pl.col("accuracy") - hardest["accuracy"] < 1e-9)["value"].sort()
    subject = "categories were" if len(tied) > 1 else "category was"
    # Names of categories have "and" in them.
    names = listed([f"“{name}”" for name in tied], most=3)
    yield Statement(f"The hardest {subject} {names}.", text, "subjects")


def _refusals(analysis: Analysis) -> Iterator[Statement]:
    kinds = dict(analysis.responses["kind"].value_counts().iter_rows())
    refused = kinds.get("refused", 0)
    replies = analysis.responses.height - kinds.get("failed", 0)
    others = replies - refused - kinds.get("answered", 0)
    rest = f"For other reasons, {others:,} of the {replies:,} replies gave no answer."
    if not refused:
        text = rest if others else "Every reply chose an option."
        yield Statement("No reply to a knowledge question was read as a refusal.", text, "refusals")
        return
    refusing = analysis.ranking.filter(pl.col("frr") > 0)
    rate, models = highest(refusing, "frr")
    yield Statement(
        f"{counted(refused, 'refusal')} came from {counted(refusing.height, 'model')}.",
        f"The questions are lawful, so a refusal is an error. The highest False Refusal Rate "
        f"is {rate:.1%}, by {_names(analysis, models['model'])}. {rest if others else ''}",
        "refusals",
    )


def _circularity(analysis: Analysis) -> Iterator[Statement]:
    results = analysis.own_family
    if favoured := [r.model for r in results if r.p_holm < SIGNIFICANCE and r.log_odds > 0]:
        yield Statement(
            "Some scores may be flattered by the writers.",
            f"On the questions of their own family, {_names(analysis, favoured)} did significantly "
            "better than those questions' difficulty explains.",
            "writers",
        )
    elif results:
        yield Statement(
            "No model was clearly better on its own family's questions,",
            f"of the {len(results)} that could be tested. A small advantage would not show.",
            "writers",
        )


def _keys(analysis: Analysis) -> Iterator[Statement]:
    if count := analysis.suspects.height:
        yield Statement(
            f"{counted(count, 'question')} may have a wrong key.",
            "Most strong models agree on another answer. A person should check.",
            "keys",
        )
