"""Where a list of thumbs has got to. The index's own position would name a user."""

import base64
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple, Protocol, TypeVar

from pydantic import AwareDatetime, TypeAdapter

from response_feedback.analysis.calendar import Span
from response_feedback.errors import InvalidInput
from response_feedback.thumbs.thumb import StoredThumb


class _HasThumb(Protocol):
    @property
    def thumb(self) -> StoredThumb: ...


RowT = TypeVar("RowT", bound=_HasThumb)


class Position(NamedTuple):
    """Falls as a list goes on."""

    rated_at: AwareDatetime
    session_id: str
    message_id: int
    tie: int  # Two users can hold one session id.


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


def still_to_read(span: Span, after: Position | None) -> Span:
    """Up to the end of the last thumb's second, so that ties are numbered as they were."""
    if after is None or after.rated_at >= span.end:
        return span
    last = max(after.rated_at, span.start).astimezone(span.end.tzinfo)
    return span._replace(end=min(last.replace(microsecond=999_999), span.end))


def positioned(newest_first: Iterable[RowT]) -> Iterator[tuple[Position, RowT]]:
    """Each second is sorted here, because the index's order depends on how a time is spelt."""
    for _, rows in groupby(newest_first, lambda row: row.thumb.updated_at.replace(microsecond=0)):
        ties: Counter[tuple[datetime, str, int]] = Counter()
        placed = []
        for row in sorted(rows, key=lambda row: row.thumb.message.user_id):
            place = row.thumb.updated_at, row.thumb.message.session_id, row.thumb.message.message_id
            placed.append((Position(*place, tie=ties[place]), row))
            ties[place] += 1
        yield from sorted(placed, key=lambda pair: pair[0], reverse=True)
