"""The table that a build from an earlier edition writes."""

import polars as pl

from armor.schemas.columns import Schema, one_of, optional, required

CHANGES = Schema(
    name="changes",
    description="Only after `build --from`: what became of the clause of each earlier question.",
    columns={
        "question_id": required(pl.String, "The question, which keeps its id.", unique=True),
        "change": required(
            pl.String,
            "`unchanged`, `moved`, `reworded` or `removed`.",
            one_of(["unchanged", "moved", "reworded", "removed"]),
        ),
        "old_text": optional(
            pl.String,
            "The clause with its lead-in, then a line for each qualifier that changed.",
        ),
        "new_text": optional(pl.String, "What it has become: several clauses, if it was split."),
        "new_citation": optional(pl.String, "Where the question's clause now stands."),
        "old_citation": optional(pl.String, "Where it stood."),
        "document": optional(pl.String, "The title that the document had."),
        "old_page": optional(pl.Int64, "Its first PDF page in the earlier edition."),
        "new_page": optional(pl.Int64, "And in the present one."),
        "difference": optional(pl.String, "Word by word, like `up to [-$350-] {+$480+}`."),
        "style": required(pl.Boolean, "It was reworded, and only in style."),
        "earlier_review": required(pl.String, "The question's outcome in review before."),
        "weighed": optional(
            pl.String, "Each verifier's finding on the qualifiers, and its reason."
        ),
    },
)
