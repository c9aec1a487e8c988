"""A thumb counts at its true time, however its host spelt that time."""

from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from response_feedback.analysis.browse.paging import positioned
from response_feedback.settings import Settings
from response_feedback.table.stamps import Stamps
from response_feedback.table.table import Table
from response_feedback.table.values import moment
from response_feedback_cli.demo.host_rows import as_item, thumb_row
from tests.analysis.test_thumb_list import indexes
from tests.support.rows import ago
from tests.support.stamper import run_stamper


def zone(hours):
    return timezone(timedelta(hours=hours))


SPELLINGS = {
    "tidy": lambda at: at.isoformat(),
    "Boise": lambda at: at.astimezone(zone(-7)).isoformat(),
    "furthest behind": lambda at: at.astimezone(zone(-12)).isoformat(),
    "furthest ahead": lambda at: at.astimezone(zone(14)).isoformat(),
    "space": lambda at: str(at.astimezone(zone(5.5))),
    "small t": lambda at: at.isoformat("t"),
    "no zone": lambda at: f"{at:%FT%T}",
    "minutes": lambda at: f"{at:%FT%H:%M}Z",
    "no colons": lambda at: f"{at:%FT%H%M%S}Z",
    "date": lambda at: f"{at:%F}",
    "basic": lambda at: f"{at.astimezone(zone(-12)):%Y%m%dT%H%M%S%z}",
    "basic with colons": lambda at: f"{at:%Y%m%d %T}",
    "basic date": lambda at: f"{at:%Y%m%d}",
    "seconds": lambda at: str(at.timestamp()),
    "milliseconds": lambda at: f"{at.timestamp() * 1e3:.0f}",
    "microseconds": lambda at: f"{at.timestamp() * 1e6:.0f}",
    "number": lambda at: Decimal(f"{at.timestamp() * 1e3:.0f}"),
}
MIDNIGHT = ago(days=2).replace(hour=0, minute=0, second=0, microsecond=0)


def spelt(at, spelling):
    written = SPELLINGS[spelling](at)
    return {"updatedAt": written, "GSI1SK": str(written)}


def test_a_day_holds_its_own_thumbs_in_every_spelling(api, table):
    day, second = timedelta(days=1), timedelta(seconds=1)
    inside, outside = [MIDNIGHT, MIDNIGHT + day - second], [MIDNIGHT - second, MIDNIGHT + day]
    for number, spelling in enumerate(SPELLINGS):
        for index, at in enumerate(inside + outside):
            table.add_thumb(4 * number + index, 1 if at in inside else -1, **spelt(at, spelling))
    report = api.fleet(**dict.fromkeys(["from", "to"], f"{MIDNIGHT:%F}")).json
    assert (report["totals"]["up"], report["totals"]["down"]) == (2 * len(SPELLINGS), 0)
    assert [one["date"] for one in report["daily"]] == [f"{MIDNIGHT:%F}"]


def test_pages_hold_each_thumb_once_in_every_spelling(api, table):
    for index, spelling in enumerate(SPELLINGS):
        table.add_thumb(index, -1, **spelt(MIDNIGHT + timedelta(hours=index), spelling))
    assert sorted(indexes(api, value="down", limit=3)) == list(range(len(SPELLINGS)))


def test_a_list_is_newest_first_across_iso_times_and_numbers(api, table):
    for index, spelling in enumerate(["tidy", "number", "tidy", "seconds", "no zone"]):
        table.add_thumb(index, **spelt(ago(minutes=index + 1), spelling))
    assert indexes(api, limit=2) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("spelling", ["furthest ahead", "number"])
def test_the_stamper_finds_it(table, spelling):
    table.add_cost()
    table.add_thumb(**spelt(ago(hours=2), spelling))
    assert (run_stamper(), run_stamper()) == (1, 0)


def test_backfill_indexes_a_thumb_that_has_only_half_of_its_keys(api, command, table):
    table.add_thumb(**spelt(ago(hours=2), "number") | {"GSI1SK": None})
    assert command("backfill", "--apply", "--json").json()["indexed"] == 1
    assert indexes(api) == [3]


def test_a_read_that_stops_early_leaves_older_days_unread(table, wire):
    for index in range(20):
        table.add_thumb(index, at=ago(days=index, minutes=1))
    read = []
    wire.on_landed = lambda call, answer: read.extend(answer["Items"])
    stamps = Stamps(Table.from_settings(Settings.from_environment()))
    (newest,) = islice(stamps.newest_first(ago(days=30), ago(), first_page=2), 1)
    assert newest.thumb.message.message_id == 0
    assert len(read) < 10


class Index(Table):
    """In memory, so that hundreds of cases take a second."""

    def __init__(self, rows):
        super().__init__(None, "index", clock=lambda: datetime(2000, 1, 1, tzinfo=UTC))
        self.rows = sorted(rows, key=lambda row: row["GSI1SK"], reverse=True)

    def query_backwards(self, index, partition, bounds, projection, first_page=None):
        low, high = bounds
        assert low <= high, "DynamoDB refuses this."
        rows = (row for row in self.rows if row["GSI1PK"] == partition)
        return (as_item(row) for row in rows if low <= row["GSI1SK"] <= high)


# New Year, and the weeks in which the seconds since 1970 start with "2034".
AROUND = st.sampled_from([datetime(2027, 1, 1, tzinfo=UTC), datetime(2034, 6, 21, tzinfo=UTC)])
APART = st.builds(
    timedelta, hours=st.integers(-60, 60), seconds=st.sampled_from([0, 0.25, 1, 1799])
)
THUMBS = st.lists(
    st.tuples(APART, st.sampled_from(list(SPELLINGS)), st.sampled_from([1, -1])), max_size=25
)


@settings(max_examples=300, deadline=None)
@given(AROUND, THUMBS, APART, APART, st.integers(-12, 14))
def test_any_span_yields_its_thumbs_in_order_and_a_list_can_go_on_from_any_of_them(
    around, thumbs, one_end, other_end, hours
):
    rows = [
        thumb_row(f"user-{number}", "s1", 1, value, around) | spelt(around + apart, spelling)
        for number, (apart, spelling, value) in enumerate(thumbs)
    ]
    start, end = sorted((around + apart).astimezone(zone(hours)) for apart in (one_end, other_end))
    times = [moment(row["GSI1SK"]) for row in rows]
    stamps = Stamps(Index(rows))

    found = [row.thumb.updated_at for row in stamps.newest_first(start, end)]
    assert found == sorted((at for at in times if start <= at <= end), reverse=True)

    whole = list(positioned(stamps.in_index_order(start, end)))
    for shown, (after, _) in enumerate(whole, start=1):
        rest = positioned(stamps.in_index_order(start, end, up_to=after.place))
        assert [pair for pair in rest if pair[0] < after] == whole[shown:]
