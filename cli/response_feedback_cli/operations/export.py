"""One joined, content-free line per thumb, written as it is read."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import ConfigDict

from response_feedback.analysis.browse.models import FACTS_AND_SCORES, fields_of
from response_feedback.analysis.browse.question import ThumbQuestion
from response_feedback.analysis.browse.service import ThumbList
from response_feedback.analysis.load.budget import UNLIMITED
from response_feedback.model import Output, with_fields
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageId, Reason, Value
from response_feedback_cli.progress import Progress


@with_fields(FACTS_AND_SCORES)
class ExportLine(Output):
    model_config = ConfigDict(extra="allow")  # For `last_columns`.

    rated_at: datetime
    rater: int  # In place of the user's id, and meaningful within one export only.
    session_id: str
    message_id: MessageId
    value: Value
    reason: Reason | None
    retry_message_id: MessageId | None
    joined: bool


def export_lines(table: Table, question: ThumbQuestion, progress: Progress) -> Iterator[ExportLine]:
    raters: dict[str, int] = {}
    for answer, scores in ThumbList(table, UNLIMITED, progress).every(question):
        rater = raters.setdefault(answer.thumb.message.user_id, len(raters) + 1)
        yield ExportLine(rater=rater, **fields_of(answer, question, scores))
