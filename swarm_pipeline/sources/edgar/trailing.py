"""One figure as it is reported and restated over time, and its total for any twelve months."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from swarm_pipeline.sources.edgar.statements import Period, Reading

YEAR = 365
SLACK = 10  # days; a fiscal year of 52 or 53 weeks drifts against the calendar


class Ledger:
    def __init__(self) -> None:
        self._versions: dict[Period, dict[int, Reading]] = {}  # by filing date, oldest first
        self._ending: dict[int, list[Period]] = defaultdict(list)

    def record(self, filed: int, readings: Mapping[Period, Reading]) -> None:
        """The latest word on a period wins, even under a lesser tag if the filer has given up the better one."""
        best_in_use = min((reading.rank for reading in readings.values()), default=0)
        for period, reading in readings.items():
            if period not in self._versions:
                self._versions[period] = {filed: reading}
                self._ending[period.end] = sorted([*self._ending[period.end], period])
            elif not best_in_use <= self._latest(period).rank < reading.rank:
                self._versions[period][filed] = reading

    def ends(self, first: int, last: int) -> list[int]:
        """The days in this range on which a period ends, latest first."""
        return sorted((end for end in self._ending if first <= end <= last), reverse=True)

    def balance(self, end: int) -> float | None:
        return self._latest(Period(end, end)).value if Period(end, end) in self._versions else None

    def twelve_months(self, end: int, *, like_for_like: bool = False) -> float | None:
        """The last fiscal year, plus the year to date, less the same part of the year before.

        `like_for_like` takes both parts from one filing. A past total needs that, since only the later part has
        been restated since.
        """
        for period in self._ending[end]:
            if _is_year(period.start, end):
                return self._latest(period).value
        for part in self._ending[end]:
            for year in self._ending_near(part.start - 1):
                for earlier in self._ending_near(end - YEAR):
                    if _is_year(*year) and abs(earlier.start - year.start) <= SLACK:
                        return self._latest(year).value + self._change(earlier, part, like_for_like)
        return self._sum_of_parts(end)

    def _change(self, earlier: Period, later: Period, like_for_like: bool) -> float:
        before, after = self._versions[earlier], self._versions[later]
        if like_for_like and (filed := max(before.keys() & after.keys(), default=None)):
            return after[filed].value - before[filed].value
        return self._latest(later).value - self._latest(earlier).value

    def _sum_of_parts(self, end: int) -> float | None:
        """Periods that adjoin, back to a year before `end`, as after a change of fiscal year."""
        reached = {end: 0.0}
        for day in self.ends(end - YEAR, end):
            for period in self._ending[day] if day in reached else ():
                total = reached[day] + self._latest(period).value
                if _is_year(period.start, end):
                    return total
                reached.setdefault(period.start - 1, total)
        return None

    def _ending_near(self, day: int) -> Iterator[Period]:
        for end in range(day - SLACK, day + SLACK + 1):
            yield from self._ending.get(end, ())

    def _latest(self, period: Period) -> Reading:
        return next(reversed(self._versions[period].values()))


def _is_year(start: int, end: int) -> bool:
    return abs(end - start - YEAR) <= SLACK
