"""Write a synthetic snapshot with the release's own writer, so that both versions can open it."""

# These imports are the release's modules, which mypy would look for in today's code.
# mypy: ignore-errors

import json
import sys
import zlib
from datetime import datetime
from math import ceil
from typing import NamedTuple

from response_feedback.rules.turn_facts import FACTS
from response_feedback.snapshot.sql import literal

from response_feedback.snapshot.columns import COLUMNS, DERIVED_ARMS, FORMAT_VERSION
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import SEGMENTS, Manifest, segment_file
from response_feedback.snapshot.parquet import database, parquet_of_query, with_checksum
from response_feedback.snapshot.store import store_at

SAME_THROUGH_A_SESSION = ("model", "agent", "app_version")
LARGE_PRIME = 7_368_787  # Multiplying by it shuffles the answers' numbers, and repeats none.


class Order(NamedTuple):
    folder: str
    table: str
    as_of: str
    days: int
    users: int
    sessions: int
    answers_in_a_session: int
    rated: int
    facts: dict[str, list[object]]  # The values that each fact takes, all equally often.


def draw(name: str, count: int, per: str = "answer") -> str:
    """SQL for a number below `count`, which is the same whenever `name` and `per` are."""
    return f"(hash({per} + {zlib.crc32(name.encode()) << 30}) % {count})::bigint"


def fact_columns(facts: dict[str, list[object]]) -> dict[str, str]:
    """A fact and the arms derived from it share one draw, so they always agree."""

    def one_of(fact: str, values: list[object]) -> str:
        per = "session" if fact in SAME_THROUGH_A_SESSION else "answer"
        listed = ", ".join("NULL" if value is None else repr(value) for value in values)
        return f"[{listed}][1 + {draw(fact, len(values), per)}]"

    columns = {fact: one_of(fact, values) for fact, values in facts.items()}
    for column, position, arm_of in DERIVED_ARMS:
        fact = FACTS[position].name
        columns[column] = one_of(fact, [arm_of(value) for value in facts[fact]])
    return columns


def answer_columns(order: Order) -> str:
    answers = order.sessions * order.answers_in_a_session
    is_rated = f"answer * {LARGE_PRIME} % {answers} < {order.rated}"
    is_down = f"{draw('down', 5)} = 0"
    is_retried = f"{is_rated} AND {is_down} AND {draw('retried', 3)} = 0"
    age = draw("age", order.days * 86_400, "session")
    at = f"{literal(datetime.fromisoformat(order.as_of))} - to_seconds(3600 + {age} - turn * 99)"
    cost = f"{draw('cost', 100_000)} / 1e6"
    given = fact_columns(order.facts) | {
        "kind": "'answer'",
        "rater": "pseudonym",
        "session_id": "md5(session::varchar)::uuid",
        "message_id": "turn * 2 + 1",
        "rateable": "true",
        "answered_at": at,
        "cost_usd": cost,
        "known_cost_usd": cost,
        "calls": "1",
        "input_tokens": draw("in", 50_000),
        "output_tokens": draw("out", 2000),
        "duration_ms": draw("duration", 30_000),
        "copied": f"{draw('copied', 10)} = 0",
        "continued": f"{draw('continued', 50)} = 0",
        "thumb": f"CASE WHEN {is_rated} THEN if({is_down}, -1, 1) END",
        "reason": f"CASE WHEN {is_rated} AND {is_down} THEN 'wrong' END",
        "rated_at": f"CASE WHEN {is_rated} THEN {at} + INTERVAL 1 minute END",
        "retry_message_id": f"CASE WHEN {is_retried} THEN turn * 2 + 2 END",
        "rework_usd": f"CASE WHEN {is_retried} THEN 2 * {cost} END",
    }
    return ", ".join(
        f"CAST({given.get(name, 'NULL')} AS {kind}) AS {name}" for name, kind in COLUMNS
    )


def answers_in(segment: int, order: Order, key: Key) -> str:
    """Session number n belongs to user number n % users."""
    users = ", ".join(
        f"({user}, {key.pseudonym(f'user-{user}')})"
        for user in range(segment, order.users, SEGMENTS)
    )
    return f"""
        SELECT {answer_columns(order)} FROM (
            SELECT pseudonym, turn, user + nth * {order.users} AS session,
                session * {order.answers_in_a_session} + turn AS answer
            FROM (VALUES {users}) users(user, pseudonym),
                range({ceil(order.sessions / order.users)}) sessions(nth),
                range({order.answers_in_a_session}) turns(turn)
            WHERE session < {order.sessions})
    """


def write(order: Order) -> None:
    store = store_at(order.folder)
    key = Key.new_in(store)
    with database() as db:
        db.connection.execute("RESET threads")
        for segment in range(SEGMENTS):
            name = segment_file(segment)
            parquet = parquet_of_query(db, answers_in(segment, order, key))
            store.write(name, with_checksum(name, parquet, key))
    Manifest(
        format_version=FORMAT_VERSION,
        table=order.table,
        key_id=key.id,
        created_at=order.as_of,
        segments=SEGMENTS,
        swept_at=dict.fromkeys(range(SEGMENTS), order.as_of),
    ).save(store)


if __name__ == "__main__":
    write(Order(**json.loads(sys.argv[1])))
