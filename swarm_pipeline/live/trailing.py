"""Has the stops at a broker follow the best close, from the same bars and by the same rule as in a replay."""

from msgspec.structs import replace

from swarm_pipeline.core import calendar
from swarm_pipeline.core.account import Position
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.quote import Market, Quote
from swarm_pipeline.live.session import Session
from swarm_pipeline.market.day import MarketDays
from swarm_pipeline.market.view import MarketView, hindsight
from swarm_pipeline.portfolio.exits import trailed_stop
from swarm_pipeline.store.delta import Store


def follow_closes(session: Session) -> None:
    """Goes through the stored daily closes that each position's stop has not followed yet."""
    state, settings, today = session.records.state, session.home.settings, session.clock.day
    due = {
        position.ticker: (position, calendar.shift(through, 1))
        for position in session.broker.account().positions.values()
        if position.managed
        and (through := state.trailed_through.get(position.ticker, calendar.shift(today, -1))) < today
    }
    if not due or session.clock.closed:
        return
    try:
        since = min(first for _, first in due.values())
        view = MarketView(Store(session.home.data), sorted(due), since, today, settings.benchmark)
        markets, factors = MarketDays(view, settings.costs.spread_bp), hindsight(view).price_factor
    except SwarmError as error:  # a damaged table leaves the stops where they are
        session.records.note_once("trail", "warning", f"Stops cannot follow the last close. {error}")
        return
    for ticker, (position, first) in due.items():
        rows, column = view.rows(first, today), view.columns[ticker]
        for row in range(rows.start, rows.stop):
            close, since_then = markets[row].quote(ticker), factors[row, column] / factors[-1, column]
            if close.fresh and close.price:
                atr = close.atr and close.atr * since_then
                _follow(session, position, replace(close, price=close.price * since_then, atr=atr))
                state.trailed_through[ticker] = markets.dates[row]


def follow_market(session: Session, market: Market) -> None:
    """For a strategy whose bars are shorter than a day: its own positions follow the latest of those."""
    for position in session.own_account().positions.values():
        if position.managed:
            _follow(session, position, market.quote(position.ticker))


def _follow(session: Session, position: Position, close: Quote) -> None:
    state, side = session.records.state, 1 if position.quantity > 0 else -1
    limits = session.home.settings.limits_of(state.opened_by.get(position.ticker))
    if position.stop and (stop := trailed_stop(side, position.stop, close, limits)):
        session.broker.tighten_stop(position.ticker, stop)
    if close.atr:
        state.true_ranges[position.ticker] = close.atr
