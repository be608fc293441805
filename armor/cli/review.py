"""`armor review`: people check the questions, in a browser or a spreadsheet."""

import json
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import typer

from armor.cli.conventions import (
    ConfigOption,
    EncodingOption,
    JsonOption,
    open_workspace,
    outcome,
    show,
)
from armor.errors import InputError

if TYPE_CHECKING:
    from armor.review.casebook import Casebook

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Have people check questions.")

ReviewedOption = Annotated[
    str,
    typer.Option(
        "--benchmark", metavar="B", help="An id, a name or a folder. `latest`: the one made last."
    ),
]


def _casebook(config: Path | None, benchmark: str) -> "AbstractContextManager[Casebook]":
    from armor.review.casebook import open_casebook

    return open_casebook(open_workspace(config).config, benchmark)


@app.command("serve")
def serve_pages(
    benchmark: ReviewedOption = "latest",
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs --token.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8765,
    token: Annotated[
        str | None,
        typer.Option(
            envvar="ARMOR_REVIEW_TOKEN",
            metavar="SECRET",
            help="What reviewers must enter first. Default: one that the printed address carries.",
        ),
    ] = None,
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the reviewers' web pages, until Ctrl-C."""
    with outcome(as_json=False):
        from armor.terminal import log
        from armor.web.app import listening, serve
        from armor.web.logins import kept_secret

        with (
            _casebook(config, benchmark) as book,
            listening(host, port, token) as (listener, url),
        ):
            carried = ""
            if not (token and token.strip()):
                token = kept_secret(book.config.artifacts / "review" / "token")
                carried = f"?{urlencode({'token': token})}"
            # A script needs the address now, not when the command ends.
            keys = {"benchmark": str(book.benchmark.path), "url": url + carried}
            print(json.dumps(keys) if as_json else f"Review at: {keys['url']}", flush=True)
            log.info("Benchmark %s. Ctrl-C stops the pages; nothing is lost.", book.benchmark.id)
            serve(book, listener, token)


@app.command("export")
def export_questions(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Ends in .xlsx or .csv.")],
    blind: Annotated[
        bool,
        typer.Option("--blind", help="Leave out the key, so that answers count for agreement."),
    ] = False,
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this person's queue, under their name.")
    ] = None,
    pending: Annotated[
        bool, typer.Option("--pending", help="Only questions that still need a review.")
    ] = False,
    benchmark: ReviewedOption = "latest",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a spreadsheet for reviewers to fill in."""
    with outcome(as_json) as result:
        from armor.review.sheet_export import export_sheet

        with _casebook(config, benchmark) as book:
            rows = export_sheet(book, out, blind=blind, reviewer=reviewer, pending=pending)
        result |= {"benchmark": book.benchmark.path, "file": out.resolve(), "questions": rows}
        show(f"{out}: {rows:,} to review, {'without' if blind else 'with'} the key.")


@app.command("import")
def import_reviews(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="xlsx or CSV.")],
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="For the rows that name nobody.")
    ] = None,
    benchmark: ReviewedOption = "latest",
    config: ConfigOption = None,
    as_json: JsonOption = False,
    encoding: EncodingOption = None,
) -> None:
    """Store the reviews in filled-in spreadsheets."""
    with outcome(as_json) as result:
        from armor.review.applying import reminder
        from armor.review.sheet_import import import_sheet
        from armor.terminal import printable

        imported, faults = {}, []
        with _casebook(config, benchmark) as book:
            for file in files:
                try:
                    rows = import_sheet(book, file, reviewer, encoding)
                except InputError as fault:
                    faults.append(printable(str(fault)))
                else:
                    imported[str(file)] = asdict(rows)
                    show(f"{file}: rows stored: {rows.stored:,}; imported before: {rows.known:,}.")
                    if rows.undecided:
                        show(f"Rows with nothing under decision, still to do: {rows.undecided:,}.")
        if faults:
            raise InputError("\n".join(faults))
        if step := reminder(book):
            show(step)
        result |= {"benchmark": book.benchmark.path, "files": imported}


@app.command("changes")
def show_changes(
    confirm: Annotated[
        bool,
        typer.Option("--confirm-style", help="Confirm all that changed only in style, together."),
    ] = False,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="Who confirms.")] = None,
    benchmark: ReviewedOption = "latest",
    config: ConfigOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show, word by word, the clauses that wait for a reviewer, and what verifiers let stay."""
    with outcome(as_json) as result:
        from armor.records.editions import ClauseChange
        from armor.review.applying import reminder
        from armor.review.changes_display import changes_display
        from armor.review.editions import awaiting, confirm_style, next_steps

        if confirm != (reviewer is not None):
            raise InputError("--confirm-style and --reviewer NAME go together.")
        with _casebook(config, benchmark) as book:
            changes = [case.rewording for case in awaiting(book) if case.rewording]
            confirmed = 0 if reviewer is None else confirm_style(book, reviewer)
        result |= {
            "benchmark": book.benchmark.path,
            "changes": [asdict(change) for change in changes],
            "confirmed": confirmed,
        }
        every = ClauseChange.all_in(book.benchmark.changes)
        show(changes_display([*(each for each in every if each.has_same_effect), *changes]))
        show(f"\nConfirmed: {confirmed:,}." if confirm else "")
        show(next_steps(book))
        if step := reminder(book):
            show(step)


@app.command("status")
def show_status(
    benchmark: ReviewedOption = "latest", config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Show progress, agreement between reviewers, and the disputes."""
    with outcome(as_json) as result:
        from armor.review.applying import reminder
        from armor.review.status import status, status_display

        with _casebook(config, benchmark) as book:
            found = status(book)
        result |= {"benchmark": book.benchmark.path, **found.model_dump()}
        show(status_display(found))
        if step := reminder(book):
            show(step)


@app.command("apply")
def apply_reviews(
    benchmark: ReviewedOption = "latest", config: ConfigOption = None, as_json: JsonOption = False
) -> None:
    """Make a benchmark without the rejected and the disputed."""
    with outcome(as_json) as result:
        from armor.audit.display import audit_display
        from armor.audit.flaws import audit_if_possible
        from armor.review.applying import apply, summary

        with _casebook(config, benchmark) as book:
            applied = apply(book)
        found = audit_if_possible(applied, book.config)
        result |= {
            "benchmark": applied.path,
            "parent": applied.manifest.parent,
            "questions": applied.questions.height,
            "outcomes": book.outcomes(),
            "audit": found.model_dump(),
        }
        show(audit_display(found))
        show(summary(book, applied))
