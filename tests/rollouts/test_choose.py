import asyncio
import json
import os
import sys
import threading
import time
from datetime import timedelta
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import Literal

import pytest
from pydantic import BaseModel

from response_feedback.aws_clients import client_for
from response_feedback.recorder import InvalidInput, Recorder
from response_feedback.recording import choosing
from response_feedback.state.assignment import Holdout
from response_feedback.table import keys
from tests.support import wire as faults
from tests.support.project import run as run_program
from tests.support.rollouts import NAME, started
from tests.support.rows import ago

LARGE, SMALL = object(), object()
USERS = [f"user-{number}" for number in range(4000)]


@pytest.fixture
def elapsed(monkeypatch):
    """Seconds that the cache believes to have passed."""
    clock = SimpleNamespace(seconds=0)
    clock.monotonic = lambda: time.monotonic() + clock.seconds
    monkeypatch.setattr(choosing, "time", clock)
    return clock


@pytest.fixture
def recorder(table):
    return Recorder(table.resource.name)


@pytest.fixture(params=["the recorder", "the route"])
def has_candidate(request, table):
    if request.param == "the route":
        arm = request.getfixturevalue("arm")
        return lambda: arm()["arm"] == "candidate"
    recorder = request.getfixturevalue("recorder")
    return lambda: chosen(recorder) is SMALL


def chosen(recorder, user="user-1", name=NAME):
    """Outside a block, so that nothing is written."""
    answer = recorder.answer(user_id=user, session_id="s1", message_id=3)
    return answer.choose(name, control=LARGE, candidate=SMALL)


def recorded(recorder, table, *names):
    with recorder.answer(user_id="user-1", session_id="s1", message_id=3) as answer:
        values = [answer.choose(name, control=LARGE, candidate=SMALL) for name in names]
    (row,) = (one for one in table.rows() if one["SK"].startswith("C#"))
    return values, row["modelInfo"]["recorded"].get("rollouts")


def candidates(run):
    return {user for user in USERS if run.mark_for(user, run.started_at).arm == "candidate"}


def test_raising_the_share_only_moves_people_to_the_candidate():
    run = started()
    first, second = candidates(run), candidates(run.advanced("byHand", "command", run.started_at))
    assert first < second
    assert (len(first), len(second)) == pytest.approx((400, 1000), rel=0.1)


def test_the_hash_is_the_same_in_every_process_and_release():
    assert sorted(candidates(started()) & set(USERS[:40])) == ["user-23", "user-34", "user-6"]


def test_runs_are_independent(rollout, store):
    for name in ("one", "two"):
        rollout("start", "--stages", "50%", name=name)
    one, two = (candidates(store.get(name).run) for name in ("one", "two"))
    rollout("roll-back", name="one")
    rollout("start", "--stages", "50%", name="one")
    again = candidates(store.get("one").run)
    assert (len(one & two), len(one & again)) == pytest.approx((1000, 1000), rel=0.2)


@pytest.mark.parametrize(
    ("action", "value", "marks"),
    [("pause", LARGE, None), ("roll-back", LARGE, None), ("keep", SMALL, {NAME: "1.2.kept"})],
)
def test_outside_a_trial_an_answer_is_in_neither_arm(
    begin, rollout, recorder, table, action, value, marks
):
    begin(stages="90%")
    rollout(action)
    assert recorded(recorder, table, NAME, "unknown") == ([value, LARGE], marks)


def test_an_answer_carries_the_arm_that_it_got_and_so_does_its_thumb(
    begin, recorder, table, token_api
):
    begin(stages="50%")
    (value, again), marks = recorded(recorder, table, NAME, " Cheaper-Model ")
    assert value is again
    assert marks == {NAME: f"1.1.{'candidate' if value is SMALL else 'control'}"}
    token_api.put()
    assert token_api.answers().json["thumbs"][0]["rollouts"] == marks


def test_state_is_read_once_in_30_seconds(begin, rollout, recorder, wire, elapsed):
    begin()
    rollout("keep")
    assert chosen(recorder) is SMALL
    rollout("roll-back")
    wire.reset()
    elapsed.seconds = 25
    assert (chosen(recorder), chosen(recorder, name="unknown"), wire.calls) == (SMALL, LARGE, [])
    elapsed.seconds = 30
    assert (chosen(recorder), wire.operations()) == (LARGE, ["Query"])


