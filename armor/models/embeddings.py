"""Sentence embeddings, cached by text. The model is loaded only for a text that is new."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from armor.errors import InputError
from armor.ids import digest
from armor.terminal import bar, log

if TYPE_CHECKING:
    import torch
    from sentence_transformers import SentenceTransformer

Vectors = NDArray[np.float32]
T = TypeVar("T")

_CHUNK = 128
_BATCH = 16
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "spiece.model", "tokenizer.model")


def embed(texts: Sequence[str], model: str, cache_folder: Path | None = None) -> Vectors:
    """One unit vector for each text. `model` is a Hugging Face id or a folder."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    with open_cache(cache_folder) as database:
        vectors = _look_up(database, texts, model)
        if missing := sorted(set(texts) - vectors.keys()):
            encoder = _load(model)
            # Texts of as many tokens share a batch. By their characters, a seventh is padding.
            missing.sort(key=lambda text: encoder.preprocess([text])["input_ids"].numel())
            with bar("Embedding", len(missing), _CHUNK) as advance:
                for start in range(0, len(missing), _CHUNK):
                    chunk = missing[start : start + _CHUNK]
                    vectors.update(zip(chunk, _encoded(chunk, encoder), strict=True))
                    with database:
                        database.executemany(
                            "INSERT OR IGNORE INTO v1 VALUES (?, ?)",
                            [(digest(model, text), vectors[text].tobytes()) for text in chunk],
                        )
                    advance(len(chunk))
    return np.stack([vectors[text] for text in texts])


def _encoded(texts: list[str], encoder: "SentenceTransformer") -> Iterator[Vectors]:
    """A batch at a time, or the library would sort them again by their characters."""
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        encoded = encoder.encode(batch, normalize_embeddings=True, show_progress_bar=False)
        yield from np.asarray(encoded, np.float32)


def remembered(texts: Sequence[str], model: str, cache_folder: Path) -> Vectors | None:
    """The vectors if every one is in the cache. Never loads the model."""
    if not cache_folder.is_dir():
        return None
    with open_cache(cache_folder) as database:
        vectors = _look_up(database, texts, model)
    return np.stack([vectors[text] for text in texts]) if vectors.keys() == set(texts) else None


def _look_up(database: sqlite3.Connection, texts: Sequence[str], model: str) -> dict[str, Vectors]:
    query = "SELECT vector FROM v1 WHERE key = ?"
    rows = {text: database.execute(query, [digest(model, text)]).fetchone() for text in texts}
    return {text: np.frombuffer(row[0], np.float32) for text, row in rows.items() if row}


@contextmanager
def open_cache(
    folder: Path | None, name: str = "embeddings", columns: str = "vector BLOB"
) -> Iterator[sqlite3.Connection]:
    """A local model's results, in the table `v1`, by `key`."""
    file = folder / f"{name}.sqlite" if folder else ":memory:"
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written to: {error.strerror}.") from error
    try:
        with closing(sqlite3.connect(file, timeout=60)) as database:
            database.execute(f"CREATE TABLE IF NOT EXISTS v1 (key TEXT PRIMARY KEY, {columns})")
            yield database
    except sqlite3.DatabaseError as error:
        raise InputError(f"{file}: {error}. It is only a cache, and may be deleted.") from error


def cached_first(load: Callable[..., T], name: str, **settings: object) -> T:
    """Given a name, Hugging Face's loaders call the hub even with `local_files_only`."""
    with suppress(OSError, ValueError, TypeError):
        if folder := cached_folder(name):
            return load(str(folder), local_files_only=True, **settings)
    return load(name, **settings)


def cached_folder(name: str) -> Path | None:
    """Of a model that has been downloaded. It is named for the model's revision."""
    from huggingface_hub import try_to_load_from_cache

    # Where its vocabulary has not come yet, a tokenizer loads all the same, and knows no word.
    found = (try_to_load_from_cache(name, file) for file in _VOCABULARIES)
    return next((Path(file).parent for file in found if isinstance(file, str)), None)


def fastest_on_cpu() -> "torch.dtype":
    """bfloat16 is two or three times faster on a processor that has it, and slower on any other."""
    import torch

    has_it = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.bfloat16 if has_it else torch.float32


def load_local(load: Callable[..., T], model: str, kind: str, key: str, **settings: object) -> T:
    """`key` is the setting that names the model."""
    log.info("Loading the %s model %s", kind, model)
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return cached_first(load, model, **settings)
    except (OSError, ValueError) as error:
        raise InputError(
            f'The {kind} model "{model}" could not be loaded: {error}\n'
            f"Set {key} to a Hugging Face id or, with no network, to a model's folder."
        ) from error


@cache
def _load(model: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    encoder: SentenceTransformer = load_local(
        SentenceTransformer, model, "embedding", "dedup.model"
    )
    _use_avx512_on_amd(encoder)
    return encoder


def _use_avx512_on_amd(model: "torch.nn.Module") -> None:
    """Torch multiplies with MKL, which leaves it unused there. oneDNN is up to twice as fast."""
    import torch

    has = torch.cpu.get_capabilities()
    has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    if not (has_onednn and has.get("avx512_f") and "AMD" in has["cpu_name"]):
        return

    def forward(weights: list[torch.Tensor], values: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(values.to_mkldnn(), *weights).to_dense()

    for layer in model.modules():
        if type(layer) is torch.nn.Linear and layer.weight.type() == "torch.FloatTensor":
            weights = [each.detach().to_mkldnn() for each in layer.parameters()]
            layer.forward = partial(forward, weights)  # type: ignore[method-assign]
