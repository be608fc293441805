import pytest

from armor.checking import entailment
from armor.config import Config


@pytest.mark.slow
def test_remembered_positions_change_no_score(tmp_path, monkeypatch):
    model = Config().entailment_model
    pair = "Sailors shall be fed daily.", "Sailors get food."
    entailment.weigh(model, tmp_path / "first", *reversed(pair))
    remembering = entailment.weigh(model, tmp_path / "remembering", *pair)
    layers = entailment.load(model)[0].named_modules()
    changed = [layer for name, layer in layers if name.endswith(("query_proj", "key_proj"))]
    assert changed
    for layer in changed:
        monkeypatch.delitem(vars(layer), "forward")
    assert remembering == entailment.weigh(model, tmp_path / "plain", *pair)
