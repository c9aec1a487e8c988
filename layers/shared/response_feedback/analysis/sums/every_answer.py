"""Compare two arms on measures of every answer: within the same hours, and with capped weights."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import ArmColumn
from response_feedback.analysis.measures import Counted
from response_feedback.analysis.statistics.guardrails import Sides
from response_feedback.analysis.statistics.periods import ran_together
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.analysis.sums.regression import as_independent
from response_feedback.analysis.sums.timing import DAY, HOUR, in_periods, slots_of
from response_feedback.analysis.sums.weights import OfArm, covariances, plain_means, weights_query


class Measured(NamedTuple):
    """One measure of the candidate and of control."""

    counted: Counted
    arms: Sequence[OfArm]
    independent: TwoRates | None  # None if they share no stratum.
    same_hours: bool
    covariance: float = 0

    @property
    def sides(self) -> Sides | None:
        candidate, control = (arm.mean for arm in self.arms)
        if not (candidate and control and self.independent):
            return None
        return Sides(self.independent, (candidate, control), self.covariance)


class Split(NamedTuple):
    """How answers are sorted for a comparison."""

    column: ArmColumn
    within: Sequence[str]  # The columns of the kinds of work that are held equal.
    is_paired: bool


class AnswerSums:
    """Its sums serve every pair of the column's arms."""

    def __init__(
        self, engine: Engine, name: str, rows: str, split: Split, measures: Sequence[Counted]
    ) -> None:
        """`name` tells its tables from those of the same column's other sums."""
        self._engine, self._rows, self._measures = engine, rows, measures
        self.split = split
        self._column, self._within, self._is_paired = split
        self._found: dict[tuple[str, str], list[Measured]] = {}
        self._name = f"{name}_{self._column.name}"

    def of(self, candidate: str, control: str) -> list[Measured]:
        """Gives none unless both arms have answers."""
        if (candidate, control) not in self._found:
            self._found[candidate, control] = self._measured(candidate, control)
        return self._found[candidate, control]

    def _measured(self, candidate: str, control: str) -> list[Measured]:
        codes = [self._column.codes.get(arm, -1) for arm in (candidate, control)]
        if not set(codes) <= self.plain.keys():
            return []
        holds, many = self._column.holds, len(self._measures)
        pair, slot = self._timed(Pair(holds(candidate), holds(control), self._within))
        estimates = as_independent(self._engine, self._by_stratum(pair), many)
        shared = [0.0] * many
        if self._is_paired:
            shared = covariances(self._engine, self._weights, many, codes)
        return [
            Measured(
                one,
                [self.plain[code][at] for code in codes],
                estimates[at],
                slot == HOUR,
                shared[at],
            )
            for at, one in enumerate(self._measures)
        ]

    @cached_property
    def plain(self) -> dict[int, list[OfArm]]:
        """By the code of an arm, and then by measure."""
        many = len(self._measures)
        return plain_means(self._engine, self._weights, many) if many else {}

    def _timed(self, pair: Pair) -> tuple[Pair, str | None]:
        """The arms are compared within the finest slots that they share."""
        for slot in (HOUR, DAY):
            slots = slots_of(self._engine, pair, slot, self._weighed)
            if ran_together(slots):
                return in_periods(pair, slots, slot), slot
        return pair, None

    def _by_stratum(self, pair: Pair) -> str:
        sums = ", ".join(
            f"count(weight_{i}) AS n_{i}, sum(weight_{i}) AS size_{i}, "
            f"sum(weight_{i} * weight_{i}) AS squares_{i}, sum(hits_{i}) AS hits_{i}"
            for i in range(len(self._measures))
        )
        return (
            f"SELECT hash({', '.join(pair.within) or 0}) AS stratum, {pair.arm} AS is_arm, {sums} "
            f"FROM {self._weighed} WHERE {pair.arm} OR {pair.reference} GROUP BY 1, 2"
        )

    @cached_property
    def _weighed(self) -> str:
        """A table of the answers. A weight is null if its measure does not count the answer."""
        arm = self._column.name
        table, keys = f"weighed_{self._name}", [arm, HOUR, DAY, *self._within]
        weighed = ", ".join(
            f"CASE WHEN {one.harm} IS NOT NULL THEN users.weight_{i} END AS weight_{i}, "
            f"users.weight_{i} * {one.harm} AS hits_{i}"
            for i, one in enumerate(self._measures)
        )
        self._engine.table(
            table,
            f"SELECT {', '.join(keys)}, {weighed} FROM {self._rows} AS given "
            f"JOIN {self._weights} AS users ON code = {arm} AND users.person = given.person",
        )
        return table

    @cached_property
    def _weights(self) -> str:
        table = f"weights_{self._name}"
        self._engine.table(table, weights_query(self._rows, self._column.name, self._measures))
        return table
