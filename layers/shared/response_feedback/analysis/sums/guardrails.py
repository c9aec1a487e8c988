"""Count the guardrails of two arms of one dimension, on every answer in the snapshot."""

from collections.abc import Iterator, Mapping

from response_feedback.analysis.cautions import of_guardrail
from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.guardrails import (
    Duration,
    Durations,
    Guarded,
    GuardedMeasure,
    Guardrail,
    judged,
)
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.load.tallies import added_up
from response_feedback.analysis.load.traffic import AllAnswers, rows_for
from response_feedback.analysis.measures import FAILED, FAILED_OF_ALL, WITH_TOOL_ERRORS, Measure
from response_feedback.analysis.models import Caution
from response_feedback.analysis.question import Scope
from response_feedback.analysis.statistics.guardrails import by_user
from response_feedback.analysis.statistics.intervals import ALPHA, Share
from response_feedback.analysis.statistics.periods import ran_together
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.analysis.sums.regression import as_independent
from response_feedback.analysis.sums.shares import shares
from response_feedback.analysis.sums.timing import DAY, HOUR, in_periods, slots_of


class Guardrails:
    def __init__(self, question: Scope, loaded: Loaded, dimension: Dimension) -> None:
        self._asked: list[GuardedMeasure] = ["failed", "toolErrors"]
        if question.slow:
            self._asked.append("slow")
        traffic = loaded.snapshot.traffic
        self._tracked = (
            dict(_tracked(question, loaded.engine, traffic, dimension)) if traffic else {}
        )
        self._sums = None
        if traffic and dimension in traffic.by_hour:
            self._sums = _Sums(question, loaded.engine, traffic, dimension, self._tracked)

    def of(self, arm: str, reference: str, alpha: float = ALPHA) -> Guarded:
        found = self._sums.guardrails(arm, reference, alpha) if self._sums else {}
        guardrails = [
            found.get(name)
            or Guardrail(measure=name, status="tooFew" if name in self._tracked else "notTracked")
            for name in self._asked
        ]
        if not (sums := self._sums):
            return Guarded(guardrails, None, [])
        return Guarded(guardrails, sums.durations(arm, reference), sums.warnings(arm, guardrails))


def _tracked(
    question: Scope, engine: Engine, traffic: AllAnswers, dimension: Dimension
) -> Iterator[tuple[GuardedMeasure, Measure]]:
    names: Mapping[Measure | None, GuardedMeasure] = {
        FAILED: "failed",
        FAILED_OF_ALL: "failed",
        WITH_TOOL_ERRORS: "toolErrors",
        question.slow: "slow",
    }
    unfiltered = traffic.arms.added_to("FROM all_answers")
    are_lost = _failures_lack(engine, traffic, dimension, "FROM answers") or any(
        _failures_lack(engine, traffic, name, unfiltered) for name in question.wanted
    )
    for measure in traffic.guarded:
        if not (are_lost and names[measure] == "failed"):
            yield names[measure], measure


def _failures_lack(engine: Engine, traffic: AllAnswers, dimension: Dimension, rows: str) -> bool:
    """Whether failing seems to cost an answer its arm, so that the arms would look flawless."""
    is_unnamed = f"{traffic.arms.merged[dimension].name} IS NULL"
    ((failed, unnamed_failed, unnamed),) = engine.rows(f"""
        SELECT coalesce(sum(answers - succeeded), 0),
            coalesce(sum(answers - succeeded) FILTER ({is_unnamed}), 0),
            coalesce(sum(answers) FILTER ({is_unnamed}), 0)
        FROM ({rows})""")
    # Every answer has a model. Other arms are rightly missing from answers outside a trial.
    is_for_failing = dimension == "model" or 2 * unnamed_failed > unnamed
    return bool(2 * unnamed_failed > failed and is_for_failing)


