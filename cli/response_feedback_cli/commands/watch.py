"""Check whether answers got worse. Exit 3 on an alarm."""

from argparse import ArgumentParser, Namespace

from response_feedback.errors import FeedbackError
from response_feedback.incidents.messages import message_as_a_test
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
    add_verbose,
    asked_in,
    sender_from,
    settings_from,
    table_from,
)
from response_feedback_cli.output import show
from response_feedback_cli.progress import showing_progress
from response_feedback_cli.watch_text import watch_lines

DROPPED = 3


def configure(parser: ArgumentParser) -> None:
    add_table(parser, is_required=False)
    add_question(parser, kind=WatchQuestion)
    add_snapshot(parser)
    add_state_table(parser)
    add_topic(parser)
    add_verbose(parser)
    acts = parser.add_mutually_exclusive_group()
    acts.add_argument("--record", action="store_true", help="also open and end incidents")
    acts.add_argument(
        "--close", type=incident_number, metavar="NUMBER", help="only close this incident"
    )
    acts.add_argument("--test-message", action="store_true", help="only send a test message")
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
    lines = watch_lines(result, settings.feedback_console_url, verbose=arguments.verbose)
    show(result, lines, as_json=arguments.json)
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
