"""What can be measured of answers: which rows a rate counts, and which of those are hits.

Both are SQL on the snapshot's columns. In a measure of harm, a hit is a bad answer.
"""

from typing import NamedTuple


class Measure(NamedTuple):
    counts: str
    hit: str


DOWN = Measure(counts="thumb IS NOT NULL", hit="thumb = -1")

RATED = Measure(counts="rateable", hit=DOWN.counts)
COPIED = Measure(counts="rateable", hit="copied")
CONTINUED = Measure(counts="rateable", hit="continued")
RETRIED = Measure(
    counts="rateable",
    hit=f"{DOWN.hit} AND (retry_message_id IS NOT NULL OR retry_message_text_id IS NOT NULL)",
)
OF_EVERY_ANSWER = (RATED, COPIED, CONTINUED, RETRIED)
