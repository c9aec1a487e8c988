"""A score row of version 1 must open in every later release. Never change this one."""

from datetime import UTC, datetime

from response_feedback.answers.scores import Score, ScoreId
from response_feedback.table.scores import Scores
from response_feedback.thumbs.thumb import MessageRef
from tests.support.snapshots import our_table

ROW_1 = {
    "PK": "USER#user-1",
    "SK": "ANSWER_SCORE#s1#msg_1",
    "GSI1PK": "ANSWERS#4",
    "GSI1SK": "2026-12-31T12:00:09.000000+00:00",
    "scoreNames": {"helpful", "resolved"},
    "scoreEntries": {
        "helpful@v2=0.8 2026-12-31T12:00:05.000000+00:00 2026-12-31T12:00:00.000000+00:00",
        "resolved=1 2026-12-31T12:00:09.000000+00:00",
    },
}


def test_it_opens_whole(table):
    def at(second):
        return datetime(2026, 12, 31, 12, 0, second, tzinfo=UTC)

    table.add(ROW_1)
    assert set(Scores(our_table()).of(MessageRef("user-1", "s1", "msg_1"))) == {
        Score(ScoreId("helpful", "v2"), 0.8, given_at=at(5), attempt_at=at(0)),
        Score(ScoreId("resolved"), 1, given_at=at(9)),
    }
