"""What can be measured of answers: which rows a rate counts, and which of those are hits.

Both are SQL on the snapshot's columns. In a measure of harm, a hit is a bad answer.
"""

from typing import NamedTuple


class Measure(NamedTuple):
    counts: str
    hit: str

    @property
    def tests(self) -> tuple[str, str]:
        """Those whose counts are its n and its hits."""
        return self.counts, self.hit if self.counts == "true" else f"{self.counts} AND {self.hit}"


DOWN = Measure(counts="thumb IS NOT NULL", hit="thumb = -1")

RATED = Measure(counts="rateable", hit=DOWN.counts)
COPIED = Measure(counts="rateable", hit="copied")
CONTINUED = Measure(counts="rateable", hit="continued")
RETRIED = Measure(
    counts="rateable",
    hit=f"{DOWN.hit} AND (retry_message_id IS NOT NULL OR retry_message_text_id IS NOT NULL)",
)
OF_EVERY_ANSWER = (RATED, COPIED, CONTINUED, RETRIED)

FAILED = Measure(counts="outcome IS NOT NULL", hit="outcome = 'error'")
# For an app that gives an outcome only when it is a failure.
FAILED_OF_ALL = FAILED._replace(counts="true")
# An answer that used no tool has no count of errors.
WITH_TOOL_ERRORS = Measure(counts="true", hit="tool_errors > 0")
KNOWS_TOOL_ERRORS = "tool_errors IS NOT NULL"
SUCCEEDED = "coalesce(outcome <> 'error', true)"


def failures_among(outcomes: int, failures: int) -> Measure:
    return FAILED_OF_ALL if outcomes == failures else FAILED


def slower_than(milliseconds: int) -> Measure:
    return Measure(counts="duration_ms IS NOT NULL", hit=f"duration_ms > {milliseconds}")
