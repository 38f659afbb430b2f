"""The condor's entry rules, by name."""

from collections.abc import Iterator, Sequence
from datetime import date

from swarm_pipeline.core.options import Chain, OptionMarket
from swarm_pipeline.market.options.strikes import can_trade
from swarm_pipeline.strategies.condor.contracts import Condor, HeldCondor
from swarm_pipeline.strategies.condor.pricing import Prices, exit_costs
from swarm_pipeline.strategies.condor.settings import CondorSettings

Objections = Iterator[tuple[str, str]]  # each is a rule's name, and what it has to say

SPREADS_LEVEL = 3


def market_objections(market: OptionMarket, level: int | None) -> Objections:
    if market.chain is None:
        yield "chain", "there is no option chain"
    elif not market.fresh:
        yield "chain", f"the option chain is stale, from {market.chain.date}"
    if level is None or level < SPREADS_LEVEL:
        found = "unknown" if level is None else level
        yield "options_level", f"the account's options level is {found}, and spreads need {SPREADS_LEVEL}"


def book_objections(
    condor: Condor | None, held: Sequence[HeldCondor], today: int, settings: CondorSettings
) -> Objections:
    if len(held) >= settings.max_open:
        yield "open_condors", f"{len(held)} of {settings.max_open} allowed condors are open"
    elif condor and any(leg in each.legs for each in held for leg in condor):
        yield "held_strike", "one of its contracts is already held"
    if today:
        yield "entries_per_day", "one has been opened today"


def structure_objections(condor: Condor, today: date, settings: CondorSettings) -> Objections:
    if {leg.ticker for leg in condor} != {settings.underlying}:
        yield "underlying", f"only {settings.underlying} is traded"
    if len({leg.expiry for leg in condor}) > 1:
        yield "one_expiry", "its four legs do not share one expiry"
    strikes = [leg.strike for leg in condor]
    if [leg.right for leg in condor] != ["put", "put", "call", "call"] or strikes != sorted(set(strikes)):
        yield "wings", "it is not a put spread under a call spread, each with its wing"
    if not settings.min_days <= (days := (condor.expiry - today).days) <= settings.max_days:
        yield "days", f"it expires in {days} days, not in {settings.min_days} to {settings.max_days}"


def quote_objections(condor: Condor, chain: Chain, found: Prices | None, settings: CondorSettings) -> Objections:
    if unquoted := [leg.symbol for leg in condor if not can_trade(chain, leg)]:
        yield "quotes", f"the quote is missing, zero or crossed for {', '.join(unquoted)}"
    deltas = {leg: chain.delta(leg) for leg in (condor.short_put, condor.short_call)}
    if off := [
        f"the short {leg.right}'s delta is {'unknown' if delta is None else f'{abs(delta):.3f}'}"
        for leg, delta in deltas.items()
        if delta is None or not settings.min_delta <= abs(delta) <= settings.max_delta
    ]:
        yield "delta", f"{' and '.join(off)}, not {settings.min_delta:g} to {settings.max_delta:g}"
    if found and found.credit < (1 - settings.max_spread) * found.mid:
        yield "spread", f"its spreads take ${found.mid - found.credit:.2f} of a ${found.mid:.2f} credit"


def credit_objections(
    condor: Condor, contracts: int, credit: float, room: float, settings: CondorSettings
) -> Objections:
    if not 0 < credit < condor.width:
        yield "credit", f"a credit of ${credit:.2f} cannot be right for wings of ${condor.width:g}"
    elif exit_costs(credit, settings)[1] < 0.01:
        yield "exits", f"a credit of ${credit:.2f} is too small to set a profit target on"
    if contracts < 1 or (loss := condor.max_loss(credit, contracts)) > room:
        loss = condor.max_loss(credit, max(contracts, 1))
        yield (
            "max_loss",
            f"it could lose ${loss:,.0f}, and the {settings.max_risk * 100:g}% cap leaves ${max(room, 0):,.0f}",
        )
