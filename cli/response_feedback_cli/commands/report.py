"""Compare down rates and cost across all sessions. Needs only read access to the table."""

from argparse import ArgumentParser, Namespace
from datetime import datetime

from response_feedback.analysis.models import Window
from response_feedback.analysis.question import Question
from response_feedback.errors import InvalidInput, Unavailable
from response_feedback.incidents.models import Incident
from response_feedback.incidents.store import Store
from response_feedback.incidents.wording import shown
from response_feedback.observability import degraded
from response_feedback_cli.commands.fleet_options import add_snapshot, fleet_from
from response_feedback_cli.commands.options import (
    add_question,
    add_state_table,
    add_table,
    asked_in,
    settings_from,
    table_from,
)
from response_feedback_cli.output import check_folder, writing
from response_feedback_cli.progress import showing_progress
from response_feedback_cli.report_html import standalone_page
from response_feedback_cli.report_markdown import as_code, summary
from response_feedback_cli.report_text import print_report


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_state_table(parser)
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
    for target in filter(None, targets.values()):
        check_folder(target)  # Before the long read.
    question = asked_in(arguments, Question)
    with showing_progress() as progress:
        fleet = fleet_from(arguments, progress)
        report = fleet.report(question)
        before = fleet.rate_before(question) if arguments.markdown else None
    if arguments.html:
        with writing(arguments.html) as output:
            output.write(standalone_page(report.model_dump_json()))
    if arguments.markdown:
        incidents = _incidents_in(report.window, question, arguments)
        with writing(arguments.markdown) as output:
            output.write(summary(report, before, incidents))
    if arguments.json:
        print(report.model_dump_json(indent=2))
    elif not any(targets.values()):
        print_report(report)


def _incidents_in(
    window: Window, question: Question, arguments: Namespace
) -> list[Incident] | None:
    store = Store(table_from(arguments).beside(settings_from(arguments).feedback_state_table))
    if not store.exists:
        return None
    try:
        recorded = store.read().log.incidents
    except Unavailable as error:
        degraded("the incidents", error.detail)
        return None
    start, end = map(datetime.fromisoformat, (window.start, window.end))
    during = (one for one in recorded if one.start <= end and (one.ended_at or end) >= start)
    return [shown(one, question, as_code) for one in during]
