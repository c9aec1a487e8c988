"""The fleet report over 100,000 synthetic thumbs from 30,000 sessions."""

import json
import random
import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import bill
from benchmarks.rig.data import MODEL, cost_row
from benchmarks.rig.dependencies import dependencies
from benchmarks.rig.functions import event, started, synthesized
from benchmarks.rig.results import amount
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn
from response_feedback.jobs import GET_FLEET
from response_feedback.stamping.service import SETTLED_AFTER
from response_feedback_cli.demo.fleet_data import stamp
from response_feedback_cli.demo.host_rows import Row, thumb_row, write_rows

THUMBS, SESSIONS, USERS = 100_000, 30_000, 10_000
# The worst moment: just before a scheduled run.
UNSTAMPED_FOR = SETTLED_AFTER + timedelta(minutes=15)


def rows(now: datetime) -> Iterator[Row]:
    """Cost rows exist only for the thumbs that are not stamped yet: no others are read."""
    rng = random.Random(0)
    ids = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(SESSIONS + USERS)]
    for number in range(THUMBS):
        index, session = divmod(number, SESSIONS)
        session_id, user_id = ids[session], ids[SESSIONS + session % USERS]
        at = now - timedelta(days=29.9) * rng.random()
        value = -1 if rng.random() < 0.2 else 1
        row = thumb_row(user_id, session_id, index, value, at)
        if now - at < UNSTAMPED_FOR:
            yield cost_row(user_id, session_id, index, at)
        else:
            model, agent = f"{MODEL}{rng.randrange(4)}", f"agent-{rng.randrange(20)}"
            cost, since = round(rng.random() / 20, 6), rng.choice([None, 0, 2, 9])
            turn = Turn(at, cost, rng.choice(TURN_CLASSES), model, agent, "2.4.0", False, since)
            row["turnFacts"] = stamp(turn)
        yield row | ({"reason": "wrong"} if value == -1 else {})


def main() -> int:
    with TemporaryDirectory() as folder, dependencies() as world:
        package = synthesized(Path(folder))[GET_FLEET.function]
        now = datetime.now(UTC)
        write_rows(world.table, rows(now))
        sent = event(GET_FLEET) | {"queryStringParameters": {"to": str(now.date())}}
        sent["queryStringParameters"]["from"] = str((now - timedelta(days=30)).date())
        # dynalite is slower than the report's time budget, so fill the replay memory first.
        world.replay = True
        for _ in range(20):
            world.forget_calls()
            with started(package) as function:
                invocation = function.invoke(sent)
            coverage = json.loads(invocation.body())["coverage"]
            if not coverage["truncated"]:
                break

    assert coverage["joined"] == THUMBS, coverage
    assert coverage["sessionsJoined"] == SESSIONS, coverage
    lines = [
        amount("DynamoDB calls", len(world.table_calls), 200),
        amount("CPU", invocation.cpu, None, " s"),
        amount("Peak memory", invocation.peak_mb, 512, " MB"),
    ]
    print("| Report on 100,000 thumbs | Result | Target | |\n|---|---|---|---|", *lines, sep="\n")
    usage = bill.Usage(world.table_calls, len(world.host_calls), invocation.cpu, memory_mb=1769)
    print("", bill.HEADER, bill.bill_line("Report on 100,000 stamped thumbs", usage), sep="\n")
    return int(any(line.missed for line in lines))


if __name__ == "__main__":
    sys.exit(main())
