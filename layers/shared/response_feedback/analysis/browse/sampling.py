"""Draw rated answers for an evaluation: the same for the same seed, and evenly among users."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from response_feedback.fair_order import in_fair_order
from response_feedback.thumbs.thumb import MessageRef

Attempt = tuple[MessageRef, int]  # The number is 0 for the message's last thumb.


def draw(attempts: Sequence[Attempt], size: int, seed: str) -> set[Attempt]:
    """One from each user before a second from anyone. It ends when only one user has any left."""

    def lot(attempt: Attempt) -> bytes:
        message, number = attempt
        # A hash and not a shuffle, so that a new thumb leaves the others' order as it was.
        return hashlib.sha256(f"{(seed, *message)!r}{number or ''}".encode()).digest()

    given = sorted(Counter(message.user_id for message, _ in attempts).values())
    most = given[-2] if len(given) > 1 else 1
    available = sum(min(thumbs, most) for thumbs in given)
    in_turns = in_fair_order(sorted(attempts, key=lot), lambda attempt: attempt[0].user_id)
    return set(in_turns[: min(size, available)])
