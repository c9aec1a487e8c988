"""Make answers' and scores' rows from a stream of the recorder's writes."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache

from response_feedback.answers.attempts import as_of, is_part
from response_feedback.answers.calls import SessionCalls
from response_feedback.answers.turns import ONE_ANSWER, SessionTurns
from response_feedback.snapshot.columns import SIDE_CALL
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.rows import Row, answer_row, score_rows
from response_feedback.table.answer_index import Written, WrittenCall, WrittenScores
from response_feedback.thumbs.thumb import can_be_rated

# A row's time is taken before its write lands, on the app's clock, and the index lags behind that.
INDEX_LAG = timedelta(minutes=5)

_Rows = dict[str, WrittenCall]  # The latest write of each of a message's rows, by its sort key.


def with_pseudonyms(
    writes: Iterable[Written], key: Key, take_score: Callable[[Row], object]
) -> Iterator[WrittenCall]:
    """Gives the calls. A score waits for no other row, so it is handed over at once."""
    pseudonym = cache(key.pseudonym)
    for write in writes:
        if isinstance(write, WrittenScores):
            for row in score_rows(write.row):
                take_score(row | {"rater": int(pseudonym(write.row.message.user_id))})
            continue
        written_at, sort_key, session_id, call = write
        if not can_be_rated(session_id):
            # The id of an API key's or a schedule's session could name its owner.
            sort_key, session_id = key.pseudonym(sort_key), f"#{key.pseudonym(session_id)}"
        call = call._replace(user_id=pseudonym(call.user_id))
        yield WrittenCall(written_at, sort_key, session_id, call)


def by_message(
    newest_first: Iterable[WrittenCall], unsettled: Iterable[WrittenCall]
) -> Iterator[list[WrittenCall]]:
    """Each list has the latest write of each of one message's rows.

    Only an hour of the stream is held at a time, so that memory does not limit it. The messages of
    `unsettled`, which an earlier read left, take in their new writes however late those are.
    """
    earlier: dict[object, _Rows] = defaultdict(dict)
    for write in unsettled:
        _keep_if_latest(earlier[_message_of(write)], write)
    held: OrderedDict[object, _Rows] = OrderedDict()
    for write in newest_first:
        if (message := _message_of(write)) in earlier:
            _keep_if_latest(earlier[message], write)
            continue
        _keep_if_latest(held.setdefault(message, {}), write)
        held.move_to_end(message)
        while len(held) > 1:
            *_, oldest = next(iter(held.values())).values()
            if oldest.written_at - write.written_at <= ONE_ANSWER:
                break
            yield list(held.popitem(last=False)[1].values())
    yield from (list(rows.values()) for rows in (*held.values(), *earlier.values()))


def _message_of(write: WrittenCall) -> object:
    return write.call.user_id, write.session_id, write.call.message_id


def _keep_if_latest(rows: _Rows, write: WrittenCall) -> None:
    if rows.get(write.sort_key, write).written_at <= write.written_at:
        rows[write.sort_key] = write


def answer_rows(message: Sequence[WrittenCall], now: datetime) -> Iterator[Row]:
    """The calls must have pseudonyms. The index has no signals, so those stay unknown."""
    session_id, calls = message[0].session_id, [as_of(now, write.call) for write in message]
    rateable = can_be_rated(session_id)
    for answer in SessionTurns(session_id, SessionCalls(calls)).answers:
        row = answer_row(answer) | {
            "rater": int(calls[0].user_id),
            "session_id": session_id if rateable else None,
            "rateable": rateable,
        }
        # A helper that ran over an hour from its answer adds spend, but is not a second answer.
        yield row | {"kind": SIDE_CALL} if is_part(answer.calls[-1]) else row
