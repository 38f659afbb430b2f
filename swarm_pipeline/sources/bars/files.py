"""`swarm import bars`. Daily bars come with their splits and dividends in the same file or in others."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.version import RELEASE
from swarm_pipeline.sources.bars.history import PRICES
from swarm_pipeline.sources.bars.intake import BarIntake, Remarks
from swarm_pipeline.sources.bars.sheets import daily_columns, read_bar_sheet
from swarm_pipeline.sources.bars.spool import DailyRows, Spool, daily_rows, spooling
from swarm_pipeline.sources.files.finding import File
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.workers import read_on_all_cores
from swarm_pipeline.sources.intraday.files import is_timed, lean_bars, timed_bars
from swarm_pipeline.sources.intraday.intake import store_intraday
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.ingest import Ingested, totals


def import_bars(store: Store, files: Sequence[File], options: ImportOptions) -> list[Ingested]:
    with spooling(store.folder, _job(files, options)) as spool:
        if spool.progress.read:
            options.note("This carried on from an import that was interrupted. The counts are of what was left.")
        timed = _read(files, spool, options)
        layouts = spool.progress.columns
        has_prices = any("close" in columns for columns in layouts)
        results = _store_daily(store, spool, options) if has_prices else []
    if layouts and not has_prices:
        options.refuse(
            SwarmError(
                "Splits and dividends came without prices. Import both in one command, which shows whether the "
                "prices already allow for them."
            )
        )
    if timed:
        options.note(
            "Intraday bars are kept as five-minute ones, from the open to the close. See --timezone if any are missing."
        )
        results.append(store_intraday(store, pd.concat(timed), "file"))
    return results


def _job(files: Sequence[File], options: ImportOptions) -> str:
    """A hash that changes with any of the files or the options."""
    choices = [value for value in vars(replace(options, workers=1)).values() if not callable(value)]
    return hashlib.sha256(repr([RELEASE, choices, [file.stamp for file in files]]).encode()).hexdigest()


def _read(files: Sequence[File], spool: Spool, options: ImportOptions) -> list[pd.DataFrame]:
    """Spools the daily rows of the files that it has not had yet, and returns any intraday bars."""
    timed = []
    unread = [file for file in files if file.stamp not in spool.progress.read]
    for rows in read_on_all_cores(unread, _read_file, options):
        if isinstance(rows, DailyRows):
            spool.add(rows)
        else:
            timed.append(rows)
    spool.flush()
    return timed


def _read_file(file: File, options: ImportOptions) -> DailyRows | pd.DataFrame:
    """A file's daily rows, or its intraday bars."""
    if (rows := lean_bars(file, options)) is not None:
        return rows
    sheet = read_bar_sheet(file, options)
    if all(name in sheet for name in PRICES) and is_timed(sheet):
        return timed_bars(sheet)
    return daily_rows(file.stamp, daily_columns(sheet))


def _store_daily(store: Store, spool: Spool, options: ImportOptions) -> list[Ingested]:
    results, remarks = [], Remarks()
    for rows in spool.batches():
        options.progress(f"Checking and storing: {len(spool.progress.rows):,} tickers to go")
        places = rows.groupby("ticker").indices
        intake = BarIntake(store, places, real_moves=options.real_moves, remarks=remarks)
        if (unowned := places.pop("", None)) is not None:
            intake.keep_out(rows.take(unowned).assign(ticker=None))
        columns = {name: rows[name].array for name in rows}
        for ticker, at in places.items():
            try:
                _add(intake, ticker, _by_layout(columns, at, spool.progress.columns), options)
            except SwarmError as refusal:
                intake.withdraw(ticker)
                spool.progress.refusals.append(str(refusal))
        del rows, columns
        # Only the keys and the reasons are reported, and the rejected rows themselves are many times their size.
        results += [replace(each, rejected=each.rejected.drop(columns="row")) for each in intake.commit()]
    for remark in remarks.lines():
        options.note(remark)
    for reason in spool.progress.refusals:
        options.refuse(SwarmError(reason))
    return totals(results)


def _by_layout(
    columns: dict[str, pd.api.extensions.ExtensionArray], at: np.ndarray, layouts: Sequence[tuple[str, ...]]
) -> list[pd.DataFrame]:
    """A ticker's rows, as one table for each set of columns that its files have."""
    files, alike = np.asarray(columns["file"])[at], defaultdict(list)
    for file in pd.unique(files):
        alike[layouts[file]].append(file)
    tables = []
    for layout, own_files in alike.items():
        own = at[np.isin(files, own_files)]
        names = ("file", "date", *layout, "complaint")
        tables.append(pd.DataFrame({name: columns[name].take(own) for name in names}, copy=False))
    return tables


def _add(intake: BarIntake, ticker: str, tables: list[pd.DataFrame], options: ImportOptions) -> None:
    prices, actions = ([rows for rows in tables if ("close" in rows) == wanted] for wanted in (True, False))
    if not prices:
        intake.remarks.add("Splits and dividends were skipped for {}, as no prices came with them.", ticker)
    for alike in prices:
        for rows in _on_one_basis(alike):
            basis = options.prices
            if "split_factor" in rows:
                rows, basis = _with_factors_as_splits(rows), basis or "traded"
            doubt_volume = "adj_close" in rows and "split" not in rows
            intake.add(ticker, _with_actions(rows, actions), basis, "file", doubt_volume=doubt_volume)


def _on_one_basis(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Files of one layout as one table where they do not disagree, and otherwise one by one."""
    files = rows.file.to_numpy()
    if files.min() < files.max():
        closes = rows.drop_duplicates(["file", "date"]).drop_duplicates(["date", "close"])
        if (closes.date.duplicated() & closes.date.notna()).sum() > 1:
            yield from (own for _, own in rows.groupby("file"))
            return
    yield rows


def _with_factors_as_splits(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with a `split` column, from the falls in CRSP's or Compustat's factor for all later splits."""
    factors = rows.sort_values("date").split_factor
    factors = factors.where(factors > 0).ffill()
    return rows.assign(split=(factors.shift() / factors).fillna(1))


def _with_actions(rows: pd.DataFrame, lists: list[pd.DataFrame]) -> pd.DataFrame:
    if not lists:
        return rows
    listed = pd.concat(lists).drop(columns="file").drop_duplicates()
    listed = listed[listed.date >= rows.date.min()].groupby("date")
    # A regular and a special dividend can share a day.
    days = listed.agg({name: how for name, how in (("split", "max"), ("dividend", "sum")) if name in listed.obj})
    return pd.concat([rows, days[days.fillna(0).any(axis="columns")].reset_index()], ignore_index=True)
