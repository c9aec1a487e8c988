"""The window before a report's. It loads only what totals need: no answer is read one by one."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

from response_feedback.analysis.calendar import DAY, INSTANT, Span
from response_feedback.analysis.dimensions import Dimension, Grouping
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.relation import Relation
from response_feedback.analysis.load.thumbs import load_thumbs
from response_feedback.analysis.load.totals import PARTIAL, totals_of
from response_feedback.analysis.load.window import Loaded, arms_of_totals, extent_of_thumbs
from response_feedback.analysis.question import Asked
from response_feedback.thumbs.thumb import RETENTION

# Unless there is an answer this shortly before a window, recording may have begun inside it.
LEAD_IN = 7 * DAY


class Earlier(NamedTuple):
    """The part of the window before that matches what is known of a report's own."""

    span: Span
    answers_until: datetime | None  # None if the report's answers are not whole from its start.

    @classmethod
    def than(cls, loaded: Loaded) -> Self | None:
        """None if the report's window has not begun, or if rows of the one before have expired."""
        (start, end, days), now = loaded.span, loaded.relation.now
        back, answers = end - start + INSTANT, loaded.completeness.answers
        if start > now or start - back < now - RETENTION:
            return None
        until = answers.until if answers.since and answers.since <= start else None
        span = Span(start - back, min(end, now) - back, min(days, (now - start) // DAY + 1))
        return cls(span, until and until.astimezone(UTC) - back)

    @property
    def answers_from(self) -> datetime:
        return self.span.start - LEAD_IN


class EarlierTotals(NamedTuple):
    """Its engine has `thumbs` and `totals`, after the question's filters."""

    engine: Engine
    has_all_thumbs: bool
    has_all_answers: bool


class _OnlyFilters(Asked):
    """Totals are far quicker to sum when they are not sorted by every dimension."""

    sums_spend: ClassVar[bool] = True

    whole_question: Asked

    @cached_property
    def wanted(self) -> dict[Dimension, str]:
        return self.whole_question.wanted

    @cached_property
    def dimensions(self) -> dict[Dimension, Grouping]:
        """The queries need at least one."""
        return {name: self.whole_question.dimensions[name] for name in self.wanted or ["model"]}


@contextmanager
def totals_on(relation: Relation, question: Asked, earlier: Earlier) -> Iterator[EarlierTotals]:
    """The relation must reach back to that window."""
    filters = _OnlyFilters.model_construct(time_zone=question.time_zone, whole_question=question)
    span, until = earlier
    is_read = until and not any(
        gap.start <= until and gap.end >= span.start for gap in relation.answer_gaps
    )
    with relation.engine.private() as engine:
        relation = relation._replace(
            engine=engine, has_answers=relation.has_answers and bool(is_read)
        )
        until = until or span.end
        totals = totals_of(
            relation, filters, (earlier.answers_from, until), (span.start, until), undated=False
        )
        load_thumbs(engine, filters, span, arms_of_totals(engine, filters, span, totals))
        yield EarlierTotals(
            engine,
            has_all_thumbs=not extent_of_thumbs(relation, filters, span).unread,
            # The answers of the lead-in are the ones outside the whole stretch.
            has_all_answers=bool(engine.rows(f"FROM totals WHERE part = {PARTIAL} LIMIT 1")),
        )
