"""Which arm a user is in. This is all of a rollout's state that an app needs."""

from hashlib import sha256
from typing import Literal

from response_feedback.answers.marks import Mark
from response_feedback.model import Output

State = Literal["running", "paused", "kept", "rolledBack", "undecided"]


class Assignment(Output):
    name: str
    run: int  # From 1. A name that has ended can be started again.
    version: int  # Rises with every change of state or share, and never starts again.
    salt: str
    state: State
    share: float | None  # The candidate's, now. None where something else assigns the arms.

    def mark_for(self, user_id: str | None) -> Mark | None:
        """None is control, outside the trial."""
        if self.share is None:
            return None
        if self.state == "kept":
            return Mark(self.name, self.run, self.version, "kept")
        if self.state != "running" or user_id is None:
            return None
        arm: Literal["candidate", "control"]
        arm = "candidate" if _place(self.salt, user_id) < self.share else "control"
        return Mark(self.name, self.run, self.version, arm)


def gets_candidate(mark: Mark | None) -> bool:
    return mark is not None and mark.arm != "control"


def _place(salt: str, user_id: str) -> float:
    """From 0 up to 1. It ignores the share, so raising that only moves people to the candidate."""
    digest = sha256(f"{salt}:{user_id}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:6]) / 2**48
