"""Repair session counters from the thumb rows, while users keep clicking."""

from collections.abc import Callable, Sequence
from typing import Literal

from response_feedback.errors import SessionNotFound
from response_feedback.rules.counters import Counts
from response_feedback.rules.drift import Ledger
from response_feedback.rules.model import Output
from response_feedback.rules.profile import UpDown
from response_feedback.services.pacing import Pacer
from response_feedback.table.repair import Repair
from response_feedback.table.sessions import Sessions
from response_feedback.table.table import Table
from response_feedback_cli.progress import Progress

Outcome = Literal["would repair", "repaired", "busy"]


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
        outcomes: Sequence[Outcome] = ["would repair"] * len(drifted)
        if apply and drifted:
            first_reads = [self._prepare(ledger) for ledger in drifted]
            settle()
            outcomes = [self._repair_if_still(first) for first in first_reads]
        return Reconciled(
            applied=apply,
            sessions_checked=len(ledgers),
            drifted=[self._describe(*pair) for pair in zip(drifted, outcomes, strict=True)],
        )

    def _of(self, session_id: str) -> list[Ledger]:
        owners = self._sessions.all_with_id(session_id)
        if not owners:
            raise SessionNotFound
        ledgers = (self._repair.ledger(owner.user_id, session_id) for owner in owners)
        return [ledger for ledger in ledgers if ledger]

    def _prepare(self, ledger: Ledger) -> Ledger | None:
        """Make every later click treat the session's thumbs as counted, then read it afresh."""
        for message in ledger.marked():
            self._pacer.call(self._repair.clear_mark, message)
        self._pacer.call(self._sessions.create_counters, ledger.session)
        self._progress("sessions read")
        return self._read_again(ledger)

    def _repair_if_still(self, first: Ledger | None) -> Outcome:
        """A click between its row and its ADD looks like drift, but does not stay that way."""
        second = first and self._read_again(first)
        self._progress("sessions read again")
        if not first or not second or second.marked():
            return "busy"
        if (first.session.counters, first.thumbs) != (second.session.counters, second.thumbs):
            return "busy"
        target = second.true_counters(self._now()) or Counts()
        done = self._pacer.call(self._repair.set_counters, second.session, target)
        return "repaired" if done else "busy"

    def _read_again(self, ledger: Ledger) -> Ledger | None:
        session = ledger.session
        return self._pacer.call(self._repair.ledger, session.user_id, session.session_id)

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
