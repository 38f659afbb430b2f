from datetime import date

import numpy as np
import pytest
from sklearn.covariance import ledoit_wolf

from swarm_pipeline.consensus.result import Opinion
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.portfolio.methods import BUILT_IN
from swarm_pipeline.portfolio.sizing import fitted, worth_trading
from swarm_pipeline.research.backtest import backtest, plan
from swarm_pipeline.store.tables.book import ORDERS
from swarm_pipeline_tests.builders import market

BULLS = dict.fromkeys("ABCD", Opinion(0.5, 1, 1))
OWN = """from swarm_pipeline.portfolio import PortfolioMethod
method = PortfolioMethod("mine", lambda opinions, market, limits: {})
"""


def test_equal_weight_and_inverse_volatility_take_unknown_and_still_prices_with_care():
    on = market(volatilities={"A": 0.1, "B": 0.4, "C": None, "D": 0.0})
    assert BUILT_IN["equal"].sizes(BULLS, on, Limits()) == dict.fromkeys("ABCD", 1)
    sizes = BUILT_IN["inverse_volatility"].sizes(BULLS, on, Limits())
    assert list(sizes.values()) == pytest.approx([0.5, 0.125, 0.1, 1])


def test_risk_parity_gives_each_position_the_same_share_of_the_variance():
    noise = np.random.default_rng(0).normal(size=(63, 5))
    moves, volatility = noise[:, :4] + noise[:, 4:] * [2, 2, 0.5, -1], np.array([0.2, 0.2, 0.2, 0.5])
    on = market(moves=dict(zip("ABCD", moves.T, strict=True)), volatilities=dict(zip("ABCD", volatility, strict=True)))
    sizes = np.array(list(BUILT_IN["risk_parity"].sizes(BULLS, on, Limits()).values()))
    covariance = ledoit_wolf(moves / moves.std(axis=0))[0] * np.outer(volatility, volatility)
    parts = sizes * (covariance @ sizes)
    assert parts / parts.sum() == pytest.approx([0.25] * 4, abs=1e-6)


def test_targets_share_what_a_cap_or_the_empty_slots_leave():
    sizes, groups = {"A": 1, "B": 0.25, "C": 0.25}, [(["A"], 100), (list("ABC"), 240)]
    assert fitted(sizes, groups, 100, empty_slots=0) == pytest.approx({"A": 100, "B": 70, "C": 70})
    assert fitted(sizes, groups, 100, empty_slots=1) == pytest.approx({"A": 100, "B": 25, "C": 25})


def test_a_holding_inside_the_band_trades_only_to_make_room_or_to_use_idle_money():
    targets, groups = dict.fromkeys("ABCN", 60), [(list("ABCN"), 240)]
    assert worth_trading(targets, {"A": 80, "B": 75, "C": 60, "N": 60}, groups, 25) == set()
    assert worth_trading(targets, {"A": 80, "B": 75, "C": 60}, groups, 25) == {"A", "N"}
    assert worth_trading(targets, {"A": 40, "B": 45, "C": 60, "N": 60}, groups, 25) == {"A"}


def test_a_users_method_sizes_a_backtest_binds_its_book_and_is_blamed_for_its_faults(generated_home):
    (folder := generated_home.path / "portfolio").mkdir()

    def run(sizes, name="mine"):
        (folder / "mine.py").write_text(OWN.format(sizes))
        return backtest(plan(Home.open(limits={"sizing": name, "max_positions": 30}), date(2024, 12, 2)))

    found = run("dict.fromkeys(opinions, 0.5)")
    first = found.replay.tables[ORDERS].query("status == 'approved'").iloc[0]
    assert 4000 - first.price < first.quantity * first.price <= 4000
    assert run("dict.fromkeys(opinions, 1)").run.book.name != found.run.book.name
    for sizes, complaint in {"dict.fromkeys(opinions, float('nan'))": "from 0 to 1", "1 / 0": "line 2"}.items():
        with pytest.raises(SwarmError, match=complaint):
            run(sizes)
    with pytest.raises(SwarmError, match="conviction, equal, inverse_volatility, risk_parity, mine"):
        run("{}", "mien")
