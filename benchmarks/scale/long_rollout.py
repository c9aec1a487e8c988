"""A synthetic app that uses the recorder, on day 30 of a rollout that gives half the candidate."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from benchmarks.scale.answers import ARMS, SCORE, Answers
from benchmarks.scale.deployment import (
    Answer,
    Deployment,
    LastWrite,
    answers_of,
    score_row,
    stamped_thumb,
)
from benchmarks.scale.processes import NOW, RUNS_EVERY
from response_feedback.analysis.sql import literal
from response_feedback.answers.marks import Mark
from response_feedback.answers.stored_maps import as_text
from response_feedback.duck import database
from response_feedback.recording.cost_row import Spent, cost_row
from response_feedback.recording.inputs import Facts, Message
from response_feedback.recording.writing.answer_row import AnswerRow
from response_feedback.recording.writing.session_row import SessionRows
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.settings import Settings
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback.state.records import FORMAT_VERSION
from response_feedback.table import keys
from response_feedback.table.values import Item
from response_feedback_cli.demo.host_rows import as_item

DAYS = 30
STARTED_AT = NOW - timedelta(days=DAYS)
SCORED_AFTER = timedelta(seconds=10)


def _run(**more: str) -> Run:
    # With a single stage, the stage's traffic is every answer of the run.
    asked = AskedTerms.model_validate({"stages": "50%", "hold": f"{DAYS + 1}d", **more})
    terms = asked.fixed(Settings(), STARTED_AT)
    return Run.started("new-prompt", terms, "salt", "command", STARTED_AT, last=None)


RUN, RUN_BY_SCORE = _run(), _run(decideBy=SCORE)
# The recorder knows of no agent switches and no compaction.
_RECORDED_ARMS = {**ARMS, "agent_switched": [False], "calls_since_compaction": [None]}
_OF_A_THUMB = ("thumb", "reason", "rated_at", "retry_message_id", "rework_usd")
_TRUTH_FILE = "truth.json"

CountsByArm = dict[str, Counter[str]]  # Each arm has its "answers" and its "thumbs".


def swept_at(segment: int) -> datetime:
    """Each of the day's runs swept one segment, apart from the last, which is the benchmark's."""
    return NOW - (segment + 2) * RUNS_EVERY


def write(app: Deployment, *, is_scored: bool = False) -> None:
    answers = Answers(
        app.size, NOW, _RECORDED_ARMS, lambda user: _as_text(_mark_of(user)), is_scored
    )

    def as_swept(segment: int, key: Key) -> str:
        until = literal(swept_at(segment))
        columns = (
            f"CASE WHEN rated_at < {until} THEN {name} END AS {name}" for name in _OF_A_THUMB
        )
        was_scored = f"answered_at < {literal(swept_at(segment) - SCORED_AFTER)}"
        replaced = [*columns, f"CASE WHEN {was_scored} THEN answer_scores END AS answer_scores"]
        return f"""
            SELECT * REPLACE ({", ".join(replaced)}) FROM ({answers.in_segment(segment, key)})
            WHERE answered_at < {until}
        """

    key = app.write_snapshot(as_swept, swept_at)
    so_far = [
        f"FROM ({answers.in_segment(segment, key)}) WHERE answered_at <= {literal(NOW)}"
        for segment in range(SEGMENTS)
    ]
    app.write_items(_newest_items(so_far, key))
    (app.folder / _TRUTH_FILE).write_text(json.dumps(_counted(so_far)))


def counts_by_arm(app: Deployment) -> CountsByArm:
    counted: CountsByArm = json.loads((app.folder / _TRUTH_FILE).read_text())
    return counted


def state_items(run: Run) -> Iterator[Item]:
    record = {
        "PK": keys.ROLLOUTS,
        "SK": f"NAME#{run.name}",
        "format": FORMAT_VERSION,
        "revision": "first",
        "body": run.model_dump_json(by_alias=False),
    }
    yield as_item(record)


def _newest_items(queries: list[str], key: Key) -> Iterator[Item]:
    """A reader may look further back than the oldest segment, and must pay for what it finds."""
    oldest_sweep = swept_at(SEGMENTS - 1)
    answers_from, thumbs_from = (oldest_sweep - timedelta(hours=hours) for hours in (2, 25))
    is_new = f"answered_at >= {literal(answers_from)} OR rated_at >= {literal(thumbs_from)}"
    with database() as db:
        for answer in answers_of(db, (f"{query} AND ({is_new})" for query in queries), key):
            if answer["answered_at"] >= answers_from:
                yield _recorded(answer)
                if answer["answer_scores"]:
                    yield score_row(answer, answer["answered_at"] + SCORED_AFTER)
            if answer["thumb"] and answer["rated_at"] <= NOW:
                yield stamped_thumb(answer)


def _recorded(answer: Answer) -> Item:
    message = Message(**{name: answer[name] for name in ("user_id", "session_id", "message_id")})
    # A fact that the recorder and the snapshot call by one name needs no mention here.
    alike = {name: answer[name] for name in Facts.model_fields if answer.get(name) is not None}
    facts = Facts(agent_id=answer["agent"], **alike)
    tokens = {"inputTokens": answer["input_tokens"], "outputTokens": answer["output_tokens"]}
    calls = [Spent(answer["model"], tokens, answer["cost_usd"])]
    row = cost_row(message, facts, calls, is_attempt=True, marks=[_mark_of(message.user_id)])
    table = LastWrite(answer["answered_at"])
    AnswerRow(table, SessionRows(table), message, "0", answer["answered_at"]).write(row)
    return table.item


def _counted(queries: list[str]) -> CountsByArm:
    counts: CountsByArm = {"candidate": Counter(), "control": Counter()}
    sums = f"split_part(rollouts, '.', -1), count(*), count(*) FILTER (rated_at <= {literal(NOW)})"
    with database() as db:
        for query in queries:
            rows = db.connection.execute(f"SELECT {sums} {query} GROUP BY 1").fetchall()
            for arm, answers, thumbs in rows:
                counts[arm].update(answers=answers, thumbs=thumbs)
    return counts


def _mark_of(user_id: str) -> Mark:
    mark = RUN.mark_for(user_id, RUN.started_at)
    assert mark, "A running rollout marks every user."
    return mark


def _as_text(mark: Mark) -> str | None:
    return as_text({mark.name: mark.code})
