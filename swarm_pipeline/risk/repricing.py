"""An entry is decided on the last close and sent later. This gives the gate the price of that later moment."""

from datetime import date

from msgspec.structs import replace

from swarm_pipeline.core.orders import Action
from swarm_pipeline.core.quote import Quote
from swarm_pipeline.core.settings.execution import ExecutionSettings
from swarm_pipeline.portfolio.exits import to_tick


def repriced(
    quote: Quote, action: Action, price: float, day: date, decided_at: float | None, settings: ExecutionSettings
) -> Quote:
    """`quote` at the market's `price`, with a limit through the spread. Far from `decided_at`, it is refused."""
    drift, problem = price / decided_at - 1.0 if decided_at else 0.0, quote.problem
    if abs(drift) > settings.max_price_drift:
        problem = "; ".join(filter(None, (problem, f"its price has moved {drift:+.1%} since the decision")))
    through = (quote.spread_bp or 0.0) / 2.0 + settings.limit_margin_bp
    limit = to_tick(price * (1.0 + action.sign * through / 1e4))
    return replace(quote, price=price, priced_on=day, fresh=True, problem=problem, limit=limit)
