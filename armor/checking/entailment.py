"""Whether a passage says what a statement says, by a local model."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from armor.errors import InputError
from armor.ids import digest
from armor.models.embeddings import fastest_on_cpu, load_local, open_cache

if TYPE_CHECKING:
    import torch
    from sentence_transformers import CrossEncoder

_MOST_TOKENS = 320


class Entailment(NamedTuple):
    entails: float
    contradicts: float


def weigh(model: str, cache_folder: Path, passage: str, statement: str) -> Entailment:
    """Scores are cached by content, which is how a stopped check resumes."""
    key = digest(model, (passage, statement))
    with open_cache(cache_folder, "entailment", "yes REAL, no REAL") as database, database:
        if not (row := database.execute("SELECT yes, no FROM v1 WHERE key = ?", [key]).fetchone()):
            encoder, columns = load(model)
            # On a processor, a batch's padding costs more than the batch saves.
            pair = [(passage, statement)]
            scores = encoder.predict(pair, apply_softmax=True, show_progress_bar=False)
            row = scores[0, columns].tolist()
            database.execute("INSERT OR IGNORE INTO v1 VALUES (?, ?, ?)", [key, *row])
    return Entailment(*row)


@cache
def load(model: str) -> tuple["CrossEncoder", list[int]]:
    """Also which of its outputs are entailment and contradiction."""
    import torch
    from sentence_transformers import CrossEncoder

    dtype = torch.float32 if torch.cuda.is_available() else fastest_on_cpu()
    settings = {"max_length": _MOST_TOKENS, "model_kwargs": {"dtype": dtype}}
    encoder = load_local(CrossEncoder, model, "entailment", "entailment_model", **settings)
    labels = {str(name).lower(): int(n) for n, name in encoder.model.config.id2label.items()}
    if not {"entailment", "contradiction"} <= labels.keys():
        raise InputError(f'entailment_model: "{model}" has no labels for entailment.')
    for name, layer in encoder.named_modules():
        if name.endswith(("query_proj", "key_proj")):
            _remember_positions(layer)
    return encoder, [labels["entailment"], labels["contradiction"]]


def _remember_positions(layer: "torch.nn.Module") -> None:
    """DeBERTa projects its table of positions anew for each pair, which is a quarter of its work.

    Only that table is longer than a pair, so a model that has none is left as it was.
    """
    project = layer.forward
    table: list[torch.Tensor] = []

    def forward(rows: "torch.Tensor") -> "torch.Tensor":
        if rows.shape[-2] > _MOST_TOKENS and not table:
            table.append(project(rows))
        return table[0] if rows.shape[-2] > _MOST_TOKENS else project(rows)

    layer.forward = forward
