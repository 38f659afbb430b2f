"""From a portfolio method's sizes to dollars that fit the account, and from those to the trades worth making."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from swarm_pipeline.core.quote import Market
from swarm_pipeline.core.settings.limits import Limits

Dollars = dict[str, float]  # by ticker, and positive for shorts too
Group = tuple[list[str], float]  # tickers that share a cap, and the dollars that they may hold between them


def capped_groups(
    tickers: Collection[str], fixed: Dollars, market: Market, equity: float, limits: Limits
) -> list[Group]:
    """Each company, each sector and last the whole account, less what the `fixed` positions take up of each."""
    companies, sectors = defaultdict(list), defaultdict(list)
    for ticker in tickers:
        quote = market.quote(ticker)
        companies[quote.issuer].append(ticker)
        sectors[quote.sector].append(ticker)
    in_company: Dollars = defaultdict(float)
    in_sector: Dollars = defaultdict(float)
    for ticker, dollars in fixed.items():
        quote = market.quote(ticker)
        in_company[quote.issuer] += dollars
        in_sector[quote.sector] += dollars
    levels = (
        (companies, limits.max_position * equity, in_company),
        (sectors, limits.max_sector * equity, in_sector),
        ({"": list(tickers)}, (1 - limits.cash_reserve) * equity, {"": sum(fixed.values())}),
    )
    return [
        (members, cap - taken[name] if cap > taken[name] else 0.0)
        for groups, cap, taken in levels
        for name, members in groups.items()
    ]


def fitted(sizes: Mapping[str, float], groups: list[Group], full_size: float, empty_slots: int) -> Dollars:
    """Targets in proportion to `sizes`, within every cap. They share the money that the empty slots could not use."""
    *caps, (_, room) = groups
    targets = {ticker: size * full_size for ticker, size in sizes.items()}
    _apply_caps(unscaled := dict(targets), caps)
    total = min(room, max(sum(unscaled.values()), room - empty_slots * full_size))
    free = [ticker for ticker in targets if targets[ticker] > 0]
    while free:
        in_free = sum([targets[ticker] for ticker in free])
        scale = (total - sum(targets.values()) + in_free) / in_free
        for ticker in free:
            targets[ticker] *= scale
        capped = _apply_caps(targets, caps)
        free = [ticker for ticker in free if ticker not in capped] if capped.intersection(free) else []
    return targets


def worth_trading(targets: Dollars, held: Dollars, groups: list[Group], band: float) -> set[str]:
    """The tickers to bring to their targets: the new ones, and holdings that are off by more than `band` dollars.

    A holding that is nearer trades too where the purchases need its room, or where money would otherwise lie idle.
    """
    gaps = {ticker: target - held.get(ticker, 0) for ticker, target in targets.items()}
    traded = {ticker for ticker, gap in gaps.items() if ticker not in held or abs(gap) > band}

    def planned(tickers: Iterable[str]) -> float:
        return sum([targets[each] if each in traded else held[each] for each in tickers])

    for tickers, room in groups if traded else ():
        if bought := [gaps[each] for each in tickers if each in traded and gaps[each] > 0]:
            for ticker in sorted((each for each in tickers if gaps[each] < 0), key=gaps.__getitem__):
                if planned(tickers) - room > min(band, min(bought) / 2):
                    traded.add(ticker)
    for ticker in sorted((each for each in gaps if gaps[each] > band / 2), key=gaps.__getitem__, reverse=True):
        if sum(targets.values()) - planned(targets) > band:
            traded.add(ticker)
    return traded


def _apply_caps(targets: Dollars, groups: Iterable[Group]) -> set[str]:
    """Shrinks each group that is over its cap, and returns the tickers that shrank."""
    capped: set[str] = set()
    for tickers, room in groups:
        total = 0.0
        for ticker in tickers:
            total += targets[ticker]
        if total > room + 1e-6:
            capped.update(tickers)
            for ticker in tickers:
                targets[ticker] *= room / total
    return capped
