"""What particular providers do, by their docs and SDKs, and what it costs."""

import json
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import BaseModel

from armor.config import ModelEntry
from armor.models.calls import Failure, Request
from armor.models.completions import encode, parse
from armor.models.providers import address
from armor.models.transports import bodies
from tests.factories import make_benchmark
from tests.models.asking import ask, in_turn, requests, tally
from tests.provider import BAD_REQUEST, RECITATION, REFUSAL, SERVER_ERROR, UNKNOWN_MODEL, Raw, Say

TRANSPORTS = pytest.mark.parametrize(
    "transport", ["direct", pytest.param("litellm", marks=pytest.mark.slow)]
)
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
OUTPUT_LIMIT = "Could not finish the message because max_tokens or model output limit was reached."
TOO_LONG = "Input token count + `max_tokens` parameter must be less than the context length."
XAI_BLOCK = "Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_BIO"
IN_FLIGHT = {"metadata": {"reason": "in_flight_budget_exhausted"}}


class Verdict(BaseModel):
    answer: str


def error(status, message, code=None, headers=None, **more):
    return Raw({"error": {"message": message, "code": code} | more}, status, headers or {})


def chat(message, **more):
    choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": "stop"}
    return Raw({"choices": [choice], "usage": USAGE} | more)


def stream(*parts, ending="stop", opening=": waiting\n\n"):
    chunks = [{"model": "s", "choices": [{"delta": {"content": part}}]} for part in parts]
    if ending:
        chunks.append({"choices": [{"delta": {}, "finish_reason": ending}]})
        chunks.append({"choices": [], "usage": USAGE})
    events = "".join(f"data: {json.dumps(chunk)}\r\n\r\n" for chunk in chunks)
    return Raw(opening + events, headers={"Content-Type": "text/event-stream"})


def gist(outcome):
    return outcome.cause if isinstance(outcome, Failure) else (outcome.text, outcome.finish_reason)


@TRANSPORTS
@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (error(400, "In words of its own.", "invalid_prompt"), ("", "content_filter")),
        (error(400, "In words of its own.", "cyber_policy"), ("", "content_filter")),
        (Raw({"code": "No permission", "error": XAI_BLOCK}, 403), ("", "content_filter")),
        (stream("An", "swer"), ("Answer", "stop")),
        (stream("An", "swer", opening="\ufeff"), ("Answer", "stop")),
        (stream("An", ending=None), ("next", "stop")),
        (error(400, "No such key: content policy violation", "invalid_value"), "request rejected"),
        (error(400, OUTPUT_LIMIT), ("", "length")),
        (error(402, "Add credits.", 402, {"Retry-After": "0"}, **IN_FLIGHT), ("next", "stop")),
        (error(403, TOO_LONG), "request rejected"),
        (Say("Answer: [[", "abort"), ("next", "stop")),
    ],
)
def test_an_error_means_what_its_provider_says(provider, job, transport, first, expected):
    provider.respond = in_turn(first, "next")
    [outcome] = ask(provider.model("m", transport=transport), requests(1), "evaluate", job)
    assert gist(outcome) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protocol", "first", "expected"),
    [
        ("openai/responses", "B", ("B", "stop")),
        ("openai/responses", REFUSAL, (REFUSAL.text, "content_filter")),
        ("openai/responses", Say(None, "filter"), ("", "content_filter")),
        ("openai/responses", Say(None, "length"), ("", "length")),
        ("gemini", Say(None, "pup_limited_disabled"), "account blocked"),
        ("anthropic", RECITATION, ("", "other")),
        ("ollama", Say("Answer: [[", "length"), ("Answer: [[", "length")),
        ("bedrock", SERVER_ERROR, ("next", "stop")),
        ("bedrock", UNKNOWN_MODEL, "unknown model"),
    ],
)
def test_other_protocols_are_read_as_they_are_meant(
    provider, job, monkeypatch, protocol, first, expected
):
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"):
        monkeypatch.setenv(f"AWS_{name}", "made-up")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setenv("OLLAMA_API_BASE", provider.url)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    provider.respond = in_turn(first, "next")
    name = "amazon.nova-lite-v1:0" if protocol == "bedrock" else "m"
    model = provider.model("m", protocol, model=f"{protocol}/{name}")
    assert gist(ask(model, requests(1), "evaluate", job)[0]) == expected
    assert provider.calls[0].prompt == "question 0"
    assert provider.calls[0].key.startswith("AWS4-HMAC-SHA256") == (protocol == "bedrock")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt-5.4-mini", "gpt-6-luna", "o4-mini", "gpt-4o", "gpt-oss-20b"])
