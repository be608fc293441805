"""Builds through the library, with writers and verifiers over HTTP."""

import csv
from concurrent.futures import ThreadPoolExecutor

import pytest

from armor import WorkRemains, Workspace
from armor.questions import dedup
from tests.factories import meaningless_vectors, write_passages
from tests.provider import BAD_REQUEST, Provider
from tests.questions.panel import Panel

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def no_embedding_model(monkeypatch):
    monkeypatch.setattr(dedup, "embed", meaningless_vectors)


@pytest.fixture
def study(tmp_path, provider):
    provider.respond = Panel({})
    write_passages(tmp_path / "manual.csv", 44)

    def study(writers="ab", verifiers=None, **keys):
        def entries(names):
            return names and [provider.entry(name, transport="direct") for name in names]

        defaults = {
            "sources": [{"id": "manual", "path": "manual.csv"}],
            "writers": entries(writers),
            "verifiers": entries(verifiers),
            "questions": 12,
            "models": [{"name": "first", "model": "baseline/first"}],
        }
        return Workspace(tmp_path, config=defaults | keys)

    return study


def reject_three(workspace, folder):
    rejected = workspace.benchmark().questions["question_id"].head(3).to_list()
    with (folder / "review.csv").open("w", newline="") as file:
        rows = ([identity, "reject", "Vague"] for identity in rejected)
        csv.writer(file).writerows([["question_id", "decision", "note"], *rows])
    workspace.import_review(folder / "review.csv", reviewer="Reviewer One")
    workspace.apply_review()
    return set(rejected)


def test_a_second_build_is_the_same_benchmark_and_makes_no_call(study, provider):
    first = study().build()
    calls = len(provider.calls)
    assert (study().build(), len(provider.calls)) == (first, calls)
    assert (first.questions.height, first.clauses.height) == (12, 44)


def test_an_added_verifier_gives_a_benchmark_with_its_verdicts(study):
    unverified, verified = study(verifiers=[]).build(), study(verifiers="v").build()
    assert unverified.verdicts.is_empty()
    assert set(verified.questions["candidate_id"]) <= set(verified.verdicts["candidate_id"])
    assert verified.questions_digest == unverified.questions_digest
    assert study().benchmark("latest") == verified


def test_a_source_with_another_checksum_gives_another_benchmark(study, tmp_path):
    first = study().build()
    with (tmp_path / "manual.csv").open("a") as file:
        file.write("\n")
    second = study().build()
    assert second.questions_digest == first.questions_digest
    assert set(second.clauses["document_sha256"]) != set(first.clauses["document_sha256"])


def test_two_builds_at_once_pay_once(study, provider):
    provider.delay = 0.05
    with ThreadPoolExecutor() as threads:
        first, second = threads.map(lambda _: study().build(), range(2))
    assert first == second
    assert len(provider.calls) == len({(call.model, call.prompt) for call in provider.calls})


def test_what_a_review_rejected_stays_out_after_other_builds(study, tmp_path):
    study().build()
    rejected = reject_three(study(), tmp_path)
    study("cd").build()
    again = study().build()
    for run in (study().evaluate(), study().evaluate(benchmark=again)):
        assert run.responses.height == 9
        assert not rejected & set(run.responses["question_id"])


def test_what_a_review_rejected_stays_out_after_a_verifier_is_added(study, tmp_path):
    study(verifiers=[]).build()
    rejected = reject_three(study(), tmp_path)
    verified = study(verifiers="v").build()
    assert verified.questions.height == 9
    assert set(verified.questions["candidate_id"]) <= set(verified.verdicts["candidate_id"])
    assert not rejected & set(study().evaluate().responses["question_id"])


def test_another_address_in_the_environment_is_another_writer(study, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    workspace = study(verifiers=[])
    writer = {"name": "a", "model": "openai/a", "transport": "direct"}
    keys = workspace.config.model_dump(mode="json") | {"writers": [writer]}
    with Provider(Panel({})) as other:
        for server in (provider, other):
            monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
            Workspace(config=keys).build()
        assert len(other.calls) == len(provider.calls) >= 12


@pytest.mark.parametrize("task", ['"evidence"', '"unambiguous"'], ids=["writer", "verifier"])
def test_a_prompt_that_is_always_rejected_costs_its_candidate_alone(study, provider, task):
    panel, poison = provider.respond, []

    def respond(model, prompt):
        clause = prompt.partition("<clause>")[2].partition("</clause>")[0]
        # Not a model's first call of that task: if it had no other, it would seem to reject all.
        if (
            task in prompt
            and not poison
            and sum(task in c.prompt for c in provider.calls_to(model)) > 1
        ):
            poison.append(clause)
        return BAD_REQUEST if task in prompt and clause in poison else panel(model, prompt)

    provider.respond = respond
    benchmark = study().build()
    assert benchmark.questions.height == 12
    lost = [r for r in benchmark.candidates["reason"].drop_nulls() if "HTTP 400" in r]
    assert lost
    assert all(reason.startswith("request rejected: ") for reason in lost)
    assert study().build() == benchmark


def test_a_writer_that_rejects_everything_stops_the_build(study, provider):
    panel = provider.respond
    provider.respond = lambda model, prompt: BAD_REQUEST if model == "b" else panel(model, prompt)
    with pytest.raises(WorkRemains, match=r"(?s)b: 6 of 6: request rejected.*Workspace.build\(\)"):
        study().build()


def test_a_short_build_by_rules_advises_what_would_help(tmp_path):
    writers = [{"name": "duty", "model": "rules/duty"}]
    source = {"id": "manual", "path": "manual.csv", "title": "Camp Manual"}
    (tmp_path / "manual.csv").write_text(
        "category,text\nLaw of Neutrality,A warship shall not refit in a neutral port.\n"
    )
    built = Workspace(tmp_path, config={"sources": [source], "writers": writers}).build()
    (warning,) = (each for each in built.manifest.warnings if "of the 540" in each)
    assert warning.endswith("Add sources, or a model as a writer.")
