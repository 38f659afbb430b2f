"""Dates and times as people write them: ISO, day or month first, month names, zones, epochs and Excel's day counts."""

import re

import pandas as pd

from swarm_pipeline.core import calendar
from swarm_pipeline.core.errors import SwarmError

PLAUSIBLE_DAYS = (pd.Timestamp("1800"), pd.Timestamp("2200"))

_NAIVE = "datetime64[us]"
_HOURS_FROM_UTC = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6}
_HOURS_FROM_UTC |= {"MST": -7, "PDT": -7, "PST": -8, "BST": 1, "CET": 1, "CEST": 2, "JST": 9}
_US_ZONES = {"ET": calendar.NEW_YORK.key, "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
_CLOCK = r"(?:\d:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AP]M)?|\dT\d{4}(?:\d\d)?)"
_ZONED = (
    rf"^(?P<wall>.*?{_CLOCK}) ?(?P<name>{'|'.join([*_US_ZONES, *_HOURS_FROM_UTC])})?"
    r" ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?: ?[(\[].*[)\]])?$"
)
_YEAR_LAST = r"^(?P<first>\d\d?)[-/. ]+(?P<second>\d\d?)[-/. ]+(?P<year>\d{4}|\d\d),?(?P<clock>[ T].*)?$"
# Anything less than a year and a month would be completed from today's date.
_SPELLED_OUT = r"^\d{4}[-/. ]\d\d?[-/. ]\d|\d.*[A-Z]{3}.*\d\d|[A-Z]{3}.*(?:\d{4}|\d\D+\d\d)"
_QUARTER = r"(\d{4})[-: ]?Q([1-4])|Q([1-4])[-/ ]?(\d{4})"
_MONTH = r"\d{4}\W+\d\d?|[A-Z]{3,9}\W*\d{4}"
_MICROSECONDS_BY_DIGITS = {9: 1e6, 10: 1e6, 12: 1e3, 13: 1e3, 15: 1, 16: 1, 18: 1e-3, 19: 1e-3}


def parse_days(cells: pd.Series, day_first: bool | None = None) -> pd.Series:
    """The day that each cell means. A midnight stands for its date; another moment for its day in New York."""
    stamps = _parse(cells, day_first)
    utc = stamps.utc.dt.tz_localize(None)
    local = calendar.local_times(stamps.utc).mask(utc == utc.dt.normalize(), utc)
    return stamps.wall.where(utc.isna() | (stamps.wall == stamps.wall.dt.normalize()), local).dt.normalize()


def parse_moments(cells: pd.Series, zone: str, day_first: bool | None = None, *, exact: bool = False) -> pd.Series:
    """Moments in UTC. A time with no zone is in `zone`; a date alone is that day's last second in New York.

    Programs save a date alone as a midnight, so unless `exact`, one as written or in New York means its date. A month
    or a quarter means its last day, by which anything that came out in it was known.
    """
    stamps = _parse(cells, day_first)
    moments = stamps.utc.fillna(_to_utc(stamps.wall, zone))
    if exact:
        return moments
    days = _if_midnight(stamps.wall).fillna(_if_midnight(calendar.local_times(moments)))
    for months in (1, 3):
        days = days.mask(stamps.months == months, days + pd.offsets.MonthEnd(months))
    return _to_utc(days + pd.Timedelta("23:59:59"), calendar.NEW_YORK.key).fillna(moments)


def _if_midnight(wall: pd.Series) -> pd.Series:
    return wall.where(wall == wall.dt.normalize())


def _to_utc(wall: pd.Series, zone: str) -> pd.Series:
    # An hour that the clocks repeat or skip is read as late as it can be, so nothing is seen early.
    return wall.dt.tz_localize(zone, ambiguous=False, nonexistent="shift_forward").dt.tz_convert("UTC")


def _parse(cells: pd.Series, day_first: bool | None) -> pd.DataFrame:
    """`wall`, the time as written; `utc`, where a zone is stated; and the `months` of a whole month or quarter."""
    codes, spellings = pd.factorize(cells.fillna(""))
    text = (
        pd.Series(spellings, dtype="str")
        .str.normalize("NFKC")
        .str.upper()
        .str.replace(r"\s+", " ", regex=True)
        .str.replace(r"([AP])\.M\.", r"\1M", regex=True)
        .str.strip()
    )
    parts = text.str.extract(_ZONED)
    epochs, excel_days = _counted(text)
    wall = epochs.fillna(excel_days)
    wall = wall.fillna(_written(parts.wall.fillna(text).where(wall.isna()), day_first))
    offset = (parts.hours.astype(float) + parts.minutes.astype(float).fillna(0) / 60) * (1 - 2 * (parts.sign == "-"))
    offset = offset.fillna(parts.name.map(_HOURS_FROM_UTC).astype(float)).mask(epochs.notna(), 0)
    utc = (wall - pd.to_timedelta(offset, unit="h")).astype(_NAIVE).dt.tz_localize("UTC")
    for name in _US_ZONES.keys() & set(parts.name):
        utc = utc.mask(parts.name == name, _to_utc(wall, _US_ZONES[name]))
    months = text.str.fullmatch(_MONTH) + 3 * text.str.fullmatch(f"(?:{_QUARTER})")
    return pd.DataFrame({"wall": wall, "utc": utc, "months": months}).take(codes).set_axis(cells.index)


def _counted(text: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Reads dates given as numbers: Unix times in seconds to nanoseconds, by their length, and Excel's day counts."""
    count = text.where(text.str.fullmatch(r"[0-9]+(?:\.[0-9]+)?(?:E\+?[0-9]{1,2})?")).astype(float)
    digits = count.map("{:.0f}".format).astype("str").str.len()
    times = text[digits > 8]
    if len(times) and times.str.fullmatch(r"\d(?:\.\d{1,5})?E\+\d\d").all():
        raise SwarmError(f"{times.iloc[0]!r} is a time that a spreadsheet has rounded. Import the original file.")
    epochs = pd.to_datetime((count * digits.map(_MICROSECONDS_BY_DIGITS)).round(), unit="us", errors="coerce")
    epochs = epochs.mask(text.str.fullmatch(r"(?:19|20)\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d"))  # 202401021530
    days = pd.to_datetime(count.where(digits == 5), unit="D", origin="1899-12-30").dt.round("s")
    return _within_reason(epochs), _within_reason(days)


def _written(text: pd.Series, day_first: bool | None) -> pd.Series:
    text = text.str.replace(r"^(19|20)[,. ](\d{3})[,. ](\d{3})$", r"\1\2\3", regex=True)  # formatted as a number
    text = text.str.replace(r"^(\d{8})\.0$|^(\d)\.(\d{7})E\+0?7$", r"\1\2\3", regex=True)
    text = text.str.replace(r"^(\d{8})(\d{4,6})$", r"\1T\2", regex=True)
    text = text.str.replace(f"^(?:{_QUARTER})$", _first_day_of_quarter, regex=True)
    text = _year_first(text, day_first).fillna(text)
    # A zone that is left by now is one that is not known here, and its time must not be taken for a local one.
    text = text.mask(text.str.contains(rf"{_CLOCK}.*(?:[-+Z]|[A-Z]{{3}})") | text.str.fullmatch(r"\d{1,7}(?:\.\d+)?"))
    wall = _within_reason(pd.to_datetime(text.where(text.str.match(r"\d{4}")), format="ISO8601", errors="coerce"))
    others = text.where(wall.isna() & text.str.contains(_SPELLED_OUT))
    return wall.fillna(_within_reason(pd.to_datetime(others, format="mixed", errors="coerce")))


def _first_day_of_quarter(found: re.Match[str]) -> str:
    return f"{found[1] or found[4]}-{int(found[2] or found[3]) * 3 - 2:02}-01"


def _year_first(text: pd.Series, day_first: bool | None) -> pd.Series:
    parts = text.str.extract(_YEAR_LAST)
    first, second, year = (parts[name].astype(float) for name in ("first", "second", "year"))
    if first.notna().any():
        _require_unswapped(text, parts)
    if day_first is None and year.nunique() > 1 and {first.max(), second.max()} == {1, 12}:
        day_first = first.max() == 1  # monthly figures are dated on the first
    if day_first is None:
        day_first = bool((first > 12).any())
        unclear = text[first.notna() & (first != second)]
        if len(unclear) and day_first == (second > 12).any():
            raise SwarmError(
                f"{unclear.iloc[0]!r} could have the day or the month first. Say --day-first or --month-first."
            )
    century = (year < 100) * (1900 + 100 * (year < calendar.now().year % 100 + 20))
    day, month = (parts["first"], parts["second"]) if day_first else (parts["second"], parts["first"])
    years = (year + century).map("{:.0f}".format).astype("str")
    return years + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts.clock.fillna("")


def _require_unswapped(text: pd.Series, year_last: pd.DataFrame) -> None:
    """Excel in another country makes a date of 03/04 with day and month swapped, and leaves 03/13 as text."""
    iso = text.str.extract(r"^(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)").dropna().astype(int)
    left = year_last[["first", "second"]].dropna().astype(int).max(axis="columns")
    if len(iso) < 3 or (iso.day > 12).any() or (left <= 12).any():
        return
    if iso.day.diff().eq(0).sum() > iso.month.diff().eq(0).sum():
        raise SwarmError(
            f"A spreadsheet seems to have swapped day and month in dates such as {text[iso.index[0]]!r}, and left "
            f"{text[left.index[0]]!r} as text. Import the original file."
        )


def _within_reason(stamps: pd.Series) -> pd.Series:
    return stamps.where(stamps.dt.floor("s").astype("datetime64[s]").between(*PLAUSIBLE_DAYS)).astype(_NAIVE)
