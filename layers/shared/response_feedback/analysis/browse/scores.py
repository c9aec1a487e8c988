"""The scores of the answers that a list shows, read live and placed as the snapshot places them."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import UTC
from typing import NamedTuple

from response_feedback.analysis.engine import new_engine
from response_feedback.analysis.load.live_scores import Conversation, scored_conversation
from response_feedback.analysis.load.relation import rows_from
from response_feedback.answers.calls import SessionCalls
from response_feedback.answers.stored_maps import scores_in
from response_feedback.answers.turns import JoinedCalls, SessionTurns
from response_feedback.background import in_background
from response_feedback.deadline import deadline, seconds_left
from response_feedback.errors import TableUnavailable
from response_feedback.observability import degraded
from response_feedback.snapshot.columns import ANSWER, ONE_ANSWER_PER, SCORE
from response_feedback.snapshot.records import UserRecords
from response_feedback.snapshot.rows import Row, rows_of
from response_feedback.snapshot.scoring import scores_by_attempt
from response_feedback.table.live_thumbs import JOINS_AT_ONCE
from response_feedback.table.stamps import RatedAnswer
from response_feedback.table.table import Table

AnswerScores = dict[str, float] | None  # None if they are not known.
_PLACES_A_SCORE = (*ONE_ANSWER_PER, "kind", "answer_scores", "rated_at")


class _Found(NamedTuple):
    rows: list[Row]
    # The attempt that each thumb rates, by its place in the list. It is left out if it has no
    # score, and is None if its cost rows are missing, so that its scores cannot be placed.
    attempts: dict[int, JoinedCalls | None]


def scores_of(table: Table, answers: Sequence[RatedAnswer], seconds: float) -> list[AnswerScores]:
    """It takes a query for each conversation, and one more for each that has a score."""
    conversations: dict[Conversation, dict[int, RatedAnswer]] = defaultdict(dict)
    for place, answer in enumerate(answers):
        conversations[answer.thumb.message.user_id, answer.thumb.message.session_id][place] = answer
    listed = list(conversations.items())
    with deadline(seconds):
        found = _read(table, listed)
    placed = _placed([row for one in found.values() for row in one.rows])

    scores: list[AnswerScores] = [None] * len(answers)
    for number, (_, attempts) in found.items():
        for place in listed[number][1]:
            if place not in attempts:
                scores[place] = {}
            elif attempt := attempts[place]:
                at = attempt.turn.answered_at.astimezone(UTC).replace(tzinfo=None)
                scores[place] = scores_in(placed.get((number, str(attempt.indexes[-1]), at), ""))
    return scores


def _read(
    table: Table, conversations: Sequence[tuple[Conversation, dict[int, RatedAnswer]]]
) -> dict[int, _Found]:
    """Those that there was no time for are left out. Any other failure is an outage."""
    waiting, found = deque(enumerate(conversations)), {}

    def taken() -> Iterator[tuple[int, tuple[Conversation, dict[int, RatedAnswer]]]]:
        while seconds_left():
            try:
                yield waiting.popleft()
            except IndexError:
                return

    def work() -> None:
        try:
            for number, (conversation, answers) in taken():
                found[number] = _found_in(table, conversation, number, answers)
        except TableUnavailable:
            waiting.clear()
            if seconds_left():
                raise

    try:
        for worker in [in_background(work) for _ in range(JOINS_AT_ONCE)]:
            worker.result()
    finally:
        waiting.clear()  # On Ctrl+C, the workers take no more.
    if len(found) < len(conversations):
        degraded("scores in a list of thumbs", "Its time ran out.")
    return found


def _found_in(
    table: Table, conversation: Conversation, number: int, answers: dict[int, RatedAnswer]
) -> _Found:
    if not (records := scored_conversation(table, conversation)):
        return _Found([], {})
    _, session_id = conversation
    turns = SessionTurns(session_id, SessionCalls(records.calls))
    scored = {one.message.message_id for one in records.scores}
    attempts, wanted = {}, set()
    for place, (thumb, _) in answers.items():
        attempt = turns.seen_by(thumb)
        # A host's turn can span several messages, and be rated at one and scored at another.
        if its := scored.intersection(attempt.indexes if attempt else [thumb.message.message_id]):
            attempts[place] = attempt
            wanted |= its
    records.scores = [one for one in records.scores if one.message.message_id in wanted]
    rows = rows_of(UserRecords(str(number), {session_id: records})) if wanted else ()
    return _Found([{name: row.get(name) for name in _PLACES_A_SCORE} for row in rows], attempts)


def _placed(rows: Sequence[Row]) -> dict[tuple[object, ...], str]:
    if not rows:
        return {}
    with new_engine() as engine:
        engine.table("found", rows_from(engine, "scores.jsonl", rows))
        placed = scores_by_attempt(*(f"FROM found WHERE kind = '{one}'" for one in (SCORE, ANSWER)))
        found = engine.rows(
            "SELECT rater, coalesce(message_id::varchar, message_text_id), answered_at, "
            f"answer_scores FROM ({placed})"
        )
    return {tuple(attempt): entries for *attempt, entries in found}
