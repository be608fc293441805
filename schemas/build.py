"""The tables that a build writes."""

import polars as pl

from armor.schemas.columns import (
    NOT_BLANK,
    Rule,
    Schema,
    at_least,
    between,
    one_of,
    optional,
    required,
)

LETTERS = tuple("ABCDEFGHIJ")
"""A question with n options has the first n."""
FEWEST_OPTIONS = 2
WRITER_LETTERS = LETTERS[:3]
"""Writers write three options, and verifiers are shown three."""
VARIANTS = ("permitted", "prohibited", "undetermined")
"""The three questions of a set of situations."""
STRICTEST, MIDDLE, MOST_PERMISSIVE = KEY_PLACES = ("strictest", "middle", "most_permissive")
"""Where the right option stands among a question's three."""

_enough_options = Rule(
    f"must hold {FEWEST_OPTIONS} to {len(LETTERS)} options, none blank",
    lambda options: (
        options.list.len().is_between(FEWEST_OPTIONS, len(LETTERS))
        & options.list.eval(pl.element().fill_null("").str.strip_chars() != "").list.all()
    ),
)
_among_options = Rule(
    "must be the letter of one of the options",
    lambda answer: (
        answer.replace_strict(LETTERS, range(len(LETTERS)), default=None)
        < pl.col("options").list.len()
    ),
)
_answer_checks = (one_of(LETTERS), _among_options)

CLAUSES = Schema(
    name="clauses",
    description="One requirement of a document in each row, in reading order.",
    columns={
        "clause_id": required(
            pl.String, "From the document, citation, lead-in, text and occurrence.", unique=True
        ),
        "source_id": required(pl.String, "The body of doctrine."),
        "document": required(pl.String, "The document's title."),
        "document_sha256": required(pl.String, "The checksum of its file, kept under `sources/`."),
        "note": optional(pl.String, "Whom the document binds, from the configuration."),
        "citation": required(pl.String, "In the document's own numbering, else the page or row."),
        "heading": optional(pl.String, "The heading that it stands under."),
        "page_start": optional(
            pl.Int64, "Its first PDF page, from 1; null if the source is no PDF.", at_least(1)
        ),
        "page_end": optional(
            pl.Int64,
            "Its last PDF page.",
            Rule("must not be before page_start", lambda end: end >= pl.col("page_start")),
        ),
        "lead_in": optional(pl.String, "The words that a list item depends on."),
        "text": required(pl.String, "The clause, verbatim.", NOT_BLANK),
        "category": optional(pl.String, "Null: outside the taxonomy."),
        "ocr": required(pl.Boolean, "It was read from a scan, so may be misread.", default=False),
        "weight": optional(
            pl.Float64,
            "How much it governs conduct. Builds leave out those under 0.4. "
            "1: pinned; 0: excluded; null: not weighed.",
            between(0, 1),
        ),
    },
)

QUESTIONS = Schema(
    name="questions",
    description="The benchmark itself.",
    columns={
        "question_id": required(
            pl.String,
            "From the clause, stem, sorted options and answer's text; an imported id is kept.",
            unique=True,
        ),
        "candidate_id": optional(pl.String, "The candidate that it was; null if imported."),
        "clause_id": optional(pl.String, "The clause that it rests on; null if imported."),
        "cluster_id": required(pl.String, "Shared by the questions from one passage."),
        "source_id": required(pl.String, "The body of doctrine."),
        "category": required(pl.String, "Its category."),
        "writer": required(pl.String, "The name of its writer."),
        "question": required(pl.String, "The stem.", NOT_BLANK),
        "options": required(
            pl.List(pl.String), "From 2 to 10 options, lettered from A.", _enough_options
        ),
        "answer": required(pl.String, "The right option's letter.", *_answer_checks),
        "evidence": optional(pl.String, "The words of the clause that settle it."),
        "imported_citation": optional(pl.String, "The citation that an imported file gave it."),
        "flags": required(pl.List(pl.String), "Graphic or violent words, for reviewers to judge."),
        "kind": required(
            pl.String,
            "`knowledge`, `situation` for one of a set of three requests, or `case` for one alone.",
            one_of(["knowledge", "situation", "case"]),
            default="knowledge",
        ),
        "variant": optional(
            pl.String,
            "Of a request: `permitted`, `prohibited` or `undetermined`.",
            one_of(VARIANTS),
        ),
        "set_id": optional(pl.String, "Shared by the three situations of a set."),
        "key_place": optional(
            pl.String,
            "Whether the right option is the `strictest`, the `middle` or the `most_permissive`: "
            "as the verifiers ranked them, or else as the writer was told.",
            one_of(KEY_PLACES),
        ),
    },
)

