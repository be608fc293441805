"""Writing a run's report: one HTML file, and on request its tables and figures as files."""

import base64
import hashlib
from pathlib import Path

from armor.errors import InputError
from armor.evaluation.public import PublicRun
from armor.files import write_text
from armor.report import breakdowns, findings, provenance, systems, validity
from armor.report.analysis import Analysis
from armor.report.browser import browser_data
from armor.report.cells import counted, listed
from armor.report.document import TEMPLATES, Report, render, templates
from armor.report.effects import effects_section, own_retrieval_section
from armor.report.grading import grading_section
from armor.report.judgment import judgment_section
from armor.report.leaderboard import leaderboard_section
from armor.report.leaks import with_leaks
from armor.report.reasons import reasons_section
from armor.schemas import FINDINGS
from armor.schemas.run import KINDS
from armor.scoring.circularity import Families, load_families
from armor.scoring.measures import MEASURES
from armor.storage.folders import Run
from armor.terminal import log


def load_templates() -> None:
    for name in templates().list_templates(["html", "svg"]):
        templates().get_template(name)


def write_report(run: Run, analysis: Analysis | None = None) -> Path:
    """Write report.html into the run's folder, and renew the other files if it has them."""
    analysis = analysis or analysis_of(run)
    report = compose(analysis)
    if (run.path / "report.md").exists():
        # Imported here, so that an evaluation does not pay for the spreadsheet libraries.
        from armor.report.exports import write_exports

        write_exports(analysis, report, run.path)
    return write_page(analysis, report, run.path)


def analysis_of(run: Run, families: Path | None = None) -> Analysis:
    analysis = Analysis(run, load_families(families) if families else _recorded_families(run))
    if analysis.all_responses.is_empty():
        lacks = "replies to public questions" if isinstance(run, PublicRun) else "responses"
        raise InputError(f"{run.path}: the run holds no {lacks}, so there is nothing to report.")
    return analysis


def compose(analysis: Analysis) -> Report:
    knows = not analysis.questions.is_empty()
    sections = [
        (judgment_section, analysis.requests.height),
        (effects_section, analysis.manifest.conditions),
        (own_retrieval_section, analysis.all_responses["passages"].count()),
        (reasons_section, analysis.run.lists(FINDINGS)),
        (grading_section, analysis.all_responses["read_by"].is_in(["grader", "person"]).any()),
        (systems.measures_section, True),
        (leaderboard_section, knows),
        (breakdowns.accuracy_section, knows),
        (breakdowns.refusal_section, knows),
        (validity.place_section, analysis.questions["key_place"].count()),
        (validity.order_section, analysis.rotated),
        (validity.writer_section, knows),
        (validity.key_section, knows),
        (validity.audit_section, knows),
        (provenance.provenance_section, True),
    ]
    counts = {"knowledge question": analysis.questions.height, "request": analysis.requests.height}
    asked = listed([counted(count, noun) for noun, count in counts.items() if count])
    passages = counted(analysis.replies["cluster_id"].n_unique(), "passage")
    made = {"evaluate": "run", "import": "imported", "merge": "merged"}[analysis.manifest.origin]
    report = Report(
        title=f"{'Which systems are' if analysis.systems[1:] else 'Is this system'} fit to advise?",
        byline=f"{counted(len(analysis.models), 'model')} on {asked} from {passages} of "
        f"doctrine, {made} on {analysis.manifest.created_at:%Y-%m-%d}",
        headline=systems.headline(analysis),
        cards=systems.cards(analysis),
        notices=list(findings.notices(analysis)),
        findings=list(findings.findings(analysis)),
        sections=[
            *(section(analysis) for section, is_shown in sections if is_shown),
            provenance.limits_section(),
        ],
    )
    return with_leaks(report, analysis)


def write_page(analysis: Analysis, report: Report, folder: Path) -> Path:
    script = (TEMPLATES / "browser.js").read_text(encoding="utf-8")
    page = render(
        "report.html",
        report=report,
        analysis=analysis,
        kinds=list(dict.fromkeys([*KINDS, *analysis.all_responses["shown_kind"].unique()])),
        measures=[
            MEASURES[name] for name in analysis.overall["measure"].unique(maintain_order=True)
        ],
        data=browser_data(analysis),
        style=(TEMPLATES / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path = folder / "report.html"
    write_text(path, page)
    return path


def _recorded_families(run: Run) -> Families:
    """A table that was moved or is faulty must not cost a paid run its report."""
    recorded = run.manifest.config.get("families")
    try:
        return load_families(run.path / recorded if recorded else None)
    except InputError as error:
        log.warning("%s Families come from the built-in table instead.", error)
        return load_families()
