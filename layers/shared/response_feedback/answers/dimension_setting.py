"""Read the setting that declares own dimensions, and refuse unsafe attributes and taken names."""

import re
from collections.abc import Iterable

from response_feedback.answers.own_dimensions import folded
from response_feedback.answers.turn_facts import FACTS

MOST_DIMENSIONS = 8
_ENTRY = re.compile(r"([A-Za-z]\w{0,31})=([A-Za-z_]\w{0,63}(\.[A-Za-z_]\w{0,63}){0,4})", re.ASCII)

# Refused at any depth.
_CONTENT = """
    title titleLower firstPrompt tags customPromptText summary content text pendingInterrupts
    pausedTurn exportReceipts citations displayText arguments htmlGz steerQueue promptText label
    stateReason lastError errorDetail explanation filename s3Key s3Uri digest
"""
_IDENTITY = "userId username email sessionId PK SK GSI_PK GSI_SK GSI1PK GSI1SK"
# Only a part of one of these can be a dimension.
_MAPS = "attribution compaction evaluation modelInfo preferences tokenUsage"

# An own dimension becomes a parameter, a flag, an export column and a key of `arms`, so it cannot
# share a name with a built-in one. Those are declared above this package, and a test compares them.
_PARAMETERS = """
    timeZone days from to splitAt baseline margin guardMargin slowAfterMs maxDuration maxCost
    dimension control candidate share thumbsOnly stages hold maxDays advise holdout force
    decideBy trustScore splitBy candidateModel rolloutName trends
    since until value reason key joined unjudged sample seed limit nextToken measure keptRollout
"""
_FLAGS = """
    help table stateTable topicArn region profile endpointUrl snapshot engine workgroup
    json html markdown format output user run allAnswers verbose
"""
_COLUMNS = """
    ratedAt rater sessionId messageId retryMessageId judged scores kind count requestedAt expiresAt
    answerScores
"""
_KEYS_OF_ARMS = "period version"
BUILT_IN_NAMES = {
    "a query parameter": _PARAMETERS.split(),
    "a command's option": _FLAGS.split(),
    "a built-in dimension": [
        *_KEYS_OF_ARMS.split(),
        *(fact.dimension.name for fact in FACTS if fact.dimension),
    ],
    "an export column": [*_COLUMNS.split(), *(fact.name for fact in FACTS)],
}


def parse_dimensions(setting: str) -> dict[str, str]:
    entries = re.findall(r"[^\s,;]+", re.sub(r"\s*=\s*", "=", setting))
    if len(entries) > MOST_DIMENSIONS:
        raise ValueError(f"must have at most {MOST_DIMENSIONS} dimensions")
    dimensions: dict[str, str] = {}
    for entry in entries:
        match = _ENTRY.fullmatch(entry if "=" in entry else f"{entry}={entry}")
        if match is None:
            raise ValueError(
                "must be like variant=experiment.variant,build=build, "
                "with letters, digits and _ in each name"
            )
        name, path = match[1], match[2]
        _refuse_if_private(path)
        _refuse_if_taken(name, path, dimensions)
        dimensions[name] = path
    for path in dimensions.values():
        is_parent = any(other.startswith(f"{path}.") for other in dimensions.values())
        if is_parent or _is_among(path, _MAPS.split()):
            raise ValueError(f"{path} is a map, so name one of its parts")
    return dimensions


def _refuse_if_private(path: str) -> None:
    for step in path.split("."):
        if _is_among(step, _CONTENT.split()):
            raise ValueError(f"{step} holds content, so it cannot be a dimension")
        if _is_among(step, _IDENTITY.split()):
            raise ValueError(f"{step} identifies a user or a session, so it cannot be a dimension")


def _refuse_if_taken(name: str, path: str, earlier: Iterable[str]) -> None:
    for holder, names in (BUILT_IN_NAMES | {"another of your dimensions": earlier}).items():
        if _is_among(name, names):
            renamed = f"my{name[0].upper()}{name[1:]}={path}"
            raise ValueError(
                f"the name {name} is already in use by {holder}. "
                f"Rename the dimension and keep its path, as in {renamed}"
            )


def _is_among(name: str, names: Iterable[str]) -> bool:
    return folded(name) in map(folded, names)
