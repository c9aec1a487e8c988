"""A synthetic app with few thumbs, whose two rollouts the real step decides by judges' scores.

Both run on the same ten days of answers, and each candidate is as good as its control. Thumbs vouch
for the judge `helpful`, so its candidate is kept. The judge `polite` has nothing to do with them,
so its candidate is not. That was four months ago, which leaves the later reports as they were
planted.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time, timedelta
from math import sqrt
from typing import NamedTuple

from response_feedback.analysis.calendar import DAY
from response_feedback.answers.marks import Mark
from response_feedback.answers.scores import MessageScores, Score, ScoreId
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.store import Store
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.settings import Settings
from response_feedback.state.assignment import gets_candidate
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.scores import score_row
from response_feedback.table.values import Item
from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.thumb import MessageRef
from response_feedback_cli.demo.fleet_data import stamp_all
from response_feedback_cli.demo.host_rows import Row, as_item, as_row, session_row, thumb_row
from response_feedback_cli.demo.rollouts import DURATION_MS, marked_item, step_in_the_past
from response_feedback_cli.demo.rows_at_hand import RowsAtHand

BEGAN_DAYS_AGO, DAYS = 120, 10
# A step every 15 minutes would take the demo far too long. The first two each end a stage, and the
# third is the first that may keep a candidate.
STEPS_ON_DAYS = (2, 4, 7, DAYS)
USERS, ANSWERS_A_DAY, LONGEST_CONVERSATION = 400, 1500, 7
FAILED, REGENERATED, RATED, DOWN = 0.01, 0.08, 0.03, 0.2
JUDGED_BAD, CORRELATION_WITH_THUMBS = 0.15, 0.3
CONTROL_USD = 0.03
BETWEEN_MESSAGES, BETWEEN_ATTEMPTS = timedelta(minutes=2), timedelta(seconds=20)
UNTIL_JUDGED = timedelta(seconds=10)
GOOD_JUDGE, USELESS_JUDGE = ScoreId("helpful"), ScoreId("polite")


class Trial(NamedTuple):
    name: str
    terms: dict[str, str]
    labels: tuple[str, str]  # Control's comes first.
    times_the_cost: float


MODEL = Trial(
    "judged-model",
    {"decideBy": GOOD_JUDGE.text, "splitBy": "conversation"},
    ("synthetic-large", "synthetic-small"),
    times_the_cost=0.25,
)
PROMPT = Trial(
    "judged-prompt",
    {"decideBy": USELESS_JUDGE.text, "splitBy": "conversation", "maxDays": str(DAYS)},
    ("long-prompt", "short-prompt"),
    times_the_cost=0.8,
)
TRIALS = (MODEL, PROMPT)


class Played(NamedTuple):
    """Each of the emulator's queries looks at every row, so only the few `rated` are for it."""

    rated: list[Row]  # The thumbs, with their scores and their sessions.
    unrated: list[Item]  # Every answer, and the other scores.


