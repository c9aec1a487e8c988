"""One content-free line per answer, rated or not, for a judge that runs elsewhere."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from response_feedback.analysis.as_typed import read_count
from response_feedback.analysis.browse.models import FACTS_AND_SCORES, fact_fields
from response_feedback.analysis.browse.picking import condition_of
from response_feedback.analysis.browse.question import ThumbQuestion
from response_feedback.analysis.completeness import Completeness
from response_feedback.analysis.load.arms import fact_columns
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import WAS_GIVEN
from response_feedback.analysis.sql import between, literal
from response_feedback.answers.stored_maps import own_values_in, scores_in
from response_feedback.answers.turn_facts import Turn
from response_feedback.errors import Unavailable
from response_feedback.model import Output, with_fields
from response_feedback.snapshot.columns import ANSWER, ONE_THUMB_PER, same_in
from response_feedback.thumbs.thumb import MessageId
from response_feedback_cli.score_import.sheet import MOST_LINES

LINES_AT_ONCE = 5000
_OF_THUMBS = ("value", "reason", "joined", "unjudged", "measure", "kept_rollout", "session_id")
_FACTS = {name: field for name, field in FACTS_AND_SCORES.items() if name in Turn._fields}
# The values of `state`. Only the first has a text that a judge could fetch by its ids.
_JUDGEABLE, _NOT_GIVEN, _REPLACED = range(3)


class AnswerQuestion(ThumbQuestion):
    sums_spend = False

    sample: Annotated[int, Field(ge=1, le=MOST_LINES), BeforeValidator(read_count)] | None = None

    @model_validator(mode="after")
    def _nothing_about_thumbs(self) -> Self:
        if given := [name for name in _OF_THUMBS if getattr(self, name) is not None]:
            flag = f"--{given[0].replace('_', '-')}"
            raise ValueError(f"{flag} picks among thumbs, so it cannot go with --all-answers")
        return self


@with_fields(_FACTS)
class AnswerLine(Output):
    """It does not say how the answer was rated, so that thumbs can check the judge."""

    model_config = ConfigDict(extra="allow")  # For `last_columns`.

    session_id: str
    message_id: MessageId


class Draw:
    """Every answer that can be judged has the same chance, whatever its arm, user or thumb."""

    def __init__(self, question: AnswerQuestion, loaded: Loaded) -> None:
        self._question, self._loaded, self._engine = question, loaded, loaded.engine
        self.since, self.until = _whole_stretch(loaded.completeness)
        self._engine.view("wanted", self._wanted())
        states = Counter(dict(self._engine.rows("SELECT state, count(*) FROM wanted GROUP BY 1")))
        self.drawn_from = states[_JUDGEABLE]
        self.not_given, self.replaced = states[_NOT_GIVEN], states[_REPLACED]
        self.size = min(question.sample or self.drawn_from, self.drawn_from)

    def lines(self) -> Iterator[AnswerLine]:
        """A sample is in the order of its draw, so that a judge who stops early still has one."""
        ids, first_by = "session_id, message_id, message_text_id", "answered_at DESC"
        if self._question.sample:
            # A hash and not a shuffle, so that a new answer leaves the others' order as it was.
            first_by = f"md5(concat_ws(' ', {literal(self._question.seed or '0')}, {ids}))"
        self._engine.table(
            "drawn",
            f"SELECT {ids}, answer_scores, {', '.join(Turn._fields)} FROM wanted "
            f"WHERE state = {_JUDGEABLE} ORDER BY {first_by}, {ids}, answered_at LIMIT {self.size}",
        )
        for first in range(0, self.size, LINES_AT_ONCE):
            batch = f"rowid >= {first} AND rowid < {first + LINES_AT_ONCE}"
            for row in self._engine.rows(f"FROM drawn WHERE {batch} ORDER BY rowid"):
                yield self._line(*row)

    def _wanted(self) -> str:
        relation, arms = self._loaded.relation, self._loaded.arms
        message = ", ".join(ONE_THUMB_PER)
        facts = {name: name for name in Turn._fields} | fact_columns(self._question)
        # It reads on past the window's end, where an answer's next attempt can be.
        answers = relation.query(
            lambda rows: (
                f"SELECT {message}, answer_scores, {', '.join(facts.values())}, true AS joined "
                f"FROM {rows} WHERE kind = '{ANSWER}' AND rateable "
                f"AND answered_at >= {literal(self.since)} "
                "AND (message_id IS NOT NULL OR message_text_id IS NOT NULL)"
            )
        )
        self._engine.table("attempts", relation.scored(answers))
        with_state = f"""
            SELECT attempts.*, CASE
                WHEN NOT ({WAS_GIVEN}) THEN {_NOT_GIVEN}
                WHEN answered_at < last_at THEN {_REPLACED}
                ELSE {_JUDGEABLE} END AS state
            FROM attempts JOIN (
                SELECT {message}, max(answered_at) AS last_at FROM attempts GROUP BY ALL
            ) AS latest ON {same_in("attempts", "latest", ONE_THUMB_PER)}"""
        return (
            f"FROM ({arms.added_to(with_state)}) WHERE kept "
            f"AND {condition_of(self._question, arms)} "
            f"AND {between('answered_at', self.since, self.until)}"
        )

    def _line(
        self, session_id: str, index: int | None, text_id: str, scores: str | None, *facts: Any
    ) -> AnswerLine:
        stored: Any = Turn._make(facts)
        turn = stored._replace(
            answered_at=stored.answered_at.replace(tzinfo=UTC),
            own_values=own_values_in(stored.own_values),
            rollouts=own_values_in(stored.rollouts) or None,
        )
        return AnswerLine(
            session_id=session_id,
            message_id=text_id if index is None else index,
            **fact_fields(turn, self._question, scores_in(scores or "")),
        )


def _whole_stretch(completeness: Completeness) -> tuple[datetime, datetime]:
    """A draw from only those answers that could be read would not be a fair one."""
    answers, snapshot = completeness.answers, completeness.snapshot
    if snapshot and snapshot.status not in ("ok", "stale"):
        # The time index would stand in for it, but has none of the answers that others wrote.
        raise Unavailable(f"Nothing was exported without the snapshot. {snapshot.detail}")
    since, until = answers.since, answers.until
    if since and until and not answers.unread:
        return since, until
    instead = ""
    if since and until:
        instead = f" For the part that is whole: --since {since.isoformat()}"
        instead += f" --until {until.isoformat()}"
    raise Unavailable(f"Nothing was exported. {answers.unread}{instead}")
