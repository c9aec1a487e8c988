"""A Scan yields to the app: it slows down when throttled, and keeps to a tenth of the capacity."""

import os

import pytest

from response_feedback.errors import TableThrottled, TableUnavailable
from response_feedback.table.pacing import ReadBudget
from response_feedback.table.table import Page
from tests.support.wire import ALWAYS, costing, denied, described_as, provisioned, throttled


def on_demand(maximum):
    return described_as(
        BillingModeSummary={"BillingMode": "PAY_PER_REQUEST"},
        ProvisionedThroughput={"ReadCapacityUnits": 0},
        OnDemandThroughput={"MaxReadRequestUnits": maximum},
    )


def limits(wire):
    return [scan["Limit"] for scan in wire.made("Scan")]


def rows_costing(units_each):
    return lambda rows: Page([], {"PK": "next"}, rows, rows * units_each)


@pytest.mark.parametrize(
    ("description", "rate"),
    [
        pytest.param(provisioned(200), 20, id="provisioned"),
        pytest.param(provisioned(5), 0.5, id="tiny"),
        pytest.param(provisioned(1), 0.1, id="the smallest"),
        pytest.param(provisioned(40_000), 50, id="large"),
        pytest.param(on_demand(100), 10, id="on demand, with a maximum"),
        pytest.param(on_demand(-1), 50, id="on demand, with its maximum removed"),
    ],
)
def test_even_a_budget_that_was_asked_for_is_held_to_a_tenth_of_the_capacity(
    snapshot, command, wire, pauses, description, rate
):
    wire.inject(description, "DescribeTable", times=ALWAYS)
    wire.inject(costing(100), "Scan", times=ALWAYS)

    done = command("snapshot", "--to", snapshot.folder, "--read-units", 50)

    assert sum(pauses) == pytest.approx(2 * 100 / rate, abs=0.1)
    assert set(limits(wire)) == {4 * max(rate, 1)}
    assert (f"held to {rate} read units a second, not 50" in done.out) == (rate < 50)


def test_the_function_keeps_to_a_tenth_and_logs_why(snapshot, wire, pauses, logs):
    wire.inject(provisioned(5), "DescribeTable")
    wire.inject(costing(2), "Scan", times=ALWAYS)

    assert snapshot.run_function()["segments"] == 3

    assert sum(pauses) == pytest.approx(2 * 2 / 0.5, abs=0.1)
    assert "held to 0.5 read units a second, not 250" in str(logs())


def test_a_long_scan_follows_a_capacity_that_was_scaled_down(snapshot, wire):
    wire.inject(provisioned(100), "DescribeTable")
    wire.inject(provisioned(20), "DescribeTable")
    wire.inject(costing(10_000), "Scan")
    snapshot.make()
    assert limits(wire) == [40, 40, 8]


def test_without_the_capacity_nothing_is_scanned_and_the_error_says_why(
    snapshot, command, wire, capfd
):
    wire.inject(denied, "DescribeTable", times=ALWAYS)
    os.environ.pop("POWERTOOLS_METRICS_DISABLED", None)

    with pytest.raises(TableUnavailable, match=r"AccessDenied.*needs dynamodb:DescribeTable"):
        snapshot.run_function()
    assert "SnapshotAgeHours" in capfd.readouterr().out
    done = command("snapshot", "--to", snapshot.folder, "--read-units", 5)

    assert (done.code, "needs dynamodb:DescribeTable" in done.err, limits(wire)) == (1, True, [])


def test_throttling_that_the_clients_own_retry_hid_still_halves_the_rate(snapshot, wire, pauses):
    os.environ["SWEEP_READ_UNITS_PER_SECOND"] = "100"
    wire.inject(throttled, "Scan")
    wire.inject(costing(100), "Scan", times=ALWAYS)

    snapshot.run_function()

    assert limits(wire) == [400, 400, 200, 204]
    assert sum(pauses) == pytest.approx(100 / 50 + 100 / 51, abs=0.1)


def test_the_rate_stays_low_after_the_throttling_and_recovers_gradually(pauses):
    budget, refusals, asked = ReadBudget(100), [TableThrottled()] * 3, []

    def page(rows):
        asked.append(rows)
        if refusals:
            raise refusals.pop()
        return rows_costing(0.25)(rows)

    for _ in range(100):
        budget.read(page)

    assert asked[:5] == [400, 200, 100, 50, 54]
    assert (asked[40] < 250, asked[-1], max(asked)) == (True, 400, 400)


def test_it_settles_near_what_a_busy_table_can_spare(pauses):
    budget, refused = ReadBudget(250), []

    def page(rows):
        if rows * 0.25 > 60:
            refused.append(rows)
            raise TableThrottled
        return rows_costing(0.25)(rows)

    for _ in range(300):
        budget.read(page)

    assert 20 < budget.spent / sum(pauses) < 60
    assert len(refused) < 30


def test_large_rows_get_pages_of_about_one_seconds_budget():
    budget = ReadBudget(20)
    assert [budget.read(rows_costing(2)).read_units for _ in range(3)] == [160, 20, 20]
