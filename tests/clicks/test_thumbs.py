import os
from datetime import UTC, datetime, timedelta
from unittest.mock import ANY

import pytest

from response_feedback.table.feedback_codec import encode_signal, encode_thumb
from response_feedback.thumbs.thumb import REASONS, MessageRef, StoredSignal, StoredThumb
from tests.support.client import Client
from tests.support.rows import ago
from tests.support.wire import ALWAYS, denied, empty_page, small_pages, throttled, unreachable

PATH = "/sessions/s1/messages/3/feedback"


def test_a_thumb_is_stored_in_the_hosts_shape(api, table, session):
    reply = api.put(-1, reason="wrong")

    at = reply.json["updatedAt"]
    assert (reply.status_code, reply.json) == (
        200,
        {"value": -1, "reason": "wrong", "updatedAt": at},
    )
    assert at.endswith("+00:00")
    assert table.rows("F#") == [
        {
            "PK": "USER#user-1",
            "SK": "F#s1#3",
            "GSI_PK": "SESSION#s1",
            "GSI_SK": "F#3",
            "GSI1PK": "FEEDBACK#down",
            "GSI1SK": at,
            "sessionId": "s1",
            "userId": "user-1",
            "messageId": 3,
            "value": -1,
            "reason": "wrong",
            "signal": "explicit",
            "updatedAt": at,
            "requestedAt": ANY,
            "firstClicks": [{"value": -1, "reason": "wrong", "updatedAt": at, "more": []}],
            **dict.fromkeys(["replacedValue", "replacedReason", "replacedAt"]),
            "ttl": int((datetime.fromisoformat(at) + timedelta(days=365)).timestamp()),
        }
    ]


def test_each_reason_is_accepted_with_either_value(api, session):
    for value in (1, -1):
        assert [api.put(value, reason=reason).json["reason"] for reason in REASONS] == [*REASONS]


def test_a_second_click_replaces_the_first_and_drops_an_omitted_reason(api, table, session):
    api.put(-1, reason="length")
    api.put(1)

    (row,) = table.rows("F#")
    assert (row["value"], row["GSI1PK"], "reason" in row) == (1, "FEEDBACK#up", False)


def clicked(**when):
    return {"x-clicked-at": str(int(ago(**when).timestamp() * 1000))}


def test_a_click_that_arrives_after_a_later_one_changes_nothing(api, table, session):
    api.put(-1, headers=clicked(seconds=2))

    assert api.put(1, headers=clicked(seconds=3)).json["value"] == -1
    assert api.delete(headers=clicked(seconds=3)).status_code == 409
    assert [row["value"] for row in table.rows("F#")] == [-1]


@pytest.mark.parametrize(("days", "seconds"), [(400, 60), (-400, -60)])
def test_a_wrong_clock_moves_a_click_by_at_most_a_minute(api, table, session, days, seconds):
    api.put(1, headers=clicked(days=days))

    (row,) = table.rows("F#")
    assert float(row["requestedAt"]) / 1000 == pytest.approx(
        ago(seconds=seconds).timestamp(), abs=20
    )


def test_a_time_that_is_no_number_is_refused_and_not_quoted(api, table, session):
    reply = api.put(1, headers={"x-clicked-at": "my secret"})

    assert (reply.status_code, table.rows("F#")) == (422, [])
    assert reply.json["detail"] == "X-Clicked-At: must be a time in milliseconds since 1970"


def test_the_retry_link_is_echoed_and_kept_by_later_thumbs(api, session):
    assert api.put(-1, retryMessageId=0).json["retryMessageId"] == 0
    assert api.put(1).json["retryMessageId"] == 0
    assert api.thumbs().json["feedback"]["3"]["retryMessageId"] == 0


def test_attributes_that_we_do_not_own_survive(api, table, session):
    table.add_thumb(evaluation={"evaluators": ["judge"]})
    api.put(-1)
    assert table.rows("F#")[0]["evaluation"] == {"evaluators": ["judge"]}


def test_withdrawing_is_204_with_or_without_a_row(api, table, session):
    api.put()
    assert [(reply.status_code, reply.data) for reply in (api.delete(), api.delete())] == [
        (204, b"")
    ] * 2
    assert api.thumbs().json == {"feedback": {}}


@pytest.mark.parametrize(("sent", "index"), [("0", "0"), ("007", "7"), ("999999999", "999999999")])
def test_an_index_has_one_spelling_in_the_table(api, table, session, sent, index):
    api.put(message=sent)
    assert table.rows("F#")[0]["SK"] == f"F#s1#{index}"


