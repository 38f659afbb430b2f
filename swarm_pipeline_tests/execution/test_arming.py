import itertools

import pytest

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.execution.arming import LIVE_URL, PAPER_URL, arming, endpoint
from swarm_pipeline.store.account_state import State
from swarm_pipeline.store.accounts import AccountStore
from swarm_pipeline_tests.stand_ins.alpaca_data import KEYS


@pytest.fixture
def resolve(home, monkeypatch):
    """Which endpoint a set-up leads to. Nothing is contacted."""

    def resolve(flag=False, secret=False, study=None, **variables):
        for name, value in (KEYS | {"SWARM_LIVE_SECRET": "s" * 16 * secret} | variables).items():
            monkeypatch.setenv(name, value)
        opened = Home.open(broker="alpaca", execution={"real_money": flag})
        return endpoint(opened, arming(opened, study))

    return resolve


@pytest.mark.parametrize("given", list(itertools.product([False, True], [False, True], [None, "study"])))
def test_real_money_needs_the_flag_the_secret_and_a_study(resolve, given):
    assert resolve(*given).url == (LIVE_URL if all(given) else PAPER_URL)
    if not all(given):
        with pytest.raises(SwarmError, match="not armed"):
            resolve(*given, ALPACA_BASE_URL=f"{LIVE_URL}/v2")


@pytest.mark.parametrize("url", [f"{PAPER_URL}@api.example", f"{PAPER_URL}.example", "http://localhost.example", "x"])
def test_no_other_url_is_taken(resolve, url):
    with pytest.raises(SwarmError, match="neither"):
        resolve(ALPACA_BASE_URL=url)


def test_live_keys_behind_a_local_address_are_not_paper(resolve):
    with pytest.raises(SwarmError, match="not armed"):
        resolve(ALPACA_BASE_URL="http://127.0.0.1:1", ALPACA_API_KEY="AK" + "X" * 18)


def test_a_secret_in_the_homes_files_does_not_arm(resolve, home):
    (home.path / ".env").write_text("SWARM_LIVE_SECRET=" + "s" * 16)
    assert not resolve(True, False, "study").real_money


def test_a_voided_study_leaves_the_way_out_of_a_live_account_open(resolve, home):
    AccountStore(home, "alpaca-live").save(State())
    assert resolve(True, True).real_money and resolve(True, True).exits_only


def test_a_preset_with_its_own_keys_has_its_own_account(resolve):
    assert resolve().account == "alpaca-paper"
    own = resolve(SWING_ALPACA_API_KEY="own-key", SWING_ALPACA_SECRET_KEY="own-secret")
    assert (own.account, own.keys) == ("alpaca-paper-swing", ("own-key", "own-secret")) and "own-" not in repr(own)
