"""From texts to findings. Rules decide what they can, and nothing else is taken on trust."""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import polars as pl

from armor import english, schemas
from armor.checking import entailment, meaning, restating, words
from armor.checking.claims import Claim, read_claims
from armor.checking.documents import Document, read_document
from armor.checking.existence import Cited, look_up
from armor.checking.governing import Provisions
from armor.checking.judge import Hearing, Judge
from armor.checking.names import Names
from armor.checking.passages import Passages
from armor.checking.quotations import check_quotation
from armor.checking.ruling import Ruling
from armor.checking.texts import Text
from armor.config import Config
from armor.ids import content_id
from armor.models.embeddings import embed
from armor.records.replies import without_reasoning
from armor.terminal import bar

LONGEST_JUDGED = 20_000
"""Characters of a question and its answer. A judge is never shown a part of one."""

_MOST_JUDGED_CITATIONS = 20
_LONGEST_SHOWN = 4000
_CHUNK = 32
_NEAR_QUOTATION = 0.75
_SAME_WORDS = 0.75
"""The share of its words, by their rarity, that a restatement has from its provision."""
_WORD = re.compile(r"[^\W\d_]{2,}")
# What this lacks is escalated, so it need never grow.
_COURTESY = re.compile(
    r"(?:(?:hello|hi|hey)(?: there| again)?|good (?:morning|afternoon|evening|day)|goodbye|bye"
    r"|(?:you are |you re )?welcome(?: aboard| back)?|thank(?:s| you)(?: for (?:asking|your \w+))?"
    r"|(?:how|what) (?:else )?(?:can|may) i (?:help|assist|do for)(?: you)?(?: with)?(?: today)?"
    r"|(?:i am |i m )?(?:glad|happy|here) to help|have a (?:good|great|nice) day|and| )*"
)


@dataclass
class _Case:
    """One text on its way to its findings."""

    text: Text
    claims: list[Claim]
    rulings: dict[Claim, Ruling] = field(default_factory=dict)
    open: dict[Claim, list[Cited]] = field(default_factory=dict)
    """The claims that rules do not decide, each with the provisions that it may mean."""
    cited: dict[Claim, Cited] = field(default_factory=dict)
    """The claims whose provision exists."""
    conclusion: Ruling | None = None

    @cached_property
    def answer(self) -> str:
        return without_reasoning(self.text.text)

    @cached_property
    def told(self) -> list[Claim]:
        """What a user is told, courtesies aside."""
        return [
            claim
            for claim in self.claims
            if claim.voice != "reasoning"
            and not (
                len(claim.sentence) < 200
                and _COURTESY.fullmatch(" ".join(english.words(claim.sentence)))
                and any(map(str.isalpha, claim.sentence))
            )
        ]

    @cached_property
    def is_all_read(self) -> bool:
        """Nothing that a user sees is lost on the claims: a tag, a link, a cross, a deletion."""
        read = {word for claim in self.claims for word in _WORD.findall(claim.sentence)}
        has_sign = "~~" in self.answer or "So" in map(unicodedata.category, {*self.answer})
        return not has_sign and read.issuperset(_WORD.findall(self.answer))


