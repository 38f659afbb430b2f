from datetime import date, time

import exchange_calendars
import pytest

from swarm_pipeline.core import calendar


@pytest.mark.parametrize(
    ("moment", "day"),
    [
        ("2024-07-03 12:59", date(2024, 7, 3)),
        ("2024-07-03 13:00", date(2024, 7, 5)),  # an early close, then a holiday
        ("2024-09-13 16:00", date(2024, 9, 16)),
        ("2024-09-14 08:00", date(2024, 9, 16)),
        ("2025-01-09 08:00", date(2025, 1, 10)),  # a day of mourning
    ],
)
def test_the_current_day_is_today_until_its_close(set_clock, moment, day):
    set_clock(moment)
    assert calendar.current_day() == day


def test_the_trading_days_are_those_of_the_full_exchange_calendar():
    full = exchange_calendars.get_calendar("XNYS", start=calendar.FIRST_DAY, end=calendar.LAST_DAY)
    assert calendar.all_days().tolist() == list(full.sessions.date)


def test_shifting_skips_days_on_which_the_market_is_shut():
    assert calendar.shift(date(2024, 7, 3), 1) == date(2024, 7, 5)
    assert calendar.shift(date(2024, 7, 6), -1) == date(2024, 7, 5)
    assert calendar.market_hours(date(2024, 11, 29))[1].time() == time(13)
