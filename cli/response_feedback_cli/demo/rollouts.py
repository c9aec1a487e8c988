"""Two synthetic rollouts, run two and three months ago by the real hash and the real step.

One candidate is cheaper and rated the same. The other fails a third of its answers. They are that
old so that they leave the last four weeks' report as it was planted.
"""

import random
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.load.budget import UNLIMITED
from response_feedback.analysis.load.loader import Loader
from response_feedback.answers.marks import Mark
from response_feedback.errors import Conflict
from response_feedback.jobs import STEP_ROLLOUTS
from response_feedback.recording.cost_row import Spent
from response_feedback.recording.cost_row import cost_row as recorded_row
from response_feedback.recording.inputs import Facts, Message
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.stepping import Stepper
from response_feedback.rollouts.store import Everything, Store
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.rollouts.wording import standing
from response_feedback.settings import Settings
from response_feedback.state.assignment import gets_candidate
from response_feedback.table import keys, values
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.table import Table
from response_feedback.table.values import Item
from response_feedback_cli.demo.fleet_data import stamp_all
from response_feedback_cli.demo.host_rows import (
    Row,
    as_item,
    as_row,
    cost_row,
    session_row,
    thumb_row,
    write_rows,
)

if TYPE_CHECKING:
    from mypy_boto3_dynamodb.service_resource import Table as EmulatedTable

CONTROL_USD, DURATION_MS = 0.24, 4000
USERS, DOWN_RATE = 1500, 0.08
ROUNDS_TO_DECIDE, ANSWERS_IN_A_HOLDOUT = 3, 300


class Script(NamedTuple):
    name: str
    terms: dict[str, str]
    candidate: str
    candidate_usd: float
    failing: float
    rated: float
    began_days_ago: int
    between_steps: timedelta  # Longer than the schedule's where that saves the demo's time.
    answers_between_steps: int
    control: str = "synthetic-large"


SCRIPTS = (
    Script(
        "cheaper-model",
        {"stages": "25%,50%", "margin": "12", "hold": "3d"},
        "synthetic-small",
        candidate_usd=0.06,
        failing=0,
        rated=0.5,
        began_days_ago=94,
        between_steps=4 * DAY,
        answers_between_steps=440,
    ),
    Script(
        "cheapest-model",
        {"stages": "25%,50%"},
        "synthetic-tiny",
        candidate_usd=0.02,
        failing=0.33,
        rated=0,
        began_days_ago=60,
        between_steps=STEP_ROLLOUTS.every,
        answers_between_steps=100,
    ),
)


