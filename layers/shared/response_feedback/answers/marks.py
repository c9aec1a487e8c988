"""The mark that a rollout leaves on an answer: its run, its version, the arm and a label."""

import re
from typing import Literal, NamedTuple, cast, get_args

from response_feedback.answers.own_dimensions import OwnValues, code
from response_feedback.errors import InvalidInput
from response_feedback.model import LONGEST_LABEL, NAME_PATTERN

# With `untested`, the app offered a candidate that the run never tried, and so got control.
Arm = Literal["control", "candidate", "kept", "untested"]
Labels = tuple[str, str]  # Control's comes first, and then the candidate's.

MOST_MARKS = 20  # On one answer.
# This is the label of a value that could be text. No real label can have brackets.
NO_LABEL = "(none)"
LABEL_RULE = f"must be 1 to {LONGEST_LABEL} letters, digits or . _ : / @ + = ~ - such as prompt-v2"
_LABEL = re.compile(NAME_PATTERN)
_BEFORE_LABEL = "|"  # Neither a name nor a label can hold it.
_CODE = re.compile(rf"([1-9]\d{{0,8}})\.([1-9]\d{{0,8}})\.({'|'.join(get_args(Arm))})", re.ASCII)


class Mark(NamedTuple):
    name: str
    run: int
    # As the app last saw it. That tells the share better than the time does, as apps cache it.
    version: int
    arm: Arm
    # The label is control's on that side, and otherwise the candidate's. An app on 0.3.0 has none.
    label: str | None = None

    @property
    def code(self) -> str:
        """As a row stores it, under the rollout's name."""
        return f"{self.run}.{self.version}.{self.arm}"

    @property
    def text(self) -> str:
        """As the signed routes pass it."""
        label = f"{_BEFORE_LABEL}{self.label}" if self.label else ""
        return f"{self.name}:{self.code}{label}"


def rollout_name(typed: str) -> str:
    name = code(typed.strip().lower()) if isinstance(typed, str) else None
    if not (name and name.strip(".")):
        raise InvalidInput("name: must be 1 to 64 letters, digits or . _ : - such as cheaper-model")
    return name


def read_mark(name: str, stored: object) -> Mark | None:
    found = _CODE.fullmatch(stored) if isinstance(stored, str) and code(name) else None
    return found and Mark(name, int(found[1]), int(found[2]), cast(Arm, found[3]))


def mark_in(text: str) -> Mark:
    unlabelled, has_label, label = text.strip().partition(_BEFORE_LABEL)
    name, _, stored = unlabelled.lower().rpartition(":")
    if not (mark := read_mark(name, stored)) or (has_label and not is_label(label)):
        raise ValueError("must each be a mark as GET /rollouts/{name}/arm gave it")
    return mark._replace(label=label or None)


def labels_of_row(stored: object) -> dict[str, str] | None:
    """Each label is under its rollout's name."""
    if not isinstance(stored, dict):
        return None
    return {name: one for name, one in stored.items() if code(name) and is_label(one)} or None


def is_label(value: object) -> bool:
    return isinstance(value, str) and bool(value == NO_LABEL or _LABEL.fullmatch(value))


def marks_of_row(recorded: object) -> OwnValues | None:
    stored = recorded.get("rollouts") if isinstance(recorded, dict) else None
    if not isinstance(stored, dict):
        return None
    return {name: one for name, one in stored.items() if read_mark(name, one)} or None