@pytest.mark.parametrize("seconds", [30, -3600], ids=["frozen", "frozen and set back"])
def test_a_roll_back_arrives_though_the_monotonic_clock_stood_still(
    stored, rollout, has_candidate, clock, seconds, monkeypatch
):
    monkeypatch.setattr(choosing, "WAIT_SECONDS", 10)
    stored(state="kept", share=1)
    assert has_candidate()
    rollout("roll-back")
    clock.shift(seconds)
    assert not has_candidate()


def test_a_read_that_was_in_flight_at_a_freeze_does_not_hide_a_roll_back(
    stored, rollout, recorder, wire, clock, monkeypatch
):
    stored(state="kept", share=1)
    was_answered, thawed = threading.Event(), threading.Event()

    def held_back(call):
        response = call.send()
        was_answered.set()
        thawed.wait()
        return response

    wire.inject(held_back, "Query")
    in_flight = recorder._shared.chooser.reading()
    was_answered.wait()
    rollout("roll-back")
    clock.shift(30)
    monkeypatch.setattr(choosing, "WAIT_SECONDS", 10)
    assert chosen(recorder) is LARGE
    thawed.set()
    in_flight.done.result()
    assert chosen(recorder) is LARGE


def test_a_kept_rollout_gives_a_new_process_the_candidate_though_reads_are_slow(
    stored, wire, request, monkeypatch
):
    stored(state="kept", share=1)
    monkeypatch.setattr(choosing, "WAIT_SECONDS", 0.01)
    wire.inject(faults.first(lambda: time.sleep(0.1)), "Query", times=faults.ALWAYS)
    assert chosen(request.getfixturevalue("recorder")) is SMALL
    assert request.getfixturevalue("arm")()["arm"] == "candidate"


@pytest.mark.parametrize("fault", ["hangs", "is denied"])
def test_a_recorder_is_made_though_the_state_table_fails_and_says_why_it_gives_control(
    stored, table, wire, monkeypatch, caplog, fault
):
    stored(state="kept", share=1)
    monkeypatch.setattr(choosing, "START_UP_SECONDS", 0.05)
    released = threading.Event()
    hung = faults.first(released.wait)
    wire.inject(hung if fault == "hangs" else faults.denied, "Query", times=faults.ALWAYS)
    recorder = Recorder(table.resource.name, strict=True)
    assert [chosen(recorder) for _ in range(3)] == [LARGE] * 3
    released.set()
    assert caplog.text.count(f"choose gives control, as the state of {NAME} is unknown") == 1


FORKING = """
import os, stat, sys
from response_feedback.recorder import Recorder

def sockets():
    return sum(stat.S_ISSOCK(os.fstat(n).st_mode) for n in range(3, 99) if is_open(n))

def is_open(number):
    return os.path.exists(f"/dev/fd/{number}")

recorder = Recorder(strict=True)
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
answer = recorder.answer(user_id="user-1", session_id="s1", message_id=3)
print(sockets(), answer.choose("cheaper-model", control="large", candidate="small"))
"""


def test_a_forked_worker_has_the_state_and_none_of_its_parents_connections(stored, table):
    stored(state="kept", share=1)
    our_client = client_for("dynamodb")
    body = json.dumps({"Items": our_client.scan(TableName=table.state.name)["Items"]}).encode()

    class KeepsConnectionsOpen(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), KeepsConnectionsOpen) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        environment = os.environ | {"AWS_ENDPOINT_URL_DYNAMODB": url}
        done = run_program(sys.executable, "-c", FORKING, env=environment)
        server.shutdown()
    assert done.stdout.split() == ["0", "small"]


def test_a_kept_rollout_outlasts_a_failing_table_and_its_holdout_still_ends(
    stored, recorder, wire, clock, caplog, monkeypatch
):
    monkeypatch.setattr(choosing, "WAIT_SECONDS", 10)
    stored(state="kept", share=1, holdout=Holdout(share=0.5, until=ago(days=-14)))
    sides = [chosen(recorder, user) for user in USERS[:20]]
    wire.inject(faults.denied, times=faults.ALWAYS)
    clock.shift(timedelta(days=13))
    assert (set(sides), [chosen(recorder, user) for user in USERS[:20]]) == ({LARGE, SMALL}, sides)
    clock.shift(timedelta(days=2))
    assert {chosen(recorder, user) for user in USERS[:20]} == {SMALL}
    assert "gives control" not in caplog.text


