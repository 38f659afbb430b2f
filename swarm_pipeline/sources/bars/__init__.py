"""The one way in for daily bars, from files and providers alike.

Each ticker's rows are screened, restated as traded, checked for errors of scale and spliced onto what is stored.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from swarm_pipeline.sources.bars.basis import infer_basis, with_implied_actions
from swarm_pipeline.sources.bars.history import NO_ACTION, PRICES, Basis, has_action
from swarm_pipeline.sources.bars.jumps import implausible_dividends, misscaled
from swarm_pipeline.sources.bars.restating import as_traded
from swarm_pipeline.sources.bars.screening import missing_days, screen, unfinished
from swarm_pipeline.sources.bars.splicing import splice
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.ingest import Ingested, ingest
from swarm_pipeline.store.tables.prices import ACTIONS, BARS

__all__ = ["BarIntake", "Basis", "missing_days", "store_bars"]

_BAR = [*PRICES, "volume"]


def store_bars(store: Store, frame: pd.DataFrame, basis: Basis, source: str) -> list[Ingested]:
    """Store a provider's bars and actions, and return what became of each: `[bars, actions]`.

    `frame` has `date` (naive days), `ticker`, `open`, `high`, `low`, `close` and `volume`. It may have `adj_close`,
    `dividend`, `split` (as Yahoo gives it: new shares for each old one, spin-offs too, 0 for none) and `complaint`.
    A row with no prices carries an action alone. With no `split` column, the splits are not known.

    `basis` is what has been applied to prices, volume and dividends: Alpaca's raw bars are "traded", and those of
    yfinance's `auto_adjust=False` "split-adjusted". Adjusted bars should run up to the day on which they were fetched,
    today's unfinished bar included: it is left out, but its split is needed.
    """
    frame = frame.reset_index(drop=True).astype({"date": "datetime64[us]"})
    early = unfinished(frame.date)
    acts = frame.filter(["split", "dividend"]).fillna(0).any(axis="columns")
    frame = frame.assign(**{name: frame[name].mask(early) for name in _BAR})[acts | ~early]
    intake = BarIntake(store, frame.ticker.unique())
    for ticker, rows in frame.groupby("ticker"):
        intake.add(ticker, rows, basis, source)
    return intake.commit()


class BarIntake:
    """Gathers tickers' rows, and writes nothing until `commit`. `real_moves` turns off the check for jumps."""

    def __init__(
        self,
        store: Store,
        tickers: Iterable[str],
        *,
        real_moves: bool = False,
        note: Callable[[str], None] = lambda remark: None,
    ) -> None:
        self._store, self._real_moves, self._note = store, real_moves, note
        self._stored = _read_histories(store, list(tickers))
        self._histories = dict(self._stored)
        self._offered: dict[str, pd.Index] = defaultdict(lambda: pd.DatetimeIndex([]))
        self._kept_out: dict[str, list[pd.DataFrame]] = {BARS.name: [], ACTIONS.name: []}

    def add(self, ticker: str, rows: pd.DataFrame, basis: Basis | None, source: str) -> None:
        """Rows as `store_bars` takes them, all on one basis. If that is None, it is worked out from them."""
        rows = rows.assign(complaint=rows.get("complaint", pd.Series(dtype="str")), ticker=ticker, source=source)
        sound, unsound = screen(rows.reset_index(drop=True))
        self._kept_out[BARS.name].append(unsound)
        by_date = with_implied_actions(_by_date(sound, rows))
        if by_date.empty:
            return
        new = as_traded(by_date, basis or infer_basis(ticker, by_date)).assign(source=source)
        stored = self._histories.get(ticker)
        if not self._real_moves:
            agrees = abs(new.close / (np.nan if stored is None else stored.close) - 1) < 0.02
            new = self._without(ticker, new, misscaled(new, agrees))
        if (wrong := implausible_dividends(new) | (new.dividend < 0)).any():
            complaint = "the dividend is negative, or far larger than the price's fall"
            self._kept_out[ACTIONS.name].append(new[wrong].reset_index().assign(ticker=ticker, complaint=complaint))
            new = new.assign(dividend=new.dividend.mask(wrong, 0.0))
        self._histories[ticker] = new if stored is None else self._spliced(ticker, stored, new, set(by_date))
        self._offered[ticker] = self._offered[ticker].union(new.index[new.close.notna() | has_action(new)])

    def keep_out(self, rows: pd.DataFrame) -> None:
        self._kept_out[BARS.name].append(rows)

    def commit(self) -> list[Ingested]:
        bars, actions, withdrawn = [], [], []
        for ticker, offered in self._offered.items():
            history = self._histories.pop(ticker)
            before = self._stored.pop(ticker, history[:0]).reindex(history.index).fillna(NO_ACTION)
            touched = history.index.isin(offered) | (history.close.notna() & (history.close != before.close))
            rows, acts = history.reset_index(names="date").assign(ticker=ticker), has_action(history)
            bars.append(rows[(touched & history.close.notna()).to_numpy()].drop(columns=list(NO_ACTION)))
            actions.append(rows[(touched & acts).to_numpy()])
            withdrawn.append(rows[(has_action(before) & ~acts).to_numpy()])
        # Actions go first: a split without its day's bar is harmless, and that bar without its split is a crash.
        self._store.delete(ACTIONS, _joined(withdrawn))
        stored_actions = ingest(self._store, ACTIONS, _joined(actions + self._kept_out[ACTIONS.name]))
        return [ingest(self._store, BARS, _joined(bars + self._kept_out[BARS.name])), stored_actions]

    def _spliced(self, ticker: str, stored: pd.DataFrame, new: pd.DataFrame, lists: set[str]) -> pd.DataFrame:
        joined = splice(stored, new, lists)
        known = stored.close.reindex(joined.index).notna()
        if not self._real_moves and (apart := joined.index[~known].intersection(new.close.dropna().index)).size:
            overlaps = len(apart) < new.close.count()
            complaints = misscaled(joined, known, joins=~joined.as_traded.astype(bool) & (not overlaps))
            if len(complaints := complaints[complaints.index.isin(apart)]):
                joined = splice(stored, self._without(ticker, new, complaints), lists)
        if (rescaled := (abs(joined.close / stored.close - 1) > 1e-9) & ~joined.index.isin(new.index)).any():
            self._note(f"{ticker}: {rescaled.sum():,} stored bars were rescaled to join the new ones without a jump.")
        if (overruled := abs(joined.close / new.close - 1).reindex(new.index) > 0.02).any():
            self._note(f"{ticker}: {overruled.sum():,} bars were on another basis, and now follow the stored ones.")
        return joined

    def _without(self, ticker: str, new: pd.DataFrame, complaints: pd.Series) -> pd.DataFrame:
        if complaints.empty:
            return new
        rows = new.loc[complaints.index].assign(ticker=ticker, complaint=complaints)
        self._kept_out[BARS.name].append(rows.reset_index(names="date"))
        new = new.copy()
        new.loc[complaints.index, [*_BAR, "dividend"]] = [np.nan] * len(_BAR) + [0.0]
        return new


def _by_date(sound: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The sound bars, with the actions of every dated row: a bad price does not undo its day's split."""
    by_date = sound.set_index("date").filter([*_BAR, "adj_close"]).astype(float)
    for name in {"split", "dividend"} & set(rows):
        listed = rows[(rows[name] > 0 if name == "split" else rows[name].fillna(0) != 0) & (rows[name] < np.inf)]
        values = listed[listed[name] != NO_ACTION[name]].groupby("date")[name].last().astype(float)
        by_date = by_date.join(values, how="outer").fillna({name: NO_ACTION[name]})
    return by_date.sort_index()


def _read_histories(store: Store, tickers: list[str]) -> dict[str, pd.DataFrame]:
    bars, actions = store.read(BARS, ticker=tickers), store.read(ACTIONS, ticker=tickers)
    if bars.empty and actions.empty:
        return {}
    rows = bars.merge(actions, "outer", ["ticker", "date"], suffixes=("", "_of_action")).fillna(NO_ACTION)
    rows = rows.assign(source=rows.source.fillna(rows.pop("source_of_action")), as_traded=rows.as_traded.eq(True))
    return {ticker: own.set_index("date").drop(columns="ticker") for ticker, own in rows.groupby("ticker")}


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()
