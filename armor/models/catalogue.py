"""What litellm knows of providers and models, read from its files without importing it."""

from datetime import date
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from armor.config import ModelEntry

LISTED_ON = date(2026, 12, 19)
"""When the oldest litellm that pyproject.toml allows was built. Its list has no date of its own."""

_UNLISTED_ROUTES = ("aiohttp_openai", "sagemaker_nova", "vertex_ai_beta")


def facts(model: ModelEntry) -> dict[str, Any]:
    """Empty for a model that is not listed."""
    listed = _models()
    if model.model in listed:
        return listed[model.model]
    # The first providers' models are listed without their prefix.
    bare = listed.get(model.provider_model, {})
    return bare if str(bare.get("litellm_provider")).startswith(model.provider) else {}


def provider_of(model: ModelEntry) -> str:
    """The id's prefix, else the provider that litellm would choose; empty if there is none."""
    return model.provider or facts(model).get("litellm_provider", "")


@cache
def providers() -> frozenset[str]:
    return frozenset(
        [
            *_UNLISTED_ROUTES,
            *_read("provider_endpoints_support_backup.json")["providers"],
            *_read("llms/openai_like/providers.json"),
            *(model.get("litellm_provider", "") for model in _models().values()),
        ]
    ) - {""}


@cache
def _models() -> dict[str, dict[str, Any]]:
    listed = _read("model_prices_and_context_window_backup.json")
    return {
        name: listed.get(row["alias_of"], {}) | row if "alias_of" in row else row
        for name, row in listed.items()
    }


def _read(name: str) -> Any:
    package = find_spec("litellm")
    assert package and package.origin
    return from_json((Path(package.origin).parent / name).read_bytes())


def may_take_shapes(model: ModelEntry) -> bool:
    """A model that is not listed, such as one on the user's own server, is worth a try."""
    if "response_format" in model.params or model.provider in ("python", "http"):
        return False
    listed = facts(model)
    return not listed or bool(listed.get("supports_response_schema"))
