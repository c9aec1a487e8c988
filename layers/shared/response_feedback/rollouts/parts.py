"""What both the step and a person's requests work with."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.load.loader import Loader
from response_feedback.messages.topic import Send
from response_feedback.rollouts.store import Store
from response_feedback.settings import Settings


class Parts(NamedTuple):
    store: Store
    loader: Loader
    settings: Settings
    send: Send | None  # With none, messages wait for a step that has one.
    now: Callable[[], datetime]
