"""The one server in the tests that is not our own."""

from typing import Literal

import pytest
from pydantic import BaseModel

from armor.config import ModelEntry
from armor.models.calls import Request
from tests.llama_cpp import llama_server
from tests.models.asking import ask


class Verdict(BaseModel):
    answer: Literal["A", "B"]


@pytest.mark.slow
def test_both_transports_get_each_reply_once_and_in_its_shape(tmp_path, job):
    asked = [Request.of("What is the capital of France?", str(number)) for number in range(3)]
    asked.append(Request.of("Choose A or B, as JSON.", shape=Verdict))
    with llama_server(tmp_path) as api_base:
        for transport in ("direct", "litellm"):
            entry = {"model": "openai/smol", "api_base": api_base, "transport": transport}
            model = ModelEntry(name=transport, **entry, params={"max_tokens": 16, "temperature": 0})
            *answers, verdict = replies = ask(model, asked, "evaluate", job)
            assert {reply.attempts for reply in replies} == {1}
            assert all("Paris" in reply.text and reply.output_tokens for reply in answers)
            assert Verdict.model_validate_json(verdict.text)
