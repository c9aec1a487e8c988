"""Our `F#` rows, in the host's shape. Nothing outside the closed sets passes either way."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from response_feedback.table import keys, values
from response_feedback.table.reading import WITHDRAWN
from response_feedback.table.values import Attribute, Item
from response_feedback.thumbs.counters import PreviousThumb
from response_feedback.thumbs.drift import ThumbInTable
from response_feedback.thumbs.thumb import (
    LARGEST_MESSAGE_ID,
    REASONS,
    SESSION_ID_PATTERN,
    SIGNAL_KINDS,
    MessageId,
    MessageRef,
    Reason,
    SignalKind,
    StoredSignal,
    StoredThumb,
    Value,
    expiry_of,
    is_dots_alone,
    message_id_in,
)

_SORT_KEY = re.compile(
    f"F#({SESSION_ID_PATTERN})#({SESSION_ID_PATTERN})(?:#({'|'.join(SIGNAL_KINDS)}))?"
)
_ONLY_WE_WRITE = "requestedAt"
HAS_A_THUMB = "attribute_exists(#value)"
MOST_CLICKS_KEPT = 50
# A click's time is held to within a minute of its arrival, so after this no put can be earlier.
WITHDRAWAL_KEPT_FOR = timedelta(minutes=5)
_OF_A_CLICK = ("value", "reason", "retryMessageId", "updatedAt")
_COPIES = {"value": "replacedValue", "reason": "replacedReason", "updatedAt": "replacedAt"}
_VALUES: dict[int | None, Value] = {1: 1, -1: -1}
_REASONS: dict[str | None, Reason] = {reason: reason for reason in REASONS}
_KINDS: dict[str | None, SignalKind] = {kind: kind for kind in SIGNAL_KINDS}


def encode_thumb(thumb: StoredThumb) -> dict[str, Attribute]:
    optional = {"reason": thumb.reason, "retryMessageId": thumb.retry_message_id}
    attributes = _encode_common(thumb.message, None, thumb.updated_at) | {
        "signal": values.encode("explicit"),
        "value": values.encode(thumb.value),
        **index_keys(thumb),
        **{name: values.encode(value) for name, value in optional.items() if value is not None},
    }
    return _refuse_unless_it_reads_back(thumb, keys.feedback_key(thumb.message), attributes)


def encode_withdrawal(now: datetime) -> dict[str, Attribute]:
    """The marker is in neither index. The host takes a row with this `signal` for no thumb."""
    expiry = int((now + WITHDRAWAL_KEPT_FOR).timestamp())
    return {"signal": values.encode(WITHDRAWN), "ttl": values.encode(expiry)}


def encode_only_thumbs(newest_first: Sequence[StoredThumb]) -> dict[str, Attribute]:
    """The row as it would be if these had been its only clicks."""
    thumbs = [encode_thumb(thumb) for thumb in reversed(newest_first)]
    return thumbs[-1] | {"firstClicks": {"L": list(map(_listed, thumbs[:MOST_CLICKS_KEPT]))}}


def keeping_clicks(thumb: Item) -> tuple[str, Item]:
    """The assignments, and their operands, by which a row remembers its earlier thumbs.

    A put cannot tell which attempt it rates, so it adds itself to `firstClicks` for the join to
    sort out. It also copies the thumb that it replaces, which that list lacks if it is full or if
    another writer gave the thumb.
    """
    nothing: Attribute = {"L": []}
    # An update's only branch is if_not_exists. A full list gains its last click's empty `more`.
    added = f"if_not_exists(#firstClicks[{MOST_CLICKS_KEPT - 1}].#more, :click)"
    assignments = [
        f"#firstClicks = list_append(if_not_exists(#firstClicks, :nothing), {added})",
        *(f"#{copy} = if_not_exists(#{name}, :null)" for name, copy in _COPIES.items()),
    ]
    operands = {":click": {"L": [_listed(thumb)]}, ":nothing": nothing, ":null": {"NULL": True}}
    return ", ".join(assignments), operands


def encode_signal(signal: StoredSignal, now: datetime) -> dict[str, Attribute]:
    attributes = _encode_common(signal.message, signal.kind, now) | {
        "signal": values.encode("implicit"),
        "kind": values.encode(signal.kind),
    }
    return _refuse_unless_it_reads_back(signal, keys.feedback_key(*signal), attributes)


def index_keys(thumb: StoredThumb) -> dict[str, Attribute]:
    return {
        keys.BY_TIME.partition: values.encode(keys.thumb_partition(thumb.value)),
        keys.BY_TIME.sort: values.encode(thumb.updated_at),
    }


def decode_key(item: Item) -> tuple[MessageRef, SignalKind | None] | None:
    match = _SORT_KEY.fullmatch(item["SK"]["S"])
    if match is None:
        return None
    session_id, message, kind = match.groups()
    message_id = message_id_in(message)
    if is_dots_alone(session_id) or message_id is None:
        return None
    return MessageRef(keys.owner(item), session_id, message_id), _KINDS.get(kind)


def decode_feedback(item: Item) -> StoredThumb | StoredSignal | None:
    key = decode_key(item)
    if key is None or _message_id(item, "messageId") != key[0].message_id:
        return None
    message, kind = key
    if kind:
        return StoredSignal(message, kind) if values.text(item, "signal") == "implicit" else None
    return _decode_thumb(message, item, _retry_message_id(item))


def decode_earlier_clicks(item: Item, last: StoredThumb) -> list[StoredThumb]:
    """The thumbs that the row held before its last, newest first, and each only once."""
    replaced = {name: item[copy] for name, copy in _COPIES.items() if copy in item}
    listed = (click.get("M", {}) for click in item.get("firstClicks", {}).get("L", ()))
    by_time = {
        click.updated_at: click
        for one in (replaced, *listed)
        if (click := _decode_thumb(last.message, one, _message_id(one, "retryMessageId")))
    }
    clicks: list[StoredThumb] = []
    link = None
    for click in (by_time[at] for at in sorted(by_time) if at < last.updated_at):
        # As on the row, a click that names no retry keeps the link that was there.
        link = link if click.retry_message_id is None else click.retry_message_id
        clicks.append(click._replace(retry_message_id=link))
    return clicks[::-1]


def decode_replaced(item: Item) -> PreviousThumb:
    """An expired row counts here, because expiry never moved the counters."""
    mark = values.integer(item, "countedAs")
    return PreviousThumb(
        counted_as=(_thumb_value(item) or 0) if mark is None else mark,
        retry_message_id=_retry_message_id(item),
        updated_at=values.time_in(item, "updatedAt"),
    )


def decode_held(item: Item) -> ThumbInTable | None:
    value, updated_at = _thumb_value(item), values.time_in(item, "updatedAt")
    if value is None:
        return None
    return ThumbInTable(value, values.integer(item, "countedAs"), updated_at)


def _listed(thumb: Item) -> Attribute:
    return {"M": {name: thumb[name] for name in _OF_A_CLICK if name in thumb} | {"more": {"L": []}}}


def _decode_thumb(
    message: MessageRef, item: Item, retry_message_id: MessageId | None
) -> StoredThumb | None:
    value, updated_at = _thumb_value(item), values.time_in(item, "updatedAt")
    if value is None or updated_at is None:
        return None
    # An unknown reason is dropped, not its thumb: losing downs would flatter the rate.
    reason = _REASONS.get(values.text(item, "reason"))
    return StoredThumb(message, value, reason, retry_message_id, updated_at)


def _thumb_value(item: Item) -> Value | None:
    explicit = "signal" not in item or values.text(item, "signal") == "explicit"
    return _VALUES.get(values.integer(item, "value")) if explicit else None


def _retry_message_id(item: Item) -> MessageId | None:
    """The host links by number, so text on a row that only the host wrote is not an id."""
    found = _message_id(item, "retryMessageId")
    is_ours = _ONLY_WE_WRITE in item or values.text(item, "messageId")
    return found if is_ours or isinstance(found, int) else None


def _message_id(item: Item, name: str) -> MessageId | None:
    if text := values.text(item, name):
        return text if message_id_in(text) == text else None
    index = values.integer(item, name)
    return index if index is not None and 0 <= index <= LARGEST_MESSAGE_ID else None


def _encode_common(
    message: MessageRef, kind: SignalKind | None, now: datetime
) -> dict[str, Attribute]:
    plain: dict[str, str | float | datetime] = {
        keys.BY_SESSION.partition: keys.session_partition(message.session_id),
        keys.BY_SESSION.sort: keys.FEEDBACK_PREFIX + keys.feedback_suffix(message, kind),
        "sessionId": message.session_id,
        "userId": message.user_id,
        "messageId": message.message_id,
        "updatedAt": now,
        "ttl": expiry_of(now),
    }
    return {name: values.encode(value) for name, value in plain.items()}


def _refuse_unless_it_reads_back(
    row: StoredThumb | StoredSignal, key: Item, attributes: dict[str, Attribute]
) -> dict[str, Attribute]:
    """The decoder is the allowlist, so a caller that skips the request model gains nothing."""
    if decode_feedback({**key, **attributes, _ONLY_WE_WRITE: values.encode(0)}) != row:
        raise ValueError("A feedback row may hold only known codes and ids.")
    return attributes
