"""Balances, and rounding.

A broker's money is Decimal and modelled money is float, so neither mypy nor Python lets the two be added.
"""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field

_SCALES = [10.0**places for places in range(5)]


def rounded(dollars: float, places: int) -> float:
    """What `round` gives for up to four places, in a third of the time: it writes out the digits only for a tie."""
    scale = _SCALES[places]
    scaled = dollars * scale
    nearest = (scaled + 0.5) // 1.0
    return nearest / scale if -0.5 < scaled - nearest < 0.5 else round(dollars, places)


class BrokerBalance(BaseModel):
    kind: Literal["broker"] = "broker"
    cash: Decimal
    equity: Decimal
    paid_in: Decimal  # the equity on `since`, plus deposits less withdrawals from then on
    since: date

    @property
    def profit(self) -> Decimal:
        return self.equity - self.paid_in


class ModelledBalance(BaseModel):
    kind: Literal["modelled"] = "modelled"
    cash: float
    equity: float
    paid_in: float
    since: date

    @property
    def profit(self) -> float:
        return self.equity - self.paid_in


Balance = Annotated[BrokerBalance | ModelledBalance, Field(discriminator="kind")]
