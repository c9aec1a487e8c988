"""Write one joined, content-free line per thumb."""

import sys
from argparse import ArgumentParser, Namespace

from response_feedback.errors import InvalidInput
from response_feedback_cli.commands.options import (
    add_question,
    add_table,
    question_from,
    table_from,
)
from response_feedback_cli.operations.export import export_lines, write_csv, write_jsonl
from response_feedback_cli.output import writing
from response_feedback_cli.progress import showing_progress

WRITERS = {"csv": write_csv, "jsonl": write_jsonl}
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_question(parser, leave_out=("split_at", "baseline", "margin"))
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=WRITERS,
        help="default: jsonl with --json or a .jsonl file, otherwise csv",
    )
    parser.add_argument("--output", default="-", metavar="FILE", help="default: standard output")


def run(arguments: Namespace) -> None:
    if arguments.json and arguments.format == "csv":
        raise InvalidInput("Give --json or --format csv, not both.")
    wants_json = arguments.json or arguments.output.lower().endswith(JSON_SUFFIXES)
    as_csv = (arguments.format or ("jsonl" if wants_json else "csv")) == "csv"
    table, question = table_from(arguments), question_from(arguments)
    start, end, days = question.span(table.now())
    window = f"Exporting the thumbs of {days} days, from {start:%Y-%m-%d} to {end:%Y-%m-%d} (UTC)."
    is_chosen = question.days or question.from_
    print(window if is_chosen else f"{window} For more, give --days or --from.", file=sys.stderr)
    with showing_progress() as progress, writing(arguments.output) as output:
        lines = export_lines(table, question, progress)
        if as_csv:
            write_csv(lines, output, question.own)
        else:
            write_jsonl(lines, output)
