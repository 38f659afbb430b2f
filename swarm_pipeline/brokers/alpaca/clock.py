"""The broker's clock, which says whether the market is open. The trading calendar stands in while it is down."""

from contextlib import nullcontext
from datetime import date, datetime, timedelta

from swarm_pipeline.brokers.alpaca.api import Api, readable
from swarm_pipeline.brokers.protocol import BrokerDown, Clock
from swarm_pipeline.brokers.records import Records
from swarm_pipeline.core import calendar

CLOSING = timedelta(minutes=5)  # before the close; what an order leaves behind needs time to get its stop


class MarketHours:
    def __init__(self, api: Api, records: Records) -> None:
        self._api, self._records = api, records
        self._clock_failed = False

    def read_clock(self) -> Clock:
        with readable():
            reply = self._api.get("/clock")
            now, self.opens, self.closes = (
                datetime.fromisoformat(reply[name]).astimezone(calendar.NEW_YORK)
                for name in ("timestamp", "next_open", "next_close")
            )
            closed = None if reply["is_open"] is True else _closed_until(self.opens)
        self._records.state.clock_offset = self._api.clock_offset = (now - calendar.now()).total_seconds()
        self.clock = Clock(now, self.closes.date(), closed)
        return self.clock

    def closing(self) -> bool:
        return self.closes - self._records.now() < CLOSING

    def trading_day(self) -> date:
        return today if calendar.is_trading_day(today := self.clock.now.date()) else self.clock.day

    def update(self) -> None:
        """Without the broker's clock, entries wait and exits go by the trading calendar."""
        records, expected = self._records, self._records.state.clock_offset
        try:
            with self._api.without_retries() if self._clock_failed else nullcontext():
                self.read_clock()
            if abs(records.state.clock_offset - expected) > CLOSING.total_seconds():  # a wrong day moves every limit
                self.read_clock()
            self._clock_failed = False
        except BrokerDown:
            self._clock_failed, records.state.clock_offset = True, expected
            with self._api.without_retries(), readable():
                self._api.get("/positions")  # if this fails too, the broker is down as a whole
            self._go_by_calendar(records.now())
            records.doubt("clock", "The broker's clock cannot be read, so exits go by the trading calendar")
        else:
            records.settled("clock")

    def _go_by_calendar(self, now: datetime) -> None:
        day = calendar.shift(now.date(), 0)
        day = day if now < calendar.market_hours(day)[1] else calendar.shift(day, 1)
        opens, self.closes = calendar.market_hours(day)
        self.opens = opens if now < opens else calendar.market_hours(calendar.shift(day, 1))[0]
        self.clock = Clock(now, day, _closed_until(opens) if now < opens else None)


def _closed_until(opens: datetime) -> str:
    return f"the market is closed until {opens:%Y-%m-%d %H:%M}"
