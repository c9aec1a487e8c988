"""Check if answers got worse, and exit 3 on an alarm. It changes nothing unless told to."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from response_feedback.analysis.wording import printable
from response_feedback.errors import FeedbackError
from response_feedback.incidents.messages import link_to, message_as_a_test
from response_feedback.incidents.models import Incident, WatchResult
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.service import Incidents
from response_feedback.incidents.store import Store
from response_feedback.incidents.watch import Watch
from response_feedback_cli.commands.fleet_options import add_snapshot, fleet_from
from response_feedback_cli.commands.options import (
    NO_TABLE,
    add_question,
    add_state_table,
    add_table,
    add_topic,
    asked_in,
    sender_from,
    settings_from,
    table_from,
)
from response_feedback_cli.output import show
from response_feedback_cli.progress import showing_progress
from response_feedback_cli.report_phrases import sample_notes
from response_feedback_cli.terminal import wrapped

DROPPED = 3
MOST_ENDED_SHOWN = 3
_WATCHED = {
    "checked": "checked on {n:,} recent answers",
    "tooFew": "too few answers to check (n={n:,})",
    "notTracked": "not tracked",
    "notRead": "could not be read",
    "behind": "late or stopped, so a fall may be missed (n={n:,} in the last three days)",
    "onlyRated": "not checked, because it is given only to rated answers",
}


def configure(parser: ArgumentParser) -> None:
    add_table(parser, is_required=False)
    add_question(parser, kind=WatchQuestion)
    add_snapshot(parser)
    add_state_table(parser)
    add_topic(parser)
    acts = parser.add_mutually_exclusive_group()
    acts.add_argument(
        "--record", action="store_true", help="open and end incidents, as the hourly check does"
    )
    acts.add_argument(
        "--close", type=incident_number, metavar="NUMBER", help="close that incident, and no more"
    )
    acts.add_argument(
        "--test-message", action="store_true", help="send the topic a message, and no more"
    )
    parser.set_defaults(refuse=parser.error)


def incident_number(text: str) -> int:
    return int(text.strip().removeprefix("#"))


def run(arguments: Namespace) -> int:
    if arguments.test_message:
        return _send_a_test(arguments)
    is_closing = arguments.close is not None
    if not (arguments.table or is_closing):
        arguments.refuse(f"argument --table: {NO_TABLE}")
    settings = settings_from(arguments, needs_state=arguments.record or is_closing)
    table, question = table_from(arguments), asked_in(arguments, WatchQuestion)
    send = sender_from(arguments, settings) if arguments.record or is_closing else None
    store = Store(table.beside(settings.feedback_state_table))
    incidents = Incidents(store, settings, send, table.now)
    if is_closing:
        closed = incidents.close(arguments.close, question)
        show(closed, [f"Incident {closed.id} is closed."], as_json=arguments.json)
        return 0
    with showing_progress() as progress:
        watch, problem = Watch(fleet_from(arguments, progress), incidents), None
        if arguments.record:
            result, _, problem = watch.record(question)
        else:
            result = watch.preview(question)
    show(
        result, map(wrapped, _lines(result, settings.feedback_console_url)), as_json=arguments.json
    )
    if problem:
        raise problem
    return DROPPED if any(one.raises_alarm for one in result.incidents) else 0


def _send_a_test(arguments: Namespace) -> int:
    settings = settings_from(arguments)
    if not (send := sender_from(arguments, settings)):
        raise FeedbackError("Give --topic-arn, or set FEEDBACK_TOPIC_ARN.")
    message = message_as_a_test(settings.feedback_console_url)
    send(message)
    said = f"The topic took a test message for {settings.feedback_message_format}. Did it arrive?"
    show(message, [said], as_json=arguments.json)
    return 0


def _lines(result: WatchResult, console_url: str | None) -> Iterator[str]:
    still_open = [one for one in result.incidents if one.state == "open"]
    for one in still_open:
        name = _name(one) + " (raises no alarm)" * (not one.raises_alarm)
        yield from (f"{name}: {one.sentence}", link_to(one.query, console_url), "")
    thumbs = (
        f"{result.recent_thumbs:,} recent thumbs against {result.earlier_thumbs:,} earlier ones"
    )
    complete, has_drop = result.completeness, any(one.kind != "silence" for one in still_open)
    if complete.thumbs.unread:
        yield complete.thumbs.unread
        if result.series:
            yield f"Checked {result.series:,} series of what was read: {thumbs}."
    elif has_drop:
        yield f"Checked {result.series:,} series: {thumbs}."
    elif result.series and complete.answers.unread:
        yield f"The thumbs alone show no drop in {result.series:,} series: {thumbs}."
    elif result.series:
        yield f"No drop in {result.series:,} series: {thumbs}."
    else:
        yield f"Too few thumbs or people to check: {thumbs}."
    for watched in result.guardrails:
        yield f"{watched.label}: {_WATCHED[watched.status].format(n=watched.recent_answers)}."
    if complete.answers.unread:
        yield printable(complete.answers.unread)
    yield from sample_notes(complete)
    if not result.incidents_tracked:
        yield "Earlier incidents are not tracked here: no state table was read."
    for one in [one for one in result.incidents if one.end_sentence][:MOST_ENDED_SHOWN]:
        yield f"{_name(one)}, from {one.start:%Y-%m-%d}. {one.end_sentence}"


def _name(incident: Incident) -> str:
    return f"Incident {incident.id}" if incident.id else "Not recorded"
