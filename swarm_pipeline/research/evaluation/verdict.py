"""Does it work? Judged on net returns over the exposure-matched basket, so that a rising market is no edge."""

import pandas as pd

from swarm_pipeline.market.feature import Grid
from swarm_pipeline.research.evaluation.significance import CONFIDENCE, weigh
from swarm_pipeline.research.evaluation.summary import Evidence, Judgement, Verdict

FEWEST_DAYS_INVESTED = 126
WORTHWHILE_SHARPE = 0.5


def excess_returns(daily: pd.DataFrame) -> Grid:
    excess: Grid = (daily.net_return - daily.basket_return).to_numpy()
    return excess


def judge(excess: Grid, trials: int) -> Judgement:
    evidence = weigh(excess, trials)
    verdict, reason = _decide(evidence, invested=int((excess != 0).sum()))
    return Judgement(verdict=verdict, reason=reason, evidence=evidence)


def on_modelled_prices(judgement: Judgement) -> Judgement:
    """What a model of prices pays out is the model's doing."""
    verdict: Verdict = "inconclusive" if judgement.verdict == "edge" else judgement.verdict
    reason = f"The option prices are modelled, so no edge can be shown. {judgement.reason}"
    return Judgement(verdict=verdict, reason=reason, evidence=judgement.evidence)


def _decide(found: Evidence, invested: int) -> tuple[Verdict, str]:
    if invested < FEWEST_DAYS_INVESTED or found.deflated_sharpe is None:
        return "inconclusive", f"It was invested on {invested} days, and a verdict needs {FEWEST_DAYS_INVESTED}."
    assert found.excess_return is not None and found.excess_low is not None and found.sharpe_high is not None
    result = (
        f"After costs it {'beat' if found.excess_return > 0 else 'trailed'} a basket of the same tickers and exposure "
        f"by {abs(found.excess_return):.1%} a year (90% interval {found.excess_low:+.1%} to {found.excess_high:+.1%})"
    )
    tries = f"{found.trials:,} trial{'s' * (found.trials > 1)}"
    if found.excess_low > 0 and found.deflated_sharpe >= CONFIDENCE:
        return "edge", f"{result}, which is more than luck explains in {tries}."
    if found.excess_return <= 0:
        return "no_edge", f"{result}."
    if found.sharpe_high < WORTHWHILE_SHARPE:
        return "no_edge", f"{result}, which rules out a Sharpe ratio as high as {WORTHWHILE_SHARPE}."
    return "inconclusive", f"{result}, which luck could explain in {tries}."
