import pytest


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    # Imported late: they load litellm, which `make quick` does without.
    from armor.models.batches import account, batcher

    monkeypatch.setattr(batcher, "FIRST_LOOK_S", 0.005)
    monkeypatch.setattr(batcher, "LONGEST_LOOK_S", 0.02)
    monkeypatch.setattr(account, "GRACE_S", 0.05)


@pytest.fixture(params=["openai", "anthropic", "gemini"])
def protocol(request):
    return request.param


@pytest.fixture
def batched(provider, protocol):
    """Makes the entry of a model that is asked in batches, for each protocol."""
    # For a Gemini model that it does not know, litellm writes a schema into the prompt.
    name = "gemini-3.5-flash" if protocol == "gemini" else "m"
    return lambda **changes: provider.model(name, protocol, **{"batch": True} | changes)
