"""From the calls that a request made to dollars per million such requests."""

from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.rig.dependencies import STATE_TABLE, TableCall
from response_feedback.jobs import SWEEP_TABLE
from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback.table.keys import SCORE_PREFIX
from response_feedback.table.pacing import ReadBudget

# Dollars per million, us-east-1, on demand, arm64, December 2026.
WRITE_UNIT, READ_UNIT = 0.625, 0.125
GATEWAY_REQUEST, LAMBDA_REQUEST, GB_SECOND = 1.00, 0.20, 13.3334
S3_WRITE, S3_READ, S3_GB_MONTH = 5.00, 0.40, 0.023  # The last is not per million.

UNITS_PER_GB = 131_072
# Assumed: the mean size of the host's rows, ours for each of them, and puts and lists in a run.
BYTES_PER_ROW, SNAPSHOT_BYTES_PER_ROW, S3_WRITES_PER_RUN = 2048, 30, 6
# Assumed: a reader fetches every segment and a few small files, at a function's 625 Mbps.
S3_READS_PER_LOAD, S3_BYTES_PER_SECOND = SEGMENTS + 4, 625e6 / 8

# Assumed, because waiting on AWS cannot be measured here.
TABLE_CALL_SECONDS, PAGE_SECONDS, HOST_CALL_SECONDS = 0.01, 0.15, 0.1
# The host's session row is in SessionLookupIndex and, in newer hosts, SessionRecencyIndex.
SESSION_ROW_INDEXES = 2

HEADER = (
    "| Request | Read units | Write units: table + indexes | Lambda seconds | $ per million |\n"
    "|---|---|---|---|---|"
)


class Usage(NamedTuple):
    calls: Sequence[TableCall]
    host_calls: int
    cpu: float
    memory_mb: int = 1024


class Billed(NamedTuple):
    """What one request or run is billed for."""

    read_units: float
    write_units: float
    index_units: float
    seconds: float
    memory_mb: int

    @property
    def table_usd_per_million(self) -> float:
        return self.read_units * READ_UNIT + (self.write_units + self.index_units) * WRITE_UNIT

    @property
    def lambda_usd_per_million(self) -> float:
        return self.seconds * self.memory_mb / 1024 * GB_SECOND + LAMBDA_REQUEST


def billed(usage: Usage) -> Billed:
    writes = [call for call in usage.calls if call.operation in ("UpdateItem", "DeleteItem")]
    seconds = (
        usage.cpu * 1769 / usage.memory_mb  # Lambda gives a whole core at 1,769 MB.
        + usage.host_calls * HOST_CALL_SECONDS
        + sum(PAGE_SECONDS if call.units > 64 else TABLE_CALL_SECONDS for call in usage.calls)
    )
    return Billed(
        read_units=sum(call.units for call in usage.calls if call not in writes),
        write_units=sum(call.units for call in writes),
        index_units=sum(call.units * _index_writes(call) for call in writes),
        seconds=seconds,
        memory_mb=usage.memory_mb,
    )


def bill_line(name: str, usage: Usage) -> str:
    one = billed(usage)
    dollars = one.table_usd_per_million + one.lambda_usd_per_million + GATEWAY_REQUEST
    units = f"{one.read_units:,g} | {one.write_units:g} + {one.index_units:g}"
    return f"| {name} | {units} | {one.seconds:.2f} | {dollars:,.2f} |"


def _index_writes(call: TableCall) -> int:
    """dynalite leaves these out: one per index that holds the row, two if its key moves."""
    if call.request["TableName"] == STATE_TABLE:
        return 0
    operands = call.request.get("ExpressionAttributeValues", {})
    if call.request["Key"]["SK"]["S"].startswith("S"):
        is_the_recorders = ":lastMessageAt" in operands
        return 1 if is_the_recorders else SESSION_ROW_INDEXES
    # A stamp asks for no row back, and only a thumb that is in the time index gets one.
    was_in_time_index = "GSI1PK" in call.old_row or ":facts" in operands
    is_in_session_index = not call.request["Key"]["SK"]["S"].startswith(SCORE_PREFIX)
    return is_in_session_index + was_in_time_index + (":GSI1SK" in operands)


class SweepMonth(NamedTuple):
    days_between: float
    reads_usd: float
    lambda_usd: float
    s3_usd: float


def sweep_month(
    gigabytes: float, rate: int, cpu_per_row: float, bytes_per_row: float = BYTES_PER_ROW
) -> SweepMonth:
    """What the sweep costs in 30 days. Its function is billed while it waits for its budget."""
    units, rows = gigabytes * UNITS_PER_GB, gigabytes * 2**30 / bytes_per_row
    pages = max(rows / (rate * ReadBudget.ROWS_PER_UNIT), gigabytes * 1024)
    working = rows * cpu_per_row * 1769 / SWEEP_TABLE.memory_mb + pages * PAGE_SECONDS
    seconds = max(units / rate, working)
    days = max(seconds / (SEGMENTS * (SWEEP_TABLE.timeout.seconds - 90)), 1)
    sweeps = 30 / days
    return SweepMonth(
        days,
        sweeps * units * READ_UNIT / 1e6,
        sweeps * seconds * SWEEP_TABLE.memory_mb / 1024 * GB_SECOND / 1e6,
        30 * SEGMENTS * S3_WRITES_PER_RUN * S3_WRITE / 1e6
        + rows * SNAPSHOT_BYTES_PER_ROW / 2**30 * S3_GB_MONTH,
    )


def sweep_table(cpu_per_row: float) -> str:
    lines = [
        "| Table | `sweepReadUnits` | Hours between sweeps | Reads | Lambda | S3 | $ a month |",
        "|---|---|---|---|---|---|---|",
    ]
    for gigabytes, rate in ((3, 250), (30, 250), (300, 1000)):
        days, *parts = sweep_month(gigabytes, rate, cpu_per_row)
        dollars = " | ".join(f"{part:,.2f}" for part in (*parts, sum(parts)))
        lines.append(f"| {gigabytes} GB | {rate:,} | {days * 24:.0f} | {dollars} |")
    return "\n".join(lines)
