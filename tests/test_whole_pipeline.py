"""`armor run` from real doctrine to a report. The runs share one workspace, and so its cache."""

import json
from collections import Counter
from pathlib import Path

import pytest

from armor import schemas
from armor.config import Config
from armor.lineage.pages import marked_pages
from armor.lineage.trace import trace
from armor.questions.rules import RULES
from armor.records.questions import Clause
from armor.storage.folders import Run
from armor.storage.store import Store
from tests.commands import run_armor
from tests.factories import write_config
from tests.lineage.highlights import highlighted, letters
from tests.questions.panel import Panel
from tests.questions.standards import assert_cannot_be_gamed, assert_gives_nothing_away

pytestmark = [pytest.mark.slow, pytest.mark.realdata, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def run(tmp_path_factory, real_data, real_artifacts, prefect_url):
    folder = tmp_path_factory.mktemp("workspace")
    sources = [{"id": pdf.stem, "path": pdf} for pdf in sorted(real_data.glob("doctrine/*.pdf"))]

    def run(*options, **keys):
        write_config(folder, artifacts=real_artifacts, sources=sources, **keys)
        done = run_armor("run", "--json", *options, cwd=folder, timeout=850)
        assert done.returncode == 0, done.stderr
        result = Run(Path(json.loads(done.stdout)["run"]))
        assert result.benchmark.clauses["document"].n_unique() == 7
        assert "Cyber Operations" not in result.benchmark.questions["category"]
        assert result.benchmark.id in (result.path / "report.html").read_text()
        return result

    return run


@pytest.fixture(scope="module")
def with_no_key(run):
    return run(
        "--limit=40",
        writers=[{"name": rule, "model": f"rules/{rule}"} for rule in RULES],
        models=[{"name": "small", "model": "local/google/flan-t5-small"}],
    )


def test_with_no_key_the_defaults_give_nearly_540_questions_and_say_what_is_missing(with_no_key):
    benchmark = with_no_key.benchmark
    written = Counter(benchmark.questions["writer"])
    assert written["duty"] == written["detail"] == 180 >= written["party"] >= 170
    warned = [warning for warning in benchmark.manifest.warnings if "of the 540" in warning]
    assert len(warned) == (written.total() < 540)
    assert_gives_nothing_away(benchmark)


def test_a_local_model_answers_them(with_no_key):
    responses = with_no_key.read(schemas.RESPONSES)
    assert responses.filter(kind="answered").height > 0.9 * 40
    assert responses["choice"].drop_nulls().n_unique() > 1


def test_every_question_leads_to_a_page_on_which_its_evidence_stands(with_no_key, real_artifacts):
    config, benchmark = Config(artifacts=real_artifacts), with_no_key.benchmark
    clauses = {clause.clause_id: clause for clause in Clause.all_in(benchmark.clauses)}
    documents, unseen = benchmark.questions.partition_by("source_id"), {}
    for questions in documents:
        found = trace(config, questions["question_id"][0], benchmark.id)
        assert Clause(**found.clause) == clauses[questions["clause_id"][0]]
        file = found.source["copy"]
        for identity, evidence in questions.group_by("clause_id").agg("evidence").rows():
            clause = clauses[identity]
            marked = highlighted(file, marked_pages(file, clause, Store(real_artifacts).cache))
            if missing := [w for w in " ".join(evidence).split() if letters(w) not in marked]:
                unseen[clause.document, clause.citation] = missing
    assert unseen == {}
    assert len(documents) == 7


def test_with_three_writers_and_21_models(run, provider):
    provider.respond = Panel()
    result = run(
        writers=[provider.entry(f"writer-{n}", transport="direct") for n in range(3)],
        models=[provider.entry(f"model-{n}", transport="direct") for n in range(21)],
    )
    assert_cannot_be_gamed(result.benchmark, 540)
    overall = result.read(schemas.SCORES).filter(group="overall")
    assert overall.select("n", "correct", "failed").rows() == [(540, 180, 0)] * 21
    assert result.benchmark.read(schemas.VERDICTS).height >= 2 * 540
    assert len(provider.calls_to("model-20")) == 540
