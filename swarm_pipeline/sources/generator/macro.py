"""An economy that follows a cycle of its own. Only the VIX is tied to the market, and only to its volatility."""

import numpy as np
import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.sources.generator.prices import MARKET_VOLATILITY
from swarm_pipeline.sources.generator.world import LAST_DAY, YEAR, Array, World, wander


def simulate_macro(rng: np.random.Generator, world: World) -> pd.DataFrame:
    months = world.months()
    starts, next_starts = months.astype("datetime64[D]"), (months + 1).astype("datetime64[D]")
    days = calendar.trading_days(starts[0].item(), LAST_DAY)
    cycle, prices, slope = wander(rng, (len(days), 3), half_life=2 * YEAR).T.astype(float)
    short_rate = (2.5 + cycle + 0.8 * prices).clip(min=0.05)
    long_rate = (1.8 + 0.6 * short_rate + 0.6 * slope).clip(min=0.5)

    monthly = days.searchsorted(starts)
    activity = cycle[monthly] + 0.3 * rng.normal(size=len(months))
    inflation = 0.025 + 0.013 * prices[monthly] + 0.01 * rng.normal(size=len(months))
    quarterly = months.astype(int) % 3 == 0
    output = 18_000 * np.exp(np.cumsum(0.022 + 0.015 * activity) / 12)
    vix = 100 * MARKET_VOLATILITY * world.turbulence * rng.lognormal(0.2, 0.04, len(world.days))
    series = [
        _series("DGS3MO", days, days + 1, short_rate),
        _series("DGS2", days, days + 1, 0.7 * short_rate + 0.3 * long_rate),
        _series("DGS10", days, days + 1, long_rate),
        _series("VIXCLS", world.days, world.days, vix),
        _series("FEDFUNDS", starts, next_starts, short_rate[monthly]),
        _series("CPIAUCSL", starts, next_starts + 12, 220 * np.exp(np.cumsum(inflation) / 12)),
        _series("UNRATE", starts, next_starts + 4, (5.2 - 1.1 * cycle[monthly]).clip(min=2.5).round(1)),
        _series("PAYEMS", starts, next_starts + 4, (135_000 + np.cumsum(130 + 120 * activity)).round()),
        _series("GDPC1", starts[quarterly], (months[quarterly] + 3).astype("datetime64[D]") + 27, output[quarterly]),
    ]
    macro = pd.concat(series, ignore_index=True)
    return macro[macro.released <= pd.Timestamp(LAST_DAY)].reset_index(drop=True)


def _series(name: str, periods: Array, earliest_release: Array, values: Array) -> pd.DataFrame:
    released = np.busday_offset(earliest_release, 0, roll="forward")
    columns = {"series": name, "period": periods, "released": released, "value": values.round(2), "revised": False}
    return pd.DataFrame(columns)
