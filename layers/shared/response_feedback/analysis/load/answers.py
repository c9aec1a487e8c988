"""A window's answers, rated or not, one to a row, with their arms and each measure's value.

`all_answers` has them, and `answers` those that the filters keep. Of millions, they hold a sample
of the users, and every answer of an arm that is too small to be sampled.
"""

from collections.abc import Sequence
from functools import cached_property

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.dimensions import MARKED_ARM, STAGE, Dimension
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.days import day_number, hour_number
from response_feedback.analysis.load.relation import Relation
from response_feedback.analysis.load.scores import Scores
from response_feedback.analysis.load.totals import OF_ANSWERS, Stretch
from response_feedback.analysis.measures import SIGNALS, SUCCEEDED, WAS_GIVEN, Counted, Measure
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import among, between
from response_feedback.snapshot.columns import ANSWER

LEAST_STEP = 4  # A sample of more than a quarter would save too little.
# A sample must hold this much of an arm. Otherwise all of that arm's answers are read.
LEAST_ANSWERS_SAMPLED, LEAST_USERS_SAMPLED = 5000, 200


class Answers:
    def __init__(
        self,
        relation: Relation,
        question: Asked,
        span: Span,
        arms: Arms,
        window: Stretch,
        whole: Stretch | None,
    ) -> None:
        """The engine must have the table `totals`. Some answers outside `whole` may be missing."""
        self._relation, self._engine, self._question = relation, relation.engine, question
        self._span, self._arms, self._window, self._whole = span, arms, window, whole
        self._measures = [*question.guardrails, *SIGNALS]
        self._small: dict[Dimension, list[int]] = {}
        self.scores = Scores(relation, question)
        self.sampled_share: float | None = None
        ((total,),) = self._engine.rows(f"SELECT sum(answers) FROM all_totals WHERE {OF_ANSWERS}")
        step = self._draw_sample((total or 0) // question.sample_size)
        if step > 1:
            ((drawn,),) = self._engine.rows("SELECT count(*) FROM all_answers")
            self.sampled_share = drawn / total
            self._add_small_arms(step)

    def of(self, *dimensions: Dimension) -> str:
        """The rows by which those dimensions' arms are measured, or with none the whole fleet."""
        tests = [
            among(self._arms.columns[name].name, self._small[name])
            for name in dimensions
            if name in self._small
        ]
        return f"(FROM answers WHERE {' OR '.join(['in_sample', *tests])})"

    def guardrails_by(self, *dimensions: Dimension) -> list[Counted]:
        """Those that the answers can give, by the arms of those dimensions."""
        return [
            one
            for one in self._guardrails
            if not any(self.costs_its_arm(one, name) for name in dimensions)
            and not any(
                self.costs_its_arm(one, name, "all_answers") for name in self._question.wanted
            )
        ]

    def lost_by(self, dimension: Dimension) -> list[tuple[Measure, float]]:
        """Each measure whose bad answers lose their arm, with how many are in no arm."""
        return [
            (one.measure, self._unnamed("answers")[one.measure.name, dimension][1])
            for one in self._guardrails
            if self.costs_its_arm(one, dimension)
        ]

    @cached_property
    def signals(self) -> list[Counted]:
        """An app that sends none of a signal has no rate for it, and not a rate of 0."""
        columns = [self._column_of(one) for one in SIGNALS]
        (any_hit,) = self._engine.rows(
            f"SELECT {', '.join(f'max({name})' for name in columns)} FROM all_answers"
        )
        return [
            Counted(one, column, f"{column} IS NOT NULL")
            for one, column, is_sent in zip(SIGNALS, columns, any_hit, strict=True)
            if is_sent or one is SIGNALS[0]
        ]

    def costs_its_arm(self, one: Counted, dimension: Dimension, rows: str = "answers") -> bool:
        """Whether a bad answer seems to lose its arm, so that the arms would look flawless."""
        # A mark is written when the side is chosen, so what fails without one fails before that.
        if one.measure.is_mean or dimension in (MARKED_ARM.name, STAGE.name):
            return False
        harm, unnamed_harm, unnamed = self._unnamed(rows)[one.measure.name, dimension]
        # Every answer has a model. Other arms are rightly missing from answers outside a trial.
        is_for_harm = dimension == "model" or 2 * unnamed_harm > unnamed
        return bool(2 * unnamed_harm > harm and is_for_harm)

    def _unnamed(self, rows: str) -> dict[tuple[str, Dimension], Sequence[float]]:
        if rows not in self._counted_unnamed:
            rates = [one for one in self._guardrails if not one.measure.is_mean]
            pairs = [(one, name) for one in rates for name in self._arms.columns]
            sums = (
                f"[coalesce(sum({one.harm}), 0), coalesce(sum({one.harm}) {unnamed}, 0), "
                f"count(*) {unnamed}]"
                for one, name in pairs
                for unnamed in [f"FILTER ({self._arms.columns[name].name} IS NULL)"]
            )
            (found,) = self._engine.rows(f"SELECT {', '.join(sums)} FROM {rows}")
            keys = ((one.measure.name, name) for one, name in pairs)
            self._counted_unnamed[rows] = dict(zip(keys, found, strict=True))
        return self._counted_unnamed[rows]

    @cached_property
    def _counted_unnamed(self) -> dict[str, dict[tuple[str, Dimension], Sequence[float]]]:
        return {}

    @cached_property
    def _guardrails(self) -> list[Counted]:
        tracked = []
        for measure in self._question.guardrails:
            harm = self._column_of(measure)
            is_recorded = f"{harm}_recorded" if measure.recorded else f"{harm} IS NOT NULL"
            ((least, least_recorded),) = self._engine.rows(
                f"SELECT min({harm}), min({harm}) FILTER ({is_recorded}) FROM answers"
            )
            if measure.may_be_only_hits and least == 1:
                harm = f"coalesce({harm}, 0)"
            if least_recorded is not None:
                is_only_hits = measure.may_be_only_hits and least_recorded == 1
                tracked.append(Counted(measure, harm, is_recorded, is_only_hits))
        return tracked

    def _column_of(self, measure: Measure) -> str:
        return f"measure_{self._measures.index(measure)}"

    def _draw_sample(self, step: int) -> int:
        """Takes one user in `step`, or more if those are too few. Returns the step that it took."""
        step = step if step >= LEAST_STEP else 1
        self._engine.table("all_answers", self._rows(step))
        self._engine.view("answers", "FROM all_answers WHERE kept")
        if step > 1:
            ((users,),) = self._engine.rows("SELECT count(DISTINCT person) FROM all_answers")
            if users < LEAST_USERS_SAMPLED:
                return self._draw_sample(step // LEAST_STEP)
        return step

    def _add_small_arms(self, step: int) -> None:
        for name in self._question.measured:
            column = self._arms.columns[name].name
            small = self._engine.rows(f"""
                SELECT {column} FROM totals WHERE {OF_ANSWERS} AND {column} IS NOT NULL
                EXCEPT SELECT {column} FROM answers GROUP BY 1
                HAVING count(*) >= {LEAST_ANSWERS_SAMPLED}
                    AND count(DISTINCT person) >= {LEAST_USERS_SAMPLED}""")
            if small:
                self._small[name] = [code for (code,) in small]
        if self._small:
            any_small = " OR ".join(self._arms.by_fact(*one) for one in self._small.items())
            rest = self._rows(step, f"({any_small}) AND {self._arms.filters()}")
            self._engine.rows(f"INSERT INTO all_answers {rest}")

    def _rows(self, step: int, of_the_rest: str | None = None) -> str:
        calendar, measured = self._question.calendar, dict(self._question.also_reads)
        measured["can_be_scored"] = f"rateable AND {WAS_GIVEN}"
        for measure in self._measures:
            measured[self._column_of(measure)] = measure.harm
            if measure.recorded:
                measured[f"{self._column_of(measure)}_recorded"] = measure.recorded
        kept = ["answered_at", "cost_usd", "known_cost_usd", "duration_ms"]
        kept += ["several_models", "list_priced", "usage_estimated"]
        columns = [
            *kept,
            *self._relation.score_columns,
            *(f"{sql} AS {name}" for name, sql in measured.items()),
            *fact_columns(self._question).values(),
        ]
        given = self._relation.query(
            lambda rows: (
                f"SELECT * FROM (SELECT rater, true AS joined, {SUCCEEDED} AS succeeded, "
                f"{', '.join(columns)} FROM {rows} "
                f"WHERE kind = '{ANSWER}' AND {between('answered_at', *self._window)}) AS answered "
                f"WHERE {of_the_rest or 'true'}"
            ),
            step,
            the_rest=bool(of_the_rest),
        )
        return (
            f"SELECT rater AS person, kept, succeeded, {not of_the_rest} AS in_sample, "
            f"{between('answered_at', *self._whole) if self._whole else 'false'} AS is_whole, "
            f"{day_number('answered_at', calendar, self._span)} AS answer_day, "
            f"{hour_number('answered_at', calendar, self._span)} AS answer_hour, "
            f"{', '.join([*kept, 'answer_scores', *measured, *self._arms.column_names()])} "
            f"FROM ({self._arms.added_to(self._relation.scored(given))})"
        )
