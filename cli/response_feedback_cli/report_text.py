"""The fleet report as tables in a terminal."""

import shutil
import sys
from collections.abc import Iterator, Sequence

from response_feedback.rules.fleet.models import Arm, FleetReport

_COLUMNS = ("n", "users", "down (95%)", "vs reference", "$/answer", "verdict")
_GAP = "   "


def print_report(report: FleetReport) -> None:
    window, totals, coverage = report.window, report.totals, report.coverage
    print(f"{window.start[:10]} to {window.end[:10]} (UTC, both included)")
    if coverage.sessions_omitted:
        print(
            f"Sessions whose costs could not be read: {coverage.sessions_omitted:,}. "
            f"Their {coverage.thumbs_omitted:,} thumbs are in no arm."
        )
    if not totals.thumbs:
        print("No thumbs match. Try more --days, or `backfill` to bring in older thumbs.")
        return
    print(
        f"{totals.thumbs:,} thumbs: {totals.up:,} up, {totals.down:,} down. "
        f"{coverage.unjoined - coverage.thumbs_omitted:,} in the window have no cost row."
    )
    for dimension, arms in report.arms.items():
        if not arms:
            print(f"\n{dimension}: not tracked")
            continue
        rows = [(dimension, *_COLUMNS), *(_cells(arm, report.minimum_n) for arm in arms)]
        print("", *_aligned(rows), sep="\n")
        if untracked := report.untracked[dimension]:
            print(f"Not tracked for {untracked:,} more.")
    if report.reasons:
        print("\nReasons: " + ", ".join(f"{code} {n:,}" for code, n in report.reasons.items()))
    print(f"\n{report.caveat}")


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """In a terminal that is too narrow, each arm's name gets a line of its own."""
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    needed = name_width + sum(len(_GAP) + width for width in widths)
    stacked = sys.stdout.isatty() and needed > shutil.get_terminal_size().columns
    for name, *cells in rows:
        figures = _GAP.join(map(str.ljust, cells, widths)).rstrip()
        yield f"{name}\n  {figures}" if stacked else name.ljust(name_width) + _GAP + figures


def _cells(arm: Arm, minimum_n: int) -> tuple[str, ...]:
    gap, needed = arm.difference, arm.thumbs_needed
    return (
        # A label comes from the table, and must not be able to steer the terminal.
        "".join(letter if letter.isprintable() else "?" for letter in arm.key),
        f"{arm.n:,}",
        f"{arm.users:,}",
        f"n below {minimum_n}"
        if arm.down_rate is None
        else f"{arm.down_rate:.1%} ({arm.low:.0%}–{arm.high:.0%})",
        f"{gap.value * 100:+.1f} ({gap.low * 100:+.1f} to {gap.high * 100:+.1f})" if gap else "",
        "not tracked" if arm.mean_cost_usd is None else f"{arm.mean_cost_usd:.4f}",
        arm.verdict + (f", about {needed:,} more thumbs" if needed else ""),
    )
