"""The host's key scheme, and our own."""

import sys
import zlib
from datetime import datetime
from typing import NamedTuple

from response_feedback.table.values import Item, moment, text
from response_feedback.thumbs.thumb import MessageRef, SignalKind


class Index(NamedTuple):
    name: str | None
    partition: str
    sort: str


BASE = Index(None, "PK", "SK")
BY_SESSION = Index("SessionLookupIndex", "GSI_PK", "GSI_SK")
BY_TIME = Index("UserTimestampIndex", "GSI1PK", "GSI1SK")

SESSION_ROW = "META"
SESSION_PREFIX = "S"  # All that "S#..." and the oldest form, "SESSION#...", have in common.
COST_PREFIX = "C#"
FEEDBACK_PREFIX = "F#"
# The host's own code reads every row whose key begins with F#, C#, D# or S.
SCORE_PREFIX = "ANSWER_SCORE#"

# An index partition takes 1,000 writes a second, and a throttled index throttles the app's table.
ANSWER_PARTITIONS = tuple(f"ANSWERS#{shard}" for shard in range(8))

# The state table's partitions.
ROLLOUTS, CHECKS, INCIDENTS = "ROLLOUTS", "CHECKS", "INCIDENTS"
EARLIER_RUNS = "EARLIER_RUNS"  # Apps read all of ROLLOUTS, so only a name's last run is there.
STEP_RECORD = "(step)"  # Among the rollouts, under a name that none can have.


def user_partition(user_id: str) -> str:
    return f"USER#{user_id}"


def session_partition(session_id: str) -> str:
    return f"SESSION#{session_id}"


def thumb_partition(value: int) -> str:
    return "FEEDBACK#up" if value == 1 else "FEEDBACK#down"


def answer_partition(session_id: str) -> str:
    """The recorder's rows are spread by session, so that one busy account fills no partition."""
    return ANSWER_PARTITIONS[zlib.crc32(session_id.encode()) % len(ANSWER_PARTITIONS)]


def partitions_of_run(name: str, run: int) -> list[str]:
    """Where 0.3.0's recorder keys a run's answers, each under the time at which it began."""
    groups = f"ROLLOUT#{name}#{run}", "ROLLOUTS#several"
    return [f"{group}#{shard}" for group in groups for shard in range(8)]


def current_session_row(session_id: str) -> str:
    return f"S#{session_id}"


def recorded_prefix(session_id: str) -> str:
    """The recorder keys a cost row by its session, and the host keys one by its time."""
    return f"{COST_PREFIX}{session_id}#"


def feedback_prefix(session_id: str | None) -> str:
    # The closing "#" keeps session "a" apart from session "ab".
    return FEEDBACK_PREFIX if session_id is None else f"{FEEDBACK_PREFIX}{session_id}#"


def feedback_suffix(message: MessageRef, kind: SignalKind | None = None) -> str:
    return f"{message.message_id}#{kind}" if kind else str(message.message_id)


def key(user_id: str, sort_key: str) -> Item:
    return {"PK": {"S": user_partition(user_id)}, "SK": {"S": sort_key}}


def feedback_key(message: MessageRef, kind: SignalKind | None = None) -> Item:
    sort_key = feedback_prefix(message.session_id) + feedback_suffix(message, kind)
    return key(message.user_id, sort_key)


def score_prefix(session_id: str | None) -> str:
    return SCORE_PREFIX if session_id is None else f"{SCORE_PREFIX}{session_id}#"


def score_key(message: MessageRef) -> Item:
    return key(message.user_id, f"{score_prefix(message.session_id)}{message.message_id}")


def ownership_key(table_name: str) -> Item:
    """The row is under the empty user id, which nobody has, and which a recorder's role reaches.

    It names its table, so that it says nothing of another table into which the rows are copied.
    """
    return key("", f"OWN_TABLE#{table_name}#")


def owner(item: Item) -> str:
    # Interned, because a report groups by it many times over.
    return sys.intern(str(item["PK"]["S"]).removeprefix("USER#"))


def called_at(cost_row: Item) -> datetime | None:
    written = (text(cost_row, BY_SESSION.sort) or "").removeprefix(COST_PREFIX)
    return moment(written.partition("#")[0])


def session_id_of(item: Item) -> str:
    """Empty if the row has no such key."""
    return (text(item, BY_SESSION.partition) or "").removeprefix(session_partition(""))
