"""The rated answers that a question picks, newest first: a page of them, or all."""

import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from math import inf

from response_feedback.analysis.browse.models import ListedThumb, Sample, ThumbPage, fields_of
from response_feedback.analysis.browse.paging import (
    Bookmark,
    Position,
    positioned,
    read_token,
)
from response_feedback.analysis.browse.picking import picked
from response_feedback.analysis.browse.question import PageQuestion, ThumbQuestion, words_if_listed
from response_feedback.analysis.browse.sampling import draw
from response_feedback.analysis.browse.scores import AnswerScores, scores_of
from response_feedback.analysis.calendar import Span
from response_feedback.analysis.engine import new_engine
from response_feedback.analysis.load.budget import IN_A_REQUEST, Budget
from response_feedback.analysis.models import Window
from response_feedback.errors import InvalidInput
from response_feedback.table.costs import Costs
from response_feedback.table.stamps import RatedAnswer, Stamps
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import StoredThumb

USUAL_PAGE = 100
SESSIONS_REMEMBERED = 512
# Thumbs go to the engine in batches, so that a page reads little more than it shows, and an
# export is written as it is read.
LARGEST_BATCH = 5000
LONGEST_BATCH_SECONDS = 1
SCORED_AT_ONCE = 1000

# A thumb that was read, and its answer if the question wants it.
_Examined = tuple[Position, RatedAnswer | None]


class ThumbList:
    def __init__(
        self,
        table: Table,
        budget: Budget = IN_A_REQUEST,
        progress: Callable[[str], None] = lambda _step: None,
        stopwatch: Callable[[], float] = time.monotonic,
    ) -> None:
        self._table = table
        self._budget = budget
        self._progress = progress
        self._stopwatch = stopwatch

    def every(self, question: ThumbQuestion) -> Iterator[tuple[RatedAnswer, AnswerScores]]:
        span = question.span(self._table.now())
        examined = self._drawn(question, span)[0] if question.sample else self._read(question, span)
        answers = (answer for _, answer in examined if answer)
        while batch := list(islice(answers, SCORED_AT_ONCE)):
            yield from zip(batch, scores_of(self._table, batch, inf), strict=True)

    def page(self, question: PageQuestion) -> ThumbPage:
        asked_at, after = self._table.now(), None
        if question.next_token:
            asked_at, after = read_token(question.next_token, asked_at)
        span, limit = question.span(asked_at), question.limit or question.sample or USUAL_PAGE
        started, sample = self._stopwatch(), None
        stop_at = started + self._budget.reading
        if question.sample:
            examined, sample = self._drawn(question, span)
        else:
            examined = self._read(question, span, limit, after.place if after else None)

        shown: list[RatedAnswer] = []
        reached = next_token = None
        for position, answer in examined:
            if after and position >= after:
                continue
            if reached and ((answer and len(shown) == limit) or self._stopwatch() > stop_at):
                next_token = Bookmark(asked_at, reached).token()
                break
            reached = position
            if answer:
                shown.append(answer)
        scores = scores_of(self._table, shown, started + self._budget.joining - self._stopwatch())
        return ThumbPage(
            thumbs=[
                ListedThumb(**fields_of(answer, question, its))
                for answer, its in zip(shown, scores, strict=True)
            ],
            next_token=next_token,
            window=Window.of(span, question.calendar),
            sample=sample,
            own_dimensions=list(question.own),
            measure_words=words_if_listed(question.measure),
        )

    def _read(
        self,
        question: ThumbQuestion,
        span: Span,
        limit: int | None = None,
        up_to: str | None = None,
    ) -> Iterator[_Examined]:
        # Besides the page: the last one's final thumb, and one that shows there is another page.
        # Sorting a second reads one further still.
        size, first_page = (limit + 2, limit + 3) if limit else (LARGEST_BATCH, None)
        joined = self._joined(question, span, first_page, up_to)
        with new_engine() as engine:
            while batch := self._next_batch(joined, size):
                size = min(2 * size, LARGEST_BATCH)
                wanted = picked(engine, question, span, [one for _, one in batch if one])
                for position, answer in batch:
                    yield position, answer if answer and answer.thumb.id in wanted else None

    def _next_batch(self, joined: Iterator[_Examined], size: int) -> list[_Examined]:
        batch, stop_at = [], time.monotonic() + LONGEST_BATCH_SECONDS
        for one in islice(joined, size):
            batch.append(one)
            if time.monotonic() > stop_at:
                break
        return batch

    def _joined(
        self, question: ThumbQuestion, span: Span, first_page: int | None, up_to: str | None
    ) -> Iterator[_Examined]:
        turns_of = lru_cache(maxsize=SESSIONS_REMEMBERED)(Costs(self._table).session_turns)
        # An earlier attempt's down can be on a row that is now an up, and is later than the span.
        ahead_to = self._budget.ahead_of(span.end, self._table.now())
        stamps = Stamps(self._table)
        if question.session_id:
            rows = stamps.in_session(question.session_id)
        else:
            rows = stamps.in_index_order(span.start, ahead_to, first_page, up_to)

        def is_wanted(thumb: StoredThumb) -> bool:
            return span.start <= thumb.updated_at <= span.end and question.wants_thumb(thumb)

        for position, row in positioned(rows):
            self._progress("thumbs read")
            if not any(map(is_wanted, row.clicks)):
                yield position, None
                continue
            known = row if row.stamped else row.restamped(turns_of(row.thumb.message.session_id))
            for back, answer in enumerate(known.rated()):
                yield position._replace(attempt=-back), answer if is_wanted(answer.thumb) else None

    def _drawn(self, question: ThumbQuestion, span: Span) -> tuple[Iterator[_Examined], Sample]:
        stop_at, wanted = self._stopwatch() + self._budget.reading, {}
        for position, answer in self._read(question, span):
            if self._stopwatch() > stop_at:
                # A sample of whatever had been read by then could not be drawn again.
                raise InvalidInput(
                    "sample: the window has too many thumbs to read in time. "
                    "Ask for fewer days, or use `response-feedback export --sample`"
                )
            if answer:
                wanted[answer.thumb.message, position.attempt] = position, answer
        drawn = draw(list(wanted), question.sample or 0, question.seed or "0")
        users = {message.user_id for message, _ in drawn}
        sample = Sample(size=len(drawn), drawn_from=len(wanted), users=len(users))
        return (found for attempt, found in wanted.items() if attempt in drawn), sample
