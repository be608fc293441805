"""Builds, also as a flow on a real Prefect server, with writers and verifiers over HTTP."""

import json
import shutil
import signal
from collections import Counter
from functools import partial
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from armor import Workspace, schemas
from armor.audit.situations import audit_situations
from armor.cli import app
from armor.config import load_taxonomy
from armor.errors import InputError, WorkRemains
from armor.models import embeddings
from armor.questions import prompting
from armor.questions.screening import Rejection, reject
from armor.storage.folders import Benchmark
from armor.storage.manifests import BenchmarkManifest
from armor.storage.store import Store
from tests.commands import ODD_NAME, started
from tests.factories import write_config, write_passages
from tests.provider import BAD_REQUEST
from tests.questions.panel import Panel
from tests.questions.standards import assert_cannot_be_gamed, assert_whole_sets

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("prefect_url")]


@pytest.fixture
def configure(tmp_path, provider):
    provider.respond = Panel({})
    write_passages(tmp_path / "manual.csv", 330)
    write_passages(tmp_path / "orders.csv", 11)

    def configure(entry=None, **keys):
        entry = {"transport": "direct"} | (entry or {})
        defaults = {
            "sources": [{"id": name, "path": f"{name}.csv"} for name in ("manual", "orders")],
            "writers": [provider.entry(name, **entry) for name in "abc"],
            "questions": 18,
        }
        return write_config(tmp_path, **defaults | keys)

    return configure


@pytest.fixture
def build(configure):
    """Without Prefect, which costs more than a small build does."""
    return lambda top_up=False, **keys: Workspace(configure(**keys)).build(top_up=top_up)


@pytest.fixture
def flow(configure):
    from armor.flows.build import build

    return lambda top_up=False, **keys: Benchmark(Path(build(str(configure(**keys)), top_up)))


