"""Measure every answer, rated or not, for the whole fleet and for each arm."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.totals import PRICED, UNPRICED
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import CONTINUED, COPIED, RATED, RETRIED, Measure
from response_feedback.analysis.models import (
    FleetTraffic,
    MeasuredRate,
    Traffic,
    TrafficRate,
)
from response_feedback.analysis.question import Scope
from response_feedback.analysis.savings import exact_usd
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.sums.bill import bill_of, known_sum
from response_feedback.analysis.sums.shares import shares, shares_of_measures


class _Sums(NamedTuple):
    """Each is by the code of an arm."""

    costs: dict[int | None, list[Any]]
    retries: dict[int | None, list[Any]]
    sampled: dict[int | None, list[Any]]
    shares: dict[str, dict[int, Share]]


class TrafficSums:
    """They cover the part of the window of which every answer is known."""

    def __init__(self, question: Scope, loaded: Loaded) -> None:
        self._question, self._loaded, self._engine = question, loaded, loaded.engine

    def by_arm(self, dimension: Dimension, also: Iterable[str] = ()) -> dict[str, Traffic]:
        """Gives each arm that has answers, and those in `also`. Empty if no answers were read."""
        if not self._loaded.completeness.answers.until:
            return {}
        column = self._loaded.arms.columns[dimension]
        sums = self._sums(column.name, dimension)
        arms = [*(arm for arm, code in column.codes.items() if code in sums.costs), *also]
        return {arm: self._measured(sums, column.codes.get(arm, -1)) for arm in arms}

    def of_fleet(self) -> FleetTraffic | None:
        if not (as_of := self._loaded.completeness.answers.until):
            return None
        whole, bill = self._measured(self._sums("0"), 0), bill_of(self._engine)
        columns = self._loaded.arms.columns
        in_no_arm = (
            f"coalesce(sum(answers) FILTER ({one.name} IS NULL), 0)" for one in columns.values()
        )
        (untracked,) = self._engine.rows(
            f"SELECT {', '.join(in_no_arm)} FROM totals WHERE part IN ({PRICED}, {UNPRICED})"
        )
        return FleetTraffic(
            **dict(whole),
            as_of=as_of.isoformat(),
            total_usd=bill.total_usd,
            apart=bill.apart,
            untracked=dict(zip(columns, untracked, strict=True)),
        )

    def _sums(self, key: str, *dimensions: Dimension) -> _Sums:
        def by_key(sums: str) -> dict[int | None, list[Any]]:
            rows = self._engine.rows(f"SELECT {key} AS key, {sums} GROUP BY key")
            return {code: found for code, *found in rows}

        answers, priced = self._loaded.answers, f"FILTER (part = {PRICED})"
        rows = f"(FROM {answers.of(*dimensions)} WHERE is_whole)"
        rates = (one for one in answers.guardrails_by(*dimensions) if not one.measure.unit)
        tracked = [*answers.signals, *rates, *answers.scores.counted.values()]
        return _Sums(
            by_key(
                f"sum(answers), coalesce(sum(answers) {priced}, 0), sum(cost_usd) {priced} "
                f"FROM totals WHERE part IN ({PRICED}, {UNPRICED})"
            ),
            by_key("sum(n), sum(cost_usd), bool_or(incomplete) FROM retries"),
            by_key(f"count(*), count(DISTINCT person) FROM {rows}"),
            shares_of_measures(self._engine, rows, key, tracked, only_recorded=True),
        )

    def _measured(self, sums: _Sums, code: int) -> Traffic:
        def rate(measure: Measure) -> TrafficRate | None:
            return traffic_rate(measure, sums.shares.get(measure.name, {}).get(code))

        answers, cost_n, cost_usd = sums.costs.get(code, [0, 0, None])
        retries, rework_usd, incomplete = sums.retries.get(code, (0, None, False))
        sampled, users = sums.sampled.get(code, (1, 0))
        # An answer whose thumb was not read would pass for one that nobody rated.
        has_thumbs = not self._loaded.completeness.thumbs_cut_at
        tracks_retries = has_thumbs and (retries or RETRIED.name in sums.shares)
        return Traffic(
            answers=answers,
            users=round(users * answers / sampled),
            cost_usd=known_sum(cost_usd, parts=answers),
            cost_n=cost_n,
            mean_cost_usd=round(exact_usd(cost_usd or 0) / cost_n, 6) if cost_n else None,
            guardrails=[
                MeasuredRate(measure=one.name, label=one.label, rate=rate(one))
                for one in self._question.guardrails
                if not one.unit
            ],
            scores=[
                MeasuredRate(measure=one.name, label=one.label, rate=rate(one))
                for one, *_ in self._loaded.answers.scores.counted.values()
            ],
            rated_share=rate(RATED) if has_thumbs else None,
            copy_rate=rate(COPIED),
            continue_rate=rate(CONTINUED),
            retry_rate=rate(RETRIED) if has_thumbs else None,
            retries=retries,
            rework_usd=known_sum(rework_usd, parts=retries) if tracks_retries else None,
            rework_incomplete=bool(incomplete),
        )


def traffic_rate(measure: Measure, share: Share | None) -> TrafficRate | None:
    if share is None:
        return None
    value, low, high = (round(bound, 4) for bound in measure.levels(share.interval()))
    return TrafficRate(value=value, low=low, high=high, n=share.n)


def split_of(engine: Engine, rows: str, candidate: str, control: str) -> Share | None:
    """Among those rows that meet either condition, the share that meets the first."""
    return shares(
        engine,
        f"SELECT 0 AS key, count(*) AS n, count_if({candidate})::bigint AS hits, 1 AS users "
        f"FROM {rows} WHERE {candidate} OR {control} GROUP BY person",
    ).get(0)
