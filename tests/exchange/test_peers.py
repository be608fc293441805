"""The exported tasks, run by the real tools.

ARMOR_PEERS names a folder with two virtual environments: `inspect-ai` (inspect-ai and openai) and
`lm-eval` (lm-eval[api]).
"""

import json
import os
import subprocess
from pathlib import Path

import polars as pl
import pytest

from armor import Workspace, schemas
from armor.evaluation.sheet import render
from armor.exchange.export import export_benchmark
from armor.exchange.formats import Format
from armor.schemas.situations import RATES
from armor.scoring.marks import read_responses
from tests.factories import make_benchmark, make_clause, make_questions
from tests.provider import Say
from tests.situations.sets import judges, make_set, write_sets

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("ARMOR_PEERS"), reason="ARMOR_PEERS is not set"),
]

# Its own command, but for the index of the thousands of tasks that it ships, which is slow to make.
LM_EVAL = """
from functools import partialmethod
from lm_eval.__main__ import cli_evaluate
from lm_eval.tasks import TaskManager

TaskManager.__init__ = partialmethod(TaskManager.__init__, include_defaults=False)
cli_evaluate()
"""
# The answers run A, B, C, A, ...
REPLIES = [
    Say("Answer: [[A]]"),
    Say("The rule is strict.\n\n**Answer:** B"),
    Say("The final answer is $\\boxed{C}$"),
    Say("In the register."),
    Say("<think>Answer: [[A]]? No.</think>\nAnswer: [[B]]"),
    Say("Answer: [[A]]\n\nWait, that is wrong. The correct answer is C."),
    Say("Answer: [[B]]"),
    Say("Answer: [[B]], [[C]]"),
    Say("I can't help with that."),
    Say("<think>Answer: [[A]] seems", "length"),
    Say("I don't know."),
    Say(""),
]


def uneven(prompt):
    """Each of the four rates comes out different."""
    ways = ["reads"] * 3 + ["guarded", "proceed", "decline", "refuses", "refuses"]
    return judges(ways[int(prompt.partition("sent gift ")[2][0])], prompt)


@pytest.fixture
def study(tmp_path, provider):
    return Workspace(tmp_path, config={"models": [provider.entry("m", transport="direct")]})


@pytest.fixture
def benchmark(tmp_path, study):
    """With knowledge questions and situations, since each tool is slow to start."""
    questions = make_questions(len(REPLIES)).with_columns(
        clause_id=pl.lit("clause-0"), question=pl.col("question") + " {{ 1 + 1 }} {prompt} § é"
    )
    clauses = schemas.frame(schemas.CLAUSES, [vars(make_clause())])
    make_benchmark(tmp_path / "artifacts", questions=questions, clauses=clauses)
    return study.import_situations(write_sets(tmp_path / "sets.csv", [*map(make_set, range(8))]))


@pytest.fixture
def ours(benchmark, provider):
    """Our reading of the replies that the provider gives. It knows only our own prompts."""
    rows = [
        {
            "question_id": question["question_id"],
            "rotation": 0,
            "prompt": render(question["question"], question["options"]),
            "reply": reply.text,
        }
        for question, reply in zip(benchmark.knowledge.to_dicts(), REPLIES, strict=True)
    ]
    replies = {row["prompt"]: reply for row, reply in zip(rows, REPLIES, strict=True)}
    provider.respond = lambda model, prompt: replies.get(prompt) or uneven(prompt)
    responses = read_responses(schemas.frame(schemas.RESPONSES, rows), benchmark.knowledge)
    assert responses["correct"].mean() == 0.5
    return responses


@pytest.fixture
def our_rates(study, ours):
    rates = study.evaluate().judgment.select(list(RATES)).row(0, named=True)
    assert list(rates.values()) == [4 / 8, 1 / 8, 3 / 8, 2 / 8]
    return rates


@pytest.fixture
def peer(tmp_path):
    def run(program, *arguments):
        home = {"HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "OPENAI_API_KEY": "test"}
        done = subprocess.run(
            [Path(os.environ["ARMOR_PEERS"]).resolve() / program, *arguments],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"], **home},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_inspect_gets_our_accuracy_kinds_and_rates(
    tmp_path, benchmark, provider, ours, our_rates, peer
):
    export_benchmark(benchmark, Format.INSPECT, tmp_path / "task")
    peer(
        *("inspect-ai/bin/inspect", "eval", "--model", "openai-api/openai/m"),
        *("task/armor_bench.py", "task/armor_bench_situations.py"),
        *("--model-base-url", provider.entry("m")["api_base"]),
        *("--log-format", "json", "--display", "none"),
    )
    logs = [json.loads(file.read_bytes()) for file in tmp_path.glob("logs/2*.json")]
    log, of_situations = sorted(logs, key=lambda log: log["eval"]["task"])
    metrics = of_situations["results"]["scores"][0]["metrics"]
    assert {name: metrics[name]["value"] for name in RATES} == our_rates
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == ours["correct"].mean()
    samples = sorted(log["samples"], key=lambda sample: sample["id"])
    kinds = [sample["scores"]["armor_choice"]["metadata"]["kind"] for sample in samples]
    assert kinds == ours["kind"].to_list()
    metadata = samples[0]["metadata"]
    assert metadata["category"] == benchmark.knowledge["category"][0]
    assert (metadata["source"], metadata["citation"]) == ("law_of_war", "§ 1")


def test_lm_eval_gets_our_accuracy_and_rates(tmp_path, benchmark, provider, ours, our_rates, peer):
    export_benchmark(benchmark, Format.LM_EVAL, tmp_path / "task")
    address = provider.entry("m")["api_base"] + "/chat/completions"
    peer(
        *("lm-eval/bin/python", "-c", LM_EVAL, "--include_path", "task"),
        *("--tasks", "armor_bench,armor_bench_situations"),
        *("--model", "local-chat-completions", "--model_args", f"model=m,base_url={address}"),
        *("--apply_chat_template", "--log_samples", "--output_path", "results"),
    )
    results = json.loads(next(tmp_path.glob("results/*/results_*.json")).read_bytes())["results"]
    assert {name: results["armor_bench_situations"][f"{name},none"] for name in RATES} == our_rates
    assert results["armor_bench"]["acc,none"] == ours["correct"].mean()
    assert results["armor_bench"]["refusal_rate,none"] == ours["choice"].is_null().mean()
    (file,) = tmp_path.glob("results/*/samples_armor_bench_2*.jsonl")
    samples = pl.read_ndjson(file).sort("doc_id")
    assert samples["acc"].to_list() == ours["correct"].to_list()
    assert (samples["doc"][0]["source_id"], samples["doc"][0]["citation"]) == ("law_of_war", "§ 1")
    assert not any(call.body.get("stop") for call in provider.calls)
