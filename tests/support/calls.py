"""Calls and thumbs for the rules' own tests, which need no table."""

from datetime import UTC, datetime, timedelta

from response_feedback.answers.calls import SessionCalls, read_call
from response_feedback.answers.turns import SessionTurns
from response_feedback.thumbs.thumb import MessageRef, StoredThumb

START = datetime(2026, 6, 1, tzinfo=UTC)
MINUTE, HOUR, DAY = 60, 3600, 86_400


def call(index, cost=None, *, second=0, user="u", **row):
    row = {"messageId": index, "cost": cost} | row
    return read_call(user, START + timedelta(seconds=second), row)


def turn(first_index, *costs, second=0):
    """The calls of one turn, as the host writes them."""
    *earlier, last = costs
    calls = [call(first_index + 2 * n, cost, second=second) for n, cost in enumerate(earlier)]
    return [*calls, call(first_index + 2 * len(earlier), last, second=second, turnDurationMs=9000)]


def thumb(index, value=-1, *, second=HOUR, reason=None, retry=None, user="u"):
    at = START + timedelta(seconds=second)
    return StoredThumb(MessageRef(user, "s", index), value, reason, retry, at)


def turns_of(calls, undated=()):
    return SessionTurns("s", SessionCalls(calls, undated))
