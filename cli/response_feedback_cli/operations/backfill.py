"""Bring older thumbs into the report: give them index keys, and stamp them."""

from itertools import groupby

from response_feedback.model import Output
from response_feedback.stamping.service import Stamper
from response_feedback.table.pacing import Pacer
from response_feedback.table.stamps import Stamps
from response_feedback.table.table import Table
from response_feedback_cli.progress import Progress


class Backfilled(Output):
    applied: bool
    thumbs: int
    indexed: int
    stamped: int


def backfill(table: Table, *, apply: bool, progress: Progress) -> Backfilled:
    stamps, pacer = Stamps(table), Pacer()
    stamper = Stamper(table, pacer)
    thumbs = indexed = stamped = 0
    # A scan returns a user's rows in key order, so a session's thumbs arrive together.
    for _, group in groupby(stamps.scan(), key=lambda row: row.thumb.message.session_id):
        rows = list(group)
        unindexed = [row.thumb for row in rows if not row.indexed]
        for thumb in unindexed if apply else ():
            pacer.call(stamps.add_to_index, thumb)
        thumbs += len(rows)
        indexed += len(unindexed)
        stamped += stamper.stamp_session(rows, apply=apply)
        progress("sessions checked")
    return Backfilled(applied=apply, thumbs=thumbs, indexed=indexed, stamped=stamped)
