"""Count the guardrails of two arms of one dimension, on every answer."""

from collections.abc import Iterator
from functools import cached_property

from response_feedback.analysis.cautions import of_guardrail
from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.guardrails import Duration, Durations, Guardrail, Status, judged
from response_feedback.analysis.load.answers import Counted
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Caution
from response_feedback.analysis.question import Scope
from response_feedback.analysis.statistics.guardrails import by_user
from response_feedback.analysis.statistics.intervals import ALPHA, Share
from response_feedback.analysis.statistics.periods import ran_together
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.analysis.sums.regression import as_independent
from response_feedback.analysis.sums.shares import shares_of_measures
from response_feedback.analysis.sums.timing import DAY, HOUR, in_periods, slots_of

# Durations that agree in their first three digits are counted together.
_DURATION_STEP = (
    "CASE WHEN duration_ms < 1000 THEN 1 WHEN duration_ms < 10000 THEN 10 "
    "WHEN duration_ms < 100000 THEN 100 ELSE 1000 END"
)


class Guardrails:
    def __init__(self, question: Scope, loaded: Loaded, dimension: Dimension) -> None:
        self._question, self._loaded, self._engine = question, loaded, loaded.engine
        self._column, self._rows = loaded.arms.columns[dimension], loaded.answers.of(dimension)
        self._tracked = loaded.answers.guardrails_by(dimension)
        self._within = [
            loaded.arms.columns[name].name
            for name in declaration(dimension).within
            if not any(loaded.answers.costs_its_arm(one, name) for one in self._tracked)
        ]

    def of(self, candidate: str, control: str, alpha: float = ALPHA) -> list[Guardrail]:
        found = {one.measure: one for one in self._judged(candidate, control, alpha)}
        tracked, guardrails = {one.measure for one in self._tracked}, []
        for measure in self._question.guardrails:
            status: Status = "tooFew" if measure in tracked else "notTracked"
            guardrail = found.get(measure.name) or Guardrail(measure=measure.name, status=status)
            # Part of the answers can show harm, but cannot show that there is none.
            if self._loaded.completeness.answers.unread and guardrail.status != "breached":
                guardrail = guardrail.model_copy(update={"status": "notRead"})
            guardrails.append(guardrail)
        return guardrails

    def warnings(self, candidate: str, guardrails: list[Guardrail]) -> Iterator[Caution]:
        for guardrail in guardrails:
            if guardrail.of_candidate:
                overall = self._shares[guardrail.measure][self._column.codes[candidate]]
                yield from of_guardrail(guardrail, overall, self._question.guard_margin)

    def durations(self, *arms: str) -> Durations | None:
        if not self._durations:
            return None if self._loaded.completeness.answers.unread else _NO_DURATIONS
        candidate, control = (self._durations.get(self._column.codes.get(arm)) for arm in arms)
        return Durations(candidate=candidate, control=control)

    def _judged(self, candidate: str, control: str, alpha: float) -> Iterator[Guardrail]:
        """Gives those for which the two arms have answers in the same strata."""
        codes = [self._column.codes.get(arm, -1) for arm in (candidate, control)]
        if not (self._tracked and set(codes) <= self._recording.keys()):
            return
        holds = self._column.holds
        pair, slot = self._timed(Pair(holds(candidate), holds(control), self._within))
        estimates = as_independent(self._engine, self._by_stratum(pair), len(self._tracked))
        for place, (one, independent) in enumerate(zip(self._tracked, estimates, strict=True)):
            of_candidate, of_control = map(self._shares[one.measure.name].get, codes)
            # An arm that never has the fact may have run before the app began to record it.
            records = [self._recording[code][place] for code in codes]
            is_known = not one.measure.recorded or (any if slot == HOUR else all)(records)
            if not (of_candidate and of_control and is_known):
                yield Guardrail(measure=one.measure.name, status="notTracked")
            elif independent:
                yield judged(
                    one.measure,
                    by_user(independent, of_candidate, of_control),
                    self._question.guard_margin,
                    same_hours=slot == HOUR,
                    alpha=alpha,
                )

    def _timed(self, pair: Pair) -> tuple[Pair, str | None]:
        """The arms are compared within the finest slots that they share."""
        for slot in (HOUR, DAY):
            slots = slots_of(self._engine, pair, slot, self._hours, size="answers")
            if ran_together(slots):
                return in_periods(pair, slots, slot), slot
        return pair, None

    def _by_stratum(self, pair: Pair) -> str:
        sums = ", ".join(
            f"sum({name}_{place} * {is_in}::int)::double AS {side}_{name}_{place}"
            for place in range(len(self._tracked))
            for side, is_in in (("arm", f"({pair.arm})"), ("other", f"({pair.reference})"))
            for name in ("n", "hits")
        )
        return (
            f"SELECT {sums} FROM {self._hours} WHERE {pair.arm} OR {pair.reference} "
            f"GROUP BY hash({', '.join(pair.within) or 0})"
        )

    @cached_property
    def _hours(self) -> str:
        """A table with a row for each arm, hour and kind of work."""
        table, keys = f"hours_{self._column.name}", [self._column.name, HOUR, DAY, *self._within]
        sums = ", ".join(
            f"count({one.harm})::int AS n_{place}, sum({one.harm})::double AS hits_{place}"
            for place, one in enumerate(self._tracked)
        )
        self._engine.table(
            table,
            f"SELECT {', '.join(keys)}, count(*)::int AS answers, {sums} FROM {self._rows} "
            f"WHERE {self._column.name} IS NOT NULL GROUP BY ALL",
        )
        return table

    @cached_property
    def _shares(self) -> dict[str, dict[int, Share]]:
        return shares_of_measures(self._engine, self._rows, self._column.name, self._tracked)

    @cached_property
    def _recording(self) -> dict[int | None, list[bool]]:
        """For each arm that has answers, whether any of them shows each measure's fact."""
        name = self._column.name
        rows = self._engine.rows(
            f"SELECT {name}, {', '.join(map(_any_recorded, self._tracked))} "
            f"FROM {self._rows} WHERE {name} IS NOT NULL GROUP BY 1"
        )
        return {code: flags for code, *flags in rows}

    @cached_property
    def _durations(self) -> dict[int | None, Duration]:
        found = self._engine.rows(f"""
            SELECT code, n, min(longest) FILTER (100 * so_far >= 50 * n),
                min(longest) FILTER (100 * so_far >= 95 * n)
            FROM (
                SELECT {self._column.name} AS code, max(duration_ms) AS longest,
                    sum(count(*)) OVER (PARTITION BY code) AS n,
                    sum(count(*)) OVER (PARTITION BY code ORDER BY longest) AS so_far
                FROM {self._rows} WHERE code IS NOT NULL AND duration_ms IS NOT NULL
                GROUP BY code, duration_ms - duration_ms % {_DURATION_STEP}
            ) GROUP BY code, n""")
        return {code: Duration(n=n, median_ms=median, p95_ms=p95) for code, n, median, p95 in found}


_NO_DURATIONS = Durations(candidate=None, control=None)


def _any_recorded(one: Counted) -> str:
    return f"coalesce(bool_or({one.is_recorded}), false)"
