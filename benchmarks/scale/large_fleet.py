"""Synthetic data from 20,000 users: a snapshot of any size, recent thumbs, a segment's rows."""

import hashlib
import json
import random
import subprocess
import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, timedelta
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import duckdb

from benchmarks.rig.data import MODEL, cost_row
from benchmarks.rig.release import Release
from benchmarks.rig.replay import TABLE_NAME
from benchmarks.scale.processes import NOW, PROGRAMS
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn
from response_feedback.table.values import Item
from response_feedback_cli.demo.fleet_data import stamp
from response_feedback_cli.demo.host_rows import Row, as_item, session_row, signal_row, thumb_row

USERS, ANSWERS_IN_A_SESSION, SEGMENTS = 20_000, 5, 96
SWEPT_AT = NOW - timedelta(hours=23)
# A reader may widen its key range by a day, and must pay for what it finds there.
INDEXED_FROM = SWEPT_AT - timedelta(hours=25)
MODELS = [f"{MODEL}{number}" for number in range(4)]
# Any user may be in any arm, which is the most work for statistics by user.
FACTS: dict[str, list[Any]] = {
    "turn_class": list(TURN_CLASSES),
    "model": MODELS,
    "agent": [f"agent-{number}" for number in range(20)],
    "app_version": ["2.0", "2.1", "2.2"],
    "agent_switched": [True] + [False] * 19,
    "calls_since_compaction": [None, 0, 2, 9],
}


class Size(NamedTuple):
    answers: int
    rated: int
    days: int = 28  # With the day since the sweep, these fit in a report's usual 30.
    users: int = USERS
    new_agents: bool = False  # The thumbs since the sweep are all for agents that it has not seen.

    @property
    def sessions(self) -> int:
        return self.answers // ANSWERS_IN_A_SESSION

    @property
    def live(self) -> int:
        """Thumbs given since the sweep: one more day's."""
        return self.rated // self.days

    def times(self, factor: float) -> "Size":
        answers = max(round(self.sessions * factor), 1) * ANSWERS_IN_A_SESSION
        return self._replace(answers=answers, rated=answers * self.rated // self.answers)


class Fleet(NamedTuple):
    """A snapshot, and the table's recent thumbs, in a folder."""

    folder: Path
    size: Size

    @property
    def snapshot(self) -> str:
        return str(self.folder / "snapshot")

    @property
    def parquet_files(self) -> str:
        return f"{self.snapshot}/turns/*.parquet"

    def indexed_thumbs(self) -> Iterator[Item]:
        with (self.folder / "index.jsonl").open() as lines:
            yield from map(json.loads, lines)


def kept_in(folder: Path, size: Size, release: Release) -> Fleet:
    """Generated, unless an earlier run left it there."""
    name = "-".join(f"{field}-{value}" for field, value in size._asdict().items())
    fleet = Fleet(folder / name, size)
    if not fleet.folder.exists():
        print(f"Generating {fleet.folder}", file=sys.stderr)
        with TemporaryDirectory(dir=folder) as scratch:
            unfinished = Fleet(Path(scratch, "fleet"), size)
            _write_snapshot(unfinished, release)
            thumbs = chain(
                _swept_thumbs(unfinished), live_thumbs(size.live, size.users, size.new_agents)
            )
            with (unfinished.folder / "index.jsonl").open("w") as lines:
                lines.writelines(json.dumps(as_item(thumb)) + "\n" for thumb in thumbs)
            unfinished.folder.rename(fleet.folder)
    return fleet


def _write_snapshot(fleet: Fleet, release: Release) -> None:
    order = {
        "folder": fleet.snapshot,
        "table": TABLE_NAME,
        "as_of": SWEPT_AT.isoformat(),
        "days": fleet.size.days,
        "users": fleet.size.users,
        "sessions": fleet.size.sessions,
        "answers_in_a_session": ANSWERS_IN_A_SESSION,
        "rated": fleet.size.rated,
        "facts": FACTS,
    }
    command = [sys.executable, str(PROGRAMS / "released_snapshot.py"), json.dumps(order)]
    subprocess.run(command, env=release.environment(), check=True)


def _swept_thumbs(fleet: Fleet) -> Iterator[Row]:
    """The snapshot's newest thumbs, as the table holds them."""
    query = f"""
        SELECT session, session_id, message_id, thumb, rated_at, reason, retry_message_id,
            answered_at, cost_usd, {", ".join(FACTS)}
        FROM read_parquet($files)
        JOIN range({fleet.size.sessions}) sessions(session)
            ON session_id = md5(session::varchar)::uuid::varchar
        WHERE rated_at >= $since
    """
    operands = {"files": fleet.parquet_files, "since": INDEXED_FROM.replace(tzinfo=None)}
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        rows = connection.execute(query, operands).fetchall()
    for session, session_id, index, value, at, reason, retry, answered_at, cost, *facts in rows:
        turn = Turn(answered_at.replace(tzinfo=UTC), cost, **dict(zip(FACTS, facts, strict=True)))
        optional = {"reason": reason, "retryMessageId": retry}
        yield thumb_row(
            _owner_of(session, fleet.size.users),
            session_id,
            index,
            value,
            at.replace(tzinfo=UTC),
            turnFacts=stamp(turn),
            **{name: given for name, given in optional.items() if given},
        )


def live_thumbs(count: int, users: int = USERS, new_agents: bool = False) -> Iterator[Row]:
    """Stamped, given since the sweep, and each on a new answer in a session of its own."""
    rng = random.Random(0)
    for session in range(count):
        at = NOW - (NOW - SWEPT_AT) * session / count
        session_id = str(uuid.UUID(hashlib.md5(str(session).encode()).hexdigest()))
        turn = Turn(at, 0.05, **{fact: rng.choice(values) for fact, values in FACTS.items()})
        turn = turn._replace(agent=f"{'new-' * new_agents}{turn.agent}")
        index, value = 2 * ANSWERS_IN_A_SESSION + 1, -1 if rng.random() < 0.2 else 1
        yield thumb_row(
            _owner_of(session, users), session_id, index, value, at, turnFacts=stamp(turn)
        )


def _owner_of(session: int, users: int) -> str:
    return f"user-{session % users}"


def segment_rows(count: int) -> list[Row]:
    """In a Scan's order. A session has five answers, and three in ten take a second call."""
    rng, rows = random.Random(0), list[Row]()
    while len(rows) < count:
        user_id = f"user-{rng.randrange(USERS // SEGMENTS)}"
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
