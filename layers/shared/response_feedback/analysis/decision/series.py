"""Each side's plain value of each measure, on each day by itself. It is drawn, and never judged."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from response_feedback.analysis.completeness import Extent
from response_feedback.analysis.decision.models import DailyMeasure, DailySeries
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.guardrails import Guardrail
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import DOWN, Counted, Measure
from response_feedback.analysis.scores import ComparedScore
from response_feedback.analysis.sql import among

# A rollout's check is written every 15 minutes, to a row that is billed by its size.
MOST_DAYS, MOST_SCORES = 60, 5
_DECIMALS = {None: 4, "ms": 0, "usd": 6}


class _Tally(NamedTuple):
    n: int
    harm: float | None  # The mean.


_Tallies = Mapping[int, _Tally]  # By the day's place in the window. An unknown day is left out.


def daily_series(
    question: DecisionQuestion,
    loaded: Loaded,
    arms: tuple[str, str],
    days: Sequence[date],
    shown: tuple[Sequence[Guardrail], Sequence[ComparedScore]],
    minimum_n: int,
) -> DailySeries:
    """`days` begin with the window's first, and the scores with the one that decides."""
    sides, places = _Sides(question, loaded, arms, days), range(len(days))[-MOST_DAYS:]

    def of_side(measure: Measure, tallies: _Tallies) -> tuple[list[float | None], list[int | None]]:
        each = [tallies.get(place) for place in places]
        values = [_value(measure, one, minimum_n) if one else None for one in each]
        return values, [one.n if one else None for one in each]

    measures = []
    for measure, both in [(DOWN, sides.of_thumbs()), *sides.of_answers(*shown)]:
        (candidate, candidate_n), (control, control_n) = (of_side(measure, one) for one in both)
        measures.append(
            DailyMeasure(
                measure=measure.name,
                candidate=candidate,
                candidate_n=candidate_n,
                control=control,
                control_n=control_n,
            )
        )
    return DailySeries(dates=list(days[-MOST_DAYS:]), measures=measures)


def _value(measure: Measure, tally: _Tally, minimum_n: int) -> float | None:
    if tally.harm is None or tally.n < minimum_n:
        return None
    return round(measure.level(tally.harm), _DECIMALS[measure.unit])


class _Sides:
    """Gives the candidate's tallies, and then control's."""

    def __init__(
        self,
        question: DecisionQuestion,
        loaded: Loaded,
        arms: tuple[str, str],
        days: Sequence[date],
    ) -> None:
        self._question, self._loaded, self._days = question, loaded, days
        column = loaded.arms.columns[question.dimension]
        self._arm, self._codes = column.name, [column.codes.get(arm, -1) for arm in arms]

    def of_thumbs(self) -> list[_Tallies]:
        rows = self._loaded.engine.rows(f"""
            SELECT {self._arm}, day, count(*), avg(hit::int) FROM thumbs
            WHERE {among(self._arm, self._codes)} GROUP BY 1, 2""")
        found = {(code, day): _Tally(*sums) for code, day, *sums in rows}
        read = self._places_in(self._loaded.completeness.thumbs)
        return [
            {place: found.get((code, self._days[place]), _Tally(0, None)) for place in read}
            for code in self._codes
        ]

    def of_answers(
        self, guardrails: Sequence[Guardrail], scores: Sequence[ComparedScore]
    ) -> Iterator[tuple[Measure, list[_Tallies]]]:
        answers, dimension = self._loaded.answers, self._question.dimension
        judged = {one.measure: one for one in guardrails if one.status != "notTracked"}
        counted = [one for one in answers.guardrails_by(dimension) if one.measure.name in judged]
        counted += [answers.scores.counted[one.id] for one in scores[:MOST_SCORES]]
        if not counted:
            return
        sums = (f"(count({it.harm}), avg({it.harm}), bool_or({it.is_recorded}))" for it in counted)
        rows = self._loaded.engine.rows(f"""
            SELECT {self._arm}, answer_day, {", ".join(sums)} FROM {answers.of(dimension)}
            WHERE is_whole AND {among(self._arm, self._codes)} GROUP BY 1, 2""")
        read = self._places_in(self._loaded.completeness.answers)
        for at, one in enumerate(counted):
            needs_record = _needs_a_record(one, judged.get(one.measure.name))
            both: list[_Tallies] = []
            for code in self._codes:
                found = {place: each[at] for its, place, *each in rows if its == code}
                recorded = (place for place, (*_, is_recorded) in found.items() if is_recorded)
                first = min(recorded, default=len(self._days)) if needs_record else 0
                known = (place for place in read if place >= first)
                both.append({place: _Tally(*found.get(place, (0, None))[:2]) for place in known})
            yield one.measure, both

    def _places_in(self, read: Extent) -> list[int]:
        days = set(read.days(self._question.calendar))
        return [place for place, day in enumerate(self._days) if day in days]


def _needs_a_record(one: Counted, guardrail: Guardrail | None) -> bool:
    """Before a side's first record of a fact, the app may not have written it, so 0 is unknown."""
    if one.is_only_hits:
        return not (guardrail and guardrail.same_hours)
    return bool(one.measure.recorded)
