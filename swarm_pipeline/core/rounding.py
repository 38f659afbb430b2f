"""Rounds prices and dollars, which a replay does a dozen times for each trade."""

from typing import Final

_SCALES: Final = [10.0**places for places in range(5)]
_NO_FRACTION: Final = 6755399441055744.0  # 1.5 × 2⁵²: floats of this size are whole numbers, so adding it rounds


def rounded(dollars: float, places: int) -> float:
    """What `round` gives for up to four places, in a third of the time: it writes out the digits only for a tie."""
    scale = _SCALES[places]
    scaled = dollars * scale
    nearest = scaled + _NO_FRACTION - _NO_FRACTION
    return nearest / scale if -0.5 < scaled - nearest < 0.5 else round(dollars, places)
