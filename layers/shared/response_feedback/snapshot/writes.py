"""Make answers' rows from a stream of the recorder's writes."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import cache

from response_feedback.answers.calls import SessionCalls
from response_feedback.answers.turns import ONE_ANSWER, SessionTurns
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.rows import Row, answer_row
from response_feedback.table.answer_index import WrittenCall
from response_feedback.thumbs.thumb import can_be_rated

# A row's time is taken before its write lands, on the app's clock, and the index lags behind that.
INDEX_LAG = timedelta(minutes=5)


def with_pseudonyms(writes: Iterable[WrittenCall], key: Key) -> Iterator[WrittenCall]:
    pseudonym = cache(key.pseudonym)
    for write in writes:
        yield write._replace(call=write.call._replace(user_id=pseudonym(write.call.user_id)))


def by_message(newest_first: Iterable[WrittenCall]) -> Iterator[list[WrittenCall]]:
    """Each list has the latest write of each of one message's rows, newest first.

    Only an hour of the stream is held at a time, because rows further apart are not one answer.
    """
    held: OrderedDict[object, dict[str, WrittenCall]] = OrderedDict()
    for write in newest_first:
        message = write.call.user_id, write.session_id, write.call.message_id
        held.setdefault(message, {}).setdefault(write.sort_key, write)
        held.move_to_end(message)
        while len(held) > 1:
            *_, oldest = next(iter(held.values())).values()
            if oldest.written_at - write.written_at <= ONE_ANSWER:
                break
            yield list(held.popitem(last=False)[1].values())
    yield from (list(rows.values()) for rows in held.values())


def answer_rows(message: Sequence[WrittenCall]) -> Iterator[Row]:
    """The calls must have pseudonyms. The index has no signals, so those stay unknown."""
    session_id, calls = message[0].session_id, [write.call for write in message]
    rateable = can_be_rated(session_id)
    for answer in SessionTurns(session_id, SessionCalls(calls)).answers:
        yield answer_row(answer) | {
            "rater": int(calls[0].user_id),
            "session_id": session_id if rateable else None,
            "rateable": rateable,
        }
