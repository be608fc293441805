"""Keeping keys out of all that is stored or shown. Providers echo them, and URLs can hold them."""

import json
import os
import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from yarl import URL

from armor.config import ModelEntry
from armor.config.credentials import LONG_KEY, hide_path, looks_random
from armor.models.completions import Completion, storable
from armor.models.faults import Cause, Fault
from armor.models.providers import address, api_key, basic_login, key_variable

_HIDDEN = "[key]"
_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_SECRET_IN_TEXT = re.compile(r"(key=|Bearer )[^\s&\"']+", re.IGNORECASE)
_KEY_PART = re.compile(r"[0-9][A-Za-z]+[0-9]|[A-Za-z][0-9]+[A-Za-z-]|[^\W_]{16}")
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# A shorter value, such as "EMPTY" for a local server, is an ordinary word.
_SHORTEST_SECRET = 12
_SHORTEST_WORD = 4
_LONGEST_DETAIL = 400


class Redaction:
    """For all that one model returns."""

    def __init__(self, model: ModelEntry) -> None:
        self._model = model
        # Those that no honest reply would hold. A header's value may be an ordinary phrase.
        keys = [s for s in _secrets(model) if s == api_key(model) or looks_random(s)]
        keys += [text for text in _texts(model) if _is_no_name(text)]
        self._keys = [key for key in keys if len(key) >= _SHORTEST_SECRET]
        self._label = lru_cache(lambda label: label and _hide(label, model))

    def hide_in(self, given: Completion) -> None:
        for key in self._keys:
            given.text = given.text.replace(key, _HIDDEN)
            given.reasoning = given.reasoning and given.reasoning.replace(key, _HIDDEN)
            given.passages = given.passages and given.passages.replace(key, _HIDDEN)
        given.served_model = self._label(given.served_model)
        given.native_finish_reason = self._label(given.native_finish_reason)

    def of_fault(self, fault: Fault) -> Fault:
        return fault_without_keys(fault, self._model)


def fault_without_keys(fault: Fault, model: ModelEntry) -> Fault:
    """The fault as one short line that is safe to store and to print, with what to do about it."""
    detail = _UNPRINTABLE.sub(" ", _hide(fault.detail, model)).strip()
    detail = storable(detail[:_LONGEST_DETAIL]).rstrip(".")
    return Fault(fault.cause, f"{detail}.{_advice(fault.cause, model)}", fault.retry_after)


def _secrets(model: ModelEntry) -> list[str]:
    """In each form in which a server may echo them, the longest first."""
    given = model.expanded().secrets
    with suppress(ValueError):
        url = URL(address(model) or "")
        given += model.model_copy(update={"api_base": str(url)}).secrets
        given += [url.user or "", url.password or "", basic_login(url) or ""]
    given += [os.environ.get(name, "").strip() for name in model.variables]
    given.append(api_key(model) or "")
    forms = {form for s in given for form in (s, unquote(s), *s.split()[-1:], json.dumps(s)[1:-1])}
    return sorted(forms - {""}, key=len, reverse=True)


def _texts(model: ModelEntry) -> list[str]:
    """All else that is not stored. A deployment's name may be the model's, which is."""
    server = (address(model) or "").partition("?")[0]
    steps = set(server.split("/")) - set(hide_path(server, model.api_base).split("/"))
    texts = [text for text in (*model.expanded().texts, *steps) if text not in model.model]
    return [*texts, *(json.dumps(text)[1:-1] for text in texts)]


def _is_no_name(text: str) -> bool:
    """A reply may well cite "geneva_III_1949.pdf", whose words and figures stand apart."""
    return bool(LONG_KEY.fullmatch(text) and _KEY_PART.search(text))


def _hide(text: str, model: ModelEntry) -> str:
    # litellm finds some providers' credentials itself, so every variable that may be one counts.
    others = [value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    own = _secrets(model) + _texts(model)
    for secret in sorted([*own, *others], key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, _HIDDEN)
        elif secret in own and (len(secret) > _SHORTEST_WORD or secret == api_key(model)):
            text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", _HIDDEN, text)
    return _SECRET_IN_TEXT.sub(rf"\1{_HIDDEN}", text)


def _advice(cause: Cause, model: ModelEntry) -> str:
    match cause:
        case _ if model.provider == "python":
            return ""
        case Cause.WRONG_KEY if variable := key_variable(model):
            return f" Check the key in {variable}."
        case Cause.WRONG_KEY if model.secrets:
            return " Check the entry's headers and address."
        case Cause.WRONG_KEY:
            return " Name the variable that holds the key in api_key_env."
        case Cause.UNKNOWN_MODEL:
            return _where_to_look(model)
        case Cause.PROXY:
            return " Check HTTPS_PROXY, which takes http://user:password@host:port, and NO_PROXY."
        case Cause.BLOCKED:
            return " The account is limited, not the prompt refused. Ask the provider to lift that."
        case Cause.NO_CREDIT:
            return " Add credit to the account, or wait for its allowance."
    return ""


def _where_to_look(model: ModelEntry) -> str:
    if not model.api_base:
        return f' Check the id "{model.model}".'
    parts = urlsplit(address(model) or "")
    if model.provider == "http":
        return " Check api_base, which is the service's whole address."
    if parts.query and model.transport != "direct":
        return " An api_base with a query needs `transport: direct`."
    if model.provider == "openai" and not parts.path.strip("/"):
        return f' Check the id "{model.model}", and api_base, which mostly ends in /v1.'
    return f' Check the id "{model.model}" and api_base.'
