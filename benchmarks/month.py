"""`make bench-bill`: a month's bill for one deployment, from the calls that its jobs make."""

import json
import os
import random
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from boto3.dynamodb import conditions

from benchmarks import bill
from benchmarks.rig.data import MODEL, add_session, cost_row
from benchmarks.rig.dependencies import STATE_TABLE, Dependencies, dependencies
from benchmarks.rig.functions import Event, Package, event, started, synthesize, synthesized
from benchmarks.scale.answers import SCORE, Answers, Size
from benchmarks.scale.deployment import Deployment
from response_feedback import jobs
from response_feedback.analysis.sql import literal
from response_feedback.answers.scores import Score, ScoreId
from response_feedback.answers.stored_maps import as_text
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn
from response_feedback.incidents.partitions import LOOKS_BACK as WATCH_LOOKS_BACK
from response_feedback.observability import NAMESPACE
from response_feedback.recorder import Recorder
from response_feedback.recording.choosing import CACHE_SECONDS
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.store import Store
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.settings import USUAL_READ_UNITS, Settings
from response_feedback.snapshot.key import Key
from response_feedback.stamping.service import LOOKS_BACK, SETTLED_AFTER
from response_feedback.table import keys
from response_feedback.table.client import FOR_PAGES, shared_client
from response_feedback.table.pacing import SHORTEST_PAUSE
from response_feedback.table.scores import Scores
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import RETENTION, MessageRef
from response_feedback_cli.demo.fleet_data import stamp
from response_feedback_cli.demo.host_rows import Row, thumb_row, write_rows

# The deployment: a campus with 300,000 answers a month.
MONTH = timedelta(days=30)
USERS, THUMBS, SIGNALS, LOADS, ADMIN_VISITS = 5000, 9000, 30_000, 90_000, 200
ANSWERS, ANSWERS_IN_A_SESSION, TABLE_GB = 300_000, 10, 3
# A run reads the index from the last run on, and again the five minutes by which it can lag.
READ_BY_A_RUN = jobs.SWEEP_TABLE.every + timedelta(minutes=5)
APP_PROCESSES = 10  # Assumed. Each reads the rollouts every 30 s.
# Assumed: the share of requests that start a function, and our bytes in logs and in the table.
COLD_CLICKS, COLD_LOADS = 0.8, 0.2
LOG_BYTES_PER_CALL, STORED_BYTES_PER_ROW = 1500, 3 * 700
BILLED_BYTES_PER_ITEM = 100  # DynamoDB adds this to each item that it stores.
SWEEP_CPU_PER_ROW = 73e-6  # From the sweep's row in `make bench-scale`.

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


def a_rollout(started_at: datetime, **more: str) -> Run:
    terms = AskedTerms.model_validate({"stages": "50%", **more})
    fixed = terms.fixed(Settings(), started_at + MONTH / 2)
    return Run.started("cheaper-model", fixed, "salt", "command", started_at, None)


def a_years_snapshot(
    folder: Path, run: Run, started_at: datetime, now: datetime, *, is_scored: bool = False
) -> Path:
    """Its answers carry the run's marks from the run's start on."""

    def marks_of(user_id: str) -> str | None:
        mark = run.mark_for(user_id, started_at)
        return as_text({mark.name: mark.code}) if mark else None

    months, swept_at = RETENTION // MONTH, now - jobs.SWEEP_TABLE.every
    size = Size(ANSWERS * months, THUMBS * months, (MONTH * months).days)
    answers, deployment = (
        Answers(size, swept_at, marks_of=marks_of, is_scored=is_scored),
        Deployment(folder, size),
    )

    def rows_of(segment: int, key: Key) -> str:
        marks = f"CASE WHEN answered_at >= {literal(started_at)} THEN rollouts END"
        return f"SELECT * REPLACE ({marks} AS rollouts) FROM ({answers.in_segment(segment, key)})"

    deployment.write_snapshot(rows_of, lambda _segment: swept_at)
    return Path(deployment.snapshot)


