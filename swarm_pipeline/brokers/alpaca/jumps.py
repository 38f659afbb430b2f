"""Tells a day's move in a price from the jump that a split or a wrong reading makes."""

import math

TELLING = math.log(1.2)  # a ratio beyond this cannot be mistaken for a day's move
UNMISTAKABLE = math.log(1.9)  # and one beyond this cannot be hidden by one


def apart(first: float, second: float = 1.0) -> float:
    """How far two positive figures are from each other, on the scale of the limits above."""
    return abs(math.log(first / second))


def is_nearer(price: float, to: float, than: float) -> bool:
    """False if any of them is unknown, which is 0."""
    return min(price, to, than) > 0 and apart(price, to) < apart(price, than)
