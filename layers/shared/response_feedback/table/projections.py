"""Every attribute that a read can return or a write can name. Content is on none of the lists."""

from collections.abc import Collection, Iterable
from enum import Enum
from functools import cached_property

_SESSION = (
    "PK SK GSI_PK status deleted thumbsUp thumbsDown createdAt lastMessageAt messageCount "
    "totalCost ttl"
)
_FEEDBACK = "PK SK messageId signal value reason retryMessageId updatedAt ttl requestedAt"
_EARLIER_CLICKS = "firstClicks replacedValue replacedReason replacedAt"
_JUDGEMENT = "evaluatedAt evaluation.reason evaluation.scores evaluation.toolFailureCorroborated"


class Projection(Enum):
    SESSION = _SESSION
    COST = "PK GSI_SK ttl"  # And what the turn facts are read from.
    SCORES = "PK SK scoreEntries ttl"
    WRITTEN = f"{COST} {SCORES} GSI_PK GSI1SK"
    FEEDBACK = _FEEDBACK
    CLICKS = f"{_FEEDBACK} {_EARLIER_CLICKS}"
    JUDGED = f"{CLICKS} {_JUDGEMENT}"
    STAMPED = f"{JUDGED} GSI1PK GSI1SK turnFacts"
    ALL_FEEDBACK = f"{STAMPED} count"
    LEDGER = f"{_SESSION} signal value updatedAt countedAs"
    SWEEP = f"{COST} {JUDGED} {LEDGER} {SCORES} turnFacts"
    BACKFILL = f"{STAMPED} {SESSION} GSI_SK wholeTurn modelInfo.recorded"
    STATE = "SK format revision body"  # Of our own table.

    @property
    def reads_cost_rows(self) -> bool:
        return self in (Projection.COST, Projection.WRITTEN, Projection.SWEEP)

    @cached_property
    def paths(self) -> tuple[str, ...]:
        paths = self.value.split()
        if self.reads_cost_rows:
            # Imported here, because a click reads no cost rows and should not load the facts.
            from response_feedback.answers.calls import COST_ROW_PATHS

            paths += COST_ROW_PATHS
        return tuple(dict.fromkeys(paths))

    @cached_property
    def expression(self) -> str:
        return _expression(self.paths)

    def expression_with(self, own_paths: Collection[str]) -> str:
        """Adds the attributes of the deployer's own dimensions, which were checked at start."""
        if not (own_paths and self.reads_cost_rows):
            return self.expression
        # DynamoDB refuses two paths that overlap.
        covered = tuple(f"{path}." for path in self.paths)
        more = [path for path in own_paths if not f"{path}.".startswith(covered)]
        return _expression([*self.paths, *more])


_CLICK = "GSI_PK GSI_SK sessionId userId messageId updatedAt ttl signal"


class Change(Enum):
    """With the attributes in its condition. IAM can hold a function to these."""

    THUMB = (
        f"{_CLICK} {_EARLIER_CLICKS} GSI1PK GSI1SK value reason retryMessageId requestedAt "
        "countedAs"
    )
    SIGNAL = f"{_CLICK} kind count"
    WITHDRAWAL = (
        f"{THUMB} turnFacts evaluation evaluatedAt"  # It removes those that it does not set.
    )
    COUNTERS = "thumbsUp thumbsDown"
    STAMP = "turnFacts value"
    SCORE = "scoreEntries scoreNames ttl GSI1PK GSI1SK"
    # Its cost row, which also has the deployer's own dimensions, and its session's row.
    ANSWER = (
        "GSI_PK GSI_SK sessionId userId messageId timestamp ttl wholeTurn cost tokenUsage "
        "modelInfo toolCalls turnAgentId appVersion outcome turnDurationMs hasDocuments "
        "documentDigests documentReads createdAt lastMessageAt GSI1PK GSI1SK"
    )

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(self.value.split())


def _expression(paths: Iterable[str]) -> str:
    # Placeholders throughout, because many of the names are reserved words.
    return ",".join("#" + path.replace(".", ".#") for path in paths)
