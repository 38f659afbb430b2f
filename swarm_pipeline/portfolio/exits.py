"""Stops and targets. `side` is 1 for a long and -1 for a short."""

from swarm_pipeline.core.quote import Quote
from swarm_pipeline.core.rounding import rounded
from swarm_pipeline.core.settings.limits import Limits


def to_tick(price: float) -> float:
    """The price rounded as brokers take it: to cents from a dollar up, and to four decimals below."""
    return rounded(price, 2 if price >= 1.0 else 4)


def first_exits(side: int, price: float, atr: float | None, limits: Limits) -> tuple[float, float] | None:
    """The stop and target of a new entry, or None where no sound pair exists."""
    if not (distances := _distances(price, atr, limits)):
        return None
    risk, reward = distances
    if (trail := _trail_distance(price, atr, limits)) and trail < risk:
        risk = trail
    stop, target = to_tick(price - side * risk), to_tick(max(price + side * reward, price / 100))
    below, above = (stop, target) if side > 0 else (target, stop)
    return (stop, target) if 0.0 < below < price < above else None


def trailed_stop(side: int, stop: float, close: Quote, limits: Limits) -> float | None:
    """A tighter stop than `stop`, if the latest close calls for one.

    A stop never loosens, so following each close follows the best one without having to remember it.
    """
    if not (close.fresh and (price := close.price) and (distance := _trail_distance(price, close.atr, limits))):
        return None
    if price - distance <= stop if side > 0 else price + distance >= stop:
        return None
    tighter = to_tick(price - side * distance)
    return tighter if tighter > 0 and side * stop < side * tighter < side * price else None


def further_target(side: int, target: float, close: Quote, limits: Limits) -> float | None:
    """The target that an entry at the latest close would get, once the price is a third of the way to `target`."""
    if not (close.fresh and close.price and (distances := _distances(close.price, close.atr, limits))):
        return None
    left = side * (target - close.price)
    is_far = left > distances[1] * 2 / 3 + 0.01  # whatever the rounding, which most days are then spared
    exits = None if is_far else first_exits(side, close.price, close.atr, limits)
    return exits[1] if exits and left < side * (exits[1] - close.price) * 2 / 3 else None


def _distances(price: float, atr: float | None, limits: Limits) -> tuple[float, float] | None:
    """From the price to the stop, and to the target."""
    if limits.exits == "percent":
        risk = price * limits.stop_loss
        return risk, risk * limits.reward_to_risk
    return (atr * limits.stop_atr, atr * limits.target_atr) if atr else None


def _trail_distance(price: float, atr: float | None, limits: Limits) -> float | None:
    if limits.exits == "atr":
        return atr * limits.stop_atr if atr else None
    return price * trail if (trail := limits.trail) else None
