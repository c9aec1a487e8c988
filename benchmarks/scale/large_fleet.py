"""A synthetic host that writes its own cost rows, so that only a sweep finds its answers."""

import hashlib
import random
import uuid
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain

from benchmarks.rig.data import cost_row
from benchmarks.scale.answers import (
    ANSWERS_IN_A_SESSION,
    ARMS,
    DOWN_RATE,
    MEAN_SCORE,
    SCORE,
    USERS,
    Answers,
    Size,
    owner_of,
)
from benchmarks.scale.deployment import Answer, Deployment, answers_of, score_row, stamped_thumb
from benchmarks.scale.processes import NOW
from response_feedback.analysis.sql import literal
from response_feedback.duck import database
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback.table.values import Item
from response_feedback_cli.demo.host_rows import Row, session_row, signal_row, thumb_row

DAYS = 28  # With the day since the sweep, these fit in a report's usual 30.
SWEPT_AT = NOW - timedelta(hours=23)
# A reader may widen its key range by a day, and must pay for what it finds there.
INDEXED_FROM = SWEPT_AT - timedelta(hours=25)
SCORED_AFTER = timedelta(hours=2)


def write(fleet: Deployment, *, is_scored: bool = False) -> None:
    answers = Answers(fleet.size, until=SWEPT_AT - timedelta(hours=1), is_scored=is_scored)
    was_scored = f"answered_at < {literal(SWEPT_AT - SCORED_AFTER)}"

    def as_swept(segment: int, key: Key) -> str:
        scores = f"CASE WHEN {was_scored} THEN answer_scores END AS answer_scores"
        return f"SELECT * REPLACE ({scores}) FROM ({answers.in_segment(segment, key)})"

    key = fleet.write_snapshot(as_swept, lambda _segment: SWEPT_AT)
    late = (
        f"FROM ({answers.in_segment(segment, key)}) WHERE NOT {was_scored}"
        for segment in range(SEGMENTS * is_scored)
    )
    newest = f"FROM {literal(fleet.parquet_files)} WHERE rated_at >= {literal(INDEXED_FROM)}"
    with database() as db:
        swept = map(stamped_thumb, answers_of(db, [newest], key))
        unswept = _answers_since_the_sweep(fleet.size) if is_scored else ()
        scores = (
            score_row(answer, answer["answered_at"] + SCORED_AFTER)
            for answer in chain(answers_of(db, late, key), unswept)
        )
        fleet.write_items(chain(swept, live_thumbs(thumbs_since_the_sweep(fleet.size)), scores))


def _answers_since_the_sweep(size: Size) -> Iterator[Answer]:
    """Those that have been scored. No reader can find them, but each must read their scores."""
    rng, period = random.Random(0), NOW - SCORED_AFTER - SWEPT_AT
    count = round(size.answers * (period / timedelta(days=size.days)))
    for number in range(count):
        session, turn = divmod(size.answers + number, ANSWERS_IN_A_SESSION)
        yield {
            "user_id": owner_of(session),
            "session_id": _session_id(session),
            "message_id": 2 * turn + 1,
            "answered_at": SWEPT_AT + period * number / count,
            "answer_scores": f"{SCORE}={int(rng.random() < MEAN_SCORE)}",
        }


def _session_id(session: int) -> str:
    return str(uuid.UUID(hashlib.md5(str(session).encode()).hexdigest()))


def thumbs_since_the_sweep(size: Size) -> int:
    return size.rated // size.days


def live_thumbs(count: int) -> Iterator[Item]:
    """Each was given since the sweep, on a new answer in a session of its own."""
    rng = random.Random(0)
    for session in range(count):
        at = NOW - (NOW - SWEPT_AT) * session / count
        yield stamped_thumb(
            {
                **{fact: rng.choice(values) for fact, values in ARMS.items()},
                "user_id": owner_of(session),
                "session_id": _session_id(session),
                "message_id": 2 * ANSWERS_IN_A_SESSION + 1,
                "answered_at": at,
                "cost_usd": 0.05,
                "outcome": "completed",
                "thumb": -1 if rng.random() < DOWN_RATE else 1,
                "rated_at": at,
            }
        )


def segment_rows(count: int) -> list[Row]:
    """The rows are in a Scan's order. Three answers in ten take a second call."""
    rng, rows = random.Random(0), list[Row]()
    while len(rows) < count:
        user_id = owner_of(rng.randrange(USERS // SEGMENTS))
        session_id = str(uuid.UUID(int=rng.getrandbits(128)))
        at, index = NOW - timedelta(days=1 + 28 * rng.random()), 1
        rows.append(session_row(user_id, session_id, at, messageCount=ANSWERS_IN_A_SESSION))
        for _ in range(ANSWERS_IN_A_SESSION):
            at += timedelta(minutes=2)
            if rng.random() < 0.3:
                tools = {"toolCalls": {"search": {"calls": 1, "errors": 0}}}
                rows.append(cost_row(user_id, session_id, index, at) | tools)
                index += 2
            rows.append(cost_row(user_id, session_id, index, at) | {"turnDurationMs": 7000})
            if rng.random() < 0.03:
                rows.append(thumb_row(user_id, session_id, index, rng.choice([1, -1]), at))
            if rng.random() < 0.1:
                rows.append(signal_row(user_id, session_id, index, "copy", at))
            index += 2
    return sorted(rows[:count], key=lambda row: (row["PK"], row["SK"]))
