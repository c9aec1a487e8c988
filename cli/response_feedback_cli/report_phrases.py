"""What the report's text and its Markdown both say of the window."""

from datetime import UTC, datetime, time

from response_feedback.analysis.models import Window
from response_feedback.analysis.report.models import FleetReport


def window_phrase(window: Window) -> str:
    start, end = map(datetime.fromisoformat, (window.start, window.end))
    if (start.time(), end.time()) == (time.min, time.max):
        return f"{start:%Y-%m-%d} to {end:%Y-%m-%d} ({window.timezone}, both included)"
    return f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M} ({window.timezone})"


def why_no_thumbs(report: FleetReport) -> str:
    if datetime.fromisoformat(report.window.start) > datetime.now(UTC):
        return "No thumbs match, because the window is in the future."
    if left_out := report.coverage.filtered_out:
        return f"No thumbs match. The filters leave out all {left_out:,} in the window."
    return "No thumbs match. Try more --days, or `backfill` to bring in older thumbs."
