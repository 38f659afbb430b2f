"""An evaluation on disk: in a backtest's folder, or beside a book's tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

import pandas as pd

from swarm_pipeline.core.files import replacing
from swarm_pipeline.research.evaluation.summary import Caveat, Evaluation, Summary
from swarm_pipeline.store.books import Book

_STARTS_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_OUTDATED = Caveat(
    kind="earlier_release",
    text="An earlier release made this verdict, with no allowance for risk, hindsight or the Treasury bill rate. "
    "Run the backfill or the backtest again.",
)


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yields a folder to write into. Its files replace those of `folder` only once all are whole."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=".draft-", dir=folder) as draft:
            yield Path(draft)
            (folder / "summary.json").unlink(missing_ok=True)
            for file in sorted(Path(draft).iterdir(), key=lambda each: each.name == "summary.json"):
                file.replace(folder / file.name)
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "summary.json").unlink(missing_ok=True)  # written last, it vouches for the rest
    daily = evaluation.daily.round(dict.fromkeys(evaluation.daily.columns.drop("date"), 8))
    write_csv(labelled(daily, evaluation.summary), folder / "daily.csv")
    write_csv(labelled(evaluation.trades.round({"profit": 2, "excess": 2}), evaluation.summary), folder / "trades.csv")
    with replacing(folder / "summary.json") as draft:
        draft.write_text(evaluation.summary.model_dump_json(indent=1) + "\n", encoding="utf-8")


def read_summary(folder: Path) -> Summary | None:
    file = folder / "summary.json"
    if not file.exists():
        return None
    summary = Summary.model_validate_json(file.read_bytes())
    return summary if summary.same_risk else summary.model_copy(update={"caveats": (_OUTDATED, *summary.caveats)})


def read_evaluation(folder: Path) -> Evaluation | None:
    if not (summary := read_summary(folder)):
        return None
    trades = pd.read_csv(folder / "trades.csv", dtype={"ticker": "str"}, keep_default_na=False)
    return Evaluation(
        summary,
        pd.read_csv(folder / "daily.csv", parse_dates=["date"]),
        trades.assign(opened=pd.to_datetime(trades.opened), closed=pd.to_datetime(trades.closed)),
    )


def report_folder(book: Book) -> Path:
    """Where a book keeps the evaluation that its last backfill ended with."""
    return book.folder / "report"


def labelled(rows: pd.DataFrame, summary: Summary) -> pd.DataFrame:
    """The rows, with a column that says so if their figures are modelled, since a file may be passed on alone."""
    return rows.assign(figures="modelled") if summary.modelled else rows


def write_csv(rows: pd.DataFrame, file: Path | TextIO) -> None:
    """Writes a CSV file. Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    texts = rows.select_dtypes("str")
    guarded = {name: text.mask(text.str.match(_STARTS_A_FORMULA, na=False), "'" + text) for name, text in texts.items()}
    figures = dict.fromkeys(rows.select_dtypes("float64"), object)  # Python writes them as numpy does, but sooner
    rows.assign(**guarded).astype(figures).to_csv(file, index=False, lineterminator="\n")
