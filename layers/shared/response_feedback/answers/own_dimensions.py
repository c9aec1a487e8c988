"""The deployer's own dimensions: which cost-row attributes they may use, and their values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NewType

from response_feedback.answers.facts import whole

OwnDimensions = Mapping[str, str]  # Each one's name, and its attribute's dotted path.
# A turn's values as one text, such as "build=7 experiment.variant=", so that they travel like any
# other fact. A path with no value was looked for. A path that is missing was not.
OwnValues = NewType("OwnValues", str)

MOST_DIMENSIONS = 8
VALUE_PATTERN = "[A-Za-z0-9._:-]{1,64}"
_VALUE = re.compile(VALUE_PATTERN)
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
# A name becomes a filter, a flag and an export column, and these are in use as one of those.
TAKEN_NAMES = """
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
        if _is_among(name, [*TAKEN_NAMES.split(), *dimensions]):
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


def packed(by_path: Mapping[str, str | None]) -> OwnValues | None:
    text = " ".join(f"{path}={by_path[path] or ''}" for path in sorted(by_path))
    return OwnValues(text) if text else None


@lru_cache(maxsize=4096)
def unpacked(values: OwnValues | None) -> Mapping[str, str | None]:
    entries = (entry.partition("=") for entry in (values or "").split())
    return {path: code(value) for path, _, value in entries}


def latest_of_each(calls: Sequence[OwnValues | None]) -> OwnValues | None:
    """A host may write its flag on only one of a turn's rows."""
    by_path: dict[str, str | None] = {}
    for values in calls:
        for path, value in unpacked(values).items():
            by_path[path] = value or by_path.get(path)
    return packed(by_path)
