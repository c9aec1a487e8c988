"""`make bench-bill`: a month's bill for one deployment, from the calls that its jobs make."""

import random
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from response_feedback.table.marked import MOST_ANSWERS

from benchmarks import bill
from benchmarks.rig.data import MODEL, add_session, cost_row
from benchmarks.rig.dependencies import STATE_TABLE, Dependencies, dependencies
from benchmarks.rig.functions import Event, Package, event, started, synthesize, synthesized
from response_feedback import jobs
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn
from response_feedback.incidents.partitions import LOOKS_BACK as WATCH_LOOKS_BACK
from response_feedback.observability import NAMESPACE
from response_feedback.recording.choosing import CACHE_SECONDS
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.store import Store
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.settings import USUAL_READ_UNITS, Settings
from response_feedback.stamping.service import LOOKS_BACK, SETTLED_AFTER
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.keys import ROLLOUT_SHARDS
from response_feedback.table.pacing import SHORTEST_PAUSE
from response_feedback.table.table import Table
from response_feedback_cli.demo.fleet_data import stamp
from response_feedback_cli.demo.host_rows import Row, thumb_row, write_rows
from response_feedback_cli.demo.rollouts import marked_row

# The deployment: a campus with 300,000 answers a month.
MONTH = timedelta(days=30)
USERS, THUMBS, SIGNALS, LOADS, ADMIN_VISITS = 5000, 9000, 30_000, 90_000, 200
ANSWERS, ANSWERS_IN_A_SESSION, TABLE_GB = 300_000, 10, 3
APP_PROCESSES = 10  # Assumed. Each reads the rollouts every 30 s.
# Assumed: the share of requests that start a function, and our bytes in logs and in the table.
COLD_CLICKS, COLD_LOADS = 0.8, 0.2
LOG_BYTES_PER_CALL, STORED_BYTES_PER_ROW = 1500, 3 * 700
SWEEP_CPU_PER_ROW = 72e-6  # From the sweep's row in `make bench-scale`.

# Dollars a month, us-east-1, with no free tier.
ALARM, DASHBOARD, METRIC, LOG_GB, TABLE_GB_MONTH = 0.10, 3.00, 0.30, 0.53, 0.25

SESSION = "10000000-0000-4000-8000-000000000000"


class Charge(NamedTuple):
    what: str
    times: float
    table: float = 0
    functions: float = 0
    other: float = 0

    @property
    def usd(self) -> float:
        return self.table + self.functions + self.other

    def __str__(self) -> str:
        parts = (f"{usd:.2f}" if usd else "" for usd in (*self[2:], self.usd))
        return (
            f"| {self.what} | {f'{self.times:,.0f}' if self.times else ''} | {' | '.join(parts)} |"
        )


def ten_weeks_thumbs(now: datetime) -> Iterator[Row]:
    """Evenly spread, one to a session. Only the sessions that a job reads have cost rows."""
    rng = random.Random(0)
    for number in range(round(THUMBS * (WATCH_LOOKS_BACK / MONTH))):
        at, session_id = now - MONTH * number / THUMBS, str(uuid.UUID(int=rng.getrandbits(128)))
        user_id = f"rater-{rng.randrange(USERS)}"
        row = thumb_row(user_id, session_id, 1, -1 if rng.random() < 0.2 else 1, at)
        if now - at < LOOKS_BACK:
            for turn in range(ANSWERS_IN_A_SESSION):
                yield cost_row(user_id, session_id, 2 * turn + 1, at - timedelta(seconds=30 - turn))
        else:
            model, agent = f"{MODEL}{rng.randrange(4)}", f"agent-{rng.randrange(20)}"
            turn_class = rng.choice(TURN_CLASSES)
            row["turnFacts"] = stamp(Turn(at, 0.02, turn_class, model, agent, "2.4.0", False, None))
        yield row


