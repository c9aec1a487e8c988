"""Write an app's scores in the background. See "Scores" in docs/reference/python.md."""

from collections.abc import Mapping

from response_feedback.api.inputs import validated
from response_feedback.errors import TableUnavailable
from response_feedback.recording.current import answers_around
from response_feedback.recording.problems import Problems
from response_feedback.recording.scoring import GivenScore, ScoreRows
from response_feedback.recording.writing import shutdown, writer
from response_feedback.recording.writing.writer import Write, Writer
from response_feedback.table.table import Table

# A batch must leave the table's capacity, and the client's connections, to the answers.
MOST_THREADS = 4


class ScoreQueue:
    """It has a writer of its own, so that no answer's write ever waits behind a batch."""

    def __init__(self, table: Table, problems: Problems) -> None:
        self._rows, self._problems = ScoreRows(table), problems
        self._writer = Writer(problems, of="score", most_threads=MOST_THREADS)

    def give(self, given: Mapping[str, object], *, may_be_a_batch: bool) -> None:
        answer = next((one for one in answers_around() if one.ended_at() is None), None)
        if not (write := self._start(given, may_wait=may_be_a_batch and not answer)):
            return
        if self._problems.is_strict:
            self._writer.land(write)
        elif answer and answer.ends_after(write):
            return
        elif shutdown.may_stop_at_once():
            self._writer.wait(write, writer.CLOSING_SECONDS)
            if not write.done():
                self._problems.warn("A score is not recorded yet", TableUnavailable(writer.LATE))
        elif may_be_a_batch and not writer.is_in_event_loop():
            # That paces a batch, and a process pool's worker ends with no time to drain.
            self._writer.wait(write, writer.OPENING_SECONDS)

    def _start(self, given: Mapping[str, object], *, may_wait: bool) -> Write | None:
        with self._problems.or_lost("score"):
            score = validated(GivenScore, **given)
            task = self._rows.write_of(score)
            if may_wait:
                self._writer.wait_for_a_place()
            # In order, so that the name which finds the row full is the last one given.
            return self._writer.start(object(), task, row=score.ref, counts_if_lost=True)
        return None
