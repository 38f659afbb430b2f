"""Plotly figures as plain data. Colours are named after the style sheet's, and `static/charts.js` looks them up."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import pandas as pd

Figure = dict[str, Any]
Trace = dict[str, Any]

DOLLARS, PRICE, PERCENT = "$,.0f", ",.2f", ".1%"
# No two lines differ by colour alone.
STYLES = (("accent", "solid"), ("second", "dash"), ("muted", "dot"), ("third", "dashdot"), ("up", "9px,3px"))


def figure(traces: Sequence[Trace], style: str, **layout: Any) -> Figure:
    """`style` is the d3 format of the values."""
    axis = {"hoverformat": style, "tickformat": style.replace("%", "~%")}
    return {"data": list(traces), "layout": {"yaxis": axis, "showlegend": len(traces) > 1, **layout}}


def line(name: str, days: pd.Series, values: pd.Series, place: int = 0, **more: Any) -> Trace:
    colour, dash = STYLES[place]
    style = {"color": f"--{colour}", "dash": dash, "width": 1.6 if place else 2.2}
    mode = "lines" if len(days) > 1 else "markers"
    return {"name": text(name), "x": _days(days), "y": _values(values), "mode": mode, "line": style} | more


def marks(name: str, days: pd.Series, values: pd.Series, notes: Iterable[str], symbol: str, colour: str) -> Trace:
    marker = {"symbol": symbol, "size": 12, "color": f"--{colour}", "line": {"color": "--card", "width": 1}}
    return line(name, days, values, mode="markers", marker=marker, text=list(map(text, notes)))


def growth(days: pd.Series, dollars: dict[str, pd.Series]) -> Figure:
    """The first series is the subject, and the others are what it is measured against."""
    known = {name: values for name, values in dollars.items() if values.notna().any()}
    return figure([line(name, days, values, place) for place, (name, values) in enumerate(known.items())], DOLLARS)


def area(name: str, days: pd.Series, values: pd.Series, colour: str) -> Trace:
    style = {"color": f"--{colour}", "width": 1.4}
    return line(name, days, values, line=style, fill="tozeroy", fillcolor=f"--{colour}-wash")


def columns(name: str, days: pd.Series, values: pd.Series) -> Trace:
    return {"type": "bar", "name": name, "x": _days(days), "y": _values(values), "marker": {"color": "--accent"}}


def text(outside: str) -> str:
    """Plotly reads tags in any text, links among them."""
    return escape(outside, quote=False)


def _days(days: pd.Series) -> list[str]:
    dates: list[str] = days.to_numpy("datetime64[D]").astype(str).tolist()
    return dates


def _values(values: pd.Series) -> list[float | None]:
    return [value if abs(value) < 1e300 else None for value in values.astype(float).round(5).tolist()]
