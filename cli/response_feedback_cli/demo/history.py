"""Put the synthetic history into the demo's table, and into a snapshot of that table."""

from collections.abc import Collection, Iterable

from response_feedback.snapshot.store import Store
from response_feedback.snapshot.sweep import Sweep
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.pacing import ReadBudget
from response_feedback.table.values import Item
from response_feedback_cli.demo.host_rows import Row, as_item
from response_feedback_cli.demo.quick_reports import put_straight_in
from response_feedback_cli.demo.rows_at_hand import RowsAtHand, key_of


def load_history(
    table_name: str,
    history: Iterable[Row],
    only_to_sweep: Iterable[Item],
    store: Store,
    own_paths: Collection[str],
) -> None:
    # moto sorts the whole table for every query, which is quicker if it is in order already.
    items = sorted(map(as_item, history), key=key_of)
    whole_table = RowsAtHand(shared_client(FOR_PAGES), table_name, own_paths=own_paths)
    whole_table.add([*only_to_sweep, *items])
    Sweep(whole_table, store, ReadBudget(units_per_second=1), counters_on=True).refresh_all()
    put_straight_in(table_name, items)
