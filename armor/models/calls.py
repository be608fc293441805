"""What goes to a model, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from typing import Any, Literal, TypedDict

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema

from armor.config import Config
from armor.ids import as_json

Purpose = Literal["categorise", "write", "draft", "verify", "evaluate", "grade", "audit", "check"]
Advance = Callable[[int], None]
"""Is told how many more requests have a reply."""


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    ask: str = ""
    """Tells apart calls that have the same messages: each is made, and remembered, on its own."""
    options: tuple[str, ...] = ()
    """The options as shown, for `baseline/` models, which read no prompt."""
    shape: type[BaseModel] | None = None
    """The JSON wanted, for providers with structured output."""

    @classmethod
    def of(cls, prompt: str, *details: Any, **named: Any) -> "Request":
        """One user message."""
        return cls([{"role": "user", "content": prompt}], *details, **named)

    @property
    def prompt(self) -> str:
        """The last message."""
        return self.messages[-1]["content"]

    @property
    def is_plain(self) -> bool:
        return len(self.messages) == 1

    @property
    def text(self) -> str:
        """All the messages, for what takes no roles."""
        return "\n\n".join(message["content"] for message in self.messages)

    @cached_property
    def in_key(self) -> str:
        """Its part in a call's key, which may never change. A run's models share it."""
        sent = self.prompt if self.is_plain else self.messages
        return as_json([sent, self.ask, self.options, self.shape and response_format(self.shape)])


# Not frozen, like `Completion`: that makes one several times as slow to create, at every call.
@dataclass
class Reply:
    text: str
    finish_reason: str | None
    native_finish_reason: str | None
    served_model: str | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    latency_s: float
    attempts: int
    replied_at: datetime
    reasoning: str | None = None
    """What the provider returned in a field of its own. It is never read for an answer."""
    passages: str | None = None
    """Those that a function or a service says it used: a JSON list of texts."""


@dataclass(frozen=True)
class Failure:
    """A call with no reply. It is never a wrong answer, a refusal or a verdict."""

    cause: str
    """A few fixed words to group by, such as "wrong key" or "budget reached"."""
    detail: str
    attempts: int
    cost_usd: float | None = None
    """Of a response that was billed, though it held no reply."""


Outcome = Reply | Failure


@dataclass(frozen=True)
class Job:
    """The build or run that calls are made for. Its budget covers all its resumptions."""

    id: str
    ledger_url: str
    budget_usd: float | None = None
    retries: int = 5
    seed: int = 0
    wait: bool = True
    """For its batches. Otherwise their calls are left without a reply."""
    processes: int = 1
    """That make its calls at once. Each may set aside only its share of the money left."""

    @classmethod
    def of(cls, identity: str, config: Config) -> "Job":
        return cls(identity, config.ledger_url, config.budget_usd, config.retries, config.seed)


class _Strict(GenerateJsonSchema):
    """OpenAI's strict mode wants every key required, and no other allowed."""

    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        shape = super().model_schema(schema)
        return shape | {"required": list(shape["properties"]), "additionalProperties": False}


@cache
def response_format(shape: type[BaseModel]) -> dict[str, Any]:
    schema = shape.model_json_schema(schema_generator=_Strict)
    return {
        "type": "json_schema",
        "json_schema": {"name": shape.__name__, "schema": schema, "strict": True},
    }
