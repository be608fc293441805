"""A lineage as titled lists of facts, which the terminal and the page both show."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from armor.lineage.lookup import Row
from armor.lineage.trace import Lineage
from armor.review.reviews import remarks
from armor.schemas import LETTERS, PLAIN
from armor.scoring.marks import shown_kind
from armor.scoring.rates import labelled


@dataclass(frozen=True)
class Fact:
    label: str
    text: str
    verbatim: bool = False
    """A prompt or a reply, shown line for line."""
    link: str | None = None


def story(lineage: Lineage) -> dict[str, list[Fact]]:
    """By title, in the order in which things happened."""
    sections = {
        "Question": _question(lineage),
        "Source": _source(lineage),
        "Since the earlier edition": _change(lineage.change),
        **{
            f"Edited from {parent['question_id']}": iter(
                [*_candidate(parent), *_verdicts(parent["verdicts"]), *_reviews(parent["reviews"])]
            )
            for parent in reversed(lineage.parents)
        },
        "Writer": _writer(lineage),
        "Verdicts of models": _verdicts(lineage.verdicts),
        "Duplicates": _duplicates(lineage),
        "Reviews by people": _reviews(lineage.reviews),
        "Edited into": _edits(lineage.edits),
    }
    told = {title: [fact for fact in facts if fact.text] for title, facts in sections.items()}
    for run, replies in groupby(lineage.responses, key=lambda reply: reply["run"]):
        told[f"Run {run}"] = list(_run(list(replies), lineage.benchmark.name))
    if not lineage.responses:
        told["Replies"] = []
    return {title: facts for title, facts in told.items() if facts or title in _SHOWN_EMPTY}


_SHOWN_EMPTY = ("Verdicts of models", "Reviews by people", "Replies")


def _question(lineage: Lineage) -> Iterator[Fact]:
    row = lineage.question or lineage.candidate or {}
    yield Fact("Id", lineage.question_id or "")
    yield Fact("Status", f"{lineage.status} in benchmark {lineage.benchmark.name}")
    yield Fact("Reason", lineage.reason or "")
    yield Fact("Variant", row.get("variant") or "")
    yield from _wording(row)
    yield Fact("Category", row["category"])
    yield Fact("Flagged words", ", ".join(row["flags"]))


def _edits(edits: list[Row]) -> Iterator[Fact]:
    for edit in edits:
        yield Fact(edit["question_id"], edit["question"])
        yield Fact("In review", edit["reason"] or edit["state"] or "")


def _wording(row: Row) -> Iterator[Fact]:
    yield Fact("Stem", row["question"] or "")
    for letter, option in zip(LETTERS, row["options"] or (), strict=False):
        yield Fact(f"{letter} (key)" if letter == row["answer"] else letter, option)
    yield Fact("Evidence", row["evidence"] or "")


def _source(lineage: Lineage) -> Iterator[Fact]:
    source, clause = lineage.source, lineage.clause
    if not source or not clause:
        yield Fact("Document", "None: the question was imported.")
        yield Fact("Citation", (lineage.question or {}).get("imported_citation") or "")
        return
    pages = dict.fromkeys(str(page) for page in (clause["page_start"], clause["page_end"]) if page)
    yield Fact("Document", f"{source['document']} ({source['source_id']})")
    yield Fact("File", source["path"] or "")
    yield Fact("SHA-256", source["sha256"])
    yield Fact("Copy", str(source["copy"] or "None is kept here."))
    yield Fact("PDF page", " to ".join(pages))
    yield Fact("Citation", clause["citation"])
    for label, name in (("Heading", "heading"), ("Lead-in", "lead_in"), ("Clause", "text")):
        yield Fact(label, clause[name] or "")
    if clause.get("ocr"):
        yield Fact("Read by", "OCR, from a scan. Check its words against the page.")


def _change(change: Row | None) -> Iterator[Fact]:
    if change:
        yield Fact("Its clause", change["change"] + (" in style" if change["style"] else ""))
        yield Fact("It stood at", change["old_citation"] or "")
        yield Fact("Difference", change["difference"] or "")
        yield Fact("Its effect", change["weighed"] or "")


def _writer(lineage: Lineage) -> Iterator[Fact]:
    if lineage.candidate is None:
        yield Fact("Writer", (lineage.question or {})["writer"])
        return
    yield from _authorship(lineage.candidate)
    # Drafted options are not those that the writer's reply gave letters to.
    if lineage.shuffle and not lineage.parents and not lineage.candidate.get("options_prompt"):
        moves = (f"{now} was the writer's {then}" for now, then in lineage.shuffle.items())
        yield Fact("Shuffle", ", ".join(moves))
    yield from _flow_runs(lineage.flow_runs)


def _candidate(candidate: Row) -> Iterator[Fact]:
    yield from _wording(candidate)
    yield from _authorship(candidate)


def _authorship(candidate: Row) -> Iterator[Fact]:
    edited = ", then edited by a reviewer" if candidate["parent_id"] else ""
    yield Fact("Writer", candidate["writer"] + edited)
    yield Fact("Candidate", f"{candidate['candidate_id']}, round {candidate['round']}")
    yield Fact("Prompt", candidate["prompt"] or "", verbatim=True)
    yield Fact("Reply", candidate["reply"] or "", verbatim=True)
    if candidate.get("options_prompt"):
        yield Fact("Prompt with drafted options", candidate["options_prompt"], verbatim=True)
        yield Fact("Reply on those", candidate["options_reply"], verbatim=True)


def _verdicts(verdicts: Sequence[Row]) -> Iterator[Fact]:
    for verdict in verdicts:
        found = "passed it" if verdict["passed"] else f"failed it: {verdict['reason']}"
        yield Fact(f"Model {verdict['verifier']}", found)
        if verdict["choice"]:
            where = f"{verdict['choice']} in the order that it saw"
            yield Fact("It chose", f'"{verdict["choice_text"]}" ({where})')
        yield Fact("Its prompt", verdict["prompt"], verbatim=True)
        yield Fact("Its reply", verdict["reply"], verbatim=True)


def _duplicates(lineage: Lineage) -> Iterator[Fact]:
    for pair in lineage.duplicates:
        went = pair["candidate_id"] == (lineage.candidate or {})["candidate_id"]
        label, other = ("Merged into", "duplicate_of") if went else ("Merged in", "candidate_id")
        likeness = f"by {pair['writer']}, similarity {pair['similarity']:.3f}"
        yield Fact(label, f"{pair[other]} ({likeness}): {pair['question']}")


def _reviews(reviews: Sequence[Row]) -> Iterator[Fact]:
    for review in reviews:
        when = f"{review['created_at']:%Y-%m-%d %H:%M} UTC"
        pending = "" if review["applied"] else ", not applied yet"
        yield Fact(review["reviewer"], f"{'; '.join(remarks(review))} ({when}{pending})")


def _run(replies: Sequence[Row], benchmark: str) -> Iterator[Fact]:
    yield from _flow_runs(replies[0]["flow_runs"])
    shown = {None}
    for reply in replies:
        label = labelled(reply["model"], reply["condition"])
        label += f", rotation {reply['rotation']}" if reply["rotation"] else ""
        verdict = "right" if reply["correct"] else "wrong"
        # Where the model may have seen another order, a letter would seem to be misread.
        reordered = reply["rotation"] or reply["benchmark"] != benchmark
        chosen = f'"{reply["choice_text"]}"' if reordered else reply["choice"]
        reading = (
            f"{chosen}, {verdict}" if reply["choice"] else shown_kind(reply["kind"], reply["error"])
        )
        said = reply["error"] if reply["reply"] is None else reply["reply"]
        blank = "(no text: the provider's filter blocked it)" if reading == "refused" else "(empty)"
        yield Fact(label, f"{reading}: {(said or '').removeprefix(f'{reading}: ') or blank}")
        if reply["grader_answer"] is not None:
            yield Fact(f"The grader {reply['grader']} said", reply["grader_answer"], verbatim=True)
        if reply["read_by"] == "person":
            yield Fact("Read by", "a person, blind")
        if reply["condition"] != PLAIN and reply["messages"] not in shown:
            shown.add(reply["messages"])
            sent = (f"[{m['role']}] {m['content']}" for m in json.loads(reply["messages"]))
            yield Fact("It was sent", "\n".join(sent), verbatim=True)


def _flow_runs(flow_runs: Sequence[Row]) -> Iterator[Fact]:
    for flow_run in flow_runs:
        url = flow_run["url"] or ""
        # A benchmark may come from anyone, and its manifest with it.
        link = url if url.startswith(("http://", "https://")) else None
        yield Fact("Flow run", link or flow_run["id"], link=link)
