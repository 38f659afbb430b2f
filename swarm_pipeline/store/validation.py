"""Runs a table's expectations through Great Expectations."""

import logging
import os
import threading
from functools import cache
from typing import Any

import pandas as pd

from swarm_pipeline.store.table import Expectation, Table, present

_one_at_a_time = threading.Lock()  # the context keeps one current batch


def suite(table: Table) -> tuple[Expectation, ...]:
    return (*map(present, table.key), *table.expectations)


def checked_columns(table: Table) -> list[str]:
    named = {value for each in suite(table) for key, value in each.arguments.items() if key.startswith("column")}
    return [column for column in table.columns if column in named or column == table.dated_by]


def complaints(table: Table, rows: pd.DataFrame) -> pd.Series:
    """What is wrong with each row that breaks the table's suite, under the index that it has in `rows`."""
    found: dict[int, list[str]] = {}
    for expectation, positions in _failures(table, rows.reset_index(drop=True)) if len(rows) else ():
        for position in positions:
            found.setdefault(position, []).append(expectation.complaint)
    for position in rows.duplicated(list(table.key), keep=False).to_numpy().nonzero()[0]:
        found.setdefault(int(position), []).append(f"another row has the same {' and '.join(table.key)}")
    return pd.Series(["; ".join(found[at]) for at in sorted(found)], index=rows.index[sorted(found)], dtype="str")


def load_checks() -> None:
    """Loads Great Expectations now, for a caller that has a second or two to wait and will then store rows."""
    with _one_at_a_time:
        _great_expectations()


def _failures(table: Table, rows: pd.DataFrame) -> list[tuple[Expectation, list[int]]]:
    with _one_at_a_time:
        gx, batches = _great_expectations()
        declared = suite(table)
        compiled = [
            getattr(gx.expectations, expectation.kind)(**expectation.arguments, meta={"number": number})
            for number, expectation in enumerate(declared)
        ]
        batch = batches.get_batch({"dataframe": rows})
        outcome = batch.validate(gx.ExpectationSuite(table.name, compiled), result_format="BOOLEAN_ONLY")
        failures = []
        # Listing rows is the slow part, so only what failed is asked for them.
        for number in sorted(each.expectation_config.meta["number"] for each in outcome.results if not each.success):
            detail = batch.validate(compiled[number], result_format="COMPLETE")
            if "unexpected_index_list" not in detail.result:
                raise RuntimeError(f"{declared[number].kind} could not run on {table.name}: {detail.exception_info}")
            failures.append((declared[number], detail.result["unexpected_index_list"]))
        return failures


@cache
def _great_expectations() -> tuple[Any, Any]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    logging.getLogger("great_expectations").setLevel(logging.ERROR)
    import great_expectations as gx  # takes seconds, and only writers need it

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    asset = context.data_sources.add_pandas("swarm").add_dataframe_asset("rows")
    return gx, asset.add_batch_definition_whole_dataframe("all")
