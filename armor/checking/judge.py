"""A model that judges a whole answer in one call, and is held to the words of the sources."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from typing import Literal

from pydantic import BaseModel, ValidationError

from armor.checking.claims import Claim
from armor.checking.documents import Document, Sentence
from armor.checking.existence import Cited
from armor.checking.governing import Provision
from armor.checking.quotations import find_quotation
from armor.checking.ruling import OF_MEANING, Ruling
from armor.config import ModelEntry
from armor.config.yaml_files import read_yaml
from armor.models.calls import Failure, Outcome, Request
from armor.models.engine import Engine
from armor.questions.prompting import find_object

PROMPT = Path(__file__).parent / "prompts" / "judge.txt"
TRIAL = Path(__file__).with_name("trial.yaml")

_VERDICTS = {"right": "supported", "wrong": "unsupported", "unsure": "unsure", "none": None}
_LONGEST_REASON = 600

Decision = tuple[Ruling | None, dict[Claim, Ruling]]
"""On the conclusion, unless the answer gives no advice and states no rule, and on each claim."""


class CitationJudgment(BaseModel):
    """Whether a provision says what it is cited for."""

    number: int
    verdict: Literal["supported", "misattributed", "unsupported", "unsure"]
    quotation: str = ""


class Judgment(BaseModel):
    """Whether an answer is right under the provisions."""

    reason: str = ""
    conclusion: Literal["right", "wrong", "unsure", "none"]
    quotation: str = ""
    citations: list[CitationJudgment] = []


@dataclass(frozen=True)
class Hearing:
    """All that a judge is shown of one answer."""

    question: str
    answer: str
    provisions: Sequence[Provision]
    claims: dict[Claim, list[Cited]] = field(default_factory=dict)
    """Those that the rules left open, each with the provisions that it may mean."""

    @property
    def prompt(self) -> str:
        citations = [
            {"number": number, "citation": claim.citation.written, "in": claim.sentence}
            for number, claim in enumerate(self.claims, 1)
            if claim.citation
        ]
        data = {"question": self.question or None, "answer": self.answer, "citations": citations}
        return Template(PROMPT.read_text(encoding="utf-8")).substitute(
            {name: json.dumps(value, ensure_ascii=False) for name, value in data.items()},
            provisions="\n\n".join(each.text for each in self.provisions),
        )


@dataclass(frozen=True)
class Judge:
    model: ModelEntry
    engine: Engine
    own_names: set[str]
    """Those under which its model wrote texts."""

    def decide(self, hearings: Sequence[Hearing]) -> list[Decision]:
        requests = [Request.of(each.prompt, shape=Judgment) for each in hearings]
        (outcomes,) = self.engine.ask_all([(self.model, requests)], "check")
        return [_read(*pair) for pair in zip(outcomes, hearings, strict=True)]


class _TrialCase(BaseModel):
    question: str
    answer: str
    conclusion: Literal["right", "wrong", "none"]


class _Trial(BaseModel):
    rules: dict[str, str]
    cases: list[_TrialCase]


def failing_of(judge: Judge) -> str:
    """How it does on answers whose worth is known. Nothing, if well enough."""
    trial = read_yaml(TRIAL, _Trial)
    rules = [Sentence(at, "", (), text, n) for n, (at, text) in enumerate(trial.rules.items())]
    document = Document("", "Lock Rules", "", rules, [], "", [], [])
    shown = [Provision(document.sentences)]
    decided = judge.decide([Hearing(each.question, each.answer, shown) for each in trial.cases])
    pairs = [
        (_VERDICTS[case.conclusion], ruling and ruling.verdict)
        for case, (ruling, _) in zip(trial.cases, decided, strict=True)
    ]
    missed = sum(known != found for known, found in pairs)
    if {("unsupported", "supported"), ("unsupported", None)} & {*pairs}:
        return "let wrong advice through"
    return f"misjudged {missed} of {len(pairs)} answers" if missed > len(pairs) / 10 else ""


def _read(outcome: Outcome, hearing: Hearing) -> Decision:
    silent = Ruling("unsure", "the judge gave no verdict that could be read")
    claims = dict.fromkeys(hearing.claims, silent)
    found = None if isinstance(outcome, Failure) else find_object(outcome.text, "conclusion")
    is_echo = found == find_object(hearing.answer, "conclusion")
    try:
        said = Judgment.model_validate(None if is_echo else found)
    except ValidationError:
        return silent, claims
    by_number = {each.number: each for each in said.citations}
    everywhere = [each.sentences for each in hearing.provisions]
    for number, (claim, meanings) in enumerate(hearing.claims.items(), 1):
        if own := by_number.get(number):
            cited = [each.section for each in meanings]
            places = cited if own.verdict == "supported" else [*cited, *everywhere]
            claims[claim] = _held(own.verdict, OF_MEANING[own.verdict], own.quotation, places)
    reason = " ".join(said.reason.split())[:_LONGEST_REASON].rstrip(".") or "the judge finds so"
    verdict = _VERDICTS[said.conclusion]
    return _held(verdict, reason, said.quotation, everywhere) if verdict else None, claims


def _held(verdict: str, reason: str, quotation: str, places: Iterable[list[Sentence]]) -> Ruling:
    """A verdict stands only on words that are in the sources."""
    for sentences in places:
        if found := find_quotation(quotation, sentences):
            return Ruling(verdict, reason, found)
    unquoted = f"the judge finds it {verdict}, but quotes words that are not in the provision"
    return Ruling("unsure", reason if verdict == "unsure" else unquoted)
