"""Synthetic answers as SQL with the snapshot's columns. The same order gives the same answers."""

import zlib
from collections.abc import Callable, Mapping
from datetime import datetime
from math import ceil
from typing import Any, NamedTuple

from benchmarks.rig.data import MODEL
from response_feedback.analysis.sql import literal
from response_feedback.answers.turn_facts import FACTS, TURN_CLASSES
from response_feedback.snapshot.columns import COLUMNS, DERIVED_ARMS
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import SEGMENTS

USERS, ANSWERS_IN_A_SESSION = 20_000, 5
MODELS = [f"{MODEL}{number}" for number in range(4)]
# Each fact takes its values equally often. Any user may be in any arm, which is the most work for
# statistics by user.
ARMS: dict[str, list[Any]] = {
    "turn_class": list(TURN_CLASSES),
    "model": MODELS,
    "agent": [f"agent-{number}" for number in range(20)],
    "app_version": ["2.0", "2.1", "2.2"],
    "agent_switched": [True] + [False] * 19,
    "calls_since_compaction": [None, 0, 2, 9],
}
DOWN_RATE = 0.2
FAILED_RATE, STOPPED_RATE, EMPTY_RATE = 0.015, 0.02, 0.005
REGENERATED_RATE, FAILED_CALL_RATE = 0.08, 0.02
TOOL_USE_RATE, TOOL_ERROR_RATE = 0.3, 0.02  # Both are shares of all answers.
# A judge fails 35% of the answers that people would rate down, and 10% of the others.
SCORE, FAILS_OF_DOWN, FAILS_OF_UP = "helpful", 0.35, 0.1
MEAN_SCORE = 1 - DOWN_RATE * FAILS_OF_DOWN - (1 - DOWN_RATE) * FAILS_OF_UP

_SAME_THROUGH_A_SESSION = ("model", "agent", "app_version")
_LARGE_PRIME = 7_368_787  # Multiplying by it shuffles the answers' numbers, and repeats none.


def user_id(number: int) -> str:
    return f"user-{number}"


def owner_of(session: int) -> str:
    return user_id(session % USERS)


