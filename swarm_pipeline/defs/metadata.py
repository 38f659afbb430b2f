"""What Dagster's UI shows beside an asset or a check."""

from statistics import mode
from typing import Any

import dagster as dg
import pandas as pd

from swarm_pipeline.store.table import Table

PREVIEW_ROWS = 30
ROW_COUNT = "dagster/partition_row_count"


def schema_of(table: Table) -> dict[str, Any]:
    columns = [dg.TableColumn(name, str(kind)) for name, kind in table.columns.items()]
    return {"dagster/column_schema": dg.TableSchema(columns), "dagster/table_name": table.name}


def preview(rows: pd.DataFrame) -> dg.MetadataValue[Any]:
    """A table rather than Markdown, so that outside text stays text."""
    shown = rows.head(PREVIEW_ROWS)
    shown = shown.astype(dict.fromkeys(shown.select_dtypes("float32"), float)).round(
        dict.fromkeys(shown.select_dtypes("number"), 4)
    )
    records = [dg.TableRecord(record) for record in shown.astype("str").fillna("").to_dict("records")]
    return dg.MetadataValue.table(records, schema=dg.TableSchema([dg.TableColumn(name) for name in shown]))


def describe_days(context: dg.AssetExecutionContext, rows: pd.DataFrame, book: str, asset: str | None = None) -> None:
    """A row count on every day, and a preview on the last: Dagster stores a copy of shared metadata for each day."""
    days = context.partition_keys
    counts = rows.date.value_counts().rename(lambda day: f"{day:%Y-%m-%d}").reindex(days, fill_value=0).to_dict()
    usual = mode(counts.values())  # shared, since metadata for one day is slow to add
    context.add_asset_metadata({ROW_COUNT: usual, "book": book}, asset)
    for day, count in counts.items():
        if count != usual:
            context.add_asset_metadata({ROW_COUNT: count}, asset, partition_key=day)
    shown = rows[rows.date == days[-1]].drop(columns=["date", "provenance"], errors="ignore")
    shown = shown.dropna(axis="columns", how="all") if len(shown) else shown
    context.add_asset_metadata({"preview": preview(shown)}, asset, partition_key=days[-1])
