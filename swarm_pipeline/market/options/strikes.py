"""Finding a strike by its delta."""

from datetime import date

from swarm_pipeline.core.options import Chain, Contract, Right

FAR_PAST = 0.5  # of the delta that is sought; strikes beyond are not looked at


def can_trade(chain: Chain, contract: Contract) -> bool:
    quote = chain.quote(contract)
    return quote is not None and quote.is_sound and quote.bid > 0


def nearest_delta(chain: Chain, expiry: date, right: Right, wanted: float) -> tuple[Contract, float] | None:
    """The two-sided, out-of-the-money contract whose delta is nearest in size, and that size."""
    forward = chain.forward(expiry)
    if not forward:
        return None
    outwards = 1 if right == "call" else -1
    found = []
    for strike in [each for each in chain.strikes(expiry, right)[::outwards] if (each - forward) * outwards > 0]:
        contract = Contract(chain.ticker, expiry, right, strike)
        if can_trade(chain, contract) and (delta := chain.delta(contract)):
            found.append((contract, abs(delta)))
            if len(found) > 1 and max(abs(delta), found[-2][1]) < FAR_PAST * wanted:  # one stray quote ends nothing
                break
    return min(found, key=lambda each: abs(each[1] - wanted), default=None)
