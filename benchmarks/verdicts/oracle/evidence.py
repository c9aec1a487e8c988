"""The sums that the watch reads, by the same methods as the product's `Evidence` has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

import numpy as np

from benchmarks.raters import Flags, Floats, Ints
from benchmarks.verdicts.answers import MONDAY, TICKS_A_DAY, TICKS_AN_HOUR, Answers, ticks
from benchmarks.verdicts.oracle import sums
from benchmarks.verdicts.oracle.conditions import evaluated
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.models import Compared
from response_feedback.analysis.statistics.movement import Noise, noise_in
from response_feedback.analysis.statistics.two_rates import MOST_THUMBS_FROM_ONE_USER, TwoRates
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.incidents.evidence import FLOOD_HITS, FLOOD_PART, Cell, Evidence, Hour
from response_feedback.incidents.horizons import QUICK, Period, Tallies, Tally
from response_feedback.incidents.series import OVERALL, Series

_UNUSED: Any = None


@dataclass(frozen=True)
class OracleEvidence(Evidence):
    """It has no engine, and its `rows` are only a name."""

    columns: dict[str, Any]
    series: dict[Dimension, list[Series]]  # A dimension's column has each row's place among these.

    @classmethod
    def on(
        cls,
        answers: Answers,
        hit: Flags,
        dimensions: Sequence[Dimension],
        now: datetime,
        counts: str,
    ) -> Self:
        day, person = answers.at // TICKS_A_DAY, answers.user - answers.user.min(initial=2**62)
        daily, given = _by_day_and_person(day, person)
        hits = np.bincount(daily, hit)[daily]
        is_flood = (hits >= FLOOD_HITS) & (hits > np.bincount(day, hit)[day] * FLOOD_PART)
        columns = {
            "person": person,
            "rated_at": answers.at,
            "day": day,
            "hit": hit,
            "weight": np.minimum(MOST_THUMBS_FROM_ONE_USER / given, 1)[daily],
            "weekday": day % 7,
            "age": (ticks(now) - answers.at) // TICKS_AN_HOUR,
        }
        series = {}
        for place, name in enumerate(dimensions):
            arms = answers.arms.get(name)
            series[name] = [Series(name, arm) for arm in arms.names] if arms else [Series(name)]
            columns[f"arm_{place}"] = arms.codes if arms else np.zeros_like(day)
        if is_flood.any():
            columns = _taking(columns, ~np.isin(person, person[is_flood]))
        return cls(_UNUSED, counts, _UNUSED, now, counts, columns, series)

    def where(self, condition: str) -> Self:
        columns = _taking(self.columns, self._meets(condition))
        return replace(self, rows=f"{self.rows} WHERE {condition}", columns=columns)

    def holds(self, series: Series) -> str:
        if not (series.dimension and series.arm):
            return "true"
        for place, known in enumerate(self.series.values()):
            if series in known:
                return f"arm_{place} = {known.index(series)}"
        return "false"

    @cached_property
    def tallies(self) -> Tallies:
        counted: dict[tuple[Series, Period, int | None], Tally] = {}
        ages, age = {}, self.columns["age"]
        groups = [([OVERALL], np.zeros_like(age)), *(one for one in self._arms if one[0][0].arm)]
        for period in {period for one in self.horizons for period in (one.recent, one.usual)}:
            rows = self._during(period)
            person, weekday, weight, hit = (
                self.columns[name][rows] for name in ("person", "weekday", "weight", "hit")
            )
            for known, codes in groups:
                many, code = len(known), codes[rows]
                daily = _added_up(7 * code + weekday, weight, hit, 7 * many).reshape(3, many, 7)
                users = [0] * many if period.newer else sums.distinct(code, person, many).tolist()
                for series, people, (n, size, hits), days in zip(
                    known,
                    users,
                    daily.sum(axis=2).T.tolist(),
                    daily.transpose(1, 2, 0).tolist(),
                    strict=True,
                ):
                    if n:
                        counted[series, period, None] = Tally(int(n), people, size, hits)
                    for day, (n, size, hits) in enumerate(days):
                        if n:
                            counted[series, period, day] = Tally(int(n), 0, size, hits)
        for known, codes in groups:
            for code, series in enumerate(known):
                if (is_own := codes == code).any():
                    ages[series] = int(age[is_own.argmax()])
        return Tallies(counted, ages)

    @cached_property
    def noise(self) -> Noise:
        earlier = self.columns["age"] >= QUICK.recent.older
        person, day, hit = (self.columns[name][earlier] for name in ("person", "day", "hit"))
        daily, given = _by_day_and_person(day, person)
        n = np.minimum(given, MOST_THUMBS_FROM_ONE_USER)
        hits = n * np.bincount(daily, hit) / given
        days, firsts = np.unique(day, return_index=True)
        cuts = np.minimum.reduceat(daily, firsts)[1:]
        shares = map(sums.share, np.split(n, cuts), np.split(hits, cuts))
        dates = (MONDAY.date() + number * DAY for number in days.tolist())
        return noise_in(dict(zip(dates, shares, strict=False)))

    def compare(self, pairs: Sequence[Pair]) -> Iterator[TwoRates | None]:
        for pair in pairs:
            is_arm, columns = self._meets(pair.arm), self.columns
            (stratum,) = [columns[name] for name in pair.within] or [np.zeros_like(columns["age"])]
            rows = sums.Rows(columns["person"], is_arm, stratum, columns["hit"])
            yield sums.compare(rows.where(is_arm | self._meets(pair.reference)))

    def cells(self, period: Period, *, by_hour: bool) -> Iterator[Cell]:
        rows = self._during(period)
        age = self.columns["age"][rows]
        keys = [age if by_hour else np.full_like(age, period.newer), self.columns["weekday"][rows]]
        keys += [codes[rows] for _, codes in self._arms]
        for (hour, weekday, *codes), (_, size, hits) in self._grouped(keys, rows):
            arms = tuple(map(list.__getitem__, self.series.values(), codes))
            yield Cell(hour, weekday, arms, size, hits)

    def hours(self, series: Series) -> list[Hour]:
        keys = [self.columns["age"], self.columns["weekday"], self._meets(self.holds(series))]
        return [
            Hour(age, weekday, bool(is_own), int(n), size, hits)
            for (age, weekday, is_own), (n, size, hits) in self._grouped(keys, slice(None))
        ]

    def figures(self, condition: str) -> Compared:
        is_met = self._meets(condition)
        person, weight, hit = (self.columns[name][is_met] for name in ("person", "weight", "hit"))
        rate = round(float(weight[hit].sum() / weight.sum()), 4) if len(person) else None
        return Compared(n=len(person), users=len(np.unique(person)), down_rate=rate)

    def leading_reason(self, condition: str) -> None:
        """No synthetic thumb has a reason."""

    @property
    def _arms(self) -> list[tuple[list[Series], Ints]]:
        return [(one, self.columns[f"arm_{n}"]) for n, one in enumerate(self.series.values())]

    def _meets(self, condition: str) -> Flags:
        return np.broadcast_to(
            evaluated(condition, self.columns.__getitem__), len(self.columns["age"])
        )

    def _during(self, period: Period) -> slice:
        ends = (ticks(self.now) - hours * TICKS_AN_HOUR for hours in (period.older, period.newer))
        return slice(*self.columns["rated_at"].searchsorted(list(ends), side="right"))

    def _grouped(self, keys: list[Any], rows: slice) -> Iterator[tuple[list[int], list[float]]]:
        """Each set of keys that some row has comes in order, with its n, size and hits."""
        shape = [int(one.max(initial=0)) + 1 for one in keys]
        found, group = np.unique(np.ravel_multi_index(keys, shape), return_inverse=True)
        added = _added_up(group, self.columns["weight"][rows], self.columns["hit"][rows], 0)
        return zip(
            np.transpose(np.unravel_index(found, shape)).tolist(), added.T.tolist(), strict=True
        )


def _by_day_and_person(day: Ints, person: Ints) -> tuple[Ints, Ints]:
    """The result has each row's group, in the order of their days, and each group's size."""
    keys = day * (person.max(initial=0) + 1) + person
    return np.unique(keys, return_inverse=True, return_counts=True)[1:]


def _added_up(group: Ints, weight: Floats, hit: Flags, many: int) -> Floats:
    return np.array([np.bincount(group, part, many) for part in (None, weight, weight * hit)])


def _taking(columns: dict[str, Any], is_kept: Flags) -> dict[str, Any]:
    rows = np.flatnonzero(is_kept)
    return {name: column[rows] for name, column in columns.items()}