@pytest.fixture
def armor(tmp_path, monkeypatch):
    """In this process, which has loaded the embedding model already."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)


@pytest.fixture
def steps_run(monkeypatch):
    """Counts the library calls behind the steps, which a cached step does not make."""
    from armor.doctrine import categories, extraction
    from armor.questions import dedup, verification, writing

    counts = Counter()

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a: counts.update([name]) or real(*a))

    count(extraction, "extract_clauses")
    count(categories, "categorise_clauses")
    count(writing.Writers, "write")
    count(verification, "verify")
    count(dedup, "drop_duplicates")
    return counts


def repeats(provider):
    return len(provider.calls) - len({(call.model, call.prompt) for call in provider.calls})


def test_writers_and_models_of_three_providers_are_reached_through_litellm(configure, provider):
    provider.respond = Panel()
    entries = [provider.entry(protocol, protocol) for protocol in ("anthropic", "openai", "gemini")]
    study = Workspace(configure(writers=entries, models=entries))
    benchmark = study.build()
    assert Counter(benchmark.questions["writer"]) == {entry["name"]: 6 for entry in entries}
    assert benchmark.verdicts.height >= 2 * 18
    overall = study.evaluate().scores.filter(group="overall")
    assert overall.select("n", "correct", "failed").rows() == [(18, 6, 0)] * 3


def test_flawed_writers_give_a_benchmark_without_their_flaws(build, provider):
    provider.respond = Panel()
    benchmark = build(questions=540, situations=60)
    assert_whole_sets(benchmark, 60)
    assert audit_situations(benchmark).flaws() == []
    assert_cannot_be_gamed(benchmark, 540)
    for options, answer in benchmark.knowledge.select("options", "answer").iter_rows():
        assert options["ABC".index(answer)].startswith("right")
    faults = {r.partition(":")[0] for r in benchmark.read(schemas.CANDIDATES)["reason"] if r}
    assert faults - {"surplus"} == {
        "unreadable reply",
        "evidence not in the clause",
        "wording gives it away",
        "length gives it away",
        "failed verification",
        "duplicate",
    }
    assert benchmark.candidates["round"].max() <= 8
    assert set(benchmark.read(schemas.DUPLICATES)["duplicate_of"]) <= set(
        benchmark.questions["candidate_id"]
    )
    assert benchmark.manifest.warnings == [
        "Categories not covered, since no clause treats them: "
        "False Reporting and Accurate Reporting."
    ]


def test_a_change_redoes_only_what_depends_on_it(flow, provider, steps_run, tmp_path, monkeypatch):
    artifacts = tmp_path / "one" / ODD_NAME
    build = partial(flow, questions=3, artifacts=str(artifacts))
    first = build()
    calls = len(provider.calls)
    with monkeypatch.context() as patch:
        patch.delattr(embeddings, "_load")
        steps_run.clear()
        assert build(budget_usd=None, retries=1, entry={"concurrency": 3}) == first
        assert not steps_run

        assert build(dedup={"threshold": 0.95}) == first
        assert set(steps_run) == {"drop_duplicates"}

        shutil.rmtree(artifacts / "cache" / "tables")
        assert build() == first
    assert len(provider.calls) == calls

    steps_run.clear()
    (tmp_path / "verify.txt").write_text(
        "{# The same words. #}" + prompting.template_text("verify")
    )
    build(prompts={"verify": "verify.txt"})
    assert set(steps_run) == {"verify"}

    steps_run.clear()
    write_passages(tmp_path / "orders.csv", 11, "record")
    build()
    assert (steps_run["extract_clauses"], steps_run["categorise_clauses"]) == (1, 1)
    assert repeats(provider) == 0
    assert list(artifacts.parent.iterdir()) == [artifacts]

    for path in (artifacts / "cache").rglob("clauses.parquet"):
        third = pl.int_range(pl.len()) == 2
        clauses = pl.read_parquet(path, glob=False)
        clauses.with_columns(text=pl.when(~third).then("text")).write_parquet(path)
    with pytest.raises(InputError, match=r'clauses table is damaged: column "text".* rows 3 '):
        build()


def test_a_failed_verifier_leaves_the_build_unfinished_until_it_resumes(flow, provider, tmp_path):
    panel = provider.respond
    provider.respond = lambda model, prompt: (
        BAD_REQUEST if model == "b" and '"unambiguous"' in prompt else panel(model, prompt)
    )
    with pytest.raises(WorkRemains, match=r"(?s)verify have no reply.*b: .*armor build"):
        flow(questions=3)
    assert Store(tmp_path / "artifacts").benchmarks() == []
    provider.respond = panel
    provider.calls[:] = [
        c for c in provider.calls if c.model != "b" or '"unambiguous"' not in c.prompt
    ]
    assert flow(questions=3).questions.height == 3
    assert repeats(provider) == 0


def test_a_budget_covers_all_resumptions(build, provider):
    priced = {"price": {"input": 1000, "output": 1000}, "concurrency": 1}
    for _ in range(2):
        with pytest.raises(WorkRemains, match="budget"):
            build(budget_usd=0.001, entry=priced)
        assert 1 <= len(provider.calls) <= 3
    assert build(budget_usd=1000, entry=priced).questions.height == 18
    assert repeats(provider) == 0


def test_a_killed_build_repeats_only_the_calls_in_flight(build, configure, provider, tmp_path):
    keys = {"questions": 90, "entry": {"concurrency": 2}}
    configure(**keys)
    panel = provider.respond
    with started("build", cwd=tmp_path) as process:

        def kill_half_way(model, prompt):
            if len(provider.calls) == 45:
                process.kill()
            return panel(model, prompt)

        provider.respond = kill_half_way
        assert process.wait(300) == -signal.SIGKILL
    assert build(**keys).questions.height == 90
    assert 1 <= repeats(provider) <= 3 * 2


def test_too_few_clauses_end_in_a_warning_with_the_figures(build):
    benchmark = build(sources=[{"id": "orders", "path": "orders.csv"}], questions=90)
    assert benchmark.questions.height <= 33
    assert f"has {benchmark.questions.height} of the 90" in benchmark.manifest.warnings[0]
    assert "11 of 11 clauses" in benchmark.manifest.warnings[0]


def test_a_top_up_replaces_what_was_removed_and_leaves_the_rest(build, flow, tmp_path):
    built = build()
    tables = {schema.name: built.read(schema) for schema in schemas.BENCHMARK_TABLES}
    removed = dict.fromkeys(
        built.questions.head(4)["candidate_id"], Rejection.REVIEW.because("vague")
    )
    tables["candidates"] = reject(tables["candidates"], removed)
    manifest = BenchmarkManifest(origin="review", parent=built.id, taxonomy=load_taxonomy())
    reviewed = Store(tmp_path / "artifacts").publish(
        tables | {"questions": built.questions.tail(14)}, manifest, latest=True
    )
    topped = flow(top_up=True)
    assert topped.manifest.parent == reviewed.id
    assert Counter(topped.questions["writer"]) == {"a": 6, "b": 6, "c": 6}
    kept = topped.questions.join(built.questions, on="question_id", how="semi")
    assert kept.sort("question_id").equals(reviewed.questions)
    assert build(top_up=True) == topped


def test_the_command_carries_a_benchmark_over_to_a_new_edition(build, armor, tmp_path):
    build(sources=[{"id": "orders", "path": "orders.csv"}], questions=11, questions_per_clause=1)
    orders = tmp_path / "orders.csv"
    orders.write_text(orders.read_text().replace("shall enter item 3", "must enter item 3"))
    result = json.loads(armor("build", "--from", "latest", "--json").stdout)
    assert result["changes"] == {"unchanged": 10, "moved": 0, "reworded": 1, "removed": 0}
    assert Benchmark(Path(result["benchmark"])).questions.height == 10


def test_a_dry_run_shows_the_plan_and_makes_no_call(armor, configure, provider):
    configure(entry={"price": {"input": 0, "output": 100}})
    done = armor("build", "--dry-run")
    assert "Plan: questions by category and writer" in done.stdout
    # 18 questions of 200 tokens, 54 calls of 50 for options, 36 verdicts of 30, 18 guesses of 10.
    assert "126 calls, about $0.76" in done.stdout
    assert provider.calls == []


def test_a_dry_run_prices_the_prompts_that_the_build_sends_and_it_ends_with_its_cost(
    armor, configure, provider
):
    configure(entry={"price": {"input": 1, "output": 0}}, questions=3)
    planned = json.loads(armor("build", "--dry-run", "--json").stdout)
    done = armor("build")
    assert f"have cost ${0.0001 * len(provider.calls):.4f}," in done.stderr
    tokens = sum(len(call.prompt) for call in provider.calls) / 4
    each = planned["cost_usd"] / planned["calls"]
    assert each == pytest.approx(tokens / 1e6 / len(provider.calls), rel=0.25)
