"""Cut time into the periods within which two arms are compared. See docs/statistics.md.

This sees only how many rows each arm has, and never how they were rated.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

# With fewer rows than this to a kind of work, many would find no counterpart.
ENOUGH_FOR_A_KIND = 10
# A needless cut costs little, so two standard errors are enough.
SPLITS_DIFFER_AT = 2
TRIAL_SIZE = 0.05  # Of an arm's busiest day. Earlier days with less were a smoke test.

# Stragglers are fewer than this many rows, and than this part of the arm's.
MOST_STRAGGLERS, STRAGGLERS = 20, 0.1


class Slot(NamedTuple):
    """One day or one hour, with the number of each arm's rows."""

    at: int
    arm: int
    reference: int
    kinds: int  # Of work.

    @property
    def rows(self) -> int:
        return self.arm + self.reference

    @property
    def is_thin(self) -> bool:
        return self.rows < ENOUGH_FOR_A_KIND * self.kinds


def ran_together(slots: Sequence[Slot]) -> bool:
    """Whether the slots that both arms have hold half of the arm's rows, beside a real reference.

    A reference that was replaced can linger in numbers too small ever to be judged by.
    """
    arm, reference = sum(slot.arm for slot in slots), sum(slot.reference for slot in slots)
    shared = sum(slot.arm for slot in slots if slot.reference)
    beside = sum(slot.reference for slot in slots if slot.arm)
    are_stragglers = beside < min(MOST_STRAGGLERS, STRAGGLERS * arm, reference / 2)
    return shared > 0 and 2 * shared >= arm and not are_stragglers


def first_in_use(rows_by_day: Mapping[int, int]) -> int:
    least = TRIAL_SIZE * max(rows_by_day.values())
    return min(day for day, rows in rows_by_day.items() if rows > least or not least)


def last_in_use(rows_by_day: Mapping[int, int]) -> int:
    return -first_in_use({-day: rows for day, rows in rows_by_day.items()})


def period_starts(slots: Iterable[Slot]) -> dict[int, int]:
    """For each slot, the first of its period. A later slot never moves an earlier one."""
    starts: dict[int, int] = {}
    period, began_together = None, False
    has_arm = has_reference = False
    for slot in sorted(slots):
        has_arm, has_reference = has_arm or slot.arm > 0, has_reference or slot.reference > 0
        # What one arm did before the other began is never set against it.
        if period and began_together and _can_join(period, slot):
            kinds = max(period.kinds, slot.kinds)
            period = Slot(
                period.at, period.arm + slot.arm, period.reference + slot.reference, kinds
            )
        else:
            period = slot
        began_together = has_arm and has_reference
        starts[slot.at] = period.at
    return starts


def _can_join(period: Slot, slot: Slot) -> bool:
    share = (period.arm + slot.arm) / (period.rows + slot.rows)
    variance = share * (1 - share) * (1 / period.rows + 1 / slot.rows)
    gap = period.arm / period.rows - slot.arm / slot.rows
    return period.is_thin and slot.is_thin and gap**2 <= SPLITS_DIFFER_AT**2 * variance
