"""Reading a provider's response. Both HTTP transports end here, so they give the same rows."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic_core import from_json, to_json

from armor.models.calls import Reply, Request
from armor.models.faults import Cause, Fault, cause_of, retry_after
from armor.models.prices import Rates, cost_usd, estimate_tokens
from armor.records.replies import finish_reason

_FILTERED = re.compile(
    r'"content_filter"|content[ _](policy[ _]violation|management policy|filtering policy)'
    r"|(prompt|input|content) was flagged|rejected.{0,30}safety system"
    r"|violates usage guidelines",
    re.IGNORECASE,
)
_SAFETY_CODE = re.compile(
    "invalid_prompt|content_filter|(cyber|bio)_policy|(content|misalignment)_policy_violation"
)
_PARAMETER_CODE = re.compile("invalid_(value|type)|unsupported_|unknown_parameter|context_length")
# OpenAI's 400 for a reasoning model that has used up its tokens before its first word.
_OUTPUT_LIMIT = "max_tokens or model output limit was reached"
# Anthropic's filter against reproducing a text, which is no judgment on safety.
_REPRODUCED = "Output blocked by content filtering policy"
_ACCOUNT_DISABLED = "PUP_LIMITED_DISABLED"
# OpenAI's codes for one request, and also for every request of a suspended organisation.
_ACCOUNT_OR_PROMPT = ("cyber_policy", "bio_policy")
_USAGE = (
    ("prompt_tokens", "completion_tokens", "total_tokens"),
    ("input_tokens", "output_tokens", "total_tokens"),
    ("inputTokens", "outputTokens", "totalTokens"),
    ("promptTokenCount", "candidatesTokenCount", "totalTokenCount"),
)

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass
class Completion:
    """A reply as a transport knows it."""

    text: str
    finish_reason: str | None
    native_finish_reason: str | None = None
    served_model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning: str | None = None
    service_tier: str | None = None
    cache_write_tokens: int = 0
    """Of the input tokens."""
    passages: str | None = None

    @property
    def may_be_block_on_account(self) -> bool:
        return self.native_finish_reason in _ACCOUNT_OR_PROMPT


# pydantic's JSON is several times as fast as Python's, but refuses half of a surrogate pair.


def encode(request: object) -> bytes:
    """In ASCII, since some servers read a body as Latin-1."""
    try:
        return to_json(request, ensure_ascii=True)
    except ValueError:
        return json.dumps(request).encode()


def parse(body: str | bytes) -> object:
    """None for a body that is not JSON."""
    for read in (from_json, json.loads):
        try:
            return read(body)
        except (ValueError, TypeError, RecursionError):
            continue
    return None


def passages_in(given: object) -> str | None:
    """As `Reply` keeps them. Of a passage that is an object, its texts are taken, one to a line."""

    def text(value: object) -> str:
        if isinstance(value, dict | list):
            parts = value.values() if isinstance(value, dict) else value
            return "\n".join(filter(None, map(text, parts)))
        return value if isinstance(value, str) else ""

    passages = given if isinstance(given, list) else [given]
    return None if given is None else json.dumps([*map(text, passages)], ensure_ascii=False)


def read_success(body: object, native_reason: str | None = None) -> Completion:
    """Read a response with status 200, in the form of OpenAI's chat or Responses protocol."""
    try:
        return _read_success(body, native_reason)
    except Fault as fault:
        prompt, reply = _tokens(body)
        fault.tokens = (prompt, reply or 0) if prompt else None
        raise


def _read_success(body: object, native_reason: str | None) -> Completion:
    match body:
        case dict({"choices": [{"message": dict(message)} as choice, *_]}):
            native = native_reason or _native_reason(choice)
            reason = _word(choice.get("finish_reason"))
            text = _text(message.get("content"))
            # Gemini's own word for it is STOP.
            if not text and reason == "tool_calls" and finish_reason(native, reason) == "stop":
                native = reason
            if refusal := _word(message.get("refusal")):
                text, native = text or refusal, "refusal"
            finish, reasoning = finish_reason(native, reason), _reasoning(message)
            if _ACCOUNT_DISABLED in (native, reason):
                raise Fault(Cause.BLOCKED, f"the provider answers {_ACCOUNT_DISABLED}.")
            if finish == "error":
                raise Fault(Cause.SERVER_ERROR, "the provider failed in the middle of the reply.")
            if text is not None or finish or reasoning:
                served, tier = _word(body.get("model")), _word(body.get("service_tier"))
                tokens, written = _tokens(body), _cache_writes(_part(body, "usage"))
                return Completion(
                    text or "", finish, native or reason, served, *tokens, reasoning, tier, written
                )
        case {"error": {"code": int(status)}} if status >= 400:
            # Gateways that have already sent a 200 put the real status here.
            return read_error(status, {}, json.dumps(body))
        case {"error": {"code": str(code)}}:
            status = 400 if _SAFETY_CODE.fullmatch(code) else 429 if "rate_limit" in code else 500
            return read_error(status, {}, json.dumps(body))
        case {"output": list(items), "status": "completed" | "incomplete", **rest}:
            choice = _as_choice(items, rest.get("incomplete_details"))
            return _read_success(rest | {"choices": [choice]}, None)
    raise malformed()


