"""Ids and checksums that come from content, so that they survive a rebuild."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

as_json = json.JSONEncoder(sort_keys=True).encode


def digest(*parts: object) -> str:
    """SHA-256 of JSON values: the same in every process and on every machine."""
    return hashlib.sha256(as_json(parts).encode()).hexdigest()


def digests(first: object, rests: Iterable[str]) -> list[str]:
    """Each is `digest(first, *rest)`, from a list of further parts that is `as_json` already."""
    head = as_json([first])[:-1]
    return [hashlib.sha256(f"{head}, {rest[1:]}".encode()).hexdigest() for rest in rests]


def content_id(*parts: object) -> str:
    return digest(*parts)[:16]


def question_id(clause_id: str | None, stem: str, options: Sequence[str], answer_text: str) -> str:
    """Unchanged by a shuffle of the options."""
    return content_id(clause_id, stem, sorted(options), answer_text)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
