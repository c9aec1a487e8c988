"""How long a warm `choose` takes, and whether it reads the table."""

import sys
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from statistics import median

from benchmarks.rig.dependencies import STATE_TABLE, dependencies
from response_feedback.recorder import Recorder
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.store import Store
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.settings import Settings
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.table import Table

USERS, MOST_MICROSECONDS = 300, 50
CONTROL = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
CANDIDATE = "us.anthropic.claude-haiku-4-5-20251001-v1:0"


def main() -> int:
    with dependencies() as world:
        now = datetime.now(UTC)
        terms = AskedTerms.model_validate({}).fixed(Settings(), now)
        run = Run.started("trial", terms, "salt", "command", now, None)
        Store(Table(shared_client(FOR_PAGES), STATE_TABLE)).put(run, None)
        recorder = Recorder(world.table.name, strict=True)
        first, *answers = (
            recorder.answer(user_id=user, session_id="s", message_id=1) for user in range(USERS + 1)
        )
        first.choose("trial", control=CONTROL, candidate=CANDIDATE)
        time.sleep(1)  # For a first read that was slower than `choose` waits.
        world.forget_calls()
        seconds, candidates = [], 0
        with ExitStack() as blocks:  # Only an open answer has a row to write its side on.
            for answer in [blocks.enter_context(one) for one in answers]:
                began = time.perf_counter()
                model = answer.choose("trial", control=CONTROL, candidate=CANDIDATE)
                seconds.append(time.perf_counter() - began)
                candidates += model == CANDIDATE
        calls = sum(call.operation != "UpdateItem" for call in world.table_calls)
        took = median(seconds) * 1e6
    assert candidates, "The rollout was not read."
    print(
        f"| Warm `choose`, median of {USERS:,} users | {took:.1f} µs | under {MOST_MICROSECONDS} |"
    )
    print(f"| Table reads for those | {calls} | at most 0 |")
    return int(took >= MOST_MICROSECONDS or calls > 0)


if __name__ == "__main__":
    sys.exit(main())
