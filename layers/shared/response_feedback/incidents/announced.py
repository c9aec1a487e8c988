"""The drops that release 0.2.0 announced. It kept them in an SSM parameter, which we only read."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import AwareDatetime, TypeAdapter, ValidationError

from response_feedback.aws_clients import client_for
from response_feedback.incidents.detector import Detection
from response_feedback.incidents.models import Drop, Slice, Tracked
from response_feedback.observability import logger

OVER_AFTER = timedelta(days=1)
_LAST_SEEN = TypeAdapter(dict[str, AwareDatetime])


def already_announced(parameter: str, checked: Detection) -> list[Tracked]:
    """It named series, and no cause. So failing a match, its drop is taken for the clearest."""
    told = _still_open(parameter, checked.result.checked_at)

    def any_was_told(series: Sequence[Slice | Drop | None]) -> bool:
        return any(one and _digest(one) in told for one in series)

    drops = [one for one in checked.incidents if one.counts == "down" and one.kind != "silence"]
    same = [
        one
        for one in drops
        if any_was_told([one.cause if one.series.measure else one.series, *one.alike])
    ]
    return same or drops[: any_was_told(checked.result.drops)]


def _still_open(parameter: str, now: datetime) -> set[str]:
    ssm: Any = client_for("ssm")
    try:
        told = _LAST_SEEN.validate_json(ssm.get_parameter(Name=parameter)["Parameter"]["Value"])
    except (BotoCoreError, ClientError, ValidationError) as error:
        logger.warning("A drop may be announced again", cause=type(error).__name__)
        return set()
    return {digest for digest, at in told.items() if now - at <= OVER_AFTER}


def _digest(series: Slice | Drop) -> str:
    return hashlib.sha256(repr((series.dimension, series.arm)).encode()).hexdigest()[:12]
