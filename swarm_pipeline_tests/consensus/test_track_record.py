"""Learned weights, on generated markets. A day's weights rest on earlier days, so every day is out of sample."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from swarm_pipeline.analysts.roster import built_in
from swarm_pipeline.consensus.calls import outcomes
from swarm_pipeline.consensus.vote import vote
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.sources.generator import simulate
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS
from swarm_pipeline.store.tables.news import NEWS
from swarm_pipeline_tests.consensus.scripted import inputs, saying

HORIZON = 5


class Market:
    def __init__(self, folder, seed, edge):
        generated = simulate(tickers=60, days=450, seed=seed, edge=edge)
        self.store, self.quality = Store(folder), generated.quality
        for table, rows in generated.frames.items():
            if table is not NEWS:
                self.store.replace(table, rows)
        self.view = self.view_of(-150, -1)
        self.roster = [saying("informed", self.quality / 2), *built_in().values()]

    def view_of(self, first, last):
        days = self.quality.index
        return MarketView(self.store, list(self.quality), days[first].date(), days[last].date(), "SPY")

    def later_returns(self):
        """Over the benchmark's, for the calls of each stored day."""
        return pd.DataFrame(outcomes(self.view, HORIZON)[1]).shift(-HORIZON)


@pytest.fixture(scope="module", params=[(1, 0.4), (2, 1.0)], ids=["an edge", "a large edge"])
def market(request, tmp_path_factory):
    return Market(tmp_path_factory.mktemp("market"), *request.param)


def test_an_informed_analyst_rises_to_the_top_though_others_resemble_it(market):
    assert market.store.versions([FUNDAMENTALS])  # so the investors are partly informed too
    record = inputs(market.view, market.roster).record
    assert record.voice[-1, 0] < 1
    assert record.weight[-1].argmax() == record.weight.mean(axis=0).argmax() == 0


def test_five_copies_count_for_no_more_than_one_and_a_half(market):
    alone = inputs(market.view, market.roster).record.weight
    for place in (0, list(built_in()).index("technical") + 1):
        copies = [replace(market.roster[place], name=f"copy{number}") for number in range(4)]
        weights = inputs(market.view, [*market.roster, *copies]).record.weight
        together = (weights[:, place] + weights[:, -4:].sum(axis=1)) / alone[:, place]
        assert 0.9 < together.min() <= together.max() <= 1.5


def test_the_learned_vote_beats_equal_weights(market):
    later = market.later_returns()[market.view.window].reset_index(drop=True).rank(axis=1)
    learned, equal = (
        pd.DataFrame(vote(inputs(market.view, market.roster, **settings)).score).rank(axis=1).corrwith(later, axis=1)
        for settings in ({}, {"learning_rate": 0, "alike_from": 1})
    )
    assert learned.mean() > equal.mean() > 0


def test_the_leaderboard_tells_a_seer_from_its_opposite(market):
    seen = np.clip(market.later_returns().to_numpy() / 1000, -1, 1)
    every_other = np.where(np.arange(seen.shape[1]) % 2, -seen, np.nan)
    roster = [saying("seer", seen), saying("wrong", every_other)]
    seer, wrong = inputs(market.view_of(-10, -10), roster).record.to_rows().itertuples()
    assert (seer.hit_rate, seer.coverage, wrong.hit_rate, wrong.coverage) == pytest.approx((1, 1, 0, 0.5), abs=0.02)
    assert seer.rank_correlation > 0.99 > -0.99 > wrong.rank_correlation
    assert seer.weight > 1 > wrong.weight > 0


def test_a_call_counts_only_once_it_is_realised(market):
    """It knows the future from the window's first day on, and says nothing before."""
    seen = np.clip(market.later_returns().to_numpy() / 1000, -1, 1)
    seen[: market.view.window.start] = np.nan
    weights = inputs(market.view, [saying("seer", seen)]).record.weight[:, 0]
    assert (weights[:HORIZON] == 1).all()
    assert 1 < weights[2 * HORIZON] < 2 < weights[50]


def test_a_dozen_right_calls_earn_little_weight(market):
    """It is right about one ticker for twelve weeks, and neutral on all the others."""
    later = market.later_returns().to_numpy()
    said = np.zeros(later.shape)
    said[-65:, 0] = np.sign(later[-65:, 0])
    (lucky,) = inputs(market.view_of(-1, -1), [saying("lucky", said)]).record.to_rows().itertuples()
    assert (lucky.calls, lucky.hit_rate) == (12, 1) and lucky.skill > 2
    assert lucky.weight == pytest.approx(np.exp(0.35 * lucky.skill * 0.12), abs=1e-3)


def test_each_analyst_is_judged_over_its_own_horizon(market):
    """Both know the return of the next quarter, and say nothing before the window."""
    seen = np.clip(pd.DataFrame(outcomes(market.view, 63)[1]).shift(-63).to_numpy() / 3000, -1, 1)
    seen[: market.view.window.start] = np.nan
    roster = [replace(saying(f"seer{horizon}", seen), horizon=horizon) for horizon in (5, 63)]
    rows = inputs(market.view, roster).record.to_rows()
    hasty, patient = (rows[rows.analyst == each.name].reset_index() for each in roster)
    assert hasty.calls[62] > 0 == patient.calls[62]
    assert patient.hit_rate.iloc[-1] == 1 > hasty.hit_rate.iloc[-1]
    assert 0 < patient.skill.iloc[-1] < 2  # its few calls overlap, and make little more than one observation


@pytest.mark.parametrize("others", [1, 29])
def test_a_tickers_score_is_the_same_on_any_watchlist_of_up_to_30(market, others):
    tickers, roster = list(market.quality)[: others + 1][::-1], list(built_in().values())
    start, end = (market.quality.index[place].date() for place in (-20, -1))
    alone, listed = (
        vote(inputs(MarketView(market.store, each, start, end, "SPY"), roster)) for each in (tickers[-1:], tickers)
    )
    assert not np.isnan(alone.score).any()
    assert listed.score[:, -1].tolist() == alone.score[:, 0].tolist()


def test_weights_do_not_depend_on_where_a_range_starts(market):
    whole, last_day = (inputs(view, market.roster).record for view in (market.view, market.view_of(-1, -1)))
    assert whole.weight[-1].tolist() == last_day.weight[0].tolist()
