"""How much of the equity an opinion deserves."""

from collections.abc import Mapping
from operator import mul

from swarm_pipeline.consensus.result import Opinion
from swarm_pipeline.core.quote import Market
from swarm_pipeline.core.settings.limits import Limits


def target_weight(ticker: str, opinion: Opinion, market: Market, book: Mapping[str, float], limits: Limits) -> float:
    """A signed share of equity: the cap, cut for weak conviction, for volatility and for likeness to `book`."""
    if opinion.weight is not None:
        return opinion.weight
    conviction = 0.5 + 0.5 * min(abs(opinion.score) / limits.full_size_score, 1)
    volatility = market.volatility(ticker)
    calm = 0.5 if volatility is None else limits.full_size_volatility / max(volatility, limits.full_size_volatility)
    crowding = max(opinion.lean * _correlation_with(ticker, market, book), 0) if limits.correlation_cut else 0
    return opinion.lean * limits.max_position * conviction * calm * (1 - limits.correlation_cut * crowding)


def _correlation_with(ticker: str, market: Market, book: Mapping[str, float]) -> float:
    """Weighted by the other holdings' signed values, so that a hedge is not cut."""
    others = {**book, ticker: 0.0}.values() if ticker in book else book.values()
    gross = sum(map(abs, others))
    return float(sum(map(mul, others, market.correlation(ticker, tuple(book))))) / gross if gross else 0.0
