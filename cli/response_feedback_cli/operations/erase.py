"""Remove the rows that we hold on one user, and take their thumbs off the counters."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from response_feedback.errors import TableUnavailable
from response_feedback.model import Output
from response_feedback.table.one_person import HeldCost, HeldScores, HeldSession, other_rows_of
from response_feedback.table.pacing import Pacer
from response_feedback.table.repair import Repair
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table
from response_feedback.thumbs.counters import delta
from response_feedback.thumbs.sessions import Session
from response_feedback_cli.progress import Progress


class Erased(Output):
    applied: bool
    rows: int
    rows_by_session: dict[str, int]
    feedback_rows: int
    score_rows: int
    cost_rows: int
    session_rows: int
    # These are the host's or the app's own, or may be.
    cost_rows_left: int
    session_rows_left: int


def erase(
    table: Table, user_id: str, session_id: str | None, *, apply: bool, progress: Progress
) -> Erased:
    repair, sessions, pacer = Repair(table), Sessions(table), Pacer()
    miscounted: set[str] = set()

    def erase_row(row: str, session: Session | None) -> None:
        if session is None:
            pacer.call(repair.remove, user_id, row)
            return
        note = partial(miscounted.add, session.session_id)
        replaced = pacer.call(repair.remove, user_id, row, on_lost_reply=note)
        if any(change := delta(replaced, 0, session.counters, table.now())):
            try:
                pacer.call(sessions.move_counters, session, change)
            except TableUnavailable:
                note()  # The rows matter more than the counters, so go on.

    def erase_feedback(found: dict[str, list[str]]) -> None:
        known = sessions.of_user(user_id)
        # In a thread, because Ctrl+C then waits for the row in hand and its counter update.
        with ThreadPoolExecutor(1) as worker:
            for each_id, rows in found.items():
                listed = known.get(each_id)
                session = pacer.call(sessions.read_again, listed) if listed else None
                for row in rows:
                    worker.submit(erase_row, row, session).result()
                    progress("rows erased")

    found = repair.rows_by_session(user_id, session_id)
    others = other_rows_of(table, user_id, session_id)
    rest: list[HeldScores | HeldCost | HeldSession]
    rest = [*others.scores, *others.costs, *others.sessions]
    try:
        if apply and found:
            erase_feedback(found)
        for held in rest if apply else ():
            pacer.call(repair.discard, user_id, held.row)
            progress("rows erased")
    except TableUnavailable as error:
        raise TableUnavailable(f"{error.detail} Run erase again. {_advice(miscounted)}") from None
    miscounted -= {held.session_id for held in others.sessions}  # Their counters are gone too.
    if miscounted:
        raise TableUnavailable(f"The rows are erased. {_advice(miscounted)}")
    feedback = Counter({each_id: len(rows) for each_id, rows in found.items()})
    sizes = feedback + Counter(held.session_id for held in rest)
    return Erased(
        applied=apply,
        rows=sizes.total(),
        rows_by_session=sizes,
        feedback_rows=feedback.total(),
        score_rows=len(others.scores),
        cost_rows=len(others.costs),
        session_rows=len(others.sessions),
        cost_rows_left=others.apps_costs,
        session_rows_left=others.apps_sessions,
    )


def _advice(miscounted: set[str]) -> str:
    repairs = "; ".join(f"reconcile --session={each} --apply" for each in sorted(miscounted))
    return f"Some counters may be too high. Run {repairs}." if miscounted else ""
