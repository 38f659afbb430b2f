"""Choosing an iron condor, valuing it, sizing it and knowing when to leave it. Prices are per share."""

import math
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from swarm_pipeline.core.options import SHARES, Chain, Contract
from swarm_pipeline.core.rounding import rounded
from swarm_pipeline.market.options.strikes import can_trade, nearest_delta
from swarm_pipeline.strategies.condor.contracts import Condor, HeldCondor, Legs
from swarm_pipeline.strategies.condor.settings import CondorSettings

PROFIT, LOSS, EXPIRY, BROKEN = "target", "stop", "expiry", "broken"
OVER_WIDTH = 1.05  # deep in the money, the spreads make closing cost a little more than it can be worth


class Prices(NamedTuple):
    credit: float  # for selling it at the quotes
    mid: float
    cost: float  # of buying it back at the quotes


def candidates(chain: Chain, today: date, room: float, settings: CondorSettings) -> Iterator[Condor]:
    """A condor for each allowed expiry, the middle one first.

    If none is allowed, the nearest, for the gate to refuse.
    """
    middle = (settings.min_days + settings.max_days) / 2
    expiries = sorted(chain.expiries, key=lambda expiry: abs((expiry - today).days - middle))
    allowed = [expiry for expiry in expiries if settings.min_days <= (expiry - today).days <= settings.max_days]
    wanted = (settings.min_delta + settings.max_delta) / 2
    for expiry in allowed or expiries[:1]:
        put, call = nearest_delta(chain, expiry, "put", wanted), nearest_delta(chain, expiry, "call", wanted)
        if put and call:
            width = min(settings.wing * (put[0].strike + call[0].strike) / 2, room / SHARES)  # a small account's fits
            below, above = _wing(chain, put[0], width), _wing(chain, call[0], width)
            if below and above:
                yield Condor(below, put[0], call[0], above)


def prices(chain: Chain | None, legs: Legs, contracts: int = 1) -> Prices | None:
    """What selling these legs brings in, their mid price, and what buying them back costs.

    None if any quote is unsound.
    """
    credit = mid = cost = 0.0
    for leg, held in legs.items():
        quote = chain.quote(leg) if chain else None
        if not (quote and quote.is_sound):
            return None
        credit -= held * quote.touch(held)
        mid -= held * quote.mid
        cost -= held * quote.touch(-held)
    return Prices(rounded(credit / contracts, 4), rounded(mid / contracts, 4), rounded(cost / contracts, 4))


def valued(chain: Chain | None, held: HeldCondor) -> Prices | None:
    """The prices of a held condor, or None where the quotes cannot be right.

    A whole condor costs something to close, and never much more than its width.
    """
    found = prices(chain, held.legs, held.contracts)
    if found and held.is_whole and not (found.cost > 0 and 0 <= found.mid <= OVER_WIDTH * held.condor.width):
        return None
    return found


def least_credit(found: Prices, settings: CondorSettings) -> float:
    return math.floor(round(found.credit * (1 - settings.slippage) * 100, 6)) / 100


def most_to_pay(held: HeldCondor, cost: float | None, settings: CondorSettings) -> float:
    ceiling = OVER_WIDTH * held.condor.width
    return math.ceil(round(min(ceiling, ceiling if cost is None else cost * (1 + settings.slippage)) * 100, 6)) / 100


def exit_costs(credit: float, settings: CondorSettings) -> tuple[float, float]:
    """The costs of closing at which the loss and the profit are taken."""
    return round(credit * (1 + settings.stop_loss), 4), round(credit * (1 - settings.take_profit), 4)


def exit_reason(held: HeldCondor, found: Prices | None, today: date, settings: CondorSettings) -> str | None:
    """Why to close the condor now, if at all.

    A profit has to be there at the quotes, and a loss at mid, so that a wide spread sets off neither.
    """
    stop, target = exit_costs(held.credit, settings)
    if not held.is_whole:
        return f"{BROKEN}: a leg was assigned or removed"
    if found and found.mid >= stop:
        return f"{LOSS}: the loss reached {settings.stop_loss:.0%} of the credit"
    if found and found.cost <= target:
        return f"{PROFIT}: {settings.take_profit:.0%} of the credit is earned"
    if (days := (held.condor.expiry - today).days) <= settings.exit_days:
        return f"{EXPIRY}: {days} days are left"
    return None


def _wing(chain: Chain, short: Contract, width: float) -> Contract | None:
    outwards = 1 if short.right == "call" else -1
    beyond = [strike for strike in chain.strikes(short.expiry, short.right) if (strike - short.strike) * outwards > 0]
    beyond.sort(key=lambda strike: abs(abs(strike - short.strike) - width))
    return next((leg for strike in beyond if can_trade(chain, leg := short._replace(strike=strike))), None)
