"""Make the snapshot's rows from one user's records. `columns.py` lists the columns."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from response_feedback.answers.calls import Call, SessionCalls
from response_feedback.answers.rework import Rework, rework_by_thumb
from response_feedback.answers.scores import MessageScores, as_entry
from response_feedback.answers.stored_maps import as_text
from response_feedback.answers.turn_facts import Turn
from response_feedback.answers.turns import JoinedCalls, SessionTurns
from response_feedback.snapshot.columns import ANSWER, DERIVED_ARMS, SCORE, SIDE_CALL, THUMB
from response_feedback.snapshot.records import SessionRecords, UserRecords
from response_feedback.thumbs.thumb import (
    LARGEST_MESSAGE_ID,
    MessageId,
    StoredThumb,
    can_be_rated,
    in_id_order,
)

Row = dict[str, Any]  # A column that is left out is null. Times are microseconds since 1970.

_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)
_NO_SIGNALS = {"copied": False, "continued": False}


def rows_of(user: UserRecords) -> Iterator[Row]:
    rater = int(user.rater)
    for session_id, records in user.sessions.items():
        rateable = can_be_rated(session_id)
        # The id of an API key's or a schedule's session could name its owner.
        shown_id = session_id if rateable or records.thumbs else None
        for row in _session_rows(session_id, records):
            row.update(rater=rater, session_id=shown_id, rateable=rateable)
            yield row


def thumb_row(thumb: StoredThumb, turn: Turn | None) -> Row:
    """A thumb that is on no answer's row. The analysis also loads live thumbs in this shape."""
    row = turn_columns(turn) if turn else {}
    return (
        row | _thumb_columns(thumb, None) | {"kind": THUMB, "session_id": thumb.message.session_id}
    )


def score_rows(scored: MessageScores) -> Iterator[Row]:
    """`scoring.py` gives these to their answers."""
    for score in scored.scores:
        yield {
            **_id_column("message", scored.message.message_id),
            "kind": SCORE,
            "session_id": scored.message.session_id,
            "answer_scores": as_entry(score),
            "rated_at": _microseconds(score.given_at),
            "answered_at": score.attempt_at and _microseconds(score.attempt_at),
        }


def _session_rows(session_id: str, records: SessionRecords) -> Iterator[Row]:
    turns = SessionTurns(session_id, SessionCalls(records.calls, records.undated))
    answers = {answer: answer_row(answer) | _NO_SIGNALS for answer in turns.answers}
    for signal, at in records.signals:
        if answer := turns.on_screen(signal.message, at):
            answers[answer]["copied" if signal.kind == "copy" else "continued"] = True

    rated = [one for row in records.thumbs for one in row.restamped(turns).rated()]
    rework = rework_by_thumb([thumb for thumb, _ in rated], turns)
    by_id = sorted(rated, key=lambda one: in_id_order(one.thumb.message.message_id))
    for thumb, turn in reversed(by_id):
        columns = _thumb_columns(thumb, rework.get(thumb.id))
        answer = turns.seen_by(thumb)
        if answer and "thumb" not in answers[answer]:
            answers[answer] |= columns
        else:
            yield thumb_row(thumb, turn) | columns

    for scored in records.scores:
        # A host's turn can span several messages, and its row has the id of only one.
        ids = [answers[one].get("message_id") for one in turns.given_at(scored.message)]
        moved = {"message_id": ids[-1]} if ids and scored.message.message_id not in ids else {}
        yield from (row | moved for row in score_rows(scored))

    yield from answers.values()
    yield from (_side_call_row(call) for call in records.calls if call.message_id is None)
    yield from (_side_call_row(call) | {"answered_at": None} for call in records.undated)


def answer_row(answer: JoinedCalls) -> Row:
    turn = answer.turn
    known = [turn.cost_usd] if turn.cost_usd is not None else answer.known_costs
    row = turn_columns(turn)
    row.update(
        _id_column("message", answer.indexes[-1]),
        kind=ANSWER,
        known_cost_usd=sum(known) if known else None,
        regenerated=answer.was_regenerated,
        rollout_labels=as_text(answer.labels),
    )
    return row


def _side_call_row(call: Call) -> Row:
    facts = turn_columns(JoinedCalls([call], range(0)).turn)
    return facts | {"kind": SIDE_CALL, "known_cost_usd": call.cost_usd}


def turn_columns(turn: Turn) -> Row:
    row = turn._asdict()
    row["answered_at"] = _microseconds(turn.answered_at)
    row["own_values"], row["rollouts"] = as_text(turn.own_values), as_text(turn.rollouts)
    for name, position, arm in DERIVED_ARMS:
        row[name] = arm(turn[position])
    return row


def _thumb_columns(thumb: StoredThumb, rework: Rework | None) -> Row:
    return {
        **_id_column("message", thumb.message.message_id),
        "thumb": thumb.value,
        "reason": thumb.reason,
        "rated_at": _microseconds(thumb.updated_at),
        **_id_column("retry_message", thumb.retry_message_id),
        "rework_usd": rework.usd if rework else None,
        "rework_incomplete": rework.incomplete if rework else None,
        "scores": as_text(thumb.scores),
    }


def _id_column(of: str, message_id: MessageId | None) -> Row:
    """The first columns hold numbers, so an id that is text has one of its own."""
    if isinstance(message_id, str):
        return {f"{of}_text_id": message_id}
    is_an_index = message_id is not None and 0 <= message_id <= LARGEST_MESSAGE_ID
    return {f"{of}_id": message_id} if is_an_index else {}


def _microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND
