"""Write one line for each thumb, with its answer's figures."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from datetime import datetime

from response_feedback.analysis.browse.files import write_csv, write_jsonl
from response_feedback.analysis.browse.question import ThumbQuestion
from response_feedback.analysis.calendar import Span
from response_feedback.analysis.load.budget import UNLIMITED
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.wording import counted
from response_feedback.errors import InvalidInput
from response_feedback.model import Output
from response_feedback.settings import Settings
from response_feedback_cli.commands.fleet_options import add_snapshot_location, snapshot_from
from response_feedback_cli.commands.options import (
    add_question,
    add_table,
    asked_in,
    given_in,
    table_from,
    user_id,
)
from response_feedback_cli.operations.export import ExportLine, export_lines
from response_feedback_cli.operations.export_answers import AnswerLine, AnswerQuestion, Draw
from response_feedback_cli.operations.export_person import PersonLine, person_lines
from response_feedback_cli.output import check_folder, writing
from response_feedback_cli.progress import showing_progress

FORMATS = ("csv", "jsonl")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    of_verdicts = "baseline", "margin", "guard_margin", "slow_after_ms", "max_duration", "max_cost"
    add_question(parser, leave_out=of_verdicts, kind=ThumbQuestion)
    instead_of_thumbs = parser.add_mutually_exclusive_group()
    instead_of_thumbs.add_argument(
        "--all-answers",
        action="store_true",
        help="list answers instead, rated or not. A sample gives each the same chance",
    )
    instead_of_thumbs.add_argument(
        "--user",
        type=user_id,
        metavar="ID",
        help="list all our rows on this user",
    )
    add_snapshot_location(parser)
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=FORMATS,
        help="either csv or jsonl (default: follows --json or the file's name)",
    )
    parser.add_argument(
        "--output", default="-", metavar="FILE", help="a file (default: standard output)"
    )


def run(arguments: Namespace) -> None:
    if arguments.json and arguments.format == "csv":
        raise InvalidInput("Give --json or --format csv, not both.")
    if arguments.all_answers:
        _export_answers(arguments)
    elif arguments.snapshot:
        raise InvalidInput("--snapshot goes with --all-answers. All else is read from the table.")
    elif arguments.user:
        _export_person(arguments)
    else:
        _export_thumbs(arguments)


def _export_thumbs(arguments: Namespace) -> None:
    table, question = table_from(arguments), asked_in(arguments, ThumbQuestion)
    print(_window("thumbs", question, question.span(table.now())), file=sys.stderr)
    with showing_progress() as progress:
        _write(export_lines(table, question, progress), ExportLine, question, arguments)


def _export_person(arguments: Namespace) -> None:
    table, question = table_from(arguments), asked_in(arguments, ThumbQuestion)
    if given_in(arguments, type(question)):
        raise InvalidInput("--user gives everything, so it takes no window, filter or sample.")
    with showing_progress() as progress:
        lines = list(person_lines(table, arguments.user, question, progress))
        _write(lines, PersonLine, question, arguments)
    if not lines:
        print("We hold no rows on that user here. User ids are case-sensitive.", file=sys.stderr)


def _export_answers(arguments: Namespace) -> None:
    table, question = table_from(arguments), asked_in(arguments, AnswerQuestion)
    check_folder(arguments.output)
    location = arguments.snapshot or Settings.from_environment("snapshot_url").snapshot_url
    now = table.now()
    span = question.span(now)
    print(_window("answers", question, span), file=sys.stderr)
    with showing_progress() as progress:
        loader = Loader(table, snapshot_from(location, arguments), UNLIMITED, progress)
        with loader.load(question, span, now) as loaded:
            draw = Draw(question, loaded)
            _write(draw.lines(), AnswerLine, question, arguments)
    print(*_about(draw, min(span.end, now)), sep="\n", file=sys.stderr)
    if not location:
        print("With no snapshot, only the recorder's answers can be found.", file=sys.stderr)


def _write(
    lines: Iterable[Output], shape: type[Output], question: ThumbQuestion, arguments: Namespace
) -> None:
    wants_json = arguments.json or arguments.output.lower().endswith(JSON_SUFFIXES)
    with writing(arguments.output) as output:
        if (arguments.format or ("jsonl" if wants_json else "csv")) == "csv":
            write_csv(lines, output, question.own, shape)
        else:
            write_jsonl(lines, output)


def _window(things: str, question: ThumbQuestion, span: Span) -> str:
    (start, end, days), calendar = span, question.calendar
    first, last = calendar.days_of(start, end)
    length = counted(days, "day")
    window = f"Exporting the {things} of {length}, from {first} to {last} ({calendar.zone_name})."
    is_chosen = question.days or question.from_ or question.since
    return window if is_chosen else f"{window} For more, give --days or --from."


def _about(draw: Draw, end: datetime) -> Iterator[str]:
    yield f"Answers exported: {draw.size:,}, of {draw.drawn_from:,} that can be judged."
    if draw.not_given:
        yield f"Left out, because they failed or were stopped: {draw.not_given:,}."
    if draw.replaced:
        yield f"Left out, because a later answer has their ids: {draw.replaced:,}."
    if draw.until < end:
        yield (
            f"They end at {draw.until:%Y-%m-%d %H:%M %Z}, because later ones are not in the "
            "snapshot yet."
        )