def test_a_lease_that_ends_between_reads_gives_control_at_once(stored, has_candidate, clock):
    stored(lease_until=ago(seconds=-20))
    assert has_candidate()
    clock.shift(21)
    assert not has_candidate()


@pytest.mark.parametrize(
    ("fields", "seconds", "is_kept"),
    [
        (lambda: {"lease_until": ago(hours=-2)}, 600, False),
        (lambda: {"lease_until": ago(seconds=-100)}, 100, False),
        (lambda: {"lease_until": ago(seconds=1)}, 0, False),
        (lambda: {"state": "kept", "share": 1}, 0, True),
        (lambda: {"state": "kept", "share": 1, "labels": ["another"]}, 0, False),
        (lambda: {"state": "kept", "holdout": Holdout(share=0.1, until=ago(hours=-1))}, 3600, True),
    ],
    ids=["running", "near its lease's end", "lapsed", "kept", "untested", "held out"],
)
def test_the_route_says_how_long_its_reply_can_stand_in(stored, arm, fields, seconds, is_kept):
    stored(**fields())
    reply = arm(candidateLabel="b")
    assert max(seconds - 10, 0) <= reply["usableSeconds"] <= seconds
    assert reply["keptMark"] == (f"{NAME}:1.1.kept|b" if is_kept else None)


def test_the_route_tells_an_unknown_state_from_a_roll_back(stored, arm, wire, clock, monkeypatch):
    monkeypatch.setattr(choosing, "WAIT_SECONDS", 10)
    stored(state="rolledBack", share=0)
    assert arm()["cause"] is None
    wire.inject(faults.denied, times=faults.ALWAYS)
    clock.shift(601)
    assert (arm()["arm"], arm()["cause"]) == ("control", "stateUnknown")


def test_a_failing_table_leaves_a_running_rollout_for_ten_minutes(
    stored, recorder, wire, elapsed, caplog
):
    stored()
    chosen(recorder)
    wire.reset()
    wire.inject(faults.denied, times=faults.ALWAYS)
    elapsed.seconds = 590
    assert (chosen(recorder), chosen(recorder), len(wire.calls)) == (SMALL, SMALL, 1)
    elapsed.seconds = 601
    assert (chosen(recorder), chosen(recorder)) == (LARGE, LARGE)
    assert caplog.text.count("is unknown") == 1


def test_a_hung_table_is_waited_for_once_and_its_late_answer_is_used(
    begin, rollout, recorder, wire, monkeypatch
):
    begin()
    rollout("keep")
    released, waits, wait = threading.Event(), [], choosing.wait
    monkeypatch.setattr(
        choosing, "wait", lambda on, seconds: (waits.append(seconds), wait(on, seconds))
    )
    wire.inject(faults.first(released.wait), "Query")
    assert [chosen(recorder, name=name) for name in (NAME, "other", NAME)] == [LARGE] * 3
    assert 0 < sum(waits) < 0.3
    released.set()
    recorder._shared.chooser.reading().done.result()
    assert chosen(recorder) is SMALL


def test_under_async_with_it_never_blocks_the_event_loop(begin, rollout, recorder, monkeypatch):
    begin()
    rollout("keep")
    monkeypatch.setattr(choosing, "WAIT_SECONDS", 10)
    monkeypatch.setattr(choosing, "wait", lambda *_: pytest.fail("It blocked."))

    async def reply():
        async with recorder.answer(user_id="u", session_id="s", message_id=1) as answer:
            return answer.choose(NAME, control=LARGE, candidate=SMALL)

    assert asyncio.run(reply()) is SMALL


def test_with_no_state_table_it_warns_once(table, caplog):
    del os.environ["FEEDBACK_STATE_TABLE"]
    recorder = Recorder(table.resource.name)
    assert [chosen(recorder), chosen(recorder)] == [LARGE, LARGE]
    assert caplog.text.count("Set FEEDBACK_STATE_TABLE") == 1


@pytest.mark.parametrize("name", ["what Ann asked", "", None, ".."])
def test_a_bad_name_gives_control_and_is_not_logged(recorder, table, caplog, name):
    assert chosen(recorder, name=name) is LARGE
    assert "must be 1 to 64 letters" in caplog.text
    assert "Ann" not in caplog.text
    with pytest.raises(InvalidInput):
        chosen(Recorder(table.resource.name, strict=True), name=name)