class DemoRollouts:
    def __init__(self, table: "EmulatedTable", state_table: str, settings: Settings) -> None:
        self._emulated, self._settings = table, settings
        self._now = datetime.now(UTC)
        own_paths = settings.feedback_dimensions.values()
        self._table = Table(shared_client(FOR_PAGES), table.name, lambda: self._now, own_paths)
        self._store = Store(self._table.beside(state_table))

    def play(self) -> list[Row]:
        """Writes their rows as it goes, and returns them."""
        rows, today = [], self._now
        for script in SCRIPTS:
            rng, self._now = random.Random(script.name), today - script.began_days_ago * DAY
            terms = AskedTerms.model_validate(script.terms).fixed(self._settings, self._now)
            run = Run.started(script.name, terms, script.name, "command", self._now, None)
            self._store.put(run, None)
            while run.is_open:
                rows += self._until_next_step(rng, script, run)
                run = self._step(run.name)
            if run.holdout:
                to_last_step = run.holdout.until - STEP_ROLLOUTS.every - self._now
                in_holdout = script._replace(
                    between_steps=to_last_step, answers_between_steps=ANSWERS_IN_A_HOLDOUT
                )
                rows += self._until_next_step(rng, in_holdout, run)
                self._step(run.name)
        return rows

    def fast_forward(self, name: str, *, control: str, candidate: str) -> None:
        """Move a run's start into the past and play the days since, all but their last step."""
        stored, script = self._store.get(name), SCRIPTS[0]
        if stored.run.state != "running" or stored.run.terms.follows or stored.run.stage > 1:
            raise Conflict(f"{name} is not at its first stage. Roll it back, and start it again.")
        script = script._replace(control=control, candidate=candidate)
        self._now -= ROUNDS_TO_DECIDE * script.between_steps
        # The salt is fixed, so that everyone who follows the tutorial gets the same users.
        run = Run.started(name, stored.run.terms, script.name, "command", self._now, stored.run)
        run = self._store.put(run.model_copy(update={"run": stored.run.run}), stored).run
        rng = random.Random(script.name)
        for played in range(ROUNDS_TO_DECIDE):
            if played > 0 and not run.is_at_last_stage:
                run = self._step(name)
            if run.state != "running":
                raise Conflict(f"{name} {standing(run)}, so no more days were played.")
            self._until_next_step(rng, script, run)
        self._store.update(self._store.get(name), lambda run: run.renewed(self._now))

    def _step(self, name: str) -> Run:
        (run,) = step_in_the_past([name], self._store, self._table, self._settings)
        return run

    def _until_next_step(self, rng: random.Random, script: Script, run: Run) -> list[Row]:
        rows = list(self._traffic(rng, script, run))
        write_rows(self._emulated, rows)
        self._now += script.between_steps
        return rows

    def _traffic(self, rng: random.Random, script: Script, run: Run) -> Iterator[Row]:
        # Two runs can have the same stream of numbers, and must not write over each other's rows.
        of_run = zlib.crc32(f"{run.name} {run.run}".encode())
        for _ in range(script.answers_between_steps):
            user_id = f"trial-{rng.randrange(USERS)}"
            at = self._now + script.between_steps * rng.random()
            session_id = f"trial-{of_run:08x}-{rng.getrandbits(48):012x}"
            # The steps that are skipped to save time would each have renewed the lease.
            labels = script.control, script.candidate
            mark = run.renewed(at).mark_for(user_id, at, labels, session_id=session_id)
            assert mark
            is_candidate = gets_candidate(mark)
            model = script.candidate if is_candidate else script.control
            usd = script.candidate_usd if is_candidate else CONTROL_USD
            has_failed = rng.random() < (script.failing if is_candidate else 0)
            length = rng.uniform(0.7, 1.3)
            answer = marked_row(
                user_id,
                session_id,
                at,
                model,
                None if has_failed else round(usd * length, 6),
                [mark],
                duration_ms=round(DURATION_MS * length),
                ending=None if has_failed else "complete",
            )
            yield answer
            if not has_failed and rng.random() < script.rated:
                value = -1 if rng.random() < DOWN_RATE else 1
                thumb = thumb_row(user_id, session_id, 1, value, at)
                stamp_all(session_id, [answer], [thumb], at, self._table.own_paths)
                yield session_row(
                    user_id, session_id, at, thumbsUp=int(value > 0), thumbsDown=int(value < 0)
                )
                yield thumb


def step_in_the_past(
    names: Sequence[str], store: Store, table: Table, settings: Settings
) -> list[Run]:
    """The table's clock is in the past, so this step must not judge any other rollout."""
    parts = Parts(store, Loader(table, budget=UNLIMITED), settings, None, table.now)
    alone = Everything(list(map(store.get, names)), unreadable=[], step=None)
    if problems := Stepper(parts).take(alone).problems:
        raise RuntimeError(problems)
    return [store.get(name).run for name in names]


def marked_item(
    user_id: str,
    session_id: str,
    at: datetime,
    model: str,
    usd: float | None,
    marks: list[Mark],
    message_id: int,
    **facts: Any,
) -> Item:
    """With what the recorder would write. An answer with no cost has failed."""
    recorded = recorded_row(
        Message(user_id=user_id, session_id=session_id, message_id=message_id),
        Facts(model_id=model, outcome="error" if usd is None else "completed", **facts),
        [] if usd is None else [Spent(model, cost_usd=usd)],
        is_attempt=True,
        marks=marks,
    )
    by_time = {
        keys.BY_TIME.partition: keys.answer_partition(session_id),
        keys.BY_TIME.sort: values.spelt(at),
    }
    return {**as_item(cost_row(user_id, session_id, at)), **values.encode(recorded | by_time)["M"]}


def marked_row(
    user_id: str,
    session_id: str,
    at: datetime,
    model: str,
    usd: float | None,
    marks: list[Mark],
    **facts: Any,
) -> Row:
    """It is the only answer of its session."""
    return as_row(marked_item(user_id, session_id, at, model, usd, marks, 1, **facts))