class Meter:
    def __init__(self, world: Dependencies, packages: dict[str, Package]) -> None:
        self._world = world
        self._packages = packages
        self._snapshot_bytes = 0

    def use(self, snapshot: Path) -> None:
        os.environ["SNAPSHOT_URL"] = str(snapshot)
        self._snapshot_bytes = sum(path.stat().st_size for path in snapshot.rglob("*.parquet"))
        self.runs(jobs.SWEEP_TABLE, {})  # This one catches up, so that later runs are usual ones.
        with started(self._packages[jobs.GET_FLEET.function]) as function:
            state = json.loads(function.invoke(event(jobs.GET_FLEET)).body())["snapshot"]
        assert state["status"] == "ok", state

    def runs(self, job: jobs.Route | jobs.Schedule, *events: Event) -> list[bill.Billed]:
        """One copy of the function takes each event in turn, so the first is cold."""
        runs: list[bill.Billed] = []
        began = time.perf_counter()
        with started(self._packages[job.function]) as function:
            for sent in events:
                self._world.forget_calls()
                done = function.invoke(sent)
                starting = 0 if runs else time.perf_counter() - began - done.wall
                # The Scan is worked out for the whole table, which the emulator does not hold.
                calls = [call for call in self._world.table_calls if call.operation != "Scan"]
                host_calls = len(self._world.host_calls)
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
        asked = [jobs.GET_CONSOLE, jobs.LIST_THUMBS, jobs.LIST_INCIDENTS, jobs.LIST_ROLLOUTS]
        runs = [self.runs(route, event(route))[0] for route in asked]
        runs += self.runs(jobs.GET_PROFILE, event(jobs.GET_PROFILE, SESSION))
        analyses = [self._analysis(one, event(one)) for one in (jobs.GET_FLEET, jobs.GET_WATCH)]
        runs += analyses
        table = sum(run.table_usd_per_million for run in runs)
        functions = sum(run.lambda_usd_per_million for run in runs)
        other = len(runs) * bill.GATEWAY_REQUEST + len(analyses) * self._download_usd_per_million
        return _charge(
            "Console visits, of seven cold requests", ADMIN_VISITS, table, functions, other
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

    def analysing(self, what: str, job: jobs.Schedule) -> Charge:
        return _scheduled(what, job, self._analysis(job, {}), self._download_usd_per_million)

    def scheduled(self, what: str, job: jobs.Schedule) -> Charge:
        return _scheduled(what, job, self.runs(job, {})[0])

    def sweeping(self) -> Charge:
        """The day's Scan, and what each run spends on starting and on reading what is new."""
        runs = self.scheduled("The sweep", jobs.SWEEP_TABLE)
        _, reads, functions, s3 = bill.sweep_month(TABLE_GB, USUAL_READ_UNITS, SWEEP_CPU_PER_ROW)
        return runs._replace(
            table=runs.table + reads, functions=runs.functions + functions, other=s3
        )

    def _analysis(self, job: jobs.Route | jobs.Schedule, sent: Event) -> bill.Billed:
        """A cold run. Here its snapshot is in a folder, so the download's time is added."""
        (run,) = self.runs(job, sent)
        return run._replace(seconds=run.seconds + self._snapshot_bytes / bill.S3_BYTES_PER_SECOND)

    @property
    def _download_usd_per_million(self) -> float:
        return bill.S3_READS_PER_LOAD * bill.S3_READ if self._snapshot_bytes else 0


def record_what_a_run_reads(world: Dependencies, run: Run) -> float:
    """Records answers as an app would. Returns the dollars for a month of such writes."""
    recorder = Recorder(world.table.name, strict=True, prices={MODEL: {"input": 3, "output": 15}})
    rng, answers = random.Random(0), round(ANSWERS * (READ_BY_A_RUN / MONTH))
    response = {"usage": {"inputTokens": 9000, "outputTokens": 400, "totalTokens": 9400}}
    world.forget_calls()
    for _ in range(answers):
        with recorder.answer(
            user_id=f"rater-{rng.randrange(USERS)}",
            session_id=uuid.UUID(int=rng.getrandbits(128)),
            message_id=1,
            agent_id="research",
            app_version="2.4.0",
        ) as answer:
            model = answer.choose(run.name, control=MODEL, candidate=MODEL)
            time.sleep(0.1)  # As with a real model, the opening writes land before the answer ends.
            answer.add(response, model_id=model)
    writes = [call for call in world.table_calls if call.operation == "UpdateItem"]
    usd_per_million = bill.billed(bill.Usage(writes, 0, 0)).table_usd_per_million / answers
    return ANSWERS * usd_per_million / 1e6


def with_the_recorder(world: Dependencies, meter: Meter, run: Run) -> tuple[Charge, Charge]:
    """What the recorder adds, and what a rollout then adds half-way through its month."""

    def index_readers() -> float:
        readers = jobs.SWEEP_TABLE, jobs.WATCH_QUALITY
        return sum(meter.scheduled("", job).table for job in readers)

    before = index_readers()
    Store(Table(shared_client(FOR_PAGES), STATE_TABLE)).put(run, None)
    writes = record_what_a_run_reads(world, run)
    recording = Charge("Recording every answer adds", ANSWERS, writes + index_readers() - before)
    steps = meter.analysing("A rollout that runs all month adds", jobs.STEP_ROLLOUTS)
    choosing = APP_PROCESSES * MONTH.total_seconds() / CACHE_SECONDS * bill.READ_UNIT / 1e6
    return recording, steps._replace(table=steps.table + choosing)


def score_what_a_run_reads(world: Dependencies) -> tuple[float, float]:
    """Returns the dollars for a month of such writes, and the bytes in each one's row."""
    table, rng = Table(shared_client(FOR_PAGES), world.table.name), random.Random(0)
    answers = round(ANSWERS * (READ_BY_A_RUN / MONTH))
    world.forget_calls()
    for _ in range(answers):
        user_id, session_id = (str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(2))
        message, now = MessageRef(user_id, session_id, 1), table.now()
        Scores(table).add(message, Score(ScoreId(SCORE), 1, given_at=now, attempt_at=now))
    usd_per_million = (
        bill.billed(bill.Usage(world.table_calls, 0, 0)).table_usd_per_million / answers
    )
    key = {name: value["S"] for name, value in keys.score_key(message).items()}
    row: dict[str, Any] = world.table.get_item(Key=key)["Item"]
    texts = (one if isinstance(one, set) else [str(one)] for one in row.values())
    return ANSWERS * usd_per_million / 1e6, sum(map(len, chain(row, *texts)))


def with_scores(world: Dependencies, meter: Meter, run: Run, scored: Path) -> list[Charge]:
    """What a score on every answer adds once there is a year of them, and then to a rollout."""

    def readers(of: Run) -> list[Charge]:
        _start_afresh(world, of)
        every_month = [meter.scheduled("", jobs.SWEEP_TABLE), *analyses(meter)]
        return [total("", every_month), meter.analysing("", jobs.STEP_ROLLOUTS)]

    _forget_recorded_answers(world)
    before = readers(run)
    meter.use(scored)
    writes, row_bytes = score_what_a_run_reads(world)
    after = readers(a_rollout(run.started_at, decideBy=SCORE))
    reading, steps = (
        Charge("", 0, *(new - old for new, old in zip(late[2:], early[2:], strict=True)))
        for early, late in zip(before, after, strict=True)
    )
    rows = ANSWERS * (RETENTION / MONTH)
    gigabytes = TABLE_GB + rows * row_bytes / 2**30
    mean_bytes = gigabytes * 2**30 / (rows + TABLE_GB * 2**30 / bill.BYTES_PER_ROW)
    with_them = bill.sweep_month(gigabytes, USUAL_READ_UNITS, SWEEP_CPU_PER_ROW, mean_bytes)
    without = bill.sweep_month(TABLE_GB, USUAL_READ_UNITS, SWEEP_CPU_PER_ROW)
    in_table_and_index = 2 * rows * (row_bytes + BILLED_BYTES_PER_ITEM) / 2**30
    parts = [
        Charge("Of that, writing", ANSWERS, writes),
        Charge(
            f"Of that, storing a year's rows of {row_bytes} bytes",
            0,
            in_table_and_index * TABLE_GB_MONTH,
        ),
        Charge(
            "Of that, scanning them",
            0,
            *(new - old for new, old in zip(with_them[1:], without[1:], strict=True)),
        ),
        reading._replace(what="Of that, the recent file, the watch and the console"),
    ]
    return [
        total("", parts)._replace(what="A score on every answer adds", times=ANSWERS),
        *parts,
        steps._replace(what="Deciding that rollout by the score adds"),
    ]


def _forget_recorded_answers(world: Dependencies) -> None:
    """They age out of what a run reads, which would pass for a saving."""
    for partition in keys.ANSWER_PARTITIONS:
        is_in_it = conditions.Key(keys.BY_TIME.partition).eq(partition)
        found = world.table.query(IndexName=str(keys.BY_TIME.name), KeyConditionExpression=is_in_it)
        for row in found["Items"]:
            world.table.delete_item(Key={"PK": row["PK"], "SK": row["SK"]})


def _start_afresh(world: Dependencies, run: Run) -> None:
    """A step may have ended the run."""
    client = world.table.meta.client
    for key in client.scan(TableName=STATE_TABLE, ProjectionExpression="PK, SK")["Items"]:
        client.delete_item(TableName=STATE_TABLE, Key=key)
    Store(Table(shared_client(FOR_PAGES), STATE_TABLE)).put(run, None)


def _scheduled(what: str, job: jobs.Schedule, run: bill.Billed, other: float = 0) -> Charge:
    times = MONTH / job.every
    return _charge(what, times, run.table_usd_per_million, run.lambda_usd_per_million, other)


def _charge(what: str, times: float, *per_million: float) -> Charge:
    return Charge(what, times, *(times * usd / 1e6 for usd in per_million))


def whatever_the_settings(meter: Meter) -> Iterator[Charge]:
    puts = (event(jobs.PUT_THUMB, SESSION, index, value=1) for index in (3, 5))
    yield meter.route("Thumbs", jobs.PUT_THUMB, THUMBS, COLD_CLICKS, *puts)
    copies = (event(jobs.POST_SIGNAL, SESSION, index, kind="copy") for index in (3, 5))
    yield meter.route("Signals", jobs.POST_SIGNAL, SIGNALS, COLD_CLICKS, *copies)
    load = event(jobs.GET_MESSAGES, SESSION)
    yield meter.route("Conversation loads", jobs.GET_MESSAGES, LOADS, COLD_LOADS, load, load)
    yield meter.stamping()
    yield meter.scheduled("The rollouts' step, idle", jobs.STEP_ROLLOUTS)


def analyses(meter: Meter) -> list[Charge]:
    return [meter.analysing("The watch", jobs.WATCH_QUALITY), meter.admin_visits()]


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


def with_overheads(charges: list[Charge], for_monitoring: float) -> list[Charge]:
    logged = sum(one.times for one in charges) * LOG_BYTES_PER_CALL / 2**30
    stored = 12 * (THUMBS + SIGNALS) * STORED_BYTES_PER_ROW / 2**30
    return [
        *charges,
        Charge("Logs, and a year's rows", 0, table=stored * TABLE_GB_MONTH, other=logged * LOG_GB),
        Charge("Alarms, metrics and the dashboard", 0, other=for_monitoring),
    ]


def main() -> None:
    now = datetime.now(UTC)
    run = a_rollout(now - MONTH / 2)
    os.environ.pop("SNAPSHOT_URL", None)
    with TemporaryDirectory() as name, dependencies() as world:
        folder = Path(name)
        meter = Meter(world, synthesized(folder / "cdk.out"))
        add_session(world, SESSION, cost_rows=20, messages=2 * ANSWERS_IN_A_SESSION)
        write_rows(world.table, ten_weeks_thumbs(now))
        always = list(whatever_the_settings(meter))
        without_snapshot = [*always, *analyses(meter)]
        meter.use(a_years_snapshot(folder, run, now - MONTH / 2, now))
        by_default = [*always, *analyses(meter), meter.sweeping()]
        additions = [*with_the_recorder(world, meter, run)]
        scored = a_years_snapshot(folder / "scored", run, now - MONTH / 2, now, is_scored=True)
        additions += with_scores(world, meter, run, scored)
        usual, lean, turned_off, both = (
            with_overheads(
                charges, monitoring(synthesize(folder / "cdk.out", allAnswers=on, monitoring=kind))
            )
            for on, charges in ((True, by_default), (False, without_snapshot))
            for kind in ("full", "lean")
        )

    print("| What | Times | DynamoDB | Lambda | Other | $ a month |\n|---|---|---|---|---|---|")
    print(*usual, total("Total", usual), sep="\n")
    print(total("Total with `monitoring=lean`", lean))
    print(total("Total with `allAnswers=false`", turned_off))
    print(total("Total with both", both), *additions, sep="\n")


if __name__ == "__main__":
    main()