class Meter:
    def __init__(self, world: Dependencies, packages: dict[str, Package]) -> None:
        self._world = world
        self._packages = packages

    def runs(self, job: jobs.Route | jobs.Schedule, *events: Event) -> list[bill.Billed]:
        """One copy of the function takes each event in turn, so the first is cold."""
        runs: list[bill.Billed] = []
        began = time.perf_counter()
        with started(self._packages[job.function]) as function:
            for sent in events:
                self._world.forget_calls()
                done = function.invoke(sent)
                starting = 0 if runs else time.perf_counter() - began - done.wall
                calls, host_calls = self._world.table_calls, len(self._world.host_calls)
                runs.append(
                    bill.billed(bill.Usage(calls, host_calls, starting + done.cpu, job.memory_mb))
                )
        return runs

    def route(self, what: str, route: jobs.Route, times: int, cold: float, *two: Event) -> Charge:
        first, second = self.runs(route, *two)
        table = first.table_usd_per_million
        functions = cold * first.lambda_usd_per_million + (1 - cold) * second.lambda_usd_per_million
        return _charge(what, times, table, functions, bill.GATEWAY_REQUEST)

    def admin_visits(self) -> Charge:
        asked = [jobs.GET_CONSOLE, jobs.GET_FLEET, jobs.GET_WATCH, jobs.LIST_THUMBS]
        asked += jobs.LIST_INCIDENTS, jobs.LIST_ROLLOUTS
        runs = [self.runs(route, event(route))[0] for route in asked]
        runs += self.runs(jobs.GET_PROFILE, event(jobs.GET_PROFILE, SESSION))
        table = sum(run.table_usd_per_million for run in runs)
        functions = sum(run.lambda_usd_per_million for run in runs)
        gateway = len(runs) * bill.GATEWAY_REQUEST
        return _charge(
            "Console visits, of seven cold requests", ADMIN_VISITS, table, functions, gateway
        )

    def stamping(self) -> Charge:
        """A run that only rechecks, and then each thumb's one stamp."""
        backlog, usual = (self.runs(jobs.STAMP_THUMBS, {})[0] for _ in range(2))
        paused = len(self._world.table_calls) * SHORTEST_PAUSE
        usual = usual._replace(seconds=usual.seconds + paused)
        stamped = THUMBS * (LOOKS_BACK - SETTLED_AFTER) / MONTH
        units = (backlog.write_units + backlog.index_units) / stamped * THUMBS
        times = MONTH / jobs.STAMP_THUMBS.every
        table = usual.table_usd_per_million + units / times * bill.WRITE_UNIT
        return _charge("Stamping", times, table, usual.lambda_usd_per_million)

    def watching(self) -> Charge:
        (run,), times = self.runs(jobs.WATCH_QUALITY, {}), MONTH / jobs.WATCH_QUALITY.every
        return _charge("The watch", times, run.table_usd_per_million, run.lambda_usd_per_million)

    def stepping(self, what: str) -> Charge:
        (run,), times = self.runs(jobs.STEP_ROLLOUTS, {}), MONTH / jobs.STEP_ROLLOUTS.every
        return _charge(what, times, run.table_usd_per_million, run.lambda_usd_per_million)


def a_running_rollout(world: Dependencies, meter: Meter) -> Charge:
    """Half-way through its month, when each step reads as many answers as it ever does."""
    now, rng = datetime.now(UTC), random.Random(0)
    terms = AskedTerms.model_validate({"stages": "50%"}).fixed(Settings(), now)
    run = Run.started("cheaper-model", terms, "salt", "command", now - MONTH / 2, None)
    Store(Table(shared_client(FOR_PAGES), STATE_TABLE)).put(run, None)

    def answers() -> Iterator[Row]:
        for number in range(MOST_ANSWERS + ROLLOUT_SHARDS * 2000):  # And what is read ahead.
            user_id, at = f"rater-{rng.randrange(USERS)}", now - MONTH * number / ANSWERS
            mark = run.mark_for(user_id)
            assert mark
            session_id = str(uuid.UUID(int=rng.getrandbits(128)))
            yield marked_row(user_id, session_id, at, MODEL, 0.02, [mark])

    write_rows(world.table, answers())
    steps = meter.stepping("A rollout that runs all month")
    choosing = APP_PROCESSES * MONTH.total_seconds() / CACHE_SECONDS * bill.READ_UNIT
    return steps._replace(table=steps.table + (choosing + ANSWERS * bill.WRITE_UNIT) / 1e6)


