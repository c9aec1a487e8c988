"""What retries cost: the rejected turns, and the turns that replaced them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

from response_feedback.answers.turns import ONE_ANSWER, JoinedCalls, SessionTurns, could_have_seen
from response_feedback.thumbs.thumb import StoredThumb, ThumbId


class Rework(NamedTuple):
    usd: float | None  # The known part. None if no part is known.
    incomplete: bool


def rework(thumbs: Iterable[StoredThumb], turns: SessionTurns) -> Rework:
    parts = rework_by_thumb(thumbs, turns).values()
    known = [part.usd for part in parts if part.usd is not None]
    return Rework(round(sum(known), 6) if known else None, any(part.incomplete for part in parts))


def rework_by_thumb(thumbs: Iterable[StoredThumb], turns: SessionTurns) -> dict[ThumbId, Rework]:
    """Each retried thumb's part. A turn counts once: a rejected replacement, for its own thumb."""
    retried = [one for one in thumbs if one.value == -1 and one.retry_message_id is not None]
    owners = {seen: thumb.id for thumb in retried if (seen := turns.seen_by(thumb))}
    replacements: set[JoinedCalls] = set()
    lacks_a_turn = {}
    for thumb in retried:
        seen = turns.seen_by(thumb)
        lacks_a_turn[thumb.id] = True
        for replacement in _replacements(thumb, seen, turns):
            lacks_a_turn[thumb.id] = seen is None
            if replacement in replacements:
                break
            replacements.add(replacement)
            owners.setdefault(replacement, thumb.id)

    spent: dict[ThumbId, list[JoinedCalls]] = {thumb.id: [] for thumb in retried}
    for answer, owner in owners.items():
        spent[owner].append(answer)
    return {owner: _priced(spent[owner], lacks_a_turn[owner]) for owner in spent}


def _priced(answers: list[JoinedCalls], lacks_a_turn: bool) -> Rework:
    known = [cost for answer in answers for cost in answer.known_costs]
    return Rework(
        usd=sum(known) if known else None,
        incomplete=lacks_a_turn or any(answer.turn.cost_usd is None for answer in answers),
    )


def _replacements(
    thumb: StoredThumb, rejected: JoinedCalls | None, turns: SessionTurns
) -> Iterator[JoinedCalls]:
    after = thumb.retry_message_id
    if isinstance(after, str) or isinstance(thumb.message.message_id, str):
        # Text has no next index.
        if rejected and (following := turns.next_after(rejected)):
            yield following
        return
    # As in the host, the replacement runs on while the very next index has a cost row.
    while after is not None and (found := _answer_at(thumb, rejected, after + 1, turns)):
        yield found
        after = cast(int, found.indexes[-1])


def _answer_at(
    thumb: StoredThumb, rejected: JoinedCalls | None, index: int, turns: SessionTurns
) -> JoinedCalls | None:
    """Indexes are reused, so it must date from between the rejected answer and the thumb."""
    for answer in reversed(turns.given_at(thumb.message._replace(message_id=index))):
        if could_have_seen(thumb, answer.began_at):
            too_old = rejected is not None and rejected.began_at - answer.began_at > ONE_ANSWER
            return None if too_old else answer
    return None
