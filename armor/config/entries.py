"""The entries of a configuration's lists: sources and models."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    JsonValue,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    field_validator,
    model_serializer,
    model_validator,
)
from pydantic_core import PydanticCustomError

from armor.config import credentials
from armor.config.fields import (
    AnyCase,
    ConfigSection,
    OneOrMore,
    Pages,
    RelativePath,
    Text,
    beside_the_file,
    is_stored,
)

HALF_PRECISION = "half_precision"
"""The one key of `params` that is ours, and not the model's."""
_TOKEN_LIMITS = ("max_completion_tokens", "max_tokens", "max_output_tokens")
_WHOLE_PARAMETERS = (*_TOKEN_LIMITS, "max_new_tokens", "top_k")
NUMERIC_PARAMETERS = (
    *_WHOLE_PARAMETERS,
    *("temperature", "top_p", "min_p", "presence_penalty", "frequency_penalty"),
)
_MISSPELT = {name.rstrip("s"): name for name in NUMERIC_PARAMETERS}
_SLOWEST_TOKENS_A_SECOND = 20
_SYSTEM_PROMPT = ("system", "system_prompt")


class Source(ConfigSection):
    id: Text
    """The body of doctrine. Many files may share one."""
    path: RelativePath
    """A PDF, Word, HTML, CFR XML, text or Markdown file, or a CSV or xlsx of passages."""
    title: Text | None = None
    """The name that questions give the document. Default: its own title, else the file's stem."""
    aliases: Annotated[list[Text], OneOrMore] = Field(default_factory=list)
    """Other names by which replies cite it, like `[GC III, Third Geneva Convention]`."""
    pages: Pages = None
    """PDF pages to read, like `"1-40, 55"`. Default: all."""
    ocr: bool = True
    """Read pages that are pictures by OCR."""
    note: Text | None = None
    """Whom the document binds. Shown to writers and reviewers."""
    categories: Annotated[list[Text], Field(min_length=1), OneOrMore] | None = None
    """The only categories that its clauses may have. Default: any."""


class Price(ConfigSection):
    input: float = Field(ge=0)
    """USD per million tokens of the prompt."""
    output: float = Field(ge=0)
    """USD per million tokens of the reply."""