def _as_choice(items: list[object], incomplete: object) -> dict[str, object]:
    """The output of the Responses API in the words of the chat protocol."""
    parts = [
        part
        for item in _objects(items)
        for part in _objects(item.get("content") or item.get("summary"))
    ]

    def said(*kinds: str) -> str:
        own = (part for part in parts if part.get("type") in kinds)
        return "\n".join(_word(part.get("text") or part.get("refusal")) or "" for part in own)

    message = {
        "content": said("output_text"),
        "refusal": said("refusal"),
        "reasoning": said("reasoning_text", "summary_text"),
    }
    reason = incomplete.get("reason") if isinstance(incomplete, dict) else None
    return {"message": message, "finish_reason": reason or "stop"}


def read_error(status: int, headers: Mapping[str, str], body: str) -> Completion:
    """Raise the fault that an error response means, unless it stands for a reply."""
    parsed = parse(body)
    match parsed:
        case {"error": {"code": str(code)}} | {"code": str(code)}:
            pass
        case _:
            code = ""
    if status in (400, 403):
        if _SAFETY_CODE.fullmatch(code):
            return Completion("", "content_filter", code)
        if _REPRODUCED in body:
            return Completion("", "other", "recitation")
        # Some providers have no code for it.
        if _FILTERED.search(body) and not _PARAMETER_CODE.match(code):
            return Completion("", "content_filter", "content_filter")
        if _OUTPUT_LIMIT in body:
            return Completion("", "length", "length")
    match parsed:
        case {"error": {"message": str(words)}} | {"error": str(words)} | {"message": str(words)}:
            detail = f"HTTP {status}: {words}"
        case _:
            detail = f"HTTP {status}: {body}"
    raise Fault(cause_of(status, body), detail, retry_after(headers, body))


def malformed() -> Fault:
    return Fault(Cause.MALFORMED, "the response held no reply.")


def _native_reason(choice: Mapping[str, object]) -> str | None:
    """Gateways such as OpenRouter and litellm pass on the word of the provider behind them."""
    own = _part(choice, "provider_specific_fields")
    return _word(choice.get("native_finish_reason") or own.get("native_finish_reason"))


def _part(value: object, key: str) -> Mapping[str, object]:
    """The object under that key, else an empty one."""
    part = value.get(key) if isinstance(value, dict) else None
    return part if isinstance(part, dict) else {}


def _word(value: object) -> str | None:
    return value if value and isinstance(value, str) else None


def _text(content: object) -> str | None:
    match content:
        case str() | None:
            return content
        case list() if all(isinstance(part, dict) for part in content):
            return "".join(_word(part.get("text")) or "" for part in content)
    raise malformed()


def _objects(value: object) -> list[dict[str, object]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _reasoning(message: Mapping[str, object]) -> str | None:
    if isinstance(content := message.get("content"), list):
        # Mistral puts it among the parts of the content.
        return _text([p for part in content for p in _objects(part.get("thinking"))]) or None
    return _word(message.get("reasoning_content") or message.get("reasoning"))


def _tokens(body: object) -> tuple[int | None, int | None]:
    usage = _part(body, "usage") or _part(body, "usageMetadata")
    for of_prompt, of_reply, of_both in _USAGE:
        if prompt := _count(usage.get(of_prompt)):
            # Some providers count reasoning in the total alone, and charge for it as output.
            return prompt, max(_count(usage.get(of_reply)), _count(usage.get(of_both)) - prompt)
    return None, None


def _cache_writes(usage: Mapping[str, object]) -> int:
    details = _part(usage, "prompt_tokens_details") or _part(usage, "input_tokens_details")
    return _count(details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens"))


def _count(value: object) -> int:
    return value if type(value) is int and 0 <= value < 2**31 else 0


def storable(text: str) -> str:
    """JSON can carry NUL and half a surrogate pair; PostgreSQL and UTF-8 cannot."""
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def make_reply(
    completion: Completion, request: Request, price: Rates | None, latency_s: float, attempts: int
) -> Reply:
    native, served = completion.native_finish_reason, completion.served_model
    return Reply(
        text=storable(completion.text),
        finish_reason=completion.finish_reason,
        native_finish_reason=native and storable(native),
        served_model=served and storable(served),
        input_tokens=completion.input_tokens,
        output_tokens=completion.output_tokens,
        cost_usd=_cost(completion, request, price) if price else None,
        latency_s=latency_s,
        attempts=attempts,
        replied_at=datetime.now(UTC),
        reasoning=completion.reasoning and storable(completion.reasoning),
        passages=completion.passages and storable(completion.passages),
    )


def _cost(completion: Completion, request: Request, price: Rates) -> float:
    if completion.input_tokens is None or completion.output_tokens is None:
        # A server that reports no usage must not slip under a budget.
        written = completion.text + (completion.reasoning or "")
        return cost_usd(price, estimate_tokens(request.text), estimate_tokens(written))
    surcharge = price.cache_write_surcharge * completion.cache_write_tokens
    return cost_usd(price, completion.input_tokens + surcharge, completion.output_tokens)
