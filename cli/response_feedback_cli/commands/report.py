"""Compare down rates and cost across all sessions. Needs only read access to the table."""

from argparse import ArgumentParser, Namespace

from response_feedback.errors import InvalidInput
from response_feedback_cli.commands.fleet_options import add_snapshot, fleet_from
from response_feedback_cli.commands.options import add_question, add_table, question_from
from response_feedback_cli.output import writing
from response_feedback_cli.progress import showing_progress
from response_feedback_cli.report_html import standalone_page
from response_feedback_cli.report_markdown import summary
from response_feedback_cli.report_text import print_report


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_question(parser)
    add_snapshot(parser)
    for flag, what in (
        ("--html", "one self-contained page"),
        ("--markdown", "a summary for mail or chat"),
    ):
        parser.add_argument(
            flag,
            nargs="?",
            const="-",
            metavar="FILE",
            help=f"write {what}, to FILE or standard output",
        )


def run(arguments: Namespace) -> None:
    targets = {
        "--json": "-" * arguments.json,
        "--html": arguments.html,
        "--markdown": arguments.markdown,
    }
    printed = [flag for flag, target in targets.items() if target == "-"]
    if len(printed) > 1:
        raise InvalidInput(f"With {printed[0]}, give {printed[1]} a file name.")
    question = question_from(arguments)
    with showing_progress() as progress:
        report = fleet_from(arguments, progress).report(question)
    if arguments.html:
        with writing(arguments.html) as output:
            output.write(standalone_page(report.model_dump_json()))
    if arguments.markdown:
        with writing(arguments.markdown) as output:
            output.write(summary(report))
    if arguments.json:
        print(report.model_dump_json(indent=2))
    elif not any(targets.values()):
        print_report(report)
