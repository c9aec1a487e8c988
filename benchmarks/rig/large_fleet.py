"""Synthetic data from 20,000 users: a snapshot of any size, a day's thumbs, a segment's rows."""

import hashlib
import random
import uuid
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta

from benchmarks.rig.data import MODEL, cost_row
from benchmarks.rig.replay import TABLE_NAME
from response_feedback.analysis.dimensions import ARM_ORDERS
from response_feedback.answers.model_ids import base_model
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn
from response_feedback.duck import database
from response_feedback.snapshot.columns import COLUMNS, FORMAT_VERSION
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import SEGMENTS, Manifest, segment_file
from response_feedback.snapshot.parquet import parquet_of_query, with_checksum
from response_feedback.snapshot.sql import literal
from response_feedback.snapshot.store import Store
from response_feedback_cli.demo.fleet_data import stamp
from response_feedback_cli.demo.host_rows import Row, session_row, signal_row, thumb_row

USERS = 20_000
ANSWERS_IN_A_SESSION = 5
MODELS, AGENTS, RELEASES = 4, 20, 3


def write_snapshot(store: Store, answers: int, rated: int, as_of: datetime) -> None:
    """Over the 28 days before `as_of`. Any user may be in any arm, which makes the most tallies."""
    key, sessions = Key.new_in(store), answers // ANSWERS_IN_A_SESSION

    def one_of(name: str, count: int, per: str = "answer") -> str:
        return f"(hash({per} + {zlib.crc32(name.encode()) << 30}) % {count})::bigint"

    is_rated, is_down = f"answer * 7368787 % {answers} < {rated}", f"{one_of('down', 5)} = 0"
    is_retried = f"{is_rated} AND {is_down} AND {one_of('retried', 3)} = 0"
    age = one_of("age", 28 * 86_400, "session")
    at = f"{literal(as_of)} - to_seconds(3600 + {age} - answer % 5 * 99)"
    distances = list(ARM_ORDERS["callsSinceCompaction"])
    cost = f"{one_of('cost', 100_000)} / 1e6"
    given = {
        "kind": "'answer'",
        "rater": "(hash(user) >> 1)::bigint",
        "session_id": "md5(session::varchar)::uuid",
        "message_id": "answer % 5 * 2 + 1",
        "rateable": "true",
        "answered_at": at,
        "cost_usd": cost,
        "known_cost_usd": cost,
        "turn_class": f"{list(TURN_CLASSES)}[1 + {one_of('class', len(TURN_CLASSES))}]",
        "model": f"'{MODEL}' || {one_of('model', MODELS, 'session')}",
        "model_merged": f"'{base_model(MODEL)}' || {one_of('model', MODELS, 'session')}",
        "agent": f"'agent-' || {one_of('agent', AGENTS, 'session')}",
        "app_version": f"'2.' || {one_of('release', RELEASES, 'session')}",
        "agent_switched": f"{one_of('switch', 20)} = 0",
        "agent_switched_arm": f"if({one_of('switch', 20)} = 0, 'switched agent', 'same agent')",
        "calls_since_compaction_arm": f"{distances}[1 + {one_of('since', 4)}]",
        "calls": "1",
        "input_tokens": one_of("in", 50_000),
        "output_tokens": one_of("out", 2000),
        "duration_ms": one_of("duration", 30_000),
        "copied": f"{one_of('copied', 10)} = 0",
        "continued": f"{one_of('continued', 50)} = 0",
        "thumb": f"CASE WHEN {is_rated} THEN if({is_down}, -1, 1) END",
        "reason": f"CASE WHEN {is_rated} AND {is_down} THEN 'wrong' END",
        "rated_at": f"CASE WHEN {is_rated} THEN {at} + INTERVAL 1 minute END",
        "retry_message_id": f"CASE WHEN {is_retried} THEN answer % 5 * 2 + 2 END",
        "rework_usd": f"CASE WHEN {is_retried} THEN 2 * {cost} END",
    }
    columns = ", ".join(
        f"CAST({given.get(name, 'NULL')} AS {kind}) AS {name}" for name, kind in COLUMNS
    )
    with database() as db:
        db.connection.execute("RESET threads")
        for segment in range(SEGMENTS):
            query = (
                f"SELECT {columns} FROM ("
                f"SELECT user, user + nth * {USERS} AS session, session * 5 + turn AS answer "
                f"FROM range({segment}, {USERS}, {SEGMENTS}) users(user), "
                f"range({sessions // USERS}) sessions(nth), range(5) turns(turn))"
            )
            name = segment_file(segment)
            store.write(name, with_checksum(name, parquet_of_query(db, query), key))
    Manifest(
        format_version=FORMAT_VERSION,
        table=TABLE_NAME,
        key_id=key.id,
        created_at=as_of,
        segments=SEGMENTS,
        swept_at=dict.fromkeys(range(SEGMENTS), as_of),
    ).save(store)


def live_thumbs(count: int, value: int, now: datetime) -> Iterator[Row]:
    """Stamped, newest first, over 23 hours, and each in a session that the snapshot also has."""
    rng = random.Random(value)
    for number in range(count):
        at = now - timedelta(hours=23) * number / count
        session_id = str(uuid.UUID(hashlib.md5(str(number).encode()).hexdigest()))
        model, agent = f"{MODEL}{rng.randrange(MODELS)}", f"agent-{rng.randrange(AGENTS)}"
        turn = Turn(at, 0.05, rng.choice(TURN_CLASSES), model, agent, "2.0", False, None)
        yield thumb_row(
            f"user-{number % USERS}", session_id, 100 + value, value, at, turnFacts=stamp(turn)
        )


def segment_rows(count: int, now: datetime) -> list[Row]:
    """In a Scan's order. A session has five answers, and three in ten take a second call."""
    rng, rows = random.Random(0), list[Row]()
    while len(rows) < count:
        user_id = f"user-{rng.randrange(USERS // SEGMENTS)}"
        session_id = str(uuid.UUID(int=rng.getrandbits(128)))
        at, index = now - timedelta(days=1 + 28 * rng.random()), 1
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
