"""Scores, drops and an author's figures are the same from a snapshot as from the index."""

from tests.support.client import Client
from tests.support.rows import a_completed_week, ago, judged


def test_judged_scores_are_swept_and_a_newer_click_replaces_its_own(table, snapshot):
    for index, score in ((1, 0), (3, 0.5), (5, 1)):
        table.add_turn(index, 0.01, modelInfo={"modelId": "a"})
        table.add_thumb(index, -1, **judged(Correctness=score))

    def scores():
        return snapshot.report()["arms"]["model"][0]["evaluations"]

    live = scores()
    snapshot.make()
    assert scores() == live == {"judged": 3, "byEvaluator": {"Correctness": {"n": 3, "mean": 0.5}}}
    table.add_thumb(1, -1, at=ago(seconds=1), **judged(Correctness=0.75))
    assert scores() == {"judged": 3, "byEvaluator": {"Correctness": {"n": 3, "mean": 0.75}}}


def test_a_drop_is_found_without_reading_old_thumbs_from_the_index(table, snapshot, wire, clock):
    clock.move_to(ago(), tick=False)
    table.add_rated("before", up=24, appVersion="1", at=ago(days=10))
    table.add_rated("after", down=24, appVersion="2")
    live = Client().watch().json
    snapshot.make()
    read = []
    wire.on_landed = lambda call, answer: read.extend(answer["Items"])

    swept = Client().watch().json

    assert swept["incidents"] == live["incidents"] != []
    assert {item["SK"]["S"] for item in read} <= {"F#after#1"}


def test_an_authors_own_thumb_is_left_out_of_a_snapshot_too(table, snapshot):
    table.add_rated("a", up=4, down=2, turnAgentId="research", at=a_completed_week())
    table.add_cost(turnAgentId="research", at=a_completed_week())
    table.add_thumb(at=a_completed_week())
    live = Client().agent().json
    snapshot.make()
    assert (Client().agent().json, live["thisMonth"]["n"]) == (live, 6)
