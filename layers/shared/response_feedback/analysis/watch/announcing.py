"""Tell the topic of a drop once, however many hours it lasts and however many series show it."""

import hashlib
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from pydantic import AwareDatetime, TypeAdapter

from response_feedback.analysis.watch.check import Dropped
from response_feedback.analysis.watch.series import Series
from response_feedback.analysis.watch.wording import message_about
from response_feedback.aws_clients import client_for
from response_feedback.messages.topic import Message, sender
from response_feedback.observability import SERVICE

OVER_AFTER = timedelta(days=1)  # So that a drop which comes and goes is told once.
MOST_REMEMBERED = 80  # A standard parameter holds 4 KB.
_LAST_SEEN = TypeAdapter(dict[str, AwareDatetime])


class Announcer:
    """What it has told is kept in an SSM parameter, because the table is not ours to keep it in."""

    def __init__(self, topic_arn: str, parameter: str) -> None:
        self._send = sender(topic_arn)
        self._ssm: Any = client_for("ssm")
        self._parameter = parameter

    def announce(self, dropped: Sequence[Dropped], now: datetime) -> bool:
        """Whether a message was sent. It goes before it is noted, so a failure cannot lose it."""
        stored = self._ssm.get_parameter(Name=self._parameter)["Parameter"]["Value"]
        told = {
            series: at
            for series, at in _LAST_SEEN.validate_json(stored).items()
            if now - at <= OVER_AFTER
        }
        news = [one.drop for one in dropped if told.keys().isdisjoint(map(_digest, one.part_of))]
        if news:
            subject = f"Answers got worse ({SERVICE[:70]})"
            self._send(Message(subject=subject, body=message_about(news)))
        seen = [_digest(Series(one.drop.dimension, one.drop.arm)) for one in dropped]
        told |= dict.fromkeys(seen, now.replace(microsecond=0))
        newest = sorted(told, key=told.__getitem__, reverse=True)[:MOST_REMEMBERED]
        value = _LAST_SEEN.dump_json({series: told[series] for series in newest}).decode()
        self._ssm.put_parameter(Name=self._parameter, Value=value, Type="String", Overwrite=True)
        return bool(news)


def _digest(series: Series) -> str:
    return hashlib.sha256(repr(tuple(series)).encode()).hexdigest()[:12]
