"""What all sections of a configuration have in common."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError, PydanticUseDefault

from armor.errors import did_you_mean

_RANGE = re.compile(r"([0-9]{1,9})(?:\s*[-–—]\s*([0-9]{1,9}))?")


STORED = {"stored": True}
"""The context in which a manifest's configuration is read. It is data, from any release, so an
unknown key is left out, and what a user's file would be refused for is let through."""


class TypedInt(int):
    typed: str


class TypedFloat(float):
    """A number of a YAML file, with its spelling there, for the keys that take text."""

    typed: str


class ConfigSection(BaseModel):
    """A mapping whose keys are all known. A key's docstring is its entry in the reference."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
        hide_input_in_errors=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: object, info: ValidationInfo) -> object:
        if is_stored(info) and isinstance(data, dict):
            return {key: value for key, value in data.items() if key in cls.model_fields}
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                hint = did_you_mean(str(key), cls.model_fields)
                raise PydanticCustomError(
                    "unknown_key",
                    "unknown key.{hint}",
                    {"key": key, "hint": hint or f" Known here: {', '.join(cls.model_fields)}."},
                )
        return data

    @model_validator(mode="before")
    @classmethod
    def _leave_out_blank_keys(cls, data: object) -> object:
        """`models:` with every entry commented out is as good as no `models:`."""
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}

    @field_validator("*", mode="wrap")
    @classmethod
    def _pass_over_retired_values(
        cls, value: object, validate: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> object:
        try:
            return validate(value)
        except ValidationError:
            if is_stored(info) and not cls.model_fields[str(info.field_name)].is_required():
                raise PydanticUseDefault from None
            raise

    @classmethod
    def stored(cls, data: object) -> Self:
        return cls.model_validate(data, context=STORED)


def is_stored(info: ValidationInfo) -> bool:
    return info.context == STORED


def beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    try:
        return (folder / path.expanduser()).resolve()
    except RuntimeError as error:
        raise ValueError(f"{path} leads nowhere: {error}") from error


def _checked_pages(pages: object) -> str | None:
    if pages is None:
        return None
    text = ", ".join(map(str, pages)) if isinstance(pages, list) else str(pages)
    parse_pages(text)
    return text


Pages = Annotated[str | None, BeforeValidator(_checked_pages)]
_AsTyped = BeforeValidator(lambda value: getattr(value, "typed", value))
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), _AsTyped]
RelativePath = Annotated[Path, _AsTyped, AfterValidator(beside_the_file)]
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


def parse_pages(text: str) -> list[range]:
    """The ranges of PDF pages, counted from 1, that `text` names."""
    ranges = []
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        match = _RANGE.fullmatch(part)
        if not match:
            raise ValueError(f'"{part}" is not a page or a range. Write them like "1-40, 55".')
        first, last = int(match[1]), int(match[2] or match[1])
        if first < 1:
            raise ValueError(f'"{part}" starts before the first page. Pages count from 1.')
        if last < first:
            raise ValueError(f'"{part}" ends before it starts. Did you mean "{last}-{first}"?')
        ranges.append(range(first, last + 1))
    if not ranges:
        raise ValueError('no page is named. Write pages like "1-40, 55", or leave the key out.')
    return ranges
