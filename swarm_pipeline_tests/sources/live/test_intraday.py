from datetime import UTC, datetime

import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.store.tables.intraday import INTRADAY_BARS
from swarm_pipeline.store.tables.quality import OUTAGES
from swarm_pipeline_tests.stand_ins.alpaca_options import AlpacaOptions
from swarm_pipeline_tests.stand_ins.yahoo import Yahoo


class FiveMinuteYahoo(Yahoo):
    """Flat at 50 since a 2-for-1 split on the 11th, and so before it too. The unfinished bar is among them."""

    def _chart(self, listing, query):
        assert query["interval"] == "5m"
        first = datetime.fromtimestamp(int(query["period1"]), UTC).date()
        hours = [calendar.market_hours(day) for day in calendar.trading_days(first, calendar.now().date()).tolist()]
        starts = [
            int(at.timestamp())
            for each in hours
            for at in pd.date_range(*each, freq="5min")[:-1]
            if at <= calendar.now()
        ]
        chart = super()._chart(listing, query)
        result, split = chart["chart"]["result"][0], int(hours[-2][0].timestamp())
        periods = [
            [{"timezone": "EDT", "start": int(a.timestamp()), "end": int(b.timestamp()), "gmtoffset": -14400}]
            for a, b in hours
        ]
        result["meta"]["tradingPeriods"] = periods
        quote = {name: [50.0] * len(starts) for name in ("open", "high", "low", "close", "volume")}
        result |= {"timestamp": starts, "indicators": {"quote": [quote]}}
        result["events"] = {"splits": {str(split): {"date": split, "numerator": 2, "denominator": 1}}}
        return chart


def test_yahoos_bars_are_finished_and_as_traded(refresh, serve, set_clock, store):
    serve(FiveMinuteYahoo("AAA"))
    set_clock("2024-09-12 10:02")
    assert not refresh("intraday", ["AAA"]).failures
    bars = store.read(INTRADAY_BARS).sort_values(["date", "time"])
    assert bars.time.iloc[-1] == "09:55" and len(bars) == 10 * 78 + 6
    assert bars.groupby("date").close.max().tolist()[-3:] == [100, 50, 50]


def test_yahoo_is_not_asked_for_what_it_no_longer_has(refresh, serve, store):
    yahoo = serve(FiveMinuteYahoo("AAA"))
    assert "60 days" in refresh("intraday", ["AAA"], "2024-03-14").summary()[0] and not yahoo.requests
    assert store.read(OUTAGES).table.tolist() == ["intraday_bars"]


def test_alpaca_is_asked_only_for_today_again_and_finished_bars_stay(
    refresh, serve, alpaca_keys, set_clock, store, monkeypatch
):
    alpaca = serve(AlpacaOptions("2024-09-12 10:02", AAA=100.0))
    monkeypatch.setenv("ALPACA_DATA_URL", alpaca.url)
    for moment, price in (("10:02", 100.0), ("10:17", 101.0)):
        set_clock(f"2024-09-12 {moment}")
        alpaca.now, alpaca.prices["AAA"] = calendar.now(), price
        assert not refresh("intraday", ["AAA"], bars=["alpaca"]).failures
    today = store.read(INTRADAY_BARS, calendar.now().date()).sort_values("time")
    assert today.close.tolist() == [100] * 5 + [101] * 4
    assert alpaca.requests[-1].query["start"].startswith("2024-09-12") and alpaca.requests[-1].query["feed"] == "iex"
