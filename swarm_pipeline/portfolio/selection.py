"""Which tickers to hold: the holdings that stay, those that go, and the candidates that take the free slots."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date

from swarm_pipeline.consensus.result import Opinion, has_lapsed, ranking
from swarm_pipeline.core import calendar
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.orders import Action
from swarm_pipeline.core.quote import Market, Quote
from swarm_pipeline.core.settings.limits import Limits

MayEnter = Callable[[str, Action], bool]  # whether the gate would take this ticker if there were room for it


class Selection:
    """Built with the holdings whose case has lapsed already marked to close. `choose` then goes down the ranking.

    A holding without an opinion is left as it is, so an outage or a run on other tickers sells nothing.
    """

    def __init__(
        self,
        market: Market,
        opinions: Mapping[str, Opinion],
        account: Account,
        limits: Limits,
        last_decided: date | None,
    ) -> None:
        self._market, self._opinions, self._account, self._limits = market, opinions, account, limits
        self.rebalancing = limits.rebalance == "daily" or _begins_month(market.date, last_decided)
        self.ranking = ranking(opinions, limits.allow_shorts)
        self.shares = {ticker: shares for ticker, shares in account.expected_quantities().items() if shares}
        self.held = own_holdings(opinions, account, self.shares)  # the opinions of those that it may trade
        self.closing: dict[str, tuple[int, str]] = {}  # the signed shares to close, and why
        self.opening: list[str] = []  # the strongest first
        self.turned_away: list[str] = []  # good enough to open, but for a rule of the gate's
        for ticker, opinion in list(self.held.items()) if self.rebalancing else ():
            if has_lapsed(opinion, side_of(self.shares[ticker]), limits):
                self._close(ticker, describe(opinion))

    def choose(self, may_enter: MayEnter, gap: float | None) -> None:
        """Fills the free slots. A candidate also replaces a holding that it leads by `gap`, unless that is None."""
        limits, equity = self._limits, self._account.equity
        weak = self._outside_buffer() if gap is not None and self.rebalancing else []
        if not weak and len(self.shares) >= limits.max_positions:
            return
        owed_a_slot = self.ranking[: limits.max_positions] if limits.hold_all_candidates else []
        entries = limits.max_entries_per_day - self._account.entries_today
        crowding = _Crowding(self._market, self.dollars(), equity, limits)
        for ticker in self.ranking:
            if ticker in self.shares:
                continue
            opinion, quote = self._opinions[ticker], self._market.quote(ticker)
            needed = -math.inf if ticker in owed_a_slot else gap or 0
            beaten = [each for each in weak if abs(opinion.score) - self._strength(each) > needed]
            beaten = beaten if len(self.opening) < entries else []  # nothing is sold for what cannot be bought today
            is_full = len(self.shares) + len(self.opening) >= limits.max_positions
            if is_full and not beaten:
                break
            if rivals := crowding.rivals(quote):
                beaten = [each for each in beaten if each in rivals]
                if not beaten:
                    continue
            if not (may_enter(ticker, Action.entering(opinion.lean)) and quote.price):
                self.turned_away.append(ticker)
            elif quote.price > limits.max_position * equity:  # a small account passes over what it cannot afford
                self.turned_away += [] if self._account.positions or self.turned_away else [ticker]
            else:
                if is_full or rivals:
                    self._replace(beaten[0], ticker)
                    weak.remove(beaten[0])
                    crowding.remove(beaten[0])
                self.opening.append(ticker)
                crowding.add(quote)

    def dollars(self) -> dict[str, float]:
        """What each position that stays is worth, the user's own and working orders included."""
        prices = {order.ticker: order.price for order in self._account.pending}
        prices |= {ticker: position.price for ticker, position in self._account.positions.items()}
        return {ticker: abs(shares) * prices[ticker] for ticker, shares in self.shares.items()}

    def _outside_buffer(self) -> list[str]:
        """The holdings that may be replaced, the weakest first."""
        if self._limits.rank_buffer is None:
            return []
        top = set(self.ranking[: self._limits.buffer_rank])
        weak = [ticker for ticker in self.held if ticker not in top or self._strength(ticker) < 0]
        return sorted(weak, key=lambda ticker: (self._strength(ticker), ticker))

    def _strength(self, ticker: str) -> float:
        return side_of(self.shares[ticker]) * self.held[ticker].score

    def _replace(self, held: str, candidate: str) -> None:
        score = self._opinions[candidate].score
        self._close(held, f"gives way to {candidate} at {score:+.2f}; {describe(self.held[held])}")

    def _close(self, ticker: str, reason: str) -> None:
        self.closing[ticker] = int(self.shares.pop(ticker)), reason
        del self.held[ticker]


class _Crowding:
    """The dollars in each sector and company, counting each newly chosen ticker as an average position."""

    def __init__(self, market: Market, dollars: Mapping[str, float], equity: float, limits: Limits) -> None:
        self._market, self._limits, self._equity = market, limits, equity
        self._slot = equity * limits.average_position
        self._sectors: dict[str, dict[str, float]] = defaultdict(dict)
        self._companies: dict[str, set[str]] = defaultdict(set)
        for ticker, value in dollars.items():
            self.add(market.quote(ticker), value)

    def add(self, quote: Quote, dollars: float | None = None) -> None:
        self._sectors[quote.sector][quote.ticker] = self._slot if dollars is None else dollars
        self._companies[quote.issuer].add(quote.ticker)

    def remove(self, ticker: str) -> None:
        quote = self._market.quote(ticker)
        del self._sectors[quote.sector][ticker]
        self._companies[quote.issuer].remove(ticker)

    def rivals(self, quote: Quote) -> set[str]:
        """The tickers of which one must go to make room for this one; none if it fits as it is."""
        if self._limits.hold_all_candidates:
            return set()
        sector = self._sectors[quote.sector]
        is_crowded = sum(sector.values()) + self._slot / 2 > self._limits.max_sector * self._equity
        return self._companies[quote.issuer] or (set(sector) if is_crowded else set())


def _begins_month(day: date, last_decided: date | None) -> bool:
    """Whether this is the month's first decision. Without `last_decided`, every trading day has had one."""
    return (last_decided or calendar.shift(day, -1)) < day.replace(day=1)


def own_holdings(opinions: Mapping[str, Opinion], account: Account, shares: Mapping[str, float]) -> dict[str, Opinion]:
    """The opinions on the managed positions that are not already on their way out. `shares` are those expected."""
    return {
        ticker: opinion
        for ticker, position in account.positions.items()
        if (opinion := opinions.get(ticker))
        if position.managed and side_of(position.quantity) * shares.get(ticker, 0) >= 1
    }


def side_of(shares: float) -> int:
    return 1 if shares > 0 else -1


def describe(opinion: Opinion) -> str:
    return opinion.reason or f"consensus {opinion.score:+.2f} with {opinion.agreement:.0%} agreement"
