"""The sums that the watch reads: of thumbs, or of all answers.

Here a *hit* is a down thumb, or an answer that a guardrail's measure counts. For a score, it is
1 minus the value.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple, Self

from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.dimensions import RELEASE, Dimension
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import ArmColumn, Arms
from response_feedback.analysis.load.days import local_day
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import DOWN, DURATION, Counted, score_of
from response_feedback.analysis.models import Compared
from response_feedback.analysis.sql import literal, values
from response_feedback.analysis.statistics.movement import Noise, noise_in
from response_feedback.analysis.statistics.two_rates import MOST_THUMBS_FROM_ONE_USER, TwoRates
from response_feedback.analysis.sums.pairs import Pair, compare
from response_feedback.analysis.sums.shares import shares, thumbs_by_user
from response_feedback.incidents.horizons import (
    HORIZONS,
    QUICK,
    SHORT_HORIZONS,
    Horizon,
    Period,
    Tallies,
    Tally,
)
from response_feedback.incidents.measures import NEED_A_NEWER_RECORDER
from response_feedback.incidents.models import LeadingReason, Tracked
from response_feedback.incidents.series import OVERALL, TOOL_ERRORS, Series

HOUR = timedelta(hours=1)
# Whoever gives this many of a day's downs, and this part of them, is left out altogether.
FLOOD_HITS, FLOOD_PART = 25, 1 / 3

_WEIGHED = "fsum(weight), fsum(weight * hit::double)"


class Cell(NamedTuple):
    """Thumbs that are alike in everything that the watch knows of them."""

    age: int
    weekday: int
    arms: tuple[Series, ...]  # One of each dimension. Its arm is None where that is not tracked.
    size: float
    hits: float


class Hour(NamedTuple):
    age: int
    weekday: int
    is_own: bool  # In the series that was asked about.
    n: int
    size: float
    hits: float


@dataclass(frozen=True)
class Evidence:
    engine: Engine
    rows: str
    arms: Arms
    now: datetime
    counts: str
    slow_after_ms: Mapping[str, float] = field(default_factory=dict, kw_only=True)
    one_of: int = field(default=1, kw_only=True)  # So many measures share one error rate.

    @classmethod
    def of(cls, engine: Engine, given: str, arms: Arms, now: datetime, counts: str) -> Self:
        """`given` has `person`, `rated_at`, `day`, `hit`, `reason` and the arms' columns."""
        columns = ", ".join([*arms.column_names(), *["duration_ms"] * (counts == DURATION.name)])
        table = f'"watched {counts}"'  # A score's name is a code, and so has no quotes.
        engine.table(
            table,
            f"""
            WITH so_far AS (FROM {given} WHERE rated_at <= {literal(now)}), daily AS (
                SELECT person, day, least(1, {MOST_THUMBS_FROM_ONE_USER} / count(*)) AS weight,
                    sum(hit::double) AS hits, sum(hits) OVER (PARTITION BY day) AS all_hits
                FROM so_far GROUP BY person, day
            )
            SELECT person, rated_at, day, hit, reason, weight, {columns},
                isodow(day)::int - 1 AS weekday,
                {age_at(now, "rated_at")} AS age
            FROM so_far JOIN daily USING (person, day) ANTI JOIN (
                FROM daily WHERE hits >= {FLOOD_HITS} AND hits > all_hits * {FLOOD_PART}
            ) USING (person)""",
        )
        return cls(engine, table, arms, now, counts)

    @classmethod
    def of_answers(cls, loaded: Loaded, one: Counted, calendar: Calendar, now: datetime) -> Self:
        rows = f"""(
            SELECT * REPLACE (dense_rank() OVER (ORDER BY person)::int AS person),
                answered_at AS rated_at, NULL AS reason, {one.harm} AS hit,
                {local_day("answered_at", calendar, loaded.span)} AS day
            FROM ({_while_recorded(one, loaded.arms)}) WHERE hit IS NOT NULL
        )"""
        return cls.of(loaded.engine, rows, loaded.arms, now, one.measure.name)

    @property
    def is_of_thumbs(self) -> bool:
        return self.counts == DOWN.name

    @property
    def horizons(self) -> tuple[Horizon, ...]:
        return HORIZONS if self.is_of_thumbs else (*SHORT_HORIZONS, *HORIZONS)

    def where(self, condition: str) -> Self:
        return replace(self, rows=f"(FROM {self.rows} WHERE {condition})")

    def holds(self, series: Series) -> str:
        """As a condition that is never null."""
        if not (series.dimension and series.arm):
            return "true"
        if series.dimension not in self.arms.columns:  # The deployer has since removed it.
            return "false"
        # The commonest spelling can change while an incident is open.
        arm = self.arms.shown(series.dimension, series.arm)
        return f"coalesce({self.arms.columns[series.dimension].holds(arm)}, false)"

    def overdue(self, lately: str, usually: str) -> float:
        """The part of some answers' values that has not come, going by what others have."""
        return 0

    def could_hide_it(self, incident: Tracked, hours: int, was_withdrawn: bool) -> bool:
        """Whether it may only seem to have recovered in those hours, because values are overdue."""
        return False

    def moment(self, age: int) -> datetime:
        return self.now - age * HOUR

    def age_of(self, moment: datetime) -> int:
        return (self.now - moment) // HOUR

    @cached_property
    def tallies(self) -> Tallies:
        keys = ["-1", *(column.name for column in self._columns.values())]
        named = self._named | {-1: OVERALL}
        used = dict.fromkeys(period for one in self.horizons for period in (one.recent, one.usual))
        periods = f"{values(used)} AS periods(newer, older)"
        in_periods = f"JOIN {periods} ON age >= newer AND age < older"
        # Each measure needs this, so the rows are first added up by hour, which makes them few.
        self.engine.table(
            "hourly",
            f"SELECT {', '.join(keys[1:])}, age, weekday, count(*) AS n, fsum(weight) AS size, "
            f"fsum(weight * hit::double) AS hits FROM {self.rows} GROUP BY ALL",
        )
        self.engine.table(
            "recent_users",
            f"SELECT DISTINCT {', '.join(keys[1:])}, person, newer, older "
            f"FROM {self.rows} {in_periods} WHERE newer = 0",
        )

        def for_each_series(columns: str, rows: str) -> list[tuple[Any, ...]]:
            each = (
                f"SELECT {key}, {columns} FROM {rows} WHERE {key} IS NOT NULL "
                "GROUP BY ALL HAVING count(*) > 0"
                for key in keys
            )
            return self.engine.rows(" UNION ALL ".join(each))

        users = {
            tuple(place): count
            for *place, count in for_each_series(
                "newer, older, NULL, count(DISTINCT person)", "recent_users"
            )
        }
        counted = {}
        for weekdays in ("NULL", "weekday"):
            for code, newer, older, weekday, n, *weighed in for_each_series(
                f"newer, older, {weekdays}, sum(n)::int, fsum(size), fsum(hits)",
                f"hourly {in_periods}",
            ):
                people = users.get((code, newer, older, weekday), 0)
                counted[named[code], Period(newer, older), weekday] = Tally(n, people, *weighed)
        ages = sorted(for_each_series("max(age)", "hourly"))
        return Tallies(counted, {named[code]: age for code, age in ages})

    @cached_property
    def noise(self) -> Noise:
        earlier = f"age >= {QUICK.recent.older}"
        return noise_in(
            shares(self.engine, thumbs_by_user("day", earlier, rows=self.rows, capped=True))
        )

    def compare(self, pairs: Sequence[Pair]) -> Iterator[TwoRates | None]:
        return compare(self.engine, pairs, self.rows)

    def cells(self, period: Period, *, by_hour: bool) -> Iterator[Cell]:
        columns, named = self._columns, self._named
        untracked = [Series(name) for name in columns]
        for age, weekday, size, hits, *codes in self.engine.rows(
            f"SELECT {'age' if by_hour else period.newer}, weekday, {_WEIGHED}, "
            f"{', '.join(column.name for column in columns.values())} "
            f"FROM {self.rows} WHERE {during(period)} GROUP BY ALL ORDER BY ALL"
        ):
            yield Cell(age, weekday, tuple(map(named.get, codes, untracked)), size, hits)

    def hours(self, series: Series) -> list[Hour]:
        query = (
            f"SELECT age, weekday, {self.holds(series)}, count(*), {_WEIGHED} "
            f"FROM {self.rows} GROUP BY ALL ORDER BY ALL"
        )
        return [Hour(*row) for row in self.engine.rows(query)]

    def figures(self, condition: str) -> Compared:
        ((n, users, size, hits),) = self.engine.rows(
            f"SELECT count(*), count(DISTINCT person), {_WEIGHED} "
            f"FROM {self.rows} WHERE {condition}"
        )
        return Compared(n=n, users=users, down_rate=round(hits / size, 4) if n else None)

    def mean_ms(self, condition: str) -> int:
        """Only the evidence about duration has this."""
        ((mean,),) = self.engine.rows(
            f"SELECT fsum(weight * duration_ms) / fsum(weight) FROM {self.rows} WHERE {condition}"
        )
        return round(float(mean))

    def leading_reason(self, condition: str) -> LeadingReason | None:
        """By people, so that one user cannot choose it."""
        downs = f"FROM {self.rows} WHERE hit::boolean AND {condition}"
        people = "count(DISTINCT person)"
        for reason, users, of_users in self.engine.rows(
            f"SELECT reason, {people} AS users, (SELECT {people} {downs}) {downs} "
            "AND reason IS NOT NULL GROUP BY reason ORDER BY users DESC, reason LIMIT 1"
        ):
            return LeadingReason(reason=reason, users=users, of_users=of_users)
        return None

    @property
    def _columns(self) -> dict[Dimension, ArmColumn]:
        """Tool errors cannot explain themselves."""
        itself = TOOL_ERRORS.name if self.counts == "toolErrors" else None
        return {name: column for name, column in self.arms.columns.items() if name != itself}

    @property
    def _named(self) -> dict[int, Series]:
        return {
            code: Series(name, arm)
            for name, column in self._columns.items()
            for arm, code in column.codes.items()
        }


