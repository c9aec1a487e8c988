"""Find whose answer a line is about, and which attempt at it. An export names no user."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from response_feedback.answers.turns import ONE_ANSWER, JoinedCalls
from response_feedback.table.costs import Costs
from response_feedback.table.feedback import FeedbackRows
from response_feedback.table.pacing import Pacer
from response_feedback.table.table import Table
from response_feedback.table.values import FURTHEST_AHEAD
from response_feedback.thumbs.thumb import MessageId, MessageRef, in_id_order
from response_feedback_cli.score_import.cells import Time, times_in
from response_feedback_cli.score_import.faults import LineFault
from response_feedback_cli.score_import.lines import ScoredLine


class Attempt(NamedTuple):
    message: MessageRef
    answered_at: datetime


class SessionAnswers:
    """Those of every user who holds one session id."""

    def __init__(self, table: Table, session_id: str, pacer: Pacer) -> None:
        self._session_id = session_id
        self._turns = pacer.call(Costs(table).session_turns, session_id)
        thumbs_of = FeedbackRows(table).thumbs_of
        self._thumbs_of = cache(lambda user_id: pacer.call(thumbs_of, user_id, session_id))
        self._at_id: dict[MessageId, list[JoinedCalls]] = defaultdict(list)
        for answer in self._turns.answers:
            for message_id in answer.indexes:
                self._at_id[message_id].append(answer)

    def attempt_of(self, line: ScoredLine) -> Attempt:
        answers = next(filter(None, map(self._at_id.get, line.message_ids)), None)
        if not answers:
            raise LineFault(
                "no answer in this table has that session and message. Ids are case-sensitive, "
                "and the answer may have been erased since."
            )
        answer = _chosen(answers, line.answered_at)
        message = MessageRef(_owner(answer), self._session_id, self._id_of_its_row(answer))
        return Attempt(message, answer.turn.answered_at)

    def _id_of_its_row(self, answer: JoinedCalls) -> MessageId:
        """A host's turn can span messages. The snapshot has it under the rated one, or its last."""
        thumbs = []
        if len(answer.indexes) > 1:
            thumbs = self._thumbs_of(_owner(answer))
        rated = (one.message.message_id for one in thumbs if self._turns.seen_by(one) is answer)
        return max(rated, key=in_id_order, default=answer.indexes[-1])


def _chosen(answers: Sequence[JoinedCalls], answered_at: str) -> JoinedCalls:
    """Of one user's attempts that the time allows, a judge has read the last."""
    times = times_in(answered_at)
    is_alone = len(answers) == 1
    fitting = [one for one in answers if any(_fits(one, time, is_alone=is_alone) for time in times)]
    if len(set(map(_owner, fitting or answers))) > 1:
        raise LineFault(
            "it is ambiguous. Several users have an answer with that session and message, and "
            "answeredAt does not settle whose it is. Give it as the export had it."
        )
    if not fitting and (times or (answered_at and not is_alone)):
        raise LineFault(
            "no answer with that session and message fits its answeredAt. Give that as the "
            "export had it, or empty it to mean the latest attempt."
        )
    return (fitting or answers)[-1]


def _fits(answer: JoinedCalls, time: Time, *, is_alone: bool) -> bool:
    """The time may have been rounded, or cut short."""
    later_by = answer.turn.answered_at - time.at
    if is_alone:  # Then it may also be the app's own time for the answer, on local clocks.
        zone = timedelta(0) if time.has_zone else FURTHEST_AHEAD
        return abs(later_by) <= time.precision + ONE_ANSWER + zone
    return -time.precision / 2 <= later_by < time.precision


def _owner(answer: JoinedCalls) -> str:
    return answer.calls[0].user_id
