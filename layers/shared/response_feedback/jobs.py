"""Every job, declared once: a route or a schedule, and what its function needs.

The stack, the roles, the alarms, the local gateway and the OpenAPI file are built from this
file, from the lists at its end. A job's `function` names its file in `handlers/`.
"""

from datetime import timedelta
from enum import Enum, auto
from typing import NamedTuple

from response_feedback.table.keys import BASE, BY_SESSION, BY_TIME, Index
from response_feedback.table.projections import Change, Projection

# Memory buys CPU, which is what a cold start waits for.
USUAL_MEMORY_MB = 1024
WHOLE_CORE_MB = 1769
USUAL_BODY_KB = 4
# API Gateway gives up after 30 s.
ROUTE_TIMEOUT = timedelta(seconds=29)
# No call starts or waits after this. The rest is for a retry's pause, and for the reply.
CALLS_END_AFTER = ROUTE_TIMEOUT - timedelta(seconds=3)


class Access(Enum):
    USER = auto()
    ADMIN = auto()  # Whoever may read reports.
    FULL_ADMIN = auto()  # With the CSRF check.
    # As USER, or as ADMIN under /admin/. The host's route of the same name can also admit.
    HOST = auto()
    AUTHOR = auto()  # Of the agent in the path, or an admin.
    SIGNED = auto()  # By the app's server, with IAM. API Gateway checks the signature.


class Throttle(Enum):
    USUAL = auto()
    CONVERSATION_LOAD = auto()  # Far more frequent than any click.
    EVERY_ANSWER = auto()  # Only a few answers in a hundred get a click.
    REPORT = auto()  # One request can read tens of megabytes from the host's index.


class SnapshotUse(Enum):
    NONE = auto()
    READS = auto()  # If there is one.
    WRITES = auto()  # The job exists only for that.


class StateUse(Enum):
    NONE = auto()
    READS = auto()  # The rollouts.
    READS_INCIDENTS = auto()
    WRITES = auto()  # And tells the topic of what it changed.


class TableCall(NamedTuple):
    action: str
    on: Index
    naming: Projection | Change | None = None  # Its attributes. None: only the keys.


