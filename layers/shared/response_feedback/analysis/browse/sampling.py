"""Draw rated answers for an evaluation: the same for the same seed, and evenly among users."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from response_feedback.fair_order import in_fair_order
from response_feedback.thumbs.thumb import MessageRef


def draw(messages: Sequence[MessageRef], size: int, seed: str) -> set[MessageRef]:
    """One from each user before a second from anyone. It ends when only one user has any left."""

    def lot(message: MessageRef) -> bytes:
        # A hash and not a shuffle, so that a new thumb leaves the others' order as it was.
        return hashlib.sha256(repr((seed, *message)).encode()).digest()

    given = sorted(Counter(message.user_id for message in messages).values())
    most = given[-2] if len(given) > 1 else 1
    available = sum(min(thumbs, most) for thumbs in given)
    in_turns = in_fair_order(sorted(messages, key=lot), lambda message: message.user_id)
    return set(in_turns[: min(size, available)])
