"""Copy every answer's figures into Parquet files. Only reads the table."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import suppress

from response_feedback.analysis.wording import counted
from response_feedback.settings import USUAL_READ_UNITS, Settings
from response_feedback.table.pacing import TableBudget
from response_feedback_cli.commands.options import add_table, not_blank, store_from, table_from
from response_feedback_cli.output import show
from response_feedback_cli.progress import showing_progress


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    parser.add_argument(
        "--to", type=not_blank, required=True, metavar="DIR|s3://…", help="the folder or bucket"
    )
    parser.add_argument(
        "--read-units",
        type=_read_units,
        metavar="N",
        help=f"the limit per second (default: $SWEEP_READ_UNITS_PER_SECOND, or {USUAL_READ_UNITS})",
    )


def run(arguments: Namespace) -> None:
    # Imported here, so that the other commands do not wait for DuckDB.
    from response_feedback.snapshot.sweep import Sweep

    settings = Settings.from_environment()
    table, store = table_from(arguments), store_from(arguments.to, arguments)
    budget = TableBudget(table, arguments.read_units or settings.sweep_read_units_per_second)
    with showing_progress() as progress:
        counters_on = settings.cost_diagnostics_enabled
        swept = Sweep(
            table, store, budget, counters_on=counters_on, progress=progress
        ).refresh_all()

    def lines() -> Iterator[str]:
        yield f"Read {counted(swept.rows_read, 'row')} for {swept.read_units:,.1f} read units."
        yield f"The snapshot holds every answer up to {swept.as_of}."
        if arguments.to != settings.snapshot_url:
            yield "To read it, give the other commands its place in --snapshot or SNAPSHOT_URL."
        if budget.why_lowered:
            yield budget.why_lowered
        if swept.drifted_sessions:
            yield "To repair the counters that have drifted, run `reconcile --apply`."

    show(swept, lines(), as_json=arguments.json)


def _read_units(text: str) -> float:
    with suppress(ValueError):
        if 1 <= (units := float(text)) <= 1_000_000:
            return units
    raise ArgumentTypeError("must be a number from 1 to 1000000, with no separators")
