"""Play the synthetic app's days, in which the real hash splits users and the real step decides."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta

import boto3

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.load.budget import UNLIMITED
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.sources import source_at
from response_feedback.answers.marks import Labels
from response_feedback.errors import Conflict
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.stepping import Stepper
from response_feedback.rollouts.store import Everything, Store
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.settings import Settings
from response_feedback.snapshot.store import store_at
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.table import Table
from response_feedback.table.values import Item
from response_feedback_cli.demo import story
from response_feedback_cli.demo.fleet_data import Rows, Traffic
from response_feedback_cli.demo.growing_snapshot import add_to_snapshot, start_snapshot
from response_feedback_cli.demo.host_rows import as_row, write_rows
from response_feedback_cli.demo.story import Feature, Trial

# Enough thumbs for the default margin, in few enough days to wait for.
FAST_FORWARD_DAYS, FAST_FORWARD_ANSWERS_A_DAY, FAST_FORWARD_RATED = 12, 640, 0.3


class History:
    def __init__(self, settings: Settings) -> None:
        assert settings.snapshot_url
        self._settings, self._snapshot = settings, store_at(settings.snapshot_url)
        self._today = self._now = datetime.now(UTC)
        own_paths = settings.feedback_dimensions.values()
        client = shared_client(FOR_PAGES)
        self._table = Table(client, settings.table_name, lambda: self._now, own_paths)
        self._store = Store(self._table.beside(settings.feedback_state_table))
        self._runs: dict[str, Run] = {}

    def play(self, already_in_the_table: Iterable[Item]) -> list[Item]:
        """It makes the snapshot and the rollouts, and returns the rows that the table must get."""
        swept_at, today = self._now, on_the_hour(self._now)
        features = [Traffic(one, today, self._table.own_paths) for one in story.FEATURES]
        self._now = today - story.APP_BEGAN * DAY
        start_snapshot(self._snapshot, self._table)
        trials = [trial for feature in story.FEATURES for trial in feature.trials]
        rows, swept = Rows([], []), 0
        for at, starting, stepping in _timeline(trials, today):
            for traffic in features:
                traffic.add_to(rows, self._runs, self._now, at)
            self._now = at
            if stepping := [one for one in stepping if self._runs[one.name].is_open]:
                add_to_snapshot(self._snapshot, self._table, rows.rated[swept:] + rows.unrated, at)
                rows, swept = rows._replace(unrated=[]), len(rows.rated)
                self._step(stepping)
            for trial in starting:
                terms = AskedTerms.model_validate(trial.terms).fixed(self._settings, at)
                run = Run.started(trial.name, terms, trial.name, "command", at, None)
                self._runs[trial.name] = self._store.put(run, None).run
        the_rest = [*rows.rated[swept:], *rows.unrated, *already_in_the_table]
        add_to_snapshot(self._snapshot, self._table, the_rest, swept_at)
        return rows.rated

    def fast_forward(self, name: str, labels: Labels) -> None:
        """Move a run's start into the past and play the days since, all but their last step."""
        stored = self._store.get(name)
        run, terms = stored.run, stored.run.terms
        is_new = run.stage == 1 and self._today - run.started_at < DAY
        if run.state != "running" or terms.follows or not is_new:
            raise Conflict(f"{name} has not just begun. Roll it back, and start it again.")
        began = self._now = self._today - FAST_FORWARD_DAYS * DAY
        # The salt is fixed, so that everyone who follows the tutorial gets the same users.
        again = Run.started(name, terms, "cheaper-model", "command", began, run)
        self._runs[name] = self._store.put(again.model_copy(update={"run": run.run}), stored).run
        trial = Trial(name, {}, labels, FAST_FORWARD_DAYS, steps_on_days=())
        pace = FAST_FORWARD_ANSWERS_A_DAY, FAST_FORWARD_RATED
        feature = Feature(f"{name[:40]}-{run.run}", *pace, {"none": 1}, (trial,))
        traffic = Traffic(feature, self._today, self._table.own_paths)
        emulated = boto3.resource("dynamodb").Table(self._table.name or "")
        stage_takes = timedelta(days=0.5, hours=terms.hold_hours)
        while self._now < self._today:
            is_last = self._runs[name].is_at_last_stage
            at = self._today if is_last else min(self._now + stage_takes, self._today)
            traffic.add_to(rows := Rows([], []), self._runs, self._now, at)
            self._now = at
            add_to_snapshot(self._snapshot, self._table, [*rows.rated, *rows.unrated])
            write_rows(emulated, map(as_row, rows.rated))
            if at < self._today:
                self._step([trial])
            if self._runs[name].state != "running":
                raise Conflict(f"{name} has ended, so no more days were played.")
        self._store.update(self._store.get(name), lambda run: run.renewed(self._now))

    def _step(self, trials: Sequence[Trial]) -> None:
        """The clock is in the past, so this step must not judge any other rollout."""
        loader = Loader(self._table, source_at(self._settings.snapshot_url), UNLIMITED)
        parts = Parts(self._store, loader, self._settings, None, self._table.now)
        alone = Everything([self._store.get(one.name) for one in trials], unreadable=[], step=None)
        if problems := Stepper(parts).take(alone).problems:
            raise RuntimeError(problems)
        self._runs |= {one.name: self._store.get(one.name).run for one in trials}


def on_the_hour(moment: datetime) -> datetime:
    """Sides are compared within each hour, so a story that ends on one always has the same luck."""
    return moment.replace(minute=0, second=0, microsecond=0)


def _timeline(
    trials: Sequence[Trial], today: datetime
) -> Iterator[tuple[datetime, list[Trial], list[Trial]]]:
    """Each moment comes with the trials that start then, and those that take a step."""
    starts = [(today - one.began_days_ago * DAY, one) for one in trials]
    steps = [(at + day * DAY, one) for at, one in starts for day in one.steps_on_days]
    for moment in sorted({today, *(at for at, _ in starts + steps)}):
        starting, stepping = ([one for at, one in some if at == moment] for some in (starts, steps))
        yield moment, starting, stepping
