"""One fault can show in several measures. The later findings are *echoes* of its incident."""

from datetime import timedelta

from response_feedback.incidents.measures import may_raise_alarm, rank_of
from response_feedback.incidents.models import Tracked
from response_feedback.incidents.series import Series

TOGETHER_WITHIN = timedelta(days=1)
START_IS_EARLY_BY = timedelta(hours=2)  # It is rounded down to an hour of age, and then of the day.


def has_the_same_cause(new: Tracked, old: Tracked) -> bool:
    if not (new.cause and old.cause and _can_speak_for(old, new)):
        return False
    if rank_of(new.counts) < rank_of(old.counts) and new.start - old.start > TOGETHER_WITHIN:
        return False  # An arm that has long been rated down has now begun to fail, for example.
    new_cause, old_cause = (Series(one.dimension, one.arm) for one in (new.cause, old.cause))
    same_arm = new_cause.arm and new_cause == old_cause
    same_measure = new.cause.measure and new.cause.measure == old.cause.measure
    return bool(same_arm or same_measure)


def began_with_a_graver_one(new: Tracked, old: Tracked) -> bool:
    """A slight incident must not keep anyone from hearing that answers now fail."""
    is_graver = old.kind == "drop" and rank_of(old.counts) <= rank_of(new.counts)
    return is_graver and _can_speak_for(old, new) and abs(new.start - old.start) <= TOGETHER_WITHIN


def _can_speak_for(old: Tracked, new: Tracked) -> bool:
    hides_the_alarm = may_raise_alarm(new.counts) and not may_raise_alarm(old.counts)
    # What outlasts an incident's recovery is a fault of its own.
    start = new.start + START_IS_EARLY_BY * (old.state == "recovered")
    overlaps = start < (old.ended_at or new.opened_at)
    return new.counts != old.counts and overlaps and not hides_the_alarm
