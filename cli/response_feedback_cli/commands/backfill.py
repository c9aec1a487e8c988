"""Bring older thumbs and answers into the reports."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from response_feedback.settings import Settings
from response_feedback.table.pacing import TableBudget
from response_feedback_cli.commands.options import add_apply, add_table, table_from
from response_feedback_cli.operations.backfill import Backfill
from response_feedback_cli.output import DRY_RUN, show
from response_feedback_cli.progress import showing_progress


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_apply(parser)


def run(arguments: Namespace) -> None:
    table, settings = (
        table_from(arguments),
        Settings.from_environment("sweep_read_units_per_second"),
    )
    budget = TableBudget(table, settings.sweep_read_units_per_second)
    with showing_progress() as progress:
        done = Backfill(table, apply=arguments.apply, progress=progress).run(budget)

    def lines() -> Iterator[str]:
        index, stamp = ("Indexed", "Stamped") if done.applied else ("To index", "To stamp")
        yield f"Thumbs: {done.thumbs:,}. {index}: {done.indexed:,}. {stamp}: {done.stamped:,}."
        yield f"The recorder's rows: {done.answer_rows:,}. {index}: {done.answer_rows_indexed:,}."
        if expiring := done.session_rows_given_expiry:
            yield f"Session rows {'given' if done.applied else 'to give'} an expiry: {expiring:,}."
        if budget.why_lowered:
            yield budget.why_lowered
        if not done.applied and (
            done.indexed or done.stamped or done.answer_rows_indexed or expiring
        ):
            yield DRY_RUN

    show(done, lines(), as_json=arguments.json)
