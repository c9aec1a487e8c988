from datetime import UTC, datetime
from functools import partial

from response_feedback_cli.local.gateway import gateway


def entries(table):
    return [entry.split() for row in table.rows("ANSWER_SCORE#") for entry in row["scoreEntries"]]


def test_a_score_needs_only_an_update_and_no_answer_or_session(token_api, table, wire):
    reply = token_api.post_score(name=" Helpful", value=0.8, version=2)
    assert (reply.status_code, wire.operations()) == (204, ["UpdateItem"])
    assert [row["SK"] for row in table.rows()] == ["ANSWER_SCORE#s1#3"]
    assert [(entry[0], len(entry)) for entry in entries(table)] == [("helpful@2=0.8", 2)]


def test_it_can_name_its_attempt_in_any_zone(token_api, table):
    token_api.post_score(value=False, answeredAt="2026-03-01T14:00:00.250+02:00")
    ((named, _, attempt),) = entries(table)
    expected = datetime(2026, 3, 1, 12, 0, 0, 250_000, UTC)
    assert (named, datetime.fromisoformat(attempt)) == ("helpful=0", expected)


BAD_BODIES = [
    ({"explanation": "Ann was misled"}, "body: holds a key that is not allowed"),
    ({"Ann was misled": 1}, "body: holds a key that is not allowed"),
    ({"name": "Ann was misled"}, "name: must be 1 to 64 letters"),
    ({"version": "Ann was misled"}, "version: must be 1 to 64 letters"),
    *(({"value": one}, "value: must be true or") for one in ("Ann", "1", None, 5, -1, 10**400)),
    ({"answeredAt": "2026-03-01T14:00:00"}, "answeredAt: "),
    ({"sessionId": "headless-Ann"}, "sessionId: nobody can rate"),
]


def test_bad_input_is_named_and_never_repeated(token_api, wire, subtests):
    for wrong, named in BAD_BODIES:
        with subtests.test(f"{wrong!r:.60}"):
            reply = token_api.post_score(**wrong)
            assert (reply.status_code, wire.calls) == (422, [])
            assert reply.json["detail"].startswith(named)
            assert "Ann" not in reply.text


def test_a_preview_gets_no_row(token_api, wire):
    assert (token_api.post_score(sessionId="preview-1").status_code, wire.calls) == (204, [])


def test_a_twenty_first_name_is_refused_and_the_others_can_still_change(token_api, table):
    statuses = [token_api.post_score(name=f"n{number}").status_code for number in (*range(21), 0)]
    assert statuses == [204] * 20 + [422, 204]


def test_it_is_served_beside_the_host_whose_messages_have_numbers(host, table, session):
    post = partial(gateway(allow_recording=True).test_client().post, "/scores")
    body = {"userId": "user-1", "sessionId": "s1", "name": "helpful", "value": 1}
    assert [post(json=body | {"messageId": one}).status_code for one in (3, "m3")] == [204, 422]
    assert (len(entries(table)), table.rows("S#")) == (1, [session])
