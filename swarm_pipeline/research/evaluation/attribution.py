"""Who backed the trades, and what the gate turned away."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from swarm_pipeline.analysts.signals import Signals
from swarm_pipeline.market.feature import Grid
from swarm_pipeline.market.grids import divide
from swarm_pipeline.market.view import MarketView
from swarm_pipeline.pipeline.wide_vote import WideVote
from swarm_pipeline.research.evaluation.basket import cells_of
from swarm_pipeline.research.evaluation.summary import Contribution, Refusals


def contributions(
    view: MarketView, signals: Iterable[Signals], trades: pd.DataFrame, rows: Grid | None = None
) -> tuple[Contribution, ...]:
    """Shares each trade among the analysts who backed it, by score times confidence. The largest excess comes first.

    `rows` are those of the view on which the trades opened, where their days do not say.
    """
    days, columns = cells_of(view, trades.rename(columns={"opened": "date"}))
    days = (days if rows is None else rows) - view.window.start
    priced = _priced((view.last_bar("close") if rows is None else view.price)[view.window])
    spoken: Counter[str] = Counter()
    convictions: dict[str, Grid] = defaultdict(lambda: np.zeros(len(trades)))
    for part, said in signals.by_part() if isinstance(signals, WideVote) else [(np.arange(view.shape[1]), signals)]:
        places, has_price = pd.Index(part).get_indexer(columns), priced.take(part, axis=1)
        cells = days[places >= 0], places[places >= 0]
        for each in said:
            spoken[each.analyst] += int(np.count_nonzero(has_price & ~np.isnan(each.score)))
            convictions[each.analyst][places >= 0] = each.score[cells] * each.confidence[cells]
    backing = np.fmax([each * trades.side.to_numpy() for each in convictions.values()], 0)
    shares = np.nan_to_num(divide(backing, backing.sum(axis=0)))
    found = [
        Contribution(
            analyst=name,
            coverage=spoken[name] / np.count_nonzero(priced),
            trades=np.count_nonzero(share),
            profit=(share * trades.profit).sum(),
            excess=(share * trades.excess).sum(),
        )
        for name, share in zip(convictions, shares, strict=True)
    ]
    return tuple(sorted(found, key=lambda each: -each.excess))


def _priced(prices: Grid) -> Grid:
    """Where there is a price. With no bars at all, as with option chains alone, everywhere counts."""
    priced: Grid = ~np.isnan(prices)
    return priced if priced.any() else ~priced


def refusals(orders: pd.DataFrame) -> tuple[Refusals, ...]:
    """The refusals by rule, commonest first. Each rule's example is the order with the fewest other objections."""
    counts: dict[str, int] = {}
    examples: dict[str, str] = {}
    by_rules = orders[orders.status == "refused"].groupby("rules").reason.agg(["size", "first"])
    for rules, count, example in sorted(by_rules.itertuples(), key=lambda row: row[0].count(",")):
        for rule in rules.split(","):
            counts[rule] = counts.get(rule, 0) + count
            examples.setdefault(rule, example)
    ranked = sorted(counts, key=lambda rule: -counts[rule])
    return tuple(Refusals(rule=rule, orders=counts[rule], example=examples[rule]) for rule in ranked)
