"""The body of a response: of a bounded size, and as one JSON object even if it was streamed."""

import json
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import AsyncIterable
from typing import Any

from armor.files import MEGABYTE
from armor.models.completions import parse
from armor.models.faults import Cause, Fault

MAX_MEGABYTES = 50

_EVENT_STREAM = re.compile(rb"\s*(data|event|id|retry)?:")
_TEXTS = ("content", "refusal", "reasoning_content", "reasoning")


async def read_body(chunks: AsyncIterable[bytes]) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > MAX_MEGABYTES * MEGABYTE:
            break
    return whole_body(bytes(body))


def whole_body(body: bytes) -> bytes:
    if len(body) > MAX_MEGABYTES * MEGABYTE:
        raise Fault(Cause.TOO_LARGE, f"the response has more than {MAX_MEGABYTES} MB.")
    body = body.removeprefix(BOM_UTF8)
    return json.dumps(_joined(body)).encode() if _EVENT_STREAM.match(body) else body


def _joined(stream: bytes) -> object:
    """The chunks of OpenAI's chat protocol as the response that they add up to."""
    events = [line[5:].strip() for line in stream.splitlines() if line.startswith(b"data:")]
    response: dict[str, Any] = {}
    ending: dict[str, Any] = {}
    texts = defaultdict(list)
    for chunk in map(parse, events):
        if not isinstance(chunk, dict):
            continue
        if chunk.get("error"):
            return {"error": chunk["error"]}
        response |= {key: value for key, value in chunk.items() if value}
        match chunk:
            case {"choices": [dict(choice), *_]}:
                ending |= {key: value for key, value in choice.items() if value}
                delta = choice.get("delta")
                for key in _TEXTS if isinstance(delta, dict) else ():
                    if isinstance(text := choice["delta"].get(key), str):
                        texts[key].append(text)
    if not (ending.get("finish_reason") or b"[DONE]" in events):
        raise Fault(Cause.DROPPED, "the stream ended before the reply did.")
    message = {"role": "assistant"} | {key: "".join(parts) for key, parts in texts.items()}
    choices = [ending | {"index": 0, "message": message}]
    return response | {"object": "chat.completion", "choices": choices}
