"""Stands in for FRED and ALFRED. A monthly or quarterly value comes out at 100, and is revised to 101 a month later."""

import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline_tests.stand_ins.server import StandIn

# The frequency of each series, and the days from a period's start to its release.
_RELEASES = {"GDPC1": ("QS", 120), "CPIAUCSL": ("MS", 43)} | dict.fromkeys(("UNRATE", "PAYEMS", "FEDFUNDS"), ("MS", 35))


class Fred(StandIn):
    hosts = ("fred.stlouisfed.org", "alfred.stlouisfed.org")
    ignores_vintage = False

    def answer(self, request):
        series, is_alfred = request.query["id"], request.path == "/graph/alfredgraph.csv"
        asked = request.query.get("vintage_date") if is_alfred and not self.ignores_vintage else None
        day = pd.Timestamp(asked or calendar.now().date())
        frequency, lag = _RELEASES.get(series, ("B", 2))
        lines = [f"observation_date,{series}_{day:%Y%m%d}" if is_alfred else f"observation_date,{series}"]
        for period in pd.date_range(request.query["cosd"], day - pd.Timedelta(days=lag), freq=frequency):
            value = 4.25 if frequency == "B" else 100 + ((day - period).days > lag + 30)
            lines.append(f"{period:%Y-%m-%d},{'' if (period.month, period.day) == (7, 4) else value}")
        return "\n".join(lines) + "\n"
