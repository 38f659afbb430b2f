import sys

from swarm_pipeline.store.validation import _deferring


def test_a_deferred_module_is_imported_only_when_it_is_used(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    with _deferring("colorsys"):
        import colorsys

    assert "colorsys" not in sys.modules
    assert colorsys.rgb_to_hsv(1, 0, 0) == (0, 1, 1)
    assert sys.modules["colorsys"] is not colorsys