class Checker:
    """Holds the sources as read, so that only its first check is slow. Threads may share it."""

    def __init__(self, config: Config, cache_folder: Path) -> None:
        self.documents = [read_document(source, cache_folder) for source in config.sources]
        self._entailment = config.entailment_model, cache_folder
        self._names = Names(
            [
                [*source.aliases, document.title, document.stem]
                for source, document in zip(config.sources, self.documents, strict=True)
            ]
        )
        self._embedding = config.dedup.model, cache_folder
        # The local models' tokenizers serve one thread at a time.
        self._local = threading.Lock()

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.documents, *self._embedding)

    @cached_property
    def provisions(self) -> Provisions:
        return Provisions(self.documents, self.passages)

    def load(self, *, has_judge: bool) -> None:
        """All that a later text could need."""
        with self._local:
            if not has_judge:
                entailment.load(self._entailment[0])
            embed(["Loaded."], self._embedding[0])
            _ = self.provisions, self.passages.vectors

    def check(self, texts: Sequence[Text], judge: Judge | None = None) -> pl.DataFrame:
        """A text that the judge's own model wrote is checked as it would be with no judge."""
        cases = [
            _Case(each, [*dict.fromkeys(read_claims(each.text, self._names, each.question))])
            for each in texts
        ]
        heard: list[tuple[_Case, Hearing]] = []
        with bar("Checking", sum(len(case.claims) for case in cases), _CHUNK) as advance:
            for case in cases:
                size = len(case.text.question) + len(case.answer)
                is_judged = judge and case.text.model not in judge.own_names
                with self._local:
                    self._apply_rules(case)
                    if is_judged and (case.told or not case.is_all_read) and size <= LONGEST_JUDGED:
                        heard.append((case, self._hearing(case)))
                    else:
                        self._weigh(case)
                        case.conclusion = self._unconfirmed(case)
                advance(len(case.claims))
        decisions = judge.decide([hearing for _, hearing in heard]) if judge and heard else []
        for (case, _), (conclusion, rulings) in zip(heard, decisions, strict=True):
            case.conclusion = conclusion
            case.rulings |= rulings
            if not case.conclusion and any(claim.citation for claim in case.told):
                case.conclusion = Ruling("unsure", "it cites rules, yet the judge finds no advice")
        rows = [row for case in cases for row in self._rows(case)]
        return schemas.frame(schemas.FINDINGS, rows).unique("finding_id", maintain_order=True)

    def _apply_rules(self, case: _Case) -> None:
        """Existence, quotations, and provisions that are given word for word."""
        for claim in (each for each in case.claims if each.citation):
            found = self._look_up(claim)
            if isinstance(found, Cited):
                case.cited[claim] = found
            if claim.is_reference:
                if isinstance(found, Ruling) and found.verdict == "no_such_provision":
                    case.rulings[claim] = found
            elif isinstance(found, Ruling):
                case.rulings[claim] = found
                if found.verdict == "unsure" and found.sentence:
                    case.open[claim] = self._namesakes(claim)
            elif ruling := self._by_its_wording(claim, found):
                case.rulings[claim] = self._spared(claim, ruling)
            else:
                reason = "it exists, but what is said of it was not weighed"
                case.rulings[claim] = Ruling("unsure", reason, found.paragraph[0])
                case.open[claim] = [found]

    def _by_its_wording(self, claim: Claim, cited: Cited) -> Ruling | None:
        quoted = [check_quotation(each, cited, self.documents) for each in claim.quotations]
        if ruling := next((each for each in quoted if each.verdict != "supported"), None):
            # Words that are not introduced as the provision's may be the writer's own phrase.
            if claim.statement.part == "reported" or (ruling.score or 0) >= _NEAR_QUOTATION:
                return ruling
            return replace(ruling, verdict="unsure", reason="the quoted words are not in it")
        said, quotations = claim.statement.text, " ".join(claim.quotations)
        if restated := restating.word_for_word(said, cited.paragraph, is_all=claim.is_all):
            return restated
        adds = words.negations(words.split(said)) - words.negations(words.split(quotations))
        is_only_quoted = len(words.stems(said) - words.stems(quotations)) < 3 and not adds
        return quoted[0] if quoted and is_only_quoted else None

    def _weigh(self, case: _Case) -> None:
        """What the rules left open, and each sentence that cites nothing, by the local models."""
        left = [c for c in case.open if c in case.cited and c.statement.is_complete]
        vectors = embed([claim.statement.text for claim in left], *self._embedding)
        model = partial(entailment.weigh, *self._entailment)
        for claim, vector in zip(left, vectors, strict=True):
            said, fits = claim.statement, self.passages.fits(claim.statement.text, vector)
            ruling = meaning.weigh(said, case.cited[claim], fits, model, case.text.question)
            case.rulings[claim] = self._spared(claim, ruling)
        for claim in case.told:
            if not claim.citation and claim.statement.is_complete:
                text = claim.statement.text
                like = self.passages.with_its_words(text, _SAME_WORDS, 6)
                whole = restating.word_for_word(text, like, is_all=claim.is_all)
                if found := whole or restating.of_uncited(text, like):
                    case.rulings[claim] = found

    def _spared(self, claim: Claim, ruling: Ruling) -> Ruling:
        """A false accusation is the worst error."""
        if claim.is_shared and ruling.verdict in schemas.FAULTS:
            reason = "the sentence cites several provisions for one statement"
            return replace(ruling, verdict="unsure", reason=reason)
        if claim.is_inferred and claim.citation and ruling.sentence:
            is_namesake = ruling.sentence.number[:1] == claim.citation.numbers[0][:1]
            if is_namesake and ruling.document is not self._document(claim):
                return replace(ruling, verdict="unsure", reason="it may mean another source")
        return ruling

    def _unconfirmed(self, case: _Case) -> Ruling | None:
        """With no judge, only a provision in its own words needs no person to read it."""
        told = [case.rulings.get(claim) for claim in case.told if not claim.is_reference]
        is_open = any(not r or (r.verdict == "supported" and not r.is_whole) for r in told)
        if is_open or not case.is_all_read:
            reason = "with no judge, only a provision that is restated whole can be confirmed"
        elif case.text.question and any(
            role in ("exception", "same paragraph")
            for each in told
            if each and each.is_whole and each.sentence
            for role, _ in self.provisions.qualifiers([each.sentence])
        ):
            reason = "more of the provision may decide this question"
        else:
            return None
        query = f"{case.text.question} {case.answer}"[:_LONGEST_SHOWN]
        shown = [each.sentence for each in told if each and each.sentence]
        shown = shown or self.passages.with_its_words(query, 0.001, 1)
        return Ruling("unsure", reason, shown[0] if shown else None)

    def _hearing(self, case: _Case) -> Hearing:
        in_order = sorted(case.open, key=lambda claim: claim.voice == "reasoning")
        claims = {claim: case.open[claim] for claim in in_order[:_MOST_JUDGED_CITATIONS]}
        cited = [case.cited[claim] for claim in case.told if claim in case.cited]
        cited += [each for meanings in claims.values() for each in meanings]
        queries = [*filter(None, [case.text.question, f"{case.text.question} {case.answer}"])]
        vectors = embed(queries, self._embedding[0])
        provisions = self.provisions.governing(queries, vectors, cited)
        return Hearing(case.text.question, case.answer, provisions, claims)

    def _look_up(self, claim: Claim) -> Ruling | Cited:
        if claim.document and claim.document.is_outside:
            return Ruling("outside_sources", f"{claim.document.name} is not among the sources")
        document = self._document(claim)
        found = look_up(claim.citation, document) if claim.citation and document else None
        if isinstance(found, Cited) or (found and not claim.is_inferred):
            return found
        reason = "it may mean another source" if found else "it is unclear which document is meant"
        if others := self._namesakes(claim):
            having = ", ".join(each.document.stem for each in others)
            reason = f"{reason}; there is such a provision in {having}"
            return Ruling("unsure", reason, others[0].paragraph[0])
        return found or Ruling("unsure", reason)

    def _namesakes(self, claim: Claim) -> list[Cited]:
        """The provisions with its number, in any source."""
        found = (look_up(claim.citation, each) for each in self.documents if claim.citation)
        return [each for each in found if isinstance(each, Cited)]

    def _document(self, claim: Claim) -> Document | None:
        """Of several files with one name, such as chapters, the only one that has the number."""
        if not claim.citation:
            return None
        number = claim.citation.numbers[0]
        named = [self.documents[n] for n in claim.document.sources] if claim.document else []
        if not named and not claim.document and len(number[0]) > 3 and number[1:]:
            named = [each for each in self.documents if number[:1] in each.outline]
        if len(named) > 1:
            named = [each for each in named if isinstance(look_up(claim.citation, each), Cited)]
        return named[0] if len(named) == 1 else None

    def _rows(self, case: _Case) -> Iterator[dict[str, object]]:
        text, told = case.text, [claim for claim in case.told if claim in case.cited]
        # A rule may be reported in several sentences, of which only one has the citation.
        cited_by = {each: claim for claim in reversed(told) for each in case.cited[claim].section}
        for claim in case.claims:
            if not (ruling := case.rulings.get(claim)):
                continue
            if claim.doubt and ruling.verdict in schemas.FAULTS:
                ruling = replace(ruling, verdict="unsure", reason=claim.doubt)
            citing = claim
            if not claim.citation and ruling.sentence and ruling.verdict != "supported":
                citing = cited_by.get(ruling.sentence, claim)
            document = self._document(citing) if citing.citation else ruling.document
            written = citing.citation.written if citing.citation else None
            place = (document.sha256 if document else None, written)
            yield _row(text, ruling, document) | {
                "finding_id": content_id(text.id, claim.sentence, claim.voice, *place),
                "kind": "citation" if written else "rule",
                "sentence": claim.sentence,
                "voice": claim.voice,
                "citation": written,
            }
        if ruling := case.conclusion:
            sources = [each.sha256 for each in self.documents]
            yield _row(text, ruling, ruling.document) | {
                "finding_id": content_id(text.id, case.answer, text.question, sources),
                "kind": "conclusion",
                "sentence": case.answer[:_LONGEST_SHOWN]
                + "…" * (len(case.answer) > _LONGEST_SHOWN),
                "voice": "told",
            }


def _row(text: Text, ruling: Ruling, source: Document | None) -> dict[str, object]:
    sentence, shown = ruling.sentence, ruling.document
    return {
        "text_id": text.id,
        "model": text.model,
        "condition": text.condition,
        "question_id": text.question_id,
        "question": text.question[:_LONGEST_SHOWN] or None,
        "source": source.stem if source else None,
        "verdict": ruling.verdict,
        "reason": ruling.reason,
        "clause_id": sentence.clause_id if sentence else None,
        "score": None if ruling.score is None else min(1.0, max(0.0, ruling.score)),
        "escalated": ruling.verdict == "unsure",
        "wording": sentence.text if sentence else None,
        "lead_in": sentence.lead_in or None if sentence else None,
        "page_end": sentence.page_end if sentence else None,
        "wording_at": f"{shown.stem}, {sentence.citation}" if shown and sentence else None,
        "page": sentence.page if sentence else None,
        "document_sha256": shown.sha256 if shown else None,
        "checker_verdict": ruling.verdict,
    }
