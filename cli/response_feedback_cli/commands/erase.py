"""Remove one user's feedback rows and adjust the counters."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from response_feedback_cli.commands.options import (
    add_apply,
    add_session,
    add_table,
    table_from,
    user_id,
)
from response_feedback_cli.operations.erase import Erased, erase
from response_feedback_cli.output import DRY_RUN, show
from response_feedback_cli.progress import showing_progress


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    parser.add_argument("--user", type=user_id, required=True, metavar="ID", help="whose rows")
    add_session(parser)
    add_apply(parser)


def run(arguments: Namespace) -> None:
    table, user = table_from(arguments), arguments.user
    with showing_progress() as progress:
        result = erase(table, user, arguments.session, apply=arguments.apply, progress=progress)
    show(result, _lines(result), as_json=arguments.json)


def _lines(result: Erased) -> Iterator[str]:
    if not result.rows:
        yield "That user has no feedback rows here. User ids are case-sensitive."
        return
    yield from (f"{session_id}: {rows:,}" for session_id, rows in result.rows_by_session.items())
    yield f"Feedback rows {'erased' if result.applied else 'to erase'}: {result.rows:,}."
    if result.applied:
        yield "A snapshot keeps them until its next sweep, within a day if that is scheduled."
        yield "For a snapshot that you made yourself, run `snapshot` again."
    else:
        yield DRY_RUN
