import pytest

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.setup import half_made


def test_options_beat_the_environment_which_beats_the_files(tmp_path, monkeypatch):
    (tmp_path / "swarm.toml").write_text('tickers = ["aapl"]\nbroker = "alpaca"\n[limits]\nmax_position = 0.05\n')
    (tmp_path / ".env").write_text("SWARM_ALLOW_SHORTS=1\nSWARM_BROKER=alpaca\n")
    monkeypatch.setenv("SWARM_BROKER", "simulated")
    settings = Home.open(tmp_path, tickers="msft, brk.b,MSFT").settings
    assert settings.tickers == ("BRK-B", "MSFT")
    assert settings.broker == "simulated"
    assert (settings.limits.max_position, settings.limits.max_sector, settings.limits.allow_shorts) == (0.05, 0.3, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[limits]\nmax_postion = 0.05", "limits.max_postion: no such setting"),
        ("[limits]\nmax_position = 8", "limits.max_position: .* less than or equal to 1"),
        ("[limits]\nmax_position = nan", "limits.max_position"),
        ("limits = 3", "limits"),
        ('preset = "swign"', "no preset 'swign'"),
        ("tickers = [", "not valid TOML"),
        ("tickers = 5", "tickers"),
        ("tickers = [5]", "tickers"),
        ('tickers = ["A\'; DROP"]', "is not a ticker"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "swarm.toml").write_text(text)
    with pytest.raises(SwarmError, match=message):
        Home.open(tmp_path)


def test_a_key_without_a_model_is_flagged(tmp_path, monkeypatch):
    assert not list(half_made(Home.open(tmp_path)))
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert "SWARM_LLM_MODEL" in next(half_made(Home.open(tmp_path)))


def test_toml_has_no_null_so_a_word_turns_the_trail_off(home):
    (home.path / "swarm.toml").write_text('[limits]\ntrail = "none"\n')
    assert Home.open().settings.limits.trail is None
