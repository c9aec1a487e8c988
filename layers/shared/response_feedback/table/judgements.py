"""A session's feedback rows, with the scores that the host's judge has put on its thumbs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from response_feedback.table import keys, values
from response_feedback.table.feedback_codec import decode_earlier_clicks, decode_feedback
from response_feedback.table.projections import Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.table import Table
from response_feedback.table.values import Item
from response_feedback.thumbs.evaluations import EVALUATOR_ID_PATTERN, Judgement
from response_feedback.thumbs.thumb import StoredSignal, StoredThumb


class JudgedRow(NamedTuple):
    row: StoredThumb | StoredSignal
    judgement: Judgement | None
    earlier_clicks: Sequence[StoredThumb] = ()


def judged_rows(table: Table, session_id: str) -> list[JudgedRow]:
    """Every user's rows, from the index."""
    partition = keys.session_partition(session_id)
    items = table.query(keys.BY_SESSION, partition, keys.FEEDBACK_PREFIX, Projection.JUDGED)
    return list(decode_live(items, _decode, table.now()))


def _decode(item: Item) -> JudgedRow | None:
    row = decode_feedback(item)
    if isinstance(row, StoredThumb):
        return JudgedRow(row, decode_judgement(item), decode_earlier_clicks(item, row))
    return JudgedRow(row, None) if row else None


def decode_judgement(item: Item) -> Judgement | None:
    evaluation = values.nested(item, "evaluation")
    if not (evaluation or values.text(item, "evaluatedAt")):
        return None
    given, scores = values.nested(evaluation, "scores"), {}
    for evaluator in given:
        score = values.number(values.nested(given, evaluator), "value")
        # An id reaches the admin, so one that could be a sentence is left out.
        if score is not None and re.fullmatch(EVALUATOR_ID_PATTERN, evaluator):
            scores[evaluator] = score
    corroborated = values.boolean(evaluation, "toolFailureCorroborated")
    reported = corroborated is not None or values.text(evaluation, "reason") == "tool_failed"
    return Judgement(scores, reported, bool(corroborated))
