"""Where live data comes from."""

from typing import Literal

from pydantic import Field

from swarm_pipeline.core.settings.limits import Tickers
from swarm_pipeline.core.settings.section import Section

Provider = Literal["alpaca", "yahoo"]


class SourceSettings(Section):
    # Tried in turn for the tickers still lacking. Alpaca is skipped without keys; an empty list fetches nothing.
    bars: tuple[Provider, ...] = ("alpaca", "yahoo")
    news: tuple[Provider, ...] = ("alpaca", "yahoo")
    options: tuple[Provider, ...] = ("alpaca", "yahoo")

    complete_imports: bool = False  # also fetch for past ranges whose bars came from files
    option_tickers: Tickers = ()  # chains to archive daily; none means the benchmark's
    option_days: int = Field(60, ge=1, le=1100)  # the furthest expiry
