"""The deployer's own dimensions: which cost-row attributes they may use, and their values."""

import re
from collections.abc import Iterable, Mapping, Sequence

from response_feedback.answers.facts import whole

OwnDimensions = Mapping[str, str]  # Each one's name, and its attribute's dotted path.
# A turn's value at each path. None was looked for and not found. A missing path was not looked for.
OwnValues = Mapping[str, str | None]

MOST_DIMENSIONS = 8
_VALUE = re.compile("[A-Za-z0-9._:-]{1,64}")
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
# Version 0.2 has a parameter, a flag or an export column of each of these names. The list is
# closed: a field that is added later gives way to an own dimension of the same name.
_RELEASED_NAMES = """
    model turnClass agent appVersion agentSwitch callsSinceCompaction period day
    days from to splitAt baseline margin dimension control candidate share
    help table region profile endpointUrl json snapshot engine workgroup html markdown format output
    run ratedAt rater sessionId messageId value reason retryMessageId joined answeredAt costUsd
    agentSwitched calls inputTokens outputTokens durationMs toolErrors outcome
    since until key unjudged sample seed limit nextToken judged scores
    user kind count requestedAt expiresAt
"""


def folded(name: str) -> str:
    """As people type it: letter case, spaces, dashes and underscores make no difference."""
    return re.sub(r"[\s_-]", "", name).lower()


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
        if _is_among(name, [*_RELEASED_NAMES.split(), *dimensions]):
            raise ValueError(f"the name {name} is already in use")
        _refuse_if_private(path)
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


def _is_among(name: str, names: Iterable[str]) -> bool:
    return folded(name) in map(folded, names)


def code(value: object) -> str | None:
    """A flag or a whole number is read as it would be written."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value if _VALUE.fullmatch(value) else None
    number = whole(value)
    return str(number) if number is not None and number == value else None


def latest_of_each(calls: Sequence[OwnValues | None]) -> OwnValues | None:
    """A host may write its flag on only one of a turn's rows."""
    by_path: dict[str, str | None] = {}
    for values in calls:
        for path, value in (values or {}).items():
            by_path[path] = value or by_path.get(path)
    return by_path or None
