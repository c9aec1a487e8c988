"""Runs and their latest checks, in the state table. Every change to a run is conditional."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from response_feedback.errors import Conflict, RolloutNotFound, StateUnreadable
from response_feedback.model import Output
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import Run
from response_feedback.state.records import CHANGED_MEANWHILE, Record, Records, until_written
from response_feedback.table.keys import CHECKS, ROLLOUTS, STEP_RECORD
from response_feedback.table.table import Table


class AboutTheStep(Output):
    """So that a command, which is not deployed, can tell whether anybody would be told."""

    has_topic: bool = False


class Stored(NamedTuple):
    run: Run
    record: Record


class Everything(NamedTuple):
    runs: list[Stored]
    unreadable: list[str]  # A sentence for each.
    step: Record | None

    @property
    def step_has_topic(self) -> bool:
        return bool(self.step and self.step.read_as(AboutTheStep).has_topic)


class Store:
    def __init__(self, state_table: Table) -> None:
        self.exists = bool(state_table.name)
        self._runs = Records(state_table, ROLLOUTS)
        self._checks = Records(state_table, CHECKS)

    def everything(self) -> Everything:
        """In one read."""
        runs, unreadable, step = [], [], None
        for record in self._runs.all():
            try:
                if record.name == STEP_RECORD:
                    step = record
                else:
                    runs.append(Stored(record.read_as(Run), record))
            except StateUnreadable as error:
                unreadable.append(error.detail)
        return Everything(runs, unreadable, step)

    def find(self, name: str) -> Stored | None:
        record = self._runs.get(name)
        return Stored(record.read_as(Run), record) if record else None

    def get(self, name: str) -> Stored:
        if stored := self.find(name):
            return stored
        raise RolloutNotFound

    def put(self, run: Run, replacing: Stored | None) -> Stored:
        return Stored(run, self._runs.put(run.name, run, replacing and replacing.record))

    def update(
        self, read: Stored, change: Callable[[Run], Run], *, at_any_version: bool = False
    ) -> Stored:
        """A write that only dealt with messages leaves the version, and so is no rival."""

        def changed(stored: Stored) -> Run | None:
            return None if (run := change(stored.run)) == stored.run else run

        def read_again() -> Stored:
            stored = self.get(read.run.name)
            if stored.run.version != read.run.version and not at_any_version:
                raise Conflict(CHANGED_MEANWHILE)
            return stored

        return until_written(read, changed, self.put, read_again)

    def note_topic(self, found: Everything, *, has_topic: bool) -> None:
        if found.step_has_topic != has_topic:
            with suppress(Conflict):
                self._runs.put(STEP_RECORD, AboutTheStep(has_topic=has_topic), found.step)

    def check_on(self, run: Run) -> Check | None:
        return _check_in(self._checks.get(run.name), run)

    def checks_on(self, runs: list[Run]) -> list[Check | None]:
        records = {record.name: record for record in self._checks.all()} if runs else {}
        return [_check_in(records.get(run.name), run) for run in runs]

    def put_check(self, name: str, check: Check) -> None:
        self._checks.put_if_latest(name, check, check.at)


def _check_in(record: Record | None, run: Run) -> Check | None:
    """One that cannot be read must not stand in the way of a roll-back."""
    with suppress(StateUnreadable):
        if record and (check := record.read_as(Check)).run == run.run:
            return check
    return None
