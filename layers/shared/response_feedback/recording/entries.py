"""One line of an answer's ledger: a model call as one source told of it."""

from typing import Literal, NamedTuple

from response_feedback.answers.model_ids import UNCOUNTED_OUTPUT
from response_feedback.recording.cost_row import Spent
from response_feedback.recording.reading.reply import Reply

Source = Literal["add", "stream", "span"]
Cut = Literal["error", "stopped"]


class Entry(NamedTuple):
    source: Source
    reply: Reply
    spent: Spent
    cut: Cut | None = None
    # A stream of the app's own text, or of a framework's events, can be cut but is no call.
    is_call: bool = True
    began_ns: int | None = None  # Only a span says when its call began.
    ended_ns: int = 0

    @property
    def has_answered(self) -> bool:
        return self.is_call and self.cut is None

    @property
    def may_be_billed(self) -> bool:
        """A call that failed before it gave anything, as with a 429, is taken to be free."""
        has_given = self.reply.has_output or self.spent.tokens or self.spent.cost_usd
        return self.is_call and (self.cut != "error" or bool(has_given))

    @property
    def is_more_than_a_title(self) -> bool:
        return self.spent.wrote is None or self.spent.wrote >= UNCOUNTED_OUTPUT

    def began_before(self, moment_ns: int) -> bool:
        return self.began_ns is not None and self.began_ns < moment_ns
