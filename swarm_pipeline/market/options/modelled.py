"""A chain that never existed: SPY's options as its close and the VIX suggest them."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache, cached_property

from swarm_pipeline.core import calendar
from swarm_pipeline.core.options import Contract, OptionQuote, Right
from swarm_pipeline.core.rounding import rounded
from swarm_pipeline.market.options import greeks

TICKER = "SPY"
WEEKS_LISTED = 53
AT_THE_MONEY = 0.84  # of the VIX, which also counts the dearer far puts
SLOPE, CURVE = -0.20, 0.035  # of volatility, for each deviation from the spot
SMILE = (-4.0, 1.5)  # deviations, beyond which it is flat
LEAST_HALF_SPREAD, HALF_SPREAD = 0.01, 0.005  # in dollars, and of the price


class ModelledChain:
    """A chain that is priced from the VIX.

    Expiries are weekly, and strikes a dollar apart. The forward is taken to be the spot.
    """

    ticker, modelled = TICKER, True

    def __init__(self, day: date, spot: float, vix: float) -> None:
        self.date, self.spot, self._volatility = day, spot, AT_THE_MONEY * vix / 100
        self._quotes: dict[Contract, OptionQuote] = {}

    @cached_property
    def expiries(self) -> list[date]:
        friday = self.date + timedelta(days=(4 - self.date.weekday()) % 7)
        return [_last_session_by(friday + timedelta(weeks=week)) for week in range(WEEKS_LISTED)]

    def strikes(self, expiry: date, right: Right) -> Sequence[float]:
        return range(math.ceil(self.spot / 2), math.ceil(self.spot * 1.5))

    def forward(self, expiry: date) -> float:
        return self.spot

    def quote(self, contract: Contract) -> OptionQuote:
        if contract not in self._quotes:
            value = greeks.value(contract, self.spot, self._deviation(contract))
            half = LEAST_HALF_SPREAD + HALF_SPREAD * (value - contract.intrinsic_value(self.spot))
            self._quotes[contract] = OptionQuote(max(rounded(value - half, 2), 0.0), rounded(value + half, 2))
        return self._quotes[contract]

    def delta(self, contract: Contract) -> float:
        return greeks.delta(contract, self.spot, self._deviation(contract))

    def _deviation(self, contract: Contract) -> float:
        central = self._volatility * greeks.root_years(contract.expiry, self.date)
        away = min(max(math.log(contract.strike / self.spot) / central, SMILE[0]), SMILE[1]) if central else 0
        return central * (1 + SLOPE * away + CURVE * away**2)


@cache
def _last_session_by(day: date) -> date:
    shut = day <= calendar.LAST_DAY and not calendar.is_trading_day(day)
    return calendar.shift(day, -1) if shut else day