BAD_BODIES = [
    ('{"value": 1, "reason": "SECRET"}', "reason"),
    ('{"value": 1, "SECRET": 1}', "key that is not allowed"),
    ('{"value": 1, "retry_message_id": 4}', "key that is not allowed"),
    ('{"value": 1, "retryMessageId": "SECRET"}', "retryMessageId"),
    *((f'{{"value": 1, "retryMessageId": {n}}}', "retryMessageId") for n in (-1, "true", 10**9)),
    *((f'{{"value": {v}}}', "value") for v in (0, 5, "true", '"1"', "1.0", "null", '"SECRET"')),
    ("{}", "value"),
    ('{"value": SECRET', "JSON"),
    (b"\xff\xfeSECRET", "JSON"),
    ('["SECRET"]', "body"),
    ("[" * 2000, "JSON"),
    ("", "JSON"),
]


def test_any_other_body_is_422_and_is_not_repeated(api, table, session, logs, subtests):
    for body, cause in BAD_BODIES:
        with subtests.test(f"{body!r:.60}"):
            reply = api.call("PUT", PATH, data=body)

            assert reply.status_code == 422
            assert cause in reply.json["detail"]
            assert "SECRET" not in reply.text + str(logs())
            assert table.rows("F#") == []


def test_an_index_must_be_at_most_nine_plain_digits(api, session, subtests):
    for index in ["-1", "1.0", "1e3", "+1", "1_0", "٣", "1%0A", "x", "1234567890"]:
        with subtests.test(f"{index!r:.60}"):
            assert {api.put(message=index).status_code, api.delete(message=index).status_code} == {
                422
            }


def test_a_session_id_cannot_reach_into_a_key(api, subtests):
    for session_id in ["s1%233", "a%20b", "é", "s1%0A", "a" * 129, "..."]:
        with subtests.test(f"{session_id!r:.60}"):
            calls = (api.put, api.delete, api.signal, api.thumbs, api.profile)
            assert {call(session=session_id).status_code for call in calls} == {422}


def test_punctuation_in_a_session_id_works_everywhere(api, host, table, command):
    session_ids = "tui.2026", "a:b", "+1@x=~", "..a"
    for session_id in session_ids:
        conversation = host.conversations.start("user-1", session_id, "A title")
        host.conversations.add_turn(conversation, "A question", "An answer", "full")
        where = {"session": session_id}

        thumb = api.put(-1, message=1, **where).json

        assert api.messages(**where).json["messages"][1]["metadata"]["feedback"] == thumb
        assert api.profile(**where).json["feedback"]["byTurnClass"]["full"]["down"] == 1
        checked = command("reconcile", f"--session={session_id}", "--json").json()
        assert checked["sessionsChecked"] == 1
    assert api.fleet().json["coverage"]["joined"] == len(session_ids)


@pytest.mark.parametrize(("turns", "limit"), [(0, 100), (40, 140), (None, 2000)])
def test_a_full_session_takes_no_new_thumb_but_its_own_can_change(api, table, wire, turns, limit):
    table.add_session(messageCount=turns, thumbsUp=limit - 8, thumbsDown=7)
    assert api.put(1, message=1).status_code == 200

    wire.reset()
    refused = api.put(-1, message=2)

    why = ["GetItem"] if os.environ.get("CONFINE_ATTRIBUTES") else []  # Its failure has no row.
    assert (refused.status_code, wire.operations()) == (422, ["GetItem", "UpdateItem", *why])
    assert "more thumbs than" in refused.json["detail"]
    assert [row["SK"] for row in table.rows("F#")] == ["F#s1#1"]
    clicks = api.put(-1, message=1), api.delete(message=1), api.put(-1, message=2)
    assert [click.status_code for click in clicks] == [200, 204, 200]


def test_the_body_limit_is_4_kb(api, session):
    sizes = (4096, 4097)
    replies = [api.call("PUT", PATH, data='{"value": 1}'.ljust(size)) for size in sizes]
    assert [reply.status_code for reply in replies] == [200, 413]


@pytest.mark.parametrize(
    "change",
    [
        {"reason": "the answer was rude"},
        {"value": 5},
        {"value": True},
        {"retry_message_id": "see above"},
        {"message": MessageRef("user-1", "free text", 3)},
    ],
)
def test_the_codec_refuses_what_the_request_model_would(change):
    thumb = StoredThumb(MessageRef("user-1", "s1", 3), 1, None, None, datetime.now(UTC))
    with pytest.raises(ValueError, match="only known codes"):
        encode_thumb(thumb._replace(**change))


def test_the_codec_refuses_an_unknown_signal():
    with pytest.raises(ValueError, match="only known codes"):
        encode_signal(StoredSignal(MessageRef("user-1", "s1", 3), "text"), datetime.now(UTC))