def test_both_transports_name_the_limit_of_tokens_alike(provider, job, name):
    for transport in ("direct", "litellm"):
        model = provider.model(
            transport, model=f"openai/{name}", transport=transport, params={"max_tokens": 99}
        )
        ask(model, requests(1), "evaluate", job)
    assert provider.calls[0].body == provider.calls[1].body


def test_only_a_rejection_of_the_schema_ends_structured_output(provider, direct, job):
    provider.respond = in_turn(BAD_REQUEST, "{}")
    shaped = [Request.of(prompt, shape=Verdict) for prompt in "ab"]
    ask(direct(concurrency=1), shaped, "write", job)
    assert [call.shaped for call in provider.calls] == [True, False, True]


@pytest.mark.parametrize(
    ("model", "variable", "read"),
    [
        ("openai/m", "OPENAI_BASE_URL", True),
        ("anthropic/m", "ANTHROPIC_BASE_URL", True),
        ("groq/m", "GROQ_API_BASE", True),
        ("groq/m", "GROQ_BASE_URL", False),
        ("ollama_chat/m", "OLLAMA_API_BASE", True),
    ],
)
def test_an_address_comes_from_the_variable_that_litellm_reads(monkeypatch, model, variable, read):
    monkeypatch.setenv(variable, "http://127.0.0.1:1")
    assert (address(ModelEntry(name="m", model=model)) == "http://127.0.0.1:1") == read


@TRANSPORTS
def test_a_billed_response_with_no_reply_counts_against_the_budget(provider, job, transport):
    provider.respond = in_turn("A", Raw({"choices": [], "usage": USAGE}))
    price = {"input": 100, "output": 0}
    model = provider.model("m", transport=transport, price=price, concurrency=1)
    outcomes = ask(model, requests(9), "evaluate", replace(job, budget_usd=0.5))
    assert len(provider.calls) == 1 + 5
    assert tally(outcomes)["budget reached"] >= 7


@pytest.mark.slow
def test_so_does_one_of_gemini_with_no_candidates(provider, job):
    usage = {"promptTokenCount": 1000, "totalTokenCount": 1000}
    provider.respond = in_turn("A", Raw({"candidates": [], "usageMetadata": usage}))
    model = provider.model("m", "gemini", price={"input": 100, "output": 0}, concurrency=1)
    ask(model, requests(9), "evaluate", replace(job, budget_usd=0.5))
    assert len(provider.calls) == 1 + 5


def test_the_error_for_a_reached_limit_costs_that_limit(provider, direct, job):
    provider.respond = in_turn(error(400, OUTPUT_LIMIT))
    model = direct(params={"max_tokens": 5000}, price={"input": 0, "output": 10})
    assert ask(model, requests(1), "evaluate", job)[0].cost_usd == pytest.approx(0.05)


@TRANSPORTS
@pytest.mark.parametrize(
    ("asked", "served", "factor"),
    [("flex", "flex", 0.5), ("priority", None, 2), ("priority", "default", 1)],
)
def test_the_price_is_that_of_the_tier_that_served(provider, job, transport, asked, served, factor):
    provider.respond = in_turn(chat({"content": "A"}, service_tier=served))
    model = provider.model("gpt-5.4-mini", transport=transport, params={"service_tier": asked})
    [reply] = ask(model, requests(1), "evaluate", job)
    assert reply.cost_usd == pytest.approx(factor * (1000 * 0.75 + 100 * 4.5) / 1e6)


@TRANSPORTS
def test_reasoning_is_kept_in_the_ledger(provider, job, transport):
    provider.respond = in_turn(chat({"content": "A", "reasoning_content": "Hm."}))
    model = provider.model("m", transport=transport)
    replies = [ask(model, requests(1), "write", job)[0] for _ in range(2)]
    assert [(reply.text, reply.reasoning) for reply in replies] == [("A", "Hm.")] * 2
    assert len(provider.calls) == 1


