"""The places of a model entry that may hold a credential, and `${NAME}` to keep one out of it."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from armor.ids import digest

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
HIDDEN = re.compile(r"hidden-[0-9a-f]{8}")
SECRET_NAME = re.compile(
    r"api[-_]?key|authorization|secret|password|credentials|(^|[-_])(ad|session|access)[-_]token$",
    re.IGNORECASE,
)

_SECRET_GROUP = re.compile(
    r"headers$|^((extra|default)_query|auth|authentication|cookies)$", re.IGNORECASE
)
_MAY_BE_SECRET = re.compile(r"(key|token|auth|cookie|passwd)$", re.IGNORECASE)
_ONLY_VARIABLES = re.compile(rf"((Bearer|Basic|Token) )?({VARIABLE.pattern}:?)+", re.IGNORECASE)
_PLACE = re.compile(r"\{(prompt|system|messages)\}")
_ADDRESS = re.compile(r"[\w+]+://\S+")
_USER_PART = re.compile(r"(?<=://)[^/?]*(?=@)")
_QUERY_ITEM = re.compile(r"(?<=[?&])(?!api-version=)([^=&]*=(?!=|$))?([^&]+)")
# Some keys, such as gsk_... and hf_..., would pass for the name of a variable.
_KEY_LIKE = re.compile(r"\W|(?=[^_]*[0-9])[^_]{16}|(?=.*[a-z])(?=.*[A-Z])[^_]{16}|[a-z].*[0-9]{4}")
_PATH = re.compile(r"^((?:[^/]*//)?+[^/?]*)(/[^?]*)")
_HOST = re.compile(r"(?<=://)[^/]*")
LONG_KEY = re.compile(r"(?=.*[0-9]|.*[a-z].*[A-Z].*[A-Z])[^$\s]{16,}")
# The only texts that are stored as they are. What these lists lack is hidden, and not leaked.
_PROTOCOL_STEP = re.compile(r"v[0-9]((alpha|beta)[0-9]?)?|api|openai|deployments|chat|completions")
_SETTING = re.compile(
    r"(reasoning_)?effort|verbosity|thinking_?[lL]evel|service_tier|api_version|stop|model|role"
    r"|type|tool_choice|category|threshold"
)
_RANDOM = re.compile(r"(?=.+[0-9A-Z_-])\S{12,}")

Change = Callable[[str], str]


def change_texts(entry: Mapping[str, Any], change: Change) -> dict[str, Any]:
    """An entry's keys, with its credentials changed, and each text that could be one."""

    def in_json(value: Any, name: str) -> Any:
        match value:
            case dict():
                return {key: in_json(item, key) for key, item in value.items()}
            case list():
                return [in_json(item, name) for item in value]
            case str() if not (_PLACE.fullmatch(value) or _SETTING.fullmatch(name)):
                return change(value)
        return value

    keys = {k: in_json(v, k) if k in ("params", "request") else v for k, v in entry.items()}
    if isinstance(address := keys.get("api_base"), str):
        keys["api_base"] = _in_path(address, change)
    return change_secrets(keys, change)


def change_secrets(entry: Mapping[str, Any], change: Change) -> dict[str, Any]:
    """An entry's keys, with each value changed that its name or place marks as a credential."""
    keys = dict(entry)
    for name in keys.keys() & {"params", "request"}:
        keys[name] = _in_json(keys[name], change, secret=False)
    if isinstance(address := keys.get("api_base"), str):
        keys["api_base"] = _in_address(address, change)
    if isinstance(variable := keys.get("api_key_env"), str) and is_pasted_key(variable):
        keys["api_key_env"] = change(variable)
    return keys


def is_pasted_key(name: str) -> bool:
    return name not in os.environ and bool(_KEY_LIKE.search(name))


def looks_random(value: str) -> bool:
    """No honest reply would hold it. Other values of headers may be ordinary words."""
    return bool(_RANDOM.fullmatch(value))


def hide(value: str) -> str:
    """What is stored for it: enough to tell whether another value is the same, and no more."""
    if not value or from_environment(value) or HIDDEN.fullmatch(value):
        return value
    return f"hidden-{digest(value)[:8]}"


def hide_path(address: str, api_base: str | None) -> str:
    """An address as it was reached, less its path, and its host if a variable supplied that."""
    host = _HOST.search(address)
    if host and api_base and VARIABLE.search(api_base) and host[0] not in api_base:
        address = hide_host(address)
    return _in_path(address, hide)


def hide_host(address: str) -> str:
    return _HOST.sub(lambda host: hide(host[0]), address, count=1)


def hide_in_config(value: Any) -> Any:
    """For a stored configuration, which an earlier release wrote whole."""
    if isinstance(value, list):
        return [hide_in_config(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() >= {"name", "model"}:
        return change_texts(value, hide)
    return {key: hide_in_config(item) for key, item in value.items()}


def from_environment(value: object) -> bool:
    return isinstance(value, str) and bool(_ONLY_VARIABLES.fullmatch(value))


def expand(value: Any) -> Any:
    """JSON with each `${NAME}` replaced. A variable that is not set counts as empty."""
    match value:
        case dict():
            return {key: expand(item) for key, item in value.items()}
        case list():
            return [expand(item) for item in value]
        case str():
            return VARIABLE.sub(lambda name: os.environ.get(name[1], "").strip(), value)
    return value


def expand_address(address: str) -> str:
    def quoted(part: str) -> str:
        return VARIABLE.sub(lambda name: quote(expand(name[0]), safe=""), part)

    return str(expand(_in_address(address, quoted)))


def _in_json(value: Any, change: Change, secret: bool) -> Any:
    match value:
        case dict():
            return {k: _in_json(v, change, secret or _is_secret(k, v)) for k, v in value.items()}
        case list():
            return [_in_json(item, change, secret) for item in value]
        case str() | int() | float() if secret and not _PLACE.fullmatch(str(value)):
            return change(str(value))
        case str() if _ADDRESS.fullmatch(value) and not _PLACE.search(value):
            return _in_address(value, change)
    return value


def _is_secret(key: str, value: object) -> bool:
    if SECRET_NAME.search(key) or _SECRET_GROUP.search(key):
        return True
    return isinstance(value, str) and bool(_MAY_BE_SECRET.search(key)) and not _PLACE.search(value)


def _in_address(address: str, change: Change) -> str:
    server, mark, query = address.partition("?")
    server = _USER_PART.sub(lambda user: change(user[0]), server, count=1)
    server = _in_path(server, lambda step: change(step) if LONG_KEY.fullmatch(step) else step)
    return server + _QUERY_ITEM.sub(lambda item: (item[1] or "") + change(item[2]), mark + query)


def _in_path(address: str, change: Change) -> str:
    def steps(path: str) -> str:
        return "/".join(s if _PROTOCOL_STEP.fullmatch(s) else change(s) for s in path.split("/"))

    return _PATH.sub(lambda parts: parts[1] + steps(parts[2]), address)
