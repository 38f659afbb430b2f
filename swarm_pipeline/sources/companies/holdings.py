"""A fund's holdings, which have cash, bonds and futures among the stocks, and share classes spelled another way."""

import pandas as pd

from swarm_pipeline.sources.files.sheet import Sheet

_NOT_SHARES = (
    r"(?i)cash|money market|currenc|\bfx\b|future|forward|swap|option|derivative|\bbond|fixed income|treasur|\bbills?\b"
    r"|repo|collateral|warrant|rights?$|commodit"
)
_SHARES = r"(?i)equity$|stock$|etf|fund$"
_CASH_BY_NAME = r"(?i)(usd?|u\.s\.) (dollars?|cash)|cash( (&|and) .*| collateral.*| component| usd)?|net other assets.*"
_MONEY_FUND = r"[A-Z]{3}XX\**"
_LONGEST_SYMBOL = 30  # characters; anything longer, alone in its row, is the small print under the table
_CLASS_B = r"(?i)\b(?:class|cl)[ -]?B\b"


def stocks_only(sheet: Sheet) -> Sheet:
    """The sheet without the rows that are not shares, which are noted, and without any small print."""
    symbols = sheet.text("ticker")
    alone = sheet.rows.notna().sum(axis="columns") == 1
    small_print = alone & (sheet.rows.iloc[:, 0].astype("str").str.len() > _LONGEST_SYMBOL)
    other = sheet.text("sector").str.match(r"(?i)cash\b") | sheet.text("name").str.fullmatch(_CASH_BY_NAME)
    other |= symbols.str.fullmatch(_MONEY_FUND) | (sheet.text("testissue") == "Y")
    # In a broker's list of positions, the type may be that of the account: cash or margin.
    kinds = sheet.text("kind")
    of_account = kinds.count() * 2 > symbols.count() and kinds.dropna().str.fullmatch("(?i)cash|margin|short").all()
    for column in ("asset_class",) if of_account else ("asset_class", "kind"):
        other |= sheet.text(column).str.contains(_NOT_SHARES) & ~sheet.text(column).str.contains(_SHARES)
    if other.any():
        names = ", ".join(symbols[other].fillna(sheet.text("name")).dropna().head(10))
        sheet.options.note(f"Left out as cash, bonds or derivatives, in {sheet.file}: {names}.")
    return sheet.only(~(other | small_print))


def with_share_classes(tickers: pd.Series, names: pd.Series) -> pd.Series:
    """XYZB becomes XYZ-B if its name says class B. Nasdaq's five-letter symbols, and Wiley's, have no dash."""
    run_together = tickers.str.fullmatch(r"[A-Z]{2,3}B") & names.str.contains(_CLASS_B) & (tickers != "WLYB")
    return tickers.mask(run_together, tickers.str[:-1] + "-B")
