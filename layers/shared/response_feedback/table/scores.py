"""The row that holds one message's scores. docs/reference/data.md describes it."""

from contextlib import suppress
from datetime import datetime

from response_feedback.answers.scores import (
    MOST_SCORES,
    MessageScores,
    Score,
    as_entry,
    replaced_among,
    score_id_in,
    score_value,
)
from response_feedback.errors import TableUnavailable, TooManyScores
from response_feedback.table import keys, values
from response_feedback.table.projections import Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.table import ROW_EXISTS, ConditionFailed, Table
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import MessageRef, can_be_rated, expiry_of, message_id_in

# Adding to a set needs no read, can be repeated, and loses nothing when two judges write at once.
_ADD = (
    "SET #GSI1PK = :GSI1PK, #GSI1SK = :GSI1SK, #ttl = :ttl "
    "ADD #scoreEntries :entries, #scoreNames :names"
)
_HAS_ROOM = (
    "attribute_not_exists(#scoreNames) OR contains(#scoreNames, :name) OR size(#scoreNames) < :most"
)


class Scores:
    def __init__(self, table: Table) -> None:
        self._table = table

    def add(self, message: MessageRef, score: Score) -> None:
        """It needs only UpdateItem. The session must be one that people can rate."""
        key, now = keys.score_key(message), self._table.now()
        operands = {
            **{f":{name}": value for name, value in _of_a_write(message, now).items()},
            ":name": score.id.name,
            ":most": MOST_SCORES,
        }
        sets = {":entries": {"SS": [_encoded(score)]}, ":names": {"SS": [score.id.name]}}
        try:
            old = self._table.replace(
                key, _ADD, {**values.encode(operands)["M"], **sets}, only_if=_HAS_ROOM
            )
        except ConditionFailed:
            raise TooManyScores from None
        if replaced := replaced_among(dict.fromkeys([score, *_scores_in(old)])):
            # Readers take the latest anyway, and the next score tries again.
            with suppress(ConditionFailed, TableUnavailable):
                self._table.update(
                    key,
                    "DELETE #scoreEntries :entries",
                    {":entries": {"SS": list(map(_encoded, replaced))}},
                    only_if=ROW_EXISTS,
                    may_repeat=True,
                )

    def of(self, message: MessageRef) -> list[Score]:
        item = self._table.get(keys.score_key(message), Projection.SCORES)
        is_live = item and not values.expired(item, self._table.now().timestamp())
        return _scores_in(item) if item and is_live else []

    def in_session(self, user_id: str, session_id: str) -> list[MessageScores]:
        partition, prefix = keys.user_partition(user_id), keys.score_prefix(session_id)
        items = self._table.query(keys.BASE, partition, prefix, Projection.SCORES)
        return list(decode_live(items, decode_scores, self._table.now()))


def score_row(scored: MessageScores, written_at: datetime) -> Item:
    """The row as `add` leaves it, for synthetic data that is loaded in bulk."""
    return {
        **keys.score_key(scored.message),
        **values.encode(_of_a_write(scored.message, written_at))["M"],
        "scoreEntries": {"SS": list(map(_encoded, scored.scores))},
        "scoreNames": {"SS": list({score.id.name for score in scored.scores})},
    }


def is_score_row(item: Item) -> bool:
    return str(item["SK"]["S"]).startswith(keys.SCORE_PREFIX)


def decode_scores(item: Item) -> MessageScores | None:
    session_id, _, written = item["SK"]["S"].removeprefix(keys.SCORE_PREFIX).partition("#")
    if (message_id := message_id_in(written)) is None or not can_be_rated(session_id):
        return None
    return MessageScores(MessageRef(keys.owner(item), session_id, message_id), _scores_in(item))


def _of_a_write(message: MessageRef, at: datetime) -> dict[str, str | int]:
    partition = keys.answer_partition(message.session_id)
    return {"GSI1PK": partition, "GSI1SK": values.spelt(at), "ttl": expiry_of(at)}


def _scores_in(item: Item) -> list[Score]:
    entries = item.get("scoreEntries", {}).get("SS", ())
    return [score for score in map(_decoded, entries) if score]


def _encoded(score: Score) -> str:
    times = (values.spelt(at) for at in (score.given_at, score.attempt_at) if at)
    return " ".join([as_entry(score), *times])


def _decoded(entry: str) -> Score | None:
    """Anything but codes, a number and times is left out, because it could be text."""
    with suppress(ValueError):
        named, *written = entry.split(" ")
        score_id, value = named.split("=")
        times = [at for at in map(values.moment, written) if at]
        if len(times) == len(written) in (1, 2):
            return Score(score_id_in(score_id), score_value(float(value)), *times)
    return None