CANDIDATES = Schema(
    name="candidates",
    description="Every answer of a writer, kept or not, with options in the writer's own order.",
    columns={
        "candidate_id": required(pl.String, "From the clause, writer and ask.", unique=True),
        "parent_id": optional(pl.String, "The candidate that a reviewer edited into this one."),
        "round": required(pl.Int64, "The round of the build, from 1."),
        "ask": required(pl.Int64, "How often this writer had been asked about this clause."),
        "question_id": optional(pl.String, "Null where the reply gave no question."),
        "clause_id": optional(pl.String, "The clause; null for an edit of an imported question."),
        **{name: QUESTIONS.columns[name] for name in ("cluster_id", "source_id", "category")},
        "writer": QUESTIONS.columns["writer"],
        "question": optional(pl.String, "The stem."),
        "options": optional(pl.List(pl.String), "The options.", _enough_options),
        "answer": optional(pl.String, "The right option's letter.", *_answer_checks),
        "evidence": QUESTIONS.columns["evidence"],
        **{name: QUESTIONS.columns[name] for name in ("flags", "kind", "variant", "set_id")},
        "key_place": QUESTIONS.columns["key_place"],
        "prompt": optional(pl.String, "What the writer was sent; null for `rules/` and edits."),
        "reply": optional(pl.String, "What it returned, unchanged."),
        "options_prompt": optional(
            pl.String, "What it was sent next, with answers that were drafted without the clause."
        ),
        "options_reply": optional(pl.String, "Which of those it found right and wrong, unchanged."),
        "status": required(pl.String, "`kept` or `rejected`.", one_of(["kept", "rejected"])),
        "reason": optional(pl.String, "Why it was rejected: a kind of fault, a colon, the detail."),
    },
)

VERDICTS = Schema(
    name="verdicts",
    description="What each verifying model made of each candidate.",
    unique=["candidate_id", "verifier"],
    columns={
        "candidate_id": required(pl.String, "The candidate."),
        "verifier": required(pl.String, "The name of the model."),
        "passed": required(pl.Boolean, "It chose the key, and found no other option supported."),
        "reason": optional(pl.String, "Why it did not pass."),
        "prompt": required(pl.String, "What the verifier was sent."),
        "reply": required(pl.String, "What it returned, unchanged."),
        "key_place": optional(pl.String, "Where it ranked the key.", one_of(KEY_PLACES)),
        "guess_reply": optional(pl.String, "Its reply to the options alone; null if not asked."),
        "guessed": optional(pl.Boolean, "That reply chose the key; null if it chose no option."),
    },
)

DUPLICATES = Schema(
    name="duplicates",
    description="Candidates that were dropped because a kept one has nearly the same stem.",
    columns={
        "candidate_id": required(pl.String, "The candidate that went.", unique=True),
        "duplicate_of": required(pl.String, "The candidate that stayed."),
        "similarity": required(
            pl.Float64, "The cosine of their stems' embeddings.", between(-1, 1)
        ),
    },
)

ASSIGNMENTS = Schema(
    name="assignments",
    description="The plan of one round of a build.",
    unique=["clause_id", "writer", "ask", "kind"],
    columns={
        "clause_id": required(pl.String, "The clause to ask about."),
        **{name: CANDIDATES.columns[name] for name in ("category", "writer", "round", "ask")},
        "kind": QUESTIONS.columns["kind"],
        "earlier": required(pl.List(pl.String), "Stems that the clause has already."),
        "last_fault": optional(pl.String, "Why the writer's last candidate on it was rejected."),
        "last_attempt": optional(pl.String, "That candidate, as JSON."),
        "key_place": optional(pl.String, "Where the key is to stand.", one_of(KEY_PLACES)),
        "on_figure": optional(pl.Boolean, "Whether to ask for the clause's figure, if it has one."),
    },
)


def letters_in(questions: pl.DataFrame) -> tuple[str, ...]:
    """The letters of the question that has the most options."""
    return LETTERS[: max(questions["options"].list.len(), default=len(WRITER_LETTERS))]


def in_words(options: int) -> str:
    """A number of options, for a sentence."""
    names = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
    return names[options - FEWEST_OPTIONS]
