"""What retries cost: the rejected turns, and the turns that replaced them."""

from collections.abc import Iterable
from typing import NamedTuple

from response_feedback.rules.thumbs import StoredThumb
from response_feedback.rules.turns import ONE_ANSWER, JoinedCalls, SessionTurns, could_have_seen


class Rework(NamedTuple):
    usd: float | None  # The known part. None if no part is known.
    incomplete: bool


def rework(thumbs: Iterable[StoredThumb], turns: SessionTurns) -> Rework:
    """A turn counts once, even if it replaced one answer and was then rejected itself."""
    rejected: set[JoinedCalls] = set()
    replacements: set[JoinedCalls] = set()
    lacks_a_turn = False
    for thumb in thumbs:
        if thumb.value != -1 or thumb.retry_message_id is None:
            continue
        seen = turns.seen_by(thumb)
        replacement = _replacement(thumb, seen, thumb.retry_message_id + 1, turns)
        lacks_a_turn |= seen is None or replacement is None
        if seen:
            rejected.add(seen)
        # As in the host, the replacement runs on while the very next index has a cost row.
        while replacement and replacement not in replacements:
            replacements.add(replacement)
            replacement = _replacement(thumb, seen, replacement.indexes[-1] + 1, turns)

    spent = rejected | replacements
    costs = [call.cost_usd for answer in spent for call in answer.calls]
    known = [cost for cost in costs if cost is not None]
    return Rework(
        usd=round(sum(known), 6) if known else None,
        incomplete=lacks_a_turn or any(answer.turn.cost_usd is None for answer in spent),
    )


def _replacement(
    thumb: StoredThumb, rejected: JoinedCalls | None, index: int, turns: SessionTurns
) -> JoinedCalls | None:
    """Indexes are reused, so it must date from between the rejected answer and the thumb."""
    for answer in reversed(turns.given_at(thumb.message._replace(message_id=index))):
        if could_have_seen(thumb, answer.began_at):
            too_old = rejected is not None and rejected.began_at - answer.began_at > ONE_ANSWER
            return None if too_old else answer
    return None