class Size(NamedTuple):
    answers: int
    rated: int
    days: int

    @property
    def sessions(self) -> int:
        return self.answers // ANSWERS_IN_A_SESSION

    def times(self, factor: float) -> "Size":
        answers = max(round(self.sessions * factor), 1) * ANSWERS_IN_A_SESSION
        return self._replace(answers=answers, rated=answers * self.rated // self.answers)


class Answers(NamedTuple):
    size: Size
    until: datetime  # Sessions begin evenly through the days before this.
    arms: Mapping[str, list[Any]] = ARMS
    marks_of: Callable[[str], str | None] = lambda _user_id: None
    is_scored: bool = False  # The answers are otherwise the same.

    def in_segment(self, segment: int, key: Key) -> str:
        """The query for all the answers of the users whom a Scan would find in this segment."""
        users = ", ".join(
            f"({user}, {key.pseudonym(user_id(user))}, {_sql(self.marks_of(user_id(user)))})"
            for user in range(segment, USERS, SEGMENTS)
        )
        given = self._columns()
        columns = (f"CAST({given.get(name, 'NULL')} AS {kind}) AS {name}" for name, kind in COLUMNS)
        age = _draw("age", self.size.days * 86_400, "session")
        return f"""
            SELECT {", ".join(columns)} FROM (
                SELECT *, session * {ANSWERS_IN_A_SESSION} + turn AS answer,
                    began_at + to_seconds(turn * 99) AS moment,
                    answer * {_LARGE_PRIME} % {self.size.answers} < {self.size.rated} AS is_rated,
                    is_rated AND {_chance("down")} < {DOWN_RATE} AS is_down,
                    is_down AND {_draw("retried", 3)} = 0 AS is_retried
                FROM (
                    SELECT pseudonym, marks, user + nth * {USERS} AS session,
                        md5(session::varchar)::uuid::varchar AS uuid,
                        {literal(self.until)} - to_seconds({age}) AS began_at
                    FROM (VALUES {users}) users(user, pseudonym, marks),
                        range({ceil(self.size.sessions / USERS)}) sessions(nth)
                    WHERE session < {self.size.sessions}
                ), range({ANSWERS_IN_A_SESSION}) turns(turn))
        """

    def _columns(self) -> dict[str, str]:
        """Every column that is not named here is null."""
        cost, ending, tools = f"{_draw('cost', 100_000)} / 1e6", _chance("end"), _chance("tools")
        return self._arm_columns() | {
            "kind": "'answer'",
            "rater": "pseudonym",
            "session_id": "uuid",
            "message_id": "turn * 2 + 1",
            "rateable": "true",
            "answered_at": "moment",
            "cost_usd": cost,
            "known_cost_usd": cost,
            "calls": "1",
            "input_tokens": _draw("in", 50_000),
            "output_tokens": _draw("out", 2000),
            # The median is 6 seconds, and one answer in twenty takes over 22.
            "duration_ms": f"1000 - 7000 * ln(1 - {_chance('duration')})",
            "outcome": f"CASE WHEN {ending} >= {FAILED_RATE + STOPPED_RATE} THEN 'completed' "
            f"WHEN {ending} < {FAILED_RATE} THEN 'error' ELSE 'stopped' END",
            "tool_calls": f"CASE WHEN {tools} < {TOOL_USE_RATE} THEN 1 + {_draw('uses', 4)} END",
            "tool_errors": f"CASE WHEN {tools} < {TOOL_USE_RATE} "
            f"THEN {tools} < {TOOL_ERROR_RATE} END",
            "empty_answer": f"{_chance('empty')} < {EMPTY_RATE}",
            "regenerated": f"{_chance('regenerated')} < {REGENERATED_RATE}",
            "failed_calls": f"{_chance('failed call')} < {FAILED_CALL_RATE}",
            "rollouts": "marks",
            "answer_scores": _scores() if self.is_scored else "NULL",
            "copied": f"{_draw('copied', 10)} = 0",
            "continued": f"{_draw('continued', 50)} = 0",
            "thumb": "CASE WHEN is_rated THEN if(is_down, -1, 1) END",
            "reason": "CASE WHEN is_down THEN 'wrong' END",
            "rated_at": "CASE WHEN is_rated THEN moment + INTERVAL 1 minute END",
            "retry_message_id": "CASE WHEN is_retried THEN turn * 2 + 2 END",
            "rework_usd": f"CASE WHEN is_retried THEN 2 * {cost} END",
        }

    def _arm_columns(self) -> dict[str, str]:
        """A fact and the columns derived from it share one draw, so they always agree."""

        def one_of(fact: str, values: list[Any]) -> str:
            per = "session" if fact in _SAME_THROUGH_A_SESSION else "answer"
            return f"[{', '.join(map(_sql, values))}][1 + {_draw(fact, len(values), per)}]"

        columns = {fact: one_of(fact, values) for fact, values in self.arms.items()}
        for column, position, arm_of in DERIVED_ARMS:
            if (fact := FACTS[position].name) in self.arms:
                columns[column] = one_of(fact, [arm_of(value) for value in self.arms[fact]])
        return columns


def _scores() -> str:
    fails = f"if({_chance('down')} < {DOWN_RATE}, {FAILS_OF_DOWN}, {FAILS_OF_UP})"
    return f"'{SCORE}=' || ({_chance('score')} >= {fails})::int"


def _draw(name: str, count: int, per: str = "answer") -> str:
    """SQL for a number below `count`, which is the same whenever `name` and `per` are."""
    return f"(hash({per} + {zlib.crc32(name.encode()) << 30}) % {count}::ubigint)::bigint"


def _chance(name: str) -> str:
    return f"{_draw(name, 1_000_000)} / 1e6"


def _sql(value: object) -> str:
    return "NULL" if value is None else repr(value)
