"""One marked answer, for a test of a rollout."""

from response_feedback.recording.cost_row import Spent
from response_feedback.recording.inputs import Facts
from response_feedback.table import keys, values
from response_feedback.thumbs.thumb import MessageRef
from response_feedback_cli.demo.host_rows import as_row, recorded_item


def marked_row(user_id, session_id, at, model, usd, marks):
    """It is the only answer of its session. One with no cost has failed."""
    facts = Facts(model_id=model, outcome="error" if usd is None else "completed")
    calls = [] if usd is None else [Spent(model, cost_usd=usd)]
    return as_row(recorded_item(MessageRef(user_id, session_id, 1), at, facts, calls, marks)) | {
        keys.BY_TIME.partition: keys.answer_partition(session_id),
        keys.BY_TIME.sort: values.spelt(at),
    }
