"""What is wrong with a file's lines. A cause never repeats a cell, which could hold any text."""

from collections import defaultdict

from response_feedback.model import Output

LINES_NAMED = 20


class Fault(Output):
    cause: str
    lines: list[int]  # As an editor numbers them.

    @property
    def sentence(self) -> str:
        named, more = self.lines[:LINES_NAMED], self.lines[LINES_NAMED:]
        which = ", ".join(map(str, named)) + f" and {len(more):,} more" * bool(more)
        return f"Line{'s' * (len(named) > 1)} {which}: {self.cause}"


class LineFault(Exception):
    """Its text is the cause."""


class Faults:
    """A cause is said once, however many lines have it."""

    def __init__(self) -> None:
        self._lines: dict[str, set[int]] = defaultdict(set)

    def add(self, cause: str, *lines: int) -> None:
        self._lines[cause].update(lines)

    def listed(self) -> list[Fault]:
        found = (Fault(cause=cause, lines=sorted(lines)) for cause, lines in self._lines.items())
        return sorted(found, key=lambda fault: fault.lines)
