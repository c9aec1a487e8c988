"""Find all that a backfill mends in one Scan, and give an older answer its time key."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from response_feedback.table import keys, values
from response_feedback.table.ownership import is_own_table
from response_feedback.table.pacing import ReadBudget
from response_feedback.table.projections import Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.recorded_rows import is_recorded
from response_feedback.table.session_expiry import LastUse, LastUses
from response_feedback.table.stamps import StampedThumb, decode_stamped
from response_feedback.table.table import ConditionFailed, Table
from response_feedback.table.values import Item

# Release 0.3.0 keyed an answer only if it was in a rollout.
_ROLLOUT_PARTITIONS = ("ROLLOUT#", "ROLLOUTS#several")
_PREFIXES = (keys.COST_PREFIX, keys.FEEDBACK_PREFIX, keys.SESSION_PREFIX)
_WHOLE_TABLE = (0, 1)
_SURELY_SWEPT_AFTER = timedelta(days=2)


class RecordedRow(NamedTuple):
    """A cost row that the recorder wrote. The host reads its own rows by their time key."""

    key: Item
    session_id: str
    at: datetime
    time_partition: str | None

    @property
    def needs_time_key(self) -> bool:
        """Any other key is either today's or the app's own, and stays."""
        return self.time_partition is None or self.time_partition.startswith(_ROLLOUT_PARTITIONS)


def thumbs_and_recorded_rows(
    table: Table, budget: ReadBudget, on_expiry_due: Callable[[LastUse], None]
) -> Iterator[StampedThumb | RecordedRow]:
    """Reads the whole table. Each user's rows arrive in key order."""
    last_uses = LastUses() if is_own_table(table) else None

    def wanted() -> Iterator[Item]:
        for item in _scan(table, budget):
            if last_uses and (last_use := last_uses.after(item)):
                on_expiry_due(last_use)
            elif _is_thumb(item) or is_recorded(item):
                yield item

    def decode(item: Item) -> StampedThumb | RecordedRow | None:
        return decode_stamped(item, table.own_paths) if _is_thumb(item) else decode_recorded(item)

    return decode_live(wanted(), decode, table.now())


def decode_recorded(item: Item) -> RecordedRow | None:
    at, session_id = keys.called_at(item), keys.session_id_of(item)
    if not (at and session_id):
        return None
    key = {name: item[name] for name in (keys.BASE.partition, keys.BASE.sort)}
    return RecordedRow(key, session_id, at, values.text(item, keys.BY_TIME.partition))


def give_time_key(table: Table, row: RecordedRow) -> bool:
    """Returns False if the row was deleted, or given another key, since it was read."""
    # Under the present time, a year's history would be read as new. But an answer that the sweep
    # may not have found yet must be read as new, or a running rollout would lose it for a day.
    now = table.now()
    operands = {
        ":GSI1PK": keys.answer_partition(row.session_id),
        ":GSI1SK": values.spelt(now if now - row.at < _SURELY_SWEPT_AFTER else row.at),
    }
    is_unchanged = "attribute_not_exists(#GSI1PK)"
    if row.time_partition:
        is_unchanged, operands[":old"] = "#GSI1PK = :old", row.time_partition
    try:
        table.update(
            row.key,
            "SET #GSI1PK = :GSI1PK, #GSI1SK = :GSI1SK",
            {name: values.encode(text) for name, text in operands.items()},
            only_if=f"attribute_exists(#modelInfo.#recorded) AND {is_unchanged}",
            may_repeat=True,
        )
    except ConditionFailed:
        return False
    return True


def _scan(table: Table, budget: ReadBudget) -> Iterator[Item]:
    page_after = partial(table.scan_page, _PREFIXES, Projection.BACKFILL, _WHOLE_TABLE)
    after = None
    while page := budget.read(partial(page_after, after)):
        yield from page.items
        if (after := page.after) is None:
            return


def _is_thumb(item: Item) -> bool:
    is_feedback = item["SK"]["S"].startswith(keys.FEEDBACK_PREFIX)
    return is_feedback and values.text(item, "signal") != "implicit"
