"""Measure every answer, rated or not, for the whole fleet and for each arm."""

from collections.abc import Mapping
from typing import Any

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import ArmColumn
from response_feedback.analysis.load.traffic import UNDATED, AllAnswers, rows_for
from response_feedback.analysis.measures import (
    CONTINUED,
    COPIED,
    OF_EVERY_ANSWER,
    RATED,
    RETRIED,
    Measure,
)
from response_feedback.analysis.models import FleetTraffic, SpendApart, Traffic, TrafficRate
from response_feedback.analysis.question import Scope
from response_feedback.analysis.savings import exact_usd
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.sums.shares import shares
from response_feedback.snapshot.columns import ANSWER, SIDE_CALL

_FLEET = -1  # In place of an arm's code.


class TrafficSums:
    def __init__(
        self,
        engine: Engine,
        question: Scope,
        traffic: AllAnswers,
        columns: Mapping[Dimension, ArmColumn],
    ) -> None:
        self._engine = engine
        self._question = question
        self._traffic = traffic
        self._columns = columns
        self._costs = self._by_arm("sum(answers), sum(cost_n), sum(cost_usd) FROM answers")
        self._retries = self._by_arm("sum(n), sum(cost_usd), bool_or(incomplete) FROM retries")
        # Users with the same tallies are counted together, once for all the measures.
        columns_of = map(traffic.tallies.of, OF_EVERY_ANSWER)
        self._tallies = dict.fromkeys(name for pair in columns_of for name in pair)
        tallies = ", ".join(self._tallies)
        by_user = [self._by_user(name, column.name) for name, column in columns.items()]
        by_user.append(self._by_user(next(iter(columns)), str(_FLEET)))
        everyone = " UNION ALL ".join(by_user)
        engine.table(
            "alike", f"SELECT key, {tallies}, count(*) AS users FROM ({everyone}) GROUP BY ALL"
        )
        self._users = dict(engine.rows("SELECT key, sum(users) FROM alike GROUP BY key"))
        self._shares = {measure: self._shares_of(measure) for measure in traffic.tracked}

    def answers_by_arm(self, dimension: Dimension) -> dict[str, int]:
        codes, found = self._columns[dimension].codes, self._costs
        return {arm: found[code][0] for arm, code in codes.items() if code in found}

    def of_arm(self, dimension: Dimension, arm: str) -> Traffic:
        return self._measured(self._columns[dimension].codes.get(arm))

    def of_fleet(self) -> FleetTraffic:
        whole, apart = self._measured(_FLEET), self._apart()
        parts = whole.cost_usd, apart.side_calls_usd, apart.unpriced_answers_usd
        total_usd = round(sum(part or 0 for part in parts), 6)
        return FleetTraffic(
            **dict(whole),
            as_of=self._question.calendar.local(self._traffic.as_of).isoformat(),
            total_usd=None if None in parts and not total_usd else total_usd,
            apart=apart,
            untracked={
                name: whole.answers - sum(self.answers_by_arm(name).values())
                for name in self._columns
            },
        )

    def split(self, dimension: Dimension, arm: str, other: str) -> Share | None:
        """The first arm's share of the two arms' answers."""
        ours, theirs = map(self._columns[dimension].holds, (arm, other))
        return split_of(self._engine, self._sorted_users(dimension), ours, theirs)

    def _by_arm(self, sums: str) -> dict[int | None, list[Any]]:
        keys = [str(_FLEET), *(column.name for column in self._columns.values())]
        query = " UNION ALL ".join(f"SELECT {key} AS key, {sums} GROUP BY key" for key in keys)
        return {code: found for code, *found in self._engine.rows(query) if code is not None}

    def _sorted_users(self, dimension: Dimension) -> str:
        return rows_for(self._question, self._traffic, "by_user", dimension)

    def _by_user(self, dimension: Dimension, key: str) -> str:
        sums = ", ".join(f"sum({name})::bigint AS {name}" for name in self._tallies)
        return (
            f"SELECT {key} AS key, {sums} FROM ({self._sorted_users(dimension)}) "
            f"WHERE {key} IS NOT NULL GROUP BY key, rater"
        )

    def _shares_of(self, measure: Measure) -> dict[int | None, Share]:
        n, hits = self._traffic.tallies.of(measure)
        return shares(self._engine, f"SELECT key, {n} AS n, {hits} AS hits, users FROM alike")

    def _measured(self, code: int | None) -> Traffic:
        answers, cost_n, cost_usd = self._costs.get(code, [0, 0, None])
        retries, rework_usd, incomplete = self._retries.get(code, (0, None, False))
        return Traffic(
            answers=answers,
            users=self._users.get(code, 0),
            cost_usd=_known_sum(cost_usd, parts=answers),
            cost_n=cost_n,
            mean_cost_usd=round(exact_usd(cost_usd or 0) / cost_n, 6) if cost_n else None,
            rated_share=self._rate(RATED, code),
            copy_rate=self._rate(COPIED, code),
            continue_rate=self._rate(CONTINUED, code),
            retry_rate=self._rate(RETRIED, code),
            retries=retries,
            rework_usd=_known_sum(rework_usd, parts=retries) if RETRIED in self._shares else None,
            rework_incomplete=bool(incomplete),
        )

    def _rate(self, measure: Measure, code: int | None) -> TrafficRate | None:
        if (share := self._shares.get(measure, {}).get(code)) is None:
            return None
        value, low, high = (round(bound, 4) for bound in share.interval())
        return TrafficRate(value=value, low=low, high=high, n=share.n)

    def _apart(self) -> SpendApart:
        query = (
            "SELECT part, sum(n), sum(calls), sum(cost_n), sum(cost_usd) FROM apart GROUP BY part"
        )
        found = {part: sums for part, *sums in self._engine.rows(query)}
        nothing = [0, 0, 0, None]
        side_calls, _, priced_side_calls, side_calls_usd = found.get(SIDE_CALL, nothing)
        unpriced, _, _, unpriced_usd = found.get(ANSWER, nothing)
        _, undated, _, undated_usd = found.get(UNDATED, nothing)
        return SpendApart(
            side_calls=side_calls,
            side_calls_usd=_known_sum(side_calls_usd, parts=side_calls),
            unpriced_side_calls=side_calls - priced_side_calls,
            unpriced_answers=unpriced,
            unpriced_answers_usd=_known_sum(unpriced_usd, parts=unpriced),
            undated_calls=undated,
            undated_calls_usd=_known_sum(undated_usd, parts=undated),
        )


def split_of(engine: Engine, by_user: str, ours: str, theirs: str) -> Share | None:
    """Among those rows' answers that meet either condition, the share that meets the first."""
    return shares(
        engine,
        f"SELECT 0 AS key, sum(answers) AS n, sum(if({ours}, answers, 0)) AS hits, 1 AS users "
        f"FROM ({by_user}) WHERE {ours} OR {theirs} GROUP BY rater",
    ).get(0)


def _known_sum(usd: float | None, *, parts: int) -> float | None:
    """Nothing costs 0, but something of which no part is known does not."""
    return None if parts and usd is None else round(exact_usd(usd or 0.0), 6)