def _charge(what: str, times: float, *per_million: float) -> Charge:
    return Charge(what, times, *(times * usd / 1e6 for usd in per_million))


def metered(meter: Meter) -> Iterator[Charge]:
    puts = (event(jobs.PUT_THUMB, SESSION, index, value=1) for index in (3, 5))
    yield meter.route("Thumbs", jobs.PUT_THUMB, THUMBS, COLD_CLICKS, *puts)
    copies = (event(jobs.POST_SIGNAL, SESSION, index, kind="copy") for index in (3, 5))
    yield meter.route("Signals", jobs.POST_SIGNAL, SIGNALS, COLD_CLICKS, *copies)
    load = event(jobs.GET_MESSAGES, SESSION)
    yield meter.route("Conversation loads", jobs.GET_MESSAGES, LOADS, COLD_LOADS, load, load)
    yield meter.stamping()
    yield meter.watching()
    yield meter.stepping("The rollouts' step, idle")
    yield meter.admin_visits()


def monitoring(resources: list[dict[str, Any]]) -> float:
    """Every metric on the dashboard, or else in an alarm, as if each had a value in every hour."""
    alarms = [one["Properties"] for one in resources if one["Type"] == "AWS::CloudWatch::Alarm"]
    dashboards: int = sum(one["Type"] == "AWS::CloudWatch::Dashboard" for one in resources)
    metrics: int = sum(one.get("Namespace") == NAMESPACE for one in alarms)
    if dashboards:
        metrics = str(resources).count(f'["{NAMESPACE}",')
    assert metrics, "The metrics were not found."
    # An alarm on an expression is billed for each metric in it.
    billed = sum(str(one).count("'MetricStat'") or 1 for one in alarms)
    return billed * ALARM + dashboards * DASHBOARD + metrics * METRIC


def total(what: str, charges: list[Charge]) -> Charge:
    return Charge(f"**{what}**", 0, *map(sum, zip(*(one[2:] for one in charges), strict=True)))


def main() -> None:
    with TemporaryDirectory() as folder, dependencies() as world:
        packages = synthesized(Path(folder))
        add_session(world, SESSION, cost_rows=20, messages=2 * ANSWERS_IN_A_SESSION)
        write_rows(world.table, ten_weeks_thumbs(datetime.now(UTC)))
        meter = Meter(world, packages)
        charges = list(metered(meter))
        rollout = a_running_rollout(world, meter)
        usual, with_sweep, lean, lean_with_sweep = (
            monitoring(synthesize(Path(folder), allAnswers=on, monitoring=kind))
            for kind in ("full", "lean")
            for on in (False, True)
        )

    logged = sum(one.times for one in charges) * LOG_BYTES_PER_CALL / 2**30
    stored = 12 * (THUMBS + SIGNALS) * STORED_BYTES_PER_ROW / 2**30
    charges += [
        Charge("Logs, and a year's rows", 0, table=stored * TABLE_GB_MONTH, other=logged * LOG_GB),
        Charge("Alarms, metrics and the dashboard", 0, other=usual),
    ]
    _, reads, functions, s3 = bill.sweep_month(TABLE_GB, USUAL_READ_UNITS, SWEEP_CPU_PER_ROW)
    times = MONTH / jobs.SWEEP_TABLE.every
    sweep = Charge("The sweep, with its alarms", times, reads, functions, s3 + with_sweep - usual)
    print("| What | Times | DynamoDB | Lambda | Other | $ a month |\n|---|---|---|---|---|---|")
    print(*charges, total("Total", charges), sep="\n")
    print(sweep, total("Total with `allAnswers`", [*charges, sweep]), rollout, sep="\n")
    saved = Charge("", 0, other=lean - usual)
    print(total("Total with `monitoring=lean`", [*charges, saved]))
    saved = Charge("", 0, other=lean_with_sweep - with_sweep)
    print(total("Total with both", [*charges, sweep, saved]))


if __name__ == "__main__":
    main()
