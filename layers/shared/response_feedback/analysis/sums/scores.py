"""The sums behind a window's scores: of two arms, and against the last year's thumbs."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import cached_property

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import Counted, Measure, score_measure
from response_feedback.analysis.question import Scope
from response_feedback.analysis.score_wording import agreement_sentence, worded
from response_feedback.analysis.scores import (
    Agreement,
    Counts,
    DownRate,
    JudgedScore,
    Summed,
    agreement_of,
    judged_score,
)
from response_feedback.analysis.statistics.agreement import Paired
from response_feedback.analysis.statistics.two_rates import Size
from response_feedback.analysis.sums.every_answer import AnswerSums
from response_feedback.answers.scores import ScoreId

_NO_ANSWERS = Counts(0, 0, 0, Size(0, 0), 0)
COVERAGE = Measure("scored", "can_be_scored", "", "Scored", "were scored")


class Agreements(dict[ScoreId, Agreement]):
    """Each is worked out when it is first looked up, and then serves every comparison."""

    def __init__(self, loaded: Loaded) -> None:
        self._engine, self._scores = loaded.engine, loaded.answers.scores

    def __missing__(self, score: ScoreId) -> Agreement:
        self._engine.table(
            "paired",
            f"SELECT person, pool, {score_measure(score).value} AS score, is_up::int AS up "
            f"FROM {self._scores.with_thumbs}",
        )
        pairs = "FROM paired WHERE score IS NOT NULL"
        ((n, pools, mean, is_pass_or_fail, *split),) = self._engine.rows(f"""
            SELECT count(*), count(DISTINCT pool), any_value(mean), bool_and(score IN (0, 1)),
                count(*) FILTER (score < mean), avg(1 - up) FILTER (score < mean),
                count(*) FILTER (score >= mean), avg(1 - up) FILTER (score >= mean)
            FROM (SELECT *, round(avg(score) OVER (), 9) AS mean FROM ({pairs}))""")
        ((users, correlation, variance),) = self._engine.rows(_correlation(pairs))
        failed, passed = (
            DownRate(n=size, down_rate=rate and round(rate, 4))
            for size, rate in (split[:2], split[2:])
        )
        agreement = agreement_of(
            Paired(n, users, pools, correlation, variance or 0),
            failed,
            passed,
            pass_mark=None if is_pass_or_fail or not n else round(mean, 3),
        )
        self[score] = agreement.model_copy(update={"sentence": agreement_sentence(agreement)})
        return self[score]


def _correlation(pairs: str) -> str:
    """It gives the users, the correlation within the pools, and its variance by user."""
    return f"""
        WITH pairs AS MATERIALIZED ({pairs}), by_user AS MATERIALIZED (
            SELECT sum(x * y) AS xy, sum(x * x) AS xx, sum(y * y) AS yy FROM (
                SELECT person, score - mean_score AS x, up - mean_up AS y FROM pairs JOIN (
                    SELECT pool, avg(score) AS mean_score, avg(up) AS mean_up
                    FROM pairs GROUP BY pool
                ) USING (pool)
            ) GROUP BY person
        ), totals AS (
            SELECT sum(xx) AS all_xx, sum(yy) AS all_yy,
                CASE WHEN least(all_xx, all_yy) > 1e-12 THEN sqrt(all_xx * all_yy) END AS scale,
                sum(xy) / scale AS r
            FROM by_user
        )
        SELECT count(*), any_value(r), fsum((xy / scale - r * (xx / all_xx + yy / all_yy) / 2) ** 2)
        FROM by_user, totals"""


def counts_of(loaded: Loaded, score: Counted, rows: str, key: str = "0") -> dict[int, Counts]:
    """By a key that is SQL on those answers."""
    unrated, scored = f"{loaded.answers.signals[0].harm} = 0", score.is_recorded
    found = loaded.engine.rows(f"""
        SELECT {key} AS code, count(*) FILTER (can_be_scored),
            count(*) FILTER (can_be_scored AND {scored}),
            count(*) FILTER (can_be_scored AND {unrated}), count({score.harm}),
            count(DISTINCT person) FILTER ({scored}), count({score.harm}) FILTER ({unrated})
        FROM {rows} GROUP BY code""")
    return {
        code: Counts(reached, both, unrated, Size(n, users), scored_and_unrated)
        for code, reached, both, unrated, n, users, scored_and_unrated in found
    }


def differing_in(engine: Engine, score: Counted, rows: str, times: str = "1") -> int:
    """How many of those answers have a score other than the commonest. A row stands for `times`."""
    ((differing,),) = engine.rows(f"""
        SELECT coalesce(sum(n) - max(n), 0)
        FROM (SELECT sum({times}) AS n FROM {rows} WHERE {score.is_recorded} GROUP BY {score.harm})
        """)
    return int(differing)


class _ScoredTogether:
    """Scores that are on the same answers, as those from one call to a judge are."""

    def __init__(
        self,
        loaded: Loaded,
        scores: Mapping[ScoreId, Counted],
        rows: str,
        of_guardrails: AnswerSums,
    ) -> None:
        split = of_guardrails.split
        engine, each, arm = loaded.engine, list(scores.values()), split.column.name
        self._engine, self._scores, self._column, first = engine, scores, split.column, each[0]
        self._counts = counts_of(loaded, first, rows, arm)
        # A score that few answers have needs wider strata, and other caps, than a guardrail does.
        scored = f"(FROM {rows} WHERE {first.is_recorded})"
        self._values = of_guardrails
        if first not in loaded.answers.scores.on_nearly_all:
            self._values = AnswerSums(engine, first.harm, scored, split, each)
        coverage = Counted(COVERAGE, f"({first.is_recorded})::int", "true")
        reached = f"(FROM {rows} WHERE {COVERAGE.rows})"
        self._coverage = AnswerSums(engine, f"has_{first.harm}", reached, split, [coverage])
        for one in each:
            engine.table(
                f"values_{one.harm}_{arm}",
                f"SELECT {arm}, {one.harm}, count(*) AS times FROM {scored} GROUP BY 1, 2",
            )

    def of(self, *arms: str) -> dict[ScoreId, Summed]:
        """Gives none if neither arm has them."""
        codes = self._column.codes
        candidate, control = both = [self._counts.get(codes.get(a, -1), _NO_ANSWERS) for a in arms]
        if not (candidate.scored.n or control.scored.n):
            return {}
        are_all_scored = all(one.reached == one.reached_and_scored for one in both)
        covered = [] if are_all_scored else self._coverage.of(*arms)
        coverage = covered[0].sides if covered else None
        values = {one.counted: one.sides for one in self._values.of(*arms)}
        return {
            score: Summed(
                (candidate, control), self._differing(one, arms), values.get(one), coverage
            )
            for score, one in self._scores.items()
        }

    def _differing(self, score: Counted, arms: Sequence[str]) -> int:
        of_both = " OR ".join(map(self._column.holds, arms))
        rows = f"(FROM values_{score.harm}_{self._column.name} WHERE {of_both})"
        return differing_in(self._engine, score, rows, times="times")


class ScoreSums:
    """Compares the arms of one dimension by each score."""

    def __init__(
        self,
        question: Scope,
        loaded: Loaded,
        dimension: Dimension,
        of_guardrails: AnswerSums,
        agreements: Agreements,
    ) -> None:
        self._question, self._loaded, self._dimension = question, loaded, dimension
        self._of_guardrails, self._agreements = of_guardrails, agreements

    def of(self, candidate: str, control: str, minimum_n: int) -> list[JudgedScore]:
        points, is_unread = self._question.margin, bool(self._loaded.completeness.answers.unread)
        found = []
        sums = ChainMap(*(group.of(candidate, control) for group in self._groups))
        for score in self._loaded.answers.scores.counted:
            if summed := sums.get(score):
                agreement = self._agreements[score]
                one = judged_score(
                    score, summed, agreement, points / 100, minimum_n, is_unread=is_unread
                )
                found.append(one._replace(shown=worded(one.shown, points)))
        return found

    @cached_property
    def _groups(self) -> list[_ScoredTogether]:
        answers = self._loaded.answers
        return [
            _ScoredTogether(self._loaded, group, answers.of(self._dimension), self._of_guardrails)
            for group in answers.scores.on_the_same_answers
        ]
