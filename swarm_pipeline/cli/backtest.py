from pathlib import Path
from typing import Annotated

import typer

from swarm_pipeline.cli import app, options
from swarm_pipeline.cli.banner import announce
from swarm_pipeline.cli.output import progress, say
from swarm_pipeline.cli.verdict import print_summary
from swarm_pipeline.core.garbage import reuse_freed_memory


@app.command()
def backtest(
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write.")],
    start: options.Start = None,
    end: options.End = None,
    tickers: options.Tickers = None,
    preset: options.Preset = None,
    analysts: options.Analysts = None,
    force: options.Force = False,
) -> None:
    """Replay past days without Dagster's bookkeeping; by default all stored days after the warm-up."""
    reuse_freed_memory()
    from swarm_pipeline.core.home import Home
    from swarm_pipeline.report.document import write_report
    from swarm_pipeline.research import backtest as research
    from swarm_pipeline.research.evaluation.folder import drafting

    home = Home.open(tickers=tickers, preset=preset, analysts=analysts, force=force)
    run = research.plan(home, start, end)
    announce(run)
    with progress("Backtesting"), drafting(out) as draft:
        result = research.backtest(run)
        research.write_folder(result, draft)
        report = out / write_report(result.evaluation, draft).name
    print_summary(result.evaluation.summary)
    say(f"Wrote {out}. Open {report} in a browser.")
