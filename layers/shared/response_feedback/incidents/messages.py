"""The messages about an incident."""

from response_feedback.analysis.question import Asked
from response_feedback.incidents.models import IncidentFields, State
from response_feedback.incidents.summary import symptom
from response_feedback.incidents.wording import shown
from response_feedback.messages.formats import Message
from response_feedback.observability import SERVICE

_ENDED: dict[State, str] = {
    "recovered": "recovered",
    "closed": "was closed",
    "noData": "has no data",
}
_NOT_KEPT = "It could not be recorded, so you may be told of it again, and not of its end."


def message_about(fields: IncidentFields, question: Asked, console_url: str | None) -> Message:
    incident = shown(fields, question)
    subject, paragraphs = symptom(fields), [incident.sentence]
    if incident.end_sentence:
        subject = f"Incident {fields.id} {_ENDED[fields.state]}"
        paragraphs = [incident.end_sentence, f"As it opened: {incident.sentence}"]
    elif fields.id:
        paragraphs.append(f"This is incident {fields.id}. You will be told when it ends.")
    else:
        paragraphs.append(_NOT_KEPT)
    if fields.state == "open" and not fields.raises_alarm:
        paragraphs[-1] += " It does not raise the alarm QualityDropped."
    return _message(subject, paragraphs, link_to(incident.query, console_url))


def message_as_a_test(console_url: str | None) -> Message:
    body = "This is a test. Incidents and rollouts will be told here. Nothing is wrong."
    return _message("Test message", [body], console_url)


def link_to(report_query: str, console_url: str | None) -> str:
    if console_url:
        return f"{console_url}#/?{report_query.partition('?')[2]}"
    return f"To see it: GET {report_query}"


def _message(subject: str, paragraphs: list[str], link: str | None) -> Message:
    return Message(subject=f"{subject} ({SERVICE[:60]})", body="\n\n".join(paragraphs), link=link)
