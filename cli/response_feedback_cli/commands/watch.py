"""Check once whether recent answers got worse, and exit 3 if so. Sends no message."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from response_feedback.analysis.watch.models import WatchResult
from response_feedback.analysis.watch.question import WatchQuestion
from response_feedback.analysis.watch.wording import message_about
from response_feedback.table.table import Table
from response_feedback_cli.commands.fleet_options import add_snapshot, fleet_from
from response_feedback_cli.commands.options import add_question, add_table, asked_in, client_from
from response_feedback_cli.output import show
from response_feedback_cli.progress import showing_progress
from response_feedback_cli.terminal import wrapped

DROPPED = 3


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_question(parser, kind=WatchQuestion)
    add_snapshot(parser)


def run(arguments: Namespace) -> int:
    # Without the deployer's own dimensions, as in the function, so that older stamps will do.
    table = Table(client_from(arguments), arguments.table)
    question = asked_in(arguments, WatchQuestion)
    with showing_progress() as progress:
        result, _ = fleet_from(arguments, progress, table).watch(question)
    show(result, _lines(result), as_json=arguments.json)
    return DROPPED if result.dropped else 0


def _lines(result: WatchResult) -> Iterator[str]:
    thumbs = (
        f"{result.recent_thumbs:,} recent thumbs against {result.earlier_thumbs:,} earlier ones"
    )
    if result.drops:
        yield from map(wrapped, message_about(result.drops).splitlines())
    elif result.series:
        yield f"No drop in {result.series:,} series: {thumbs}."
    else:
        yield f"Too few thumbs or people to check: {thumbs}."
    if result.truncated:
        yield "Some costs could not be read, so their thumbs count only overall."
