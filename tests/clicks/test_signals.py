def test_a_signal_is_counted_on_its_own_row(api, table, session):
    assert [api.signal("copy").status_code for _ in range(2)] == [204, 204]

    (row,) = table.rows("F#")
    assert row.keys() - {"updatedAt", "ttl"} == {
        *("PK", "SK", "GSI_PK", "GSI_SK", "sessionId", "userId", "messageId"),
        *("signal", "kind", "count"),
    }
    assert (row["SK"], row["GSI_SK"], row["count"]) == ("F#s1#3#copy", "F#3#copy", 2)
    assert table.counts() is None


def test_any_other_signal_is_422(api, table, session, subtests):
    for body in [{"kind": "paste"}, {"kind": "copy", "text": "x"}, {}]:
        with subtests.test(f"{body!r:.60}"):
            assert api.call("POST", "/sessions/s1/messages/3/signals", json=body).status_code == 422
            assert table.rows("F#") == []


def test_the_profile_counts_messages_not_clicks(api, session):
    for kind, message in [("copy", 1), ("copy", 1), ("copy", 3), ("continue", 3)]:
        api.signal(kind, message=message)

    profile = api.profile().json
    assert profile["feedback"]["implicit"] == {"copied": 2, "continued": 1}
    assert (profile["feedback"]["up"], profile["dataCoverage"]["feedback"]) == (0, False)


def test_signals_leave_the_fallback_to_the_counters_on(api, table):
    table.add_session(thumbsUp=2, thumbsDown=1)
    api.signal()
    feedback = api.profile().json["feedback"]
    assert (feedback["up"], feedback["down"], feedback["unjoined"]) == (2, 1, 3)


def test_withdrawing_a_thumb_leaves_the_signal(api, table, session):
    api.signal()
    api.put()
    api.delete()
    assert [row["SK"] for row in table.rows("F#") if "GSI_SK" in row] == ["F#s1#3#copy"]
