"""How well the SEC's files are read: agreement with a vendor's statements, and what is known of small companies.

    SWARM_REAL_DATA=<folder> python -m benchmarks.accounts [--misses] [--beside SWARM]

`--misses` lists each figure that differs from the vendor's, with the tags under which the filing itself gives ours.
`--beside` only times the import, in turns with another release, given as the path of its `swarm` command.
"""

import argparse
import gzip
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson
import pandas as pd

from benchmarks.measure import SWARM, Cost, in_turns, measure
from swarm_pipeline.core.home import Home
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables.fundamentals import FUNDAMENTALS

CLOSE, FAR = 0.05, 0.25
SAME_PERIOD = pd.Timedelta(days=10)  # the vendor moves a fiscal year's end to the end of its month
ESSENTIAL = ["revenue_ttm", "operating_income_ttm", "operating_cash_flow_ttm", "capex_ttm", "debt", "listed_shares"]
# Tags that name the very figure. Where the filing has ours under one, it is the vendor that departs from the filing.
OWN_TAGS = {
    "revenue_ttm": ("Revenues", "RevenueFromContractWithCustomerExcludingAssessedTax"),
    "gross_profit_ttm": ("GrossProfit",),
    "operating_income_ttm": ("OperatingIncomeLoss",),
    "net_income_ttm": ("NetIncomeLoss",),
    "operating_cash_flow_ttm": ("NetCashProvidedByUsedInOperatingActivities",),
    "depreciation_ttm": ("DepreciationDepletionAndAmortization", "DepreciationAndAmortization"),
    "capex_ttm": ("PaymentsToAcquireProductiveAssets",),
    "dividends_ttm": ("PaymentsOfDividendsCommonStock", "PaymentsOfDividends"),
    "total_liabilities": ("Liabilities",),
    "debt": ("LongTermDebt", "DebtLongtermAndShorttermCombinedAmount"),
    "stockholders_equity": ("StockholdersEquity",),
}


def imported(*folders: Path) -> pd.DataFrame:
    with TemporaryDirectory() as home:
        cost = measure(*SWARM, "import", "edgar", *folders, home=Path(home))
        print(f"import of {sum(len(list(each.iterdir())) for each in folders)} files: {cost}")
        return Store(Home.open(Path(home)).data).read(FUNDAMENTALS).sort_values("filed")


def time_beside(other: Path, folders: Sequence[Path]) -> None:
    def run(swarm: Sequence[object]) -> Cost:
        with TemporaryDirectory() as home:
            return measure(*swarm, "import", "edgar", *folders, home=Path(home))

    ours, theirs = in_turns(3, partial(run, SWARM), partial(run, [other]))
    print(f"This release: {ours}\nThe other:    {theirs}\n{theirs.wall / ours.wall:.2f} times as fast")


def compared(vendor: pd.DataFrame, accounts: pd.DataFrame) -> pd.DataFrame:
    """The vendor's figures beside `ours`, from the first filing for the same period, where the files have one."""
    pairs = vendor.merge(accounts, on="cik", suffixes=("", "_filed")).sort_values("filed")
    pairs = pairs[(pairs.period_end - pairs.period_end_filed).abs() <= SAME_PERIOD].drop_duplicates(["cik", "field"])
    pairs["ours"] = pd.to_numeric([row[row["field"]] for row in pairs.to_dict("records")])
    both = vendor.merge(pairs[["cik", "field", "accession", "ours"]], how="left")
    return both.assign(error=((both.ours - both.value) / both.value).abs().where(both.ours != both.value, 0))


def own_tags(misses: pd.DataFrame, files: dict[int, Path]) -> pd.Series:
    """For each miss, the one of `OWN_TAGS` under which its filing gives our figure."""
    found = {}
    for cik, rows in misses.groupby("cik"):
        facts = orjson.loads(gzip.decompress(files[cik].read_bytes()))["facts"].get("us-gaap", {})
        for row in rows.itertuples():
            for tag in facts.keys() & OWN_TAGS.get(row.field, ()):
                if (row.accession, row.ours) in {(fact["accn"], fact["val"]) for fact in facts[tag]["units"]["USD"]}:
                    found[row.Index] = tag
    return pd.Series(found, dtype="str")


def report(label: str, figures: pd.DataFrame) -> None:
    close, far, unknown = (figures.error <= CLOSE).mean(), (figures.error > FAR).mean(), figures.ours.isna().mean()
    print(
        f"{label}: {len(figures):,} figures of {figures.cik.nunique()} companies; {close:.1%} within {CLOSE:.0%}, "
        f"{far:.1%} off by more than {FAR:.0%}, {unknown:.1%} unknown"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--beside", type=Path, metavar="SWARM")
    arguments = parser.parse_args()
    if not (name := os.environ.get("SWARM_REAL_DATA")):
        sys.exit("Set SWARM_REAL_DATA to a folder that holds sp500, small_caps and edgar/companyfacts.")
    folder = Path(name).resolve()
    large = [folder / "sp500/companyfacts", folder / "edgar/companyfacts"]
    if arguments.beside:
        time_beside(arguments.beside, large)
        return
    figures = compared(
        pd.read_csv(folder / "sp500/vendor_statements.csv", parse_dates=["period_end"]), imported(*large)
    )
    report("all", figures)
    figures = figures[figures.accession.notna()]
    report("where the files have that year's filing", figures)
    files = {int(file.name[3:13]): file for each in large for file in each.iterdir()}
    misses = figures[~(figures.error <= CLOSE)]
    misses = misses.assign(filed_as=own_tags(misses, files))
    decided = figures.assign(error=figures.error.mask(figures.index.isin(misses.filed_as.dropna().index), 0))
    report("and where the filing decides", decided)
    report("and without gross profit, which many do not report", decided[decided.field != "gross_profit_ttm"])

    known = imported(folder / "small_caps/companyfacts").groupby("cik").tail(1)[ESSENTIAL].notna()
    print(f"{len(known)} small companies: {known.to_numpy().mean():.1%} of the essential figures are known")
    if arguments.misses:
        columns = ["field", "ticker", "ours", "value", "filed_as", "accession"]
        print(misses.sort_values(columns[:2])[columns].to_string(index=False, float_format="{:,.0f}".format, na_rep=""))


if __name__ == "__main__":
    main()
