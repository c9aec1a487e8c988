"""Write one joined, content-free line per thumb, or all that is held on one user."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from datetime import datetime

from response_feedback.analysis.browse.files import write_csv, write_jsonl
from response_feedback.analysis.browse.question import ThumbQuestion
from response_feedback.errors import InvalidInput
from response_feedback.model import Output
from response_feedback_cli.commands.options import (
    add_question,
    add_table,
    asked_in,
    given_in,
    table_from,
    user_id,
)
from response_feedback_cli.operations.export import ExportLine, export_lines
from response_feedback_cli.operations.export_person import PersonLine, person_lines
from response_feedback_cli.output import writing
from response_feedback_cli.progress import showing_progress

FORMATS = ("csv", "jsonl")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    of_verdicts = "baseline", "margin", "guard_margin", "slow_after_ms", "max_duration", "max_cost"
    add_question(parser, leave_out=of_verdicts, kind=ThumbQuestion)
    parser.add_argument(
        "--user",
        type=user_id,
        metavar="ID",
        help="all of one user's thumbs, signals and recorded answers, at any age",
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=FORMATS,
        help="default: jsonl with --json or a .jsonl file, otherwise csv",
    )
    parser.add_argument("--output", default="-", metavar="FILE", help="default: standard output")


def run(arguments: Namespace) -> None:
    if arguments.json and arguments.format == "csv":
        raise InvalidInput("Give --json or --format csv, not both.")
    wants_json = arguments.json or arguments.output.lower().endswith(JSON_SUFFIXES)
    as_csv = (arguments.format or ("jsonl" if wants_json else "csv")) == "csv"
    table, question = table_from(arguments), asked_in(arguments, ThumbQuestion)
    user = arguments.user
    if user and given_in(arguments, type(question)):
        raise InvalidInput("--user gives everything, so it takes no window, filter or sample.")
    if not user:
        print(_window(question, table.now()), file=sys.stderr)
    with showing_progress() as progress, writing(arguments.output) as output:
        lines: Iterable[Output] = export_lines(table, question, progress)
        if user:
            lines = list(person_lines(table, user, question, progress))
        if as_csv:
            write_csv(lines, output, question.own, PersonLine if user else ExportLine)
        else:
            write_jsonl(lines, output)
    if user and not lines:
        print("We hold no rows on that user here. User ids are case-sensitive.", file=sys.stderr)


def _window(question: ThumbQuestion, now: datetime) -> str:
    (start, end, days), calendar = question.span(now), question.calendar
    first, last = calendar.days_of(start, end)
    length = "1 day" if days == 1 else f"{days} days"
    window = f"Exporting the thumbs of {length}, from {first} to {last} ({calendar.zone_name})."
    is_chosen = question.days or question.from_ or question.since
    return window if is_chosen else f"{window} For more, give --days or --from."
