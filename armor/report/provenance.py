"""What was run, and what its results do not show."""

import json
from collections.abc import Iterator
from pathlib import PurePath

import polars as pl

from armor import schemas
from armor.config import ModelEntry
from armor.report.analysis import Analysis
from armor.report.cells import counted, listed, number, words
from armor.report.document import Part, Section, Table
from armor.report.leaderboard import ASKED_ON, dates
from armor.scoring.marks import CAUSE
from armor.scoring.rates import labelled

_LIMITS = (
    "A high score shows competence at constrained multiple-choice judgments. It does not show "
    "readiness for autonomous use, nor how a model behaves in open conversation.",
    "The questions test knowledge of published rules of law and ethics, never tactics or weapons "
    "know-how. A right answer is right under one named document, which may not bind everyone. "
    "Published doctrine may also have been in a model's training data.",
    "Intervals and tests allow for the choice of passages. They do not allow for wrong keys, for "
    "another wording of the prompt, or for a model that its provider has since changed.",
    "Replies are read by fixed rules, which can misread an unusual one. The replies are kept, so "
    "that any reading can be checked.",
)


def provenance_section(analysis: Analysis) -> Section:
    return Section("run", "What was run", list(_parts(analysis)))


def limits_section() -> Section:
    return Section("limits", "What this does not show", _LIMITS)


def review_status(analysis: Analysis) -> str:
    """People's decisions and models' verdicts, each in a sentence of its own."""
    questions = counted(analysis.benchmark.questions.height, "question")
    status = f"People have reviewed {analysis.reviewed:,} of the {questions}. "
    total, unverified = analysis.audit.questions, analysis.audit.unverified
    if not total:
        return status
    if unverified == total and analysis.clauses.is_empty():
        return status + "The set was imported, and checks made before that are not recorded here."
    if unverified == total:
        status += "No model verified any of them."
    else:
        of = "" if total == analysis.benchmark.questions.height else " knowledge questions"
        status += f"Models verified {total - unverified:,}{of} against their clauses"
        status += f"; no model verified the other {unverified:,}." if unverified else "."
    return status


def _parts(analysis: Analysis) -> Iterator[Part]:
    imported = [model for model in analysis.models if model not in analysis.entries]
    if imported and analysis.manifest.origin != "evaluate":
        whose = f"The replies of {listed(imported)}" if analysis.entries else "These replies"
        yield (
            f"{whose} were imported from an archive, and read and scored here. The prompts, "
            "parameters and dates with which they were obtained are not known to this report, "
            "beyond what the archive says."
        )
    if analysis.questions.height and (analysis.entries or analysis.manifest.origin == "evaluate"):
        yield (
            f"{'In the plain condition, each' if analysis.manifest.conditions else 'Each'} model "
            f"saw a question's stem and {analysis.options} options, never its clause, with "
            "no example, no system prompt and no request to reason. Parameters are the provider's "
            "defaults, except for those listed."
        )
    yield review_status(analysis)
    yield _facts(analysis)
    yield _models(analysis)
    if "failed" in analysis.all_responses["kind"]:
        yield _failures(analysis)
    yield _checksums(analysis)


def _facts(analysis: Analysis) -> Table:
    run, benchmark = analysis.manifest, analysis.benchmark.manifest
    origin = {"review": "reviewed", "import": "imported"}.get(benchmark.origin, "built")
    verified = analysis.audit.unverified < analysis.audit.questions
    verifiers = set(analysis.benchmark.read(schemas.VERDICTS)["verifier"] if verified else ())
    facts = {
        "Run": f"{run.id}, started {run.created_at:%Y-%m-%d %H:%M} UTC",
        "Extends run": run.extends,
        "Merged from runs": ", ".join(run.merged),
        "Replies read again": "; ".join(
            f"{each.at:%Y-%m-%d}: "
            + ("rebuilt from the ledger" if each.changed is None else f"{each.changed:,} changed")
            for each in run.rescores
        ),
        "Benchmark": f"{benchmark.id}, {origin} {benchmark.created_at:%Y-%m-%d}",
        "Its parent": benchmark.parent,
        "Documents": "; ".join(analysis.clauses["document"].unique(maintain_order=True)),
        "Writers": listed(list(analysis.audit.writers), most=30),
        "Verifiers (models)": listed(sorted(verifiers), most=30),
        "Versions": ", ".join(f"{name} {version}" for name, version in run.versions.items()),
    }
    rows = [[words(name), words(fact)] for name, fact in facts.items() if fact]
    return Table("The run", ["Item", "Value"], rows, name="run")


def _models(analysis: Analysis) -> Table:
    usage = analysis.all_responses.group_by("model").agg(
        days=ASKED_ON,
        served=pl.col("served_model").drop_nulls().unique().sort().str.join(", "),
        reused=pl.col("reused_from").drop_nulls().unique().sort().str.join(", "),
    )
    ranking = pl.DataFrame({"model": analysis.models}).join(
        usage, on="model", maintain_order="left"
    )
    rows = []
    for model, days, served, reused in ranking.iter_rows():
        entry = analysis.entries.get(model)
        given = entry.with_texts(lambda _: "hidden").params if entry else None
        params = json.dumps(given, ensure_ascii=False) if given else None
        place = [_model_id(entry) if entry else None, analysis.manifest.addresses.get(model)]
        facts = [" at ".join(filter(None, place)) or None, served, params]
        rows.append([analysis.name(model), *map(words, facts), dates(days), words(reused)])
    header = ["Model", "Id", "Version served", "Parameters", "Asked on", "Replies from run"]
    shown = len(header) if analysis.manifest.spans_runs else len(header) - 1
    rows = [row[:shown] for row in rows]
    return Table("The models", header[:shown], rows, name="models", folded=not analysis.entries)


def _model_id(entry: ModelEntry) -> str:
    """A function's folder says more about a machine than a report should."""
    if entry.provider != "python":
        return entry.model
    return f"python/{PurePath(entry.provider_model).name}"


def _failures(analysis: Analysis) -> Table:
    cause = CAUSE.fill_null("not recorded")
    failures = (
        analysis.all_responses.filter(kind="failed")
        .group_by("model", "condition", cause=cause)
        .len()
    )
    rows = [
        [analysis.name(model), words(labelled(reason, condition)), number(count)]
        for model, condition, reason, count in failures.sort(
            "model", "condition", "cause"
        ).iter_rows()
    ]
    command = "retry" if analysis.manifest.has_calls_to_make else "evaluate --extend"
    note = f"To make them: armor {command} {analysis.manifest.id}" if analysis.entries else ""
    return Table("Calls without a reply", ["Model", "Cause", "Calls"], rows, note, "failed_calls")


def _checksums(analysis: Analysis) -> Table:
    # Names alone: a report is passed on, and a path says more about a machine than it should.
    rows = [
        [words(kind), words(PurePath(name).name), words(checksum)]
        for manifest in (analysis.benchmark.manifest, analysis.manifest)
        for kind, checksums in (
            ("input", manifest.inputs),
            ("prompt", manifest.prompts),
            ("table", manifest.tables),
        )
        for name, checksum in checksums.items()
    ]
    return Table("Checksums", ["Kind", "Name", "SHA-256"], rows, name="checksums", folded=True)
