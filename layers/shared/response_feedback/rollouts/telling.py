"""Send a run's unsent messages, each once, unless the note that it was sent is lost."""

from datetime import timedelta
from urllib.parse import quote

from response_feedback.errors import Conflict
from response_feedback.jobs import GET_ROLLOUT
from response_feedback.messages.topic import Message
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.store import Stored

CLAIM_LASTS = timedelta(minutes=5)  # Shorter than the time between steps.


def tell(parts: Parts, stored: Stored) -> int:
    """Returns how many were sent. It claims them first, so that two senders do not both send."""
    store, send, run, now = parts.store, parts.send, stored.run, parts.now()
    if not (send and run.unsent) or (run.sending_since and now - run.sending_since < CLAIM_LASTS):
        return 0
    try:
        claimed = store.put(run.model_copy(update={"sending_since": now}), stored)
    except Conflict:
        return 0  # Whoever wrote meanwhile sends them, or else the next step does.
    sent: set[str] = set()
    link = _link(run, parts.settings.feedback_console_url)

    def without_the_sent(latest: Run) -> Run:
        unsent = [one for one in latest.unsent if one.key not in sent]
        return latest.model_copy(update={"unsent": unsent, "sending_since": None})

    try:
        for one in run.unsent:
            send(Message(subject=one.subject, body=f"{one.body}\n\n{link}"))
            sent.add(one.key)
    finally:
        store.update(claimed, without_the_sent, at_any_version=True)
    return len(sent)


def _link(run: Run, console_url: str | None) -> str:
    if console_url:
        return f"{console_url}#/rollouts?name={quote(run.name)}"
    return GET_ROLLOUT.key.format(name=run.name)
