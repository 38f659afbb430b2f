"""A broker's money is Decimal and modelled money is float, so neither mypy nor Python lets the two be added."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field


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