@pytest.mark.slow
def test_a_run_says_that_its_replies_came_as_reasoning(provider, tmp_path, logged_warnings):
    from armor import Workspace

    make_benchmark(tmp_path / "artifacts")
    provider.respond = in_turn(chat({"content": None, "reasoning_content": "Answer: [[A]]"}))
    run = Workspace(
        tmp_path, config={"models": [provider.entry("m", transport="direct")]}
    ).evaluate()
    assert set(run.responses.select("kind", "reasoning").rows()) == {("unparsed", "Answer: [[A]]")}
    assert "their text as reasoning" in " ".join(logged_warnings)
    assert "their text as reasoning" in run.report.read_text(encoding="utf-8")


def test_a_block_on_the_account_is_no_refusal_and_a_retry_undoes_it(provider, direct, job):
    provider.respond = in_turn(*["A"] * 10, error(400, "Flagged.", "cyber_policy"))
    outcomes = ask(direct(concurrency=4), requests(100), "evaluate", job)
    assert tally(outcomes) == {"reply": 10, "account blocked": 90}
    assert len(provider.calls) <= 10 + 4 + 1
    provider.respond = in_turn("A")
    assert {reply.text for reply in ask(direct(), requests(100), "evaluate", job)} == {"A"}


@pytest.mark.parametrize(
    ("route", "transport"),
    [
        ("together_ai", "direct"),
        *(pytest.param(r, "litellm", marks=pytest.mark.slow) for r in ("together_ai", "openai")),
    ],
)
def test_a_model_that_only_streams_is_asked_so_from_then_on(provider, job, route, transport):
    refusal = error(400, "This model only supports streaming.", "streaming_required")
    provider.respond = lambda *_: stream("A") if provider.calls[-1].body.get("stream") else refusal
    params = {"extra_body": {"ours": 1}}
    model = provider.model("m", model=f"{route}/m", transport=transport, params=params)
    replies = ask(model, requests(3), "evaluate", job)
    assert {(r.text, r.served_model, r.output_tokens) for r in replies} == {("A", "s", 100)}
    assert [call.body["ours"] for call in provider.calls] == [1] * 4


@pytest.mark.parametrize(
    ("protocol", "transport"),
    [
        ("openai", "direct"),
        *(pytest.param(p, "litellm", marks=pytest.mark.slow) for p in ("openai", "anthropic")),
    ],
)
def test_a_body_past_the_limit_is_not_read_or_asked_for_again(
    provider, job, monkeypatch, protocol, transport
):
    monkeypatch.setattr(bodies, "MAX_MEGABYTES", 0.01)
    provider.respond = in_turn("A" * 20_000)
    [failure] = ask(provider.model("m", protocol, transport=transport), requests(1), "write", job)
    assert (failure.cause, len(provider.calls)) == ("response too large", 1)


@pytest.mark.slow
def test_a_parameter_that_litellm_holds_back_comes_with_a_way_to_send_it(provider, job):
    effort = {"reasoning_effort": "low"}
    [failure] = ask(provider.model("gpt-4o", params=effort), requests(1), "write", job)
    assert "reasoning_effort" in failure.detail and "drop_params" not in failure.detail
    assert "params.extra_body" in failure.detail
    ask(provider.model("gpt-4o", params={"extra_body": effort}), requests(1), "write", job)
    assert provider.calls[0].body["reasoning_effort"] == "low"


@TRANSPORTS
def test_tokens_written_to_the_cache_cost_a_quarter_more(provider, job, transport):
    usage = USAGE | {"prompt_tokens_details": {"cache_write_tokens": 800}}
    provider.respond = in_turn(chat({"content": "A"}, usage=usage))
    [reply] = ask(provider.model("gpt-5.6-luna", transport=transport), requests(1), "write", job)
    assert reply.cost_usd == pytest.approx((200 * 0.2 + 800 * 0.25 + 100 * 1.2) / 1e6)


@given(st.text(st.characters(exclude_categories=())))
@example("§ 1 é 😀")
@example("§ \ud83d")
def test_a_request_is_ascii_that_reads_back_as_it_would_with_python_s_json(text):
    body = encode({"content": text})
    assert body.isascii()
    assert parse(body) == json.loads(json.dumps({"content": text}))
