"""Repair each session's count of thumbs."""

import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator

from response_feedback.errors import FeedbackError
from response_feedback.profile.summary import UpDown
from response_feedback.thumbs.counters import LONGEST_CLICK
from response_feedback_cli.commands.options import add_apply, add_session, add_table, table_from
from response_feedback_cli.operations.reconcile import Reconciled, Reconciler
from response_feedback_cli.output import DRY_RUN, show
from response_feedback_cli.progress import showing_progress


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_session(parser)
    add_apply(parser)
    parser.add_argument(
        "--settle",
        type=_seconds,
        default=LONGEST_CLICK.seconds,
        metavar="SECONDS",
        help="seconds between reads; lower only without traffic (default: %(default)s)",
    )


def run(arguments: Namespace) -> None:
    def settle() -> None:
        print(f"Waiting {arguments.settle} s for clicks in flight.", file=sys.stderr)
        time.sleep(arguments.settle)

    with showing_progress() as progress:
        reconciler = Reconciler(table_from(arguments), progress)
        result = reconciler.run(arguments.session, apply=arguments.apply, settle=settle)
    show(result, _lines(result), as_json=arguments.json)
    if refused := [drift.session_id for drift in result.drifted if drift.outcome == "refused"]:
        raise FeedbackError(f"The table refused to update these sessions: {', '.join(refused)}.")
    if busy := sum(drift.outcome == "busy" for drift in result.drifted):
        raise FeedbackError(
            f"Sessions that were in use, and are not repaired: {busy}. Run it again."
        )


def _lines(result: Reconciled) -> Iterator[str]:
    def counts(of: UpDown | None) -> str:
        return f"{of.up} up, {of.down} down" if of else "not tracked"

    for drift in result.drifted:
        change = f"{counts(drift.counters)} -> {counts(drift.should_be)}"
        yield f"{drift.session_id}: {change} ({drift.outcome})"
    yield f"Sessions checked: {result.sessions_checked:,}. Drifted: {len(result.drifted):,}."
    if result.drifted and not result.applied:
        yield DRY_RUN


def _seconds(text: str) -> int:
    if not text.strip().isdecimal():
        raise ArgumentTypeError("must be a whole number of seconds")
    return int(text)