def test_missing_deleted_and_foreign_sessions_look_alike(api, table):
    table.add_session("flagged", deleted=True)
    table.add_session("status", status="deleted")
    table.add_session("legacy", SK="S#DELETED#2026-01-01T00:00:00Z#legacy", deleted=True)
    table.add_session("foreign", user="user-2")

    replies = {
        (reply.status_code, reply.text)
        for session_id in ("missing", "flagged", "status", "legacy", "foreign")
        for call in (api.put, api.delete, api.signal, api.thumbs)
        for reply in [call(session=session_id)]
    }
    assert replies == {(404, '{"detail":"Session not found."}')}
    assert table.rows("F#") == []


def test_an_archived_session_can_be_rated(api, table):
    table.add_session(status="archived")
    assert api.put().status_code == 200


def test_preview_sessions_echo_and_touch_nothing(api, wire):
    preview = {"session": "preview-1"}
    assert api.put(-1, reason="other", **preview).json["reason"] == "other"
    assert (api.delete(**preview).status_code, api.signal(**preview).status_code) == (204, 204)
    assert api.thumbs(**preview).json == {"feedback": {}}
    assert wire.calls == []


@pytest.mark.parametrize("off", ["false", " FALSE "])
def test_the_kill_switch_answers_its_exact_404_without_any_call(host, session, wire, off):
    api = Client(RESPONSE_FEEDBACK_ENABLED=off)
    for reply in (
        api.put(),
        api.delete(),
        api.signal(),
        api.thumbs(),
        api.put(session="preview-1"),
    ):
        assert (reply.status_code, reply.json) == (404, {"detail": "Not found"})
    assert (wire.calls, host.seen) == ([], [])
    assert (api.profile().status_code, api.fleet().status_code) == (200, 200)


@pytest.mark.parametrize("still_on", ["0", "no", ""])
def test_only_false_switches_off(host, session, still_on):
    assert Client(RESPONSE_FEEDBACK_ENABLED=still_on).put().status_code == 200


@pytest.mark.parametrize("fault", [throttled, unreachable, denied])
def test_a_table_outage_is_503(api, session, wire, fault):
    wire.inject(fault, times=ALWAYS)
    replies = [api.put(), api.delete(), api.signal(), api.thumbs(), api.profile(), api.fleet()]
    assert {reply.status_code for reply in replies} == {503}


@pytest.mark.parametrize(("name", "cause"), [("", "FEEDBACK_TABLE"), ("gone", "ResourceNotFound")])
def test_no_table_is_503_and_names_the_cause(host, name, cause):
    reply = Client(DYNAMODB_SESSIONS_METADATA_TABLE_NAME=name).put()
    assert reply.status_code == 503
    assert cause in reply.json["detail"]


def test_readers_skip_signals_expired_and_broken_rows(api, table, session, metrics):
    table.add_thumb(0, signal=None)  # An early thumb has no signal.
    table.add_thumb(1, -1, reason="free text")
    table.add_thumb(2, ttl=int(ago(seconds=1).timestamp()))
    table.add_thumb(4, value=5)
    table.add_thumb(5, value="up")
    table.add_thumb(6, updatedAt="free text")
    table.add_thumb(7, messageId="seven")
    table.add_thumb(8, signal="implicit")
    table.add_thumb(9, session="s10")
    table.add_thumb(9, user="user-2")
    api.signal()

    feedback = api.thumbs().json["feedback"]

    assert {index: sorted(thumb) for index, thumb in feedback.items()} == {
        "0": ["updatedAt", "value"],
        "1": ["updatedAt", "value"],
    }
    assert [record["SkippedRows"] for record in metrics("SkippedRows")] == [[5]]


def test_readers_follow_every_page_even_an_empty_one(api, table, session, wire):
    for index in range(5):
        table.add_thumb(index)
    wire.inject(empty_page, "Query")
    assert len(api.thumbs().json["feedback"]) == 5
    wire.inject(small_pages, "Query", times=ALWAYS)
    assert len(api.thumbs().json["feedback"]) == 5
    assert api.profile().json["feedback"]["up"] == api.fleet().json["totals"]["up"] == 5


def test_own_thumbs_are_read_consistently_from_the_base_table(api, session, wire):
    api.thumbs()
    assert [call.parameters.get("ConsistentRead") for call in wire.calls] == [True, True]


def test_a_confined_click_makes_no_more_calls_unless_it_must_read_a_retry_link(
    host, table, session, wire
):
    api = Client(CONFINE_ATTRIBUTES="true")

    def calls_for(value, **body):
        wire.reset()
        reply = api.put(value, **body)
        return len(wire.calls), reply.json.get("retryMessageId"), table.counts()

    assert [calls_for(1), calls_for(1), calls_for(-1, retryMessageId=4), calls_for(1)] == [
        (3, None, (1, 0)),
        (2, None, (1, 0)),
        (3, 4, (0, 1)),
        (5, 4, (1, 0)),
    ]
