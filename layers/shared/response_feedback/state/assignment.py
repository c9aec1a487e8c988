"""Which arm a user or a conversation is in. This is all of a rollout's state that an app needs."""

from datetime import datetime
from hashlib import sha256
from typing import Literal

from pydantic import Field

from response_feedback.answers.marks import Arm, Mark
from response_feedback.model import Output

State = Literal["running", "paused", "kept", "rolledBack", "undecided"]
SplitBy = Literal["user", "conversation"]


class Holdout(Output):
    share: float = Field(description="The share that stays on control after the keep.")
    until: datetime


class Assignment(Output):
    """Apps on 0.3.0 read the first six fields, so those must keep their meaning."""

    name: str
    run: int  # From 1. A name that has ended can be started again.
    version: int  # Rises with every change of state or share, and never starts again.
    salt: str
    state: State
    share: float | None  # The candidate's. None where something else assigns the arms.
    # Each step that can judge a running rollout moves this on. After it, everyone gets control.
    lease_until: datetime | None = None
    holdout: Holdout | None = None
    labels: list[str] = Field(default_factory=list)  # The candidate's. With none, any will do.
    split_by: SplitBy = "user"
    # While conversations are split, `share` is None. An app that cannot split them then gives
    # control and leaves no mark, where a share of 0 would put all its answers on control's side.
    conversation_share: float | None = None

    @property
    def planned_share(self) -> float | None:
        return self.conversation_share or self.share

    def has_lapsed(self, now: datetime) -> bool:
        return self.state == "running" and self.lease_until is not None and now > self.lease_until

    def holdout_at(self, now: datetime) -> Holdout | None:
        is_on = self.state == "kept" and self.holdout and now < self.holdout.until
        return self.holdout if is_on else None

    def share_at(self, now: datetime) -> float | None:
        if holdout := self.holdout_at(now):
            return round(1 - holdout.share, 6)
        return 0.0 if self.has_lapsed(now) else self.planned_share

    def mark_for(
        self,
        user_id: str | None,
        now: datetime,
        labels: tuple[str, str] | None = None,
        *,
        session_id: str | None = None,
    ) -> Mark | None:
        """`labels` are control's and the candidate's. None is control, outside the trial."""
        if not (share := self.share_at(now)):
            return None
        control, candidate = labels or (None, None)
        drawn = user_id
        if self.split_by == "conversation":  # Two users can hold the same session id.
            drawn = None if user_id is None or session_id is None else f"{user_id}#{session_id}"
        arm: Arm
        if candidate and self.labels and candidate not in self.labels:
            arm = "untested"
        elif self.state == "kept" and (drawn is None or not self.holdout_at(now)):
            arm = "kept"
        elif drawn is None:
            return None
        else:
            arm = "candidate" if _place(self.salt, drawn) < share else "control"
        label = control if arm == "control" else candidate
        return Mark(self.name, self.run, self.version, arm, label)


def gets_candidate(mark: Mark | None) -> bool:
    return mark is not None and mark.arm in ("candidate", "kept")


def _place(salt: str, drawn: str) -> float:
    """From 0 up to 1. It ignores the share, so raising that only moves people to the candidate."""
    digest = sha256(f"{salt}:{drawn}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:6]) / 2**48
