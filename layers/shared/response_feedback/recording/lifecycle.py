"""Whether an answer is open or has ended, and the write that each change of that calls for."""

import threading
import time
import uuid
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from response_feedback.answers.marks import Mark
from response_feedback.recording import patrol
from response_feedback.recording.choosing import Chooser
from response_feedback.recording.cost_row import cost_row
from response_feedback.recording.current import Running
from response_feedback.recording.entries import Cut
from response_feedback.recording.inputs import Facts, Message, WholeMessage
from response_feedback.recording.judges import Judges
from response_feedback.recording.ledger import Ledger
from response_feedback.recording.problems import Problems
from response_feedback.recording.streams import Stream, cut_by
from response_feedback.recording.tools import Tools
from response_feedback.recording.writing import shutdown
from response_feedback.recording.writing.answer_row import AnswerRow
from response_feedback.recording.writing.score_queue import ScoreQueue
from response_feedback.recording.writing.session_row import SessionRows
from response_feedback.recording.writing.writer import Closing, Write, Writer, once_done
from response_feedback.table.table import Table

if TYPE_CHECKING:
    from response_feedback.recording.pricing.known_models import KnownModels
    from response_feedback.recording.pricing.prices import Prices


class Shared(NamedTuple):
    """What all of a recorder's answers have in common."""

    table: Table
    sessions: SessionRows
    prices: "Prices"
    models: "KnownModels"
    problems: Problems
    chooser: Chooser
    writer: Writer
    scores: ScoreQueue
    on_open: list[Callable[[Running], None]]


class Lifecycle:
    """An answer ends with its block or its last stream, whichever is later. It can open again."""

    def __init__(self, shared: Shared, message: Message | None, facts: Facts) -> None:
        """With no `message`, the ids were bad, and nothing is written."""
        self._shared, self._message, self._facts = shared, message, facts
        self.ledger = Ledger(
            shared.prices,
            shared.problems,
            facts.model_id,
            lambda: facts.answered_at or shared.table.now(),
        )
        self.tools = Tools()
        self.judges = Judges(self.ledger)
        self.streams: list[Stream] = []
        self.marks: list[Mark] = []
        self.failed_at: float | None = None
        self._row: AnswerRow | None = None
        self._scores: list[Write] = []
        self._opened_at = 0.0
        self._left_at: float | None = None
        self._raised: Cut | None = None
        self._lock = threading.RLock()
        # These say what has been given to the writer.
        self._marks_written = 0
        self._is_closed = self._was_ever_closed = False

    def open(self) -> Write | None:
        """Returns the session's write, without which a first thumb would be refused."""
        self._opened_at = time.monotonic()
        if self._message is None:
            return None
        # If this fails, the closing write makes up for it, or says that it could not.
        with self._shared.problems.survived("An answer's start is not recorded", may_raise=False):
            table, sessions = self._shared.table, self._shared.sessions
            at = self._facts.answered_at or table.now()
            self._row = AnswerRow(table, sessions, self._message, uuid.uuid4().hex, at)
            opening = self._shared.writer.start(object(), self._row.make_session)
            self._write()
            patrol.start()
            return opening
        return None

    def add_mark(self, mark: Mark) -> None:
        """It is written at once, because an answer whose process dies must still have its side."""
        self.marks.append(mark)
        if self._row:
            patrol.soon(self._write_if_it_has_new_marks)

    def attempt_at(self, message: WholeMessage) -> datetime | None:
        """The time on its row, if this is an attempt at that message, and not a helper's part."""
        own = self._message
        return (
            self._row.at if self._row and own and not own.part and own.ref == message.ref else None
        )

    def ends_after(self, score: Write) -> bool:
        """Where the process could freeze, the answer's end waits for a score given before it."""
        with self._lock:
            if will_end := self._row is not None and not self._is_closed:
                self._scores.append(score)
            return will_end

    def leave_block(self, error: BaseException | None) -> Closing | None:
        # The garbage collector can close a generator hours after its stream was last read.
        was_abandoned = isinstance(error, GeneratorExit) and any(s.is_idle for s in self.streams)
        self._left_at = self._opened_at if was_abandoned else time.monotonic()
        if error and not self._came_after_the_answer(error):
            self._raised = cut_by(error)
        for stream in self.streams:
            if not stream.is_over and (error or stream.has_ended):
                stream.count_so_far("stopped")
        return self.changed()

    def changed(self) -> Closing | None:
        """An open answer's row need not change. A closed one can gain a call, or open again."""
        return self._write() if self._is_closed or not self._is_open() else None

    def ended_at(self) -> float | None:
        """Gives None while a stream could still make another call."""
        may_go_on = not (self._raised or all(stream.is_over for stream in self.streams))
        return None if self._left_at is None or may_go_on else self._last_active_at()

    def _came_after_the_answer(self, error: BaseException) -> bool:
        """Whether the user left only when a stream had given them all of it."""
        last = self.streams[-1] if self.streams else None
        if last is None or not last.has_ended or last.asks_for_a_tool:
            return False
        was_cancelled = last.was_cancelled or self.judges.one_was_cancelled
        return isinstance(error, GeneratorExit) or (was_cancelled and cut_by(error) != "error")

    def _is_open(self) -> bool:
        streams = [stream for stream in self.streams if not stream.is_over]
        if self._left_at is None:  # A block in a generator is abandoned together with its stream.
            return not streams or any(one.asks_for_a_tool or not one.is_idle for one in streams)
        return not self._raised and not all(one.is_idle or one.has_ended for one in streams)

    def _last_active_at(self) -> float:
        moments = (self._left_at, self.failed_at, *(one.active_at for one in self.streams))
        return max([self._opened_at, *filter(None, moments)])

    def _write_if_it_has_new_marks(self) -> None:
        if len(self.marks) > self._marks_written:
            self._write()

    def _write(self) -> Closing | None:
        message, stored = self._message, self._row
        if message is None or stored is None:
            return None
        writer, problems = self._shared.writer, self._shared.problems
        with self._lock, problems.or_lost(may_raise=False):
            marks = self.marks.copy()
            self._marks_written, self._is_closed = len(marks), not self._is_open()
            if not self._is_closed:
                so_far = self._facts.model_copy(update={"outcome": None})
                row = cost_row(message, so_far, None, is_attempt=True, marks=marks)
                write = stored.write if self._was_ever_closed else stored.announce
                writer.start(stored, partial(write, row))
                return None
            self._was_ever_closed = True
            facts, calls = self.ledger.summed(self._facts_at_end(), is_part=bool(message.part))
            row = cost_row(message, facts, calls, is_attempt=True, marks=marks)
            closing = writer.start(stored, partial(stored.write, row), counts_if_lost=True)
            if self._scores and shutdown.may_stop_at_once():
                closing = once_done(closing, self._scores)
            return Closing(writer, problems, closing)
        return None

    def _facts_at_end(self) -> Facts:
        def since_opening(moment: float) -> int:
            seconds = moment - self._opened_at - self.judges.seconds_before(moment)
            return round(seconds * 1000)

        outcome = "error" if self.failed_at else self._raised or self._facts.outcome
        update: dict[str, object] = {"outcome": outcome}
        if self._facts.duration_ms is None:
            update["duration_ms"] = since_opening(self._last_active_at())
        if firsts := [one.first_output_at for one in self.streams if one.first_output_at]:
            update["first_token_ms"] = since_opening(min(firsts))
        return self._facts.model_copy(update=update | self.tools.facts())
