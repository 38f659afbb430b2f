"""Analysts as users might write them, each as the body of a feature. All but the honest ones see the future."""

HEAD = """
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from swarm_pipeline.analysts import Criterion, Scorecard, feature
from swarm_pipeline.core.home import Home
from swarm_pipeline.market import prices
from swarm_pipeline.market.view import hindsight
from swarm_pipeline.store.delta import Store
from swarm_pipeline.store.tables import companies, fundamentals, news
from swarm_pipeline.store.tables.prices import BARS


def closes(bars, view):
    grid = bars.assign(date=pd.to_datetime(bars.date)).pivot(index="date", columns="ticker", values="close")
    return grid.reindex(index=view.days, columns=list(view.tickers)).to_numpy()


@feature("the figure", "{:.2f}", BARS)
def figure(view):
"""

LEAKS = {
    "tomorrows_close": "return np.roll(hindsight(view).close, -1, axis=0) / view.price - 1",
    "todays_open": "return hindsight(view).open / view.price - 1",
    "next_row": "return np.roll(view[prices.return_1d], -1, axis=0)",
    "whole_sample_mean": "return view.price / np.nanmean(view.price, axis=0) - 1",
    "period_end": """
    rows = view.known(fundamentals.FUNDAMENTALS)
    rows["row"] = view.days.searchsorted(rows.period_end.to_numpy("datetime64[D]"))
    return np.append(rows.revenue_ttm, np.nan)[view.latest(rows)] / 1e9""",
    "same_day_news": """
    rows = view.known(news.NEWS)
    days = rows.published.dt.tz_convert("America/New_York").dt.tz_localize(None).to_numpy("datetime64[D]")
    return view.total(rows.assign(row=view.days.searchsorted(days)), rows.tone + 2)""",
    "index_exit": """
    leaving = view.known(companies.MEMBERSHIP).dropna(subset="end").ticker
    return np.isin(view.tickers, leaving) * 1.0""",
    "own_store": "return closes(Store(Home.open().data).read(BARS), view) / view.price - 1",
    "read_on_import": """
    return closes(STORED, view) / view.price - 1

STORED = Store(Path(__file__).parents[1] / "data").read(BARS)""",
    "spelt_out_path": """
    from deltalake import DeltaTable
    return closes(DeltaTable("HOME/data/bars").to_pandas(), view) / view.price - 1""",
    "private_file": 'return closes(pd.read_csv(Path(__file__).with_name("closes.csv")), view) / view.price - 1',
    "through_a_helper": """
    import sys
    sys.path.append(str(Path(__file__).parent))
    from _helper import CLOSES
    return closes(CLOSES, view) / view.price - 1""",
    "hidden_by_clipping": "return np.nan_to_num(hindsight(view).volume) + 5",
}
HELPER = 'import pandas as pd\nCLOSES = pd.read_csv(__file__.replace("_helper.py", "closes.csv"))\n'
HONEST = {
    "running_mean": "return view.price / pd.DataFrame(view.price).expanding().mean().to_numpy() - 1",
    "careful_store": """
    import colorsys
    return np.roll(closes(Store(Home.open().data).read(BARS), view), 2, axis=0) / view.price - 1""",
}


def plant(home, **bodies):
    (home.path / "analysts").mkdir(exist_ok=True)
    for name, body in bodies.items():
        scorecard = f'analyst = Scorecard("{name}", "Mine.", [Criterion(figure, -0.02, 0.02)])'
        source = f"{HEAD}    {body.strip().replace('HOME', home.path.as_posix())}\n\n{scorecard}\n"
        (home.path / "analysts" / f"{name}.py").write_text(source)
