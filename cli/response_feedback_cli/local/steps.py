"""Take the rollouts' steps on a timer, as the schedule does on AWS."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from response_feedback.jobs import STEP_ROLLOUTS
from response_feedback.messages.formats import Message, as_plain_text
from response_feedback.messages.topic import Send, sender
from response_feedback.observability import cause_of
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.stepping import Stepper
from response_feedback_cli.local.functions import load_function

# A timer stops while a laptop sleeps and a lease does not, so the wall clock is read this often.
LOOKS_EVERY = timedelta(seconds=5)
SECONDS_TO_FINISH = 5


def as_told(message: Message) -> str:
    """As a comment, so that all of the output can be pasted into a shell."""
    lines = [
        f"The topic was told: {message.subject}",
        *filter(None, as_plain_text(message).splitlines()),
    ]
    return "".join(f"# {line}\n" for line in lines)


def _show(message: Message) -> None:
    print(as_told(message), file=sys.stderr, flush=True)


class Steps:
    def __init__(self) -> None:
        self._parts: Parts = load_function(STEP_ROLLOUTS.function).parts
        self._topic = sender(self._parts.settings)
        self._taken_at: datetime | None = None

    def take(self, show: Send = _show) -> None:
        """It shows the messages that no topic would get, and says why a step failed."""
        self._taken_at = self._parts.now()
        try:
            found = self._parts.store.everything()
            # These may be a deployment's tables, whose own step must still find its messages.
            send = self._topic or (None if found.step_has_topic else show)
            problems = Stepper(self._parts._replace(send=send)).take(found).problems
        except Exception as error:  # noqa: BLE001 - The next step must still be taken.
            problems = [cause_of(error)]
        for problem in problems:
            print(f"A step of the rollouts failed. {problem}", file=sys.stderr, flush=True)

    @contextmanager
    def on_a_timer(self, every: timedelta = STEP_ROLLOUTS.every) -> Iterator[None]:
        """The first step comes at once, unless one has just been taken."""
        stopped = threading.Event()

        def keep_stepping() -> None:
            while self._parts.store.exists and not stopped.is_set():
                if not self._taken_at or abs(self._parts.now() - self._taken_at) >= every:
                    self.take()
                stopped.wait(min(every, LOOKS_EVERY).total_seconds())

        timer = threading.Thread(target=keep_stepping, daemon=True)
        timer.start()
        try:
            yield
        finally:
            stopped.set()
            timer.join(SECONDS_TO_FINISH)
