"""Ten days of answers, with the values and the untidy rows that two engines could read apart."""

from datetime import timedelta, timezone
from decimal import Decimal

import time_machine

from response_feedback.clicks.service import Clicks
from response_feedback.recorder import ModelCall, Recorder
from response_feedback.thumbs.thumb import MessageRef, ThumbChoice
from tests.support.responses import anthropic
from tests.support.rows import ago, judged
from tests.support.scores import give_score
from tests.support.snapshots import our_table

DIMENSIONS = "variant=experiment.variant,build=build"
QUOTED = 'it\'s "new",\nand \\ cheap'
MODELS = ["us.acme.large-v1:0", "eu.acme.large-v1:0", "Straße", QUOTED]
RECORDED = "from-the-recorder"
AGENTS = ["research", "O'Brien, Ltd", "İstanbul", None, "NULL"]
MIDNIGHT = ago(days=4).replace(hour=0, minute=0, second=0, microsecond=0)
SCORE = "helpful@v2"


def add_history(table):
    for number in range(60):
        _add_session(table, number)
        if number % 10:
            _score(
                table, number % 4 / 3, user=f"user-{number % 11}", session=f"s{number}", message=3
            )
    _add_untidy_rows(table)
    _add_recorded(table)
    _add_regenerated(table)


def add_changes(table):
    """After the sweep, so that only the live index has them."""
    table.add_thumb(3, 1, user="user-0", session="s0", at=ago())
    table.add_cost(1, user="late", session="late", at=ago(), modelInfo={"modelId": QUOTED})
    table.add_thumb(1, -1, user="late", session="late", at=ago())
    _score(table, 1, user="user-0", session="s0", message=3)
    _score(table, 0, user="user-1", session="s1", message=3)
    _score(table, 1, user="user-2", session="regenerated", message=1)


def _score(table, value, **ids):
    give_score(our_table().beside(table.resource.name), SCORE, round(value, 2), **ids)


def _add_session(table, number):
    who = {"user": f"user-{number % 11}", "session": f"s{number}"}
    at = ago(days=10) + timedelta(hours=3.7 * number)
    facts = {
        "turn": ["full", "none", "digestOnly"][number % 3],
        "modelInfo": {"modelId": MODELS[number % 4]},
        "turnAgentId": AGENTS[number % 5],
        "appVersion": f"2.{number // 30}",
        "agentSwitched": number % 7 == 0,
        "compactionEvents": [{"kind": "applied"}] if number % 6 == 0 else None,
        "experiment": {"variant": "ab"[number // 4 % 2]} if number % 9 else None,
        "build": number % 3,
        "outcome": ["error", "completed", "completed", None, "stopped"][number % 5],
        "toolCalls": {"search": {"calls": 2, "errors": number % 3}} if number % 2 else None,
        "tokenUsage": {"inputTokens": 100 * number, "outputTokens": number},
    }
    table.add_turn(1, 0.000001, 0.01 * number, at=at, **who, **facts)
    table.add_turn(
        5, None if number % 8 == 0 else 0.02, at=at + timedelta(minutes=2), **who, **facts
    )
    clicked = {"at": at + timedelta(minutes=1), **who}
    if number % 3 == 0:
        scores = judged(Correctness=number / 60) if number % 2 else judged()
        table.add_thumb(3, -1, reason="wrong", retryMessageId=4, **scores, **clicked)
    elif number % 5:
        table.add_thumb(3, -1 if number % 7 == 0 else 1, **clicked)
    if number % 4 == 1:
        table.add_signal(3, "copy" if number % 3 else "continue", **clicked)


def _add_recorded(table):
    """The time index has these too. Trino rounds the time of one down, and of the other up."""
    for message, microsecond in enumerate((123_400, 123_600)):
        Recorder(table.resource.name).record_answer(
            user_id="user-1",
            session_id="recorded",
            message_id=message,
            calls=[ModelCall(RECORDED, None, 0.25)],
            answered_at=ago(minutes=30).replace(microsecond=microsecond),
            outcome="completed",
        )
        table.add_thumb(message, session="recorded", at=ago(minutes=20))


def _add_regenerated(table):
    """A down before a midnight, and an up on the next attempt after it."""
    ids = {"user_id": "user-2", "session_id": "regenerated", "message_id": 1}
    for minutes, model, value in ((-30, "Straße", -1), (30, QUOTED, 1)):
        with time_machine.travel(MIDNIGHT + timedelta(minutes=minutes)):
            with Recorder(table.resource.name).answer(**ids, duration_ms=900) as answer:
                answer.add(anthropic(), model_id=model, cost_usd=0.25)
            clicks = Clicks(our_table().beside(table.resource.name), counters_on=True)
            clicks.record(MessageRef(**ids), ThumbChoice(value=value))


def _add_untidy_rows(table):
    model = {"modelInfo": {"modelId": "Straße"}}
    in_boise = (MIDNIGHT + timedelta(hours=2)).astimezone(timezone(timedelta(hours=-7)))
    spellings = [in_boise.isoformat(), Decimal(int(MIDNIGHT.timestamp()) * 1000), "0001-01-01"]
    for number, written in enumerate(spellings):
        who = {"user": f"untidy-{number}", "session": f"untidy-{number}"}
        table.add_cost(1, cost="$0.25", at=MIDNIGHT - timedelta(minutes=5), **who, **model)
        table.add_thumb(1, -1, updatedAt=written, GSI1SK=str(written), **who)
    for number, when in enumerate(["1970-01-01", "9999-12-31", f"{ago(days=-400):%F}", "soon"]):
        table.add_cost(1, cost=0.5, session=f"misdated-{number}", GSI_SK=f"C#{when}", **model)
    # The last that stays in its day, because Trino rounds to the millisecond.
    last_moment = {"session": "last-moment", "at": MIDNIGHT - timedelta(microseconds=501)}
    table.add_cost(1, cost=0.125, **last_moment, **model)
    table.add_thumb(1, -1, **last_moment)
    table.add_thumb(9, session="no-cost-row", at=MIDNIGHT)
    table.add_cost(None, cost=0.03, callKind="title", at=MIDNIGHT)
    table.add_cost(1, cost=0.04, session="headless-1", at=MIDNIGHT, **model)
