"""Check each line's cells, which takes no read of the table."""

from collections.abc import Iterator
from typing import NamedTuple

from response_feedback.answers.scores import ScoreId, score_value
from response_feedback.thumbs.thumb import SESSION_ID_RULE, MessageId, can_be_rated, can_hold_thumbs
from response_feedback_cli.score_import.cells import (
    has_no_value,
    message_ids_in,
    number_in,
    unquoted,
)
from response_feedback_cli.score_import.columns import ANSWERED_AT, Columns
from response_feedback_cli.score_import.faults import Faults, LineFault
from response_feedback_cli.score_import.sheet import MESSAGE, SESSION, Line, Sheet


class ScoredLine(NamedTuple):
    number: int
    session_id: str
    message_ids: list[MessageId]  # Each that its cell could mean, the likeliest first.
    answered_at: str  # As it is written, or empty.
    scores: list[tuple[ScoreId, float]]


def scored_lines(sheet: Sheet, columns: Columns, faults: Faults) -> Iterator[ScoredLine]:
    """A line with no score is passed over, whatever else it has."""
    first_named = next(place for place, heading in enumerate(sheet.headings) if heading)
    # A data frame's index has no heading either, but comes first.
    expected = {place for place, heading in enumerate(sheet.headings) if heading}
    expected |= set(range(first_named))
    expected |= {one.number - 1 for one in columns.skipped if one.why == "ignored"}
    for line in sheet.lines:
        try:
            if not line.cells.keys() <= expected:
                raise LineFault(
                    "a cell is under no heading. Where commas part the cells, a decimal comma "
                    'needs quotes, as in "0,8".'
                )
            if scores := list(_scores_on(line, columns, faults)):
                yield _with_ids(line, columns, scores)
        except LineFault as fault:
            faults.add(str(fault), line.number)


def _scores_on(line: Line, columns: Columns, faults: Faults) -> Iterator[tuple[ScoreId, float]]:
    for place, score in columns.scores.items():
        if place not in line.cells or has_no_value(line.cells[place]):
            continue
        number = number_in(line.cells[place])
        try:
            yield score, score_value(number)
        except ValueError as rule:
            mend = "Empty the cell to give no score."
            if number is not None:
                mend = "For a scale of 1 to 5, give (score - 1) / 4. For a percentage, write 80%."
            leave_out = f"If the column is no score, add --ignore {place + 1}."
            faults.add(f"{score.text} {rule}. {mend} {leave_out}", line.number)


def _with_ids(line: Line, columns: Columns, scores: list[tuple[ScoreId, float]]) -> ScoredLine:
    def cell(name: str) -> str:
        found = {line.cells[place] for place in columns.ids[name] if place in line.cells}
        if len(found) > 1:
            raise LineFault("it has sessionId, messageId or answeredAt twice, and they differ.")
        return next(iter(found), "")

    session_id, answered_at = unquoted(cell(SESSION)), cell(ANSWERED_AT)
    if not can_hold_thumbs(session_id):
        raise LineFault(f"sessionId {SESSION_ID_RULE}.")
    if not can_be_rated(session_id):
        raise LineFault("a preview's, an API key's or a schedule's session takes no scores.")
    if not (message_ids := message_ids_in(cell(MESSAGE), session_id)):
        raise LineFault(f"messageId {SESSION_ID_RULE}.")
    answered_at = "" if has_no_value(answered_at) else answered_at
    return ScoredLine(line.number, session_id, message_ids, answered_at, scores)