def _while_recorded(one: Counted, arms: Arms) -> str:
    """Before an app recorded a fact, its rate was unknown, and not 0.

    It stays unknown for a release that was running then, unless that one comes to record it too.
    """
    if score_of(one.measure.name):  # An answer that has none is never taken for a sound one.
        return "FROM answers"
    release, agent, model = (arms.columns[name].name for name in (RELEASE, "agent", "model"))
    answers = f"""
        WITH first AS (SELECT min(answered_at) AS since FROM answers WHERE {one.is_recorded}),
        unaware AS (
            SELECT {release} FROM answers GROUP BY 1
            HAVING min(answered_at) < (FROM first) AND bool_or({one.is_recorded}) IS NOT true
        )
        FROM answers ANTI JOIN unaware ON answers.{release} IS NOT DISTINCT FROM unaware.{release}
        WHERE answered_at >= (FROM first)"""
    if one.measure.name not in NEED_A_NEWER_RECORDER:
        return answers
    # Both recorders can run under one release's name. Where the newer one's sound answers can be
    # told from the older one's, those are left out.
    can_tell = f"bool_or(by_a_newer_recorder AND {one.harm} = 0)"
    return (
        f"{answers} QUALIFY {one.is_recorded} OR by_a_newer_recorder "
        f"OR NOT {can_tell} OVER (PARTITION BY {release}, {agent}, {model})"
    )


def age_at(now: datetime, column: str) -> str:
    return f"(epoch_us({literal(now)} - {column}) // {HOUR // timedelta.resolution})::int"


def during(period: Period) -> str:
    return f"(age >= {period.newer} AND age < {period.older})"
