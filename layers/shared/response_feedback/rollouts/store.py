"""Runs and their latest checks, in the state table. Every change to a run is conditional."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, Self

from response_feedback.errors import Conflict, RolloutNotFound, StateUnreadable
from response_feedback.model import Output
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import Run
from response_feedback.state.records import CHANGED_MEANWHILE, Record, Records, until_written
from response_feedback.table.keys import CHECKS, EARLIER_RUNS, ROLLOUTS, STEP_RECORD
from response_feedback.table.table import Table


class AboutTheStep(Output):
    """So that a command, which is not deployed, can tell whether anybody would be told."""

    has_topic: bool = False


class Checked(Output):
    """A run with its latest figures."""

    run: Run
    check: Check | None  # A holdout leaves this as it was at the keep.
    holdout_check: Check | None = None
    next_from: datetime | None = None  # The name's next run is judged from then on.

    @property
    def latest_check(self) -> Check | None:
        return self.holdout_check or self.check

    def without_daily(self) -> Self:
        checks = {"check": self.check, "holdout_check": self.holdout_check}
        return self.model_copy(
            update={at: one and one.without_daily() for at, one in checks.items()}
        )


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
        self._earlier = Records(state_table, EARLIER_RUNS)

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

    def checked(self, run: Run) -> Checked:
        return _checked(run, self._checks.get)

    def all_checked(self, runs: list[Run]) -> list[Checked]:
        records = {record.name: record for record in self._checks.all()} if runs else {}
        return [_checked(run, records.get) for run in runs]

    def put_check(self, run: Run, check: Check) -> None:
        name = _of_holdout(run) if run.state == "kept" else run.name
        self._checks.put_if_latest(name, check, check.at)

    def put_earlier(self, run: Run, next_from: datetime, now: datetime) -> None:
        """Its unsent messages pass to the next run."""
        earlier = self.checked(run.model_copy(update={"unsent": []}))
        earlier = earlier.model_copy(update={"next_from": next_from})
        self._earlier.put_if_latest(f"{run.name}#{run.run}", earlier, now)

    def earlier_than(self, runs: list[Run]) -> tuple[list[Checked], list[str]]:
        """The latest come first. The result also has a sentence for each that cannot be read."""
        current = {run.name: run.run for run in runs if run.run > 1}
        beginning = f"{next(iter(current))}#" if len(current) == 1 else ""
        found, unreadable = [], []
        for record in self._earlier.all(beginning) if current else ():
            try:
                found.append(record.read_as(Checked))
            except StateUnreadable as error:
                unreadable.append(error.detail)
        # A start that failed half-way has left a copy of a run that is still the current one.
        found = [one for one in found if one.run.run < current.get(one.run.name, 0)]
        return sorted(found, key=lambda one: -one.run.run), unreadable


def _of_holdout(run: Run) -> str:
    return f"{run.name}#holdout"


def _checked(run: Run, record_named: Callable[[str], Record | None]) -> Checked:
    of_holdout = record_named(_of_holdout(run)) if run.holdout else None
    return Checked(
        run=run,
        check=_check_in(record_named(run.name), run),
        holdout_check=_check_in(of_holdout, run),
    )


def _check_in(record: Record | None, run: Run) -> Check | None:
    """One that cannot be read must not stand in the way of a roll-back."""
    with suppress(StateUnreadable):
        if record and (check := record.read_as(Check)).run == run.run:
            return check
    return None