class _Sums:
    def __init__(
        self,
        question: Scope,
        engine: Engine,
        traffic: AllAnswers,
        dimension: Dimension,
        measures: Mapping[GuardedMeasure, Measure],
    ) -> None:
        self._engine, self._margin = engine, question.guard_margin
        self._column = column = traffic.arms.merged[dimension]
        self._tallies = {name: traffic.tallies.of(measure) for name, measure in measures.items()}
        self._table = f"guarded_{column.name}"
        self._durations = _durations(
            engine, column.name, rows_for(question, traffic, "durations", dimension)
        )
        self._shares: dict[GuardedMeasure, dict[int, Share]] = {}
        if not measures:
            return
        within = [
            name
            for name in declaration(dimension).within
            if not _failures_lack(engine, traffic, name, "FROM answers")
        ]
        self._within = [traffic.arms.merged[name].name for name in within]
        hours = traffic.arms.added_to(f"FROM {traffic.by_hour[dimension]}", dimension, *within)
        sums = added_up("sum", ["answers", *(one for two in self._tallies.values() for one in two)])
        keys = ", ".join([column.name, HOUR, DAY, *self._within])
        engine.table(self._table, f"SELECT {keys}, {sums} FROM ({hours}) GROUP BY {keys}")
        users = rows_for(question, traffic, "by_user", dimension)
        for name, (n, hits) in self._tallies.items():
            self._shares[name] = shares(
                engine,
                f"SELECT {column.name} AS key, sum({n})::bigint AS n, sum({hits})::bigint AS hits, "
                f"1 AS users FROM ({users}) GROUP BY key, rater",
            )
        knowing = engine.rows(f"SELECT DISTINCT {column.name} FROM answers WHERE knows_tool_errors")
        self._know_tool_errors = {code for (code,) in knowing}

    def guardrails(self, arm: str, reference: str, alpha: float) -> dict[GuardedMeasure, Guardrail]:
        """Those that both arms have answers enough to give a status."""
        if not (self._tallies and {arm, reference} <= self._column.codes.keys()):
            return {}
        codes = [self._column.codes[key] for key in (arm, reference)]
        holds = self._column.holds
        pair, slot = self._timed(Pair(holds(arm), holds(reference), self._within))
        found = {}
        for name, (n, hits) in self._tallies.items():
            ours, theirs = map(self._shares[name].get, codes)
            if not (ours and theirs) or (name == "toolErrors" and self._lack_tools(codes, slot)):
                found[name] = Guardrail(measure=name, status="notTracked")
            elif independent := as_independent(self._engine, self._counted(pair, n, hits)):
                comparison = by_user(independent, ours, theirs)
                found[name] = judged(
                    name, comparison, self._margin, same_hours=slot == HOUR, alpha=alpha
                )
        return found

    def warnings(self, arm: str, guardrails: list[Guardrail]) -> list[Caution]:
        return [
            warning
            for one in guardrails
            if one.of_candidate
            for warning in of_guardrail(
                one, self._shares[one.measure][self._column.codes[arm]], self._margin
            )
        ]

    def durations(self, *arms: str) -> Durations:
        ours, theirs = (self._durations.get(self._column.codes.get(key)) for key in arms)
        return Durations(candidate=ours, control=theirs)

    def _timed(self, pair: Pair) -> tuple[Pair, str | None]:
        """Within the finest slots that the two arms share."""
        for slot in (HOUR, DAY):
            slots = slots_of(self._engine, pair, slot, self._table, size="answers")
            if ran_together(slots):
                return in_periods(pair, slots, slot), slot
        return pair, None

    def _lack_tools(self, codes: list[int], slot: str | None) -> bool:
        """An arm with no count used no tool, unless it may have run before counting began."""
        knows = [code in self._know_tool_errors for code in codes]
        return not (any(knows) if slot == HOUR else all(knows))

    def _counted(self, pair: Pair, n: str, hits: str) -> str:
        return f"""
            SELECT sum({n}) FILTER ({pair.arm})::bigint AS arm_n,
                sum({hits}) FILTER ({pair.arm})::bigint AS arm_hits,
                sum({n}) FILTER ({pair.reference})::bigint AS other_n,
                sum({hits}) FILTER ({pair.reference})::bigint AS other_hits
            FROM {self._table} WHERE {pair.arm} OR {pair.reference}
            GROUP BY hash({", ".join(pair.within) or 0})"""


def _durations(engine: Engine, arm: str, rows: str) -> dict[int | None, Duration]:
    found = engine.rows(f"""
        SELECT code, n, min(duration_ms) FILTER (100 * so_far >= 50 * n),
            min(duration_ms) FILTER (100 * so_far >= 95 * n)
        FROM (
            SELECT {arm} AS code, duration_ms, sum(answers) OVER (PARTITION BY code) AS n,
                sum(answers) OVER (PARTITION BY code ORDER BY duration_ms) AS so_far
            FROM ({rows}) WHERE code IS NOT NULL
        ) GROUP BY code, n""")
    return {code: Duration(n=n, median_ms=median, p95_ms=p95) for code, n, median, p95 in found}
