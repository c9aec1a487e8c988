"""Where a list of thumbs has got to. The index's own position would name a user."""

import base64
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pydantic import AwareDatetime, TypeAdapter

from response_feedback.errors import InvalidInput
from response_feedback.table.stamps import Placed, StampedThumb


class Position(NamedTuple):
    """Falls as a list goes on."""

    place: str  # In the index, as `table.time_keys` defines it.
    rated_at: AwareDatetime
    session_id: str
    message_id: int  # -1 for an id that is text.
    tie: int  # Two users can hold one session id, and text ids are told apart only by this.
    attempt: int = 0  # It counts down from 0, through the thumbs of the message's earlier attempts.


class Bookmark(NamedTuple):
    # When the first page was read, so that "the last 7 days" stays the same window.
    asked_at: AwareDatetime
    after: Position

    def token(self) -> str:
        return base64.urlsafe_b64encode(_BOOKMARK.dump_json(self)).decode()


_BOOKMARK = TypeAdapter(Bookmark)


def read_token(token: str, now: datetime) -> Bookmark:
    try:
        bookmark = _BOOKMARK.validate_json(base64.urlsafe_b64decode(token))
    except ValueError:
        bookmark = None
    if bookmark is None or abs(bookmark.asked_at.year - now.year) > 1:
        raise InvalidInput("next_token: must be the nextToken of an earlier page")
    return bookmark


def positioned(in_index_order: Iterable[Placed]) -> Iterator[tuple[Position, StampedThumb]]:
    """A place is a whole second, and the thumbs within it are sorted here."""
    for place, pairs in groupby(in_index_order, itemgetter(0)):
        ties: Counter[tuple[datetime, str, int]] = Counter()
        placed = []
        for row in sorted((row for _, row in pairs), key=_owner_and_id):
            _, session_id, message_id = row.thumb.message
            index = message_id if isinstance(message_id, int) else -1
            same = row.thumb.updated_at, session_id, index
            placed.append((Position(place, *same, tie=ties[same]), row))
            ties[same] += 1
        yield from sorted(placed, key=itemgetter(0), reverse=True)


def _owner_and_id(row: StampedThumb) -> tuple[str, str]:
    return row.thumb.message.user_id, str(row.thumb.message.message_id)
