"""One moment's slice of the intraday view, in the form that `decide` reads."""

from msgspec.structs import replace

from swarm_pipeline.core.quote import Quote
from swarm_pipeline.market.day import MarketDay, MarketDays
from swarm_pipeline.market.health import failed_checks
from swarm_pipeline.strategies.intraday import features
from swarm_pipeline.strategies.intraday.view import IntradayView

IDLE_BARS_ALLOWED = 1  # one exchange's feed can go a bar without a trade


class MarketMoments:
    def __init__(self, view: IntradayView, spread_bp: float) -> None:
        self.view = view
        self.idle_bars, self.average_dollars = view[features.idle_bars], view[features.average_dollars]
        self._days, self._problems = MarketDays(view.daily, spread_bp), failed_checks(view.daily)
        self._day: tuple[int, MarketDay] | None = None

    def __getitem__(self, row: int) -> "MarketMoment":
        daily_row = self.view.daily_row.item(row)
        if not self._day or self._day[0] != daily_row:
            self._day = daily_row, self._days[daily_row]
        return MarketMoment(self, row, self._day[1], self._problems.get(daily_row))


class MarketMoment:
    """The morning's facts about a ticker, with the price of its last finished bar."""

    def __init__(self, moments: MarketMoments, row: int, day: MarketDay, problem: str | None) -> None:
        self._moments, self._row, self._day = moments, row, day
        self.date, self.problem = day.date, problem
        self.volatility, self.returns, self.days_to_earnings = day.volatility, day.returns, day.days_to_earnings
        self._quotes: dict[str, Quote] = {}

    def quote(self, ticker: str) -> Quote:
        return self._quotes.get(ticker) or self._quotes.setdefault(ticker, self._look_up(ticker))

    def _look_up(self, ticker: str) -> Quote:
        moments, quote = self._moments, self._day.quote(ticker)
        if (column := moments.view.columns.get(ticker)) is None:
            return quote
        cell = self._row, column
        price, dollars = moments.view.price.item(cell), moments.average_dollars.item(cell)
        if price != price:
            return replace(quote, fresh=False)
        volume = quote.average_volume if quote.average_volume is not None or dollars != dollars else dollars / price
        fresh = moments.idle_bars.item(cell) <= IDLE_BARS_ALLOWED
        return replace(quote, price=price, priced_on=self.date, fresh=fresh, average_volume=volume)
