"""Regroups a companyfacts document from tags into filings, each read without regard to any other."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from swarm_pipeline.sources.edgar.tags import MONEY, OFTEN_PARTIAL, SHARES, ZERO_IF_ABSENT

DOMESTIC_FORMS = ("10-K", "10-Q", "8-K")
# Proxy statements also tag net income, often in the wrong scale.
_FORMS = (*DOMESTIC_FORMS, "20-F", "40-F", "6-K")
_TAXONOMIES = ("us-gaap", "ifrs-full", "dei")
_TAGS = {term.strip("-?") for recipes in (MONEY | SHARES).values() for recipe in recipes for term in recipe.split()}


class Period(NamedTuple):
    """Days as ordinals. A balance starts on the day that it ends."""

    start: int
    end: int


class Reading(NamedTuple):
    value: float
    rank: int  # of the recipe that gave it; 0 is the best


Tagged = dict[str, dict[Period, float]]
Figures = dict[str, dict[Period, Reading]]


@dataclass(frozen=True)
class Statement:
    filed: int
    accession: str
    form: str
    currency: str | None
    money: Figures
    shares: Figures

    @property
    def period_end(self) -> int:
        """Zero for a filing that holds no accounts."""
        main = ("total_assets", "revenue", "net_income", "operating_cash_flow")
        return max((period.end for name in main for period in self.money[name]), default=0)


def read_statements(facts: Mapping[str, Any]) -> list[Statement]:
    """In order of filing. Within a day, later periods and then amendments come last."""
    filings: dict[tuple[int, str, str], dict[str, Tagged]] = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    for taxonomy in _TAXONOMIES:
        for tag in sorted(_TAGS.intersection(facts.get(taxonomy, ()))):
            for unit, entries in facts[taxonomy][tag]["units"].items():
                for fact in entries:
                    filed, end = _ordinal(fact["filed"]), _ordinal(fact["end"])
                    if end <= filed and fact["form"].startswith(_FORMS):
                        period = Period(_ordinal(fact.get("start") or fact["end"]), end)
                        filings[filed, fact["accn"], fact["form"]][unit][tag][period] = float(fact["val"])
    statements = [_statement(*filing, units) for filing, units in filings.items()]
    return sorted(statements, key=lambda one: (one.filed, one.period_end, one.form.endswith("/A"), one.accession))


def _ordinal(day: str) -> int:
    return date.fromisoformat(day).toordinal()


def _statement(filed: int, accession: str, form: str, units: dict[str, Tagged]) -> Statement:
    shares = _figures(SHARES, units.pop("shares", {}) | units.get("USD/shares", {}))
    units = {unit: tagged for unit, tagged in units.items() if "/" not in unit}
    # A foreign filer may add a dollar translation, but for fewer periods than its own currency has.
    currency = max(units, key=lambda unit: (sum(map(len, units[unit].values())), unit != "USD", unit), default=None)
    money = _figures(MONEY, units[currency] if currency else {})
    for name in ZERO_IF_ABSENT:
        money[name] = dict.fromkeys(money["operating_cash_flow"], Reading(0.0, len(MONEY[name]))) | money[name]
    return Statement(filed, accession, form, currency, money, shares)


def _figures(recipes_by_name: Mapping[str, tuple[str, ...]], tagged: Tagged) -> Figures:
    figures: Figures = {}
    for name, recipes in recipes_by_name.items():
        found = figures[name] = {}
        for rank, recipe in enumerate(recipes):
            for period, value in _follow(recipe, tagged).items():
                if period not in found or (name in OFTEN_PARTIAL and value > 4 * abs(found[period].value)):
                    found[period] = Reading(value, rank)
        tagged[name] = {period: reading.value for period, reading in found.items()}
    return figures


def _follow(recipe: str, tagged: Tagged) -> dict[Period, float]:
    first, *others = recipe.split()
    totals = tagged.get(first, {})
    for term in others:
        values, sign = tagged.get(term.strip("-?"), {}), -1 if term.startswith("-") else 1
        totals = {
            period: total + sign * values.get(period, 0)
            for period, total in totals.items()
            if period in values or term.endswith("?")
        }
    return totals
