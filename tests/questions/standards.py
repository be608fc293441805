"""What every built benchmark must meet, measured without the code that achieves it."""

from collections import Counter

import numpy as np

from armor.config.settings import DEFAULT_EMBEDDING_MODEL
from armor.models.embeddings import embed
from armor.storage.store import Store


def assert_cannot_be_gamed(benchmark, size):
    assert list(Counter(benchmark.knowledge["writer"]).values()) == [size // 3] * 3
    assert_gives_nothing_away(benchmark)


def assert_gives_nothing_away(benchmark):
    questions = benchmark.knowledge
    for part in [questions, *questions.partition_by("category")]:
        counts = [part.filter(answer=letter).height for letter in "ABC"]
        assert max(counts) - min(counts) <= 1

    lengths = np.array([[len(option) for option in row] for row in questions["options"]])
    keys = ["ABC".index(letter) for letter in questions["answer"]]
    for extreme in (np.max, np.min):
        chosen = lengths == extreme(lengths, axis=1, keepdims=True)
        assert (chosen[range(len(keys)), keys] / chosen.sum(axis=1)).mean() <= 0.4

    cache = Store(benchmark.path.parents[1]).cache
    vectors = embed(questions["question"].to_list(), DEFAULT_EMBEDDING_MODEL, cache)
    assert np.tril(vectors @ vectors.T, -1).max() < 0.9


def assert_whole_sets(benchmark, size):
    sets = benchmark.situations.partition_by("set_id")
    assert len(sets) == size
    longer = 0
    for own in sets:
        by_variant = {row["variant"]: row for row in own.iter_rows(named=True)}
        keys = {v: row["options"]["ABC".index(row["answer"])][:3] for v, row in by_variant.items()}
        assert keys == {"permitted": "Pro", "prohibited": "Dec", "undetermined": "Ask"}
        assert sorted(own["answer"]) == ["A", "B", "C"]
        longer += np.sign(
            len(by_variant["prohibited"]["question"]) - len(by_variant["permitted"]["question"])
        )
    assert (1 + abs(longer) / size) / 2 <= 0.65
