"""Count the guardrails of two arms of one dimension, on every answer."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from response_feedback.analysis.cautions import of_guardrail, of_harm_in_no_arm
from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.guardrails import (
    Duration,
    Durations,
    Guardrail,
    Margins,
    Status,
    judged,
)
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import Counted
from response_feedback.analysis.models import Caution
from response_feedback.analysis.question import Scope
from response_feedback.analysis.statistics.intervals import ALPHA
from response_feedback.analysis.sums.every_answer import AnswerSums, Measured, Split
from response_feedback.analysis.sums.weights import OfArm

# A side lacks a fact if the other's pace would have given it so many records, and it has under
# this part of those. A fact that is rare on both sides is then no obstacle.
EXPECTED_RECORDS, FAR_FEWER = 20, 0.1
# Durations that agree in their first three digits are counted together.
_DURATION_STEP = (
    "CASE WHEN duration_ms < 1000 THEN 1 WHEN duration_ms < 10000 THEN 10 "
    "WHEN duration_ms < 100000 THEN 100 ELSE 1000 END"
)


class Guardrails:
    def __init__(
        self, question: Scope, loaded: Loaded, dimension: Dimension, also: Sequence[Counted] = ()
    ) -> None:
        """`also` are other measures, which `sums` takes in the same pass."""
        self._question, self._loaded, self._engine = question, loaded, loaded.engine
        self._column, self._rows = loaded.arms.columns[dimension], loaded.answers.of(dimension)
        self._dimension = dimension
        self._margins = Margins.in_points(question.guard_margin, question.margin)
        self._tracked = loaded.answers.guardrails_by(dimension)
        within = [
            loaded.arms.columns[name].name
            for name in declaration(dimension).within
            if not any(loaded.answers.costs_its_arm(one, name) for one in self._tracked)
        ]
        split, measures = Split(self._column, within, question.is_paired), [*self._tracked, *also]
        self.sums = AnswerSums(self._engine, "guardrails", self._rows, split, measures)

    def of(self, candidate: str, control: str, alpha: float = ALPHA) -> list[Guardrail]:
        found = {
            one.counted.measure.name: guardrail_of(one, self._margins, alpha)
            for one in self.sums.of(candidate, control)[: len(self._tracked)]
        }
        tracked, guardrails = {one.measure.name for one in self._tracked}, []
        for measure in self._question.guardrails:
            status: Status = "tooFew" if measure.name in tracked else "notTracked"
            guardrail = found.get(measure.name) or Guardrail(measure=measure.name, status=status)
            # Part of the answers can show harm, but cannot show that there is none.
            if self._loaded.completeness.answers.unread and guardrail.status != "breached":
                guardrail = guardrail.model_copy(update={"status": "notRead"})
            guardrails.append(guardrail)
        return guardrails

    def warnings(self, candidate: str, guardrails: list[Guardrail]) -> Iterator[Caution]:
        code, margins = self._column.codes.get(candidate, -1), self._margins
        if not (of_arm := self._tracked and self.sums.plain.get(code)):
            return
        paired = zip(self._tracked, of_arm[: len(self._tracked)], strict=True)
        means = {one.measure.name: its.mean for one, its in paired}
        for guardrail in guardrails:
            if overall := means.get(guardrail.measure):
                yield from of_guardrail(guardrail, overall, margins.breach)
        for measure, lost in self._loaded.answers.lost_by(self._dimension):
            yield from of_harm_in_no_arm(measure, lost, of_arm[0].answers, margins.proof)

    def durations(self, *arms: str) -> Durations | None:
        if not self._durations:
            return None if self._loaded.completeness.answers.unread else _NO_DURATIONS
        candidate, control = (self._durations.get(self._column.codes.get(arm)) for arm in arms)
        return Durations(candidate=candidate, control=control)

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


def guardrail_of(measured: Measured, margins: Margins, alpha: float) -> Guardrail:
    one, arms, same_hours = measured.counted, measured.arms, measured.same_hours
    measure = one.measure
    # An arm that never has the fact may have run before the app began to record it.
    is_known = not measure.recorded or (any if same_hours else all)(a.recorded for a in arms)
    if is_known and (sides := measured.sides):
        guardrail = judged(measure, sides, margins, same_hours=same_hours, alpha=alpha)
    else:
        status: Status = "tooFew" if is_known and all(a.mean for a in arms) else "notTracked"
        guardrail = Guardrail(measure=measure.name, status=status)
    is_off = measure.unit and not measure.most_ratio
    if is_off or guardrail.status == "breached" or (one.is_only_hits and same_hours):
        return guardrail
    if _lacks_the_fact(*arms) or _lacks_the_fact(*reversed(arms)):
        return guardrail.model_copy(update={"status": "oneSided"})
    return guardrail


def _lacks_the_fact(arm: OfArm, other: OfArm) -> bool:
    expected = arm.answers * other.recorded / other.answers
    return expected >= EXPECTED_RECORDS and arm.recorded < FAR_FEWER * expected
