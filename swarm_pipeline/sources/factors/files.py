"""`swarm import factors`: the daily five-factor and momentum files of Kenneth French's Data Library."""

from collections.abc import Sequence

import pandas as pd

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.files.finding import File
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.reading import read_each
from swarm_pipeline.sources.files.tabular import read_any_sheet
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.ingest import Ingested, ingest
from swarm_pipeline.store.tables.factors import BILL, FACTOR_RETURNS, FACTORS

_COLUMNS = {
    "date": ("day",),
    "market": ("mkt-rf",),
    "size": ("smb",),
    "value": ("hml",),
    "profitability": ("rmw",),
    "investment": ("cma",),
    "momentum": ("mom", "umd", "wml"),
    BILL: ("rf",),
}
_LAYOUTS = (("date", "market"), ("date", "momentum"))
_MISSING = (-99.99, -999)  # as the files' own preamble says
_CALMEST_PERCENT = 0.05  # the typical daily move of any factor is several times this in percent, and far less otherwise


def import_factors(store: Store, files: Sequence[File], options: ImportOptions) -> list[Ingested]:
    if not (frames := list(read_each(files, lambda file: read_factors(file, options), options))):
        return []
    stored = ingest(store, FACTOR_RETURNS, pd.concat(frames, ignore_index=True))
    known = set(store.read(FACTOR_RETURNS, columns=["factor"]).factor.unique())
    if lacking := [name for name in (*FACTORS, BILL) if name not in known]:
        options.note(f"Still missing: {', '.join(lacking)}. Import both the daily five-factor and momentum files.")
    return [stored]


def read_factors(file: File, options: ImportOptions) -> pd.DataFrame:
    """Rows of FACTOR_RETURNS, each with its `complaint`, from a file that gives returns in percent."""
    sheet = read_any_sheet(file, _COLUMNS, _LAYOUTS, options)
    days = sheet.days("date")
    if days.isna().all():
        why = next(iter(sheet.complaints.dropna()), "it has no rows")
        raise SwarmError(f"{file} does not hold daily returns: {why}. Use the published file with 'daily' in its name.")
    if days.drop_duplicates().sort_values().diff().dt.days.min() >= 5:
        raise SwarmError(f"{file} does not hold daily returns. Use the file with 'daily' in its name.")
    of_the_row, frames = sheet.complaints, []
    for name in (each for each in (*FACTORS, BILL) if each in sheet):
        sheet.complaints = of_the_row
        percent = sheet.numbers(name)
        if name != BILL and percent.count() > 20 and percent.abs().median() < _CALMEST_PERCENT:
            raise SwarmError(f"{file} seems to give {name} as fractions. Give percent, as the published files do.")
        rows = pd.DataFrame({"date": days, "factor": name, "value": percent / 100, "complaint": sheet.complaints})
        # The copyright line under the table has no figures, so it is left out with the missing ones.
        frames.append(rows[sheet.words(name).notna() & ~percent.isin(_MISSING)])
    return pd.concat(frames, ignore_index=True)
