"""Every attribute that a read can return. Content is on none of these lists."""

from enum import Enum
from functools import cached_property

_SESSION = (
    "PK SK GSI_PK status deleted thumbsUp thumbsDown createdAt lastMessageAt messageCount totalCost"
)
_FEEDBACK = "PK SK messageId signal value reason retryMessageId updatedAt ttl"


class Projection(Enum):
    SESSION = _SESSION
    COST = "PK GSI_SK ttl"  # And what the turn facts are read from.
    FEEDBACK = _FEEDBACK
    JUDGED = f"{_FEEDBACK} evaluation.reason evaluation.scores evaluation.toolFailureCorroborated"
    STAMPED = f"{_FEEDBACK} GSI1PK turnFacts"
    LEDGER = f"{_SESSION} signal value updatedAt countedAs"
    SWEEP = f"{COST} {_FEEDBACK} {LEDGER} turnFacts"

    @cached_property
    def paths(self) -> tuple[str, ...]:
        paths = self.value.split()
        if self in (Projection.COST, Projection.SWEEP):
            # Imported here, because a click reads no cost rows and should not load the facts.
            from response_feedback.rules.calls import COST_ROW_PATHS

            paths += COST_ROW_PATHS
        return tuple(dict.fromkeys(paths))

    @cached_property
    def expression(self) -> str:
        # Placeholders throughout, because many of the names are reserved words.
        return ",".join("#" + path.replace(".", ".#") for path in self.paths)