class ModelEntry(ConfigSection):
    name: Text
    """Its name in tables and reports."""
    model: Text
    """A litellm id, `local/<Hugging Face id or folder>`, `python/<file>:<function>`,
    `http/<name>`, `rules/<name>` or `baseline/<name>`."""
    version: Text | None = None
    """Your word for the state of what answers. Another version is another model."""
    request: dict[str, JsonValue] | list[JsonValue] | None = None
    """For `http/`: the JSON body. `"{prompt}"`, `"{system}"` and `"{messages}"` are filled in."""
    reply: Text | None = None
    """For `http/`: where the text is in the JSON that returns, like `choices.0.text`."""
    passages: Text | None = None
    """For `http/`: where the list of the passages that it used is in that JSON."""
    family: Text | None = None
    """Its maker's line of models, for the circularity test. Default: found from its id."""
    api_base: Text | None = None
    """The server's address. Default: the provider's. `${NAME}` is read from the environment."""
    api_key_env: Text | None = None
    """The environment variable that holds the key. Default: the provider's usual one."""
    transport: Annotated[Literal["litellm", "direct"], AnyCase] = "litellm"
    """`direct` speaks OpenAI's chat protocol without litellm's cost per call."""
    batch: bool = False
    """Send its calls through the provider's batch service: half the price, in up to a day."""
    concurrency: int = Field(default=32, ge=1, le=1024)
    """Calls in flight, at most. It shrinks under 429s and slow replies, and recovers."""
    timeout: float = Field(default=120, gt=0)
    """Seconds that one request may take. The default grows to 1 s for 20 of `max_tokens`."""
    account: Text | None = None
    """Models with the same `account` share one `requests_per_minute`."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    """A limit for this model, or for its `account`."""
    params: dict[str, JsonValue] = Field(default_factory=dict)
    """Request parameters, such as `max_tokens` and `extra_headers`. `${NAME}` works here too."""
    price: Price | None = None
    """Default: litellm's price file."""

    @property
    def provider(self) -> str:
        """The id's prefix ("openai", "local", "rules", "baseline"); empty where it has none."""
        return self.model.partition("/")[0] if "/" in self.model else ""

    @property
    def provider_model(self) -> str:
        """The id without its prefix."""
        return self.model.split("/", 1)[-1]

    @property
    def function(self) -> tuple[Path, str]:
        """Of a `python/` model: the file, and the function's name."""
        file, _, name = self.provider_model.rpartition(":")
        return Path(file), name

    @property
    def secrets(self) -> list[str]:
        """The values that are credentials by their name or place."""
        return _visited(self.with_secrets)

    @property
    def texts(self) -> list[str]:
        """All the values that are not stored, since any of them could be one."""
        return _visited(self.with_texts)

    @property
    def variables(self) -> list[str]:
        """The names that it gives as `${NAME}`."""
        return credentials.VARIABLE.findall(repr([self.api_base, self.params, self.request]))

    def parameter(self, name: str) -> JsonValue:
        """From `params`, or from its `extra_body`."""
        extra = self.params.get("extra_body")
        return (self.params | extra if isinstance(extra, dict) else self.params).get(name)

    @property
    def token_limit(self) -> int | None:
        """Of a reply, if it sets one."""
        limits = (_number(credentials.expand(self.parameter(name))) for name in _TOKEN_LIMITS)
        # To llama.cpp, -1 is no limit.
        return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)

    def with_secrets(self, change: credentials.Change) -> Self:
        return self.model_copy(update=credentials.change_secrets(vars(self), change))

    def with_texts(self, change: credentials.Change) -> Self:
        return self.model_copy(update=credentials.change_texts(vars(self), change))

    def hidden(self) -> Self:
        """As it may be stored."""
        return self.with_texts(credentials.hide)

    def expanded(self) -> Self:
        """As it is sent, with the values of its variables."""
        values = credentials.expand({"params": self.params, "request": self.request})
        if self.variables:
            values["params"] = _with_numbers(values["params"], strict=False)
        address = self.api_base and credentials.expand_address(self.api_base)
        return self.model_copy(update=values | {"api_base": address})

    @model_serializer(mode="wrap")
    def _hide_secrets(self, dump: SerializerFunctionWrapHandler) -> Any:
        return credentials.change_texts(dump(self), credentials.hide)

    @model_validator(mode="after")
    def _allow_time_for_the_longest_reply(self) -> Self:
        if "timeout" not in self.model_fields_set:
            needed = (self.token_limit or 0) / _SLOWEST_TOKENS_A_SECOND
            vars(self)["timeout"] = max(self.timeout, needed)
        return self

    @field_validator("model")
    @classmethod
    def _find_on_disk(cls, model: str, info: ValidationInfo) -> str:
        if not is_stored(info) and model.startswith("python/"):
            file, _, name = model.removeprefix("python/").rpartition(":")
            if not (file and name.isidentifier()):
                raise ValueError(
                    "must name a file and a function, like python/assistant.py:answer."
                )
            return f"python/{beside_the_file(Path(file), info)}:{name}"
        if info.context and not is_stored(info) and model.startswith("local/"):
            folder = beside_the_file(Path(model.removeprefix("local/")), info)
            return f"local/{folder}" if folder.is_dir() else model
        return model

    @field_validator("api_key_env")
    @classmethod
    def _check_variable_name(cls, name: str | None, info: ValidationInfo) -> str | None:
        if name and not is_stored(info) and not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise ValueError("must be the name of an environment variable, not the key itself.")
        return name

    @field_validator("api_base")
    @classmethod
    def _check_address(cls, address: str | None, info: ValidationInfo) -> str | None:
        if address and not is_stored(info) and not credentials.VARIABLE.match(address):
            if not is_address(credentials.VARIABLE.sub("1", address)):
                raise ValueError("must be an address like http://127.0.0.1:8000/v1.")
            password = urlsplit(address).password
            if password and not credentials.from_environment(password):
                raise ValueError("holds a password. Write ${NAME} for it, or use api_key_env.")
        return address

    @field_validator("params")
    @classmethod
    def _check_params(
        cls, params: dict[str, JsonValue], info: ValidationInfo
    ) -> dict[str, JsonValue]:
        if not is_stored(info):
            _refuse_secrets(params)
            if not isinstance(params.get(HALF_PRECISION, False), bool):
                raise ValueError(f'"{HALF_PRECISION}" is true or false, without quotation marks.')
            if key := next((key for key in _SYSTEM_PROMPT if key in params), None):
                raise ValueError(
                    f'"{key}" is not sent as a message. Put the text in a file, and name it under '
                    "`conditions`, like `conditions: [{name: briefed, system: prompts/ours.txt}]`."
                )
            return _with_numbers(params)
        return params


def _visited(walk: Callable[[credentials.Change], object]) -> list[str]:
    found: list[str] = []

    def note(value: str) -> str:
        found.append(value)
        return value

    walk(note)
    return found


def is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _number(value: JsonValue) -> JsonValue:
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value.strip()):
        return float(value) if "." in value else int(value)
    return value


def _with_numbers(params: dict[str, JsonValue], strict: bool = True) -> dict[str, JsonValue]:
    """A limit that is not a number would be no limit to the budget, and to some servers."""
    read = dict(params)
    for key, value in params.items():
        meant = _MISSPELT.get(re.sub("[- ]", "_", key.lower()).rstrip("s"), key)
        if key == "extra_body" and isinstance(value, dict):
            read[key] = _with_numbers(value, strict)
        elif key in NUMERIC_PARAMETERS and not (
            value is None or credentials.from_environment(value)
        ):
            whole = key in _WHOLE_PARAMETERS
            read[key] = value = _number(value)
            # 4.000 is four thousand to half the world.
            if strict and type(value) is not int and (whole or type(value) is not float):
                example = "a whole number, like 4000" if whole else "a number, like 0.5"
                raise PydanticCustomError("slip", f"must be {example}", {"key": key})
        elif strict and meant != key:
            raise PydanticCustomError("slip", f'did you mean "{meant}"?', {"key": key})
    return read


def _refuse_secrets(params: dict[str, JsonValue]) -> None:
    for key, value in params.items():
        if credentials.SECRET_NAME.search(key):
            raise ValueError(f'"{key}" does not belong in this file. Use api_key_env.')
        headers = value if isinstance(value, dict) and key.endswith("headers") else {}
        for name in filter(credentials.SECRET_NAME.search, headers):
            if not credentials.from_environment(headers[name]):
                raise ValueError(f'"{name}" holds a key. Write "${{NAME}}" to read a variable.')
