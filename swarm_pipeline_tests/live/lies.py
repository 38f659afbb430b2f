"""The ways in which a reply with status 200 can be untrue: for each, the paths, and what becomes of the true reply."""


def _each(**changes):
    return lambda rows: [row | {name: change(row[name]) for name, change in changes.items()} for row in rows]


def _times(factor):
    return lambda figure: f"{float(figure) * factor:g}"


def _less_cash(account):
    return account | {name: f"{float(account[name]) - float(account['cash']) / 2:.2f}" for name in ("cash", "equity")}


def _trades_at_a_tenth(snapshots):
    return {
        symbol: each | {"latestTrade": each["latestTrade"] | {"p": each["latestTrade"]["p"] / 10}}
        for symbol, each in snapshots.items()
    }


LIES = {
    "no positions": ("positions", lambda rows: []),
    "a position missing": ("positions", lambda rows: rows[1:]),
    "half the shares": ("positions", _each(qty=lambda qty: str(int(float(qty) / 2)))),
    "twice the shares": ("positions", _each(qty=_times(2))),
    "the other side": ("positions", _each(side={"long": "short", "short": "long"}.get)),
    "null shares": ("positions", _each(qty=lambda _: None)),
    "null marks": ("positions", _each(current_price=lambda _: None)),
    "marks at a tenth": ("positions", _each(current_price=_times(0.1))),
    "marks at ten times": ("positions", _each(current_price=_times(10))),
    "marks that are no number": ("positions", _each(current_price=lambda _: "NaN")),
    "negative costs": ("positions", _each(avg_entry_price=_times(-1))),
    "null costs": ("positions", _each(avg_entry_price=lambda _: None)),
    "costs at a quarter": ("positions", _each(avg_entry_price=_times(0.25))),
    "positions that are no list": ("positions", lambda rows: {}),
    "equity is cash": ("account", lambda row: row | {"equity": row["cash"]}),
    "no equity": ("account", lambda row: row | {"equity": "0", "cash": "0", "last_equity": "0"}),
    "equity at ten times": ("account", lambda row: row | {"equity": _times(10)(row["equity"])}),
    "a last close at ten times": ("account", lambda row: row | {"last_equity": _times(10)(row["last_equity"])}),
    "null equity": ("account", lambda row: row | {"equity": None}),
    "half the cash": ("account", _less_cash),
    "no orders": ("orders", lambda rows: []),
    "the newest order missing": ("orders", lambda rows: rows[1:]),
    "the oldest order missing": ("orders", lambda rows: rows[:-1]),
    "orders without legs": ("orders", _each(legs=lambda _: None)),
    "orders without a status": ("orders", _each(status=lambda _: None)),
    "a closed market": ("clock", lambda row: row | {"is_open": False}),
    "trades at a tenth": ("stocks/snapshots", _trades_at_a_tenth),
    "no transfers": ("account/activities", lambda rows: []),
}
