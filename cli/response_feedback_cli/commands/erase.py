"""Remove one user's thumbs, signals, scores and recorded answers."""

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
    parser.add_argument("--user", type=user_id, required=True, metavar="ID", help="the user's id")
    add_session(parser)
    add_apply(parser)


def run(arguments: Namespace) -> None:
    table, user = table_from(arguments), arguments.user
    with showing_progress() as progress:
        result = erase(table, user, arguments.session, apply=arguments.apply, progress=progress)
    show(result, _lines(result, arguments.table), as_json=arguments.json)


def _lines(result: Erased, table: str) -> Iterator[str]:
    yield from (f"{session_id}: {rows:,}" for session_id, rows in result.rows_by_session.items())
    has_rows_left = result.cost_rows_left or result.session_rows_left
    if result.rows:
        yield (
            f"In {table}, rows {'erased' if result.applied else 'to erase'}: {result.rows:,}. "
            f"Thumbs and signals: {result.feedback_rows:,}. "
            f"Score rows: {result.score_rows:,}. "
            f"The recorder's cost rows: {result.cost_rows:,}. "
            f"Session rows: {result.session_rows:,}."
        )
    else:
        hint = "" if has_rows_left else " Ids are case-sensitive."
        yield f"In {table}, there is nothing of that user's to erase.{hint}"
    if result.cost_rows_left:
        yield f"Cost rows left, because the recorder did not write them: {result.cost_rows_left:,}."
    if result.session_rows_left:
        yield (
            f"Session rows left: {result.session_rows_left:,}. They may be the app's own, "
            "because nothing in this table says that the construct made it."
        )
    if result.rows and result.applied:
        yield "A snapshot keeps what was erased until its next sweep, in about a day if scheduled."
        yield "For a snapshot that you made yourself, run `snapshot` again."
    elif result.rows:
        yield DRY_RUN
