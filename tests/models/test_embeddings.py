import pytest

from armor.config.settings import DEFAULT_EMBEDDING_MODEL
from armor.errors import InputError
from armor.models import embeddings
from armor.models.embeddings import embed


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / "embeddings.sqlite").write_text("not a database" * 100)
    with pytest.raises(InputError, match=r"embeddings\.sqlite: .* may be deleted"):
        embed(["a stem"], "any", tmp_path)


def test_a_cache_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cache: cannot be written to: Not a directory"):
        embed(["a stem"], "any", tmp_path / "file" / "cache")


@pytest.mark.slow
def test_a_cached_model_is_loaded_without_a_word_to_the_hub(monkeypatch):
    from huggingface_hub import get_session

    def refuse(session, request, **_):
        pytest.fail(f"The hub is asked for {request.url.path}.")

    embed(["This downloads it, if need be."], DEFAULT_EMBEDDING_MODEL)
    embeddings._load.cache_clear()
    # Its user agent is made from a list that it fetches, once in a while.
    monkeypatch.setattr("huggingface_hub.file_download.build_hf_headers", pytest.fail)
    monkeypatch.setattr(type(get_session()), "send", refuse)
    assert embed(["a stem"], DEFAULT_EMBEDDING_MODEL).shape == (1, 384)


@pytest.mark.slow
def test_the_vectors_are_the_library_s_own_on_any_processor():
    from sentence_transformers import SentenceTransformer

    texts = ["A guard shall count the blankets in every store before winter.", "No."]
    plain = embeddings.cached_first(SentenceTransformer, DEFAULT_EMBEDDING_MODEL)
    expected = plain.encode(texts, normalize_embeddings=True)
    assert embed(texts, DEFAULT_EMBEDDING_MODEL) == pytest.approx(expected, abs=1e-6)


def test_a_model_whose_vocabulary_has_not_come_is_not_taken_for_cached(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    snapshot = tmp_path / "models--some--model" / "snapshots" / "main"
    snapshot.mkdir(parents=True)
    asked = []
    for file in ("config.json", "tokenizer.json"):
        (snapshot / file).touch()
        asked.append(embeddings.cached_first(lambda name, **_: name, "some/model"))
    assert asked == ["some/model", str(snapshot)]
