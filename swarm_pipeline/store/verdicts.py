"""Judges stored tables against their suites, and keeps the verdict for each decision day."""

import numpy as np
import pandas as pd

from swarm_pipeline.core.calendar import Days
from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.table import Table
from swarm_pipeline.store.tables.quality import VERDICTS
from swarm_pipeline.store.validation import checked_columns, complaints


def judge(store: Store, tables: tuple[Table, ...], days: Days) -> pd.DataFrame:
    """Record the verdicts, and return what is wrong: a `table`, `row` and `reason` for each fault.

    A day fails if any row that it could see does, so a verdict does not depend on the range that was checked.
    """
    faults = pd.concat([_faults(store, table, days) for table in tables]).sort_values("seen_from", kind="stable")
    verdicts = []
    for table in tables:
        verdict = pd.DataFrame({"date": days, "table": table.name, "passed": True, "reason": None})
        for first in faults[faults.table == table.name].head(1).itertuples():
            verdict.loc[verdict.date >= first.seen_from, ["passed", "reason"]] = False, first.reason
        verdicts.append(verdict)
    store.upsert(VERDICTS, pd.concat(verdicts))
    return faults[["table", "row", "reason"]]


def _faults(store: Store, table: Table, days: Days) -> pd.DataFrame:
    try:
        rows = store.read(table, columns=checked_columns(table))
    except SwarmError as error:
        return pd.DataFrame({"table": [table.name], "row": "", "reason": str(error), "seen_from": days[0]})
    reasons = complaints(table, rows)
    bad = rows.loc[reasons.index]
    seen_from = table.knowable_from(bad) if table.dated_by else np.full(len(bad), days[0])
    names = [" ".join(map(str, key)) for key in bad[list(table.key)].to_numpy()]
    faults = pd.DataFrame({"table": table.name, "row": names, "reason": reasons.to_numpy(), "seen_from": seen_from})
    return faults[~(faults.seen_from > days[-1])].fillna({"seen_from": pd.Timestamp(days[0])})
