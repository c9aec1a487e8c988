"""Send a run's unsent messages, each with a link to it."""

from functools import partial
from urllib.parse import quote

from response_feedback.jobs import GET_ROLLOUT
from response_feedback.messages.outbox import send_unsent
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.store import Stored


def tell(parts: Parts, stored: Stored) -> int:
    """Returns how many were sent."""
    if not (send := parts.send):
        return 0
    link = _link(stored.run, parts.settings.feedback_console_url)
    return send_unsent(
        stored.run,
        lambda message: send(message.model_copy(update={"link": link})),
        parts.now(),
        put=lambda run: parts.store.put(run, stored),
        update=partial(parts.store.update, at_any_version=True),
    )


def _link(run: Run, console_url: str | None) -> str:
    if console_url:
        return f"{console_url}#/rollouts?name={quote(run.name)}"
    return GET_ROLLOUT.key.format(name=run.name)
