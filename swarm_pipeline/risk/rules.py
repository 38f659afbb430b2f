"""The entry rules, by name. An objection refuses an entry; a cap says how many dollars may still go into it."""

import math
from datetime import date

from swarm_pipeline.core import calendar
from swarm_pipeline.core.account import Account
from swarm_pipeline.core.options import OptionMarket
from swarm_pipeline.core.orders import Action
from swarm_pipeline.core.quote import Market, Quote
from swarm_pipeline.core.settings.limits import Limits
from swarm_pipeline.risk.exposure import Exposure
from swarm_pipeline.risk.losses import reached_limits

Objections = dict[str, str]  # by the rule's name, what it has to say
Resting = dict[str, dict[str, date]]  # by issuer and then by ticker, the day on which it left

# Once one of these refuses an entry, it would refuse the next candidate too.
ACCOUNT_WIDE = frozenset(
    {
        "halted",
        "account",
        "data",
        "daily_loss",
        "weekly_loss",
        "drawdown",
        "entries_per_day",
        "open_positions",
        "cash_reserve",
    }
)


_CAPS = {  # each one's setting, and how it is named
    "position": ("max_position", "the {:g}% position cap"),
    "sector": ("max_sector", "the {:g}% cap on its sector"),
    "cash_reserve": ("cash_reserve", "the {:g}% cash reserve"),
    "volume": ("max_volume_share", "the cap of {:g}% of average volume"),
}


def account_objections(market: Market | OptionMarket, account: Account, limits: Limits) -> Objections:
    found = {}
    if account.halted:
        found["halted"] = f"entries are halted: {account.halted}"
    if not 0 < account.equity < math.inf:
        found["account"] = "the account's equity is unknown or gone"
    if market.problem:
        found["data"] = market.problem
    return found | reached_limits(account, limits)


def ticker_objections(quote: Quote, action: Action, limits: Limits) -> Objections:
    found = {}
    if quote.price is None or quote.priced_on is None or not 0.0 < quote.price < math.inf:
        found["price"] = "its price is unknown"
    elif not quote.fresh:
        found["price"] = f"its price is stale, from {quote.priced_on}"
    elif quote.as_traded and quote.price < limits.min_price:
        found["min_price"] = f"its price of ${quote.price:.2f} is under the ${limits.min_price:g} minimum"
    if quote.problem:
        found["ticker_data"] = quote.problem
    if quote.ticker in limits.blocklist:
        found["blocklist"] = "it is on the blocklist"
    if action.sign < 0 and not limits.allow_shorts:
        found["shorts"] = "shorts are off"
    if quote.leveraged and not limits.allow_leveraged_funds:
        found["leveraged"] = "it is a leveraged fund"
    if not quote.member and limits.members_only:
        found["membership"] = "it is not in the imported index on this day (limits.members_only)"
    if quote.spread_bp is None or not quote.spread_bp >= 0.0:
        found["spread"] = "its spread is unknown"
    elif quote.spread_bp > limits.max_spread_bp:
        found["spread"] = f"its spread of {quote.spread_bp:.0f} bp is over the {limits.max_spread_bp:g} bp limit"
    if quote.average_volume is None or not quote.average_volume >= 0.0:
        found["volume"] = "its average volume is unknown"
    return found


def resting_tickers(market: Market, account: Account, limits: Limits) -> Resting:
    """Those that left by a stop or a target too lately to be entered again."""
    last_rested = calendar.shift(market.date, -limits.rest_days - 1)
    resting: Resting = {}
    for ticker, day in account.stopped_out.items():
        if day > last_rested:
            resting.setdefault(market.quote(ticker).issuer, {})[ticker] = day
    return resting


def timing_objections(quote: Quote, market: Market, resting: Resting, limits: Limits) -> Objections:
    """A company's classes of shares rest together, or one would be bought the day after the other's stop."""
    found, ticker = {}, quote.ticker
    if resting and (same := resting.get(quote.issuer)):
        last = max(same, key=lambda each: (same[each], each == ticker))
        who, until = "it" if last == ticker else last, calendar.shift(same[last], limits.rest_days)
        whole = "" if last == ticker else "the company "
        found["resting"] = f"{who} left by its stop or target on {same[last]}, and {whole}rests through {until}"
    within = limits.earnings_days
    if within and (due := market.days_to_earnings(ticker)) is not None and due <= within:
        when = f"in {due:.0f} trading day{'s' * (due > 1)}" if due else "now"
        found["earnings"] = f"its results are due {when}, and a stop is no protection against a gap"
    return found


def book_objections(ticker: str, exposure: Exposure, limits: Limits) -> Objections:
    found = {}
    if ticker not in exposure.shares and len(exposure.shares) >= limits.max_positions:
        found["open_positions"] = f"all {limits.max_positions} position slots are taken"
    if exposure.entries_today >= limits.max_entries_per_day:
        found["entries_per_day"] = f"the day's {limits.max_entries_per_day} entries are used"
    return found


def caps(quote: Quote, price: float, account: Account, exposure: Exposure, limits: Limits) -> dict[str, float]:
    """The dollars of room under each. Longs and shorts count alike, so a short's proceeds are never cash to spend."""
    equity, volume = account.equity, quote.average_volume
    room = {
        "position": limits.max_position * equity - exposure.in_company(quote, price),
        "sector": limits.max_sector * equity - exposure.in_sector(quote.sector),
        "cash_reserve": (1.0 - limits.cash_reserve) * equity - sum(exposure.dollars.values()),
    }
    if volume is not None and volume >= 0.0:
        room["volume"] = limits.max_volume_share * volume * price
    return room


def cap_name(rule: str, limits: Limits) -> str:
    setting, wording = _CAPS[rule]
    return wording.format(getattr(limits, setting) * 100)
