"""Finding what is wrong with model entries before a server starts or a call is made."""

import os
import symtable
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path

from armor.config import Config, ModelEntry
from armor.config.credentials import HIDDEN
from armor.config.entries import is_address
from armor.errors import InputError, did_you_mean
from armor.models import catalogue
from armor.models.prices import price_of
from armor.models.providers import (
    IN_PROCESS,
    OWN_SYSTEMS,
    address,
    api_key,
    batch_protocol,
    chat_address,
    key_variable,
    unset_variables,
)
from armor.models.templates import lost_part
from armor.models.transports.baseline import BASELINES
from armor.terminal import log

_NOT_PARAMETERS = {
    "api_base": "Set api_base on the entry itself.",
    "base_url": "Set api_base on the entry itself.",
    "timeout": "Set timeout on the entry itself.",
    "model": "Set model on the entry itself.",
    "max_retries": "Set retries at the top of the file.",
    "num_retries": "Set retries at the top of the file.",
    "messages": "The prompt is fixed.",
    "mock_response": "A reply must come from the model.",
    "stream": "A model that only streams is asked for a stream by itself.",
}
_NOTICE = timedelta(days=30)
_FULLY_LISTED = ("anthropic", "gemini", "openai", "together_ai")


def check_models(config: Config, entries: Iterable[ModelEntry], *, keys: bool = True) -> None:
    """Raise one error that names every fault of these entries. Other entries are not looked at.

    `keys` is off where nothing is called, or where a worker with its own environment calls.
    """
    entries = list(entries)
    faults = [
        f"{config.place(model)}.{fault}"
        for model in entries
        for fault in _faults(model, config, keys)
    ]
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))
    for model in entries:
        for doubt in _doubts(model):
            _warn_once(config.file, f"{model.name}: {doubt}")
    if config.ledger:
        _check_ledger(config.ledger, config.file)


@lru_cache
def _warn_once(file: Path, warning: str) -> None:
    """Once for each configuration, though a command checks its models at several steps."""
    log.warning("%s", warning)


def _doubts(model: ModelEntry) -> Iterator[str]:
    if model.provider in (*IN_PROCESS, *OWN_SYSTEMS):
        return
    listed, today = catalogue.facts(model), datetime.now(UTC).date()
    end = listed.get("deprecation_date")
    if end and end <= str(today + _NOTICE):
        retired = "was retired" if end <= str(today) else "will be retired"
        yield f'by litellm\'s list, "{model.model}" {retired} on {end}. Choose a newer model.'
    elif not listed and model.provider in _FULLY_LISTED and not address(model):
        yield f'"{model.model}" is not in litellm\'s list: it may be retired, misspelt or new.'
    prefix = catalogue.provider_of(model).upper()
    if os.environ.get(f"{prefix}_BASE_URL") and not address(model):
        yield f"{prefix}_BASE_URL is not read, so the provider itself is asked. Set api_base."
    if model.provider == "together_ai" and not model.token_limit:
        yield "Together may cut a reply at 2,048 tokens, reasoning included. Set params.max_tokens."


def _faults(model: ModelEntry, config: Config, keys: bool) -> Iterator[str]:
    if model.provider != "http" and (model.request or model.reply or model.passages):
        yield (
            "model: `request`, `reply` and `passages` are for a service. "
            "Write `model: http/service`."
        )
    if model.batch and not batch_protocol(model):
        yield (
            f'batch: no batch service is known for "{model.model}". There is one for `openai/`, '
            "also with the api_base of a server that copies its protocol, and through litellm for "
            "`anthropic/` and `gemini/`. Remove `batch`."
        )
    elif model.batch and "?" in (address(model) or ""):
        yield "batch: an address with a query takes no batches. Remove one of the two."
    if fault := _id_fault(model, config):
        yield f"model: {fault}"
    elif any(map(HIDDEN.fullmatch, model.texts)):
        yield (
            f'model: the texts in the params, request and api_base of "{model.name}" may be '
            "credentials, and are not stored with a run. Put its entry back in the configuration, "
            "as it was."
        )
    elif model.provider not in IN_PROCESS:
        if keys:
            yield from _key_faults(model)
        yield from (_system_faults if model.provider in OWN_SYSTEMS else _request_faults)(model)
        yield from _account_faults(model, config)
        if config.budget_usd is not None and price_of(model) is None:
            yield (
                f'price: "{model.model}" has no known price, and budget_usd needs one. Add it in '
                "USD per million tokens, like `price: {input: 0.15, output: 0.60}`."
            )