class Route(NamedTuple):
    method: str
    path: str
    function: str
    access: Access
    summary: str
    obeys_kill_switch: bool = False
    table_calls: tuple[TableCall, ...] = ()
    memory_mb: int = USUAL_MEMORY_MB
    throttle: Throttle = Throttle.USUAL
    snapshot: SnapshotUse = SnapshotUse.NONE
    uses_own_dimensions: bool = False
    analyses: bool = False  # Its function gets DuckDB and the deployment's time zone.
    prices: bool = False  # Its function gets the price list.
    largest_body_kb: int = USUAL_BODY_KB
    state: StateUse = StateUse.NONE

    @property
    def key(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def timeout(self) -> timedelta:
        return ROUTE_TIMEOUT


class Schedule(NamedTuple):
    name: str
    function: str
    every: timedelta
    timeout: timedelta  # Shorter than `every`, so that two runs never add up their calls.
    table_calls: tuple[TableCall, ...]
    memory_mb: int
    alarm: str  # Fires on failed runs.
    alarm_means: str
    snapshot: SnapshotUse = SnapshotUse.NONE
    uses_own_dimensions: bool = False
    analyses: bool = False
    state: StateUse = StateUse.NONE


_FIND_SESSION = (
    TableCall("GetItem", BASE, Projection.SESSION),
    TableCall("Query", BY_SESSION, Projection.SESSION),
)
# The query finds a session row that moved between the lookup and the update.
_MOVE_COUNTERS = (
    TableCall("UpdateItem", BASE, Change.COUNTERS),
    TableCall("Query", BASE, Projection.SESSION),
)
_READ_COSTS = TableCall("Query", BY_SESSION, Projection.COST)
_READ_OWN_THUMBS = TableCall("Query", BASE, Projection.FEEDBACK)
_JOIN_THUMBS = (TableCall("Query", BY_TIME, Projection.STAMPED), _READ_COSTS)
_READ_ANSWERS = (*_JOIN_THUMBS, TableCall("Query", BY_TIME, Projection.WRITTEN))
_READ_SCORES = TableCall("Query", BASE, Projection.SCORES)
# With no snapshot, a judge is checked on earlier scores that are read from the table.
_JUDGE_ANSWERS = (*_READ_ANSWERS, _READ_SCORES)

PUT_THUMB = Route(
    "PUT",
    "/sessions/{sessionId}/messages/{messageId}/feedback",
    "put_thumb",
    Access.USER,
    "Give or change a thumb",
    obeys_kill_switch=True,
    table_calls=(
        *_FIND_SESSION,
        *_MOVE_COUNTERS,
        TableCall("UpdateItem", BASE, Change.THUMB),
        TableCall("GetItem", BASE, Projection.FEEDBACK),
    ),
)
DELETE_THUMB = Route(
    "DELETE",
    "/sessions/{sessionId}/messages/{messageId}/feedback",
    "delete_thumb",
    Access.USER,
    "Withdraw a thumb",
    obeys_kill_switch=True,
    table_calls=(
        *_FIND_SESSION,
        *_MOVE_COUNTERS,
        TableCall("UpdateItem", BASE, Change.WITHDRAWAL),
        # These find the thumbs on an answer's earlier attempts, which stay.
        _READ_COSTS,
        TableCall("GetItem", BASE, Projection.CLICKS),
    ),
)
POST_SIGNAL = Route(
    "POST",
    "/sessions/{sessionId}/messages/{messageId}/signals",
    "post_signal",
    Access.USER,
    "Record that an answer was copied or continued",
    obeys_kill_switch=True,
    table_calls=(*_FIND_SESSION, TableCall("UpdateItem", BASE, Change.SIGNAL)),
)
GET_THUMBS = Route(
    "GET",
    "/sessions/{sessionId}/feedback",
    "messages",
    Access.USER,
    "List a session's thumbs",
    obeys_kill_switch=True,
    table_calls=(*_FIND_SESSION, _READ_OWN_THUMBS, _READ_COSTS),
    throttle=Throttle.CONVERSATION_LOAD,
)
GET_MESSAGES = Route(
    "GET",
    "/sessions/{sessionId}/messages",
    "messages",
    Access.HOST,
    "List a session's messages with their thumbs",
    table_calls=(*_FIND_SESSION, _READ_OWN_THUMBS, _READ_COSTS),
    throttle=Throttle.CONVERSATION_LOAD,
)
GET_PROFILE = Route(
    "GET",
    "/admin/costs/sessions/{sessionId}/profile",
    "admin_profile",
    Access.HOST,
    "Show one session's thumbs and cost",
    table_calls=(
        TableCall("Query", BY_SESSION, Projection.SESSION),
        TableCall("Query", BY_SESSION, Projection.JUDGED),
        _READ_COSTS,
    ),
)
GET_FLEET = Route(
    "GET",
    "/admin/feedback/fleet",
    "fleet_report",
    Access.ADMIN,
    "Compare thumbs and cost across all sessions",
    table_calls=_JUDGE_ANSWERS,
    memory_mb=WHOLE_CORE_MB,
    throttle=Throttle.REPORT,
    snapshot=SnapshotUse.READS,
    uses_own_dimensions=True,
    analyses=True,
)
GET_DECISION = Route(
    "GET",
    "/admin/feedback/decision",
    "fleet_report",
    Access.ADMIN,
    "Say whether to keep a change",
    table_calls=_JUDGE_ANSWERS,
    memory_mb=WHOLE_CORE_MB,
    throttle=Throttle.REPORT,
    snapshot=SnapshotUse.READS,
    uses_own_dimensions=True,
    analyses=True,
)
GET_WATCH = Route(
    "GET",
    "/admin/feedback/watch",
    "fleet_report",
    Access.ADMIN,
    "Check whether answers got worse",
    table_calls=_READ_ANSWERS,
    memory_mb=WHOLE_CORE_MB,
    throttle=Throttle.REPORT,
    snapshot=SnapshotUse.READS,
    uses_own_dimensions=True,
    analyses=True,
    state=StateUse.READS_INCIDENTS,
)
LIST_INCIDENTS = Route(
    "GET",
    "/admin/feedback/incidents",
    "incidents",
    Access.ADMIN,
    "List the incidents",
    uses_own_dimensions=True,
    analyses=True,
    state=StateUse.READS_INCIDENTS,
)
CLOSE_INCIDENT = LIST_INCIDENTS._replace(
    method="POST",
    path=LIST_INCIDENTS.path + "/{id}/close",
    access=Access.FULL_ADMIN,
    summary="Close an incident, accepting its level as normal",
    state=StateUse.WRITES,
)
LIST_THUMBS = Route(
    "GET",
    "/admin/feedback/thumbs",
    "list_thumbs",
    Access.ADMIN,
    "List or sample rated answers",
    table_calls=(*_JOIN_THUMBS, _READ_SCORES, TableCall("Query", BY_SESSION, Projection.STAMPED)),
    memory_mb=WHOLE_CORE_MB,
    throttle=Throttle.REPORT,
    snapshot=SnapshotUse.NONE,  # So that an erased thumb is gone from the list at once.
    uses_own_dimensions=True,
    analyses=True,
)
GET_AGENT = Route(
    "GET",
    "/feedback/agents/{agentId}",
    "agent_feedback",
    Access.AUTHOR,
    "Show how an agent's answers are rated",
    table_calls=_JOIN_THUMBS,
    memory_mb=WHOLE_CORE_MB,
    throttle=Throttle.REPORT,
    snapshot=SnapshotUse.READS,
    uses_own_dimensions=True,
    analyses=True,
)
GET_CONSOLE = Route(
    "GET", "/admin/feedback/console", "console", Access.ADMIN, "Open the admin console"
)
POST_ANSWER = Route(
    "POST",
    "/answers",
    "post_answer",
    Access.SIGNED,
    "Record an answer and its model calls",
    table_calls=(TableCall("UpdateItem", BASE, Change.ANSWER),),
    throttle=Throttle.EVERY_ANSWER,
    uses_own_dimensions=True,
    prices=True,
    largest_body_kb=256,
)
POST_SCORE = Route(
    "POST",
    "/scores",
    "post_score",
    Access.SIGNED,
    "Give an answer a score",
    table_calls=(TableCall("UpdateItem", BASE, Change.SCORE),),
    throttle=Throttle.EVERY_ANSWER,
)
GET_ARM = Route(
    "GET",
    "/rollouts/{name}/arm",
    "rollout_arm",
    Access.SIGNED,
    "Say whether to give control or the candidate",
    throttle=Throttle.EVERY_ANSWER,
    state=StateUse.READS,
)
PLAN_ROLLOUT = Route(
    "GET",
    "/admin/feedback/rollouts/new/plan",
    "rollouts",
    Access.ADMIN,
    "Estimate how many days a rollout needs",
    table_calls=_JUDGE_ANSWERS,
    memory_mb=WHOLE_CORE_MB,
    throttle=Throttle.REPORT,
    snapshot=SnapshotUse.READS,
    uses_own_dimensions=True,
    analyses=True,
    prices=True,
    state=StateUse.READS,
)
LIST_ROLLOUTS = PLAN_ROLLOUT._replace(
    path="/admin/feedback/rollouts", summary="List the rollouts", table_calls=_READ_ANSWERS
)
GET_ROLLOUT = LIST_ROLLOUTS._replace(
    path="/admin/feedback/rollouts/{name}", summary="Show one rollout"
)
START_ROLLOUT = PLAN_ROLLOUT._replace(
    method="POST",
    path=GET_ROLLOUT.path,
    access=Access.FULL_ADMIN,
    summary="Start a rollout",
    state=StateUse.WRITES,
)
CHANGE_ROLLOUT = START_ROLLOUT._replace(
    path=GET_ROLLOUT.path + "/{action}",
    summary="Pause, resume, advance, keep or roll back a rollout",
    table_calls=(),
    throttle=Throttle.USUAL,
)
STAMP_THUMBS = Schedule(
    "Stamp",
    "stamp_thumbs",
    every=timedelta(minutes=15),
    timeout=timedelta(minutes=10),
    table_calls=(*_JOIN_THUMBS, TableCall("UpdateItem", BASE, Change.STAMP)),
    memory_mb=512,
    alarm="StampingFailed",
    alarm_means="Thumbs are not being stamped, so the fleet report will slow down.",
    uses_own_dimensions=True,
)
SWEEP_TABLE = Schedule(
    "Sweep",
    "sweep_table",
    every=timedelta(minutes=15),
    timeout=timedelta(minutes=13),
    table_calls=(
        TableCall("DescribeTable", BASE),
        TableCall("Scan", BASE, Projection.SWEEP),
        *_READ_ANSWERS,
    ),
    memory_mb=USUAL_MEMORY_MB,
    alarm="SweepFailed",
    alarm_means="The snapshot is not being refreshed.",
    snapshot=SnapshotUse.WRITES,
    uses_own_dimensions=True,
)
WATCH_QUALITY = Schedule(
    "Watch",
    "watch_quality",
    every=timedelta(hours=1),
    timeout=timedelta(minutes=5),
    table_calls=_READ_ANSWERS,
    memory_mb=WHOLE_CORE_MB,
    alarm="WatchFailed",
    alarm_means="A drop in quality would go unnoticed, or a message was not sent.",
    snapshot=SnapshotUse.READS,
    uses_own_dimensions=True,
    analyses=True,
    state=StateUse.WRITES,
)
STEP_ROLLOUTS = Schedule(
    "RolloutStep",
    "step_rollouts",
    every=timedelta(minutes=15),
    timeout=timedelta(minutes=12),
    table_calls=_JUDGE_ANSWERS,
    memory_mb=WHOLE_CORE_MB,
    alarm="RolloutStepFailed",
    alarm_means="A rollout that does harm may not be rolled back, or a message was not sent.",
    snapshot=SnapshotUse.READS,
    uses_own_dimensions=True,
    analyses=True,
    state=StateUse.WRITES,
)

# For people, in every deployment.
ROUTES = (
    PUT_THUMB,
    DELETE_THUMB,
    POST_SIGNAL,
    GET_THUMBS,
    GET_MESSAGES,
    GET_PROFILE,
    GET_FLEET,
    GET_DECISION,
    GET_WATCH,
    LIST_INCIDENTS,
    CLOSE_INCIDENT,
    LIST_THUMBS,
    GET_AGENT,
    GET_CONSOLE,
    PLAN_ROLLOUT,
    START_ROLLOUT,
    LIST_ROLLOUTS,
    GET_ROLLOUT,
    CHANGE_ROLLOUT,
)
# For an app's server, or its judge.
SIGNED_ROUTES = (POST_ANSWER, POST_SCORE, GET_ARM)
# These exist only with token sign-in, because the host records its own answers.
NOT_BESIDE_THE_HOST = (POST_ANSWER, GET_ARM)
SCHEDULES = (STAMP_THUMBS, SWEEP_TABLE, WATCH_QUALITY, STEP_ROLLOUTS)
JOBS: tuple[Route | Schedule, ...] = (*ROUTES, *SIGNED_ROUTES, *SCHEDULES)
