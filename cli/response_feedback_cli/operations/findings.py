"""What `doctor` reports."""

from typing import Literal

from pydantic import Field

from response_feedback.model import Output, is_none


class Finding(Output):
    level: Literal["ok", "note", "problem"]
    subject: str
    found: str
    todo: str | None = Field(default=None, exclude_if=is_none)


def ok(subject: str, found: str) -> Finding:
    return Finding(level="ok", subject=subject, found=found)


def note(subject: str, found: str, todo: str) -> Finding:
    return Finding(level="note", subject=subject, found=found, todo=todo)


def problem(subject: str, found: str, todo: str) -> Finding:
    return Finding(level="problem", subject=subject, found=found, todo=todo)
