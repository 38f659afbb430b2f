"""Reads one file of daily bars, or of splits and dividends, into columns."""

import numpy as np
import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.bars.headings import HEADINGS
from swarm_pipeline.sources.bars.history import PRICES, distinct
from swarm_pipeline.sources.bars.spool import OPTIONAL
from swarm_pipeline.sources.files.finding import File
from swarm_pipeline.sources.files.headings import bare
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.sheet import Sheet
from swarm_pipeline.sources.files.tabular import read_any_sheet

_LAYOUTS = (("date", *PRICES), ("date", "split"), ("date", "dividend"), ("date", "action", "value"))
_ACTION_WORDS = {"split": "split|spin", "dividend": "div|cash"}


def read_bar_sheet(file: File, options: ImportOptions) -> Sheet:
    return read_any_sheet(file, HEADINGS, _LAYOUTS, options)


def daily_columns(sheet: Sheet) -> dict[str, pd.Series]:
    """`ticker`, `date` and `complaint`, with the prices and actions that the sheet has."""
    if bare(sheet.headings.get("close", "")) == "prc":
        sheet = _without_untraded_days(sheet)
    if "ticker" not in sheet and _names_are_tickers(sheet):
        sheet.rows["ticker"] = sheet.text("name")
    has_prices = any(name in sheet for name in PRICES)
    columns = {"date": sheet.days("date"), **(_prices if has_prices else _actions)(sheet), "ticker": sheet.tickers()}
    if has_prices:
        _require_daily(
            sheet, _longest_history(columns["date"], columns["ticker"]) if "ticker" in sheet else columns["date"]
        )
    return columns | {"complaint": sheet.complaints}


def _without_untraded_days(sheet: Sheet) -> Sheet:
    """The sheet without CRSP's negative prices, which mark days without a trade."""
    untraded = sheet.numbers("close") < 0
    if not untraded.any():
        return sheet
    sheet.options.note("Days without a trade, which CRSP marks with a negative price, have no bar.")
    for name in filter(sheet.__contains__, PRICES):
        sheet.rows[name] = sheet.rows[name].mask(untraded)
    return sheet.only(~untraded | (sheet.numbers("dividend") > 0))


def _longest_history(dates: pd.Series, tickers: pd.Series) -> pd.Series:
    return dates[tickers.isin(tickers.value_counts().index[:1])]


def _names_are_tickers(sheet: Sheet) -> bool:
    if "name" not in sheet:
        return False
    names = pd.Series(sheet.text("name").dropna().unique(), dtype="str")
    return len(names) > 1 and bool(names.str.fullmatch(r"[A-Z]{1,5}([-.][A-Z])?").all())


def _prices(sheet: Sheet) -> dict[str, pd.Series]:
    if missing := [name for name in PRICES if name not in sheet]:
        raise SwarmError(f"{sheet.file} has no column for {', '.join(missing)}. Bars need all four prices.")
    if "open.1" in sheet and "close.1" in sheet:
        raise SwarmError(f"{sheet.file} has tables side by side. Put each on a worksheet that is named for its ticker.")
    _move_remarks(sheet)
    # A column with nothing in it does not say that nothing happened.
    optional = [name for name in OPTIONAL if name in sheet and sheet.rows[name].count()]
    return {
        name: _ratios(sheet, name) if name == "split" else sheet.numbers(name)
        for name in (*PRICES, "volume", *optional)
    }


def _move_remarks(sheet: Sheet) -> None:
    """Moves the cells of Yahoo's web table such as `0.24 Dividend` and `4:1 Stock Splits` to their own columns."""
    if not sheet.rows["close"].hasnans:
        return
    alone = sheet.rows["close"].isna() & sheet.rows["open"].notna()
    for name, words in (("dividend", "Dividend"), ("split", "Stock Splits?")):
        values = sheet.text("open")[alone].str.extract(rf"^(\S+) *{words}$")[0].dropna()
        if len(values):
            sheet.rows[name] = sheet.text(name).fillna(values)
            sheet.rows["open"] = sheet.rows["open"].mask(sheet.rows.index.isin(values.index))


def _require_daily(sheet: Sheet, dates: pd.Series) -> None:
    stamps = dates.to_numpy("datetime64[D]")
    stamps = stamps[~np.isnat(stamps)]
    days = distinct(stamps)
    if len(stamps) > 2 * len(days):
        times = pd.concat([sheet.text("date"), sheet.text("time")], axis="columns").loc[dates.index]
        if len(times.drop_duplicates()) > 2 * len(days):
            raise SwarmError(f"{sheet.file} has several bars a day. Give each a time, like 2024-09-12 09:35.")
        if "ticker" not in sheet and sheet.text("close").nunique() > 2 * len(days):
            raise SwarmError(f"{sheet.file} seems to hold several tickers. Head their column `ticker`.")
    if len(days) > 4 and (np.diff(days).astype(int) < 6).mean() < 0.25:
        raise SwarmError(f"{sheet.file} has weekly or monthly bars. Only daily bars can be imported: export those.")


def _actions(sheet: Sheet) -> dict[str, pd.Series]:
    """Splits and dividends, from a column for each, or from one that names the kind and one with its value."""
    columns = {name: _ratios(sheet, name) for name in _ACTION_WORDS if name in sheet}
    if not columns:
        values, kinds = _ratios(sheet, "value"), sheet.text("action")
        columns = {name: values.where(kinds.str.contains(words, case=False)) for name, words in _ACTION_WORDS.items()}
    if sheet.complaints.notna().any():  # a lost split would misstate every price before it
        raise SwarmError(f"{sheet.file}: {sheet.complaints.dropna().iloc[0]}. Correct or remove that row.")
    return columns


def _ratios(sheet: Sheet, column: str) -> pd.Series:
    """A column of split ratios as numbers. They may be written `4:1`, `4/1` or `4-for-1`, or as Excel's `04:01:00`."""
    if sheet.rows[column].dtype != "str" or not sheet.text(column).str.contains("[:/]|for").any():
        return sheet.numbers(column)
    terms = sheet.text(column).str.extract(r"^(\d+(?:\.\d+)?)[ -]*(?::|/|for)[ -]*(\d+(?:\.\d+)?)(?::00)?$")
    terms = terms.astype(float)
    sheet.rows[column] = sheet.rows[column].mask(terms[0].notna())
    return sheet.numbers(column).fillna(terms[0] / terms[1])
