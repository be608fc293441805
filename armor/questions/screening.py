"""Why a candidate does not become a question, and the checks that come before any verifier."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

import polars as pl

from armor.english import words
from armor.questions.prompting import LABEL, find_object, letter_of
from armor.questions.wording import unseen_text
from armor.records.questions import Clause, Written
from armor.schemas import LETTERS, WRITER_LETTERS
from armor.scoring.reading import ReplyKind, read_reply

_LABELLED = re.compile(rf"{LABEL}\s+(.+)", re.IGNORECASE | re.DOTALL)
_DEPENDS_ON_ORDER = r"""
      (?i:\b(?:all|none|both|neither|either|any)\ of\ (?:the\ )?
          (?:above\b|(?:these|those|others?|foregoing)(?:\ (?:options|answers|choices))?\W*$
            |options\b|answers\b|choices\b))
    | (?:^|(?i:both|either|neither|only)\ )\(?[{letters}]\)?
      (?:,|\ (?:and|or|nor|&))\ \(?[{letters}]\b
    | (?i:\b(?:options?|answers?|choices?|same\ as))\ \(?[{letters}]\b
    | (?i:\b(?:first|second|third|last|previous|preceding)\ (?:two\ )?(?:option|answer|choice)s?\b)
"""
_NOT_DECLINING = ("", "no", "none", "null", "false", "n a", "not applicable", "not declined")
_PLACEHOLDER = re.compile(r"(?i)\s*(?:<[^<>]*>|why, in one sentence)\W*")
"""A small model fills in a prompt's form with the form's own words."""
_ONLY_A_LABEL = re.compile(r"(?i)[(\[]?(?:[a-j]|(?:option|answer|choice) ?[a-j1-9])[.):\]]*")


class Rejection(StrEnum):
    """The words that open a `reason`, in the order in which a candidate meets the checks."""

    REQUEST = "request rejected"
    REFUSED = "writer refused"
    DECLINED = "writer declined"
    GUESSABLE = "anyone would guess the rule"
    UNREADABLE = "unreadable reply"
    OPTIONS = "faulty options"
    SITUATION = "faulty situation"
    EVIDENCE = "evidence not in the clause"
    UNSEEN_TEXT = "points at unseen text"
    TRIVIA = "no adviser would be asked"
    WORDING = "wording gives it away"
    LENGTH = "length gives it away"
    VERIFIERS = "failed verification"
    DUPLICATE = "duplicate"
    SURPLUS = "surplus"
    REVIEW = "review"

    def because(self, detail: str) -> str:
        return f"{self}: {detail}"


class Rejected(Exception):
    def __init__(self, fault: Rejection, detail: str) -> None:
        super().__init__(fault.because(detail))


def units(candidates: pl.DataFrame) -> pl.Series:
    """Equal for candidates that stay or go together. Two asks may give the very same set."""
    attempt = pl.concat_str("set_id", "writer", "ask", separator="/")
    return candidates.select(unit=pl.coalesce(attempt, "candidate_id")).to_series()


def reject(candidates: pl.DataFrame, reasons: Mapping[str, str]) -> pl.DataFrame:
    """Mark the candidates whose ids are given as rejected, each with its reason.

    A situation takes its set with it.
    """
    rows = list(zip(candidates["candidate_id"], units(candidates), strict=True))
    by_unit = {unit: reasons[identity] for identity, unit in rows if identity in reasons}
    reason = pl.Series([by_unit.get(unit) for _, unit in rows], dtype=pl.String)
    return candidates.with_columns(
        status=pl.when(reason.is_null()).then("status").otherwise(pl.lit("rejected")),
        reason=pl.coalesce(reason, "reason"),
    )


def check_declined(reply: str, key: str) -> None:
    """Raises `Rejected` where a writer answered {"decline": "why"}. `key` holds what it writes."""
    fields = find_object(reply, "decline") or {}
    why = fields.get("decline")
    if why is True:
        raise Rejected(Rejection.DECLINED, "no reason given")
    # Where the schema requires the key, a writer that does not decline still fills it.
    if not isinstance(why, str) or _PLACEHOLDER.fullmatch(why):
        return
    if words(why)[:1] == ["guessable"]:
        if not fields.get(key):
            raise Rejected(Rejection.GUESSABLE, "no other rule would be reasonable")
    elif " ".join(words(why)) not in _NOT_DECLINING:
        raise Rejected(Rejection.DECLINED, " ".join(why.split())[:300])


def written_fields(reply: str, key: str, finish_reason: str | None) -> dict[str, Any]:
    """The object in a writer's reply that has text for `key` and for its evidence."""
    check_declined(reply, key)
    fields = find_object(reply, key)
    if fields is None:
        kind = read_reply(reply, [], finish_reason).kind
        if kind is ReplyKind.REFUSED:
            raise Rejected(Rejection.REFUSED, "no question was written")
        cut_off = kind is ReplyKind.TRUNCATED
        raise Rejected(Rejection.UNREADABLE, "cut off" if cut_off else "no whole JSON object")
    for name in (key, "evidence"):
        if not isinstance(fields.get(name), str) or not fields[name].strip():
            raise Rejected(Rejection.UNREADABLE, f'"{name}" is missing or is not text')
    if any(_PLACEHOLDER.fullmatch(str(fields[name])) for name in fields.keys() - {"decline"}):
        raise Rejected(Rejection.UNREADABLE, "it has a placeholder in place of text")
    return fields


def read_written(reply: str, finish_reason: str | None = None) -> Written:
    """The question in a writer's reply. Raises `Rejected` where there is none."""
    fields = written_fields(reply, "question", finish_reason)
    labelled = _read_options(fields.get("options"))
    options = _without_labels(labelled)
    if options_in(options) != options:
        raise Rejected(Rejection.OPTIONS, "an option must be an answer in words, and no label")
    answer = letter_of(fields.get("answer"), options) or letter_of(fields.get("answer"), labelled)
    if answer is None:
        raise Rejected(Rejection.OPTIONS, "the answer is none of the options")
    return Written(
        question=fields["question"].strip(),
        options=options,
        answer=answer,
        evidence=fields["evidence"].strip(),
    )


def options_in(values: Sequence[object]) -> list[str]:
    """Those that are an answer in words or figures, and no label or placeholder."""
    texts = (str(value).strip() for value in values if type(value) in (str, int, float))
    return [
        text
        for text in texts
        if words(text) and not (_ONLY_A_LABEL.fullmatch(text) or _PLACEHOLDER.fullmatch(text))
    ]


def check_wording(stem: str, options: list[str]) -> None:
    """Raises `Rejected` unless the question can be shuffled and asked without its clause."""
    if len({tuple(words(option)) for option in options}) < len(options):
        raise Rejected(Rejection.OPTIONS, "two options are alike")
    depends_on_order = _DEPENDS_ON_ORDER.format(letters="".join(LETTERS[: len(options)]))
    if any(re.search(depends_on_order, option, re.VERBOSE) for option in options):
        raise Rejected(Rejection.OPTIONS, "an option refers to the others")
    if pointer := unseen_text(stem):
        raise Rejected(Rejection.UNSEEN_TEXT, f'"{pointer}"')


def quote(evidence: str, clause: Clause) -> str:
    """The evidence as the clause has it, whatever the writer did to case, quotes and spacing."""
    text = clause.whole_text
    wanted = words(evidence)
    if len(wanted) < min(2, len(words(text))):
        raise Rejected(Rejection.EVIDENCE, "too short to settle anything")
    spans = [(word, m.span()) for m in re.finditer(r"\w+", text) for word in words(m[0])]
    present = [word for word, _ in spans]
    for first in range(len(spans) - len(wanted) + 1):
        if present[first] == wanted[0] and present[first : first + len(wanted)] == wanted:
            if evidence in text:
                return evidence
            return text[spans[first][1][0] : spans[first + len(wanted) - 1][1][1]]
    raise Rejected(Rejection.EVIDENCE, "it must be copied exactly, in one piece")


def _read_options(options: object) -> list[str]:
    if isinstance(options, dict):
        by_letter = {key.strip(" .()").upper(): option for key, option in options.items()}
        if sorted(by_letter) == list(WRITER_LETTERS):
            options = [by_letter[letter] for letter in WRITER_LETTERS]
    if not isinstance(options, list) or len(options) != len(WRITER_LETTERS):
        raise Rejected(Rejection.OPTIONS, "there must be a list of three")
    if any(type(option) not in (str, int, float) or not words(str(option)) for option in options):
        raise Rejected(Rejection.OPTIONS, "an option is blank or is not text")
    return [str(option).strip() for option in options]


def _without_labels(options: list[str]) -> list[str]:
    """Labels go only if they run A, B, C, so that "A. Smith's duty" keeps its initial."""
    matches = [match for option in options if (match := _LABELLED.fullmatch(option))]
    if tuple(match[1].upper() for match in matches) == WRITER_LETTERS:
        return [match[2] for match in matches]
    return options
