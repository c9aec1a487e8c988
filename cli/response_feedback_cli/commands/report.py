"""Compare thumbs and cost by model, agent and more. Only reads."""

from argparse import ArgumentParser, Namespace

from response_feedback.analysis.report.question import ReportQuestion
from response_feedback.errors import InvalidInput
from response_feedback_cli.commands.fleet_options import add_snapshot, fleet_from
from response_feedback_cli.commands.options import (
    add_question,
    add_state_table,
    add_table,
    add_verbose,
    asked_in,
    settings_from,
)
from response_feedback_cli.output import check_folder, writing
from response_feedback_cli.progress import showing_progress
from response_feedback_cli.report_events import Events, read_events
from response_feedback_cli.report_html import standalone_page
from response_feedback_cli.report_markdown import as_code, summary
from response_feedback_cli.report_text import print_report


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_state_table(parser)
    add_question(parser, kind=ReportQuestion)
    add_snapshot(parser)
    add_verbose(parser)
    for flag, what in (
        ("--html", "a web page"),
        ("--markdown", "a summary"),
    ):
        parser.add_argument(
            flag,
            nargs="?",
            const="-",
            metavar="FILE",
            help=f"write {what} to FILE or standard output",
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
    for target in filter(None, targets.values()):
        check_folder(target)  # Before the long read.
    question = asked_in(arguments, ReportQuestion)
    is_for_people = bool(arguments.html or arguments.markdown or not arguments.json)
    with showing_progress() as progress:
        fleet = fleet_from(arguments, progress)
        report = fleet.report(question, with_trends=question.trends or is_for_people)
        events = Events()
        if is_for_people:
            events = read_events(question, report.window, fleet.loader, settings_from(arguments))
    if arguments.html:
        with writing(arguments.html) as output:
            output.write(standalone_page(report.model_dump_json(), events.model_dump_json()))
    if arguments.markdown:
        with writing(arguments.markdown) as output:
            output.write(
                summary(report, events.quoting_with(as_code, question), verbose=arguments.verbose)
            )
    if arguments.json:
        print(report.model_dump_json(indent=2))
    elif not any(targets.values()):
        print_report(report, events, verbose=arguments.verbose)