def _id_fault(model: ModelEntry, config: Config) -> str | None:
    name = model.provider_model
    match model.provider:
        case _ if not name:
            return f'"{model.model}" names no model after its prefix.'
        case "baseline" if name not in BASELINES:
            return f'there is no baseline "{name}". Choose from: {", ".join(BASELINES)}.'
        case "baseline" if model not in config.models:
            return "a baseline only picks an option, so it belongs under `models`."
        case "rules" if model in config.models or model == config.categoriser:
            return "a `rules/` model only writes questions, so it belongs under `writers`."
        case "local" if name.startswith(("/", ".", "~")) and not Path(name).is_dir():
            return f"there is no folder {name}."
        case "python":
            return _function_fault(*model.function)
        case "http" | "local" | "baseline" | "rules" | "openai" | "anthropic" | "gemini":
            return None
    return _provider_fault(model)


def _function_fault(file: Path, name: str) -> str | None:
    """The file is read, and not run."""
    try:
        source = decode_source(file.read_bytes())
        names = symtable.symtable(source, str(file), "exec").get_identifiers()
    except OSError as error:
        return f"{file} cannot be read: {error.strerror}."
    except (SyntaxError, ValueError) as error:
        return f"{file} is not valid Python: {error}."
    if name in names or "import *" in source:
        return None
    hint = did_you_mean(name, names) or f" Write `def {name}(messages)` there."
    return f'{file} has no "{name}".{hint}'


def _system_faults(model: ModelEntry) -> Iterator[str]:
    if model.provider == "python":
        for key in ("params", "api_base"):
            if getattr(model, key):
                yield f"{key}: a function is given the messages alone. Set this in its file."
        return
    examples = {
        "api_base": "http://127.0.0.1:9000/ask",
        "request": '{query: "{prompt}"}',
        "reply": "result.text",
    }
    for key, example in examples.items():
        if not getattr(model, key):
            yield f"{key}: a service needs it, like `{key}: {example}`."
    if model.request and (fault := lost_part(model.request, ["user"])):
        yield f"request: {fault}"
    for name, value in model.params.items():
        if name != "extra_headers" or not isinstance(value, dict):
            yield f"params.{name}: a service is sent its `request`, and a mapping `extra_headers`."


def _provider_fault(model: ModelEntry) -> str | None:
    if model.provider in catalogue.providers():
        return None
    if not model.provider and (catalogue.facts(model) or model.transport == "direct"):
        return None
    hint = did_you_mean(model.provider, [*IN_PROCESS, *OWN_SYSTEMS, *catalogue.providers()])
    return (
        f'"{model.model}" does not start with a known provider.{hint} For a server with OpenAI\'s '
        f'protocol write "openai/{model.model}", and for Hugging Face "local/{model.model}".'
    )


def _key_faults(model: ModelEntry) -> Iterator[str]:
    unset = unset_variables(model)
    for place, name in unset:
        yield f'{place}: {name} is not set. Export it, or remove "{model.name}".'
    if (key := api_key(model)) and not (key.isascii() and key.isprintable()):
        variable = key_variable(model)
        yield f"api_key_env: {variable} holds a character that no key has. Copy the key again."
    if model.api_base and not unset and not is_address(address(model) or ""):
        yield "api_base: with its variables, it is no address like http://127.0.0.1:8000/v1."


def _request_faults(model: ModelEntry) -> Iterator[str]:
    if model.transport == "direct" and not chat_address(model):
        yield "api_base: `transport: direct` needs the address of a server with OpenAI's protocol."
    for name in ("extra_body", "extra_headers"):
        if not isinstance(model.params.get(name, {}), dict):
            yield f"params.{name}: expected keys and values, like `key: value`."
    for name in model.params.keys() & _NOT_PARAMETERS:
        yield f"params.{name}: is not a request parameter here. {_NOT_PARAMETERS[name]}"


def _account_faults(model: ModelEntry, config: Config) -> Iterator[str]:
    others = [*config.models, *config.writers, *(config.verifiers or ()), config.categoriser]
    shared = [other for other in others if other and other.account == model.account]
    limit = min(filter(None, (other.requests_per_minute for other in shared)), default=None)
    if model.account and limit and model.requests_per_minute != limit:
        yield (
            f'requests_per_minute: another model of the account "{model.account}" has {limit:g}. '
            "Give each of them the account's limit."
        )


def _check_ledger(url: str, file: Path) -> None:
    from armor.storage.database import connect

    try:
        connect(url).dispose()
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