class SmallApp:
    def __init__(
        self, table_name: str, state_table: str, settings: Settings, today: datetime, seed: int = 0
    ) -> None:
        # Sides are compared within each day, so a start at midnight gives the same figures always.
        self._began = self._now = datetime.combine(today - BEGAN_DAYS_AGO * DAY, time.min, UTC)
        own_paths = settings.feedback_dimensions.values()
        self._table = RowsAtHand(shared_client(FOR_PAGES), table_name, lambda: self._now, own_paths)
        self._store, self._settings = Store(self._table.beside(state_table)), settings
        self._rng, self._played = random.Random(seed), Played([], [])
        self._activity = [self._rng.lognormvariate(0, 1) for _ in range(USERS)]
        self._downs_owed: dict[tuple[bool, ...], float] = defaultdict(self._rng.random)

    def play(self) -> Played:
        """It writes only to the state table."""
        runs = [self._start(trial) for trial in TRIALS]
        for day in STEPS_ON_DAYS:
            until = self._began + day * DAY
            for at, messages in self._conversations(until):
                self._converse(at, messages, runs)
            self._now = until
            names = [run.name for run in runs]
            runs = step_in_the_past(names, self._store, self._table, self._settings)
        self._played.rated.extend(list(_sessions_of(self._played.rated)))
        return self._played

    def _start(self, trial: Trial) -> Run:
        terms = AskedTerms.model_validate(trial.terms).fixed(self._settings, self._now)
        run = Run.started(trial.name, terms, trial.name, "command", self._now, None)
        return self._store.put(run, None).run

    def _conversations(self, until: datetime) -> Iterator[tuple[datetime, list[MessageRef]]]:
        """Each comes with the time at which it begins, and ends before `until`."""
        rng, stretch = self._rng, until - self._now
        # Regenerating makes up the rest of the answers.
        left = round(ANSWERS_A_DAY * (1 - REGENERATED) * (stretch / DAY))
        while left > 0:
            length = rng.randint(1, LONGEST_CONVERSATION)
            (user,) = rng.choices(range(USERS), self._activity)
            ids = f"small-app-{user}", f"small-app-{rng.getrandbits(48):012x}"
            at = self._now + (stretch - (length + 1) * BETWEEN_MESSAGES) * rng.random()
            yield at, [MessageRef(*ids, 2 * turn + 1) for turn in range(length)]
            left -= length

    def _converse(self, at: datetime, messages: Sequence[MessageRef], runs: Sequence[Run]) -> None:
        user_id, session_id, _ = messages[0]
        marks = {
            # The steps that are skipped would each have renewed the lease.
            trial.name: run.renewed(at).mark_for(user_id, at, trial.labels, session_id=session_id)
            for trial, run in zip(TRIALS, runs, strict=True)
        }
        for turn, message in enumerate(messages):
            self._answer(message, at + turn * BETWEEN_MESSAGES, marks)

    def _answer(self, message: MessageRef, at: datetime, marks: dict[str, Mark | None]) -> None:
        rng, scores, thumbs = self._rng, [], []
        attempts: list[Item] = []
        while not attempts or rng.random() < REGENERATED:
            at += BETWEEN_ATTEMPTS
            has_failed, is_helpful = rng.random() < FAILED, rng.random() >= JUDGED_BAD
            attempts.append(self._attempt(message, at, marks, has_failed=has_failed))
            verdicts = {GOOD_JUDGE: is_helpful, USELESS_JUDGE: rng.random() >= JUDGED_BAD}
            if not has_failed:
                scores += [
                    Score(by, is_good, at + UNTIL_JUDGED, at) for by, is_good in verdicts.items()
                ]
        if not has_failed and rng.random() < RATED / (1 - REGENERATED):
            value = -1 if self._is_down(marks, is_helpful=is_helpful) else 1
            user_id, session_id, message_id = message
            thumbs = [thumb_row(user_id, session_id, int(message_id), value, at + UNTIL_JUDGED)]
            stamp_all(session_id, list(map(as_row, attempts)), thumbs, at, self._table.own_paths)
        scored = [score_row(MessageScores(message, scores), at + UNTIL_JUDGED)] if scores else []
        self._table.add([*attempts, *scored, *map(as_item, thumbs)])
        if thumbs:
            self._played.rated.extend([*thumbs, *map(as_row, scored)])
        self._played.unrated.extend(attempts if thumbs else [*attempts, *scored])

    def _is_down(self, marks: dict[str, Mark | None], *, is_helpful: bool) -> bool:
        """Downs are dealt out evenly, or so few thumbs would make equal sides differ by luck."""
        alike = is_helpful, *map(gets_candidate, marks.values())
        owed = self._downs_owed[alike] + _down_rate(is_helpful=is_helpful)
        self._downs_owed[alike] = owed % 1
        return owed >= 1

    def _attempt(
        self, message: MessageRef, at: datetime, marks: dict[str, Mark | None], *, has_failed: bool
    ) -> Item:
        length = self._rng.uniform(0.5, 1.5)
        usd = CONTROL_USD * length
        for trial in TRIALS:
            usd *= trial.times_the_cost if gets_candidate(marks[trial.name]) else 1
        return marked_item(
            message.user_id,
            message.session_id,
            at,
            MODEL.labels[gets_candidate(marks[MODEL.name])],
            None if has_failed else round(usd, 6),
            list(filter(None, marks.values())),
            int(message.message_id),
            duration_ms=round(DURATION_MS * length),
            ending=None if has_failed else "complete",
        )


def _down_rate(*, is_helpful: bool) -> float:
    """These two rates give the overall one, and the correlation."""
    covariance = CORRELATION_WITH_THUMBS * sqrt(DOWN * (1 - DOWN) * JUDGED_BAD * (1 - JUDGED_BAD))
    return DOWN - covariance / (1 - JUDGED_BAD) if is_helpful else DOWN + covariance / JUDGED_BAD


def _sessions_of(rows: Sequence[Row]) -> Iterator[Row]:
    thumbs: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        if "value" in row:
            thumbs[row["userId"], row["sessionId"]].append(row)
    for ids, of_session in thumbs.items():
        up, down = Counts.of(thumb["value"] for thumb in of_session)
        at = datetime.fromisoformat(of_session[-1]["updatedAt"])
        yield session_row(*ids, at, thumbsUp=up, thumbsDown=down)
