"""Finding the sentences of the sources that fit a statement, by meaning and by rare words."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from armor.checking import words
from armor.checking.documents import Document, Sentence
from armor.models.embeddings import Vectors, embed


class Passages:
    def __init__(self, documents: Sequence[Document], model: str, cache_folder: Path) -> None:
        self.sentences = [sentence for each in documents for sentence in each.sentences]
        self._embedding = model, cache_folder
        self._sizes = [len(each.sentences) for each in documents]
        self._holding: list[dict[str, list[int]]] = [defaultdict(list) for _ in documents]
        for document, holding in zip(documents, self._holding, strict=True):
            for sentence in document.sentences:
                for stem in words.stems(f"{sentence.heading} {sentence.wording}"):
                    holding[stem].append(sentence.position)

    @cached_property
    def vectors(self) -> Vectors:
        return embed([each.wording for each in self.sentences], *self._embedding)

    def fits(self, statement: str, vector: Vectors) -> dict[Sentence, float]:
        """Of each sentence: mostly its cosine, and partly the rare words that it shares."""
        # Not `@`, whose threads go on spinning and take a core from the entailment model.
        cosines = np.einsum("ij,j->i", self.vectors, vector) if self.sentences else 0
        fits = 0.65 * cosines + 0.35 * self._shared(statement)
        return dict(zip(self.sentences, fits.tolist(), strict=True))

    def with_its_words(self, statement: str, share: float, most: int) -> list[Sentence]:
        """The best of those that have at least this share of them. No model is needed."""
        shared = self._shared(statement)
        best = sorted(np.flatnonzero(shared >= share), key=lambda position: -shared[position])
        return [self.sentences[position] for position in best[:most]]

    def _shared(self, statement: str) -> Vectors:
        """A word weighs by its rarity in each document, and little if it is never used there."""
        stems, parts = words.stems(statement), []
        for size, holding in zip(self._sizes, self._holding, strict=True):
            weights = {
                stem: math.log(1 + size / len(holding[stem])) if stem in holding else 1.5
                for stem in stems
            }
            shared, total = np.zeros(size, np.float32), sum(weights.values())
            for stem, weight in weights.items():
                shared[holding.get(stem, [])] += weight / total
            parts.append(shared)
        return np.concatenate(parts)
