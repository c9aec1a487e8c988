"""Repair session counters from the thumb rows, while users keep clicking."""

from collections.abc import Callable
from typing import Literal

from response_feedback.errors import SessionNotFound, TableRejected, TableUnavailable
from response_feedback.model import Output
from response_feedback.profile.summary import UpDown
from response_feedback.table.pacing import Pacer
from response_feedback.table.repair import Repair
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table
from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.drift import Ledger
from response_feedback_cli.progress import Progress

Outcome = Literal["would repair", "repaired", "busy", "refused"]


class Drift(Output):
    session_id: str
    user_id: str
    counters: UpDown | None
    should_be: UpDown | None
    outcome: Outcome


class Reconciled(Output):
    applied: bool
    sessions_checked: int
    drifted: list[Drift]


class Reconciler:
    def __init__(self, table: Table, progress: Progress) -> None:
        self._now = table.now
        self._sessions = Sessions(table)
        self._repair = Repair(table)
        self._pacer = Pacer()
        self._progress = progress

    def run(self, session_id: str | None, *, apply: bool, settle: Callable[[], None]) -> Reconciled:
        """`settle` waits for longer than any click can take."""
        ledgers = self._of(session_id) if session_id else self._repair.scan_ledgers(self._progress)
        drifted = [ledger for ledger in ledgers if ledger.has_drifted(self._now())]
        outcomes: list[Outcome] = ["would repair"] * len(drifted)
        if apply and drifted:
            outcomes = self._repair_all(drifted, settle)
        return Reconciled(
            applied=apply,
            sessions_checked=len(ledgers),
            drifted=[self._describe(*pair) for pair in zip(drifted, outcomes, strict=True)],
        )

    def _of(self, session_id: str) -> list[Ledger]:
        owners = self._sessions.all_with_id(session_id)
        if not owners:
            raise SessionNotFound
        ledgers = (self._repair.ledger_of(owner) for owner in owners)
        return [ledger for ledger in ledgers if ledger]

    def _repair_all(self, drifted: list[Ledger], settle: Callable[[], None]) -> list[Outcome]:
        """Nothing is written before the wait, so an interrupted run leaves no wrong figure."""
        first_reads = [self._read_again(ledger) for ledger in drifted]
        settle()
        outcomes = [self._repair_if_still(first) for first in first_reads]

        # A click that began before these repairs still takes the session's thumbs as uncounted.
        newly_counted = [
            place
            for place, ledger in enumerate(drifted)
            if outcomes[place] == "repaired" and ledger.has_uncounted_thumbs()
        ]
        if newly_counted:
            settle()
        for place in newly_counted:
            last = self._read_again(drifted[place])
            if last and last.has_drifted(self._now()):
                outcomes[place] = "busy"
        return outcomes

    def _repair_if_still(self, first: Ledger | None) -> Outcome:
        """A click between its row and its ADD looks like drift, but does not stay that way."""
        second = first and self._read_again(first)
        if not first or not second:
            return "busy"
        if (first.session.counters, first.thumbs) != (second.session.counters, second.thumbs):
            return "busy"
        target = second.true_counters(self._now()) or Counts()
        try:
            if not self._pacer.call(self._repair.set_counters, second.session, target):
                return "busy"
            for message in second.marked():
                self._pacer.call(self._repair.clear_mark, message)
        except TableRejected:
            return "refused"
        except TableUnavailable as error:
            where = f"It stopped at session {second.session.session_id}."
            raise TableUnavailable(f"{error.detail} {where}") from None
        return "repaired"

    def _read_again(self, ledger: Ledger) -> Ledger | None:
        self._progress("session reads")
        return self._pacer.call(self._repair.ledger_of, ledger.session)

    def _describe(self, ledger: Ledger, outcome: Outcome) -> Drift:
        def shown(counts: Counts | None) -> UpDown | None:
            return None if counts is None else UpDown(**counts.shown()._asdict())

        return Drift(
            session_id=ledger.session.session_id,
            user_id=ledger.session.user_id,
            counters=shown(ledger.session.counters),
            should_be=shown(ledger.true_counters(self._now())),
            outcome=outcome,
        )
