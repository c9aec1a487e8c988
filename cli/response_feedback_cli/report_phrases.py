"""What the commands say of a window, and of how much of it was read."""

from collections.abc import Iterator
from datetime import UTC, datetime, time

from response_feedback.analysis.completeness import Completeness
from response_feedback.analysis.models import Window
from response_feedback.analysis.report.models import FleetReport
from response_feedback.analysis.wording import counted, percent

VERDICTS = {
    "worse": "Worse",
    "slightlyWorse": "Slightly worse",
    "better": "Better",
    "noWorse": "No worse",
    "unclear": "Unclear",
}


def window_phrase(window: Window) -> str:
    start, end = map(datetime.fromisoformat, (window.start, window.end))
    if (start.time(), end.time()) == (time.min, time.max):
        return f"{start:%Y-%m-%d} to {end:%Y-%m-%d} ({window.timezone}, both included)"
    return f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M} ({window.timezone})"


def reading_notes(report: FleetReport) -> list[str]:
    """These say what the figures lack, and so come before them."""
    complete, snapshot = report.completeness, report.snapshot
    notes = [complete.thumbs.unread, complete.answers.unread]
    if snapshot and snapshot.detail and snapshot.detail not in (complete.answers.unread or ""):
        notes.append(f"Snapshot {snapshot.status}: {snapshot.detail}")
    notes += sample_notes(complete)
    notes += [*report.notes, report.price_note]
    if report.estimated_costs:
        notes.append(report.estimated_costs.sentence)
    return [note for note in notes if note]


def sample_notes(complete: Completeness | None) -> Iterator[str]:
    if complete and (share := complete.sampled_share):
        yield (
            f"Rates of all answers, savings and counts of users rest on a sample of "
            f"{percent(share)} of the answers. Totals and thumbs are exact."
        )


def answers_phrase(report: FleetReport) -> str:
    """Names the stretch of which every answer is known."""
    answers = report.completeness.answers
    is_late = answers.since and answers.since > datetime.fromisoformat(report.window.start)
    since = f"from {answers.since:%Y-%m-%d %H:%M} " if is_late else ""
    return f"{since}up to {answers.until:%Y-%m-%d %H:%M} {report.window.timezone}"


def no_findings_sentence(report: FleetReport) -> str:
    is_unread = bool(report.completeness.thumbs.unread)
    return f"There is nothing to compare{' in what could be read' * is_unread}."


def thumbs_sentence(report: FleetReport) -> str:
    totals, is_cut = report.totals, bool(report.coverage.complete_after)
    if totals.thumbs:
        read = " could be read, and the rest could not" * is_cut
        return f"{counted(totals.thumbs, 'thumb')}{read}: {totals.up:,} up, {totals.down:,} down."
    if report.completeness.thumbs.unread:
        return "The thumbs could not be read, so their number is unknown."
    if datetime.fromisoformat(report.window.start) > datetime.now(UTC):
        return "No thumbs match, because the window is in the future."
    if left_out := report.coverage.filtered_out:
        return f"No thumbs match. The filters leave out all {left_out:,} in the window."
    if report.traffic and report.traffic.answers:
        return "Nobody has rated these answers yet."
    return "No thumbs match. Try more --days, or `backfill` to bring in older thumbs."
