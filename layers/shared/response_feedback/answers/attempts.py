"""Sort the recorder's rows under one message id into attempts, each with its parts."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from response_feedback.answers.calls import Call

# A helper that starts this soon after an attempt has ended is still working for it.
STRAIGHT_AFTER = timedelta(seconds=10)
# No Lambda function runs for longer.
INTERRUPTED_AFTER = timedelta(minutes=15)
_NOTHING_SPENT = {"input_tokens": 0, "output_tokens": 0, "ending": None}


def is_part(call: Call) -> bool:
    return bool(call.recorded and call.recorded.part)


def is_attempt(call: Call) -> bool:
    return bool(call.recorded and call.recorded.is_attempt)


def is_open(call: Call) -> bool:
    return is_attempt(call) and call.fact("outcome") is None


def as_of(now: datetime, call: Call) -> Call:
    """A process that dies writes nothing more, so its readers must tell that it was interrupted."""
    if is_open(call) and now - call.at >= INTERRUPTED_AFTER:
        return call._replace(other_facts={**call.other_facts, "outcome": "interrupted"})
    return call


def attempts_among(oldest_first: Sequence[Call]) -> list[list[Call]]:
    """In each, the parts come first. If the answer's own row is missing, they are all there is."""
    parts = [call for call in oldest_first if is_part(call)]
    attempts = [[call] for call in oldest_first if is_attempt(call)]
    if by_record_answer := [
        call for call in oldest_first if not (is_part(call) or is_attempt(call))
    ]:
        # Version 0.2 wrote a row for each call. A row that sums the calls up replaces them all.
        attempts.append([call for call in by_record_answer if call.recorded] or by_record_answer)
    if not attempts:
        return [parts]
    attempts.sort(key=lambda calls: calls[-1].at)
    number = 0
    for part in parts:
        while number + 1 < len(attempts) and _has_moved_on(part, *attempts[number : number + 2]):
            number += 1
        attempts[number].insert(sum(map(is_part, attempts[number])), part)
    return [_with_delegation(calls) for calls in attempts]


def _with_delegation(calls: list[Call]) -> list[Call]:
    """A block that left its calls to its helpers has lost none, and itself cost nothing."""
    *parts, block = calls
    if block.fact("ending") == "noCall" and any(part.fact("calls") for part in parts):
        block = block._replace(cost_usd=0, other_facts={**block.other_facts, **_NOTHING_SPENT})
    return [*parts, block]


def _has_moved_on(part: Call, earlier: list[Call], later: list[Call]) -> bool:
    """A helper can run before, during or after the block that it works for."""
    until_later = later[-1].at - part.at
    if until_later <= timedelta(0):
        return True
    took_ms = earlier[-1].fact("duration_ms") or 0
    idle = part.at - earlier[-1].at - timedelta(milliseconds=took_ms)
    if idle <= timedelta(0):
        return False
    has_helped_already = any(_name_of(call) == _name_of(part) for call in earlier)
    return has_helped_already or idle > max(STRAIGHT_AFTER, until_later)


def _name_of(call: Call) -> str | None:
    return call.recorded.part if call.recorded else None
