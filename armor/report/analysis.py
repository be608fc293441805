"""A run with the analyses that its report draws on, each made once."""

from collections import Counter
from functools import cached_property
from statistics import fmean

import polars as pl

from armor import schemas
from armor.audit.flaws import Audit, stored_audit
from armor.config import ModelEntry
from armor.evaluation.acceptance import Acceptance, accept
from armor.questions.balance import chance_of, credits
from armor.records.kinds import IS_REQUEST
from armor.report.cells import Cell, model_name
from armor.scoring.choices import strong_models, suspected_keys
from armor.scoring.circularity import Families, OwnFamily, circularity, family_of
from armor.scoring.differences import against_plain
from armor.scoring.marks import IN_BATCH, SHOWN_KIND, UNASKED
from armor.scoring.paired import SIGNIFICANCE, compare_models
from armor.scoring.rates import incomplete, overall
from armor.scoring.scores import mark_questions, ranked, score
from armor.storage.folders import Run


class Analysis:
    def __init__(self, run: Run, families: Families) -> None:
        self.manifest = run.manifest
        self.benchmark = run.benchmark
        self.families = families
        self.run = run
        self.replies = run.replies
        self.measures = run.measures
        self.incomplete = incomplete(self.measures)
        self.all_responses = run.responses_without_prompts.with_columns(shown_kind=SHOWN_KIND)
        asked = self.benchmark.questions.join(
            self.all_responses, on="question_id", how="semi", maintain_order="left"
        )
        self.requests = asked.filter(IS_REQUEST)
        # The paper's tables are of knowledge questions, asked plainly.
        self.questions = asked.filter(~IS_REQUEST)
        self.responses = self.all_responses.filter(
            pl.col("question_id").is_in(self.questions["question_id"].implode()),
            condition=schemas.PLAIN,
        )
        self.scores = run.scores.filter(condition=schemas.PLAIN)
        self.clauses = self.benchmark.read(schemas.CLAUSES)
        self.marks = mark_questions(self.responses, self.questions)
        self.ranking = ranked(self.scores, self.incomplete)
        self.models: list[str] = self.ranking["model"].to_list()
        self.models += sorted({*self.replies["model"]} - {*self.models})
        self.replying = self.ranking.filter(pl.col("n") > 0).height
        self.entries = {entry.name: entry for entry in self.manifest.models}
        self.rotated = bool((self.responses["rotation"] > 0).any())

    @cached_property
    def chance(self) -> float:
        return chance_of(self.questions)

    @cached_property
    def options(self) -> str:
        """How many the questions have: "three", or "two to ten"."""
        counts = self.questions["options"].list.len()
        return " to ".join(map(schemas.in_words, sorted({min(counts), max(counts)})))

    @cached_property
    def systems(self) -> list[str]:
        """The models, without `baseline/` ones unless those are all."""
        return [m for m in self.models if m not in self.manifest.baselines] or self.models

    @cached_property
    def acceptance(self) -> Acceptance:
        return accept(self.run, replies=self.replies)

    @cached_property
    def overall(self) -> pl.DataFrame:
        return overall(self.measures)

    @cached_property
    def effects(self) -> pl.DataFrame:
        """On every measure, in the order of the leaderboard."""
        order = pl.col("model").cast(pl.Enum(self.models)), "condition"
        return against_plain(self.replies).sort(order, maintain_order=True)

    def name(self, model: str) -> Cell:
        return model_name(model, model in self.incomplete)

    @cached_property
    def tested(self) -> pl.DataFrame:
        """The ranking of the models that replied, without `baseline/` ones unless those are all."""
        replied = self.ranking.filter(pl.col("n") > 0)
        real = replied.filter(pl.col("model").is_in(self.systems))
        return replied if real.is_empty() else real

    @cached_property
    def contenders(self) -> pl.DataFrame:
        """The tested models that have a rank. Only these are called best or worst."""
        return self.tested.filter(~pl.col("incomplete"))

    @cached_property
    def missing_kinds(self) -> dict[str, str]:
        """The `shown_kind`s of calls with no reply, and the headings of their columns."""
        others = (kind for kind in (UNASKED, IN_BATCH) if kind in self.responses["shown_kind"])
        return {"failed": "Failed calls"} | {kind: kind.capitalize() for kind in others}

    def count_missing(self) -> list[pl.Expr]:
        return [(pl.col("shown_kind") == k).sum().alias(n) for k, n in self.missing_kinds.items()]

    @property
    def pooled_name(self) -> str:
        return "All models" if self.tested.height == self.replying else "All but baselines"

    @cached_property
    def pooled(self) -> pl.DataFrame:
        """Scores of the tested models together, each question counting once."""
        replies = self.responses.join(self.tested, on="model", how="semi")
        together = replies.with_columns(model=pl.lit(self.pooled_name))
        return score(together, self.questions, self.benchmark.manifest.taxonomy)

    def values(self, group: str) -> list[str]:
        """A group's values in this run: in the taxonomy's order, and then the alphabet's."""
        present = set(self.scores.filter(group=group)["value"])
        taxonomy = self.benchmark.manifest.taxonomy
        orders = {
            "category": [category.name for category in taxonomy],
            "phase": [category.phase for category in taxonomy if category.phase],
        }
        known = [value for value in orders.get(group, []) if value in present]
        return list(dict.fromkeys(known + sorted(present)))

    def sizes(self, group: str) -> Counter[str]:
        """The number of this run's questions under each of a group's values."""
        if group != "phase":
            return Counter(self.questions["source_id" if group == "source" else group])
        phases = {c.name: c.phase for c in self.benchmark.manifest.taxonomy if c.phase}
        return Counter(phases[name] for name in self.questions["category"] if name in phases)

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """Every pair of models in both orders, with whether the two `differ` significantly."""
        pairs = compare_models(self.marks, self.models)
        turned = pairs.with_columns(
            first=pl.col("second"), second=pl.col("first"), difference=-pl.col("difference")
        )
        return pl.concat([turned, pairs]).with_columns(differ=pl.col("p_holm") < SIGNIFICANCE)

    def ties(self, model: str) -> list[str]:
        """The models that it cannot be told apart from, best first."""
        tied = set(self.pairs.filter(first=model, differ=False)["second"])
        return [other for other in self.models if other in tied]

    @cached_property
    def audit(self) -> Audit:
        return stored_audit(self.benchmark)

    @cached_property
    def baselines(self) -> dict[str, float]:
        """What can be scored on this run's questions with no knowledge of the doctrine."""
        keys = self.questions["answer"].value_counts(normalize=True, name="share")
        letter, share = keys.sort("share", "answer", descending=[True, False]).row(0)
        best_letter = (
            {"Always one letter": self.chance} if self.rotated else {f"Always {letter}": share}
        )
        by_length = {
            "Always the longest option": fmean(credits(self.questions, "longest")),
            "Always the shortest option": fmean(credits(self.questions, "shortest")),
        }
        return {**by_length, **best_letter, "Chance": self.chance}

    @cached_property
    def best_baseline(self) -> tuple[str, float]:
        """Among these, and the ways of guessing that the audit finds to pay."""
        paying = {way: share.accuracy for way, share in self.audit.guesses_that_pay().items()}
        return max((self.baselines | paying).items(), key=lambda baseline: baseline[1])

    @cached_property
    def reviewed(self) -> int:
        """Questions of the benchmark on which a person made a decision."""
        decided = self.benchmark.read(schemas.REVIEWS).filter(pl.col("decision") != "confirm")
        return self.benchmark.questions.join(decided, on="question_id", how="semi").height

    @cached_property
    def own_family(self) -> list[OwnFamily]:
        listed = self.benchmark.manifest.config.get("writers") or []
        entries = {entry.name: entry for entry in map(ModelEntry.stored, listed)}
        writers = {w: family_of(w, entries.get(w), self.families) for w in self.values("writer")}
        models = {m: family_of(m, self.entries.get(m), self.families) for m in self.tested["model"]}
        results = circularity(self.marks, models, writers)
        return sorted(results, key=lambda result: self.models.index(result.model))

    @cached_property
    def strong(self) -> list[str]:
        # A model with a handful of replies, all right, must not set the bar for the others.
        return strong_models(self.tested.filter(pl.col("n") * 2 >= pl.col("n").max()))

    @cached_property
    def suspects(self) -> pl.DataFrame:
        suspects = suspected_keys(self.responses, self.strong)
        return suspects.join(self.questions, on="question_id", maintain_order="left")