def test_a_row_from_a_later_release_gives_control_and_spares_the_others(
    begin, rollout, recorder, table
):
    for name in (NAME, "later"):
        begin(name)
        rollout("keep", name=name)
    row = table.state.get_item(Key={"PK": "ROLLOUTS", "SK": "NAME#later"})["Item"]
    table.state.put_item(Item=row | {"format": 2})
    assert (chosen(recorder), chosen(recorder, name="later")) == (SMALL, LARGE)
    assert "later release" in rollout("list").out
    assert rollout("start", name="later").code == rollout("check").code == 1


class OldAssignment(BaseModel):
    """This is all that an app on 0.3.0 reads, and how it chooses."""

    name: str
    run: int
    version: int
    salt: str
    state: Literal["running", "paused", "kept", "rolledBack", "undecided"]
    share: float | None

    def value_for(self, user):
        place = int.from_bytes(sha256(f"{self.salt}:{user}".encode()).digest()[:6]) / 2**48
        is_drawn = self.state == "running" and place < self.share
        return SMALL if is_drawn or self.state == "kept" else LARGE


def test_an_app_on_0_3_0_gives_each_user_the_same_side(
    stored, rollout, table, arm, elapsed, monkeypatch
):
    monkeypatch.setattr(choosing, "WAIT_SECONDS", 10)
    stored(share=0.5, lease_until=ago(hours=-2), labels=["(none)"])
    counts = []
    for action in ("check", "pause", "resume", "keep", "roll-back"):
        assert rollout(action).code == 0
        elapsed.seconds += 30
        row = table.state.get_item(Key={"PK": "ROLLOUTS", "SK": f"NAME#{NAME}"})["Item"]
        old, recorder = OldAssignment.model_validate_json(row["body"]), Recorder()
        sides = [old.value_for(user) for user in USERS[:20]]
        assert (row["format"], [chosen(recorder, user) for user in USERS[:20]]) == (1, sides)
        assert [SMALL if arm(user)["arm"] == "candidate" else LARGE for user in USERS[:20]] == sides
        counts.append(sides.count(SMALL))
    assert (0 < counts[0] < 20, counts[1], counts[3:]) == (True, 0, [20, 0])


def test_another_language_gets_the_same_arm_and_sends_its_mark_back(
    begin, rollout, recorder, token_api, arm
):
    begin(stages="50%")
    for number in range(12):
        given = arm(number)
        assert (given["arm"] == "candidate") == (chosen(recorder, number) is SMALL)
        marks = [given["mark"], arm(number, "unknown")["mark"]]
        assert token_api.post_answer(userId=number, marks=marks).status_code == 200
    rollout("check")
    stage = rollout("status", "--json").json()["stageTraffic"]
    assert stage["candidate"]["answers"] + stage["control"]["answers"] == 12
    refused = token_api.post_answer(marks=["what Ann asked"])
    assert (refused.status_code, "Ann" in refused.text) == (422, False)


BY_CONVERSATION = {"split_by": "conversation", "share": 0.0, "conversation_share": 0.5}


def test_one_users_conversations_get_both_sides_and_the_route_agrees(stored, table, arm):
    stored(**BY_CONVERSATION, salt="salt")
    recorder, sides = Recorder(table.resource.name, strict=True), set()
    for session in range(8):
        with recorder.answer(user_id="user-1", session_id=session, message_id=3) as answer:
            side = answer.choose(NAME, control="control", candidate="candidate", labels=("a", "b"))
        reply = arm(sessionId=session, controlLabel="a", candidateLabel="b")
        assert (reply["arm"], reply["splitBy"], reply["keptMark"]) == (side, "conversation", None)
        (row,) = table.rows(keys.recorded_prefix(str(session)))
        assert row["modelInfo"]["recorded"]["rollouts"] == {NAME: f"1.1.{side}"}
        sides.add(side)
    assert sides == {"control", "candidate"}


def test_a_client_that_names_no_session_is_on_neither_side_of_such_a_run(stored, arm):
    stored(**BY_CONVERSATION)
    replies = [arm(user) for user in USERS[:8]]
    assert {(one["arm"], one["mark"], one["keptMark"]) for one in replies} == {
        ("control", None, None)
    }


def test_the_session_makes_no_difference_to_a_run_that_is_split_by_user(stored, arm):
    stored(share=0.5)
    replies = [arm(), *(arm(sessionId=session) for session in range(8))]
    assert len({one["mark"] for one in replies}) == 1
    assert (replies[0]["splitBy"], arm(name="unknown")["splitBy"]) == ("user", None)
