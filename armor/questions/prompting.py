"""What writers and verifiers are sent, which is in prompts/, and the JSON that they return."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from armor.english import words
from armor.errors import InputError
from armor.files import check_file, read_text
from armor.ids import digest
from armor.records.replies import without_reasoning
from armor.schemas import LETTERS

FOLDER = Path(__file__).with_name("prompts")
_MOST_MEGABYTES = 1
# A configuration, and so a prompt, may come from someone else.
_environment = ImmutableSandboxedEnvironment(
    loader=FileSystemLoader(FOLDER), undefined=StrictUndefined, trim_blocks=True
)

_OBJECT_START = re.compile(r"""\{\s*["']""")
_STRING_OR_BRACE = re.compile(r"""["](?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|["'{}]""", re.DOTALL)
_NOT_WORDING = re.compile(r"\\u....|\\[bfnrt]|null|none|[^a-z0-9]")
_LONGEST_REPAIRED = 20_000
# A failed start may be read to the end of the reply, so their number is bounded.
_MOST_STARTS = 64
# Models put raw line breaks inside strings.
_decoder = json.JSONDecoder(strict=False)

LABEL = r"(?:option\s+)?[(\[]*([A-J])(?:[.):\]]+|\s+[-–—])"
_LETTER = re.compile(rf"(?:option\s+)?([A-J])|{LABEL}\s*(.*)", re.IGNORECASE | re.DOTALL)


def render(name: str, replacement: Path | None = None, /, **values: object) -> str:
    """`replacement` is a user's file, to take the place of the built-in prompt."""
    text = template_text(name, replacement)
    try:
        return _compiled(text).render(values)
    except TemplateSyntaxError as error:
        raise InputError(f"{replacement or name}: line {error.lineno}: {error.message}") from error
    except Exception as error:
        if not replacement:
            raise
        raise InputError(
            f"{replacement}: cannot be filled in: {error}. It may use: {', '.join(values)}."
        ) from error


def template_text(name: str, replacement: Path | None = None) -> str:
    if not replacement:
        return (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    check_file(replacement, _MOST_MEGABYTES)
    return read_text(replacement)


def checksum(name: str, replacement: Path | None = None) -> str:
    """Covers clause.txt, which any prompt may include, and those that follow ours for writing."""
    others = ["clause", *(["draft", "sort", "rank"] if name == "write" and not replacement else [])]
    return digest(template_text(name, replacement), *map(template_text, others))


@lru_cache(maxsize=16)
def _compiled(text: str) -> Template:
    return _environment.from_string(text)


def find_object(reply: str, key: str) -> dict[str, Any] | None:
    """The last whole object that has `key`, among fences, prose and reasoning.

    Its keys are lower-cased. An object that was cut off is never completed by guessing.
    """
    text = without_reasoning(reply)
    found, position = None, 0
    for _ in range(_MOST_STARTS):
        start = _OBJECT_START.search(text, position)
        if not start:
            break
        position = start.start() + 1
        try:
            value, end = _object_at(text, start.start())
            # Half of a surrogate pair is legal in JSON, and cannot be stored.
            json.dumps(value, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            continue
        fields = {name.strip().lower(): field for name, field in value.items()}
        if key in fields and not isinstance(fields[key], dict):
            found, position = fields, end
    return found


def _object_at(text: str, start: int) -> tuple[dict[str, Any], int]:
    """And where it ends. Slips of punctuation, like `True`, `\\'` or a last comma, are mended."""
    with suppress(json.JSONDecodeError):
        return _decoder.raw_decode(text, start)
    import json_repair

    depth = 0
    for mark in _STRING_OR_BRACE.finditer(text, start, start + _LONGEST_REPAIRED):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if mark[0] in ("'", '"'):
            break
        if not depth:
            written = text[start : mark.end()]
            value = json_repair.loads(written, skip_json_loads=True)
            # It also guesses, and then adds words or drops them.
            both = written, json.dumps(value, ensure_ascii=False)
            if (
                isinstance(value, dict)
                and len({_NOT_WORDING.sub("", t.lower()) for t in both}) == 1
            ):
                return value, mark.end()
            break
    raise ValueError("no whole object")


def letter_of(answer: object, options: Sequence[str]) -> str | None:
    """The option meant by a letter, an option's text, or both if they agree.

    A number is not read, since models count from 0 and from 1.
    """
    if not isinstance(answer, str):
        return None
    letters = LETTERS[: len(options)]
    by_words = {
        tuple(words(option)): letter for letter, option in zip(letters, options, strict=True)
    }
    match = _LETTER.fullmatch(answer.strip())
    if match:
        letter, rest = (match[1] or match[2]).upper(), tuple(words(match[3] or ""))
        if letter in letters and (not rest or by_words.get(rest) == letter):
            return letter
    return by_words.get(tuple(words(answer)))


def chosen_by_verifier(prompt: str, reply: str, options: Sequence[str]) -> tuple[str, str] | None:
    """The letter that it gave, and the option that stood under that letter in its prompt."""
    shown = [
        max(options, key=lambda option: prompt.rfind(f"\n{letter}. {option}\n"))
        for letter in LETTERS[: len(options)]
    ]
    if sorted(shown) != sorted(options):
        return None
    letter = letter_of((find_object(reply, "unambiguous") or {}).get("answer"), shown)
    return (letter, shown[LETTERS.index(letter)]) if letter else None
